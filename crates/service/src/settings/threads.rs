//! The most threads that one call may use.

use std::num::NonZero;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Sourced, env};
use crate::process::Lazy;
use crate::{Error, Result};

const MOST: usize = 1024;

/// Zero until a call sets it.
static FROM_CALL: AtomicUsize = AtomicUsize::new(0);

static FROM_ENVIRONMENT: Lazy<Sourced<usize>> = Lazy::new(|| {
    let parse = |text: &str| {
        let count = text.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
        count.ok_or_else(|| format!("a whole number from 1 to {MOST}"))
    };
    // OpenMP takes a list, one count for each level of nesting.
    let outermost = |text: &str| parse(text.split(',').next().unwrap_or(text));
    env::prefixed("NUM_THREADS", parse)
        .or_else(|| env::exact("OMP_NUM_THREADS", |text| outermost(&text.to_string_lossy())))
        .unwrap_or_else(|| {
            // The standard library takes the lower of the affinity mask and the cgroup quota.
            let available = std::thread::available_parallelism().map_or(1, NonZero::get);
            Sourced::by_default(available.min(MOST))
        })
});

/// Sets the most threads that one call may use, the caller's included.
///
/// # Errors
/// `InvalidArguments` unless `count` is from 1 to 1024.
pub fn set_num_threads(count: usize) -> Result<()> {
    if !(1..=MOST).contains(&count) {
        let message = format!("thread count is {count}, but must be from 1 to {MOST}");
        return Err(Error::invalid_arguments(message));
    }
    FROM_CALL.store(count, Relaxed);
    Ok(())
}

/// The most threads that one call may use. Small calls use fewer.
#[inline]
pub fn get_num_threads() -> usize {
    match FROM_CALL.load(Relaxed) {
        0 => FROM_ENVIRONMENT.value,
        count => count,
    }
}

pub(super) fn describe() -> Sourced<String> {
    let current = match FROM_CALL.load(Relaxed) {
        0 => FROM_ENVIRONMENT.clone(),
        count => Sourced::by_call(count),
    };
    current.show(usize::to_string)
}
