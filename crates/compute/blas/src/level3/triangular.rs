//! Products and solves with a triangular matrix on the left.

use vitrum_base::tuning::level1::MAX_COLUMN_SOLVE_ROWS;
use vitrum_base::tuning::level3::{MAX_COMPLEX_PRODUCT_ROWS, triangle_leaf_rows};
use vitrum_base::{MatMut, MatRef, Run, Triangle, Triangular, half};

use super::copy::scale;
use super::{Element, nested};
use crate::leaf;
use crate::level2::{self, Stored};

/// `B = alpha A B`, or with `SOLVE` the X of `A X = alpha B`.
pub(crate) fn apply<T: Element, const SOLVE: bool>(
    run: &Run,
    alpha: T,
    a: Triangular<T>,
    mut b: MatMut<T>,
) {
    assert!([a.matrix.rows(), a.matrix.cols()] == [b.rows(); 2], "the sizes do not match");
    scale(run, alpha, b.rb_mut());
    let leaf_rows = match b.cols() {
        1 => MAX_COLUMN_SOLVE_ROWS,
        _ if T::IS_COMPLEX && !SOLVE && !run.target.has_32_registers() => MAX_COMPLEX_PRODUCT_ROWS,
        _ => triangle_leaf_rows(b.rows()),
    };
    match leaf_rows {
        _ if alpha.is_zero() || b.is_empty() => {}
        leaf_rows if b.rows() <= leaf_rows => by_leaf::<T, SOLVE>(run, a, b),
        leaf_rows => halving::<T, SOLVE>(run, a, leaf_rows, b),
    }
}

#[inline(always)]
fn by_leaf<T: Element, const SOLVE: bool>(run: &Run, a: Triangular<T>, mut b: MatMut<T>) {
    let by_column = if SOLVE { level2::triangular_solve } else { level2::triangular_multiply };
    if b.cols() == 1 || !leaf::triangle::try_apply::<T, SOLVE>(run, a, None, b.rb_mut()) {
        b.columns().for_each(|b| by_column(run, Stored::triangle(a.matrix, a.triangle), a.unit, b));
    }
}

fn halving<T: Element, const SOLVE: bool>(
    run: &Run,
    a: Triangular<T>,
    leaf_rows: usize,
    b: MatMut<T>,
) {
    if b.rows() <= leaf_rows {
        return by_leaf::<T, SOLVE>(run, a, b);
    }
    let at = half(b.rows());
    let ([[first, above], [below, second]], [top, bottom]) =
        (a.matrix.quarters(at), b.split_rows(at));
    // One half of the result needs only its own half of B, and the other needs both.
    let (mut alone, coupling, mut coupled) = match a.triangle {
        Triangle::Lower => ((first, top), below, (second, bottom)),
        Triangle::Upper => ((second, bottom), above, (first, top)),
    };
    let recurse = |(matrix, b): &mut (MatRef<T>, MatMut<T>)| {
        halving::<T, SOLVE>(run, Triangular { matrix: *matrix, ..a }, leaf_rows, b.rb_mut());
    };
    recurse(if SOLVE { &mut alone } else { &mut coupled });
    let sign = if SOLVE { -T::one() } else { T::one() };
    nested::gemm(run, sign, coupling, alone.1.rb(), T::one(), coupled.1.rb_mut());
    recurse(if SOLVE { &mut coupled } else { &mut alone });
}
