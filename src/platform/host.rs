//! The clock and randomness of WebAssembly with no operating system, which its host supplies. `js/` is such a host.
#![allow(unsafe_code)]

use std::{
    ops::{Add, Sub},
    time::Duration,
};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Milliseconds since a fixed time. Browsers round them, some to whole ones.
    safe fn now() -> f64;
    /// A number from 0 up to 1.
    pub safe fn random() -> f64;
}

/// Takes the place of the standard library's, which panics here. It has so many bits that no sum overflows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Instant {
    nanoseconds: i128,
}

impl Instant {
    pub fn now() -> Self {
        Self { nanoseconds: ((now() * 1e6) as i64).into() }
    }

    pub fn saturating_duration_since(self, earlier: Self) -> Duration {
        Duration::from_nanos((self.nanoseconds - earlier.nanoseconds).clamp(0, u64::MAX.into()) as u64)
    }

    pub fn checked_add(self, time: Duration) -> Option<Self> {
        Some(self + time)
    }

    pub fn checked_sub(self, time: Duration) -> Option<Self> {
        Some(self - time)
    }

    pub fn elapsed(self) -> Duration {
        Self::now() - self
    }
}

impl Add<Duration> for Instant {
    type Output = Self;

    fn add(self, time: Duration) -> Self {
        Self { nanoseconds: self.nanoseconds + time.as_nanos().cast_signed() }
    }
}

impl Sub<Duration> for Instant {
    type Output = Self;

    fn sub(self, time: Duration) -> Self {
        Self { nanoseconds: self.nanoseconds - time.as_nanos().cast_signed() }
    }
}

impl Sub for Instant {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        self.saturating_duration_since(earlier)
    }
}
