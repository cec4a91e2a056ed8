//! The Euclidean norm: in one pass, unless the vector is near an end of the range.

use bytemuck::{cast_slice, cast_slice_mut};
use num_traits::{Float, ToPrimitive};
use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{VectorTask, Vectors, Wide};
use vitrum_base::{Real, Run, Scalar, VecRef, real, unit_scale};

use super::reductions::largest_part;

const fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((1023 + exponent) as u64) << 52)
}

/// Sizes are moved into this range before they are squared, so that no square or sum raises a flag.
const LEAST: f64 = power_of_two(-480);
const MOST: f64 = power_of_two(480);
/// Beside a sum this large, what was added to the smallest squares is lost in rounding.
const LEAST_SUM: f64 = power_of_two(-840);

/// The Euclidean norm, with no overflow unless the result itself overflows.
#[doc(alias = "nrm2")]
#[inline]
pub fn norm<T: Scalar>(run: &Run, x: VecRef<T>) -> T::Real {
    let sum = squares(run, x, 1.0);
    // Squares of single precision are far from both ends. Comparing bits raises no flag for NaN.
    let in_range = (LEAST_SUM.to_bits()..(MOST * MOST).to_bits()).contains(&sum.to_bits());
    if size_of::<T::Real>() == 4 || in_range { real(sum.sqrt()) } else { rescaled(run, x, sum) }
}

#[cold]
fn rescaled<T: Scalar>(run: &Run, x: VecRef<T>, sum: f64) -> T::Real {
    if sum.is_nan() {
        return real(sum);
    }
    let most = largest_part(run, x);
    if num_traits::Zero::is_zero(&most) || most.is_infinite() {
        return most;
    }
    let scale = unit_scale(widened(most));
    real(squares(run, x, scale).sqrt().over(scale))
}

#[inline(always)]
fn widened<R: Real>(part: R) -> f64 {
    ToPrimitive::to_f64(&part).unwrap_or(f64::NAN)
}

/// The sum of the squares of `scale x`. It is in double precision, where small squares are not lost beside a
/// large one.
#[inline(always)]
fn squares<T: Scalar>(run: &Run, x: VecRef<T>, scale: f64) -> f64 {
    let (raw, len) = (x.raw(), x.len() * T::PARTS);
    if raw.stride == 1 && len >= 4 {
        // SAFETY: the parts of the vector's elements are neighbours.
        return unsafe {
            run.vectorized(Squares::<T::Real> { start: raw.start.cast(), len, scale })
        };
    }
    let square = |part: T::Real| match widened(part) {
        part if size_of::<T::Real>() == 4 => part * part,
        part => (part * scale).abs().clamp(LEAST, MOST).powi(2),
    };
    x.iter().fold(0.0, |sum, it| {
        sum + square(it.re()) + if T::IS_COMPLEX { square(it.im()) } else { -0.0 }
    })
}

struct Squares<R> {
    start: *const R,
    len: usize,
    scale: f64,
}

impl<R: Real> Squares<R> {
    #[inline(always)]
    fn add<S: Vectors>(&self, simd: S, x: R::Vector<S>, mut sum: Wide<S>) -> Wide<S> {
        let (x, count) = ([x], Lanes::<f64, S>::COUNT);
        for parts in cast_slice::<_, R>(&x).chunks_exact(count) {
            let mut wide = Wide::splat(simd, 0.0);
            let lanes = cast_slice_mut::<_, f64>(std::slice::from_mut(&mut wide.vector));
            (0..count).for_each(|lane| lanes[lane] = widened(parts[lane]));
            if size_of::<R>() == 8 {
                let [least, most] = [Wide::splat(simd, LEAST), Wide::splat(simd, MOST)];
                wide.vector = f64::vector_abs(simd, (wide * Wide::splat(simd, self.scale)).vector);
                wide = wide.if_greater(most, most, wide);
                wide = least.if_greater(wide, least, wide);
            }
            sum = wide.multiply_add(wide, sum);
        }
        sum
    }
}

impl<R: Real> VectorTask for Squares<R> {
    type Output = f64;

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) -> f64 {
        let (lanes, count) = (Lanes::<R, S>::new(simd), Lanes::<R, S>::COUNT);
        // SAFETY: the task has these elements.
        let x = unsafe { std::slice::from_raw_parts(self.start, self.len) };
        let (mut sums, (runs, left)) =
            ([Wide::splat(simd, 0.0); 4], lanes.vectors(x).as_chunks::<4>());
        for run in runs {
            for (sum, &x) in sums.iter_mut().zip(run) {
                *sum = self.add(simd, x, *sum);
            }
        }
        for (sum, &x) in sums.iter_mut().zip(left) {
            *sum = self.add(simd, x, *sum);
        }
        if let rest @ [_, ..] = &x[x.len() / count * count..] {
            sums[3] = self.add(simd, lanes.read(rest), sums[3]);
        }
        f64::sum_of_lanes(simd, ((sums[0] + sums[1]) + (sums[2] + sums[3])).vector)
    }
}
