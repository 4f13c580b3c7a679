//! Bytes that the system maps, outside the heap. In WebAssembly, `heap.rs` takes this file's place.
#![allow(unsafe_code)]

use std::{fs::File, io};

use memmap2::{MmapMut, MmapOptions};

pub type Mapping = MmapMut;

pub fn zeroed(bytes: usize) -> Option<Mapping> {
    MmapMut::map_anon(bytes).ok()
}

pub fn has_room_for(bytes: usize) -> bool {
    zeroed(bytes).is_some()
}

/// # Safety
/// The bytes change if the file does, even under a shared reference.
pub unsafe fn of_file(file: &File, offset: u64, bytes: usize) -> io::Result<Mapping> {
    // SAFETY: the caller allows for that.
    unsafe { MmapOptions::new().offset(offset).len(bytes).no_reserve_swap().map_copy(file) }
}
