//! Reduction in two stages, for values alone: to a band by products, and then by [`chase`].
//!
//! A large matrix is read once for each [`BAND`] columns, and not once for each. With vectors that gain
//! would go on the second stage's reflectors.

use vitrum_base::tuning::spectral::BAND;
use vitrum_base::{MatMut, Run, Scalar, Triangle, VecMut, VecRef, Workspace, WorkspaceSize, real};
use vitrum_blas::{Blas, Symmetry, copy, inner_gemm, scale, symmetric_multiply, triangle_update};

use super::chase;
use crate::{householder, qr};

/// For a matrix whose longer side is `m`.
pub(crate) fn workspace<T: Scalar>(m: usize) -> WorkspaceSize {
    let products =
        WorkspaceSize::matrix::<T>(m, 4 * BAND) + WorkspaceSize::matrix::<T>(BAND, 2 * BAND);
    let reflecting =
        qr::qr_workspace::<T>(m, BAND).max(householder::block_workspace::<T>(m, BAND, m));
    (products + reflecting).max(chase::workspace::<T>(m))
}

/// Destroys the lower triangle of `a`. It needs [`workspace`].
#[doc(alias = "sytrd_2stage", alias = "hetrd_2stage")]
pub(crate) fn to_tridiagonal<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    diagonals: [&mut [T::Real]; 2],
    mut work: Workspace,
) {
    for first in (0..a.rows().saturating_sub(BAND)).step_by(BAND) {
        let [_, [panel, rest]] = a.rb_mut().part(first.., first..).quarters(BAND);
        reflect_both_sides(run, panel, rest, work.rb_mut());
    }
    chase::hermitian(run, a.rb(), diagonals, work);
}

/// Factors `panel = Q R`, and replaces the lower triangle of `a` by that of `Q^H A Q`.
fn reflect_both_sides<T: Blas>(
    run: &Run,
    mut panel: MatMut<T>,
    mut a: MatMut<T>,
    mut work: Workspace,
) {
    let (rows, count) = (panel.rows(), panel.rows().min(BAND));
    let [mut y, mut terms] = work.take_matrix::<T>(rows, 4 * count).split_cols(count);
    let [mut t, mut small] = work.take_matrix::<T>(count, 2 * count).split_cols(count);
    let (mut tau, one, zero) = ([T::zero(); BAND], T::one(), T::zero());
    qr::factor(run, panel.rb_mut(), VecMut::new(&mut tau[..count]), work);

    // With `terms = [W V W]`, the update `W V^H + V W^H` is one product.
    let [mut w, rest] = terms.rb_mut().split_cols(count);
    let [mut v, w_again] = rest.split_cols(count);
    copy(run, one, panel.rb().part(.., ..count), v.rb_mut());
    for col in 0..count {
        (0..col).for_each(|row| v[(row, col)] = zero);
        v[(col, col)] = one;
    }
    // `Q = I - V T V^H`, where each column of T follows from those before it.
    inner_gemm(run, one, v.rb().adjoint(), v.rb(), zero, small.rb_mut());
    scale(run, zero, t.rb_mut());
    for col in 0..count {
        for earlier in 0..col {
            let factor = -tau[col] * small[(earlier, col)];
            for row in 0..=earlier {
                let term = t[(row, earlier)] * factor;
                t[(row, col)] += term;
            }
        }
        t[(col, col)] = tau[col];
    }
    inner_gemm(run, one, v.rb(), t.rb(), zero, y.rb_mut());
    let hermitian = (a.rb(), Triangle::Lower, Symmetry::Hermitian);
    symmetric_multiply(run, one, hermitian, y.rb(), zero, w.rb_mut());
    inner_gemm(run, one, y.rb().adjoint(), w.rb(), zero, small.rb_mut());
    inner_gemm(run, T::from_real(real(-0.5)), v.rb(), small.rb(), one, w.rb_mut());
    copy(run, one, w.rb(), w_again);
    let [left, right] = [0, count].map(|first| terms.rb().part(.., first..first + 2 * count));
    triangle_update(
        run,
        -one,
        left,
        right.adjoint(),
        one,
        (a.rb_mut(), Triangle::Lower, Symmetry::Hermitian),
    );
}

/// Destroys `a`, which is no wider than it is tall. It needs [`workspace`].
pub(crate) fn to_bidiagonal<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    diagonals: [&mut [T::Real]; 2],
    mut work: Workspace,
) {
    let mut clear_below = |a: MatMut<T>| {
        let width = a.cols().min(BAND);
        let ([mut panel, rest], mut tau) = (a.split_cols(width), [T::zero(); BAND]);
        let tau = &mut tau[..width.min(panel.rows())];
        qr::factor(run, panel.rb_mut(), VecMut::new(&mut *tau), work.rb_mut());
        let v = panel.rb().part(.., ..tau.len());
        householder::apply_block(run, v, VecRef::new(tau), true, rest, work.rb_mut());
    };
    for first in (0..a.cols()).step_by(BAND) {
        clear_below(a.rb_mut().part(first.., first..));
        if first + BAND < a.cols() {
            clear_below(a.rb_mut().part(first.., first + BAND..).transposed());
        }
    }
    chase::upper(run, a.rb(), diagonals, work);
}
