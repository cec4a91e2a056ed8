//! Constants that a plan computes once.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};

use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_service::{Error, Result, Status};

/// A slice that starts at a cache line and never moves. One more element may be read after it.
pub(crate) struct Table<T> {
    elements: Vec<T>,
    start: usize,
}

thread_local!(static BYTES_MADE: Cell<usize> = const { Cell::new(0) });

/// Also returns the size of all the tables that `plan` makes.
pub(crate) fn counting_bytes<R>(plan: impl FnOnce() -> R) -> (R, usize) {
    BYTES_MADE.set(0);
    (plan(), BYTES_MADE.get())
}

pub(crate) fn no_memory() -> Error {
    Error::new(Status::OutOfMemory, "there is no memory for the tables of these lengths")
}

impl<T: Copy + Default> Table<T> {
    /// The first `len` of `values`, and zeros if they are fewer.
    pub fn new(len: usize, values: impl IntoIterator<Item = T>) -> Result<Self> {
        let (mut elements, spare) = (Vec::<T>::new(), LINE_BYTES / size_of::<T>());
        elements.try_reserve_exact(len.saturating_add(spare + 1)).map_err(|_| no_memory())?;
        let start = elements.as_ptr().addr().wrapping_neg() % LINE_BYTES / size_of::<T>();
        elements.resize(start, T::default());
        values.into_iter().take(len).for_each(|value| elements.push(value));
        elements.resize(start + len + 1, T::default());
        BYTES_MADE.set(BYTES_MADE.get().saturating_add(size_of_val(&*elements)));
        Ok(Self { elements, start })
    }

    /// For kernels, which may read the spare element.
    pub fn address(&self) -> *const T {
        self.elements[self.start..].as_ptr()
    }
}

impl<T> Deref for Table<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.elements[self.start..self.elements.len() - 1]
    }
}

impl<T> DerefMut for Table<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let end = self.elements.len() - 1;
        &mut self.elements[self.start..end]
    }
}
