//! The slack that a [potential search](super::potential) makes its nodes keep in hand.

use std::array;

/// The fractions of the moves that are left when the margin starts to fall, and when it is gone: near the goal the
/// estimate is good. These were the best of five pairs on thirteen of Korf's 50.
const FALLS_FROM: f64 = 0.75;
const GONE_AT: f64 = 0.4;

/// The slack that a node must keep, by the moves that it has left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Margins([u8; 256]);

impl Margins {
    pub const NONE: Self = Self([0; _]);

    pub fn up_to(greatest: f64, bound: u32) -> Self {
        let fraction = |left| ((left as f64 / f64::from(bound)).min(FALLS_FROM) - GONE_AT) / (FALLS_FROM - GONE_AT);
        Self(array::from_fn(|left| (greatest.max(0.0) * fraction(left)) as u8))
    }

    #[inline(always)]
    pub fn at(&self, left: u32) -> u32 {
        self.0[left.min(255) as usize].into()
    }
}
