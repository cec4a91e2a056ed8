//! The most threads that one call may use.

use super::cell::Changeable;
use super::{Sourced, env};
use crate::log::tap;
use crate::process::Lazy;
use crate::{Result, require};

const MOST: usize = 1024;

fn parse(text: &str) -> std::result::Result<usize, String> {
    let count = text.trim().parse().ok().filter(|count| (1..=MOST).contains(count));
    count.ok_or_else(|| format!("a whole number from 1 to {MOST}"))
}

static AVAILABLE: Lazy<usize> = Lazy::new(|| crate::process::available_cpus().min(MOST));

static OWN_VARIABLE: Lazy<Option<Sourced<usize>>> =
    Lazy::new(|| env::prefixed("NUM_THREADS", parse));

static THREADS: Changeable = Changeable::new(|| {
    // OpenMP takes a list, one count for each level of nesting.
    let outermost = |text: &str| parse(text.split(',').next().unwrap_or(text));
    (OWN_VARIABLE.clone().or_else(other_libraries_limit))
        .or_else(|| env::exact("OMP_NUM_THREADS", |text| outermost(&text.to_string_lossy())))
        .unwrap_or_else(|| Sourced::by_default(*AVAILABLE))
        .map(|count| count as u32)
});

/// The limit that was meant for the library that vitrum stands in for. That could be any of them,
/// so the lowest counts.
fn other_libraries_limit() -> Option<Sourced<usize>> {
    let read = |name| env::exact(name, |text| parse(&text.to_string_lossy()));
    let names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"];
    names.into_iter().filter_map(read).min_by_key(|limit| limit.value)
}

/// Sets the most threads that one call may use, the caller's included.
///
/// # Errors
/// `InvalidArguments` unless `count` is from 1 to 1024.
pub fn set_num_threads(count: usize) -> Result<()> {
    require!((1..=MOST).contains(&count), "thread count is {count}, but must be from 1 to {MOST}");
    THREADS.set(count as u32);
    Ok(())
}

/// Internal to vitrum: undoes [`set_num_threads`], for a tool that puts a limit back.
#[doc(hidden)]
pub fn unset_num_threads() {
    THREADS.unset();
}

/// The most threads that one call may use. Small calls use fewer.
#[inline]
pub fn get_num_threads() -> usize {
    match tap::thread_limit() {
        // Some libraries count cores that the cgroup quota does not give.
        Some(replaced) if !THREADS.is_set_by_call() && OWN_VARIABLE.is_none() => {
            replaced.min(*AVAILABLE)
        }
        _ => THREADS.get() as usize,
    }
}

pub(super) fn describe() -> Sourced<String> {
    THREADS.sourced().show(u32::to_string)
}
