//! Compares a sample of a result with the routine's definition.

use anyhow::{Context, Result, ensure};
use num_complex::Complex64;
use vitrum_routines::Check;

use crate::Operands;
use crate::matrix::Matrix;

/// How many elements of a result are compared, besides its corners.
pub(crate) const SAMPLES: usize = 64;

/// A sum, with what it takes to tell how far rounding can move it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    value: Complex64,
    magnitude: f64,
    terms: f64,
}

impl Sum {
    pub fn of(terms: impl IntoIterator<Item = Complex64>) -> Self {
        Self::default().and(terms)
    }

    pub fn and(self, terms: impl IntoIterator<Item = Complex64>) -> Self {
        terms.into_iter().fold(self, |sum, term| Self {
            value: sum.value + term,
            magnitude: sum.magnitude + term.l1_norm(),
            terms: sum.terms + 1.0,
        })
    }

    /// A value whose error is bounded by a norm, and not by its own terms.
    pub fn within(value: Complex64, magnitude: f64) -> Self {
        Self { value, magnitude, terms: 0.0 }
    }

    pub fn value(self) -> Complex64 {
        self.value
    }

    /// As [`Self::expect`], where rounding can move what was found too.
    pub fn expect_sum(self, found: Self, is_double: bool, what: impl Fn() -> String) -> Result<()> {
        let (magnitude, terms) = (self.magnitude.max(found.magnitude), self.terms.max(found.terms));
        Self { magnitude, terms, ..self }.expect(found.value, is_double, what)
    }

    pub fn expect(
        self,
        found: Complex64,
        is_double: bool,
        what: impl Fn() -> String,
    ) -> Result<()> {
        let epsilon = if is_double { f64::EPSILON } else { f32::EPSILON.into() };
        // Errors mostly cancel. They add up only where the terms do, and the sum is then large.
        let allowed =
            64.0 * epsilon * self.magnitude + (epsilon * self.terms).min(0.25) * self.value.norm();
        let shown = |it: Complex64| if it.im == 0.0 { it.re.to_string() } else { it.to_string() };
        let is_right = (found - self.value).norm() <= allowed;
        ensure!(
            is_right,
            "wrong result: {} is {}, not {}",
            what(),
            shown(found),
            shown(self.value)
        );
        Ok(())
    }
}

/// The corners, and some elements at random.
pub(crate) fn sample(
    [rows, cols]: [usize; 2],
    count: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let mut random = fastrand::Rng::with_seed(2);
    let corners = [(0, 0), (rows - 1, 0), (0, cols - 1), (rows - 1, cols - 1)];
    corners.into_iter().chain((0..count).map(move |_| (random.usize(..rows), random.usize(..cols))))
}

impl Operands<'_> {
    /// Compares what the call has left in them with its routine's definition.
    ///
    /// # Errors
    /// If the result is wrong.
    pub fn check(&self) -> Result<()> {
        match self.entry.check.context("its entry has no check")? {
            Check::Equations(all) => all.split("; ").try_for_each(|it| self.satisfy(it)),
            Check::AbsoluteSum => {
                let wanted = Sum::of(self.magnitudes()?.map(Complex64::from));
                wanted.expect(self.result.get(0), self.is_double(), || "the value".into())
            }
            Check::Largest => {
                let place = (self.result.get(0).re as usize).wrapping_sub(1);
                let chosen = self.magnitudes()?.nth(place).unwrap_or(f64::NAN);
                let largest = Sum::of([self.magnitudes()?.fold(0.0, f64::max).into()]);
                largest.expect(chosen.into(), self.is_double(), || "the chosen magnitude".into())
            }
            Check::Lu => self.check_lu(),
            Check::Ldl => self.check_ldl(),
            Check::Traces => self.check_traces(),
            Check::Residual => self.check_least_squares(),
            Check::Qr => self.check_qr(),
            Check::Squares => self.check_squares(),
            Check::Quotients => self.check_quotients(),
            Check::LeastSquares => self.check_squares().and_then(|()| self.check_least_squares()),
        }
    }

    pub(crate) fn is_double(&self) -> bool {
        self.element().is_double()
    }

    pub(crate) fn both(&self, name: &str) -> Result<[Matrix<'_>; 2]> {
        self.matrices(name).with_context(|| format!("its entry has no operand {name}"))
    }

    fn magnitudes(&self) -> Result<impl Iterator<Item = f64>> {
        let [x, _] = self.both("x")?;
        Ok((0..x.size()[0]).map(move |row| x.at(row, 0).l1_norm()))
    }
}
