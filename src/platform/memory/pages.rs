//! Memory for tables and beams, whose look-ups are scattered and so bound by TLB and cache misses.
#![allow(unsafe_code)]

use std::{
    fs::File,
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    sync::atomic::{AtomicU8, AtomicU32},
};

use bytemuck::Pod;
use memmap2::{MmapMut, MmapOptions};

use super::{Charge, Purpose};

const HUGE_PAGE: usize = 2 << 20;

/// The system refused an allocation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the system has no memory for {} MiB more of {}", bytes.div_ceil(1 << 20), purpose.name())]
pub struct OutOfMemory {
    pub bytes: usize,
    pub purpose: Purpose,
}

impl From<OutOfMemory> for io::Error {
    fn from(error: OutOfMemory) -> Self {
        Self::new(io::ErrorKind::OutOfMemory, error)
    }
}

/// Memory of its own or a file's, on huge pages where the system has them.
pub struct Pages {
    map: MmapMut,
    _charge: Charge,
}

impl Pages {
    /// Zeroed memory. `bytes` must be a multiple of 8.
    pub fn new(bytes: usize, purpose: Purpose) -> Result<Self, OutOfMemory> {
        MmapMut::map_anon(bytes).map(|map| Self::advised(map, purpose)).map_err(|_| OutOfMemory { bytes, purpose })
    }

    pub fn zeroed(bytes: usize) -> io::Result<Self> {
        Ok(Self::new(bytes, Purpose::Tables)?)
    }

    /// Some bytes of a file, which need not be aligned and so must only be read as bytes.
    pub fn mapped(file: &File, offset: u64, bytes: usize) -> io::Result<Self> {
        // SAFETY: this cannot be made safe against another process that writes into the file. slided
        // never does, since it renames whole files into place. Against others, every look-up checks its
        // bounds, and no answer is given once the file has changed (`FileStamp`). Truncating the file can
        // end the process, so only commands map files.
        unsafe { MmapOptions::new().offset(offset).len(bytes).no_reserve_swap().map_copy(file) }
            .map(|map| Self::advised(map, Purpose::Tables))
    }

    fn advised(map: MmapMut, purpose: Purpose) -> Self {
        // Advice only: without huge pages the tables are slower and just as right.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { _charge: Charge::new(purpose, map.len()), map }
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.map
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.map
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.map)
    }

    pub fn atomics(&mut self) -> &[AtomicU32] {
        let cells: &mut [u32] = bytemuck::cast_slice_mut(&mut self.map);
        // SAFETY: `AtomicU32` has the size of `u32`, pages are aligned for it, and the exclusive
        // borrow rules out plain access for as long as the result lives.
        unsafe { std::slice::from_raw_parts(cells.as_mut_ptr().cast(), cells.len()) }
    }

    pub fn atomic_bytes(&mut self) -> &[AtomicU8] {
        // SAFETY: as for `atomics`.
        unsafe { std::slice::from_raw_parts(self.map.as_mut_ptr().cast(), self.map.len()) }
    }
}

/// An index of a few megabytes whose reads are as scattered as a table's. On huge pages, the automaton and the
/// zones of 5x5 take a tenth off a search.
pub struct PagedSlice<T>(Pages, PhantomData<T>);

impl<T: Pod> PagedSlice<T> {
    pub fn zeroed(len: usize) -> Self {
        Self::new(len, Purpose::Tables).expect("there is memory for an index")
    }

    /// At least so many values, all zero.
    pub fn new(len: usize, purpose: Purpose) -> Result<Self, OutOfMemory> {
        // Only whole huge pages are given, and the system aligns a mapping that is a multiple of them.
        let bytes = len * size_of::<T>();
        let bytes = if bytes > HUGE_PAGE { bytes.next_multiple_of(HUGE_PAGE) } else { bytes };
        Ok(Self(Pages::new(bytes, purpose)?, PhantomData))
    }
}

impl<T: Pod> DerefMut for PagedSlice<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.0.bytes_mut())
    }
}

impl<T: Pod> Deref for PagedSlice<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.0.bytes())
    }
}

/// Starts to bring a value into the cache, without waiting for it. Any address will do.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch neither faults nor changes any value.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(value.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch neither faults nor changes any value.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}
