//! What a plan computes, checked.

use vitrum_routines::Element;
use vitrum_routines::transform::{Axis, Step};
use vitrum_service::{Result, require};

use crate::Layout;
use crate::layout::{AXES, Grid, LAST};

/// Which way a call goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From signal to spectrum, with a negative exponent.
    Forward,
    /// From spectrum to signal, with a positive exponent.
    Inverse,
}

#[derive(Debug)]
pub(crate) struct Problem {
    /// The signal's. A spectrum is complex, in the same precision.
    pub element: Element,
    pub rank: usize,
    pub signal: Grid,
    pub spectrum: Grid,
    /// Whether the caller gave any strides.
    pub strided: bool,
}

impl Problem {
    pub fn new(element: Element, layout: &Layout<'_>) -> Result<Self> {
        let &Layout { lengths: given, batch, signal, spectrum } = layout;
        let rank = given.len();
        let is_valid = (1..AXES).contains(&rank) && !given.contains(&0);
        require!(is_valid, "lengths are {given:?}, but there must be 1 to 3, each at least 1");
        require!(batch > 0, "batch is 0, but must be at least 1");
        let mut lengths = [batch, 1, 1, 1];
        lengths[AXES - rank..].copy_from_slice(given);
        let mut bins = lengths;
        if !element.is_complex {
            bins[LAST] = lengths[LAST] / 2 + 1;
        }
        Ok(Self {
            element,
            rank,
            signal: Grid::new("signal", lengths, rank, signal, element.bytes())?,
            spectrum: Grid::new("spectrum", bins, rank, spectrum, 2 * element.real_bytes)?,
            strided: signal.is_some() || spectrum.is_some(),
        })
    }

    pub fn axes(&self, direction: Direction) -> [Axis; AXES] {
        let (sides, step) = match direction {
            Direction::Forward => ([&self.signal, &self.spectrum], Step::Forward),
            Direction::Inverse => ([&self.spectrum, &self.signal], Step::Inverse),
        };
        std::array::from_fn(|axis| {
            let step = if axis < AXES - self.rank { Step::Loop } else { step };
            Axis::new(
                self.signal.lengths[axis] as i64,
                sides.map(|it| it.strides[axis] as i64),
                step,
            )
        })
    }
}
