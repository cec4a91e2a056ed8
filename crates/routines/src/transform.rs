//! A transform of any rank, as a list of axes. FFTW's plans and Python's arrays all come down to this.

use crate::{Cost, Element, Value};

/// What is done along an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Nothing: the transform is repeated.
    Loop,
    /// The Fourier transform, with a negative exponent.
    Forward,
    /// The same with a positive one.
    Inverse,
    /// The cosine transform of this type, from 1 to 4.
    Cosine(u8),
    /// The sine transform likewise.
    Sine(u8),
}

/// `vitrum_fft_axis_t`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// That of the signal. A real signal's spectrum is about half as long in the last transformed axis.
    pub length: i64,
    /// Through the input and the output, each in its own elements.
    pub strides: [i64; 2],
    /// A [`Step`], by its number in vitrum_fft.h.
    pub kind: i64,
}

impl Axis {
    /// An axis with these parts.
    pub fn new(length: i64, strides: [i64; 2], step: Step) -> Self {
        let kind = match step {
            Step::Loop => 0,
            Step::Forward => 1,
            Step::Inverse => 2,
            Step::Cosine(kind) => 2 + kind,
            Step::Sine(kind) => 6 + kind,
        };
        Self { length, strides, kind: kind.into() }
    }

    /// Its step, if the number is that of one.
    pub fn step(&self) -> Option<Step> {
        Some(match u8::try_from(self.kind).ok()? {
            0 => Step::Loop,
            1 => Step::Forward,
            2 => Step::Inverse,
            kind @ 3..=6 => Step::Cosine(kind - 2),
            kind @ 7..=10 => Step::Sine(kind - 6),
            _ => return None,
        })
    }

    /// Whether the transform is only repeated along it.
    pub fn is_loop(&self) -> bool {
        self.kind == 0
    }
}

/// What a log says of a transform.
pub struct Description {
    /// Such as `zfft` or `sdct`.
    pub routine: &'static str,
    /// The lengths are named from the innermost outwards.
    pub args: Vec<(&'static str, Value)>,
    /// The customary count.
    pub cost: Cost,
}

/// The name in a log of a transform that has this step.
pub fn routine(signal: Element, step: Step) -> &'static str {
    let names = match step {
        Step::Cosine(_) => ["sdct", "ddct"],
        Step::Sine(_) => ["sdst", "ddst"],
        _ if signal.is_complex => ["cfft", "zfft"],
        _ => ["sfft", "dfft"],
    };
    names[usize::from(signal.is_double())]
}

impl Description {
    /// That of a transform along these axes, of which some is no loop.
    pub fn new(signal: Element, axes: &[Axis], in_place: bool) -> Option<Self> {
        const KINDS: [&str; 4] = ["I", "II", "III", "IV"];
        let transformed = || axes.iter().rev().filter(|it| !it.is_loop());
        let last = transformed().next()?;
        let step = last.step()?;
        let times = |all: i64, axis: &Axis| all.saturating_mul(axis.length);
        let (points, batch) =
            (transformed().fold(1, times), axes.iter().filter(|it| it.is_loop()).fold(1, times));
        let mut cost = Cost::of_transform(signal, points as u64, last.length as u64, batch as u64);
        let mut args = vec![match step {
            Step::Cosine(kind) | Step::Sine(kind) => {
                let reals = points.checked_mul(batch).map(|it| it as u64);
                cost.bytes = reals.and_then(|it| it.checked_mul(2 * signal.real_bytes as u64));
                let is_mixed = transformed().any(|it| it.kind != last.kind);
                ("kind", Value::Text(if is_mixed { "mixed" } else { KINDS[usize::from(kind) - 1] }))
            }
            Step::Inverse => ("direction", Value::Text("inverse")),
            _ => ("direction", Value::Text("forward")),
        }];
        args.push(("placement", Value::Text(if in_place { "in" } else { "out" })));
        args.extend(["n", "m", "k"].into_iter().zip(transformed().map(|it| Value::Int(it.length))));
        if let rank @ 4.. = transformed().count() {
            args.extend([("dimensions", Value::Int(rank as i64)), ("points", Value::Int(points))]);
        }
        args.push(("batch", Value::Int(batch)));
        Some(Self { routine: routine(signal, step), args, cost })
    }
}
