//! Memory between two pages that fault when touched.

use std::ops::{Deref, DerefMut};

/// A multiple of every page size in use.
const FENCE: usize = 64 << 10;

/// A slice that begins or ends right at a guard page.
pub struct Guarded<T: 'static> {
    elements: &'static mut [T],
    mapping: (*mut libc::c_void, usize),
}

impl<T: Copy> Guarded<T> {
    /// Makes `count` copies of `fill`, against the guard after them or the one before.
    pub fn new(count: usize, fill: T, at_end: bool) -> Self {
        let bytes = count * size_of::<T>();
        let inner = bytes.max(1).next_multiple_of(FENCE);
        let (total, kind) = (inner + 2 * FENCE, libc::MAP_PRIVATE | libc::MAP_ANON);
        // SAFETY: a new mapping, whose middle is made accessible and filled before it is a slice.
        unsafe {
            let base = libc::mmap(std::ptr::null_mut(), total, libc::PROT_NONE, kind, -1, 0);
            assert_ne!(base, libc::MAP_FAILED);
            assert_eq!(
                libc::mprotect(base.add(FENCE), inner, libc::PROT_READ | libc::PROT_WRITE),
                0
            );
            let start = base.add(FENCE + if at_end { inner - bytes } else { 0 }).cast::<T>();
            (0..count).for_each(|index| start.add(index).write(fill));
            Self { elements: std::slice::from_raw_parts_mut(start, count), mapping: (base, total) }
        }
    }
}

impl<T> Deref for Guarded<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements
    }
}

impl<T> DerefMut for Guarded<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.elements
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and no borrow of it outlives `self`.
        unsafe { libc::munmap(self.mapping.0, self.mapping.1) };
    }
}
