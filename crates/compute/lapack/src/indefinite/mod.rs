//! `A = L D L^H` with Bunch and Kaufman's pivots, for symmetric matrices that need not be definite.
//!
//! D has blocks of one or two rows. As in LAPACK, an exchange is not applied to the earlier columns of L, and
//! an upper triangle is factored from its last column. The code sees that as the lower one of a mirrored view.

mod factor;
mod solve;

pub(crate) use factor::factor;
use num_traits::One;
pub(crate) use solve::{invert, solve, zero_pivot};
use vitrum_base::{Mat, MatMut, Scalar, Triangle, safe_scale};
use vitrum_blas::{Pivots, PivotsMut, Symmetry};

/// Which half of a matrix is stored, and what the other half is.
#[derive(Clone, Copy, Debug)]
pub struct Half(pub Triangle, pub Symmetry);

/// One block of D, in the mirrored view. Its last row was exchanged with `other`.
#[derive(Clone, Copy)]
struct Step {
    first: usize,
    rows: usize,
    other: usize,
}

impl Step {
    fn last(self) -> usize {
        self.first + self.rows - 1
    }

    fn end(self) -> usize {
        self.first + self.rows
    }
}

impl Half {
    pub(crate) fn is_hermitian(self) -> bool {
        self.1 == Symmetry::Hermitian
    }

    fn is_mirrored(self) -> bool {
        self.0 == Triangle::Upper
    }

    /// Goes from the caller's order of rows to the view's, or back.
    fn place(self, at: usize, n: usize) -> usize {
        if self.is_mirrored() { n - 1 - at } else { at }
    }

    fn view<T, B>(self, a: Mat<T, B>) -> Mat<T, B> {
        a.mirrored_if(self.is_mirrored())
    }

    /// The same for a matrix whose columns keep their order.
    fn rows<T, B>(self, b: Mat<T, B>) -> Mat<T, B> {
        if self.is_mirrored() { b.upside_down() } else { b }
    }

    /// The element across the diagonal from `x`.
    fn across<T: Scalar>(self, x: T) -> T {
        x.conj_if(self.is_hermitian())
    }

    fn on_diagonal<T: Scalar>(self, x: T) -> T {
        if self.is_hermitian() { T::from_real(x.re()) } else { x }
    }

    /// Both rows of a pair hold the negated row.
    fn store(self, pivots: &mut PivotsMut, step: Step) {
        let n = pivots.rb().steps();
        let row = (self.place(step.other, n) + 1) as i64;
        for at in step.first..step.end() {
            pivots.store(self.place(at, n), if step.rows == 2 { -row } else { row });
        }
    }

    fn steps(self, pivots: Pivots<'_>, backwards: bool) -> impl Iterator<Item = Step> {
        let (n, mut done) = (pivots.steps(), 0);
        std::iter::from_fn(move || {
            let at = (done < n).then(|| if backwards { n - 1 - done } else { done })?;
            let stored = pivots.stored(self.place(at, n));
            let rows = if stored < 0 { 2 } else { 1 };
            done += rows;
            let other = self.place(stored.unsigned_abs() as usize - 1, n);
            Some(Step { first: if backwards { at + 1 - rows } else { at }, rows, other })
        })
    }

    /// Exchanges two rows and their columns, in the part of the lower triangle from the first of them on.
    fn exchange<T: Scalar>(self, a: &mut MatMut<T>, first: usize, second: usize) {
        let mut swap = |x: (usize, usize), y: (usize, usize), crosses: bool| {
            let crosses = crosses && self.is_hermitian();
            (a[x], a[y]) = (a[y].conj_if(crosses), a[x].conj_if(crosses));
        };
        if first != second {
            swap((first, first), (second, second), false);
            (first + 1..=second).for_each(|at| {
                swap((at, first), if at < second { (second, at) } else { (at, first) }, true)
            });
            let [left, right] = a.rb_mut().part(second + 1.., ..).split_cols(second);
            let (mut x, mut y) = (left.col(first), right.col(0));
            (0..x.len()).for_each(|at| (x[at], y[at]) = (y[at], x[at]));
        }
    }
}

/// The inverse of a block of two rows, whose off-diagonal elements are its largest.
#[derive(Clone, Copy)]
struct Pair<T: Scalar> {
    /// That of the block times `scale`, row by row.
    inverse: [[T; 2]; 2],
    scale: T::Real,
}

impl<T: Scalar> Pair<T> {
    /// From the block's lower triangle.
    fn new(half: Half, [first, below, second]: [T; 3]) -> Self {
        let scale = safe_scale(below.larger_part());
        let scale = if scale < T::Real::one() { scale * scale } else { scale };
        let below = below.times_real(scale);
        let above = half.across(below);
        let (p, q) = (first.times_real(scale).over(above), second.times_real(scale).over(below));
        // The determinant over the product of the off-diagonal elements is near -1.
        let factor = T::one().over(half.on_diagonal(p * q) - T::one());
        let [by_above, by_below] = [above, below].map(|it| factor.over(it));
        Self { inverse: [[q * by_above, -by_below], [-by_above, p * by_below]], scale }
    }

    fn transposed(self) -> Self {
        let [[a, b], [c, d]] = self.inverse;
        Self { inverse: [[a, c], [b, d]], ..self }
    }

    #[inline(always)]
    fn solve(self, x: [T; 2]) -> [T; 2] {
        let [x, y] = x.map(|it| it.times_real(self.scale));
        self.inverse.map(|[by_x, by_y]| by_x * x + by_y * y)
    }
}
