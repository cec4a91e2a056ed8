//! Eigenvalues of a Hermitian matrix with a positive definite one, through Cholesky's factor of that.

use vitrum_base::{MatMut, MatRef, Run, Triangle, half, real};
use vitrum_blas::{
    Blas, Symmetry, symmetric_multiply, triangle_update, triangular_multiply, triangular_solve,
};

use super::eigen::{self, Spectrum};
use super::{Failure, Field, Work};
use crate::cholesky;
use crate::range::largest;

/// The form of a generalized problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "itype")]
pub enum Pencil {
    /// `A x = w B x`
    Quotient,
    /// `A B x = w x`
    Product,
    /// `B A x = w x`
    ReversedProduct,
}

pub(crate) fn solve<T: Field>(
    run: &Run,
    pencil: Pencil,
    [mut a, mut b]: [MatMut<T>; 2],
    triangle: Triangle,
    mut spectrum: Spectrum<T>,
    work: Work<T>,
) -> Result<usize, Failure> {
    let (is_upper, size) = (triangle == Triangle::Upper, largest(run, b.rb(), Some(triangle)));
    let factored = cholesky::factor(run, b.rb_mut(), triangle).map_err(Failure::Indefinite);
    // An infinity on the diagonal can pass Cholesky's test, and would leave finite values.
    factored.and(spectrum.unless_not_finite(size, a.rb_mut()))?;
    if !a.is_empty() {
        // The transposes are the conjugates of both matrices, and so give the conjugate of the result.
        to_standard(
            run,
            pencil,
            a.rb_mut().transposed_if(is_upper),
            b.rb().transposed_if(is_upper),
        );
    }
    let count = eigen::solve(run, a.rb_mut(), triangle, spectrum.rb_mut(), work)?;
    if let Some(vectors) = spectrum.vectors.or(a).map(|all| all.part(.., ..count)) {
        let factor = b.rb().triangle(triangle);
        let l = if is_upper { factor.adjoint() } else { factor };
        match pencil {
            Pencil::ReversedProduct => triangular_multiply(run, T::one(), l, vectors),
            _ => triangular_solve(run, T::one(), l.adjoint(), vectors),
        }
    }
    Ok(count)
}

/// Replaces the lower triangle of `a` by that of `L^-1 A L^-H` for a quotient, and else of `L^H A L`.
///
/// Adding half of a term before the update of a diagonal block, and half after, makes that update one of
/// rank 2k.
#[doc(alias = "sygst", alias = "hegst")]
fn to_standard<T: Blas>(run: &Run, pencil: Pencil, mut a: MatMut<T>, l: MatRef<T>) {
    if a.rows() == 1 {
        let (element, root) = (a[(0, 0)].re(), l.at(0, 0).re());
        a[(0, 0)] = T::from_real(if pencil == Pencil::Quotient {
            element / root / root
        } else {
            element * root * root
        });
        return;
    }
    let (at, one, one_half) = (half(a.rows()), T::one(), T::from_real(real(0.5)));
    let ([[mut first, _], [mut below, mut second]], [[l_first, _], [l_below, l_second]]) =
        (a.quarters(at), l.quarters(at));
    let add_both = |sign: T, x: MatRef<T>, y: MatRef<T>, mut c: MatMut<T>| {
        for (x, y) in [(x, y), (y, x)] {
            triangle_update(
                run,
                sign,
                x,
                y.adjoint(),
                one,
                (c.rb_mut(), Triangle::Lower, Symmetry::Hermitian),
            );
        }
    };
    to_standard(run, pencil, first.rb_mut(), l_first);
    if pencil == Pencil::Quotient {
        let subtract_half = |below: MatMut<T>| {
            let first = (first.rb().transposed(), Triangle::Upper, Symmetry::Hermitian);
            symmetric_multiply(
                run,
                -one_half,
                first,
                l_below.transposed(),
                one,
                below.transposed(),
            );
        };
        triangular_solve(
            run,
            one,
            l_first.conj_if(true).triangle(Triangle::Lower),
            below.rb_mut().transposed(),
        );
        subtract_half(below.rb_mut());
        add_both(-one, below.rb(), l_below, second.rb_mut());
        subtract_half(below.rb_mut());
        triangular_solve(run, one, l_second.triangle(Triangle::Lower), below);
    } else {
        let add_half = |below: MatMut<T>| {
            symmetric_multiply(
                run,
                one_half,
                (second.rb(), Triangle::Lower, Symmetry::Hermitian),
                l_below,
                one,
                below,
            );
        };
        triangular_multiply(
            run,
            one,
            l_first.triangle(Triangle::Lower).transposed(),
            below.rb_mut().transposed(),
        );
        add_half(below.rb_mut());
        add_both(one, below.rb().adjoint(), l_below.adjoint(), first);
        add_half(below.rb_mut());
        triangular_multiply(run, one, l_second.triangle(Triangle::Lower).adjoint(), below);
    }
    to_standard(run, pencil, second, l_second);
}
