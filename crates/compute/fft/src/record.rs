//! The account of a call, for its caller and for the log.

use vitrum_service::Isa;
use vitrum_service::log::{Call, Timer, Value};

use crate::Direction;
use crate::layout::LAST;
use crate::problem::Problem;

/// How a call ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Execution {
    /// The highest ISA of any pass.
    pub isa: Isa,
    /// The most threads that took part in any pass.
    pub threads: usize,
}

impl Execution {
    /// The name in the log.
    pub fn implementation(self) -> &'static str {
        "mixed_radix"
    }
}

/// Names for the dimensions from the last outwards. `x` is the signal and `y` the spectrum.
const LENGTHS: [&str; 3] = ["n", "m", "k"];
const STRIDES: [([&str; 3], &str); 2] =
    [(["xsn", "xsm", "xsk"], "xdist"), (["ysn", "ysm", "ysk"], "ydist")];

#[cold]
pub(crate) fn log(
    timer: Timer,
    problem: &Problem,
    direction: Direction,
    in_place: bool,
    execution: Execution,
) {
    let Problem { kind, rank, signal, spectrum, strided } = problem;
    let (mut args, mut count) = ([("", Value::Int(0)); 16], 0);
    let mut push = |name, value| {
        args[count] = (name, value);
        count += 1;
    };
    let dimensions = (0..*rank).rev();
    push("layout", if *strided { "strided" } else { "packed" }.into());
    push("direction", if direction == Direction::Forward { "forward" } else { "inverse" }.into());
    push("placement", if in_place { "in" } else { "out" }.into());
    dimensions.clone().for_each(|it| push(LENGTHS[it], signal.lengths[LAST - it].into()));
    push("batch", signal.lengths[0].into());
    if *strided {
        for (grid, (names, distance)) in [signal, spectrum].into_iter().zip(STRIDES) {
            dimensions.clone().for_each(|it| push(names[it], grid.strides[LAST - it].into()));
            push(distance, grid.strides[0].into());
        }
    }

    // The customary count, that of a radix-2 transform, whatever the algorithm.
    let points = (signal.count() / signal.lengths[0]) as f64;
    let flops = if kind.is_real() { 2.5 } else { 5.0 } * signal.count() as f64 * points.log2();
    let bytes = [signal, spectrum].map(|grid| (grid.count() * grid.element_bytes) as u64);
    let call = Call::new(kind.routine(), &args[..count], execution.implementation(), execution.isa);
    timer.finish(
        call.threads(execution.threads).flops(flops.round() as u64).bytes(bytes[0] + bytes[1]),
    );
}
