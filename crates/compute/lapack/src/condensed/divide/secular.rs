//! The secular equation `1 + sum(weight / (pole - x)) = 0`, and the vectors of its roots.
//!
//! For singular values, the poles and x stand for their squares. A root is held as its nearer pole and an
//! offset from that, so that its distance to every pole has all its digits. z is then fitted to the roots as
//! they were computed, which makes the vectors orthogonal however close those are (Gu and Eisenstat).

use bytemuck::cast_slice;
use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors, Wide};
use vitrum_base::{MatMut, Real, Run, blocks, real};

use super::Form;

/// The most lanes in a vector of f64. Lists that are read in vectors are a multiple of this long.
pub(super) const PADDING: usize = 8;
/// A pole for such padding, beyond every root.
pub(super) const FAR_POLE: f64 = 64.0;

/// The poles rise strictly, and the weights are positive. One root lies above each pole.
#[derive(Clone, Copy)]
pub(super) struct Equation<'a> {
    pub form: Form,
    pub poles: &'a [f64],
    pub weights: &'a [f64],
}

impl Equation<'_> {
    pub fn value(self, [origin, offset]: [f64; 2]) -> f64 {
        if self.form == Form::Bidiagonal {
            // The compiler may take this root for both forms, and a negative number would raise a flag.
            (origin * origin + offset).abs().sqrt()
        } else {
            origin + offset
        }
    }
}

/// How far `pole` is above `origin`.
#[inline(always)]
fn gap<X>(is_squared: bool, pole: X, origin: X) -> X
where
    X: Copy + std::ops::Add<Output = X> + std::ops::Sub<Output = X> + std::ops::Mul<Output = X>,
{
    if is_squared { (pole - origin) * (pole + origin) } else { pole - origin }
}

/// Gives each root as its origin and offset, the latter to a relative `precision`.
#[doc(alias = "laed4", alias = "lasd4")]
pub(super) fn find_roots(run: &Run, equation: Equation, precision: f64, roots: &mut [[f64; 2]]) {
    let k = roots.len();
    if let [only] = roots {
        *only = [equation.poles[0], equation.weights[0]];
        return;
    }
    let (roots, tolerance) =
        (MatMut::dense(roots.as_flattened_mut(), 2, k), precision.sqrt() / 2.0);
    roots.divide_cols(run, PADDING, k * (4 * k + 300), |run, cols, roots| {
        run.kernel(Roots { equation, tolerance, first: cols.start, roots });
    });
}

/// The search for one root, between the poles at `split` and after it. The last root lies above both.
#[derive(Clone, Copy, Default)]
struct Search {
    split: usize,
    is_last: bool,
    /// Whether the origin is the upper of the two poles.
    is_upper: bool,
    /// From the origin to the other of the two.
    other: f64,
    offset: f64,
    bracket: [f64; 2],
    is_done: bool,
}

impl Search {
    fn new(Equation { form, poles, weights }: Equation, root: usize) -> Self {
        let (split, is_last) = (root.min(poles.len() - 2), root + 1 == poles.len());
        let width = gap(form == Form::Bidiagonal, poles[split + 1], poles[split]);
        let reach = if is_last { weights.iter().sum::<f64>() * 1.001 } else { width };
        let other = if is_last { -width } else { width };
        let (offset, bracket) = (reach / 2.0, [0.0, reach]);
        Self { split, is_last, is_upper: is_last, other, offset, bracket, is_done: false }
    }

    /// Takes the sums and slopes of the terms below the two poles and above them, at the present offset.
    #[inline(always)]
    fn advance(
        &mut self,
        weights: &[f64],
        [below, above]: [[f64; 2]; 2],
        step: usize,
        tolerance: f64,
    ) {
        let pair = |is_upper: bool| match is_upper {
            true => ([weights[self.split + 1], weights[self.split]], [above[1], below[1]]),
            false => ([weights[self.split], weights[self.split + 1]], [below[1], above[1]]),
        };
        let (rest, [own, other]) = (1.0 + below[0] + above[0], pair(self.is_upper).0);
        let terms = [-own / self.offset, other / (self.other - self.offset)];
        let value = rest + terms[0] + terms[1];
        let noise =
            2.0 * f64::EPSILON * (1.0 - below[0] + above[0] + terms[0].abs() + terms[1].abs());
        if value.abs() <= noise {
            self.is_done = true;
            return;
        }
        self.bracket[usize::from(value > 0.0)] = self.offset;
        if step == 0 && value < 0.0 && !self.is_last {
            (self.is_upper, self.other, self.offset) = (true, -self.other, -self.offset);
            self.bracket = [self.offset, 0.0];
        }

        // The model is a constant and these two poles. After the first guess, each pole also takes on the
        // slope of the terms behind it.
        let ([own, other], slopes) = pair(self.is_upper);
        let [own_slope, other_slope] = if step == 0 { [0.0; 2] } else { slopes };
        let (x, g) = (self.offset, self.other);
        let (own, rest, pull) =
            (own + x * x * own_slope, rest + x * own_slope, (g - x) * other_slope);
        // Its roots are those of `c x^2 - b x + own g`.
        let (c, b) = (rest - pull, own + other + rest * g - pull * x);
        let root = (b * b - 4.0 * c * own * g).abs().sqrt();
        let root = if self.is_last { -root } else { root };
        let (dividend, divisor) =
            if (b > 0.0) != self.is_last { (2.0 * own * g, b + root) } else { (b - root, 2.0 * c) };
        let next = dividend / divisor.abs().max(1e-250).copysign(divisor);

        // Convergence is quadratic, so after a step this short the next would change nothing.
        let [low, high] = self.bracket;
        self.is_done = step > 0 && (next - x).abs() <= tolerance * x.abs();
        self.offset = if self.is_done
            || (low < next && next < high && (step < 16 || step.is_multiple_of(2)))
        {
            next
        } else {
            self.is_done = high - low <= 2.0 * f64::EPSILON * x.abs();
            let (near, far) = (low.abs().min(high.abs()), low.abs().max(high.abs()));
            (near.max(far / 256.0) * far).sqrt().copysign(x)
        };
    }
}

struct Roots<'a> {
    equation: Equation<'a>,
    tolerance: f64,
    first: usize,
    roots: MatMut<'a, f64>,
}

impl Kernel for Roots<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        /// Every other step from the sixteenth on bisects, which closes any bracket within this many.
        const MAX_STEPS: usize = 300;
        let Self { equation, tolerance, first, mut roots } = self;
        let origin = |it: &Search| equation.poles[it.split + usize::from(it.is_upper)];
        for group in blocks(roots.cols(), Lanes::<f64, S>::COUNT) {
            let mut searches = [Search::default(); PADDING];
            let searches = &mut searches[..group.len()];
            for (search, col) in searches.iter_mut().zip(group.clone()) {
                *search = Search::new(equation, first + col);
            }
            let span = [searches[0].split, searches[searches.len() - 1].split + 2];
            for step in 0..MAX_STEPS {
                // Spare lanes repeat the last search, so that none of them sits on a pole.
                let mut fields = [[0.0; PADDING]; 3];
                for lane in 0..Lanes::<f64, S>::COUNT {
                    let it = &searches[lane.min(searches.len() - 1)];
                    (fields[0][lane], fields[1][lane], fields[2][lane]) =
                        (origin(it), it.offset, it.split as f64);
                }
                let at = [
                    Wide::load(simd, &fields[0]),
                    Wide::load(simd, &fields[1]),
                    Wide::load(simd, &fields[2]),
                ];
                let sums = match equation.form {
                    Form::Tridiagonal => evaluate::<S, false>(simd, equation, span, at),
                    Form::Bidiagonal => evaluate::<S, true>(simd, equation, span, at),
                };
                let sums = sums.map(|side| side.map(|it| [it.vector]));
                for (lane, search) in searches.iter_mut().enumerate().filter(|(_, it)| !it.is_done)
                {
                    let sums = sums
                        .each_ref()
                        .map(|side| side.each_ref().map(|it| cast_slice::<_, f64>(it)[lane]));
                    search.advance(equation.weights, sums, step, tolerance);
                }
                if searches.iter().all(|it| it.is_done) {
                    break;
                }
            }
            for (search, col) in searches.iter().zip(group) {
                (roots[(0, col)], roots[(1, col)]) = (origin(search), search.offset);
            }
        }
    }
}

/// In each lane, the sum and slope of the terms before its `split`, and of those after the next pole. The
/// lanes' own poles are all within `span`.
#[inline(always)]
fn evaluate<S: Vectors, const SQUARED: bool>(
    simd: S,
    Equation { poles, weights, .. }: Equation,
    [mut start, mut end]: [usize; 2],
    [origin, offset, split]: [Wide<S>; 3],
) -> [[Wide<S>; 2]; 2] {
    let [zero, one] = [Wide::splat(simd, 0.0), Wide::splat(simd, 1.0)];
    let mut sums = [[zero; 2]; 2];
    // Outside the span poles go in pairs, which share a division. The small, far terms come first.
    (start, end) = (start - start % 2, end + (poles.len() - end) % 2);
    for (side, sums) in sums.iter_mut().enumerate() {
        let range = if side == 0 { 0..start } else { end..poles.len() };
        let (poles, weights) =
            (poles[range.clone()].as_chunks::<2>().0, weights[range].as_chunks::<2>().0);
        for step in 0..poles.len() {
            let at = if side == 0 { step } else { poles.len() - 1 - step };
            let x = gap(SQUARED, Wide::splat(simd, poles[at][0]), origin) - offset;
            let y = gap(SQUARED, Wide::splat(simd, poles[at][1]), origin) - offset;
            let both = one / (x * y);
            let (over_x, over_y) = (both * y, both * x);
            let (s, t) = (
                Wide::splat(simd, weights[at][0]) * over_x,
                Wide::splat(simd, weights[at][1]) * over_y,
            );
            *sums = [sums[0] + (s + t), t.multiply_add(over_y, s.multiply_add(over_x, sums[1]))];
        }
    }
    for at in start..end {
        let inverse = one / (gap(SQUARED, Wide::splat(simd, poles[at]), origin) - offset);
        let (term, place) =
            (Wide::splat(simd, weights[at]) * inverse, Wide::splat(simd, at as f64));
        let terms =
            [split.if_greater(place, term, zero), place.if_greater(split + one, term, zero)];
        for (sums, term) in sums.iter_mut().zip(terms) {
            *sums = [sums[0] + term, term.multiply_add(inverse, sums[1])];
        }
    }
    sums
}

/// Gives each element of `z` the size for which the roots are exact (Löwner's formula). `own_poles` are
/// the equation's, in the order of `z`.
pub(super) fn fit_z(
    run: &Run,
    equation: Equation,
    roots: &[[f64; 2]],
    own_poles: &[f64],
    z: &mut [f64],
) {
    let cols = z.len() / PADDING;
    MatMut::dense(z, PADDING, cols).divide_cols(run, 1, 10 * cols * roots.len(), |run, cols, z| {
        run.kernel(Fit { equation, roots, own_poles: &own_poles[cols.start * PADDING..], z });
    });
}

struct Fit<'a> {
    equation: Equation<'a>,
    roots: &'a [[f64; 2]],
    own_poles: &'a [f64],
    z: MatMut<'a, f64>,
}

impl Kernel for Fit<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { equation, roots, own_poles, mut z } = self;
        let (is_squared, count) = (equation.form == Form::Bidiagonal, Lanes::<f64, S>::COUNT);
        let [zero, one] = [Wide::splat(simd, 0.0), Wide::splat(simd, 1.0)];
        for first in (0..z.cols() * PADDING).step_by(count) {
            let (own, mut product) = (Wide::load(simd, &own_poles[first..]), one);
            // Each root is taken over the pole below it, which keeps the product in range.
            for pair in blocks(roots.len(), 2) {
                let (mut dividend, mut divisor) = (one, one);
                for at in pair {
                    let ([origin, offset], pole) = (roots[at], equation.poles[at]);
                    let apart = gap(is_squared, Wide::splat(simd, pole), own);
                    dividend = dividend
                        * (gap(is_squared, Wide::splat(simd, origin), own)
                            + Wide::splat(simd, offset));
                    divisor = divisor * (apart * apart).if_greater(zero, apart, one);
                }
                product = product * (dividend / divisor);
            }
            for (at, square) in (first..).zip(cast_slice::<_, f64>(&[product.vector])) {
                let z = &mut z[(at % PADDING, at / PADDING)];
                *z = if *z == 0.0 { 0.0 } else { square.abs().sqrt().copysign(*z) };
            }
        }
    }
}

/// Which vectors are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    /// Eigenvectors.
    Only,
    Left,
    Right,
}

/// Writes each root's unit vector to a column of `out`.
pub(super) fn vectors<R: Real>(
    run: &Run,
    side: Side,
    roots: &[[f64; 2]],
    poles: &[f64],
    z: &[f64],
    out: MatMut<R>,
) {
    out.divide_cols(run, 1, 2 * roots.len() * z.len(), |run, cols, out| {
        run.kernel(UnitVectors { side, roots: &roots[cols], poles, z, out });
    });
}

struct UnitVectors<'a, R> {
    side: Side,
    roots: &'a [[f64; 2]],
    poles: &'a [f64],
    z: &'a [f64],
    out: MatMut<'a, R>,
}

impl<R: Real> Kernel for UnitVectors<'_, R> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { side, roots, poles, z, out } = self;
        let (count, zero) = (Lanes::<f64, S>::COUNT, Wide::splat(simd, 0.0));
        for (&[origin, offset], out) in roots.iter().zip(out.columns()) {
            let (out, mut square) =
                (out.into_slice().expect("a strip has contiguous columns"), zero);
            let [origin, offset] = [Wide::splat(simd, origin), Wide::splat(simd, offset)];
            for first in (0..z.len()).step_by(count) {
                let (out, pole) = (&mut out[first..][..count], Wide::load(simd, &poles[first..]));
                let mut x = Wide::load(simd, &z[first..])
                    / (gap(side != Side::Only, pole, origin) - offset);
                if side == Side::Left {
                    x = pole.if_greater(zero, pole * x, Wide::splat(simd, -1.0));
                }
                square = x.multiply_add(x, square);
                for (lane, out) in out.iter_mut().enumerate() {
                    *out = real(cast_slice::<_, f64>(&[x.vector])[lane]);
                }
            }
            let scale: R = real(f64::sum_of_lanes(simd, square.vector).sqrt().recip());
            out.iter_mut().for_each(|it| *it *= scale);
        }
    }
}
