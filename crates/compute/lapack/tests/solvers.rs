//! Each factorization solves its system, on arrays of exactly the matrices' sizes. The sizes reach
//! every leaf and block loop, yet are small enough for `.ci/sanitize`.

use vitrum_base::{Complex, Mat, MatMut, MatRef, Run, Target, Triangle, VecMut, Workspace, real};
use vitrum_blas::gemm;
use vitrum_lapack::{self as lapack, Lapack, PivotsMut};
use vitrum_service::Isa;

/// Solves `A X = A` for a few columns, so that X is part of the identity.
fn check<T: Lapack>(run: &Run, n: usize, by_rows: bool) {
    let (mut random, columns) = (fastrand::Rng::with_seed(n as u64), n.min(5));
    let mut part = || real(random.f64() - 0.5);
    let general: Vec<_> = (0..n * n).map(|_| T::from_parts(part(), part())).collect();
    let mut positive: Vec<_> =
        (0..n * n).map(|at| if at % (n + 1) == 0 { T::one() } else { T::zero() }).collect();
    let g = MatRef::dense(&general, n, n);
    gemm(run, T::one(), g, g.adjoint(), T::one(), MatMut::dense(&mut positive, n, n));

    let solves = |name, matrix: &[T], solve: &dyn Fn(MatMut<T>, MatMut<T>)| {
        let (mut a, mut b) = (matrix.to_vec(), vec![T::zero(); n * columns]);
        let a = Mat::dense(&mut a[..], n, n).transposed_if(by_rows);
        let mut b = Mat::dense(&mut b[..], n, columns);
        vitrum_blas::copy(run, T::one(), a.rb().part(.., ..columns), b.rb_mut());
        solve(a, b.rb_mut());
        for (row, col) in (0..n * columns).map(|at| (at % n, at / n)) {
            let error = b[(row, col)] - if row == col { T::one() } else { T::zero() };
            assert!(error.abs1() < real(1e-3), "{name} of {n} on {:?}", run.target);
        }
    };
    solves("LU", &general, &|mut a, b| {
        let mut pivots = vec![0i32; n];
        let mut pivots = PivotsMut::from(&mut pivots[..]);
        lapack::lu(run, a.rb_mut(), pivots.rb_mut()).unwrap();
        lapack::lu_solve(run, a.rb(), pivots.rb(), false, b);
    });
    solves("Cholesky", &positive, &|mut a, b| {
        lapack::cholesky(run, a.rb_mut(), Triangle::Lower).unwrap();
        lapack::cholesky_solve(run, a.rb(), Triangle::Lower, b);
    });
    solves("QR", &general, &|a, b| {
        let mut tau = vec![T::zero(); n];
        lapack::least_squares(run, a, VecMut::new(&mut tau), false, b, Workspace::default())
            .unwrap();
    });
}

#[test]
fn every_factorization_solves_its_system() {
    // Small caches make several blocks of a small matrix.
    for cap in [Isa::Avx512Core, Isa::Avx2, Isa::Neon] {
        let target =
            Target::best(|isa| cap.includes(isa)).with_caches(4 << 10, 16 << 10).with_threads(2);
        for (target, by_rows) in [(target, false), (target.precompiled(), true)] {
            for n in [1, 3, 13, 47] {
                check::<f32>(&Run::new(&target), n, by_rows);
                check::<Complex<f64>>(&Run::new(&target), n, by_rows);
            }
        }
    }
}

#[test]
fn lu_solves_its_system_while_looking_ahead() {
    check::<f64>(&Run::new(&Target::current().with_threads(3)), 203, false);
}
