//! The record of a call.

use vitrum_base::Execution;
use vitrum_routines::transform::{self, Description, Step};
use vitrum_routines::{Cost, Element};
use vitrum_service::Isa;
use vitrum_service::log::{Call, Timer, Value, tap};

use crate::Direction;
use crate::layout::LAST;
use crate::problem::Problem;

/// The implementation's name in the log.
pub const IMPLEMENTATION: &str = "mixed_radix";

/// The name in the log of a transform of such signals.
#[inline]
pub fn routine(signal: Element) -> &'static str {
    transform::routine(signal, Step::Forward)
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

#[cold]
pub(crate) fn log_general(timer: Timer, description: &Description, execution: Execution) {
    let call = Call::new(description.routine, &description.args, IMPLEMENTATION, execution.isa);
    timer.finish(description.cost.added_to(call.threads(execution.threads())));
}

/// Tells the tap how a call has run.
#[inline]
pub(crate) fn sign(receipt: &tap::Receipt, execution: Execution) {
    extern "C" fn describe(code: u64) -> tap::Execution {
        let isa = Isa::all().find(|&it| it as u32 == (code >> 32) as u32).unwrap_or(Isa::Baseline);
        let threads = usize::from((code >> 16) as u16);
        tap::Execution::of(Call::new("", &[], IMPLEMENTATION, isa).threads(threads))
    }
    receipt
        .sign(u64::from(execution.threads) << 16 | u64::from(execution.isa as u32) << 32, describe);
}
