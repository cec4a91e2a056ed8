//! Tells whether a spectrum of several dimensions is that of a real signal.
//!
//! At the ends of its halved axis it has both a bin and that bin's mirror image. If those are not conjugates, the
//! inverse is not defined, and what oneMKL makes of it depends on the sizes. Such a call has to stay there.

use vitrum_routines::Element;
use vitrum_routines::transform::Axis;

use super::descriptor::MAX_RANK;

/// What rounding may leave between the mirror images, in epsilons of their size. A forward transform leaves about 2.
const TOLERANCE: f64 = 32.0;

/// The layout of a real inverse's input.
#[derive(Clone, Copy)]
pub struct Spectrum {
    /// The signal's lengths and the spectrum's strides in bytes, from the batch inwards.
    axes: [(isize, isize); MAX_RANK + 1],
    rank: usize,
    is_single: bool,
}

impl Spectrum {
    /// The first axis is the batch.
    pub fn new(signal: Element, given: &[Axis]) -> Self {
        let (mut axes, bin) = ([(1, 0); MAX_RANK + 1], 2 * signal.real_bytes as isize);
        for (to, axis) in axes.iter_mut().zip(given) {
            *to = (axis.length as isize, (axis.strides[0] as isize).wrapping_mul(bin));
        }
        Self { axes, rank: given.len() - 1, is_single: !signal.is_double() }
    }

    /// # Safety
    /// The array has this layout.
    pub unsafe fn is_symmetric(&self, start: *const u8) -> bool {
        let ((count, distance), (last, stride)) = (self.axes[0], self.axes[self.rank]);
        let epsilon = if self.is_single { f32::EPSILON.into() } else { f64::EPSILON };
        (0..count).all(|index| {
            let (mut sums, start) = ([0.0; 2], start.wrapping_offset(index * distance));
            for end in [0, last / 2].into_iter().take(if last % 2 == 0 { 2 } else { 1 }) {
                // SAFETY: passed on.
                unsafe { self.add_up(1, [start.offset(end * stride); 2], &mut sums) };
            }
            sums[0] / (TOLERANCE * epsilon) <= sums[1]
        })
    }

    /// Adds how far the bins from `axis` inwards are from their images' conjugates, and how large they are.
    unsafe fn add_up(&self, axis: usize, places: [*const u8; 2], sums: &mut [f64; 2]) {
        let (length, stride) = self.axes[axis];
        for index in 0..length {
            let image = if index == 0 { 0 } else { length - index };
            // SAFETY: both are bins of the caller's array.
            unsafe {
                let places = [places[0].offset(index * stride), places[1].offset(image * stride)];
                if axis + 1 < self.rank {
                    self.add_up(axis + 1, places, sums);
                    continue;
                }
                let [bin, image] = places.map(|place| match self.is_single {
                    true => place.cast::<[f32; 2]>().read_unaligned().map(f64::from),
                    false => place.cast::<[f64; 2]>().read_unaligned(),
                });
                sums[0] += (bin[0] - image[0]).abs() + (bin[1] + image[1]).abs();
                sums[1] += bin[0].abs() + bin[1].abs();
            }
        }
    }
}
