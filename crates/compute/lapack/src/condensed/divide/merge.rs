//! Joins two solved halves.
//!
//! In the halves' bases a tridiagonal matrix is `D + z z^T`, and a bidiagonal one is D with z for the row of
//! its zero. Columns that z hardly touches are *deflated*: they are solved already. The rest are multiplied
//! by the vectors of the secular equation. This arithmetic is in f64 for every type.

use vitrum_base::tuning::spectral::secular_strip;
use vitrum_base::{MatMut, Real, Run, Workspace, blocks, pitch, real};
use vitrum_blas::{Blas, inner_gemm, level1};

use super::secular::{self, Equation, PADDING, Side};
use super::{Form, Node};
use crate::condensed::rotation::Rotation;

/// The halves of the rows in which a column may not be zero. A deflated column has neither mark.
const TOP: u8 = 1;
const BOTTOM: u8 = 2;

fn wide<R: Real>(value: R) -> f64 {
    value.to_f64().unwrap_or_default()
}

/// Leaves the node's values in `d`, in no order, and if it `needs_basis` their vectors in its bases.
pub(super) fn merge<R: Real + Blas>(run: &Run, mut node: Node<R>, needs_basis: bool) {
    let (n, [_, cut], mut work) =
        (node.d.len(), node.cut(), Workspace::new(std::mem::take(&mut node.scratch)));
    let mut columns =
        Columns { values: work.take(n), z: work.take(node.right.cols()), halves: work.take(n) };
    let (tolerance, gain) = columns.couple(run, &mut node);
    let order = work.take::<usize>(n);
    let k = columns.deflate(run, &mut node, order, tolerance, gain);
    let (values, z, halves) = (columns.values, &*columns.z, &*columns.halves);

    let (order, poles, weights) = (&order[..k], work.take::<f64>(k), work.take::<f64>(k));
    for (at, &col) in order.iter().enumerate() {
        (poles[at], weights[at]) = (values[col], z[col] * z[col]);
    }
    if node.form == Form::Bidiagonal && k > 1 {
        // The first pole is zero, and the next must be told apart from it.
        poles[1] = poles[1].max(tolerance / 2.0);
        values[order[1]] = poles[1];
    }
    let equation = Equation { form: node.form, poles, weights };
    let roots = work.take::<[f64; 2]>(k);
    secular::find_roots(run, equation, wide(R::epsilon()), roots);

    // The solved columns will take the first places, so deflated ones move out of those.
    let moves =
        || (0..k).filter(|&col| halves[col] == 0).zip((k..n).filter(|&col| halves[col] != 0));
    if needs_basis && k > 0 {
        // Each half of the rows is multiplied only by the columns that reach into it.
        let (places, mut counts) = (work.take::<usize>(k), [0; 3]);
        let marked = |marks| order.iter().filter(move |&&col| halves[col] == marks);
        let mut slots = places.iter_mut();
        for (count, marks) in counts.iter_mut().zip([TOP, TOP | BOTTOM, BOTTOM]) {
            *count = marked(marks).zip(&mut slots).map(|(&col, slot)| *slot = col).count();
        }
        let padded = k.next_multiple_of(PADDING);
        let (own_poles, exact_z) = (work.take::<f64>(padded), work.zeros::<f64>(padded));
        own_poles.fill(secular::FAR_POLE);
        for (at, &col) in places.iter().enumerate() {
            (own_poles[at], exact_z[at]) = (values[col], z[col]);
        }
        secular::fit_z(run, equation, roots, own_poles, exact_z);

        let (top_rows, spans) =
            (if node.has_vectors { cut } else { 1 }, [0..k - counts[2], counts[0]..k]);
        let strip_cols = secular_strip(n, node.has_vectors).min(k);
        let mut strip = MatMut::dense(
            work.take::<R>(pitch::<R>(padded) * strip_cols),
            pitch::<R>(padded),
            strip_cols,
        );
        let right_side = if node.form == Form::Bidiagonal { Side::Right } else { Side::Only };
        let bases = [(node.right.rb_mut(), right_side), (node.left.rb_mut(), Side::Left)];
        for (mut basis, side) in bases.into_iter().filter(|(basis, _)| basis.rows() > 0) {
            let mut work = work.rb_mut();
            let gathered = [(0..top_rows, &spans[0]), (top_rows..basis.rows(), &spans[1])].map(
                |(rows, span)| {
                    let height = if rows.len() > 1 { rows.len().next_multiple_of(16) } else { 1 };
                    let copy =
                        MatMut::dense(work.take::<R>(height * span.len()), height, span.len());
                    let (mut copy, from) = (copy.part(..rows.len(), ..), basis.rb().part(rows, ..));
                    for (to, &col) in copy.rb_mut().columns().zip(&places[span.clone()]) {
                        level1::copy(run, from.col(col), to);
                    }
                    copy
                },
            );
            for (from, to) in moves() {
                let [front, back] = basis.rb_mut().split_cols(k);
                level1::copy(run, front.rb().col(from), back.col(to - k));
            }
            for cols in blocks(k, strip_cols) {
                let mut strip = strip.rb_mut().part(..padded, ..cols.len());
                secular::vectors(
                    run,
                    side,
                    &roots[cols.clone()],
                    own_poles,
                    exact_z,
                    strip.rb_mut(),
                );
                let out = basis.rb_mut().part(.., cols).split_rows(top_rows);
                for ((out, old), span) in out.into_iter().zip(&gathered).zip(&spans) {
                    inner_gemm(
                        run,
                        R::one(),
                        old.rb(),
                        strip.rb().part(span.clone(), ..),
                        R::zero(),
                        out,
                    );
                }
            }
        }
    }
    moves().for_each(|(from, to)| values[to] = values[from]);
    roots.iter().zip(&mut *values).for_each(|(&root, value)| *value = equation.value(root));
    node.d.iter_mut().zip(values).for_each(|(d, value)| *d = real(*value));
}

/// What is known of each column.
struct Columns<'a> {
    values: &'a mut [f64],
    z: &'a mut [f64],
    halves: &'a mut [u8],
}

impl Columns<'_> {
    /// Fills itself in. Returns the size of a change that does no harm, and what an element of z has to be
    /// multiplied by to be compared with that.
    fn couple<R: Real + Blas>(&mut self, run: &Run, node: &mut Node<R>) -> (f64, f64) {
        let (n, [middle, cut]) = (node.d.len(), node.cut());
        let coupling = wide(node.e[cut - 1]);
        let factors = match node.form {
            Form::Tridiagonal => [coupling.abs().sqrt(), coupling.abs().sqrt().copysign(coupling)],
            Form::Bidiagonal => [wide(std::mem::replace(&mut node.d[middle], R::zero())), coupling],
        };
        // The whole matrix has a norm of at least 1, so no part needs a much finer tolerance.
        let mut largest = 0.125f64;
        for (col, z) in self.z.iter_mut().enumerate() {
            // The rows that meet are the first half's last and the second half's first.
            let half = usize::from(col >= cut);
            *z = factors[half]
                * wide(match node.has_vectors {
                    true => node.right[(cut - 1 + half, col)],
                    false => std::mem::replace(&mut node.right[(1 - half, col)], R::zero()),
                });
        }
        for col in 0..n {
            (self.values[col], self.halves[col]) =
                (wide(node.d[col]), if col < cut { TOP } else { BOTTOM });
            largest = largest.max(self.values[col].abs());
        }
        let tolerance = |size: f64| 4.0 * wide(R::epsilon()) * largest.max(size);
        if node.form == Form::Tridiagonal {
            return (tolerance(coupling.abs()), (2.0 * coupling.abs()).sqrt());
        }

        if node.left.rows() > 0 {
            node.left[(middle, middle)] = R::one();
        }
        // Of two null vectors, one combination stays a null vector.
        if let Some(&extra) = self.z.get(n) {
            let (Rotation { c, s }, r) = Rotation::clearing(self.z[middle], extra);
            Rotation { c: real(c), s: real(s) }.apply_to(run, node.right.rb_mut(), middle, n);
            (self.z[middle], self.halves[middle]) = (r, TOP | BOTTOM);
        }
        (tolerance(factors[0].abs().max(factors[1].abs())), 1.0)
    }

    /// Lists the columns that are left in `order`, by rising value, and returns how many there are.
    fn deflate<R: Real + Blas>(
        &mut self,
        run: &Run,
        node: &mut Node<R>,
        order: &mut [usize],
        tolerance: f64,
        gain: f64,
    ) -> usize {
        let Self { values, z, halves } = self;
        order.iter_mut().enumerate().for_each(|(at, it)| *it = at);
        // A bidiagonal matrix's zero comes first, and always stays.
        let fixed = usize::from(node.form == Form::Bidiagonal);
        if fixed == 1 {
            order.swap(0, node.cut()[0]);
            if z[order[0]].abs() <= tolerance {
                z[order[0]] = tolerance;
            }
        }
        order[fixed..].sort_unstable_by(|&x, &y| values[x].total_cmp(&values[y]));
        let mut kept = fixed;
        for at in fixed..order.len() {
            let col = order[at];
            if z[col].abs() * gain <= tolerance {
                halves[col] = 0;
                continue;
            }
            if kept > fixed {
                // If two values are close, a rotation moves all of their z into one and leaves D diagonal.
                let last = order[kept - 1];
                let (gap, square) =
                    (values[col] - values[last], z[col] * z[col] + z[last] * z[last]);
                if (gap * z[col] * z[last]).abs() <= tolerance * square {
                    let r = square.sqrt();
                    let (c, s) = (z[col] / r, z[last] / r);
                    for basis in [node.left.rb_mut(), node.right.rb_mut()] {
                        Rotation { c: real(c), s: real(s) }.apply_to(run, basis, col, last);
                    }
                    (values[last], values[col]) =
                        (values[last] + gap * s * s, values[col] - gap * s * s);
                    (z[col], halves[col], halves[last]) = (r, halves[col] | halves[last], 0);
                    kept -= 1;
                }
            }
            order[kept] = col;
            kept += 1;
        }
        kept
    }
}
