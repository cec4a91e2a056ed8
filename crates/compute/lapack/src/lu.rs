//! LU with partial pivoting: by recursive halving of the columns, or at moderate sizes by panels.

use vitrum_base::tuning::lapack::{LU_UNIT, leaf_cols, lu_looks_ahead, lu_panel_cols};
use vitrum_base::{Cuts, MatMut, MatRef, Run, Triangle, Triangular, half};
use vitrum_blas::leaf::Padded;
use vitrum_blas::level2::{Stored, rank_update};
use vitrum_blas::{
    BadPivot, Blas, Pivots, PivotsMut, gemm, inner_gemm, level1, subtract_part, triangular_solve,
};

use crate::{Outcome, small};

pub(crate) fn factor<T: Blas>(run: &Run, mut a: MatMut<T>, mut pivots: PivotsMut) -> Outcome {
    let steps = a.rows().min(a.cols());
    assert!(pivots.rb().steps() == steps, "there must be one pivot for each step");
    if small::try_lu(run, a.rb_mut(), pivots.rb_mut()) {
        return Ok(());
    }
    let [mut left, mut right] = a.split_cols(steps);
    let outcome = tall(run, left.rb_mut(), pivots.rb_mut());
    if !right.is_empty() {
        pivots.rb().exchange(run, right.rb_mut(), false);
        triangular_solve(run, T::one(), unit_lower(left.rb()), right);
    }
    outcome
}

fn unit_lower<T>(factors: MatRef<T>) -> Triangular<T> {
    factors.triangle(Triangle::Lower).unit_diagonal()
}

/// Factors a matrix that is no wider than high, with a pivot for each column.
fn tall<T: Blas>(run: &Run, mut a: MatMut<T>, mut pivots: PivotsMut) -> Outcome {
    let (rows, cols) = (a.rows(), a.cols());
    if cols <= leaf_cols::<T>(run.target.l1_bytes, rows) {
        return leaf(run, a.rb_mut(), &mut pivots).unwrap_or_else(|| {
            (0..cols)
                .map(|col| by_vectors(run, a.rb_mut(), col, &mut pivots))
                .fold(Ok(()), Result::and)
        });
    }
    if lu_looks_ahead::<T>(run.target.l2_bytes, rows, cols) {
        return by_panels(run, a, pivots);
    }
    let at = half(cols);
    let ([mut left, mut right], [mut earlier, mut later]) = (a.split_cols(at), pivots.split_at(at));
    let first_outcome = tall(run, left.rb_mut(), earlier.rb_mut());
    earlier.rb().exchange(run, right.rb_mut(), false);
    let ([l, below], [mut u, mut rest]) = (left.split_rows(at), right.split_rows(at));
    triangular_solve(run, T::one(), unit_lower(l.rb()), u.rb_mut());
    inner_gemm(run, -T::one(), below.rb(), u.rb(), T::one(), rest.rb_mut());
    let second_outcome = tall(run, rest, later.rb_mut());
    later.rb().exchange(run, below, false);
    first_outcome.and(second_outcome)
}

/// `None`, with nothing done, if `a` cannot be copied.
fn leaf<T: Blas>(run: &Run, a: MatMut<T>, pivots: &mut PivotsMut) -> Option<Outcome> {
    let cols = a.cols();
    Padded::with(run, a, |mut copy| {
        let (mut outcome, mut col) = (Ok(()), 0);
        while col < cols {
            col = copy.lu_steps(col, pivots.rb_mut());
            if col < cols {
                outcome = outcome.and(by_vectors(run, copy.matrix(), col, pivots));
                col += 1;
            }
        }
        outcome
    })
}

/// The step for one column. It needs no memory, and takes any values.
fn by_vectors<T: Blas>(run: &Run, mut a: MatMut<T>, col: usize, pivots: &mut PivotsMut) -> Outcome {
    let best = col + level1::largest(run, a.rb().col(col).part(col..));
    pivots.set(col, best);
    let pivot = a[(best, col)];
    if pivot.is_zero() {
        return Err(BadPivot(pivots.first() + col));
    }
    if best != col {
        let [x, y] = a.two_rows(col, best);
        level1::swap(run, x, y);
    }
    let [[_, row], [mut column, rest]] = a.part(col.., col..).quarters(1);
    level1::divide(run, column.rb_mut().col(0), pivot);
    if T::IS_COMPLEX {
        let term = (-T::one(), column.rb().col(0), row.rb().row(0));
        rank_update(run, &[term], Stored::dense(rest), false);
    } else {
        gemm(run, -T::one(), column.rb(), row.rb(), T::one(), rest);
    }
    Ok(())
}

/// As [`tall`], by panels that each update all that follows them.
fn by_panels<T: Blas>(run: &Run, mut a: MatMut<T>, mut pivots: PivotsMut) -> Outcome {
    let (cols, width) = (a.cols(), lu_panel_cols(a.cols()));
    let [first, _] = pivots.split_at(width);
    let mut outcome = tall(run, a.rb_mut().part(.., ..width), first);
    for done in (0..cols - width).step_by(width) {
        let [_, pivots] = pivots.split_at(done);
        outcome = outcome.and(look_ahead(run, a.rb_mut().part(done.., done..), width, pivots));
    }
    // Each panel still lacks the later panels' exchanges. Left until now, they are a single pass.
    let (threads, panels) = (run.target.threads_for((cols * cols) as u64), (cols - 1) / width);
    let cuts = Cuts::exactly(panels, panels * width, width);
    a.share_cols(run, threads, cuts, None, |run, own, panel| {
        pivots.rb().skip(own.end).exchange(run, panel.part(own.end.., ..), false);
    });
    outcome
}

/// Given the factored panel of `width` that `a` begins with, updates the rest and factors the next.
///
/// Factoring a panel is work for one thread. So that thread updates the next panel first and
/// factors it, while the others update the rest.
fn look_ahead<T: Blas>(run: &Run, a: MatMut<T>, width: usize, mut pivots: PivotsMut) -> Outcome {
    let ([panel, right], [done, mut later]) = (a.split_cols(width), pivots.split_at(width));
    let [l, below] = panel.rb().split_rows(width);
    let update = |run: &Run, mut columns: MatMut<T>| {
        done.rb().exchange(run, columns.rb_mut(), false);
        let [mut u, rest] = columns.split_rows(width);
        triangular_solve(run, T::one(), unit_lower(l), u.rb_mut());
        subtract_part(run, below, u.rb(), rest);
    };
    let products = below.rows() * right.cols() * width * T::PARTS;
    let threads = run.target.threads_for((products / (2 * run.target.lanes::<T>())) as u64);
    let next_width = width.min(right.cols());
    let ([mut next, rest], [mut pivots, _]) =
        (right.split_cols(next_width), later.split_at(next_width));
    let mut outcome = Ok(());
    // With so many threads the others would wait for that one, so they help it with its update.
    let is_helped = threads > 2 && 2 * width * threads > rest.cols();
    if is_helped {
        update(run, next.rb_mut());
    }
    let mut factor_next = |run: &Run| {
        if !is_helped {
            update(run, next.rb_mut());
        }
        outcome = tall(run, next.rb_mut().part(width.., ..), pivots.rb_mut());
    };
    // There are parts to spare, so that the thread that looks ahead can take fewer.
    let cuts = Cuts::exactly(if threads == 1 { 1 } else { 2 * threads }, rest.cols(), LU_UNIT);
    rest.share_cols(run, threads, cuts, Some(&mut factor_next), |run, _, part| update(run, part));
    outcome
}

pub(crate) fn solve<T: Blas>(
    run: &Run,
    factors: MatRef<T>,
    pivots: Pivots,
    transposed: bool,
    mut b: MatMut<T>,
) {
    assert!(pivots.steps() == b.rows(), "there must be one pivot for each row");
    if !transposed && small::try_solve(run, factors, pivots, b.rb_mut()) {
        return;
    }
    let (l, u) = (unit_lower(factors), factors.triangle(Triangle::Upper));
    if transposed {
        triangular_solve(run, T::one(), u.transposed(), b.rb_mut());
        triangular_solve(run, T::one(), l.transposed(), b.rb_mut());
        pivots.exchange(run, b, true);
    } else {
        pivots.exchange(run, b.rb_mut(), false);
        triangular_solve(run, T::one(), l, b.rb_mut());
        triangular_solve(run, T::one(), u, b);
    }
}
