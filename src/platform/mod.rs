//! What slided needs of the operating system. Nothing else in the engine reaches for it directly.

#[allow(dead_code, unused_imports)]
pub mod memory;
