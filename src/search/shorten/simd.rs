//! The two loops over the hidden units, in a version for each width of vector.
//!
//! Left to itself the compiler does the widening sum 128 bits at a time, which makes a whole beam
//! about half as slow again. So that loop is written with intrinsics. Every version gives the same result.

#![allow(unsafe_code)]

use bytemuck::{Pod, Zeroable};

/// The hidden units. They are most of a state's size.
pub const UNITS: usize = 256;

/// A number for each hidden unit.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Row(pub [i16; UNITS]);

/// The factors of a tile that moves along one axis.
#[derive(Clone, Copy)]
pub struct Factors<'a> {
    pub old: &'a Row,
    pub new: &'a Row,
    pub across: &'a Row,
}

/// The best version of the loops that this processor can run. Only [`Self::detect`] makes one.
#[derive(Clone, Copy)]
pub struct Kernels {
    shift: unsafe fn(&mut Row, &Row, &Row, &Row),
    output: unsafe fn(&Row, &Row, &Row, &Row, &Row, &Row) -> i32,
}

impl Kernels {
    const PORTABLE: Self = Self { shift, output };

    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") {
            return avx512::KERNELS;
        } else if is_x86_feature_detected!("avx2") {
            return avx2::KERNELS;
        }
        Self::PORTABLE
    }

    /// Moves a tile in the sums.
    #[inline(always)]
    pub fn shift(self, sums: &mut Row, Factors { old, new, across }: Factors) {
        // SAFETY: the function needs only the processor's features, which `detect` has checked.
        unsafe { (self.shift)(sums, old, new, across) }
    }

    /// What the units would be worth after [`Self::shift`].
    #[inline(always)]
    pub fn output(self, sums: &Row, Factors { old, new, across }: Factors, biases: &Row, outputs: &Row) -> i32 {
        // SAFETY: as in `shift`.
        unsafe { (self.output)(sums, old, new, across, biases, outputs) }
    }
}

/// The high half of the product.
#[inline(always)]
pub fn product(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b)) >> i16::BITS) as i16
}

#[inline(always)]
fn shift(sums: &mut Row, old: &Row, new: &Row, across: &Row) {
    for (unit, sum) in sums.0.iter_mut().enumerate() {
        let [old, new] = [product(old.0[unit], across.0[unit]), product(new.0[unit], across.0[unit])];
        *sum = sum.wrapping_add(new).wrapping_sub(old);
    }
}

fn output(sums: &Row, old: &Row, new: &Row, across: &Row, biases: &Row, outputs: &Row) -> i32 {
    let mut sums = *sums;
    shift(&mut sums, old, new, across);
    let activity = |unit: usize| i32::from(sums.0[unit].wrapping_add(biases.0[unit]).max(0));
    (0..UNITS).fold(0, |total, unit| total.wrapping_add(activity(unit) * i32::from(outputs.0[unit])))
}

macro_rules! x86_version {
    ($name:ident, $feature:literal, $vector:ident, [$($intrinsic:ident as $alias:ident),*]) => {
        #[cfg(target_arch = "x86_64")]
        mod $name {
            use std::arch::x86_64::{$vector as Vector, $($intrinsic as $alias),*};

            use bytemuck::{Zeroable, cast, cast_slice};

            use super::{Kernels, Row};

            pub const KERNELS: Kernels = Kernels { shift, output };

            #[target_feature(enable = $feature)]
            fn shift(sums: &mut Row, old: &Row, new: &Row, across: &Row) {
                super::shift(sums, old, new, across);
            }

            #[target_feature(enable = $feature)]
            fn output(sums: &Row, old: &Row, new: &Row, across: &Row, biases: &Row, outputs: &Row) -> i32 {
                let mut totals = Vector::zeroed();
                for index in 0..size_of::<Row>() / size_of::<Vector>() {
                    let part = |row: &Row| cast_slice::<Row, Vector>(std::slice::from_ref(row))[index];
                    let change = subtract(product(part(new), part(across)), product(part(old), part(across)));
                    let activities = max(add(add(part(sums), change), part(biases)), Vector::zeroed());
                    totals = add_wide(totals, multiply_pairs(activities, part(outputs)));
                }
                cast::<_, [i32; size_of::<Vector>() / 4]>(totals).into_iter().fold(0, i32::wrapping_add)
            }
        }
    };
}

x86_version!(
    avx2,
    "avx2",
    __m256i,
    [
        _mm256_add_epi16 as add,
        _mm256_sub_epi16 as subtract,
        _mm256_mulhi_epi16 as product,
        _mm256_max_epi16 as max,
        _mm256_madd_epi16 as multiply_pairs,
        _mm256_add_epi32 as add_wide
    ]
);
x86_version!(
    avx512,
    "avx512bw",
    __m512i,
    [
        _mm512_add_epi16 as add,
        _mm512_sub_epi16 as subtract,
        _mm512_mulhi_epi16 as product,
        _mm512_max_epi16 as max,
        _mm512_madd_epi16 as multiply_pairs,
        _mm512_add_epi32 as add_wide
    ]
);

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;
    use crate::puzzle::scramble::Random;

    #[test]
    fn every_version_that_this_processor_runs_agrees_with_the_portable_one() {
        let mut random = Random::new(1);
        let [sums, old, new, across, biases, outputs] =
            [(); 6].map(|()| Row(array::from_fn(|_| random.below(1 << 16) as i16)));
        let results = |kernels: Kernels| {
            let mut shifted = sums;
            let factors = Factors { old: &old, new: &new, across: &across };
            kernels.shift(&mut shifted, factors);
            (shifted.0, kernels.output(&sums, factors, &biases, &outputs))
        };
        assert_eq!(results(Kernels::detect()), results(Kernels::PORTABLE));
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            assert_eq!(results(avx2::KERNELS), results(Kernels::PORTABLE));
        }
    }
}
