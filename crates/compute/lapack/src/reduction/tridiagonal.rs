//! Hermitian to tridiagonal, with one pass over the triangle for each column.
//!
//! A step needs `A v` before it can subtract `v w^H + w v^H`. So each pass applies the last step's update,
//! and forms the next product from the same registers.

use std::ops::Range;

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::spectral::{MAX_PASS_PARTS, pass_parts};
use vitrum_base::{MatMut, Run, Scalar, Workspace, WorkspaceSize, real};
use vitrum_blas::Blas;

use super::{MAX_UNIT, Parts, group_cols, reflector, walk};

pub(crate) fn workspace<T: Scalar>(n: usize) -> WorkspaceSize {
    let rows = n.next_multiple_of(MAX_UNIT);
    WorkspaceSize::slice::<T>(rows * (rows + MAX_UNIT) / 2)
        + WorkspaceSize::slice::<T>(rows * (3 + pass_parts(n * n / 2 * T::PARTS)))
}

/// Reduces the lower triangle of `a`. Unless `tau` is empty, the reflectors are left below the
/// subdiagonal. It needs [`workspace`].
#[doc(alias = "sytrd", alias = "hetrd")]
pub(crate) fn reduce<T: Blas>(
    run: &Run,
    a: MatMut<T>,
    [d, e]: [&mut [T::Real]; 2],
    tau: &mut [T],
    work: Workspace,
) {
    run.kernel(Reduction { run, a, d, e, tau, work });
}

/// The packed triangle. A group's columns take turns, a vector each, so a pass reads one stream. Each
/// starts at the top of its square on the diagonal, which is stored whole so that no lane is masked.
#[derive(Clone, Copy)]
struct Layout {
    lanes: usize,
    group: usize,
    /// The side of those squares.
    unit: usize,
    rows: usize,
}

impl Layout {
    #[inline(always)]
    fn new<T: Scalar, S: Vectors>(n: usize) -> Self {
        let (lanes, group) = (Lanes::<T, S>::COUNT, group_cols::<T>(S::MANY_REGISTERS));
        let unit = lanes.max(group);
        Self { lanes, group, unit, rows: n.next_multiple_of(unit) }
    }

    #[inline(always)]
    fn top(self, col: usize) -> usize {
        col / self.unit * self.unit
    }

    /// Where the group of `col` starts.
    #[inline(always)]
    fn start(self, col: usize) -> usize {
        let (top, first) = (self.top(col), col / self.group * self.group);
        top * (2 * self.rows + self.unit - top) / 2 + (first - top) * (self.rows - top)
    }

    /// How far the element at `row` of a column is from the one at its top.
    #[inline(always)]
    fn down(self, rows: usize) -> usize {
        rows / self.lanes * self.lanes * self.group + rows % self.lanes
    }

    #[inline(always)]
    fn column(self, col: usize) -> usize {
        self.start(col) + col % self.group * self.lanes
    }
}

struct Reduction<'a, T: Blas> {
    run: &'a Run<'a>,
    a: MatMut<'a, T>,
    d: &'a mut [T::Real],
    e: &'a mut [T::Real],
    tau: &'a mut [T],
    work: Workspace<'a>,
}

impl<T: Blas> Kernel for Reduction<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { run, mut a, d, e, tau, mut work } = self;
        let (n, lanes) = (a.rows(), Lanes::<T, S>::new(simd));
        let layout = Layout::new::<T, S>(n);
        let (rows, cols) = (layout.rows, n.next_multiple_of(layout.group));
        let packed = work.zeros::<T>(layout.start(cols));
        for col in 0..n {
            let (top, to) = (layout.top(col), &mut packed[layout.column(col)..]);
            for row in top..col {
                to[layout.down(row - top)] = a[(col, row)].conj_if(true);
            }
            to[layout.down(col - top)] = T::from_real(a[(col, col)].re());
            for row in col + 1..n {
                to[layout.down(row - top)] = a[(row, col)];
            }
        }

        // `u` and `w` are the update that the triangle has yet to get.
        let vectors = work.zeros::<T>(rows * (3 + pass_parts(n * n / 2 * T::PARTS)));
        let (mut u, rest) = vectors.split_at_mut(rows);
        let (mut v, rest) = rest.split_at_mut(rows);
        let (w, sums) = rest.split_at_mut(rows);
        for k in 0..n {
            let top = layout.top(k);
            let factors = [w[k].conj_if(true), u[k].conj_if(true)];
            let stored = lanes.vectors(&packed[layout.column(k)..]);
            let (last_u, last_w) = (lanes.vectors(&u[top..]), lanes.vectors(&w[top..]));
            for (at, v) in lanes.vectors_mut(&mut v[top..]).iter_mut().enumerate() {
                let x = lanes.multiply_sub(last_u[at], factors[0], stored[at * layout.group]);
                *v = lanes.multiply_sub(last_w[at], factors[1], x);
            }
            d[k] = v[k].re();
            if k + 1 == n {
                break;
            }
            lanes.clear_first(&mut v[top..], k + 1 - top);
            let h = reflector::make(run, lanes, &mut v[top..], k + 1 - top);
            e[k] = h.beta;
            if !tau.is_empty() {
                tau[k] = h.tau;
                a.rb_mut().col(k).part(k + 2..).copy_from(&v[k + 2..n]);
            }

            let live = (k + 1) / layout.group * layout.group..cols;
            let step = Step { u, w, v, n, live, backwards: k % 2 == 1 };
            let parts = Parts::new::<T>(run, (n - k) * (n - k) / 2);
            match parts.count {
                1 => step.pass(lanes, packed, 0, step.live.clone(), &mut sums[..rows]),
                _ => step.share(run, layout, &parts, packed, sums),
            }
            let (y, others) = sums.split_at_mut(rows);
            let top = layout.top(k + 1);
            for other in others.chunks_exact(rows).take(parts.count - 1) {
                lanes.add_scaled(T::one(), &other[top..], &mut y[top..]);
            }
            lanes.clear_first(&mut y[top..], k + 1 - top);
            let square = (h.tau * h.tau.conj_if(true)).re();
            let along_v = -square * real(0.5) * lanes.dot(&y[top..], &v[top..]).re();
            let (y, along) = (lanes.vectors(&y[top..]), lanes.vectors(&v[top..]));
            for (at, w) in lanes.vectors_mut(&mut w[top..]).iter_mut().enumerate() {
                *w = lanes.multiply_add(y[at], h.tau, lanes.times_real(along[at], along_v));
            }
            (u, v) = (v, u);
        }
    }
}

/// One pass: `A -= u w^H + w u^H`, and then `y = A v`.
struct Step<'a, T> {
    u: &'a [T],
    w: &'a [T],
    v: &'a [T],
    n: usize,
    live: Range<usize>,
    backwards: bool,
}

impl<T: Blas> Step<'_, T> {
    /// The first column of a part. The parts have equal areas.
    fn edge(&self, group: usize, part: usize, parts: usize) -> usize {
        let after = self.live.len() * self.live.len() * (parts - part) / parts;
        self.live.end - after.isqrt() / group * group
    }

    #[inline(never)]
    fn share(&self, run: &Run, layout: Layout, parts: &Parts, packed: &mut [T], sums: &mut [T]) {
        let offset = |part| layout.start(self.edge(layout.group, part, parts.count));
        let (mut packed, mut sums) = (&mut packed[offset(0)..], sums);
        let shares = (0..parts.threads).map(|thread| {
            let own = parts.of_thread(thread);
            let packed = packed.split_off_mut(..offset(own.end) - offset(own.start));
            let sums = sums.split_off_mut(..own.len() * layout.rows);
            let (packed, sums) = packed.zip(sums).expect("the parts lie within the arrays");
            Share { step: self, own, parts: parts.count, packed, sums }
        });
        run.share_up_to::<MAX_PASS_PARTS, _>(parts.threads, shares, |run, share| run.kernel(share));
    }

    /// Does `cols`, which are in `packed` if that starts `skipped` elements into the triangle.
    #[inline(always)]
    fn pass<S: Vectors>(
        &self,
        lanes: Lanes<T, S>,
        packed: &mut [T],
        skipped: usize,
        cols: Range<usize>,
        y: &mut [T],
    ) {
        let layout = Layout::new::<T, S>(self.n);
        let (group, zero) = (layout.group, Lanes::<T, S>::zero());
        y[layout.top(self.live.start)..].fill(T::zero());
        for step in 0..cols.len() / group {
            let first = cols.start + group * walk(step, cols.len() / group, self.backwards);
            let top = layout.top(first);
            let elements =
                &mut packed[layout.start(first) - skipped..][..(layout.rows - top) * group];
            let (mut factors, mut across) = ([[T::zero(); 3]; 4], [[zero; 2]; 4]);
            for col in 0..group {
                let at = first + col;
                factors[col] = [-self.w[at].conj_if(true), -self.u[at].conj_if(true), self.v[at]];
            }
            let len = (layout.rows - top) / layout.lanes;
            let (u, w) =
                (&lanes.vectors(&self.u[top..])[..len], &lanes.vectors(&self.w[top..])[..len]);
            let (v, sums) = (
                &lanes.vectors(&self.v[top..])[..len],
                &mut lanes.vectors_mut(&mut y[top..])[..len],
            );
            let elements = lanes.vectors_mut(elements);
            for at in 0..len {
                let (row, u, w) = (&mut elements[at * group..][..group], u[at], w[at]);
                // The square on the diagonal has both its triangles, so it counts only once.
                let (v, mut sum) =
                    (if at < layout.unit / layout.lanes { zero } else { v[at] }, sums[at]);
                for col in 0..group {
                    let [by_u, by_w, by_v] = factors[col];
                    let x = lanes.multiply_add(w, by_w, lanes.multiply_add(u, by_u, row[col]));
                    (row[col], sum) = (x, lanes.multiply_add(x, by_v, sum));
                    across[col] = lanes.add_to_dot(v, x, across[col]);
                }
                sums[at] = sum;
            }
            if top + layout.unit < layout.rows {
                let y = &mut y[first..][..group];
                for col in 0..group {
                    y[col] += lanes.total(across[col]).conj_if(true);
                }
            }
        }
    }
}

/// One thread's parts of a pass.
struct Share<'a, T> {
    step: &'a Step<'a, T>,
    own: Range<usize>,
    parts: usize,
    packed: &'a mut [T],
    sums: &'a mut [T],
}

impl<T: Blas> Kernel for Share<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { step, own, parts, packed, sums } = self;
        let layout = Layout::new::<T, S>(step.n);
        let edge = |part| step.edge(layout.group, own.start + part, parts);
        for part in (0..own.len()).map(|at| walk(at, own.len(), step.backwards)) {
            let y = &mut sums[part * layout.rows..][..layout.rows];
            let skipped = layout.start(edge(0));
            step.pass(Lanes::new(simd), packed, skipped, edge(part)..edge(part + 1), y);
        }
    }
}
