//! The shortest least-squares solution, with the rank judged from a pivoted QR.

use num_traits::{Float, One, ToPrimitive, Zero};
use vitrum_base::{MatMut, MatRef, Run, Scalar, Triangle, VecMut, VecRef, Workspace, real};
use vitrum_blas::{PivotsMut, level1, scale, triangular_solve};

use super::{Failure, Field, Work, fill_with_nan, finite};
use crate::norms::length;
use crate::range::{largest, moderating_scale, rescale, restore_solution};
use crate::{pivoted_qr, qr};

pub(crate) fn solve<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    mut b: MatMut<T>,
    mut order: PivotsMut,
    cutoff: T::Real,
    mut work: Work<T>,
) -> Result<usize, Failure> {
    let (m, n) = (a.rows(), a.cols());
    let short = m.min(n);
    assert!(b.rows() == m.max(n) && order.rb().steps() == n, "the sizes do not match");
    let size = finite(largest(run, a.rb(), None));
    if !size.is_ok_and(|size| !size.is_zero()) {
        (0..n).for_each(|col| order.set(col, col));
        scale(run, T::zero(), b.rb_mut());
        fill_with_nan(size.is_err().then_some(b));
        return size.map(|_| 0);
    }
    let b_size = finite(largest(run, b.rb().part(..m, ..), None)).unwrap_or(T::Real::one());
    let factors = [size?, b_size].map(moderating_scale);
    rescale(run, factors[0], a.rb_mut(), None);
    rescale(run, factors[1], b.rb_mut().part(..m, ..), None);

    let rank = work.with_scalars(short + n.max(2 * short), |scalars| {
        let (tau, spare) = scalars.split_at_mut_checked(short).ok_or(Failure::NoMemory)?;
        pivoted_qr::factor(
            run,
            a.rb_mut(),
            order.rb_mut(),
            tau,
            Work { scalars: spare, reals: &mut [] },
        )?;
        let rank = rank(run, a.rb().part(..short, ..short), cutoff, spare);
        let (v, c) = (a.rb().part(.., ..short), b.rb_mut().part(..m, ..));
        qr::apply_q(run, v, VecRef::new(&*tau), true, c, Workspace::default());
        let (mut r, mut x) = (a.rb_mut().part(..rank, ..), b.rb_mut().part(..n, ..));
        if rank == n {
            triangular_solve(run, T::one(), r.rb().triangle(Triangle::Upper), x.rb_mut());
        } else {
            solve_trapezoid(run, r.rb_mut(), &mut tau[..rank], x.rb_mut())?;
        }
        rescale(run, factors[0].recip(), r.part(.., ..rank), Some(Triangle::Upper));
        for mut x in x.columns() {
            (0..n).for_each(|at| spare[order.rb().stored(at) as usize - 1] = x[at]);
            x.rb_mut().copy_from(&spare[..n]);
        }
        Ok::<_, Failure>(rank)
    })?;
    restore_solution(run, factors, b, n);
    Ok(rank)
}

/// The shortest solution of `R X = B`, for a wide R of full rank. It leaves the T of `R = [T 0] Z`.
///
/// With its rows and its first columns reversed, R's transpose is a triangle above a block, whose QR has that T.
#[doc(alias = "tzrzf")]
fn solve_trapezoid<T: Field>(
    run: &Run,
    mut r: MatMut<T>,
    tau: &mut [T],
    mut x: MatMut<T>,
) -> Result<(), Failure> {
    let rank = r.rows();
    let reverse = |a: MatMut<T>| {
        let [top, bottom] = a.part(..rank, ..).split_rows(rank / 2);
        let bottom = bottom.upside_down().part(..rank / 2, ..);
        top.columns().zip(bottom.columns()).for_each(|(x, y)| level1::swap(run, x, y));
    };
    let turn = |r: &mut MatMut<T>, x: &mut MatMut<T>| {
        reverse(r.rb_mut());
        reverse(r.rb_mut().transposed());
        reverse(x.rb_mut());
    };
    (0..rank).for_each(|col| scale(run, T::zero(), r.rb_mut().part(col + 1.., col..=col)));
    turn(&mut r, &mut x);
    qr::factor(run, r.rb_mut().transposed(), VecMut::new(&mut *tau), Workspace::default());
    let tau = VecRef::new(&*tau).conj_if(true);
    let solved = qr::solve(run, r.rb().adjoint(), tau, true, x.rb_mut(), Workspace::default());
    turn(&mut r, &mut x);
    solved.map_err(Failure::Indefinite)
}

/// The side of the largest leading triangle whose estimated condition is within `1 / cutoff`.
///
/// Each extreme singular value has a unit vector x that nearly attains it in `x^H R`. A new column extends
/// that vector by the best multiple of itself and one more element, which is a problem of two rows (Bischof).
#[doc(alias = "laic1")]
fn rank<T: Field>(run: &Run, r: MatRef<T>, cutoff: T::Real, spare: &mut [T]) -> usize {
    let (n, wide) = (r.rows(), |x: T::Real| x.to_f64().unwrap_or(f64::NAN));
    let (least, rest) = spare.split_at_mut(n);
    let (mut vectors, mut values) = ([least, &mut rest[..n]], [wide(length(r.at(0, 0))); 2]);
    vectors.iter_mut().for_each(|x| x[0] = T::one());
    if values[0] == 0.0 {
        return 0;
    }
    let phase = |x: T| if x.is_zero() { T::one() } else { x.over(T::from_real(length(x))) };
    for col in 1..n {
        let diagonal = r.at(col, col);
        for (side, x) in vectors.iter_mut().enumerate() {
            let above =
                level1::dot(run, VecRef::new(&x[..col]).conj_if(true), r.col(col).part(..col));
            let (value, [old, new]) =
                extend([values[side], wide(length(above)), wide(length(diagonal))], side == 1);
            level1::scale(run, phase(above).times_real(real(old)), VecMut::new(&mut x[..col]));
            (values[side], x[col]) = (value, phase(diagonal).times_real(real(new)));
        }
        if values[0] == 0.0 || values[1] * wide(cutoff) > values[0] {
            return col;
        }
    }
    n
}

/// The greater or lesser singular value of `[[f, g], [0, h]]`, and its left vector. `f` is positive.
fn extend(elements: [f64; 3], greater: bool) -> (f64, [f64; 2]) {
    let size = elements.into_iter().fold(0.0, f64::max);
    let [f, g, h] = elements.map(|it| it / size);
    let (gap, coupling) = ((f * f + g * g - h * h) / 2.0, g * h);
    let radius = gap.hypot(coupling);
    let most = ((f * f + g * g + h * h) / 2.0 + radius).sqrt();
    let [x, y] = match () {
        _ if radius == 0.0 => [1.0, 0.0],
        _ if gap >= 0.0 => [radius + gap, coupling],
        _ => [coupling, radius - gap],
    };
    let [x, y] = [x, y].map(|it| it.over(x.hypot(y)));
    if greater { (most * size, [x, y]) } else { (f * elements[2] / most, [-y, x]) }
}
