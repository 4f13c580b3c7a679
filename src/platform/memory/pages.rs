//! Memory for tables and beams, whose look-ups are scattered and so bound by TLB and cache misses.
#![allow(unsafe_code)]

use std::{
    io,
    marker::PhantomData,
    ops::{Deref, DerefMut},
    panic,
    sync::{
        Arc,
        atomic::{AtomicU8, AtomicU64},
    },
};

use bytemuck::Pod;

use super::{
    mapped::{FaultGuard, HUGE_PAGE, MappedFile},
    mapping::{self, Mapping},
    usage::{Charge, Purpose},
};

/// The address space that large allocations leave for small ones and for threads' stacks, which cannot fail gracefully.
const HEAP_RESERVE: usize = 16 << 20;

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

/// Fails unless the system would give so many bytes now, and the heap's reserve beside them. It comes before work that
/// takes that much of the heap, where a failure would end the process.
pub fn check_room(bytes: usize, purpose: Purpose) -> Result<(), OutOfMemory> {
    mapping::has_room_for(bytes.saturating_add(HEAP_RESERVE)).then_some(()).ok_or(OutOfMemory { bytes, purpose })
}

/// Lengthens a vector in code that has no way to return an error.
///
/// If there is no memory, it unwinds with an [`OutOfMemory`] for whoever runs that code to catch. No message is printed.
pub fn grow<T: Copy>(items: &mut Vec<T>, len: usize, filler: T, purpose: Purpose) -> Charge {
    let bytes = len * size_of::<T>();
    if items.try_reserve(len.saturating_sub(items.len())).is_err() {
        panic::resume_unwind(Box::new(OutOfMemory { bytes, purpose }));
    }
    items.resize(len, filler);
    Charge::new(purpose, bytes)
}

/// Memory of its own or a file's, on huge pages where the system has them.
pub struct Pages {
    /// It comes first, to be dropped before the mapping that it guards.
    guard: Option<FaultGuard>,
    map: Mapping,
    _charge: Charge,
}

impl Pages {
    /// Zeroed memory. `bytes` must be a multiple of 8.
    pub fn new(bytes: usize, purpose: Purpose) -> Result<Self, OutOfMemory> {
        check_room(bytes, purpose)?;
        let map = mapping::zeroed(bytes).ok_or(OutOfMemory { bytes, purpose })?;
        Ok(Self::advised(map, None, purpose))
    }

    /// Some bytes of a file, which need not be aligned and so must only be read as bytes.
    pub fn mapped(file: &Arc<MappedFile>, offset: u64, bytes: usize) -> io::Result<Self> {
        let (guard, map) = file.map(offset, bytes)?;
        let pages = Self::advised(map, Some(guard), Purpose::Tables);
        check_room(0, Purpose::Tables).map_err(|error| OutOfMemory { bytes, ..error })?;
        Ok(pages)
    }

    fn advised(map: Mapping, guard: Option<FaultGuard>, purpose: Purpose) -> Self {
        // Advice only: without huge pages the tables are slower and just as right.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { guard, _charge: Charge::new(purpose, map.len()), map }
    }

    pub fn mapped_file(&self) -> Option<&Arc<MappedFile>> {
        Some(&self.guard.as_ref()?.file)
    }

    /// Panics because these bytes make no sense. If that is because their file has changed, it is no bug, and no message
    /// is printed.
    #[cold]
    #[track_caller]
    pub fn panic_as_corrupt(&self, problem: &'static str) -> ! {
        if self.mapped_file().is_some_and(|file| !file.is_intact()) {
            panic::resume_unwind(Box::new(problem));
        }
        panic!("{problem}")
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

    pub fn atomics(&mut self) -> &[AtomicU64] {
        let cells = self.words_mut();
        // SAFETY: `AtomicU64` has the size of `u64`, pages are aligned for it, and the exclusive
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
