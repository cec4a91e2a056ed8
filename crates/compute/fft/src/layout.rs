//! Where the elements of a batch lie: as the caller describes it, and once it is checked.

use vitrum_service::{Result, require};

/// A caller's description of a batch, not yet checked.
#[derive(Clone, Copy, Debug)]
pub struct Layout<'a> {
    /// The signal's lengths, outermost first.
    pub lengths: &'a [usize],
    /// How many transforms one call does.
    pub batch: usize,
    /// `None` if the signals are packed in row-major order.
    pub signal: Option<Strides<'a>>,
    /// `None` if the spectra are packed in row-major order.
    pub spectrum: Option<Strides<'a>>,
}

/// Steps through one array, in its own elements.
#[derive(Clone, Copy, Debug)]
pub struct Strides<'a> {
    /// One for each length.
    pub strides: &'a [usize],
    /// From one transform of the batch to the next.
    pub distance: usize,
}

/// The batch, then three dimensions, of which the unused outer ones have length 1.
pub(crate) const AXES: usize = 4;
pub(crate) const LAST: usize = AXES - 1;

/// An array whose elements are distinct, and all within `isize::MAX` bytes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub lengths: [usize; AXES],
    pub strides: [usize; AXES],
    /// The elements from the first to the last, gaps included.
    pub span: usize,
    pub element_bytes: usize,
}

impl Grid {
    pub fn new(
        name: &str,
        lengths: [usize; AXES],
        rank: usize,
        given: Option<Strides<'_>>,
        element_bytes: usize,
    ) -> Result<Self> {
        let mut strides = [0, 0, 0, 1];
        if let Some(Strides { strides: given, distance }) = given {
            require!(given.len() == rank, "{name} strides are {given:?}, but there must be {rank}");
            strides[0] = distance;
            strides[AXES - rank..].copy_from_slice(given);
        } else {
            for axis in (0..LAST).rev() {
                strides[axis] = strides[axis + 1].saturating_mul(lengths[axis + 1]);
            }
        }
        let describe = || {
            let (sizes, steps) = (&lengths[AXES - rank..], &strides[AXES - rank..]);
            let (batch, distance) = (lengths[0], strides[0]);
            format!(
                "has lengths {sizes:?}, strides {steps:?}, batch {batch} and distance {distance}"
            )
        };

        let mut axes: [_; AXES] = std::array::from_fn(|axis| (strides[axis], lengths[axis]));
        axes.sort_unstable();
        let mut span = 1usize;
        for (stride, length) in axes.into_iter().filter(|&(_, length)| length > 1) {
            let rule = "each step must pass all the elements that smaller steps reach";
            require!(stride >= span, "{name} {}, but {rule}", describe());
            span = span.saturating_add(stride.saturating_mul(length - 1));
            let fits = span <= isize::MAX as usize / element_bytes;
            require!(fits, "{name} {}, but must fit in the address space", describe());
        }
        Ok(Self { lengths, strides, span, element_bytes })
    }

    /// Whether both put every element in the same place. A stride that is never taken may differ.
    pub fn coincides_with(&self, other: &Self) -> bool {
        (0..AXES).all(|axis| self.lengths[axis] == 1 || self.strides[axis] == other.strides[axis])
    }
}
