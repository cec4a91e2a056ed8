//! Where the elements of an array of any rank lie. Strides may be negative.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub lengths: Vec<usize>,
    pub strides: Vec<isize>,
    pub element_bytes: usize,
}

impl Array {
    /// One of the same shape with no gaps, whose axes are in the same order in memory.
    pub fn packed(&self) -> Self {
        let (mut strides, mut span) = (self.strides.clone(), 1);
        for axis in self.inner_first() {
            strides[axis] = span;
            span = span.saturating_mul(self.lengths[axis] as isize);
        }
        Self { strides, ..self.clone() }
    }

    pub fn count(&self) -> usize {
        self.lengths.iter().fold(1, |all, &len| all.saturating_mul(len))
    }

    /// The axes that have more than one element.
    pub fn inner_first(&self) -> Vec<usize> {
        let mut axes: Vec<_> = (0..self.lengths.len()).filter(|&it| self.lengths[it] > 1).collect();
        axes.sort_by_key(|&axis| self.strides[axis].unsigned_abs());
        axes
    }

    /// The bytes that it ranges over, from its first element, unless they are too many to address.
    pub fn reach(&self) -> Option<Range<isize>> {
        let element = self.element_bytes as isize;
        let mut ends = [0, element];
        for (&len, stride) in self.lengths.iter().zip(&self.strides) {
            let last = stride.checked_mul(len as isize - 1)?.checked_mul(element)?;
            let end = &mut ends[usize::from(last > 0)];
            *end = end.checked_add(last)?;
        }
        isize::try_from(self.count()).ok()?.checked_mul(element)?;
        ends[1].checked_sub(ends[0]).map(|_| ends[0]..ends[1])
    }

    /// Whether each step passes all the elements that the smaller ones reach.
    pub fn has_distinct_elements(&self) -> bool {
        let mut span = 1;
        self.inner_first().into_iter().all(|axis| {
            let (stride, reached) = (self.strides[axis].unsigned_abs(), span);
            span += stride * (self.lengths[axis] - 1);
            stride >= reached
        })
    }

    /// Copies its elements to the same places in another array.
    ///
    /// # Safety
    /// Both have this layout, and they are apart.
    pub unsafe fn copy(&self, from: *const u8, to: *mut u8) {
        // SAFETY: passed on.
        unsafe { self.copy_from_axis(0, from, to) }
    }

    unsafe fn copy_from_axis(&self, axis: usize, from: *const u8, to: *mut u8) {
        // SAFETY: every offset is that of an element.
        unsafe {
            match (&self.lengths[axis..], &self.strides[axis..]) {
                ([], _) => to.copy_from_nonoverlapping(from, self.element_bytes),
                ([len], [1]) => to.copy_from_nonoverlapping(from, len * self.element_bytes),
                (lengths, strides) => (0..lengths[0] as isize).for_each(|index| {
                    let offset = index * strides[0] * self.element_bytes as isize;
                    self.copy_from_axis(axis + 1, from.offset(offset), to.offset(offset));
                }),
            }
        }
    }
}
