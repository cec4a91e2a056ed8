//! The factorization, by panels that look left: a column is brought up to date only when it is wanted.

use num_traits::{Float, Zero};
use vitrum_base::tuning::cache::LINE_BYTES;
use vitrum_base::tuning::general::{MAX_SCALAR_INDEFINITE_ROWS, indefinite_panel_cols};
use vitrum_base::{MatMut, Run, Scalar, VecMut, VecRef, Workspace, WorkspaceSize, real};
use vitrum_blas::{BadPivot, Blas, PivotsMut, level1, triangle_update};

use super::{Half, Pair, Step};
use crate::columns::subtract_product;
use crate::{Outcome, Work};

/// `(1 + sqrt(17)) / 8`, at which two single steps and one pair let elements grow by the same bound.
const THRESHOLD: f64 = 0.640_388_203_202_207_6;

pub(crate) fn factor<T: Blas>(
    run: &Run,
    a: MatMut<T>,
    half: Half,
    pivots: PivotsMut,
    mut work: Work<T>,
) -> Outcome {
    let n = a.rows();
    assert!(a.cols() == n && pivots.rb().steps() == n, "the sizes do not match");
    let mut state = State { run, a: half.view(a), half, pivots, done: 0, outcome: Ok(()) };
    if n > MAX_SCALAR_INDEFINITE_ROWS {
        // The last pivot of a panel may be a pair.
        let cols = indefinite_panel_cols(n) + 1;
        let size = WorkspaceSize::matrix::<T>(n.next_multiple_of(unit::<T>()), 2 * cols);
        work.workspace().if_grown(size, |work| state.by_panels(cols, work));
    }
    while state.done < n {
        state.by_elements();
    }
    state.outcome
}

/// A panel's rows are padded with zeros to multiples of this at both ends, so that products take whole vectors.
const fn unit<T>() -> usize {
    LINE_BYTES / size_of::<T>()
}

struct State<'a, 'b, 'c, T> {
    run: &'a Run<'a>,
    a: MatMut<'b, T>,
    half: Half,
    pivots: PivotsMut<'c>,
    done: usize,
    outcome: Outcome,
}

/// The place and the size of the largest element. Of equals it is the caller's first, as in the reference.
fn largest<T: Blas>(run: &Run, half: Half, x: VecRef<T>) -> (usize, T::Real) {
    if x.is_empty() {
        return (0, T::Real::zero());
    }
    let place = half.place(level1::largest(run, half.rows(x.into_column()).col(0)), x.len());
    (place, x.at(place).abs1())
}

/// The same for a slice, which is faster searched from its start.
fn largest_in<T: Blas>(run: &Run, half: Half, x: &[T]) -> (usize, T::Real) {
    let (place, size) = largest(run, Half(vitrum_base::Triangle::Lower, half.1), VecRef::new(x));
    let last = || x.iter().rposition(|it| it.abs1() == size);
    (half.is_mirrored().then(last).flatten().unwrap_or(place), size)
}

impl<T: Blas> State<'_, '_, '_, T> {
    /// Records the next step, given its diagonal element and the place and size of the largest below that.
    /// `rival` gives the diagonal element of that row, and the size of its largest other one. `None` if the
    /// column is zero or NaN, so that there is nothing to eliminate with.
    fn choose(
        &mut self,
        diagonal: T,
        (place, below): (usize, T::Real),
        rival: impl FnOnce(&mut Self, usize) -> (T, T::Real),
    ) -> Option<Step> {
        let (first, threshold) = (self.done, real::<T::Real>(THRESHOLD));
        let (size, mut step) = (diagonal.abs1(), Step { first, rows: 1, other: first });
        let is_usable = !(size.is_nan() || size.is_zero() && below.is_zero());
        if !is_usable {
            self.outcome = self.outcome.and(Err(BadPivot(self.half.place(first, self.a.rows()))));
        } else if size < threshold * below {
            let other = first + 1 + place;
            let (diagonal, across) = rival(self, other);
            if size.is_zero() || size < threshold * below * below.over(across.max(below)) {
                let rows = if diagonal.abs1() >= threshold * across.max(below) { 1 } else { 2 };
                step = Step { first, rows, other };
            }
        }
        self.half.store(&mut self.pivots, step);
        self.done += step.rows;
        is_usable.then_some(step)
    }

    /// One step, with no memory. It rounds each product, and so finds the reference's exact zeros.
    fn by_elements(&mut self) {
        let (run, half, k, n) = (self.run, self.half, self.done, self.a.rows());
        self.a[(k, k)] = half.on_diagonal(self.a[(k, k)]);
        let below = largest(run, half, self.a.rb().col(k).part(k + 1..));
        let rival = |this: &mut Self, row| {
            let others = this
                .a
                .rb()
                .row(row)
                .part(k..row)
                .iter()
                .chain(this.a.rb().col(row).part(row + 1..).iter());
            (
                half.on_diagonal(this.a[(row, row)]),
                others.map(T::abs1).fold(T::Real::zero(), Float::max),
            )
        };
        let Some(step) = self.choose(self.a[(k, k)], below, rival) else { return };
        let (a, last) = (&mut self.a, step.last());
        half.exchange(a, last, step.other);
        if step.rows == 2 {
            (a[(last, k)], a[(step.other, k)]) = (a[(step.other, k)], a[(last, k)]);
        }
        (k..=last).for_each(|at| a[(at, at)] = half.on_diagonal(a[(at, at)]));
        let pair = (step.rows == 2)
            .then(|| Pair::new(half, [a[(k, k)], a[(last, k)], a[(last, last)]]).transposed());
        let reciprocal = a[(k, k)].safe_reciprocal();
        for col in step.end()..n {
            let x = [a[(col, k)], a[(col, last)]];
            let l = match pair {
                Some(pair) => pair.solve(x),
                None => [reciprocal.map_or_else(|| x[0].over(a[(k, k)]), |it| x[0] * it); 2],
            };
            for (from, l) in (k..=last).zip(l) {
                for row in col..n {
                    let term = a[(row, from)] * half.across(l);
                    a[(row, col)] -= term;
                }
                a[(col, from)] = l;
            }
        }
    }

    fn by_panels(&mut self, cols: usize, mut work: Workspace) {
        let (n, half) = (self.a.rows(), self.half);
        let [mut l, mut w] =
            work.take_matrix::<T>(n.next_multiple_of(unit::<T>()), 2 * cols).split_cols(cols);
        while self.done < n {
            let first = self.done;
            while self.done < n && self.done - first < cols - 1 {
                self.panel_step(self.done - first, l.rb_mut(), w.rb_mut());
            }
            // The product is much faster with C in the caller's own order.
            let [l, w] =
                [&l, &w].map(|it| half.rows(it.rb().part(self.done..n, ..self.done - first)));
            let rest = half.view(self.a.rb_mut().part(self.done.., self.done..));
            let w = w.transposed().conj_if(half.is_hermitian());
            triangle_update(self.run, -T::one(), l, w, T::one(), (rest, half.0, half.1));
        }
    }

    /// Makes column `col` of a panel, and the next if they are a pair. `l` has the panel's part of L with every
    /// exchange made, and `w` is `l D`. What is left of A is yet to lose `l w^H`.
    fn panel_step(&mut self, col: usize, mut l: MatMut<T>, w: MatMut<T>) {
        let (run, half, k, n) = (self.run, self.half, self.done, self.a.rows());
        let top = k / unit::<T>() * unit::<T>();
        let pad = |column: &mut [T]| {
            let end = column.len();
            [top, end - unit::<T>()].map(|at| column[at..][..unit::<T>()].fill(T::zero()))
        };
        let [mut earlier, rest] = w.split_cols(col);
        let [mut x, mut y] = rest.split_cols(1);
        let (x, y) = (x.slice_mut(0), y.slice_mut(0));
        let current = |a: &MatMut<T>, wanted: usize, to: &mut [T]| {
            pad(to);
            gather(
                a.rb().row(wanted).part(k..wanted).conj_if(half.is_hermitian()),
                &mut to[k..wanted],
            );
            gather(a.rb().col(wanted).part(wanted..), &mut to[wanted..n]);
            let factors = earlier.rb().row(wanted).conj_if(half.is_hermitian());
            subtract_product(run, l.rb().part(top.., ..col), factors, &mut to[top..]);
            to[wanted] = half.on_diagonal(to[wanted]);
        };
        current(&self.a, k, x);
        let rival = |this: &mut Self, row| {
            current(&this.a, row, y);
            let sides = [&y[k..row], &y[row + 1..n]].map(|side| largest_size(side));
            (y[row], sides[0].max(sides[1]))
        };
        let Some(step) = self.choose(x[k], largest_in(run, half, &x[k + 1..n]), rival) else {
            l.slice_mut(col)[top..].fill(T::zero());
            return self.a.rb_mut().col(k).part(k..).copy_from(&x[k..n]);
        };

        let (a, last, other) = (&mut self.a, step.last(), step.other);
        if other != last {
            // Only what goes to the rival's place is kept, since its own column is in `y`.
            a[(other, other)] = a[(last, last)];
            (last + 1..other).for_each(|at| a[(other, at)] = half.across(a[(at, last)]));
            let [left, right] = half.rows(a.rb_mut().part(other + 1.., ..)).split_cols(other);
            level1::copy(run, left.rb().col(last), right.col(0));
            for at in 0..col {
                l.slice_mut(at).swap(last, other);
                earlier.slice_mut(at).swap(last, other);
            }
            if step.rows == 1 {
                x[top..].copy_from_slice(&y[top..]);
            } else {
                y.swap(last, other);
            }
            x.swap(last, other);
        }
        let [mut first, mut second] = l.part(.., col..).split_cols(1);
        let (first, second) = (first.slice_mut(0), second.slice_mut(0));
        pad(first);
        let below = step.end()..n;
        if step.rows == 2 {
            let pair = Pair::new(half, [x[k], x[last], y[last]]).transposed();
            pad(second);
            let outputs = first[below.clone()].iter_mut().zip(&mut second[below.clone()]);
            for ((first, second), (&x, &y)) in
                outputs.zip(x[below.clone()].iter().zip(&y[below.clone()]))
            {
                [*first, *second] = pair.solve([x, y]);
            }
            (a[(last, k)], a[(last, last)]) = (x[last], y[last]);
            scatter(&second[below.clone()], a.rb_mut().col(last).part(below.clone()));
        } else {
            let outputs = first[below.clone()].iter_mut().zip(&x[below.clone()]);
            match x[k].safe_reciprocal() {
                Some(reciprocal) => outputs.for_each(|(to, &it)| *to = it * reciprocal),
                None => outputs.for_each(|(to, &it)| *to = it.over(x[k])),
            }
        }
        a[(k, k)] = x[k];
        scatter(&first[below.clone()], a.rb_mut().col(k).part(below));
    }
}

/// NaN is passed over. Four maxima hide the latency of one.
#[inline]
fn largest_size<T: Scalar>(x: &[T]) -> T::Real {
    let larger = |most: T::Real, it: &T| if it.abs1() > most { it.abs1() } else { most };
    let ((runs, rest), mut most) = (x.as_chunks::<4>(), [T::Real::zero(); 4]);
    runs.iter().for_each(|run| (0..4).for_each(|at| most[at] = larger(most[at], &run[at])));
    rest.iter().fold(most[0].max(most[1]).max(most[2].max(most[3])), larger)
}

#[inline]
fn gather<T: Scalar>(from: VecRef<T>, to: &mut [T]) {
    match from.into_slice().filter(|_| !T::IS_COMPLEX) {
        Some(from) => to.copy_from_slice(from),
        None => to.iter_mut().zip(from.iter()).for_each(|(to, it)| *to = it),
    }
}

#[inline]
fn scatter<T: Scalar>(from: &[T], mut to: VecMut<T>) {
    match to.rb_mut().into_slice() {
        Some(to) => to.copy_from_slice(from),
        None => to.copy_from(from),
    }
}
