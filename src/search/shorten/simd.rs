//! The two loops over the hidden units, in a version for each kind of vector.
//!
//! Left to itself the compiler does the widening sum badly, which makes a whole beam about half as slow again. So
//! `vector_loops!` has the loops once, and each version names the few instructions that they need. Every version gives
//! the portable one's result for all inputs.
//!
//! No library of portable vectors serves x86 as well. `wide` fixes its width at compile time, and takes 60% longer than
//! AVX2 in a binary for any x86-64. `pulp` has neither of the two multiplications in its portable part. `fearless_simd`
//! is as fast with AVX2, but uses AVX-512 only from Ice Lake on, so Skylake and Cascade Lake servers would lose that.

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
    #[cfg(test)]
    name: &'static str,
    shift: unsafe fn(&mut Row, &Row, &Row, &Row),
    output: unsafe fn(&Row, &Row, &Row, &Row, &Row, &Row) -> i32,
}

impl Kernels {
    /// The best version that every processor of the build's target can run.
    const BASELINE: Self = {
        let versions = [
            #[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
            neon::KERNELS,
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            simd128::KERNELS,
            portable::KERNELS,
        ];
        versions[0]
    };

    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx512bw") {
            return avx512::KERNELS;
        } else if is_x86_feature_detected!("avx2") {
            return avx2::KERNELS;
        }
        Self::BASELINE
    }

    /// Moves a tile in the sums.
    #[inline(always)]
    pub fn shift(self, sums: &mut Row, Factors { old, new, across }: Factors) {
        // SAFETY: the function needs only features that the target has, or that `detect` has checked.
        unsafe { (self.resolve().shift)(sums, old, new, across) }
    }

    /// What the units would be worth after [`Self::shift`].
    #[inline(always)]
    pub fn output(self, sums: &Row, Factors { old, new, across }: Factors, biases: &Row, outputs: &Row) -> i32 {
        // SAFETY: as in `shift`.
        unsafe { (self.resolve().output)(sums, old, new, across, biases, outputs) }
    }

    /// The same version, as a constant where there is nothing to detect, so that calls there go through no pointer.
    #[inline(always)]
    fn resolve(self) -> Self {
        if cfg!(target_arch = "x86_64") { self } else { Self::BASELINE }
    }
}

/// The high half of the product.
#[inline(always)]
pub fn product(a: i16, b: i16) -> i16 {
    ((i32::from(a) * i32::from(b)) >> i16::BITS) as i16
}

mod portable {
    use super::{Kernels, Row, UNITS, product};

    pub const KERNELS: Kernels = Kernels {
        #[cfg(test)]
        name: "portable",
        shift,
        output,
    };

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
}

/// Defines `KERNELS` for a target feature, from these names in the module that calls it. All sums wrap.
///
/// | Name | Is |
/// |---|---|
/// | `Vector`, `add`, `max` | A vector of `i16`, and its operations |
/// | `multiply` | The products of two vectors' lanes, or only their high halves |
/// | `subtract` | The `Vector` of differences between the high halves in two results of `multiply` |
/// | `multiply_pairs`, `add_wide` | The products of two vectors' lanes added in twos, as `i32`, and sums of those |
#[allow(unused_macros, reason = "some targets have no vectors")]
macro_rules! vector_loops {
    ($feature:literal) => {
        use bytemuck::{Zeroable, cast, cast_mut, cast_ref};

        use super::{Kernels, Row};

        pub const KERNELS: Kernels = Kernels {
            #[cfg(test)]
            name: $feature,
            shift,
            output,
        };

        const VECTORS: usize = size_of::<Row>() / size_of::<Vector>();

        #[target_feature(enable = $feature)]
        fn shift(sums: &mut Row, old: &Row, new: &Row, across: &Row) {
            for (index, sum) in cast_mut::<Row, [Vector; VECTORS]>(sums).iter_mut().enumerate() {
                let part = |row: &Row| cast_ref::<Row, [Vector; VECTORS]>(row)[index];
                *sum = shifted(*sum, part(old), part(new), part(across));
            }
        }

        #[target_feature(enable = $feature)]
        fn output(sums: &Row, old: &Row, new: &Row, across: &Row, biases: &Row, outputs: &Row) -> i32 {
            let mut totals = Zeroable::zeroed();
            for index in 0..VECTORS {
                let part = |row: &Row| cast_ref::<Row, [Vector; VECTORS]>(row)[index];
                let sums = shifted(part(sums), part(old), part(new), part(across));
                let activities = max(add(sums, part(biases)), Vector::zeroed());
                totals = add_wide(totals, multiply_pairs(activities, part(outputs)));
            }
            cast::<_, [i32; size_of::<Vector>() / size_of::<i32>()]>(totals).into_iter().fold(0, i32::wrapping_add)
        }

        #[inline]
        #[target_feature(enable = $feature)]
        fn shifted(sums: Vector, old: Vector, new: Vector, across: Vector) -> Vector {
            add(sums, subtract(multiply(new, across), multiply(old, across)))
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::{
        __m256i as Vector, _mm256_add_epi16 as add, _mm256_add_epi32 as add_wide, _mm256_madd_epi16 as multiply_pairs,
        _mm256_max_epi16 as max, _mm256_mulhi_epi16 as multiply, _mm256_sub_epi16 as subtract,
    };

    vector_loops!("avx2");
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::{
        __m512i as Vector, _mm512_add_epi16 as add, _mm512_add_epi32 as add_wide, _mm512_madd_epi16 as multiply_pairs,
        _mm512_max_epi16 as max, _mm512_mulhi_epi16 as multiply, _mm512_sub_epi16 as subtract,
    };

    vector_loops!("avx512bw");
}

#[cfg(all(target_arch = "aarch64", target_feature = "neon"))]
mod neon {
    use std::arch::aarch64::{
        int16x8_t as Vector, int32x4_t, vaddq_s16 as add, vaddq_s32 as add_wide, vget_low_s16, vmaxq_s16 as max,
        vmull_high_s16, vmull_s16, vpaddq_s32, vshrn_high_n_s32, vshrn_n_s32, vsubq_s16 as subtract,
    };

    vector_loops!("neon");

    /// `sqdmulh` and a shift would be shorter, but saturate on the square of `i16::MIN`, which the factors include.
    #[inline]
    #[target_feature(enable = "neon")]
    fn multiply(a: Vector, b: Vector) -> Vector {
        let low = vshrn_n_s32::<16>(vmull_s16(vget_low_s16(a), vget_low_s16(b)));
        vshrn_high_n_s32::<16>(low, vmull_high_s16(a, b))
    }

    #[inline]
    #[target_feature(enable = "neon")]
    fn multiply_pairs(a: Vector, b: Vector) -> int32x4_t {
        vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b))
    }
}

/// WebAssembly has no instruction for the high half of a product, so this takes whole products and then picks their
/// high halves. In Node on x86, correcting the rounding of `q15mulr` is slower. Dot products with every other lane
/// masked are some 15% faster there, but on Arm, and so on phones, they take nearly twice as many instructions.
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128 {
    use std::arch::wasm32::{
        i16x8_add as add, i16x8_max as max, i16x8_shuffle, i16x8_sub, i32x4_add as add_wide,
        i32x4_dot_i16x8 as multiply_pairs, i32x4_extmul_high_i16x8, i32x4_extmul_low_i16x8, v128 as Vector,
    };

    vector_loops!("simd128");

    #[inline]
    fn multiply(a: Vector, b: Vector) -> [Vector; 2] {
        [i32x4_extmul_low_i16x8(a, b), i32x4_extmul_high_i16x8(a, b)]
    }

    /// Subtracting first saves a shuffle. In lanes of 16 bits, the low halves borrow nothing from the high ones.
    #[inline]
    fn subtract(a: [Vector; 2], b: [Vector; 2]) -> Vector {
        i16x8_shuffle::<1, 3, 5, 7, 9, 11, 13, 15>(i16x8_sub(a[0], b[0]), i16x8_sub(a[1], b[1]))
    }
}

#[cfg(test)]
mod tests {
    use std::array;

    use super::*;
    use crate::puzzle::scramble::Random;

    #[test]
    fn every_version_that_this_processor_runs_agrees_with_the_portable_one() {
        // Instructions that saturate or round differ from the right ones at these.
        const EDGES: [i16; 7] = [i16::MIN, i16::MIN + 1, -1, 0, 1, 1 << 14, i16::MAX];
        let mut random = Random::new(1);
        for round in 0..200 {
            let mut number =
                || if round % 2 == 0 { random.below(1 << 16) as i16 } else { EDGES[random.below(EDGES.len())] };
            let [sums, old, new, across, biases, outputs] = [(); 6].map(|()| Row(array::from_fn(|_| number())));
            let results = |kernels: Kernels| {
                let mut shifted = sums;
                // SAFETY: each version below is one that this processor runs.
                unsafe {
                    (kernels.shift)(&mut shifted, &old, &new, &across);
                    (shifted.0, (kernels.output)(&sums, &old, &new, &across, &biases, &outputs))
                }
            };
            let check = |kernels: Kernels| assert_eq!(results(kernels), results(portable::KERNELS), "{}", kernels.name);
            check(Kernels::detect());
            #[cfg(target_arch = "x86_64")]
            if is_x86_feature_detected!("avx2") {
                check(avx2::KERNELS);
            }
        }
    }

    #[cfg(target_arch = "aarch64")]
    #[test]
    fn arm_uses_neon() {
        assert_eq!([Kernels::detect().name, Kernels::detect().resolve().name], ["neon"; 2]);
    }
}
