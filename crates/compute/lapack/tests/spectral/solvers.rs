//! Pivoted QR, symmetric indefinite factors, inverses and condition numbers, at sizes that reach their blocks.

use num_traits::{Float, Zero};
use vitrum_base::{Complex, Triangle, VecRef, Workspace, real};
use vitrum_blas::Symmetry;
use vitrum_lapack::{self as lapack, Factors, Half, Lapack, Norm, Shape, Work};

use crate::dense::{Dense, Exact, assert_small, epsilon, wide};
use crate::families::{FAMILIES, Family, extremes, random};
use crate::{NO_MEMORY, Setting, USUAL, in_each_type};

in_each_type! {
    each_pivot_is_the_longest_column = pivoted_qr;
    a_solution_of_lower_rank_is_the_shortest = pivoted_min_norm;
    indefinite_factors_solve_and_invert = indefinite;
    an_inverse_and_its_estimated_norm_agree = inverses;
    a_condition_number_past_the_range_is_zero = overflow;
}

const THREADS: Setting = Setting { threads: 3, ..USUAL };

fn pivoted<T: Lapack>(setting: Setting, a: &Dense<T>) -> (Dense<T>, Vec<T>, Vec<i32>) {
    let (mut r, mut tau, mut order) =
        (a.clone(), vec![T::zero(); a.rows.min(a.cols)], vec![0; a.cols]);
    let work = Work { scalars: &mut vec![T::zero(); a.cols + 1], reals: &mut [] };
    setting
        .call(|run| lapack::pivoted_qr(run, r.view(), order.as_mut_slice().into(), &mut tau, work))
        .unwrap();
    (r, tau, order)
}

fn pivoted_qr<T: Lapack>() {
    fastrand::seed(1);
    let shapes = [(1, 1), (3, 7), (30, 9), (150, 70), (70, 150)].into_iter();
    for (turn, ((m, n), family)) in
        shapes.flat_map(|shape| FAMILIES.map(|it| (shape, it))).enumerate()
    {
        let (a, case) = (family.matrix::<T>(m, n, false), (m, n, family));
        let (mut factors, tau, order) =
            pivoted(if turn % 7 == 0 { NO_MEMORY } else { Setting::capped(turn, m) }, &a);
        let mut r =
            Dense::of(m, n, |row, col| if row <= col { factors.at(row, col) } else { T::zero() });
        let (exact, size): (Exact, _) = (r.cast(), a.cast::<Complex<f64>>().size());
        for (step, col) in (0..m.min(n)).flat_map(|step| (step..n).map(move |col| (step, col))) {
            let left =
                (step..m.min(col + 1)).map(|row| exact.at(row, col).norm_sqr()).sum::<f64>().sqrt();
            assert!(
                left <= exact.at(step, step).norm() * (1.0 + 1e-3) + 20.0 * epsilon::<T>() * size,
                "{case:?} {step}"
            );
        }
        USUAL.call(|run| {
            lapack::apply_q(
                run,
                factors.view().rb(),
                VecRef::new(&*tau),
                false,
                r.view(),
                Workspace::default(),
            )
        });
        let ordered = Dense::of(m, n, |row, col| a.at(row, order[col] as usize - 1));
        assert_small::<T>(r.cast::<Complex<f64>>().minus(&ordered.cast()).size(), size, m, &case);
        assert!(
            !matches!(family, Family::Zero | Family::Identity) || order.is_sorted(),
            "ties go to the first"
        );
    }
    let a = random::<T>(900, 100).cast::<T>();
    let (r, _, order) = pivoted(USUAL, &a);
    assert!(pivoted(THREADS, &a).0 == r);
    extremes::<T>()
        .into_iter()
        .for_each(|exponent| assert_eq!(pivoted(USUAL, &a.scaled(exponent - 2)).2, order));
}

fn pivoted_min_norm<T: Lapack>() {
    fastrand::seed(2);
    for (setting, m, n, rank) in
        [(USUAL, 120, 90, 40), (USUAL, 60, 140, 60), (NO_MEMORY, 9, 12, 5), (USUAL, 9, 4, 4)]
    {
        // The shortest solution is the one among the combinations of A's rows.
        let a = random::<T>(m, rank).times(&random::<T>(rank, n));
        let wanted = a.adjoint().times(&random::<T>(m, 2));
        let sides = a.times(&wanted);
        let mut b =
            Dense::of(
                m.max(n),
                2,
                |row, col| if row < m { sides.at(row, col) } else { Complex::zero() },
            )
            .cast::<T>();
        let (mut a, mut order, cutoff) =
            (a.cast::<T>(), vec![0i64; n], real(300.0 * epsilon::<T>()));
        let work = Work { scalars: &mut vec![T::zero(); 3 * n], reals: &mut [] };
        let found = setting.call(|run| {
            lapack::pivoted_min_norm(
                run,
                a.view(),
                b.view(),
                order.as_mut_slice().into(),
                cutoff,
                work,
            )
        });
        assert_eq!(found, Ok(rank));
        assert_small::<T>(
            b.corner(n, 2).cast::<Complex<f64>>().minus(&wanted).size(),
            10.0 * wanted.size(),
            n,
            &rank,
        );
    }
}

fn check_inverse<T: Lapack>(a: &Dense<T>, x: &Dense<T>, case: &impl std::fmt::Debug) {
    let (n, [a, x]) = (a.rows, [a, x].map(Dense::cast::<Complex<f64>>));
    let residual = x.times(&a).minus(&Dense::diagonal(&vec![1.0; n]));
    assert_small::<T>(residual.size(), a.size() * x.size() * (n as f64).sqrt(), n, case);
}

fn indefinite<T: Lapack>() {
    fastrand::seed(3);
    let halves = [Triangle::Lower, Triangle::Upper]
        .map(|it| [Half(it, Symmetry::Hermitian), Half(it, Symmetry::Symmetric)]);
    for (turn, (n, half)) in [1, 2, 11, 13, 50, 135]
        .into_iter()
        .flat_map(|n| halves.concat().into_iter().map(move |it| (n, it)))
        .enumerate()
    {
        let is_stored = |row, col| row == col || (row > col) == (half.0 == Triangle::Lower);
        let filled = |a: &Dense<T>| {
            let across = |row, col| a.at(col, row).conj_if(half.1 == Symmetry::Hermitian);
            Dense::of(
                n,
                n,
                |row, col| if is_stored(row, col) { a.at(row, col) } else { across(row, col) },
            )
        };
        let noise = Family::Random.matrix::<T>(n, n, true);
        let stored = Dense::of(n, n, |row, col| {
            if is_stored(row, col) { noise.at(row, col) } else { T::from_real(T::Real::nan()) }
        });
        let a = filled(&stored);
        for setting in
            [Setting::capped(turn, n), NO_MEMORY].into_iter().take(if n > 100 { 1 } else { 2 })
        {
            let (mut factors, mut pivots, mut column) =
                (stored.clone(), vec![0; n], vec![T::zero(); n]);
            setting
                .call(|run| {
                    lapack::ldl(
                        run,
                        factors.view(),
                        half,
                        pivots.as_mut_slice().into(),
                        Work::default(),
                    )
                })
                .unwrap();
            for sides in [1, 9] {
                let b = random::<T>(n, sides).cast::<T>();
                let mut x = b.clone();
                setting.call(|run| {
                    lapack::ldl_solve(
                        run,
                        factors.view().rb(),
                        half,
                        pivots.as_slice().into(),
                        x.view(),
                    )
                });
                let [a, b, x] = [&a, &b, &x].map(Dense::cast::<Complex<f64>>);
                assert_small::<T>(a.times(&x).minus(&b).size(), a.size() * x.size(), n, &(n, half));
            }
            let work = Work { scalars: &mut column, reals: &mut [] };
            setting
                .call(|run| {
                    lapack::ldl_invert(run, factors.view(), half, pivots.as_slice().into(), work)
                })
                .unwrap();
            check_inverse(&a, &filled(&factors), &(n, half, setting));
            assert!(
                (0..n * n)
                    .all(|at| is_stored(at % n, at / n) || factors.elements[at].re().is_nan())
            );
        }
    }
}

fn inverses<T: Lapack>() {
    fastrand::seed(4);
    for (setting, n, exponent) in [(USUAL, 3, 0), (NO_MEMORY, 30, 0), (THREADS, 150, 0)]
        .into_iter()
        .chain(extremes::<T>().map(|it| (USUAL, 9, it * 9 / 10)))
    {
        let a = random::<T>(n, n).cast::<T>();
        let (mut x, mut pivots, mut column) = (a.scaled(exponent), vec![0; n], vec![T::zero(); n]);
        let [estimate, exact] = setting.call(|run| {
            let norm =
                |x: &mut Dense<T>| lapack::norm(run, Norm::One, x.view().rb(), Shape::General);
            let size = norm(&mut x);
            lapack::lu(run, x.view(), pivots.as_mut_slice().into()).unwrap();
            let estimate = lapack::reciprocal_condition(
                run,
                Factors::Lu(x.view().rb()),
                Norm::One,
                Some(size),
                &mut column,
            );
            lapack::lu_invert(
                run,
                x.view(),
                pivots.as_slice().into(),
                Work { scalars: &mut column, reals: &mut [] },
            )
            .unwrap();
            [wide(estimate), 1.0 / (wide(size) * wide(norm(&mut x)))]
        });
        check_inverse(&a, &x.scaled(exponent), &n);
        assert!(estimate >= 0.99 * exact && estimate <= 3.0 * exact, "{estimate} {exact}");
    }
}

fn overflow<T: Lapack>() {
    let mut a =
        Dense::of(60, 60, |row, col| T::from_real(real(if row == col { 1e-9 } else { 1.0 })));
    let estimate = |run: &vitrum_base::Run| {
        lapack::reciprocal_condition(
            run,
            Factors::Triangular(a.view().rb().triangle(Triangle::Upper)),
            Norm::One,
            None,
            &mut [T::zero(); 60],
        )
    };
    assert!(USUAL.call(estimate).is_zero());
}
