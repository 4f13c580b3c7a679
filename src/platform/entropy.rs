//! Randomness from outside the program.

/// 53 random bits, so that the number survives a language whose numbers are doubles. `None` if the system has none.
pub fn random_seed() -> Option<u64> {
    #[cfg(target_family = "wasm")]
    return Some((super::host::random() * (1_u64 << f64::MANTISSA_DIGITS) as f64) as u64);
    #[cfg(not(target_family = "wasm"))]
    getrandom::u64().ok().map(|random| random >> (u64::BITS - f64::MANTISSA_DIGITS))
}
