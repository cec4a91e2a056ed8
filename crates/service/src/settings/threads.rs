//! The most threads that one call may use.

use std::cell::Cell;
use std::num::NonZero;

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

thread_local! {
    /// It has no destructor, so it can be read while its thread is ending.
    static LOCAL: Cell<Option<NonZero<usize>>> = const { Cell::new(None) };
}

/// The limit that was meant for the library that vitrum stands in for. That could be any of them,
/// so the lowest counts.
fn other_libraries_limit() -> Option<Sourced<usize>> {
    let read = |name| env::exact(name, |text| parse(&text.to_string_lossy()));
    let names = ["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"];
    names.into_iter().filter_map(read).min_by_key(|limit| limit.value)
}

fn check(count: usize) -> Result<()> {
    require!((1..=MOST).contains(&count), "thread count is {count}, but must be from 1 to {MOST}");
    Ok(())
}

/// Sets the most threads that one call may use, the caller's included.
///
/// # Errors
/// `InvalidArguments` unless `count` is from 1 to 1024.
pub fn set_num_threads(count: usize) -> Result<()> {
    check(count)?;
    THREADS.set(count as u32);
    Ok(())
}

/// Sets a limit for this thread's calls alone, which beats [`set_num_threads`]. `None` removes it.
///
/// In a pool's start handler, a limit of 1 keeps each call on the worker that makes it.
///
/// # Errors
/// `InvalidArguments` unless `count` is from 1 to 1024.
pub fn set_local_num_threads(count: Option<usize>) -> Result<()> {
    count.map_or(Ok(()), check)?;
    LOCAL.set(count.and_then(NonZero::new));
    Ok(())
}

/// Runs `work` with that limit on this thread, and then restores the earlier one, even after a panic.
///
/// Threads that `work` starts or hands tasks to do not inherit it, so with rayon it goes inside the task.
///
/// ```
/// # use vitrum_service::{get_num_threads, with_num_threads};
/// assert_eq!(with_num_threads(1, get_num_threads), 1);
/// ```
///
/// # Panics
/// Unless `count` is from 1 to 1024.
#[track_caller]
pub fn with_num_threads<R>(count: usize, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonZero<usize>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            LOCAL.set(self.0);
        }
    }
    if let Err(error) = check(count) {
        panic!("{}", error.message());
    }
    let _restore = Restore(LOCAL.replace(NonZero::new(count)));
    work()
}

/// Internal to vitrum: undoes [`set_num_threads`], for a tool that puts a limit back.
#[doc(hidden)]
pub fn unset_num_threads() {
    THREADS.unset();
}

/// The most threads that one call from this thread may use. Small calls use fewer.
#[inline]
pub fn get_num_threads() -> usize {
    if let Some(local) = LOCAL.get() {
        return local.get();
    }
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
