//! What `mapping.rs` gives elsewhere, for WebAssembly, which has only a heap.
#![allow(unsafe_code)]

use std::{
    fs::File,
    hint, io,
    ops::{Deref, DerefMut},
    slice,
};

use bytemuck::{Pod, Zeroable};

/// Nothing that is kept in a mapping needs more alignment than a cache line has.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

pub struct Mapping {
    lines: Box<[CacheLine]>,
    bytes: usize,
}

pub fn zeroed(bytes: usize) -> Option<Mapping> {
    Some(Mapping { lines: bytemuck::try_zeroed_slice_box(bytes.div_ceil(size_of::<CacheLine>())).ok()?, bytes })
}

/// It touches none of the bytes, so the device has to find no memory for them.
pub fn has_room_for(bytes: usize) -> bool {
    let mut room = Vec::<u8>::new();
    let has_room = room.try_reserve_exact(bytes).is_ok();
    hint::black_box(room);
    has_room
}

/// # Safety
/// It asks for nothing, and is unsafe only as its counterpart is.
pub unsafe fn of_file(_: &File, _: u64, _: usize) -> io::Result<Mapping> {
    Err(io::ErrorKind::Unsupported.into())
}

impl Deref for Mapping {
    type Target = [u8];

    #[inline(always)]
    fn deref(&self) -> &[u8] {
        // SAFETY: the lines were made with room for so many bytes.
        unsafe { slice::from_raw_parts(self.lines.as_ptr().cast(), self.bytes) }
    }
}

impl DerefMut for Mapping {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `deref`.
        unsafe { slice::from_raw_parts_mut(self.lines.as_mut_ptr().cast(), self.bytes) }
    }
}
