//! Tall to upper bidiagonal, with one pass over the matrix for each column.
//!
//! A step reflects from the left by `A -= u y^T`, and from the right by `A -= x v^T`. `x` needs `A v`, and
//! `v` is a multiple of the row that the left reflector leaves. Each column's element of that row is known
//! as soon as the column has been read, so the same pass can add the column into the product (Howell).

use std::ops::Range;

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::spectral::{MAX_PASS_PARTS, pass_parts};
use vitrum_base::{MatMut, Run, Scalar, Workspace, WorkspaceSize};
use vitrum_blas::Blas;

use super::{MAX_UNIT, Parts, group_cols, reflector, walk};

pub(crate) fn workspace<T: Scalar>(m: usize, n: usize) -> WorkspaceSize {
    let [rows, cols] = [m, n].map(|it| it.next_multiple_of(MAX_UNIT));
    WorkspaceSize::slice::<T>(rows * cols)
        + WorkspaceSize::slice::<T>(4 * cols)
        + WorkspaceSize::slice::<T>(rows * (3 + pass_parts(m * n * T::PARTS)))
}

/// Finds `A = Q B P^T`. Unless `tau` is empty, Q's reflectors are left below the diagonal of `a` and P's
/// beyond the superdiagonal, with their factors in the two halves of `tau`. It needs [`workspace`].
#[doc(alias = "gebrd")]
pub(crate) fn reduce<T: Blas>(
    run: &Run,
    a: MatMut<T>,
    [d, e]: [&mut [T::Real]; 2],
    tau: &mut [T],
    work: Workspace,
) {
    run.kernel(Reduction { run, a, d, e, tau, work });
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
        let (m, n, lanes) = (a.rows(), a.cols(), Lanes::<T, S>::new(simd));
        let (count, group) = (Lanes::<T, S>::COUNT, group_cols::<T>(S::MANY_REGISTERS));
        let (rows, cols) = (m.next_multiple_of(count), n.next_multiple_of(group));
        // A group's columns take turns, a vector each, so a pass reads one stream.
        let place = |row: usize, col: usize| {
            col / group * group * rows + (row / count * group + col % group) * count + row % count
        };
        let packed = work.zeros::<T>(rows * cols);
        for (col, elements) in a.rb().columns().enumerate() {
            let to = &mut packed[place(0, col)..];
            for (row, element) in elements.iter().enumerate() {
                to[place(row, 0)] = element;
            }
        }

        // `last_u`, `last_y`, `x` and `last_v` are the update that the matrix has yet to get.
        let width = cols.next_multiple_of(count);
        let (ys, vs) = work.zeros::<T>(4 * width).split_at_mut(2 * width);
        let ((mut y, mut last_y), (mut v, mut last_v)) =
            (ys.split_at_mut(width), vs.split_at_mut(width));
        let (x, rest) =
            work.zeros::<T>(rows * (3 + pass_parts(m * n * T::PARTS))).split_at_mut(rows);
        let (mut u, rest) = rest.split_at_mut(rows);
        let (mut last_u, sums) = rest.split_at_mut(rows);
        for k in 0..n {
            let top = k / count * count;
            let stored = lanes.vectors(&packed[place(top, k)..]);
            let owed = [lanes.vectors(&last_u[top..]), lanes.vectors(&x[top..])];
            for (at, u) in lanes.vectors_mut(&mut u[top..]).iter_mut().enumerate() {
                let a = lanes.multiply_sub(owed[0][at], last_y[k], stored[at * group]);
                *u = lanes.multiply_sub(owed[1][at], last_v[k], a);
            }
            lanes.clear_first(&mut u[top..], k - top);
            let left = reflector::make(run, lanes, &mut u[top..], k - top);
            d[k] = left.beta;
            if !tau.is_empty() {
                tau[k] = left.tau;
                a.rb_mut().col(k).part(k + 1..).copy_from(&u[k + 1..m]);
            }
            if k + 1 == n {
                break;
            }

            let live = (k + 1) / group * group..cols;
            let step = Step { last_u, x, last_y, last_v, u, tau: left.tau.conj_if(true), k };
            let parts = Parts::new::<T>(run, (m - k) * (n - k));
            let columns = Columns {
                first: live.start,
                packed: &mut packed[live.start * rows..],
                y: &mut y[live.clone()],
                row: &mut v[live.clone()],
            };
            match parts.count {
                1 => step.pass(lanes, columns, &mut sums[..rows]),
                _ => step.share(run, group, &parts, columns, sums),
            }
            let (sum, others) = sums.split_at_mut(rows);
            for other in others.chunks_exact(rows).take(parts.count - 1) {
                lanes.add_scaled(T::one(), &other[top..], &mut sum[top..]);
            }

            let start = (k + 1) / count * count;
            for it in [&mut *y, &mut *v] {
                lanes.clear_first(&mut it[start..], k + 1 - start);
            }
            let right = reflector::make(run, lanes, &mut v[start..], k + 1 - start);
            e[k] = right.beta;
            if !tau.is_empty() {
                tau[n + k] = right.tau;
                a.rb_mut().row(k).part(k + 2..).copy_from(&v[k + 2..n]);
            }
            let scale = right.scale.unwrap_or_else(|| {
                // The row was tiny, so its products may have underflowed.
                sum[top..].fill(T::zero());
                for col in (k + 2..n).filter(|&col| !v[col].is_zero()) {
                    (top..m)
                        .for_each(|row| sum[row] += packed[place(row, col)] * v[col].conj_if(true));
                }
                T::one()
            });
            let (along_u, factor) = (lanes.dot(&v[start..], &y[start..]), right.tau.conj_if(true));
            let next = lanes.vectors(&packed[place(top, k + 1)..]);
            let (sum, along) = (lanes.vectors(&sum[top..]), lanes.vectors(&u[top..]));
            for (at, x) in lanes.vectors_mut(&mut x[top..]).iter_mut().enumerate() {
                let product = lanes.multiply_add(sum[at], scale.conj_if(true), next[at * group]);
                *x = lanes.times(lanes.multiply_sub(along[at], along_u, product), factor);
            }
            lanes.clear_first(&mut x[top..], k + 1 - top);
            (u, last_u, y, last_y, v, last_v) = (last_u, u, last_y, y, last_v, v);
        }
    }
}

/// One pass, for the step `k`.
struct Step<'a, T> {
    last_u: &'a [T],
    x: &'a [T],
    last_y: &'a [T],
    last_v: &'a [T],
    u: &'a [T],
    tau: T,
    k: usize,
}

/// Whole groups of columns, and what a pass finds for each.
struct Columns<'a, T> {
    first: usize,
    packed: &'a mut [T],
    y: &'a mut [T],
    row: &'a mut [T],
}

impl<'a, T> Columns<'a, T> {
    #[inline(always)]
    fn split_off(&mut self, cols: usize, rows: usize) -> Self {
        let front =
            |all: &mut &'a mut [T], len| all.split_off_mut(..len).expect("that many columns");
        let (packed, y) = (front(&mut self.packed, cols * rows), front(&mut self.y, cols));
        self.first += cols;
        Self { first: self.first - cols, packed, y, row: front(&mut self.row, cols) }
    }

    #[inline(always)]
    fn part(&mut self, cols: Range<usize>, rows: usize) -> Columns<'_, T> {
        let packed = &mut self.packed[cols.start * rows..cols.end * rows];
        let (y, row) = (&mut self.y[cols.clone()], &mut self.row[cols.clone()]);
        Columns { first: self.first + cols.start, packed, y, row }
    }
}

impl<T: Blas> Step<'_, T> {
    #[inline(never)]
    fn share(
        &self,
        run: &Run,
        group: usize,
        parts: &Parts,
        mut all: Columns<T>,
        mut sums: &mut [T],
    ) {
        let (groups, rows) = (all.y.len() / group, self.u.len());
        let edge = |part| part * groups / parts.count * group;
        let shares = (0..parts.threads).map(|thread| {
            let own = parts.of_thread(thread);
            let columns = all.split_off(edge(own.end) - edge(own.start), rows);
            let sums = sums.split_off_mut(..own.len() * rows).expect("a sum for each part");
            Share { step: self, own, edge: &edge, columns, sums }
        });
        run.share_up_to::<MAX_PASS_PARTS, _>(parts.threads, shares, |run, share| run.kernel(share));
    }

    /// Leaves in `sum` the columns after `k + 1`, each times the conjugate of its element of the row.
    #[inline(always)]
    fn pass<S: Vectors>(&self, lanes: Lanes<T, S>, columns: Columns<T>, sum: &mut [T]) {
        let (count, group) = (Lanes::<T, S>::COUNT, group_cols::<T>(S::MANY_REGISTERS));
        let (rows, top, groups) = (self.u.len(), self.k / count * count, columns.y.len() / group);
        sum[top..].fill(T::zero());
        let len = (rows - top) / count;
        let (sum, u) =
            (&mut lanes.vectors_mut(&mut sum[top..])[..len], &lanes.vectors(&self.u[top..])[..len]);
        let (last_u, x) =
            (&lanes.vectors(&self.last_u[top..])[..len], &lanes.vectors(&self.x[top..])[..len]);
        for step in 0..groups {
            let at = group * walk(step, groups, self.k % 2 == 1);
            let elements = &mut columns.packed[at * rows + top * group..(at + group) * rows];
            let (mut factors, mut dots) = ([[T::zero(); 2]; 4], [[Lanes::<T, S>::zero(); 2]; 4]);
            for col in 0..group {
                let place = columns.first + at + col;
                factors[col] = [-self.last_y[place], -self.last_v[place]];
            }
            let vectors = lanes.vectors_mut(elements);
            for index in 0..len {
                let (row, last_u, x, u) =
                    (&mut vectors[index * group..][..group], last_u[index], x[index], u[index]);
                for col in 0..group {
                    let [by_u, by_x] = factors[col];
                    row[col] =
                        lanes.multiply_add(x, by_x, lanes.multiply_add(last_u, by_u, row[col]));
                    dots[col] = lanes.add_to_dot(u, row[col], dots[col]);
                }
            }
            let mut weights = [T::zero(); 4];
            for col in 0..group {
                let y = self.tau * lanes.total(dots[col]);
                let element = elements[col * count + self.k - top] - y;
                (columns.y[at + col], columns.row[at + col]) = (y, element);
                if columns.first + at + col > self.k + 1 {
                    weights[col] = element.conj_if(true);
                }
            }
            let vectors = lanes.vectors(elements);
            for index in 0..len {
                let (row, mut total) = (&vectors[index * group..][..group], sum[index]);
                for col in 0..group {
                    total = lanes.multiply_add(row[col], weights[col], total);
                }
                sum[index] = total;
            }
        }
    }
}

/// One thread's parts of a pass.
struct Share<'a, T> {
    step: &'a Step<'a, T>,
    own: Range<usize>,
    /// A part's first column, among those of the whole pass.
    edge: &'a (dyn Fn(usize) -> usize + Sync),
    columns: Columns<'a, T>,
    sums: &'a mut [T],
}

impl<T: Blas> Kernel for Share<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) {
        let Self { step, own, edge, mut columns, sums } = self;
        let (rows, edge) = (step.u.len(), |part| edge(own.start + part) - edge(own.start));
        for part in (0..own.len()).map(|at| walk(at, own.len(), step.k % 2 == 1)) {
            let columns = columns.part(edge(part)..edge(part + 1), rows);
            step.pass(Lanes::new(simd), columns, &mut sums[part * rows..][..rows]);
        }
    }
}
