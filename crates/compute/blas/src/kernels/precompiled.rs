//! Vector kernels in Rust, for CPUs that have no generator and hosts that refuse executable memory.
//!
//! They take the same arguments as generated kernels, and cover any tile with a few fixed ones.
//! Closures are avoided, as they would not be compiled with the level's instructions.
#![allow(clippy::needless_range_loop, reason = "fixed index loops unroll into registers")]

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};
use vitrum_base::simd::{VectorTask, Vectors};
use vitrum_base::{Matrix, Real};
use vitrum_jit::{ALayout, Args, BLayout, Form, Scalars};

/// Its `run` has the safety rules of [`super::run`].
pub(super) struct Tiles<'a, T> {
    pub form: Form,
    pub cols: usize,
    pub args: &'a Args<T>,
}

/// One tile, or the part of it from some row and column on.
#[derive(Clone, Copy)]
struct Tile<T> {
    a: Matrix<T>,
    b: Matrix<T>,
    c: Matrix<T>,
    depth: usize,
    scalars: Scalars<T>,
}

impl<T: Real> VectorTask for Tiles<'_, T> {
    type Output = ();

    #[inline(always)]
    unsafe fn run<S: Vectors>(self, simd: S) {
        let Self { form, cols, args } = self;
        let elements = |bytes: isize| bytes / size_of::<T>() as isize;
        let columns = |start, stride| Matrix::column_major(start, elements(stride) as usize);
        let (a, b) = (columns(args.a, args.a_stride), columns(args.b, args.b_stride));
        let mut tile = Tile {
            a: if form == Form::Dot { a.transposed() } else { a },
            b: if matches!(form, Form::Outer(_, BLayout::Rows)) { b.transposed() } else { b },
            c: Matrix {
                row_stride: elements(args.c_row_stride),
                ..columns(args.c, args.c_col_stride)
            },
            depth: args.depth,
            scalars: args.scalars,
        };
        for _ in 0..args.tiles {
            // SAFETY: the caller vouches for `args.tiles` tiles of this size.
            unsafe {
                if form == Form::Dot {
                    tile.dot(simd, args.rows, cols);
                } else if S::MANY_REGISTERS {
                    tile.outer::<S, 4, 6>(simd, args.rows, cols);
                } else {
                    tile.outer::<S, 2, 6>(simd, args.rows, cols);
                }
            }
            tile.c = tile.c.from(args.rows, 0);
            tile.a = match form {
                Form::Outer(ALayout::Packed, _) => tile.a.from(0, args.depth),
                _ => tile.a.from(args.rows, 0),
            };
        }
    }
}

/// Reads a vector, or with `PARTIAL` only `live` elements and zeros after them.
#[inline(always)]
unsafe fn load<T: Real, S: Vectors, const PARTIAL: bool>(
    simd: S,
    from: *const T,
    live: usize,
) -> T::Vector<S> {
    // SAFETY: the caller vouches for that many initialised elements.
    unsafe {
        if PARTIAL {
            simd.load_where(!(u32::MAX << live), from)
        } else {
            from.cast::<T::Vector<S>>().read_unaligned()
        }
    }
}

// Each unsafe method needs the rows and columns that it is told of to exist in the tile.
impl<T: Real> Tile<T> {
    #[inline(always)]
    fn from(self, row: usize, col: usize) -> Self {
        Self { a: self.a.from(row, 0), b: self.b.from(0, col), c: self.c.from(row, col), ..self }
    }

    #[inline(always)]
    unsafe fn outer<S: Vectors, const VECTORS: usize, const COLS: usize>(
        self,
        simd: S,
        rows: usize,
        cols: usize,
    ) {
        let mut col = 0;
        while col < cols {
            let part = self.from(0, col);
            // SAFETY: each arm takes no more columns than are left.
            col += unsafe {
                match cols - col {
                    left if left >= COLS => part.outer_columns::<S, VECTORS, COLS>(simd, rows),
                    4.. => part.outer_columns::<S, VECTORS, 4>(simd, rows),
                    _ => part.outer_columns::<S, VECTORS, 1>(simd, rows),
                }
            };
        }
    }

    /// Returns `COLS`.
    #[inline(always)]
    unsafe fn outer_columns<S: Vectors, const VECTORS: usize, const COLS: usize>(
        self,
        simd: S,
        rows: usize,
    ) -> usize {
        let (lanes, mut row) = (simd.lanes::<T>(), 0);
        while row < rows {
            let (part, left) = (self.from(row, 0), rows - row);
            // SAFETY: each arm takes no more rows than are left.
            row += unsafe {
                if left >= VECTORS * lanes {
                    part.outer_kernel::<S, VECTORS, COLS, false>(simd, lanes)
                } else if left >= lanes {
                    part.outer_kernel::<S, 1, COLS, false>(simd, lanes)
                } else {
                    part.outer_kernel::<S, 1, COLS, true>(simd, left)
                }
            };
        }
        COLS
    }

    /// Each vector has `live` rows. Returns how many rows were done.
    #[inline(always)]
    unsafe fn outer_kernel<
        S: Vectors,
        const VECTORS: usize,
        const COLS: usize,
        const PARTIAL: bool,
    >(
        self,
        simd: S,
        live: usize,
    ) -> usize {
        let zero = T::Vector::<S>::zeroed();
        // Quiet NaN in the unused lanes raises no flag, where zero would if it met infinity.
        let mut poison = [zero];
        cast_slice_mut::<_, T>(&mut poison)[live..].fill(T::nan());
        let mut sums = [[zero; VECTORS]; COLS];
        let [alpha, beta] = self.scalars.values;
        // SAFETY: every address is that of a row and column in the tile.
        unsafe {
            for step in 0..self.depth {
                let mut a = [zero; VECTORS];
                for v in 0..VECTORS {
                    a[v] = load::<T, S, PARTIAL>(simd, self.a.at(0, step).add(v * live), live);
                    if PARTIAL {
                        a[v] = T::vector_add(simd, a[v], poison[0]);
                    }
                }
                for col in 0..COLS {
                    let b = T::splat(simd, *self.b.at(step, col));
                    for v in 0..VECTORS {
                        sums[col][v] = simd.multiply_add::<T>(a[v], b, sums[col][v]);
                    }
                }
            }
            for col in 0..COLS {
                for v in 0..VECTORS {
                    let c = self.c.at(0, col).add(v * live);
                    let mut new = T::vector_mul(simd, sums[col][v], T::splat(simd, alpha));
                    if self.scalars.reads_c {
                        let mut old = load::<T, S, PARTIAL>(simd, c, live);
                        if PARTIAL {
                            old = T::vector_add(simd, old, poison[0]);
                        }
                        new = simd.multiply_add::<T>(old, T::splat(simd, beta), new);
                    }
                    c.copy_from_nonoverlapping((&raw const new).cast(), live);
                }
            }
        }
        VECTORS * live
    }

    #[inline(always)]
    unsafe fn dot<S: Vectors>(self, simd: S, rows: usize, cols: usize) {
        let mut col = 0;
        while col < cols {
            let (part, pair) = (self.from(0, col), cols - col >= 2);
            // SAFETY: each kernel takes no more rows and columns than are left.
            unsafe {
                for row in (0..rows - rows % 4).step_by(4) {
                    if pair {
                        part.from(row, 0).dot_kernel::<S, 4, 2>(simd);
                    } else {
                        part.from(row, 0).dot_kernel::<S, 4, 1>(simd);
                    }
                }
                for row in rows - rows % 4..rows {
                    for col in 0..=usize::from(pair) {
                        part.from(row, col).dot_kernel::<S, 1, 1>(simd);
                    }
                }
            }
            col += 2;
        }
    }

    #[inline(always)]
    unsafe fn dot_kernel<S: Vectors, const ROWS: usize, const COLS: usize>(self, simd: S) {
        let lanes = simd.lanes::<T>();
        let whole = self.depth - self.depth % lanes;
        let mut sums = [[T::Vector::<S>::zeroed(); ROWS]; COLS];
        let [alpha, beta] = self.scalars.values;
        // SAFETY: the steps cover the depth exactly, and the elements of C are in the tile.
        unsafe {
            for step in (0..whole).step_by(lanes) {
                self.dot_step::<S, ROWS, COLS, false>(simd, step, &mut sums);
            }
            if whole < self.depth {
                self.dot_step::<S, ROWS, COLS, true>(simd, whole, &mut sums);
            }
            for col in 0..COLS {
                for row in 0..ROWS {
                    let (c, sum) = (self.c.at(row, col), [sums[col][row]]);
                    let new = alpha * cast_slice(&sum).iter().fold(T::zero(), |x, &y| x + y);
                    c.write(if self.scalars.reads_c { new + beta * *c } else { new });
                }
            }
        }
    }

    #[inline(always)]
    unsafe fn dot_step<S: Vectors, const ROWS: usize, const COLS: usize, const PARTIAL: bool>(
        self,
        simd: S,
        step: usize,
        sums: &mut [[T::Vector<S>; ROWS]; COLS],
    ) {
        let live = self.depth - step;
        for col in 0..COLS {
            for row in 0..ROWS {
                // SAFETY: both are contiguous along the depth, of which `live` is left.
                let (a, b) = unsafe {
                    (
                        load::<T, S, PARTIAL>(simd, self.a.at(row, 0).add(step), live),
                        load::<T, S, PARTIAL>(simd, self.b.at(0, col).add(step), live),
                    )
                };
                sums[col][row] = simd.multiply_add::<T>(a, b, sums[col][row]);
            }
        }
    }
}
