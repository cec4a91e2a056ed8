//! Real lines, at about half the cost of complex ones.

mod even;
mod odd;

use even::EvenLine;
use num_complex::Complex;
pub(crate) use odd::OddLine;
use vitrum_base::Target;
use vitrum_service::Result;

use crate::Direction;
use crate::line::{Kernel, Needs};
use crate::transform::Transform;
use crate::units::Precision;

pub(crate) struct RealForward<T>(pub RealLine<T>);
pub(crate) struct RealInverse<T>(pub RealLine<T>);

pub(crate) enum RealLine<T> {
    Even(EvenLine<T>),
    Odd(OddLine<T>),
}

impl<T: Precision> RealLine<T> {
    /// `factor` multiplies the result.
    pub fn new(len: usize, direction: Direction, factor: f64, target: &Target) -> Result<Self> {
        if len % 2 == 1 {
            return Transform::of_odd_real(len, target)
                .map(|rows| Self::Odd(OddLine::new(len, rows, factor)));
        }
        let pairs = Transform::new(len / 2, direction, target)?;
        EvenLine::new(len, pairs, direction, factor, target).map(Self::Even)
    }

    fn needs(&self) -> Needs {
        let (isa, scratch_bytes) = match self {
            Self::Even(line) => (line.pairs.isa, line.pairs.scratch_bytes()),
            Self::Odd(line) => (line.rows.isa, line.scratch_bytes()),
        };
        Needs { isa, scratch_bytes, short: None }
    }
}

impl<T: Precision> Kernel for RealForward<T> {
    type Real = T;
    type In = T;
    type Out = Complex<T>;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const T, output: *mut Complex<T>, scratch: *mut u8) -> usize {
        // SAFETY: passed on.
        unsafe {
            match &self.0 {
                RealLine::Even(line) => line.forward(input, output, scratch),
                RealLine::Odd(line) => line.forward(input, output, scratch),
            }
        }
    }
}

impl<T: Precision> Kernel for RealInverse<T> {
    type Real = T;
    type In = Complex<T>;
    type Out = T;

    fn needs(&self) -> Needs {
        self.0.needs()
    }

    unsafe fn run(&self, input: *const Complex<T>, output: *mut T, scratch: *mut u8) -> usize {
        // SAFETY: passed on.
        unsafe {
            match &self.0 {
                RealLine::Even(line) => line.inverse(input, output, scratch),
                RealLine::Odd(line) => line.inverse(input, output, scratch),
            }
        }
    }
}
