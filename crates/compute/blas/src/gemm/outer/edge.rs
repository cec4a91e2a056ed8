//! A column of tiles that the edge of a triangle of C runs through.
//!
//! A tile on the edge is computed in a copy, by the same arithmetic as any other. So it does not
//! matter to the bits where tiles begin.

use std::mem::MaybeUninit;
use std::ops::Range;

use vitrum_base::{Matrix, Real, Target, Trace, blocks};
use vitrum_jit::{ALayout, Args, BLayout, Form};

use crate::gemm::Product;
use crate::gemm::tiling::Tile;
use crate::kernels;
use crate::pack::Panel;

/// As large as the register file.
#[repr(align(64))]
struct Buffer([MaybeUninit<u8>; 32 * 64]);

pub(super) struct Edge<'a, T> {
    pub target: &'a Target,
    pub tile: Tile,
    pub packed_a: *mut T,
    pub layout: BLayout,
}

impl<T: Real> Edge<'_, T> {
    /// # Safety
    /// `p` must be at most a tile wide, with its A packed and its B in `args`.
    #[inline(never)]
    pub unsafe fn run(&self, p: &Product<T>, args: &mut Args<T>) -> Trace {
        let (lanes, mut trace) = (self.target.lanes::<T>(), Trace::default());
        let (needed, whole) = (p.kept.rows(0..p.n, p.m), p.kept.whole_rows(0..p.n, p.m));
        let needed = needed.start & !(lanes - 1)..self.target.vectors::<T>(needed.end) * lanes;
        for tile in blocks(p.m, self.tile.rows) {
            let rows = tile.start.max(needed.start)..tile.end.min(needed.end);
            if rows.is_empty() {
                continue;
            }
            // Some of a packed tile's vectors are a matrix like any other.
            let a = Panel::packed(self.packed_a, p.k, tile.clone(), lanes).to;
            let form = Form::Outer(
                if rows == tile { ALayout::Packed } else { ALayout::Strided },
                self.layout,
            );
            (args.a, args.a_stride) = (a.at(rows.start - tile.start, 0), a.col_stride_bytes());
            (args.rows, args.tiles) = (rows.len(), 1);
            // SAFETY: passed on.
            trace |= unsafe {
                if whole.start <= rows.start && rows.end <= whole.end {
                    args.c = p.c.at(rows.start, 0);
                    kernels::run(self.target, form, p.n, args)
                } else {
                    self.in_copy(&p.rows(rows), form, args)
                }
            };
        }
        trace
    }

    #[inline(always)]
    unsafe fn in_copy(&self, p: &Product<T>, form: Form, args: &mut Args<T>) -> Trace {
        let mut buffer = Buffer([MaybeUninit::uninit(); 32 * 64]);
        let copy = Matrix::column_major(buffer.0.as_mut_ptr().cast::<T>(), self.tile.rows);
        // SAFETY: a tile fits in the buffer, and only kept elements of C are touched.
        unsafe {
            let copy_kept = |from: Matrix<T>, to: Matrix<T>| {
                for col in 0..p.n {
                    let Range { start, end } = p.kept.rows(col..col + 1, p.m);
                    to.at(start, col).copy_from_nonoverlapping(from.at(start, col), end - start);
                }
            };
            if args.scalars.reads_c {
                // All ones is a quiet NaN, which raises no flag.
                copy.start.write_bytes(0xff, self.tile.rows * p.n);
                copy_kept(p.c, copy);
            }
            (args.c, args.c_col_stride) = (copy.start, copy.col_stride_bytes());
            let trace = kernels::run(self.target, form, p.n, args);
            args.c_col_stride = p.c.col_stride_bytes();
            copy_kept(copy, p.c);
            trace
        }
    }
}
