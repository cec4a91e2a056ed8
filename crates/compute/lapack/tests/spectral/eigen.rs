use num_traits::Float;
use vitrum_base::{Scalar, Triangle, real};
use vitrum_lapack::{
    self as lapack, BadPivot, Failure, Lapack, Output, Pencil, Spectrum, Subset, Work,
};

use crate::dense::{Dense, Exact, assert_small, wide};
use crate::families::{FAMILIES, Family, extremes};
use crate::{NO_MEMORY, Setting, USUAL, in_each_type};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    Values,
    InPlace,
    Apart,
}

type Found<T> = (Vec<f64>, Dense<T>);

/// Calls with NaN in the other triangles, and LAPACK's least workspace.
fn find<T: Lapack>(
    setting: Setting,
    (a, pencil): (&Dense<T>, Option<(Pencil, &Dense<T>)>),
    triangle: Triangle,
    subset: Subset<T::Real>,
    job: Job,
) -> Result<Found<T>, Failure> {
    let (n, nan) = (a.rows, T::from_real(T::Real::nan()));
    let is_other =
        |row: usize, col: usize| if triangle == Triangle::Lower { row < col } else { row > col };
    let half = |a: &Dense<T>| {
        Dense::of(n, n, |row, col| if is_other(row, col) { nan } else { a.at(row, col) })
    };
    let (mut a, mut b) = (half(a), pencil.map(|(_, b)| half(b)));
    let (mut values, mut z) = (vec![T::Real::nan(); n], Dense::nan(n, n));
    let [scalars, reals] = match (matches!(subset, Subset::All), T::IS_COMPLEX) {
        (true, false) => [2 * n + 1, 0],
        (true, true) => [n + 1, n],
        (false, false) => [8 * n, 0],
        (false, true) => [2 * n, 7 * n],
    };
    let (mut scalars, mut reals) = (vec![nan; scalars], vec![nan.re(); reals]);
    let count = setting.call(|run| {
        let vectors = match job {
            Job::Values => Output::None,
            Job::InPlace => Output::InPlace,
            Job::Apart => Output::To(z.view()),
        };
        let spectrum = Spectrum { subset, values: &mut values, vectors };
        let work = Work { scalars: &mut scalars, reals: &mut reals };
        match pencil.zip(b.as_mut()) {
            None => lapack::eigen(run, a.view(), triangle, spectrum, work),
            Some(((form, _), b)) => {
                lapack::generalized_eigen(run, form, [a.view(), b.view()], triangle, spectrum, work)
            }
        }
    });
    if job != Job::InPlace {
        assert!((0..n * n).all(|at| !is_other(at % n, at / n) || a.elements[at].re().is_nan()));
    }
    let count = count.inspect_err(|failure| {
        assert!(matches!(failure, Failure::Indefinite(_)) || values.iter().all(|it| it.is_nan()));
    })?;
    assert!(z.elements[count * n..].iter().all(|it| it.re().is_nan()));
    Ok((
        values[..count].iter().map(|&it| wide(it)).collect(),
        if job == Job::InPlace { a } else { z.corner(n, count) },
    ))
}

#[track_caller]
fn assert_pairs<T: Scalar>(
    a: &Dense<T>,
    (values, z): &Found<T>,
    norm: f64,
    case: &impl std::fmt::Debug,
) {
    let (a, z): (Exact, Exact) = (a.cast(), z.cast());
    assert!(values.is_sorted());
    assert_small::<T>(
        a.times(&z).minus(&z.times(&Dense::diagonal(values))).size(),
        norm,
        a.rows,
        case,
    );
    assert_small::<T>(z.skew(), 1.0, a.rows, case);
}

fn largest(values: &[f64]) -> f64 {
    values.iter().fold(0.0, |most, it| it.abs().max(most))
}

fn distance(x: &[f64], y: &[f64]) -> f64 {
    assert_eq!(x.len(), y.len());
    x.iter()
        .zip(y)
        .map(|(x, y)| (x - y).abs())
        .fold(0.0, |most, it| if it <= most { most } else { it })
}

fn check_every_job<T: Lapack>(setting: Setting, family: Family, n: usize) {
    let triangle = if fastrand::bool() { Triangle::Lower } else { Triangle::Upper };
    let (a, case) = (family.matrix::<T>(n, n, true), (setting, family, n, triangle));
    let find = |subset, job| find(setting, (&a, None), triangle, subset, job).unwrap();
    let all = find(Subset::All, if fastrand::bool() { Job::InPlace } else { Job::Apart });
    let norm = largest(&all.0);
    assert_pairs(&a, &all, norm, &case);
    assert_small::<T>(distance(&find(Subset::All, Job::Values).0, &all.0), norm, n, &case);
    for count in [1, n / 8, n / 2] {
        let first = fastrand::usize(..=n - count);
        for job in [Job::Values, Job::Apart] {
            let some = find(Subset::Places(first..first + count), job);
            assert_small::<T>(distance(&some.0, &all.0[first..][..count]), norm, n, &case);
            if job == Job::Apart {
                assert_pairs(&a, &some, norm, &(case, first, count));
            }
        }
    }
    if let Some(at) = (1..n).rev().find(|&at| all.0[at] - all.0[at - 1] > 1e-3 * norm) {
        let point = real((all.0[at] + all.0[at - 1]) / 2.0);
        let above = find(Subset::Between(point, T::Real::infinity()), Job::Apart);
        assert_pairs(&a, &above, norm, &case);
        assert_small::<T>(distance(&above.0, &all.0[at..]), norm, n, &case);
    }
}

fn families<T: Lapack>() {
    fastrand::seed(1);
    for (turn, n) in [1, 2, 3, 4, 7, 16, 25, 26, 27, 55, 170].into_iter().enumerate() {
        for (step, family) in FAMILIES.into_iter().enumerate() {
            check_every_job::<T>(Setting::capped(turn + step, n), family, n);
        }
    }
}

fn no_memory<T: Lapack>() {
    fastrand::seed(2);
    for n in [1, 2, 3, 9, 50] {
        FAMILIES.into_iter().for_each(|family| check_every_job::<T>(NO_MEMORY, family, n));
    }
}

/// The size reaches two stages in every type.
fn threads<T: Lapack>() {
    fastrand::seed(3);
    let n = (4_400_000 / size_of::<T>()).isqrt() | 1;
    let a = Family::Random.matrix::<T>(n, n, true);
    let [alone, together] = [1, 5].map(|threads| {
        let find = |job| {
            find(Setting { threads, ..USUAL }, (&a, None), Triangle::Upper, Subset::All, job)
                .unwrap()
        };
        (find(Job::InPlace), find(Job::Values).0)
    });
    assert!(alone == together);
    assert_pairs(&a, &alone.0, largest(&alone.1), &n);
    assert_small::<T>(distance(&alone.0.0, &alone.1), largest(&alone.1), n, &n);
}

fn scales<T: Lapack>() {
    fastrand::seed(4);
    for (n, exponent) in [3, 40].into_iter().flat_map(|n| extremes::<T>().map(|it| (n, it))) {
        let a = Family::Random.matrix::<T>(n, n, true);
        let everything = Subset::Between(T::Real::min_value(), T::Real::max_value());
        let (values, z) =
            find(USUAL, (&a.scaled(exponent), None), Triangle::Lower, everything, Job::Apart)
                .unwrap();
        let values: Vec<_> = values.iter().map(|it| it * 2f64.powi(-exponent)).collect();
        assert_eq!(values.len(), n);
        assert_pairs(&a, &(values.clone(), z), largest(&values), &(n, exponent));
    }
}

fn not_finite<T: Lapack>() {
    for (bad, failure) in [(T::Real::nan(), Failure::Nan), (T::Real::infinity(), Failure::Infinite)]
    {
        for (n, at) in [(1, 0), (2, 3), (40, 39)] {
            let mut a = Family::Identity.matrix::<T>(n, n, true);
            a.elements[at] = T::from_real(bad);
            let found = find(USUAL, (&a, None), Triangle::Lower, Subset::All, Job::InPlace);
            assert_eq!(found.err(), Some(failure));
        }
    }
}

fn generalized<T: Lapack>() {
    fastrand::seed(5);
    for (n, setting) in [(1, USUAL), (5, USUAL), (70, USUAL), (20, NO_MEMORY)] {
        let [a, noise] = [(); 2].map(|()| Family::Random.matrix::<T>(n, n, true));
        let b = Dense::of(n, n, |row, col| {
            noise.at(row, col) + T::from_real(real((n * usize::from(row == col)) as f64 * 1.5))
        });
        for pencil in [Pencil::Quotient, Pencil::Product, Pencil::ReversedProduct] {
            for (triangle, job) in [(Triangle::Lower, Job::InPlace), (Triangle::Upper, Job::Apart)]
            {
                let (values, z) =
                    find(setting, (&a, Some((pencil, &b))), triangle, Subset::All, job).unwrap();
                let (a, b, z): (Exact, Exact, Exact) = (a.cast(), b.cast(), z.cast());
                let scaled = z.times(&Dense::diagonal(&values));
                let [left, right] = match pencil {
                    Pencil::Quotient => [a.times(&z), b.times(&scaled)],
                    Pencil::Product => [a.times(&b).times(&z), scaled],
                    Pencil::ReversedProduct => [b.times(&a).times(&z), scaled],
                };
                assert_small::<T>(
                    left.minus(&right).size(),
                    left.size(),
                    n,
                    &(n, pencil, triangle),
                );
                if pencil != Pencil::ReversedProduct {
                    let gram = z.adjoint().times(&b).times(&z);
                    assert_small::<T>(
                        gram.minus(&Dense::diagonal(&vec![1.0; n])).size(),
                        1.0,
                        n,
                        &pencil,
                    );
                }
            }
        }
        let zero = Family::Zero.matrix::<T>(n, n, true);
        let found = find(
            setting,
            (&a, Some((Pencil::Quotient, &zero))),
            Triangle::Lower,
            Subset::All,
            Job::Values,
        );
        assert_eq!(found.err(), Some(Failure::Indefinite(BadPivot(0))));
    }
}

in_each_type! {
    every_job_is_right_on_hard_matrices = families;
    every_job_finishes_in_the_callers_workspace = no_memory;
    threads_change_no_bit = threads;
    results_scale_with_the_matrix = scales;
    a_matrix_that_is_not_finite_gives_nan = not_finite;
    generalized_problems_are_solved = generalized;
}

#[test]
fn a_graded_matrix_keeps_its_small_eigenvalues() {
    // Its pivots are 3/4 or more of its diagonal, and their product is that of the eigenvalues.
    let root = |at: usize| 0.1f64.powi(at as i32);
    let a = Dense::of(60, 60, |row, col| {
        root(row) * root(col) * [1.0, 0.25].get(row.abs_diff(col)).unwrap_or(&0.0)
    });
    let pivots = (0..60).scan(f64::INFINITY, |last, at| {
        *last = 1.0 - 0.0625 / *last;
        Some((*last * root(at) * root(at)).ln())
    });
    let determinant: f64 = pivots.sum();
    for job in [Job::Values, Job::InPlace] {
        let (values, _) = find(USUAL, (&a, None), Triangle::Lower, Subset::All, job).unwrap();
        assert!((values.iter().map(|it| it.ln()).sum::<f64>() - determinant).abs() < 1e-10);
    }
}

#[test]
fn a_block_too_small_to_square_keeps_its_eigenvalues() {
    let a = Dense {
        rows: 3,
        cols: 3,
        elements: vec![1.0, 0.0, 0.0, 0.0, 2e-25, 1e-25, 0.0, 1e-25, 2e-25f32],
    };
    let (values, _) = find(USUAL, (&a, None), Triangle::Lower, Subset::All, Job::Values).unwrap();
    assert!(distance(&values[..2], &[1e-25, 3e-25]) < 1e-31);
}
