//! Memory between two pages that fault when touched.

use std::ops::{Deref, DerefMut};

use memmap2::MmapMut;
#[cfg(windows)]
use windows_sys::Win32::System::Memory::{PAGE_NOACCESS, VirtualProtect};

/// A multiple of every page size in use.
const FENCE: usize = 64 << 10;

/// A slice that begins or ends right at a guard page.
pub struct Guarded<T: 'static> {
    elements: &'static mut [T],
    _mapping: MmapMut,
}

impl<T: Copy> Guarded<T> {
    /// Makes `count` copies of `fill`, against the guard after them or the one before.
    pub fn new(count: usize, fill: T, at_end: bool) -> Self {
        let bytes = count * size_of::<T>();
        let inner = bytes.max(1).next_multiple_of(FENCE);
        let mut mapping = MmapMut::map_anon(inner + 2 * FENCE).unwrap();
        let base = mapping.as_mut_ptr();
        // SAFETY: the mapping is new, and its middle is filled before it is a slice.
        unsafe {
            for fence in [base, base.add(FENCE + inner)] {
                #[cfg(unix)]
                assert_eq!(libc::mprotect(fence.cast(), FENCE, libc::PROT_NONE), 0);
                #[cfg(windows)]
                assert_ne!(VirtualProtect(fence.cast(), FENCE, PAGE_NOACCESS, &mut 0), 0);
            }
            let start = base.add(FENCE + if at_end { inner - bytes } else { 0 }).cast::<T>();
            (0..count).for_each(|index| start.add(index).write(fill));
            Self { elements: std::slice::from_raw_parts_mut(start, count), _mapping: mapping }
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
