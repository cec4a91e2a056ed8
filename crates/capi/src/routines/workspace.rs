//! LAPACK's working arrays, and the queries for their sizes.
//!
//! The caller's workspace is used if it is large enough, and otherwise the thread's own, so only the least
//! that LAPACK allows is needed. But programs reuse a query's answer for other routines, so that is as
//! large as the reference's.

use std::ptr::null_mut;
use std::slice;

use num_traits::NumCast;
use vitrum_base::Scalar;
use vitrum_lapack::{Failure, Pivots, PivotsMut, Work};
use vitrum_service::log::tap;

use crate::abi::kinds::{Info, at_least};
use crate::abi::{Call, Checked, Fault, Rule};

/// An array, which may be null if it is empty.
pub unsafe fn array<'a, T>(start: *mut T, len: usize) -> &'a mut [T] {
    // SAFETY: the module's rule.
    if len == 0 { &mut [] } else { unsafe { slice::from_raw_parts_mut(start, len) } }
}

#[inline]
pub fn between(name: &'static str, value: i64, least: usize, most: usize) -> Checked<usize> {
    let within = usize::try_from(value).ok().filter(|value| (least..=most).contains(value));
    within.ok_or(Fault { name, value, rule: Rule::Between(least, most) })
}

/// The reference LAPACK's block size for QR, which its workspaces are multiples of.
pub const BLOCK: usize = 32;
/// What its `ormqr` asks for besides, for a triangular factor.
pub const FACTOR: usize = 65 * 64;

/// The answer to a query: `best`, if that fits any caller's integers, and at least `needed`.
pub fn workspace_size<T: Scalar>(needed: usize, best: usize) -> T {
    let size = best.min(2_000_000_000).max(needed).max(1);
    // Rounded up beyond 2^24, so that single precision cannot make it too small.
    T::from_real(<T::Real as NumCast>::from(size + (size >> 23)).unwrap_or(num_traits::one()))
}

/// Runs `compute` on `work` unless this is a query, and leaves the best size in `work`.
#[inline]
pub unsafe fn with_workspace<T: Scalar>(
    call: &Call,
    work: *mut T,
    lwork: i64,
    [needed, best]: [usize; 2],
    compute: impl FnOnce(&mut [T]) -> Checked<Info>,
) -> Checked<Info> {
    let needed = needed.max(1);
    if call.abi.is_high_level {
        return with_own(needed, compute);
    }
    if work.is_null() {
        return Err(Fault { name: "work", value: 0, rule: Rule::NotNull });
    }
    let info = match lwork {
        // The program may use the answer for another routine, so it gets its own library's. That is
        // never too little for vitrum.
        -1 if !tap::is_rerouted() => Info(0),
        _ => {
            // A program that passes a huge length only means that there is plenty.
            let len = at_least("lwork", lwork, needed)?.min(isize::MAX as usize / size_of::<T>());
            // SAFETY: the module's rule.
            compute(unsafe { array(work, len) })?
        }
    };
    // SAFETY: the module's rule.
    unsafe { work.write(workspace_size(needed, best)) };
    Ok(info)
}

/// LAPACKE's `info` for a workspace that could not be had.
pub const NO_MEMORY: i64 = -1010;

/// For the names of LAPACKE that take no `work`.
fn with_own<T: Scalar>(
    len: usize,
    compute: impl FnOnce(&mut [T]) -> Checked<Info>,
) -> Checked<Info> {
    let (mut small, mut large) = ([T::zero(); 32], Vec::new());
    if len > small.len() {
        if large.try_reserve_exact(len).is_err() {
            return Ok(Info(NO_MEMORY));
        }
        large.resize(len, T::zero());
    }
    compute(small.get_mut(..len).unwrap_or(&mut large))
}

/// Runs `compute` on a `work` that has `len` elements and no `lwork`.
pub unsafe fn with_array<T: Scalar>(
    call: &Call,
    work: *mut T,
    len: usize,
    compute: impl FnOnce(&mut [T]) -> Checked<Info>,
) -> Checked<Info> {
    if call.abi.is_high_level {
        return with_own(len, compute);
    }
    // SAFETY: the module's rule.
    compute(unsafe { array(work, len) })
}

/// The `info` of a driver that has no result, where the routine's own for that is `usual`.
pub fn failed(call: &Call, failure: Failure, usual: usize) -> Info {
    Info(if failure == Failure::NoMemory && call.abi.layout().is_some() {
        NO_MEMORY
    } else {
        usual as i64
    })
}

/// The caller's integers, which may be null if there are none.
#[inline]
pub unsafe fn integers_mut<'a>(call: &Call, start: *mut (), len: usize) -> PivotsMut<'a> {
    // SAFETY: passed on.
    unsafe {
        if call.abi.wide {
            array::<i64>(start.cast(), len).into()
        } else {
            array::<i32>(start.cast(), len).into()
        }
    }
}

/// Integers that other threads may be reading too.
#[inline]
pub unsafe fn integers<'a>(call: &Call, start: *mut (), len: usize) -> Pivots<'a> {
    // SAFETY: the module's rule.
    unsafe {
        match call.abi.wide {
            _ if len == 0 => <&[i32]>::default().into(),
            true => slice::from_raw_parts(start.cast::<i64>(), len).into(),
            false => slice::from_raw_parts(start.cast::<i32>(), len).into(),
        }
    }
}

/// A driver's working arrays. Those after `work` have a length only in some routines.
pub struct Arrays<T: Scalar> {
    pub work: (*mut T, i64),
    pub rwork: (*mut T::Real, Option<i64>),
    pub iwork: (*mut (), Option<i64>),
}

impl<T: Scalar> Arrays<T> {
    pub fn new(work: *mut T, lwork: i64) -> Self {
        Self { work: (work, lwork), rwork: (null_mut(), None), iwork: (null_mut(), None) }
    }

    pub fn reals(self, rwork: *mut T::Real, lrwork: impl Into<Option<i64>>) -> Self {
        Self { rwork: (rwork, lrwork.into()), ..self }
    }

    pub fn integers(self, iwork: *mut (), liwork: impl Into<Option<i64>>) -> Self {
        Self { iwork: (iwork, liwork.into()), ..self }
    }

    /// As [`with_workspace`], given the least length of each array and the best of `work`.
    pub unsafe fn lend(
        &self,
        call: &Call,
        [scalars, reals, integers]: [usize; 3],
        best: usize,
        compute: impl FnOnce(Work<T>) -> Checked<Info>,
    ) -> Checked<Info> {
        if call.abi.is_high_level {
            return compute(Work::default());
        }
        let Self { work: (work, lwork), rwork: (rwork, lrwork), iwork: (iwork, liwork) } = *self;
        let others = [("lrwork", lrwork, reals.max(1)), ("liwork", liwork, integers.max(1))];
        let is_query = others.iter().any(|it| it.1 == Some(-1));
        // SAFETY: the module's rule.
        unsafe {
            let lwork = if is_query { -1 } else { lwork };
            let info = with_workspace(call, work, lwork, [scalars, best], |scalars| {
                for (name, length, least) in others {
                    length.map(|length| at_least(name, length, least)).transpose()?;
                }
                // For the smallest matrices LAPACK asks for less than it takes to do without other memory.
                let mut spare = [T::zero(); 8];
                let scalars = if scalars.len() < spare.len() { &mut spare } else { scalars };
                compute(Work {
                    scalars,
                    reals: array(rwork, if rwork.is_null() { 0 } else { reals }),
                })
            })?;
            if lrwork.is_some() && !rwork.is_null() {
                rwork.write(workspace_size(reals, 0));
            }
            if liwork.is_some() && !iwork.is_null() {
                call.set_integer(iwork, 0, integers.max(1));
            }
            Ok(info)
        }
    }
}

/// Refuses a null among the arrays that a call uses, unless its `size` is zero.
pub fn require_arrays(
    size: usize,
    arrays: impl IntoIterator<Item = (&'static str, Option<*mut ()>)>,
) -> Checked {
    match arrays.into_iter().find(|it| size > 0 && it.1.is_some_and(<*mut ()>::is_null)) {
        Some((name, _)) => Err(Fault { name, value: 0, rule: Rule::NotNull }),
        None => Ok(()),
    }
}
