//! Every line along one axis: cut into blocks, made contiguous, and shared among threads.
//!
//! Each line is transformed alone, so its bits do not depend on who takes it.

use std::slice;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use vitrum_base::scratch::Slot;
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::fft::{
    BLOCK_ELEMENTS, ELEMENTS_PER_THREAD, MAX_STACK_BYTES, MAX_STRIDED_LINES, MAX_TILE_BYTES,
    MIN_STRIDED_BLOCKS, STRIDED_LINES, TASKS_PER_THREAD,
};
use vitrum_base::{Target, pool, real};
use vitrum_service::get_num_threads;

use crate::array::Array;
use crate::buffer;
use crate::kernels::{Tile, Unit};
use crate::line::{Kernel, Needs};
use crate::units::Precision;

pub(crate) trait Pass: Send + Sync {
    /// A pass is short if it is one short line whose scratch fits on the stack.
    fn needs(&self) -> Needs;

    /// Returns how many threads took part, or `None` if memory ran short.
    ///
    /// # Safety
    /// The pointers are to arrays with the pass's layouts. They share no element, or else each line
    /// shares memory with its own result alone.
    unsafe fn run(&self, source: *const u8, target: *mut u8) -> Option<usize>;
}

/// One array, as seen by a pass.
struct Side {
    len: usize,
    step: isize,
    /// The strides of the other axes, in the order of [`Lines::counts`].
    strides: Vec<isize>,
    /// From one line to the next in a tile, in elements.
    pitch: usize,
    /// The room for a contiguous copy of a block; 0 if lines are used where they lie.
    tile_bytes: usize,
    /// Copies a block with vectors, where its lines lie side by side.
    unit: Option<&'static Unit>,
}

struct Lines<K> {
    kernel: K,
    /// Multiplies each result.
    factor: f64,
    source: Side,
    target: Side,
    /// The lengths of the other axes. A block is up to `width` neighbours along the first.
    counts: Vec<usize>,
    width: usize,
    blocks: usize,
    useful_threads: usize,
    /// Both tiles, then the kernel's scratch.
    buffer_bytes: usize,
}

/// How many strided lines to copy at a time. Side by side, they fill whole cache lines.
fn strided_lines(array: &Array, axis: usize) -> usize {
    let (len, least) = (array.lengths[axis], STRIDED_LINES.max(LINE_BYTES / array.element_bytes));
    let most = MAX_STRIDED_LINES
        .min(MAX_TILE_BYTES / array.element_bytes / len)
        .min(array.count() / len / MIN_STRIDED_BLOCKS);
    (most / least).max(1) * least
}

/// Makes the pass that applies `kernel` along `axis`, and multiplies by `factor`.
pub(crate) fn along<K: Kernel>(
    axis: usize,
    kernel: K,
    factor: f64,
    from: &Array,
    to: &Array,
) -> Box<dyn Pass> {
    let is_strided = |grid: &Array| grid.lengths[axis] > 1 && grid.strides[axis] != 1;
    let copied = if is_strided(from) { from } else { to };
    let mut others = copied.inner_first();
    others.retain(|&other| other != axis);
    // A lone line counts as one of a loop.
    let mut counts: Vec<_> = others.iter().map(|&other| from.lengths[other]).collect();
    counts.resize(others.len().max(1), 1);

    let least = if is_strided(copied) { strided_lines(copied, axis) } else { 1 };
    let width = (BLOCK_ELEMENTS / from.lengths[axis]).max(least).min(counts[0]);
    let blocks = counts[0].div_ceil(width) * counts[1..].iter().product::<usize>();
    let [source, target] = [from, to].map(|grid| {
        let len = grid.lengths[axis];
        // An odd number of cache lines keeps the lines of a tile out of each other's sets.
        let per_cache_line = LINE_BYTES / grid.element_bytes;
        let pitch = if len < 8 * per_cache_line {
            len
        } else {
            (len.div_ceil(per_cache_line) | 1) * per_cache_line
        };
        let tile_bytes = if is_strided(grid) { width * pitch * grid.element_bytes } else { 0 };
        let is_adjacent = others.first().is_some_and(|&other| grid.strides[other] == 1);
        let suits = |unit: &&Unit| is_adjacent && unit.lanes <= width.min(len);
        let unit = match grid.element_bytes {
            8 => f32::units(Target::current()).find(suits),
            16 => f64::units(Target::current()).find(suits),
            _ => None,
        };
        Side {
            unit,
            len,
            pitch,
            step: grid.strides[axis],
            strides: others.iter().map(|&other| grid.strides[other]).chain([0]).collect(),
            tile_bytes: tile_bytes.next_multiple_of(LINE_BYTES),
        }
    });
    let buffer_bytes = kernel
        .needs()
        .scratch_bytes
        .saturating_add(source.tile_bytes.saturating_add(target.tile_bytes));
    let useful_threads = (from.count() / ELEMENTS_PER_THREAD).clamp(1, blocks);
    Box::new(Lines {
        kernel,
        factor,
        source,
        target,
        counts,
        width,
        blocks,
        useful_threads,
        buffer_bytes,
    })
}

struct Arrays<K: Kernel>(*const K::In, *mut K::Out);

// SAFETY: threads take different blocks, and a target's elements are distinct.
unsafe impl<K: Kernel> Sync for Arrays<K> {}

impl<K: Kernel> Pass for Lines<K> {
    fn needs(&self) -> Needs {
        let is_short =
            self.is_one_line() && self.factor == 1.0 && self.buffer_bytes <= MAX_STACK_BYTES;
        let Needs { isa, short, .. } = self.kernel.needs();
        Needs { isa, scratch_bytes: self.buffer_bytes, short: short.filter(|_| is_short) }
    }

    unsafe fn run(&self, source: *const u8, target: *mut u8) -> Option<usize> {
        let arrays = Arrays(source.cast(), target.cast());
        // A short transform takes less time than finding its block would.
        if self.is_one_line() {
            return buffer::with(Slot::Lines, self.buffer_bytes, |buffer| {
                // SAFETY: each array is one contiguous line, and the buffer is all scratch.
                unsafe { self.line(arrays.0, arrays.1, buffer) }
            });
        }
        // SAFETY: passed on.
        unsafe { self.share(&arrays) }
    }
}

impl<K: Kernel> Lines<K> {
    fn is_one_line(&self) -> bool {
        self.blocks == 1 && self.width == 1 && self.source.tile_bytes | self.target.tile_bytes == 0
    }

    /// # Safety
    /// As for [`Kernel::run`].
    #[inline(always)]
    unsafe fn line(&self, input: *const K::In, output: *mut K::Out, scratch: *mut u8) -> usize {
        // SAFETY: passed on. The kernel has then written the whole line.
        unsafe {
            let threads = self.kernel.run(input, output, scratch);
            if self.factor != 1.0 {
                let reals = self.target.len * size_of::<K::Out>() / size_of::<K::Real>();
                let (line, factor) =
                    (slice::from_raw_parts_mut(output.cast::<K::Real>(), reals), real(self.factor));
                line.iter_mut().for_each(|it| *it *= factor);
            }
            threads
        }
    }

    /// # Safety
    /// As for [`Pass::run`].
    #[inline(never)]
    unsafe fn share(&self, arrays: &Arrays<K>) -> Option<usize> {
        let threads = self.useful_threads.min(get_num_threads());
        let share = self.blocks.div_ceil(if threads == 1 { 1 } else { threads * TASKS_PER_THREAD });
        let (short_of_memory, most_on_a_line) = (AtomicBool::new(false), AtomicUsize::new(1));
        let took_part = pool::run(threads, self.blocks.div_ceil(share), &|task| {
            let done = buffer::with(Slot::Lines, self.buffer_bytes, |buffer| {
                for index in task * share..self.blocks.min((task + 1) * share) {
                    // SAFETY: the block exists, and belongs to this task alone.
                    let threads = unsafe { self.block(arrays, index, buffer) };
                    if threads > 1 {
                        most_on_a_line.fetch_max(threads, Relaxed);
                    }
                }
            });
            if done.is_none() {
                short_of_memory.store(true, Relaxed);
            }
        });
        (!short_of_memory.into_inner()).then_some(took_part.max(most_on_a_line.into_inner()))
    }

    /// Returns the most threads that took part in a line.
    ///
    /// # Safety
    /// No other thread uses block `index`, and `buffer` has `buffer_bytes` bytes.
    unsafe fn block(&self, arrays: &Arrays<K>, index: usize, buffer: *mut u8) -> usize {
        let Self { source, target, counts, width, .. } = self;
        let per_row = counts[0].div_ceil(*width);
        let (mut row, first) = (index / per_row, index % per_row * width);
        let lines = (counts[0] - first).min(*width);
        let offsets = |axis: usize, place: usize| {
            [source, target].map(|it| place as isize * it.strides[axis])
        };
        let [mut from, mut to] = offsets(0, first);
        for (axis, count) in counts.iter().enumerate().skip(1) {
            let more = offsets(axis, row % count);
            (from, to, row) = (from + more[0], to + more[1], row / count);
        }
        // SAFETY: every offset is that of an element of an array, or lies within its part of `buffer`.
        unsafe {
            let (from, to) = (arrays.0.offset(from), arrays.1.offset(to));
            let scratch = buffer.add(source.tile_bytes + target.tile_bytes);
            let (input, input_gap) = if source.tile_bytes == 0 {
                (from, source.strides[0])
            } else {
                let tile = buffer.cast::<K::In>();
                match source.by_vectors::<K::In>(lines) {
                    Some((unit, shape)) => (unit.gather)(&shape, from.cast(), buffer),
                    None => source.visit(lines, |far, near| *tile.add(near) = *from.offset(far)),
                }
                (tile.cast_const(), source.pitch as isize)
            };
            let (output, output_gap) = match target.tile_bytes {
                0 => (to, target.strides[0]),
                _ => (buffer.add(source.tile_bytes).cast(), target.pitch as isize),
            };
            let mut threads = 1;
            for line in 0..lines as isize {
                let (input, output) =
                    (input.offset(line * input_gap), output.offset(line * output_gap));
                threads = threads.max(self.line(input, output, scratch));
            }
            if target.tile_bytes != 0 {
                match target.by_vectors::<K::Out>(lines) {
                    Some((unit, shape)) => (unit.scatter)(&shape, output.cast(), to.cast()),
                    None => target.visit(lines, |far, near| *to.offset(far) = *output.add(near)),
                }
            }
            threads
        }
    }
}

impl Side {
    /// The unit that can copy so many lines, and its arguments.
    #[inline]
    fn by_vectors<T>(&self, lines: usize) -> Option<(&'static Unit, Tile)> {
        let (step, pitch) = (self.step * size_of::<T>() as isize, self.pitch * size_of::<T>());
        Some((
            self.unit.filter(|it| it.lanes <= lines)?,
            Tile { lines, len: self.len, step, pitch },
        ))
    }

    /// Gives each element's offset in the array and in the tile, going across the lines first.
    #[inline]
    fn visit(&self, lines: usize, mut copy: impl FnMut(isize, usize)) {
        let (&Self { len, pitch, step, .. }, gap) = (self, self.strides[0]);
        for element in 0..len {
            for line in 0..lines {
                copy(element as isize * step + line as isize * gap, line * pitch + element);
            }
        }
    }
}
