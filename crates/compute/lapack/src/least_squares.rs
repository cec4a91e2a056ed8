//! Least-squares and least-norm solutions for a matrix of full rank.

use num_traits::{Float, One, Zero};

use vitrum_base::{MatMut, Run, VecMut, Workspace, WorkspaceSize};
use vitrum_blas::{Blas, scale};

use crate::range::{largest, rescale};
use crate::{Outcome, qr, weights};

/// The workspace for an `m` by `n` matrix and `columns` right-hand sides. The part for each row is used
/// only if the equations differ greatly in size.
pub fn least_squares_workspace<T>(m: usize, n: usize, columns: usize) -> WorkspaceSize {
    let (short, long) = (m.min(n), m.max(n));
    let solving = qr::apply_q_workspace::<T>(long, columns, short);
    weights::workspace(long).max(qr::qr_workspace::<T>(long, short)).max(solving)
}

pub(crate) fn solve<T: Blas>(
    run: &Run,
    mut a: MatMut<T>,
    mut tau: VecMut<T>,
    adjoint: bool,
    mut b: MatMut<T>,
    mut work: Workspace,
) -> Outcome {
    assert!(b.rows() == a.rows().max(a.cols()), "the sizes do not match");
    if b.is_empty() {
        return Ok(());
    }
    let system = a.rb_mut().transposed_if(adjoint);
    let (equations, unknowns) = (system.rows(), system.cols());
    weights::even_out(run, system, b.rb_mut().part(..equations, ..), work.rb_mut());
    let Some(a_scale) = bring_into_range(run, a.rb_mut()) else {
        scale(run, T::zero(), b);
        return Ok(());
    };
    let b_scale = bring_into_range(run, b.rb_mut().part(..equations, ..)).unwrap_or(T::Real::one());

    // LQ is the QR of the transpose, whose conjugated factors are those of the adjoint.
    let wide = a.rows() < a.cols();
    let mut tall = a.transposed_if(wide);
    qr::factor(run, tall.rb_mut(), tau.rb_mut(), work.rb_mut());
    qr::solve(
        run,
        tall.rb().conj_if(wide),
        tau.rb().conj_if(wide),
        adjoint != wide,
        b.rb_mut(),
        work,
    )?;

    // The rows below X hold the residual, which has B's scale alone.
    let [x, residual] = b.split_rows(unknowns);
    rescale(run, a_scale / b_scale, x, None);
    rescale(run, b_scale.recip(), residual, None);
    Ok(())
}

/// Scales a matrix that is close to overflow or underflow by a power of two, and returns that
/// factor. `None` if every element is zero.
fn bring_into_range<T: Blas>(run: &Run, a: MatMut<T>) -> Option<T::Real> {
    let most = largest(run, a.rb(), None);
    let margin = T::Real::epsilon() * T::Real::epsilon();
    let least = T::Real::min_positive_value() / T::Real::epsilon();
    let factor = match most {
        most if !most.is_finite() => T::Real::one(),
        most if most.is_zero() => return None,
        most if most < least => margin.recip(),
        most if most > least.recip() => margin,
        _ => T::Real::one(),
    };
    rescale(run, factor, a, None);
    Some(factor)
}
