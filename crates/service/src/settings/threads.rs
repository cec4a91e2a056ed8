//! The most threads that one call may use.

use std::num::NonZero;

use super::cell::Changeable;
use super::{Sourced, env};
use crate::{Error, Result};

const MOST: usize = 1024;

static THREADS: Changeable = Changeable::new(|| {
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
        .map(|count| count as u32)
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
    THREADS.set(count as u32);
    Ok(())
}

/// The most threads that one call may use. Small calls use fewer.
#[inline]
pub fn get_num_threads() -> usize {
    THREADS.get() as usize
}

pub(super) fn describe() -> Sourced<String> {
    THREADS.sourced().show(u32::to_string)
}
