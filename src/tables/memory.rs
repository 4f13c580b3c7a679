//! Memory for tables, whose look-ups are scattered and so bound by TLB and cache misses.
#![allow(unsafe_code)]

use std::{io, sync::atomic::AtomicU32};

use memmap2::MmapMut;

/// Zeroed anonymous memory, on huge pages where the system has them.
pub struct Pages(MmapMut);

impl Pages {
    /// `bytes` must be a multiple of 8.
    pub fn zeroed(bytes: usize) -> io::Result<Self> {
        let map = MmapMut::map_anon(bytes)?;
        // Advice only: without huge pages the tables are slower and just as right.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map))
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.0
    }

    pub fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    pub fn atomics(&mut self) -> &[AtomicU32] {
        let cells: &mut [u32] = bytemuck::cast_slice_mut(&mut self.0);
        // SAFETY: `AtomicU32` has the size of `u32`, pages are aligned for it, and the exclusive
        // borrow rules out plain access for as long as the result lives.
        unsafe { std::slice::from_raw_parts(cells.as_mut_ptr().cast(), cells.len()) }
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
