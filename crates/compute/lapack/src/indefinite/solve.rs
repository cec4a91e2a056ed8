//! Solves and inverts with the factors.

use vitrum_base::tuning::general::{MAX_SCALAR_INDEFINITE_ROWS, MIN_BLOCKED_SIDES};
use vitrum_base::{MatMut, MatRef, Run, Scalar, Triangle, VecRef, Workspace, WorkspaceSize};
use vitrum_blas::{
    BadPivot, Blas, Pivots, copy, level1, scale, symmetric_multiply, triangular_solve,
};

use super::{Half, Pair, Step};
use crate::{Outcome, Work};

/// The first zero on D's diagonal that is not in a pair, in the order of factoring.
pub(crate) fn zero_pivot<T: Scalar>(a: MatRef<T>, half: Half, pivots: Pivots) -> Option<BadPivot> {
    let singles = half.steps(pivots, false).filter(|step| step.rows == 1);
    singles
        .map(|step| half.place(step.first, a.rows()))
        .find(|&at| a.at(at, at).is_zero())
        .map(BadPivot)
}

impl Step {
    fn exchange<T: Scalar>(self, b: &mut MatMut<T>) {
        let (x, y) = (self.last(), self.other);
        (0..b.cols())
            .filter(|_| x != y)
            .for_each(|col| (b[(x, col)], b[(y, col)]) = (b[(y, col)], b[(x, col)]));
    }

    fn pair<T: Scalar>(self, a: MatRef<T>, half: Half) -> Pair<T> {
        let (k, last) = (self.first, self.last());
        Pair::new(
            half,
            [half.on_diagonal(a.at(k, k)), a.at(last, k), half.on_diagonal(a.at(last, last))],
        )
    }

    /// Solves with its block of D.
    fn divide<T: Blas>(self, run: &Run, a: MatRef<T>, half: Half, mut b: MatMut<T>) {
        let k = self.first;
        if let (1, 1, diagonal) = (self.rows, b.cols(), half.on_diagonal(a.at(k, k))) {
            b[(k, 0)] = b[(k, 0)].over(diagonal);
            return;
        }
        if self.rows == 1 {
            return level1::divide(run, b.row(k), half.on_diagonal(a.at(k, k)));
        }
        let pair = self.pair(a, half);
        b.columns().for_each(|mut x| [x[k], x[k + 1]] = pair.solve([x[k], x[k + 1]]));
    }
}

pub(crate) fn solve<T: Blas>(
    run: &Run,
    factors: MatRef<T>,
    half: Half,
    pivots: Pivots,
    mut b: MatMut<T>,
) {
    let n = factors.rows();
    assert!([factors.cols(), pivots.steps(), b.rows()] == [n; 3], "the sizes do not match");
    let has_many = b.cols() >= MIN_BLOCKED_SIDES;
    let blocked = |mut work: Workspace| {
        by_triangles(run, factors, half, pivots, work.take_matrix(n, n), b.rb_mut())
    };
    let size = WorkspaceSize::matrix::<T>(n, n);
    if has_many && Workspace::default().if_grown(size, blocked).is_some() {
        return;
    }
    let (a, mut b) = (half.view(factors), half.rows(b));
    let is_short = |column: VecRef<T>| column.len() <= MAX_SCALAR_INDEFINITE_ROWS;
    // Level 1 is faster in the caller's own order.
    let column = |step: Step, col| half.rows(a.part(step.end().., col..=col)).col(0);
    for step in half.steps(pivots, false) {
        step.exchange(&mut b);
        let [top, rest] = b.rb_mut().split_rows(step.end());
        for (at, mut x) in half.rows(rest).columns().enumerate() {
            for col in step.first..step.end() {
                let (l, factor) = (column(step, col), top[(col, at)]);
                match is_short(l) {
                    true => (0..l.len()).for_each(|row| x[row] -= factor * l.at(row)),
                    false => level1::axpy(run, -factor, l, x.rb_mut()),
                }
            }
        }
        step.divide(run, a, half, b.rb_mut());
    }
    for step in half.steps(pivots, true) {
        let [mut top, rest] = b.rb_mut().split_rows(step.end());
        for (at, x) in half.rows(rest.rb()).columns().enumerate() {
            for col in step.first..step.end() {
                let l = column(step, col).conj_if(half.is_hermitian());
                top[(col, at)] -= match is_short(l) {
                    true => (0..l.len()).fold(T::zero(), |sum, row| sum + l.at(row) * x.at(row)),
                    false => level1::dot(run, l, x),
                };
            }
        }
        step.exchange(&mut b);
    }
}

/// With every exchange made in a copy of L, that is a plain triangle.
fn by_triangles<T: Blas>(
    run: &Run,
    factors: MatRef<T>,
    half: Half,
    pivots: Pivots,
    mut l: MatMut<T>,
    mut b: MatMut<T>,
) {
    let (n, a) = (factors.rows(), half.view(factors));
    for (col, to) in half.view(l.rb_mut()).columns().enumerate() {
        let to = half.rows(to.part(col + 1..).into_column()).col(0);
        level1::copy(run, half.rows(a.part(col + 1.., col..=col)).col(0), to);
    }
    let mut lower = half.view(l.rb_mut());
    for step in half.steps(pivots, false) {
        step.exchange(&mut lower.rb_mut().part(.., ..step.first));
        step.exchange(&mut half.rows(b.rb_mut()));
        lower[(step.last(), step.first)] = T::zero();
    }
    let l = l.rb().part(..n, ..).triangle(half.0).unit_diagonal();
    triangular_solve(run, T::one(), l, b.rb_mut());
    half.steps(pivots, false).for_each(|step| step.divide(run, a, half, half.rows(b.rb_mut())));
    triangular_solve(
        run,
        T::one(),
        if half.is_hermitian() { l.adjoint() } else { l.transposed() },
        b.rb_mut(),
    );
    half.steps(pivots, true).for_each(|step| step.exchange(&mut half.rows(b.rb_mut())));
}

pub(crate) fn invert<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    half: Half,
    pivots: Pivots,
    mut work: Work<T>,
) -> Outcome {
    let n = a.rows();
    zero_pivot(a.rb(), half, pivots).map_or(Ok(()), Err)?;
    let blocked = |mut work: Workspace| {
        let [l, mut x] = work.take_matrix::<T>(n, 2 * n).split_cols(n);
        scale(run, T::zero(), x.rb_mut());
        (0..n).for_each(|at| x[(at, at)] = T::one());
        by_triangles(run, a.rb(), half, pivots, l, x.rb_mut());
        for col in 0..n {
            x[(col, col)] = half.on_diagonal(x[(col, col)]);
            let rows = if half.is_mirrored() { 0..col + 1 } else { col..n };
            level1::copy(
                run,
                VecRef::new(&x.slice(col)[rows.clone()]),
                a.rb_mut().col(col).part(rows),
            );
        }
    };
    if Workspace::default().if_grown(WorkspaceSize::matrix::<T>(n, 2 * n), blocked).is_none() {
        work.with_scalars(n, |spare| by_bordering(run, half.view(a), half, pivots, spare));
    }
    Ok(())
}

/// For when there is no memory. Each step borders the inverse of what follows it.
fn by_bordering<T: Blas>(run: &Run, mut a: MatMut<T>, half: Half, pivots: Pivots, spare: &mut [T]) {
    for step in half.steps(pivots, true) {
        let (k, last) = (step.first, step.last());
        if step.rows == 2 {
            let Pair { inverse: [[first, _], [below, second]], scale } = step.pair(a.rb(), half);
            [a[(k, k)], a[(last, k)], a[(last, last)]] =
                [first, below, second].map(|it| it.times_real(scale));
        } else {
            a[(k, k)] = T::one().over(half.on_diagonal(a[(k, k)]));
        }
        let [[mut block, _], [mut border, rest]] = a.rb_mut().part(k.., k..).quarters(step.rows);
        let mut x = MatMut::dense(&mut *spare, rest.rows(), 1);
        for col in 0..step.rows {
            let l = border.rb().part(.., col..=col);
            symmetric_multiply(
                run,
                -T::one(),
                (rest.rb(), Triangle::Lower, half.1),
                l,
                T::zero(),
                x.rb_mut(),
            );
            for row in col..step.rows {
                block[(row, col)] -= level1::dot(
                    run,
                    border.rb().col(row).conj_if(half.is_hermitian()),
                    x.rb().col(0),
                );
            }
            block[(col, col)] = half.on_diagonal(block[(col, col)]);
            copy(run, T::one(), x.rb(), border.rb_mut().part(.., col..=col));
        }
        half.exchange(&mut a, last, step.other);
        step.exchange(&mut a.rb_mut().part(.., k..last));
    }
}
