//! Locks and lazy values that the child of a `fork` can go on using.
//!
//! Only the forking thread lives on in the child. `parking_lot` keeps all waiting threads in one table for the process,
//! which the child would find corrupt, and `LazyLock` would wait there for ever for a value that another thread had begun.

use std::{
    ops::Deref,
    sync::{self, MutexGuard, PoisonError, TryLockError},
};

use once_cell::race::OnceBox;

/// A lock that a panic does not poison, since a search that panics must not fail the next.
#[derive(Default)]
pub struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        match self.0.try_lock() {
            Ok(guard) => Some(guard),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }
}

impl<T> From<T> for Mutex<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

/// A value that is made when it is first used. Threads that meet there each make one, and one of those is kept.
pub struct Lazy<T> {
    value: OnceBox<T>,
    make: fn() -> Box<T>,
}

impl<T> Lazy<T> {
    pub const fn new(make: fn() -> Box<T>) -> Self {
        Self { value: OnceBox::new(), make }
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.get_or_init(self.make)
    }
}
