//! The loops that only real lines of odd length need. Offsets and strides are in bytes.

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;

use vitrum_base::real;

use super::Leaves;
use super::butterfly::{Butterfly, MAX_RADIX, Walk, unrolled};
use super::points::{Sink, Source, Strided, opaque};
use crate::vector::{MAX_LANES, Routine, Vector};

/// `1 - i` in every lane.
#[cfg_attr(optimised, inline(always))]
pub(super) unsafe fn conjugating<V: Vector>() -> V {
    let signs: [[V::Real; 2]; MAX_LANES] = [[real(1.0), real(-1.0)]; MAX_LANES];
    // SAFETY: the caller vouches for the ISA, and the array is as long as any vector.
    unsafe { V::load(signs.as_ptr().cast()) }
}

/// Leaves of real columns, two in each lane as the parts of a complex one. Each row gets the vectors that cover
/// its first half. `B`'s count is odd, and no less than the lanes.
pub(super) struct PairedSweep<B>(PhantomData<B>);

impl<V: Vector, B: Butterfly> Routine<V> for PairedSweep<B> {
    type Arguments = Leaves;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(leaves: &Leaves, from: *const u8, to: *mut u8) {
        let &Leaves { ref constants, stride, first: mut next, end, step, last, places, .. } =
            leaves;
        let mut results = MaybeUninit::<[V; MAX_RADIX]>::uninit();
        let results = results.as_mut_ptr().cast::<V>();
        // SAFETY: the caller vouches for the columns, the rows and the tables.
        unsafe {
            let turn = V::load(constants.turn);
            while next < end {
                let column = next.min(last);
                next += step;
                let source = Strided::<4>(from.add(column * size_of::<V::Real>()), stride);
                B::run(turn, source, Walk::ALL, results);
                unrolled!(INDEX < B::COUNT.div_ceil(2).div_ceil(V::LANES), 8 => {
                    Self::separate::<V, INDEX>(results, places.add(column), to.add(INDEX * V::BYTES));
                });
            }
        }
    }
}

impl<B: Butterfly> PairedSweep<B> {
    /// Writes vector `INDEX` of each column's row.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn separate<V: Vector, const INDEX: usize>(
        results: *mut V,
        places: *const usize,
        to: *mut u8,
    ) {
        let mut squares = MaybeUninit::<[[V; MAX_LANES]; 3]>::uninit();
        let evens = squares.as_mut_ptr().cast::<V>();
        let (odds, rows) = (evens.wrapping_add(MAX_LANES), evens.wrapping_add(2 * MAX_LANES));
        // SAFETY: the caller vouches for the results and the rows. Each square is written before it is read.
        unsafe {
            let (half, signs) = (V::splat(0.5), conjugating::<V>());
            unrolled!(LANE < V::LANES, 8 => {
                let bin = results.get(const { INDEX * V::LANES + LANE });
                let image = const { (B::COUNT - (INDEX * V::LANES + LANE) % B::COUNT) % B::COUNT };
                let image = results.get(image).mul(half.mul(signs));
                evens.put(LANE, image.add_product(bin, half));
                odds.put(LANE, image.sub_product(bin, half).mul(signs).swap());
            });
            V::transpose(evens, rows);
            unrolled!(LANE < V::LANES, 8 => rows.get(LANE).store(to.add(*places.add(2 * LANE))));
            V::transpose(odds, rows);
            unrolled!(LANE < V::LANES, 8 => rows.get(LANE).store(to.add(*places.add(2 * LANE + 1))));
        }
    }
}

/// Transforms real columns by the definition, and writes the first bins of each as a row. The lanes take
/// neighbouring bins, so nothing is transposed and any odd length will do.
#[derive(Clone, Copy)]
pub(crate) struct MatrixLeaves {
    /// The samples in a column, and the step between them.
    pub len: usize,
    pub stride: usize,
    /// The columns to do: one, or at least [`MATRIX_COLUMNS`].
    pub first: usize,
    pub end: usize,
    /// The vectors in a row.
    pub vectors: usize,
    /// A row of roots for each sample from 1 to `len / 2`.
    pub roots: *const u8,
    /// The offset of each column's row.
    pub places: *const usize,
}

/// So many columns share each load of roots. An odd count of columns is 1, or no less than this.
pub(crate) const MATRIX_COLUMNS: usize = 3;

/// The most vectors of each row that are summed at a time.
pub(crate) const fn matrix_vectors(registers: usize) -> usize {
    if registers > 16 { 6 } else { 3 }
}

pub(super) struct MatrixSweep;

impl<V: Vector> Routine<V> for MatrixSweep {
    type Arguments = MatrixLeaves;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(leaves: &MatrixLeaves, from: *const u8, to: *mut u8) {
        // SAFETY: the caller vouches for the columns, the rows and the tables.
        unsafe {
            match leaves.end - leaves.first {
                1 => Self::columns::<V, 1>(leaves, from, to),
                _ => Self::columns::<V, MATRIX_COLUMNS>(leaves, from, to),
            }
        }
    }
}

impl MatrixSweep {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn columns<V: Vector, const COLUMNS: usize>(
        leaves: &MatrixLeaves,
        from: *const u8,
        to: *mut u8,
    ) {
        let (most, mut next) = (const { matrix_vectors(V::REGISTERS) }, leaves.first);
        while next < leaves.end {
            let (column, mut done) = (next.min(leaves.end - COLUMNS), 0);
            while done < leaves.vectors {
                let count = most.min(leaves.vectors - done);
                unrolled!(COUNT < matrix_vectors(V::REGISTERS) + 1, [1 2 3 4 5 6] => if count == COUNT {
                    // SAFETY: passed on.
                    unsafe { Self::tile::<V, COLUMNS, COUNT>(leaves, column, done * V::BYTES, from, to) }
                });
                done += count;
            }
            next += COLUMNS;
        }
    }

    /// Makes `VECTORS` vectors, from `offset` on, in the rows of `COLUMNS` columns.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn tile<V: Vector, const COLUMNS: usize, const VECTORS: usize>(
        leaves: &MatrixLeaves,
        column: usize,
        offset: usize,
        from: *const u8,
        to: *mut u8,
    ) {
        let &MatrixLeaves { len, stride, vectors, roots, places, .. } = leaves;
        // SAFETY: passed on.
        unsafe {
            let first = from.cast::<V::Real>().add(column);
            let (mut low, mut high) = (first, first.wrapping_byte_add(len * stride));
            let (mut roots, signs) = (roots.add(offset), conjugating::<V>());
            let mut sums = [[V::splat(0.0); 6]; MATRIX_COLUMNS];
            for _ in 0..len / 2 {
                (low, high) = (low.byte_add(stride), high.wrapping_byte_sub(stride));
                unrolled!(C < COLUMNS, [0 1 2] => {
                    // The sum of two mirrored samples meets the cosines, and their difference the sines.
                    let pair = V::broadcast(*low.add(C)).add_product(V::broadcast(*high.add(C)), signs);
                    unrolled!(B < VECTORS, [0 1 2 3 4 5] => {
                        sums[C][B] = sums[C][B].add_product(pair, V::load(roots.add(B * V::BYTES)));
                    });
                });
                roots = opaque(roots.add(vectors * V::BYTES));
            }
            // The first sample adds to the real parts alone.
            let one = V::splat(0.5).add_product(signs, V::splat(0.5));
            unrolled!(C < COLUMNS, [0 1 2] => {
                let (sample, row) = (V::broadcast(*first.add(C)), to.add(*places.add(column + C) + offset));
                unrolled!(B < VECTORS, [0 1 2 3 4 5] => {
                    sums[C][B].add_product(sample, one).store(row.add(B * V::BYTES));
                });
            });
        }
    }
}

/// Multiplies at least one vector's worth of bins by one table, and adds their mirror images times another. The
/// arrays are apart.
pub(crate) struct MirroredProducts {
    pub factors: [*const u8; 2],
    pub bytes: usize,
}

pub(super) struct MirroredProductSweep;

impl<V: Vector> Routine<V> for MirroredProductSweep {
    type Arguments = MirroredProducts;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(
        &MirroredProducts { factors, bytes }: &MirroredProducts,
        from: *const u8,
        to: *mut u8,
    ) {
        let last = bytes - V::BYTES;
        // SAFETY: the caller vouches for `bytes` of each, and for a real number after the factors.
        unsafe {
            let signs = conjugating::<V>();
            for offset in (0..bytes).step_by(V::BYTES).map(|it| it.min(last)) {
                let own = V::load(from.add(offset)).times(factors[0].add(offset));
                let image = V::load(from.add(last - offset)).reverse().mul(signs);
                own.add(image.times(factors[1].add(offset))).store(to.add(offset));
            }
        }
    }
}

/// A real line's spectrum in an odd count of rows, of which only the first halves are there.
pub(crate) struct HalfRows {
    pub rows: usize,
    /// The bins in a whole row.
    pub len: usize,
    /// The vectors in a row's half. If there are several rows, these have no more than `len` bins.
    pub vectors: usize,
    pub scale: f64,
}

/// Writes the first half of that spectrum, scaled. The rest of each row is the mirror image of the row that is as
/// far from the end.
pub(super) struct Unfold;

impl<V: Vector> Routine<V> for Unfold {
    type Arguments = HalfRows;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(half: &HalfRows, mut from: *const u8, mut to: *mut u8) {
        let &HalfRows { rows, len, vectors, scale } = half;
        let (element, pitch) = (V::BYTES / V::LANES, vectors * V::BYTES);
        // SAFETY: the caller vouches for the rows and the bins. An image's first bin lands on that of the next
        // row, which is then written again.
        unsafe {
            let (factor, mut image) = (V::splat(scale), from.add((rows - 1) * pitch));
            let conjugate = factor.mul(conjugating());
            while from < image {
                let (end, mut offset) = (to.add((len + 1 - V::LANES) * element), pitch);
                while offset > 0 {
                    offset -= V::BYTES;
                    V::load(image.add(offset)).mul(conjugate).reverse().store(end.sub(offset));
                    V::load(from.add(offset)).mul(factor).store(to.add(offset));
                }
                (from, image, to) = (from.add(pitch), image.sub(pitch), to.add(len * element));
            }
            let bytes = len.div_ceil(2) * element;
            if bytes < V::BYTES {
                for at in (0..bytes).step_by(size_of::<V::Real>()) {
                    *to.add(at).cast() = *opaque(from.add(at)).cast::<V::Real>() * real(scale);
                }
                return;
            }
            for offset in (0..bytes).step_by(V::BYTES).map(|it| it.min(bytes - V::BYTES)) {
                V::load(from.add(offset)).mul(factor).store(to.add(offset));
            }
        }
    }
}

/// Makes a line of this odd length, scaled, from half as many bins: the sums of their parts, and then the differences
/// backwards. The first bin counts as real. The arrays are apart.
pub(super) struct Hartley;

impl<V: Vector> Routine<V> for Hartley {
    type Arguments = (usize, f64);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run(&(len, scale): &(usize, f64), from: *const u8, to: *mut u8) {
        let (half, from, to) = (len / 2, from.cast::<[V::Real; 2]>(), to.cast::<V::Real>());
        // SAFETY: the caller vouches for both arrays.
        unsafe {
            let (factor, scale) = (V::splat(scale), real::<V::Real>(scale));
            to.write((*from)[0] * scale);
            let bins = slice::from_raw_parts(from.add(1), half);
            let (sums, differences) = (to.add(1), to.add(1 + half));
            // So many bins make one vector of each kind.
            let block = 2 * V::LANES;
            if half < block {
                for (k, &[re, im]) in bins.iter().enumerate() {
                    sums.add(k).write((re + im) * scale);
                    differences.add(half - 1 - k).write((re - im) * scale);
                }
                return;
            }
            for k in (0..half).step_by(block).map(|k| k.min(half - block)) {
                let at = bins.as_ptr().add(k).cast::<u8>();
                let [re, im] = V::load(at).unzip(V::load(at.add(V::BYTES)));
                re.add(im).mul(factor).store(sums.add(k).cast());
                re.sub(im)
                    .mul(factor)
                    .reverse()
                    .swap()
                    .store(differences.add(half - block - k).cast());
            }
        }
    }
}
