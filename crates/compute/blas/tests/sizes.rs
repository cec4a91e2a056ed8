//! The safe functions refuse operands that do not match, before they write anything.

use std::panic::{AssertUnwindSafe, catch_unwind};

use vitrum_base::{Complex, MatMut, MatRef, Run, Target, Triangle::Lower, VecRef};
use vitrum_blas::leaf::{Padded, cholesky};
use vitrum_blas::level2::{self, Stored};
use vitrum_blas::{self as blas, Blas, Pivots, Symmetry::Symmetric, level1};

type Call<'a, T> = &'a dyn Fn(MatMut<T>);

fn check<T: Blas>() {
    let (run, one, ones) = (&Run::new(Target::current()), T::one(), [T::one(); 64]);
    let (a, x) = (|rows, cols| MatRef::dense(&ones, rows, cols), |len| VecRef::new(&ones[..len]));
    let square = |size| Stored::triangle(a(size, size), Lower);
    // Each gets an output of 3 by 4.
    let calls: &[Call<T>] = &[
        &|c| blas::gemm(run, one, a(2, 5), a(5, 4), one, c),
        &|c| blas::gemm(run, one, a(3, 5), a(4, 4), one, c),
        &|c| blas::inner_gemm(run, one, a(3, 5), a(5, 3), one, c),
        &|c| blas::subtract_part(run, a(3, 5), a(5, 5), c),
        &|c| blas::copy(run, one, a(4, 3), c),
        &|c| blas::symmetric_multiply(run, one, (a(3, 5), Lower, Symmetric), a(5, 4), one, c),
        &|c| blas::triangle_update(run, one, a(3, 5), a(5, 4), one, (c, Lower, Symmetric)),
        &|c| blas::triangular_solve(run, -one, a(2, 2).triangle(Lower), c),
        &|c| blas::triangular_multiply(run, -one, a(3, 2).triangle(Lower), c),
        &|c| _ = blas::try_small_solve(run, a(3, 3).triangle(Lower), Some(x(2)), c),
        &|c| level2::general(run, one, Stored::dense(a(4, 3)), x(4), -one, c.col(0)),
        &|c| level2::hermitian(run, one, square(3), x(2), -one, c.col(0)),
        &|c| level2::triangular_solve(run, square(4), false, c.col(0)),
        &|c| level2::triangular_multiply(run, square(2), false, c.col(0)),
        &|c| level2::rank_update(run, &[(one, x(3), x(3))], Stored::dense(c), false),
        &|c| _ = Stored::triangle(c, Lower),
        &|c| level1::axpy(run, one, x(2), c.col(0)),
        &|c| level1::copy(run, x(5), c.row(0)),
        &|_| _ = level1::dot(run, x(32), x(16)),
        &|_| _ = level1::largest(run, x(0)),
        &|c| Pivots::from(&[2, 4][..]).exchange(run, c, false),
        &|c| Pivots::from(&[0i64][..]).exchange(run, c, false),
        &|c| Pivots::from(&[1; 4][..]).exchange(run, c, true),
        &|c| _ = cholesky::try_factor(run, c),
        &|c| _ = Padded::with(run, c, |mut it| it.lu_steps(0, [0; 4].as_mut_slice().into())),
    ];
    for (index, call) in calls.iter().enumerate() {
        let before: [T; 12] = std::array::from_fn(|at| if at % 3 == 0 { one } else { -one });
        let mut c = before;
        let outcome = catch_unwind(AssertUnwindSafe(|| call(MatMut::dense(&mut c, 3, 4))));
        assert!(outcome.is_err() && c == before, "call {index}");
    }
}

#[test]
fn sizes_that_do_not_match_panic() {
    check::<f32>();
    check::<Complex<f64>>();
}
