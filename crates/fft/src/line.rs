//! The transform of one contiguous line.

use std::sync::Arc;

use num_complex::Complex;
use rustfft::{Fft, FftNum};
use vitrum_service::{Isa, Result};

use crate::{Direction, backend};

pub(crate) trait Kernel: Send + Sync + 'static {
    type Real: FftNum;
    type In: Copy;
    type Out: Copy;

    fn isa(&self) -> Isa;

    /// How many elements of scratch the methods below need.
    fn scratch_len(&self) -> usize;

    fn apply(&self, input: &[Self::In], output: &mut [Self::Out], scratch: &mut Scratch<Self>);

    fn apply_in_place(&self, _line: &mut [Self::Out], _scratch: &mut Scratch<Self>) {
        unreachable!("real transforms are never in place");
    }
}

pub(crate) type Scratch<K> = [Complex<<K as Kernel>::Real>];

pub(crate) struct ComplexLine<T> {
    fft: Arc<dyn Fft<T>>,
    isa: Isa,
}

impl<T: FftNum> ComplexLine<T> {
    pub fn new(len: usize, direction: Direction) -> Result<Self> {
        backend::plan(len, direction).map(|(fft, isa)| Self { fft, isa })
    }
}

impl<T: FftNum> Kernel for ComplexLine<T> {
    type Real = T;
    type In = Complex<T>;
    type Out = Complex<T>;

    fn isa(&self) -> Isa {
        self.isa
    }

    fn scratch_len(&self) -> usize {
        self.fft.get_immutable_scratch_len().max(self.fft.get_inplace_scratch_len())
    }

    fn apply(&self, input: &[Complex<T>], output: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        self.fft.process_immutable_with_scratch(input, output, scratch);
    }

    fn apply_in_place(&self, line: &mut [Complex<T>], scratch: &mut [Complex<T>]) {
        self.fft.process_with_scratch(line, scratch);
    }
}
