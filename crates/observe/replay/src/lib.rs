//! Internal to vitrum, with no stable API: makes a log's calls again on any library.
//!
//! A [`Plan`] turns a log's calls into [`Job`]s. [`replay`] gives a job random operands, checks
//! the library's result against the routine's definition, and times it. [`gain`] adds the times up.

mod buffer;
mod check;
mod clock;
mod equation;
mod factors;
mod gain;
mod job;
mod matrix;
mod memory;
mod operands;
mod plan;
mod routine;
mod spectrum;
mod transform;

use std::time::Duration;

pub use clock::median_ns;
pub use gain::gain;
pub use job::Job;
use libloading::Library;
use memory::check_memory;
pub use operands::Operands;
pub use plan::Plan;

/// The median time of one call, in nanoseconds, or `None` if the library lacks the routine.
///
/// # Errors
/// If the result is wrong, or memory runs out.
///
/// # Safety
/// Whatever the library exports under a name of BLAS, LAPACK, FFTW or vitrum must be that routine.
pub unsafe fn replay(
    job: &Job,
    library: &Library,
    budget: Duration,
) -> anyhow::Result<Option<f64>> {
    let time = if job.is_transform() { transform::time } else { routine::time };
    // SAFETY: passed on.
    unsafe { time(job, library, budget) }
}
