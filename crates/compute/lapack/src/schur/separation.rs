//! How sensitive eigenvalues and their subspaces are, as reciprocal condition numbers.

use num_traits::{Float, One, Zero};
use vitrum_base::{MatMut, MatRef, Run, Triangle, VecRef};
use vitrum_blas::{Blas, copy, level1};

use super::sylvester::{self, Quasi};
use super::{Form, block, block_of, eigenvalue, tiny};
use crate::condition::estimate;

/// The cosine of the angle between each eigenvalue's left and right vectors.
pub(crate) fn of_values<T: Blas>(
    run: &Run,
    t: MatRef<T>,
    [left, right]: [MatRef<T>; 2],
    found: &mut [T::Real],
) {
    for (col, found) in found.iter_mut().enumerate() {
        let own = block_of(t, col);
        let length = |v: MatRef<T>| {
            own.clone().map(|at| level1::norm(run, v.col(at))).fold(T::Real::zero(), Float::hypot)
        };
        let dot = |x: usize, y: usize| {
            level1::dot(run, left.col(own.start + x).conj_if(true), right.col(own.start + y))
        };
        let overlap = match own.len() {
            1 => dot(0, 0).modulus(),
            _ => (dot(0, 0) + dot(1, 1)).re().hypot((dot(0, 1) - dot(1, 0)).re()),
        };
        *found = overlap / length(left) / length(right);
    }
}

/// The scalars that [`of_vectors`] needs.
pub(crate) fn spare_len(n: usize) -> usize {
    n * (n + 2)
}

/// For each eigenvalue, an estimate of the least singular value of the rest of T less that eigenvalue.
#[doc(alias = "trsna")]
pub(crate) fn of_vectors<T: Blas>(run: &Run, t: MatRef<T>, found: &mut [T::Real], spare: &mut [T]) {
    let n = t.cols();
    let (elements, x) = spare.split_at_mut(n * n);
    for col in 0..n {
        let own = block_of(t, col);
        if n == 1 || own.start < col {
            found[col] = if n == 1 { t.at(0, 0).modulus() } else { found[own.start] };
            continue;
        }
        let (h, z) = (MatMut::dense(&mut *elements, n, n), MatMut::dense(&mut [][..], 0, n));
        let mut form = Form { h, z, is_whole: true };
        copy(run, T::one(), t, form.h.rb_mut());
        let is_first = block::move_up(run, &mut form, own, 0);
        let t = form.h.rb();
        found[col] = match block_of(t, 0).len() {
            _ if !is_first => tiny(),
            1 => between(run, [t.part(1.., 1..), t.part(..1, ..1)], &mut x[..n - 1]),
            _ => of_pair(run, t, &mut x[..2 * (n - 1)]),
        };
    }
}

/// The same for the operator `X -> A X - X B`. `x` has the size of X.
fn between<T: Blas>(run: &Run, matrices: [MatRef<T>; 2], x: &mut [T]) -> T::Real {
    let [a, b] = matrices.map(|it| Quasi(it, Triangle::Upper));
    reciprocal(run, x, |x, adjoint| {
        let x = MatMut::dense(x, a.0.rows(), b.0.rows());
        sylvester::solve(run, a.adjoint_if(adjoint), b.adjoint_if(adjoint), -T::Real::one(), x)
            .scale
    })
}

/// One over the norm of an operator that returns the factor by which it has scaled its result.
fn reciprocal<T: Blas>(
    run: &Run,
    x: &mut [T],
    mut apply: impl FnMut(&mut [T], bool) -> T::Real,
) -> T::Real {
    let found = estimate(run, x, T::Real::one(), &mut |x, adjoint| apply(x, adjoint).is_one());
    found.map_or(tiny(), |norm| norm.max(tiny()).recip())
}

/// For a real T that starts with a pair. Made triangular, its second row has the conjugate eigenvalue, and then
/// a combination of the pair's two rows. A complex vector is two real columns, on which the eigenvalue is a block.
fn of_pair<T: Blas>(run: &Run, t: MatRef<T>, x: &mut [T]) -> T::Real {
    let (n, value, above) = (t.cols(), eigenvalue(t, 0), t.at(0, 1).re());
    let [c, s] = [above, value.im].map(|it| T::from_real(it / above.hypot(value.im)));
    let shift = [value.re, -value.im, value.im, value.re].map(T::from_real);
    let [a, b] =
        [t.part(2.., 2..), MatRef::dense(&shift[..], 2, 2)].map(|it| Quasi(it, Triangle::Upper));
    let (rows, gap) =
        ([0, 1].map(|row| t.row(row).part(2..)), T::from_real((value.im + value.im).max(tiny())));
    reciprocal(run, x, |x, adjoint| {
        let [mut head, mut rest] = MatMut::dense(x, n - 1, 2).split_rows(1);
        let solve = |rest: MatMut<T>| {
            sylvester::solve(
                run,
                a.adjoint_if(adjoint),
                b.adjoint_if(adjoint),
                -T::Real::one(),
                rest,
            )
            .scale
        };
        // The row is `c rows[1] - i s rows[0]`, and its diagonal element is `-i gap`.
        if adjoint {
            let [re, im] = [head[(0, 1)].over(gap), -head[(0, 0)].over(gap)];
            (head[(0, 0)], head[(0, 1)]) = (re, im);
            for (part, factors) in [[s * im, -c * re], [-s * re, -c * im]].into_iter().enumerate() {
                (0..2).for_each(|row| {
                    level1::axpy(run, factors[row], rows[row], rest.rb_mut().col(part))
                });
            }
            return solve(rest);
        }
        let scale = solve(rest.rb_mut());
        let dot = |row: usize, part| level1::dot(run, rows[row], rest.rb().col(part));
        let [re, im] = [
            head[(0, 0)] - c * dot(1, 0) - s * dot(0, 1),
            head[(0, 1)] - c * dot(1, 1) + s * dot(0, 0),
        ];
        (head[(0, 0)], head[(0, 1)]) = (-im.over(gap), re.over(gap));
        scale
    })
}

/// For the mean of the first `count` eigenvalues. `x` has the size of the block that joins them to the rest.
#[doc(alias = "trsen")]
pub(crate) fn of_cluster<T: Blas>(run: &Run, t: MatRef<T>, count: usize, x: &mut [T]) -> T::Real {
    let [[a, joint], [_, b]] = t.quarters(count);
    let mut solution = MatMut::dense(&mut *x, joint.rows(), joint.cols());
    copy(run, T::one(), joint, solution.rb_mut());
    let [a, b] = [a, b].map(|it| Quasi(it, Triangle::Upper));
    let scale = sylvester::solve(run, a, b, -T::Real::one(), solution).scale;
    scale / scale.hypot(level1::norm(run, VecRef::new(&*x))).max(T::Real::min_positive_value())
}

/// The same for their subspace.
pub(crate) fn of_subspace<T: Blas>(run: &Run, t: MatRef<T>, count: usize, x: &mut [T]) -> T::Real {
    let [[a, _], [_, b]] = t.quarters(count);
    between(run, [a, b], x)
}
