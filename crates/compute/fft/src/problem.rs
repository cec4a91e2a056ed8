//! What a plan computes, checked.

use vitrum_service::{Error, Result};

use crate::Layout;
use crate::layout::{AXES, Grid, LAST};

/// The type of the signal's elements. A spectrum is complex, in the same precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    RealF32,
    RealF64,
    ComplexF32,
    ComplexF64,
}

impl Kind {
    /// The name in the log.
    pub fn routine(self) -> &'static str {
        match self {
            Self::RealF32 => "sfft",
            Self::RealF64 => "dfft",
            Self::ComplexF32 => "cfft",
            Self::ComplexF64 => "zfft",
        }
    }

    /// The size of one real number, which is also the alignment of both arrays.
    #[inline]
    pub fn scalar_bytes(self) -> usize {
        match self {
            Self::RealF32 | Self::ComplexF32 => 4,
            Self::RealF64 | Self::ComplexF64 => 8,
        }
    }

    pub(crate) fn is_real(self) -> bool {
        matches!(self, Self::RealF32 | Self::RealF64)
    }
}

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
    pub kind: Kind,
    pub rank: usize,
    pub signal: Grid,
    pub spectrum: Grid,
    /// Whether the caller gave any strides.
    pub strided: bool,
}

impl Problem {
    pub fn new(kind: Kind, layout: &Layout<'_>) -> Result<Self> {
        let &Layout { lengths: given, batch, signal, spectrum } = layout;
        let rank = given.len();
        if !(1..AXES).contains(&rank) || given.contains(&0) {
            let rule = "there must be 1 to 3, each at least 1";
            return Err(Error::invalid_arguments(format!("lengths are {given:?}, but {rule}")));
        }
        if batch == 0 {
            return Err(Error::invalid_arguments("batch is 0, but must be at least 1"));
        }
        let mut lengths = [batch, 1, 1, 1];
        lengths[AXES - rank..].copy_from_slice(given);
        let complex_bytes = 2 * kind.scalar_bytes();
        let (mut bins, mut signal_bytes) = (lengths, complex_bytes);
        if kind.is_real() {
            (bins[LAST], signal_bytes) = (lengths[LAST] / 2 + 1, kind.scalar_bytes());
        }
        Ok(Self {
            kind,
            rank,
            signal: Grid::new("signal", lengths, rank, signal, signal_bytes)?,
            spectrum: Grid::new("spectrum", bins, rank, spectrum, complex_bytes)?,
            strided: signal.is_some() || spectrum.is_some(),
        })
    }
}
