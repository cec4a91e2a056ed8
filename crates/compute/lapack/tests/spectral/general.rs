//! The Schur form, eigenvectors and Sylvester's equation.

use num_traits::{Float, One, Zero};
use vitrum_base::{Complex, MatRef, Triangle, VecMut};
use vitrum_lapack::{
    self as lapack, Balance, Cluster, Eigensystem, Failure, Lapack, Quasi, Values, Work,
};

use crate::dense::{Dense, Exact, assert_small, wide};
use crate::families::{FAMILIES, Family, extremes, random};
use crate::{NO_MEMORY, Setting, USUAL, in_each_type};

in_each_type! {
    every_family_has_its_schur_form_and_vectors = families;
    values_have_the_same_bits_whatever_else_is_wanted = same_bits;
    lapacks_least_workspace_is_enough = no_memory;
    scaling_the_matrix_scales_the_values = scales;
    a_matrix_that_is_not_finite_gives_nan = not_finite;
    chosen_values_move_to_the_top = reordering;
    sylvesters_equation_is_solved_in_every_form = sylvester;
}

type Parts<T> = Vec<<T as vitrum_base::Scalar>::Real>;

fn lists<T: Lapack>(parts: &mut Parts<T>) -> Values<'_, T> {
    let n = parts.len() / 2;
    VecMut::new(&mut parts[..]).split_at(n)
}

fn joined<T: Lapack>(parts: &Parts<T>) -> Vec<Complex<f64>> {
    let (re, im) = parts.split_at(parts.len() / 2);
    re.iter().zip(im).map(|(&re, &im)| Complex::new(wide(re), wide(im))).collect()
}

fn least_work<T: Lapack>(n: usize) -> (Vec<T>, Parts<T>) {
    (
        vec![T::zero(); if T::IS_COMPLEX { 2 * n } else { 4 * n }],
        vec![T::Real::zero(); if T::IS_COMPLEX { 2 * n } else { 0 }],
    )
}

/// The values, and the left and right vectors if they are wanted.
fn eig<T: Lapack>(
    setting: Setting,
    a: &Dense<T>,
    wanted: [bool; 2],
) -> Result<(Parts<T>, [Dense<T>; 2]), Failure> {
    let (n, mut a, (mut scalars, mut reals)) = (a.rows, a.clone(), least_work::<T>(a.rows));
    let (mut parts, mut sides) =
        (vec![T::Real::zero(); 2 * n], wanted.map(|it| Dense::nan(n, if it { n } else { 0 })));
    let vectors = sides.each_mut().map(|it| (it.cols > 0).then(|| it.view()));
    let (balance, conditions) = (Balance { permutes: true, scales: true }, Default::default());
    let system = Eigensystem {
        values: lists::<T>(&mut parts),
        vectors,
        keeps_form: false,
        balance,
        scales: &mut [],
        conditions,
    };
    let work = Work { scalars: &mut scalars, reals: &mut reals };
    let found = setting.call(|run| lapack::general_eigen(run, a.view(), system, work).map(drop));
    found.inspect_err(|_| assert!(parts.iter().all(|it| it.is_nan()))).map(|()| (parts, sides))
}

fn check_vectors<T: Lapack>(setting: Setting, a: &Dense<T>, case: &impl std::fmt::Debug) {
    let ((parts, sides), n) = (eig(setting, a, [true; 2]).unwrap(), a.rows);
    let (values, a): (_, Exact) = (joined::<T>(&parts), a.cast());
    for (stored, is_left) in sides.iter().map(Dense::cast::<Complex<f64>>).zip([true, false]) {
        let v = Dense::of(n, n, |row, col| match values[col].im {
            im if T::IS_COMPLEX || im == 0.0 => stored.at(row, col),
            im if im > 0.0 => stored.at(row, col) + stored.at(row, col + 1) * Complex::I,
            _ => stored.at(row, col - 1) - stored.at(row, col) * Complex::I,
        });
        let scaled = Dense::of(n, n, |row, col| {
            v.at(row, col) * if is_left { values[col].conj() } else { values[col] }
        });
        let image = if is_left { a.adjoint().times(&v) } else { a.times(&v) };
        let size = a.size().max(a.adjoint().size()) * (n as f64).sqrt();
        assert_small::<T>(image.minus(&scaled).size(), size, n, case);
        let length = |col| (0..n).map(|row| v.at(row, col).norm_sqr()).sum::<f64>();
        (0..n).for_each(|col| assert_small::<T>((length(col) - 1.0).abs(), 1.0, n, case));
    }
}

fn schur<T: Lapack>(setting: Setting, a: &Dense<T>) -> (Parts<T>, Dense<T>, Dense<T>) {
    let (mut parts, mut t, mut z) =
        (vec![T::Real::zero(); 2 * a.rows], a.clone(), Dense::nan(a.rows, a.rows));
    let (mut scalars, mut reals) = least_work::<T>(a.rows);
    let (values, work) =
        (lists::<T>(&mut parts), Work { scalars: &mut scalars, reals: &mut reals });
    setting.call(|run| lapack::schur(run, t.view(), values, Some(z.view()), work)).unwrap();
    (parts, t, z)
}

fn check_form<T: Lapack>(
    a: &Dense<T>,
    (parts, t, z): &(Parts<T>, Dense<T>, Dense<T>),
    case: &impl std::fmt::Debug,
) {
    let (n, values, [a, t, z]) =
        (a.rows, joined::<T>(parts), [a, t, z].map(Dense::cast::<Complex<f64>>));
    assert_small::<T>(z.skew(), 3.0, n, case);
    assert_small::<T>(
        a.times(&z).minus(&z.times(&t)).size(),
        a.size() * (n as f64).sqrt(),
        n,
        case,
    );
    for (col, value) in values.iter().enumerate() {
        let rows = col + 1 + usize::from(!T::IS_COMPLEX && value.im > 0.0);
        assert!(
            (rows..n).all(|row| t.at(row, col).is_zero()) && value.re == t.at(col, col).re,
            "{case:?}"
        );
    }
}

/// The families, with two that are hard only for a general solver: a cycle, and one Jordan block.
fn matrices<T: Lapack>(n: usize) -> impl Iterator<Item = (String, Dense<T>)> {
    let shift = |corner: bool| {
        Dense::of(n, n, move |row, col| {
            if row == col + 1 || corner && row + n == col + 1 { T::one() } else { T::zero() }
        })
    };
    let families =
        FAMILIES.into_iter().map(move |it| (format!("{it:?} {n}"), it.matrix::<T>(n, n, false)));
    families.chain([(format!("cycle {n}"), shift(true)), (format!("Jordan {n}"), shift(false))])
}

fn families<T: Lapack>() {
    fastrand::seed(1);
    for (turn, (case, a)) in
        [1, 2, 3, 4, 7, 20, 90, 150].into_iter().flat_map(matrices::<T>).enumerate()
    {
        let setting = Setting::capped(turn, a.rows);
        check_form(&a, &schur(setting, &a), &case);
        check_vectors(setting, &a, &case);
    }
}

fn same_bits<T: Lapack>() {
    fastrand::seed(2);
    for n in [5, 37, 260 / T::PARTS] {
        let a = random::<T>(n, n).cast::<T>();
        let (values, [left, right]) = eig(USUAL, &a, [true; 2]).unwrap();
        let threads = Setting { threads: 3, ..USUAL };
        assert!(eig(threads, &a, [false; 2]).unwrap().0 == values);
        assert!(eig(threads, &a, [true, false]).unwrap().1[0] == left);
        assert!(eig(threads, &a, [false, true]).unwrap().1[1] == right);
    }
}

fn no_memory<T: Lapack>() {
    fastrand::seed(3);
    for (case, a) in
        [1, 2, 3, 19].into_iter().flat_map(matrices::<T>).chain(matrices::<T>(85).take(1))
    {
        check_form(&a, &schur(NO_MEMORY, &a), &case);
        check_vectors(NO_MEMORY, &a, &case);
    }
}

fn scales<T: Lapack>() {
    fastrand::seed(4);
    let a = random::<T>(12, 12).cast::<T>();
    let values = joined::<T>(&eig(USUAL, &a, [false; 2]).unwrap().0);
    for exponent in extremes::<T>() {
        let found = joined::<T>(&eig(USUAL, &a.scaled(exponent), [true; 2]).unwrap().0);
        let error = |value: &Complex<f64>| {
            found.iter().map(|it| (it * 2f64.powi(-exponent) - value).norm()).fold(9.0, f64::min)
        };
        values.iter().for_each(|value| assert_small::<T>(error(value), 10.0, 12, &exponent));
    }
}

fn not_finite<T: Lapack>() {
    for (bad, failure) in [(T::Real::nan(), Failure::Nan), (T::Real::infinity(), Failure::Infinite)]
    {
        let mut a = Family::Identity.matrix::<T>(100, 100, false);
        a.view()[(3, 70)] = T::from_real(bad);
        assert_eq!(eig(USUAL, &a, [true; 2]).err(), Some(failure));
    }
}

fn reordering<T: Lapack>() {
    fastrand::seed(5);
    for n in [2, 5, 9, 60] {
        let a = random::<T>(n, n).cast::<T>();
        let (mut parts, mut t, mut z) = schur(USUAL, &a);
        let chosen: Vec<_> = parts[..n].iter().map(|&re| re > T::Real::zero()).collect();
        let count = USUAL.call(|run| {
            let cluster = Cluster { is_chosen: &mut |row| chosen[row], conditions: [None, None] };
            lapack::reorder_schur(
                run,
                t.view(),
                lists::<T>(&mut parts),
                Some(z.view()),
                cluster,
                Work::default(),
            )
        });
        assert!((0..n).all(|row| (parts[row] > T::Real::zero()) == (row < count.unwrap())));
        check_form(&a, &(parts, t, z), &n);
    }
}

fn sylvester<T: Lapack>() {
    fastrand::seed(6);
    for (turn, (m, n)) in
        [(1, 1), (2, 5), (40, 3), (31, 50)].into_iter().cycle().take(16).enumerate()
    {
        let (adjoints, sign) =
            ([turn / 4 % 2 == 1, turn / 8 == 1], if turn % 3 == 0 { -1.0 } else { 1.0 });
        let ([a, b], c) = (
            [m, n].map(|side| schur(USUAL, &random::<T>(side, side).cast::<T>()).1),
            random::<T>(m, n).cast::<T>(),
        );
        let [first, second] = [(&a, adjoints[0]), (&b, adjoints[1])].map(|(it, adjoint)| {
            let view = MatRef::dense(&*it.elements, it.rows, it.cols);
            if adjoint {
                Quasi(view.adjoint(), Triangle::Lower)
            } else {
                Quasi(view, Triangle::Upper)
            }
        });
        let mut x = c.clone();
        let departure = USUAL
            .call(|run| lapack::sylvester(run, first, second, vitrum_base::real(sign), x.view()));
        assert!(departure.scale.is_one() && !departure.is_perturbed);
        let [a, b] = [(a, adjoints[0]), (b, adjoints[1])]
            .map(|(it, adjoint)| if adjoint { it.adjoint() } else { it }.cast::<Complex<f64>>());
        let x: Exact = x.cast();
        let residual = a
            .times(&x)
            .minus(&c.cast())
            .minus(&x.times(&b).times(&Dense::diagonal(&vec![-sign; n])));
        assert_small::<T>(residual.size(), (a.size() + b.size()) * x.size(), m + n, &turn);
    }
}
