//! Copies an array between two layouts in the host's memory.

use std::ptr;

use crate::shape::Shape;

/// Few enough that a block's cache lines stay in L1 on both sides, however it is transposed.
const BLOCK_ELEMENTS: usize = 256;

#[derive(Clone, Copy)]
struct Axis {
    len: usize,
    from: isize,
    to: isize,
}

/// Copies each element. Strides are in bytes, may be negative or zero, and need no alignment.
///
/// # Safety
/// Every element of `from` is readable and every one of `to` writable, and they do not overlap.
pub unsafe fn copy(shape: &Shape, from: (*const u8, &[i64]), to: (*mut u8, &[i64])) {
    if shape.bytes == 0 {
        return;
    }
    let axes = shape.dims.iter().zip(from.1).zip(to.1).filter(|((len, _), _)| **len > 1);
    let mut axes: Vec<_> = axes
        .map(|((&len, &from), &to)| Axis {
            len: len as usize,
            from: from as isize,
            to: to as isize,
        })
        .collect();
    axes.sort_by_key(|axis| std::cmp::Reverse(axis.to));
    // What is contiguous on both sides is one long element.
    let mut run = shape.stored_as.bytes();
    while let Some(axis) = axes.pop_if(|it| [it.from, it.to] == [run as isize; 2]) {
        run *= axis.len;
    }
    // SAFETY: the axes reach the same elements as the caller's strides.
    unsafe { in_blocks(&mut axes, run, from.0, to.0) }
}

/// Halves the longest axis until the block is small.
unsafe fn in_blocks(axes: &mut [Axis], run: usize, from: *const u8, to: *mut u8) {
    let elements: usize = axes.iter().map(|axis| axis.len).product();
    let longest = (0..axes.len()).max_by_key(|&index| axes[index].len);
    // SAFETY: each half, and each element, is within the whole.
    unsafe {
        let Some(index) = longest.filter(|_| elements > BLOCK_ELEMENTS) else {
            return one_by_one(axes, run, from, to);
        };
        let whole = axes[index];
        let half = whole.len / 2;
        axes[index].len = half;
        in_blocks(axes, run, from, to);
        axes[index].len = whole.len - half;
        let half = half as isize;
        in_blocks(axes, run, from.offset(half * whole.from), to.offset(half * whole.to));
        axes[index] = whole;
    }
}

unsafe fn one_by_one(axes: &[Axis], run: usize, from: *const u8, to: *mut u8) {
    #[inline(always)]
    unsafe fn along(axis: Axis, from: *const u8, to: *mut u8, each: impl Fn(*const u8, *mut u8)) {
        for index in 0..axis.len as isize {
            // SAFETY: the index is on the axis.
            unsafe { each(from.offset(index * axis.from), to.offset(index * axis.to)) };
        }
    }
    // SAFETY: the caller vouches for each element.
    unsafe {
        let bytes = |len| move |from, to| ptr::copy_nonoverlapping(from, to, len);
        match (axes, run) {
            ([], _) => bytes(run)(from, to),
            // A constant length becomes one load and one store.
            (&[axis], 1) => along(axis, from, to, bytes(1)),
            (&[axis], 2) => along(axis, from, to, bytes(2)),
            (&[axis], 4) => along(axis, from, to, bytes(4)),
            (&[axis], 8) => along(axis, from, to, bytes(8)),
            (&[axis, ref rest @ ..], _) => {
                along(axis, from, to, |from, to| one_by_one(rest, run, from, to));
            }
        }
    }
}
