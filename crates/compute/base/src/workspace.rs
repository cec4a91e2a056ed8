//! Working memory for safe algorithms.
//!
//! A routine that needs some takes a [`Workspace`], which may be empty, and has a function that gives
//! its [`WorkspaceSize`]. It calls [`Workspace::grown`] with that size, and takes its arrays from the
//! result. Every array starts at a cache line, so no result depends on whose memory it is.

use std::ops::Add;

use bytemuck::{Pod, cast_slice_mut};

use crate::scratch::{Lease, Slot};
use crate::tuning::cache::LINE_BYTES;
use crate::{MatMut, pitch};

/// How much workspace some arrays take. Add the sizes of those that are held at the same time, and take
/// the `max` of those that are not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct WorkspaceSize(usize);

impl WorkspaceSize {
    /// For [`Workspace::slice`].
    #[inline]
    pub fn slice<T>(len: usize) -> Self {
        Self(len.saturating_mul(size_of::<T>()).div_ceil(LINE_BYTES).saturating_mul(LINE_BYTES))
    }

    /// For [`Workspace::matrix`].
    #[inline]
    pub fn matrix<T>(rows: usize, cols: usize) -> Self {
        Self::slice::<T>(pitch::<T>(rows).saturating_mul(cols))
    }

    #[inline]
    pub fn bytes(self) -> usize {
        self.0
    }
}

impl Add for WorkspaceSize {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// Memory that is handed out from the front. Arrays hold whatever was left there.
#[derive(Default)]
#[doc(alias = "work", alias = "lwork")]
pub struct Workspace<'a>(&'a mut [u8]);

impl<'a> Workspace<'a> {
    /// The caller's memory, from its first whole cache line on.
    #[inline]
    pub fn new<T: Pod>(memory: &'a mut [T]) -> Self {
        let bytes: &mut [u8] = cast_slice_mut(memory);
        let skipped = bytes.as_ptr().addr().wrapping_neg() % LINE_BYTES;
        Self(bytes.get_mut(skipped..).unwrap_or_default())
    }

    /// Runs `work` with this workspace if it has `size`, and otherwise with the thread's own. If memory
    /// is short it gets this one all the same, so it must have a way to finish with less.
    #[inline]
    pub fn grown<R>(self, size: WorkspaceSize, work: impl FnOnce(Workspace) -> R) -> R {
        self.grown_in(Slot::Workspace, size, work)
    }

    #[inline]
    fn grown_in<R>(self, slot: Slot, size: WorkspaceSize, work: impl FnOnce(Workspace) -> R) -> R {
        let is_short = self.0.len() < size.0;
        let mut own = is_short.then(|| Lease::new(slot, size.0)).flatten();
        let result = work(Workspace(own.as_mut().map_or(self.0, Lease::slice)));
        if let Some(own) = own {
            own.give_back();
        }
        result
    }

    /// As [`Self::grown`], but `None`, with nothing run, if `size` cannot be had. `work` can then count on
    /// its arrays, and use [`Self::take`].
    #[inline]
    pub fn if_grown<R>(self, size: WorkspaceSize, work: impl FnOnce(Workspace) -> R) -> Option<R> {
        self.if_grown_in(Slot::Workspace, size, work)
    }

    /// The same with another of the thread's buffers, for use while the usual one is taken.
    #[inline]
    pub fn if_grown_in<R>(
        self,
        slot: Slot,
        size: WorkspaceSize,
        work: impl FnOnce(Workspace) -> R,
    ) -> Option<R> {
        self.grown_in(slot, size, |grown| (grown.0.len() >= size.0).then(|| work(grown)))
    }

    /// Takes `len` elements that the size function has counted.
    #[inline]
    #[track_caller]
    pub fn take<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        self.slice(len).expect("the workspace's size counts every array")
    }

    /// The same, cleared.
    #[inline]
    #[track_caller]
    pub fn zeros<T: Pod>(&mut self, len: usize) -> &'a mut [T] {
        let elements = self.take(len);
        bytemuck::fill_zeroes(elements);
        elements
    }

    /// The same for a matrix.
    #[inline]
    #[track_caller]
    pub fn take_matrix<T: Pod>(&mut self, rows: usize, cols: usize) -> MatMut<'a, T> {
        self.matrix(rows, cols).expect("the workspace's size counts every array")
    }

    /// Lends what is left. Arrays that are taken from the result come back when it is gone.
    #[inline]
    pub fn rb_mut(&mut self) -> Workspace<'_> {
        Workspace(self.0)
    }

    /// Takes `len` elements, if they are there.
    #[inline]
    pub fn slice<T: Pod>(&mut self, len: usize) -> Option<&'a mut [T]> {
        match self.0.split_off_mut(..WorkspaceSize::slice::<T>(len).0)? {
            // The address of an empty workspace need not be aligned.
            [] => Some(&mut []),
            bytes => Some(cast_slice_mut(&mut bytes[..len * size_of::<T>()])),
        }
    }

    /// Takes a matrix whose columns are [`pitch`] apart, if it is there.
    #[inline]
    pub fn matrix<T: Pod>(&mut self, rows: usize, cols: usize) -> Option<MatMut<'a, T>> {
        let pitch = pitch::<T>(rows);
        Some(MatMut::dense(self.slice(pitch.checked_mul(cols)?)?, pitch, cols).part(..rows, ..))
    }
}
