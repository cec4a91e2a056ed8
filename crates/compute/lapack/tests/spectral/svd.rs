use num_traits::Float;
use vitrum_base::real;
use vitrum_lapack::{self as lapack, Failure, Lapack, Output, Signs, Singular, Truncation, Work};

use crate::dense::{Dense, Exact, assert_small, epsilon, wide};
use crate::families::{FAMILIES, Family, extremes, random};
use crate::{NO_MEMORY, Setting, USUAL, in_each_type};

/// What is wanted of one side, by LAPACK's letter.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    N,
    O,
    S,
    A,
}

#[derive(PartialEq)]
struct Found {
    values: Vec<f64>,
    u: Exact,
    vh: Exact,
}

/// LAPACK's least `work` and `rwork` for a matrix with this shorter side.
fn least_work<T: Lapack>(k: usize) -> (Vec<T>, Vec<T::Real>) {
    let [scalars, reals] = if T::IS_COMPLEX { [3 * k, 5 * k] } else { [5 * k, 0] };
    (Dense::nan(scalars, 1).elements, Dense::nan(reals, 1).elements)
}

fn find<T: Lapack>(setting: Setting, a: &Dense<T>, jobs: [Job; 2]) -> Result<Found, Failure> {
    let (mut a, m, n, k) = (a.clone(), a.rows, a.cols, a.rows.min(a.cols));
    let [cols, rows] = [(jobs[0], m), (jobs[1], n)].map(|(job, all)| match job {
        Job::N => 0,
        Job::O | Job::S => k,
        Job::A => all,
    });
    let (mut u, mut vh, mut values) =
        (Dense::nan(m, cols), Dense::nan(rows, n), vec![T::Real::nan(); k]);
    let (mut scalars, mut reals) = least_work::<T>(k);
    setting.call(|run| {
        let [left, right] =
            [(jobs[0], u.view()), (jobs[1], vh.view())].map(|(job, view)| match job {
                Job::N => Output::None,
                Job::O => Output::InPlace,
                _ => Output::To(view),
            });
        let work = Work { scalars: &mut scalars, reals: &mut reals };
        lapack::svd(
            run,
            a.view(),
            Singular { values: &mut values, left, right },
            Signs::Gesdd,
            work,
        )
    })?;
    let u = if jobs[0] == Job::O { a.corner(m, k) } else { u };
    let vh = if jobs[1] == Job::O { a.corner(k, n) } else { vh };
    Ok(Found { values: values.into_iter().map(wide).collect(), u: u.cast(), vh: vh.cast() })
}

#[track_caller]
fn assert_factors<T: Lapack>(
    a: &Dense<T>,
    Found { values, u, vh }: &Found,
    case: &impl std::fmt::Debug,
) {
    let (k, side) = (values.len(), a.rows.max(a.cols));
    assert!(values.iter().rev().is_sorted() && values[k - 1] >= 0.0);
    let product = u.corner(a.rows, k).times(&Dense::diagonal(values)).times(&vh.corner(k, a.cols));
    assert_small::<T>(product.minus(&a.cast()).size(), values[0], side, case);
    assert_small::<T>(u.skew().max(vh.adjoint().skew()), 1.0, side, case);
}

fn check_jobs<T: Lapack>(setting: Setting, family: Family, [m, n]: [usize; 2]) {
    use Job::*;
    let (a, k) = (family.matrix::<T>(m, n, false), m.min(n));
    let jobs = fastrand::choice([[A, A], [S, S], [O, S], [S, O], [A, O], [O, A]]).unwrap();
    let (whole, case) = (find(setting, &a, jobs).unwrap(), (setting, family, m, n, jobs));
    assert_factors(&a, &whole, &case);
    for jobs in [[N, N], fastrand::choice([[S, N], [O, N], [N, S], [N, O]]).unwrap()] {
        let part = find(setting, &a, jobs).unwrap();
        let apart = [
            Dense::diagonal(&part.values).minus(&Dense::diagonal(&whole.values)).size()
                / whole.values[0].max(1e-300),
            part.u.minus(&whole.u).size(),
            part.vh.minus(&whole.vh).adjoint().size(),
        ];
        apart.into_iter().for_each(|it| assert_small::<T>(it, 1.0, k, &(case, jobs)));
    }
}

const SHAPES: [[usize; 2]; 12] = [
    [1, 1],
    [2, 2],
    [5, 1],
    [3, 3],
    [4, 3],
    [20, 7],
    [25, 25],
    [30, 26],
    [60, 27],
    [55, 54],
    [170, 20],
    [190, 165],
];

fn families<T: Lapack>() {
    fastrand::seed(1);
    for (turn, [m, n]) in SHAPES.into_iter().enumerate() {
        for (step, family) in FAMILIES.into_iter().enumerate() {
            let shape = if fastrand::bool() { [m, n] } else { [n, m] };
            check_jobs::<T>(Setting::capped(turn + step, m), family, shape);
        }
    }
}

fn no_memory<T: Lapack>() {
    fastrand::seed(2);
    for shape in [[1, 1], [1, 4], [3, 3], [9, 2], [12, 40], [33, 30]] {
        FAMILIES.into_iter().for_each(|family| check_jobs::<T>(NO_MEMORY, family, shape));
    }
}

/// The size reaches two stages in every type.
fn threads<T: Lapack>() {
    fastrand::seed(3);
    let n = (2_200_000 / size_of::<T>()).isqrt() | 1;
    let a = Family::Random.matrix::<T>(n, n + 38, false);
    let [alone, together] = [1, 5].map(|threads| {
        [Job::S, Job::N].map(|job| find(Setting { threads, ..USUAL }, &a, [job; 2]).unwrap())
    });
    assert!(alone == together);
    assert_factors(&a, &alone[0], &n);
    let [with_vectors, without] = alone.map(|it| Dense::diagonal(&it.values));
    assert_small::<T>(with_vectors.minus(&without).size(), without.size(), n, &n);
}

fn scales<T: Lapack>() {
    fastrand::seed(4);
    for (n, exponent) in [3, 40].into_iter().flat_map(|n| extremes::<T>().map(|it| (n, it))) {
        let a = Family::Random.matrix::<T>(n + 1, n, false);
        let mut found = find(USUAL, &a.scaled(exponent), [Job::S; 2]).unwrap();
        found.values.iter_mut().for_each(|it| *it *= 2f64.powi(-exponent));
        assert_factors(&a, &found, &(n, exponent));
    }
    for (bad, failure) in [(T::Real::nan(), Failure::Nan), (T::Real::infinity(), Failure::Infinite)]
    {
        let mut a = Family::Random.matrix::<T>(4, 30, false);
        a.elements[77] = T::from_real(bad);
        assert_eq!(find(USUAL, &a, [Job::A; 2]).err(), Some(failure));
    }
}

/// The product of a bidiagonal matrix's singular values is that of its diagonal.
fn small_values<T: Lapack>() {
    let grade = epsilon::<T>().powf(0.06);
    let kinds: [&dyn Fn(usize, usize) -> f64; 2] =
        [&|_, col| grade.powi(col as i32), &|row, col| if row == col { 1.0 } else { 1.75 }];
    for (n, element) in [20, 70].into_iter().flat_map(|n| kinds.map(|it| (n, it))) {
        let a = Dense::of(n, n, |row, col| {
            T::from_real(real(if col == row || col == row + 1 { element(row, col) } else { 0.0 }))
        });
        let determinant: f64 = (0..n).map(|at| wide(a.at(at, at).re()).ln()).sum();
        for job in [Job::N, Job::S] {
            let product: f64 =
                find(USUAL, &a, [job; 2]).unwrap().values.iter().map(|it| it.ln()).sum();
            assert!(
                (product - determinant).abs() < (2000.0 - determinant) * epsilon::<T>(),
                "{n}: {product} {determinant}"
            );
        }
    }
}

fn least_squares<T: Lapack>() {
    fastrand::seed(5);
    let shapes = [
        [1, 1, 1],
        [6, 4, 4],
        [6, 4, 3],
        [4, 9, 4],
        [4, 9, 2],
        [90, 40, 40],
        [60, 60, 31],
        [40, 90, 35],
    ];
    for ([m, n, rank], turn) in shapes.into_iter().flat_map(|it| (0..8).map(move |turn| (it, turn)))
    {
        let (keeps_vectors, setting) = (turn % 2 == 1, if turn >= 6 { NO_MEMORY } else { USUAL });
        let exponent = [0, extremes::<T>()[0], extremes::<T>()[3] - 4, 0][turn / 2];
        // The solution is in the row space, and the residual is at right angles to the columns.
        let Found { u, vh, .. } = find(USUAL, &random::<T>(m, n), [Job::A; 2]).unwrap();
        let sizes: Vec<f64> = (0..rank).map(|at| 2.0 - at as f64 / rank as f64).collect();
        let (v, k) = (vh.corner(rank, n).adjoint(), m.min(n));
        let a = u.corner(m, rank).times(&Dense::diagonal(&sizes)).times(&v.adjoint());
        let x = v.times(&random::<T>(rank, 3));
        let residual =
            Dense::of(m, 3, |row, _| if rank < m { u.at(row, m - 1) } else { 0f64.into() });
        let b = a.times(&x).minus(&residual);

        let mut stored = a.cast::<T>().scaled(exponent);
        let mut out =
            Exact::of(
                m.max(n),
                3,
                |row, col| if row < m { b.at(row, col) } else { f64::NAN.into() },
            )
            .cast::<T>()
            .scaled(exponent);
        let (mut values, (mut scalars, mut reals)) = (vec![T::Real::nan(); k], least_work::<T>(k));
        let found = setting.call(|run| {
            let truncation = Truncation { cutoff: real(1e-4), values: &mut values, keeps_vectors };
            lapack::min_norm(
                run,
                stored.view(),
                out.view(),
                truncation,
                Work { scalars: &mut scalars, reals: &mut reals },
            )
        });
        let case = (m, n, rank, turn);
        assert_eq!(found, Ok(rank), "{case:?}");
        assert_small::<T>(
            x.minus(&out.corner(n, 3).cast()).size(),
            x.size().max(1.0),
            m.max(n),
            &case,
        );
        let values: Vec<f64> = values.iter().map(|&it| wide(it) * 2f64.powi(-exponent)).collect();
        assert_small::<T>((values[rank - 1] - sizes[rank - 1]).abs(), 2.0, k, &case);
        if m > n && rank == n {
            let rest: Exact =
                Dense::of(m - n, 3, |row, col| out.at(n + row, col)).scaled(-exponent).cast();
            assert_small::<T>((rest.size() - 1.0).abs(), b.size(), m, &case);
        }
        if keeps_vectors {
            let image = a.times(&stored.corner(k, n).adjoint().cast());
            let squares: Vec<f64> = values.iter().map(|it| it * it).collect();
            assert_small::<T>(
                image.adjoint().times(&image).minus(&Dense::diagonal(&squares)).size(),
                4.0,
                k,
                &case,
            );
        }
    }
}

in_each_type! {
    every_job_is_right_on_hard_matrices = families;
    every_job_finishes_in_the_callers_workspace = no_memory;
    threads_change_no_bit = threads;
    results_scale_with_the_matrix = scales;
    small_values_keep_their_digits = small_values;
    least_squares_gives_the_shortest_solution = least_squares;
}
