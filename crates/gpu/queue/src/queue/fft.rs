//! Fourier transforms.

use super::{Queue, Record, Uses};
use crate::backend::{Fft, Op};
use crate::failure::{logged, require, unimplemented};
use crate::{Buffer, DataType, Result};

/// Which way a transform goes. Neither scales, so a round trip multiplies by the number of points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// From a signal to its spectrum, with a negative exponent.
    Forward,
    /// From a spectrum to its signal.
    Inverse,
}

fn routine(signal: DataType) -> Option<&'static str> {
    Some(match signal {
        DataType::F32 => "sfft",
        DataType::F64 => "dfft",
        DataType::C32 => "cfft",
        DataType::C64 => "zfft",
        _ => return None,
    })
}

fn describe(routine: &str, shape: &Fft, in_place: bool) -> Record {
    let direction = if shape.direction == Direction::Forward { "forward" } else { "inverse" };
    let placement = if in_place { "in" } else { "out" };
    let words = [("layout", "packed"), ("direction", direction), ("placement", placement)];
    let names = &["k", "m", "n"][3 - shape.lengths.len()..];
    let sizes = names.iter().copied().zip(&shape.lengths).chain([("batch", &shape.batch)]);
    let args = (words.into_iter().map(|(name, word)| (name, word.into())))
        .chain(sizes.map(|(name, &size)| (name, size.into())));
    Record::new(routine, args).costed()
}

impl Queue {
    /// Transforms `batch` arrays with one to three `lengths`, outermost first. They are row-major,
    /// with no gaps, from each buffer's start.
    ///
    /// The signal is `input` for a forward transform and `output` for an inverse one. It is real or
    /// complex, and the spectrum is complex with the same precision. A real signal's spectrum has
    /// `n / 2 + 1` for its last length `n`. A complex transform may have one buffer for both, and
    /// otherwise `input` is left as it was.
    pub fn fft(
        &self,
        direction: Direction,
        lengths: &[usize],
        batch: usize,
        input: &Buffer,
        output: &Buffer,
    ) -> Result<()> {
        let (signal, spectrum) =
            if direction == Direction::Forward { (input, output) } else { (output, input) };
        let (data_type, rank) = (signal.data_type(), lengths.len());
        logged(routine(data_type).unwrap_or("fft"), || {
            input.expect_device("input", self.device)?;
            output.expect_device("output", self.device)?;
            let routine = routine(data_type).ok_or_else(|| {
                unimplemented(format!(
                    "the signal holds {data_type}, but must hold f32, f64, c32 or c64"
                ))
            })?;
            require!((1..=3).contains(&rank), "there are {rank} lengths, but must be 1 to 3");
            require!(!lengths.contains(&0), "the lengths are {lengths:?}, but none may be 0");
            let shape = Fft { lengths: lengths.to_vec(), batch, signal: data_type, direction };
            spectrum.expect_type("the spectrum", shape.spectrum())?;
            signal.range("the signal", 0, shape.signal_len())?;
            spectrum.range("the spectrum", 0, shape.spectrum_len())?;
            if shape.signal_len() > i32::MAX as usize {
                return Err(unimplemented(
                    "a batch of transforms must have under 2^31 points".into(),
                ));
            }
            let op = Op::Fft { shape: &shape, from: input.start(), to: output.start() };
            let in_place = std::ptr::eq(input, output);
            self.submit(Uses(&[input], &[output]), op, || describe(routine, &shape, in_place))
        })
    }
}
