//! The record of a call.

use vitrum_base::Execution;
use vitrum_routines::{Cost, Element};
use vitrum_service::log::{Call, Timer, Value};

use crate::Direction;
use crate::layout::LAST;
use crate::problem::Problem;

/// The implementation's name in the log.
pub const IMPLEMENTATION: &str = "mixed_radix";

/// The name in the log of a transform of such signals.
#[inline]
pub fn routine(signal: Element) -> &'static str {
    [["sfft", "dfft"], ["cfft", "zfft"]][usize::from(signal.is_complex)]
        [usize::from(signal.is_double())]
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
    let Problem { element, rank, signal, spectrum, strided } = problem;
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
    let call = Call::new(routine(*element), &args[..count], IMPLEMENTATION, execution.isa);
    let cost = Cost::of_record("fft", *element, &args[..count]);
    timer.finish(cost.added_to(call.threads(execution.threads())));
}
