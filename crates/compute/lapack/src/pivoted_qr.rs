//! Householder QR that takes the longest remaining column at each step.
//!
//! Finding that column usually costs a pass over the whole matrix at every step. But a column only gets
//! shorter, so its length at the start of a block bounds it throughout. Only the columns whose bounds let them
//! win are *awake*, and are reflected step by step. The others get the whole block at once, from products.

use num_traits::{Float, Zero};
use vitrum_base::tuning::general::{are_lazy, is_worth_aligning, pivoted_block_cols};
use vitrum_base::{
    Cuts, MatMut, Run, Scalar, Triangle, VecMut, VecRef, Workspace, WorkspaceSize, blocks, pool,
};
use vitrum_blas::{PivotsMut, level1};

use crate::columns::{copy_workspace, reflect_columns, with_copy};
use crate::drivers::Field;
use crate::householder::{self, apply_block, block_workspace};
use crate::range::{largest, moderating_scale, rescale};
use crate::{Failure, Work, qr};

pub(crate) fn factor_at_any_scale<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    order: PivotsMut,
    tau: &mut [T],
    work: Work<T>,
) -> Result<(), Failure> {
    let size = largest(run, a.rb(), None);
    let scale = if size.is_finite() { moderating_scale(size) } else { num_traits::one() };
    rescale(run, scale, a.rb_mut(), None);
    let outcome = factor(run, a.rb_mut(), order, tau, work);
    rescale(run, scale.recip(), a, outcome.is_ok().then_some(Triangle::Upper));
    outcome
}

/// The matrix must be of moderate size, as [`crate::range`] leaves it.
pub(crate) fn factor<T: Field>(
    run: &Run,
    mut a: MatMut<T>,
    mut order: PivotsMut,
    tau: &mut [T],
    mut work: Work<T>,
) -> Result<(), Failure> {
    let (m, n) = (a.rows(), a.cols());
    assert!(order.rb().steps() == n && tau.len() == m.min(n), "the sizes do not match");
    let is_copied = !a.has_slices() || is_worth_aligning::<T>(m, n);
    let size = copy_workspace(a.rb(), is_copied)
        + WorkspaceSize::slice::<T::Real>(n)
        + WorkspaceSize::slice::<usize>(n)
        + block_workspace::<T>(m, pivoted_block_cols(n), n);
    let done = work.workspace().if_grown(size, |work| {
        with_copy(run, a.rb_mut(), is_copied, work, |a, mut work| {
            let (norms, places) = (work.take(n), work.take(n));
            Columns { run, a, order: order.rb_mut(), norms, places }.factor(tau, work);
        });
    });
    if done.is_none() {
        let (_, norms) = work
            .split(0, if m > 0 { n } else { 0 })
            .ok()
            .filter(|_| a.has_slices())
            .ok_or(Failure::NoMemory)?;
        Columns { run, a, order, norms, places: &mut [] }.factor(tau, Workspace::default());
    }
    Ok(())
}

/// The matrix, and what travels with each of its columns.
struct Columns<'a, 'b, 'c, T: Scalar> {
    run: &'a Run<'a>,
    a: MatMut<'b, T>,
    order: PivotsMut<'c>,
    /// The length of what is left of it, or for one that sleeps a bound on that.
    norms: &'b mut [T::Real],
    /// Where it would be if only pivots were moved, which breaks ties as the reference does. Without this
    /// list, every column stays awake.
    places: &'b mut [usize],
}

impl<T: Field> Columns<'_, '_, '_, T> {
    fn factor(mut self, tau: &mut [T], mut work: Workspace) {
        let (run, m, n) = (self.run, self.a.rows(), self.a.cols());
        let fixed = self.take_fixed().min(m);
        if fixed > 0 {
            let ([mut first, rest], tau) = (self.a.rb_mut().split_cols(fixed), &mut tau[..fixed]);
            qr::factor(run, first.rb_mut(), VecMut::new(&mut *tau), work.rb_mut());
            qr::apply_q(run, first.rb(), VecRef::new(&*tau), true, rest, work.rb_mut());
        }
        self.places.iter_mut().enumerate().for_each(|(at, place)| *place = at);
        let mut awake = fixed;
        for block in blocks(tau.len() - fixed, pivoted_block_cols(n)) {
            let (first, end) = (fixed + block.start, fixed + block.end);
            (awake..n).for_each(|col| {
                self.norms[col] = level1::norm(run, self.a.rb().col(col).part(first..))
            });
            awake =
                if !self.places.is_empty() && are_lazy(m - first, n - first) { first } else { n };
            for step in first..end {
                let mut best = self.longest(step..awake);
                while let Some(rival) = self.rival(best, awake) {
                    self.swap(awake, rival);
                    (first..step).for_each(|earlier| {
                        self.reflect(earlier, tau[earlier], awake..awake + 1, earlier + 1 == step)
                    });
                    best = Some(best.filter(|&best| !self.beats(awake, best)).unwrap_or(awake));
                    awake += 1;
                }
                let best = best.expect("a column is awake");
                if let Some(displaced) =
                    self.places.iter().skip(step).position(|&place| place == step)
                {
                    self.places.swap(step + displaced, best);
                }
                self.swap(step, best);
                tau[step] = householder::make(run, self.a.rb_mut().col(step).part(step..));
                self.reflect(step, tau[step], step + 1..awake, true);
            }
            if awake < n {
                let [left, asleep] = self.a.rb_mut().part(first.., ..).split_cols(awake);
                apply_block(
                    run,
                    left.rb().part(.., first..end),
                    VecRef::new(&tau[first..end]),
                    true,
                    asleep,
                    work.rb_mut(),
                );
            }
        }
        // A wide matrix has columns that were never pivots.
        for col in tau.len()..self.places.len() {
            while self.places[col] != col {
                self.swap(col, self.places[col]);
            }
        }
    }

    /// Moves the columns that the caller has marked to the front, numbers them all, and returns how many.
    fn take_fixed(&mut self) -> usize {
        let mut fixed = 0;
        for col in 0..self.a.cols() {
            let is_marked = self.order.rb().stored(col) != 0;
            self.order.set(col, col);
            if is_marked {
                self.swap(fixed, col);
                fixed += 1;
            }
        }
        fixed
    }

    fn swap(&mut self, x: usize, y: usize) {
        if x == y {
            return;
        }
        let mut columns = self.a.rb_mut().transposed();
        let [first, second] = columns.two_rows(x, y);
        level1::swap(self.run, first, second);
        let numbers = [x, y].map(|it| self.order.rb().stored(it));
        self.order.store(x, numbers[1]);
        self.order.store(y, numbers[0]);
        if !self.norms.is_empty() {
            self.norms.swap(x, y);
        }
        if !self.places.is_empty() {
            self.places.swap(x, y);
        }
    }

    fn beats(&self, x: usize, y: usize) -> bool {
        self.norms[x] > self.norms[y]
            || self.norms[x] == self.norms[y] && self.places.get(x) < self.places.get(y)
    }

    fn longest(&self, cols: std::ops::Range<usize>) -> Option<usize> {
        cols.reduce(|best, col| if self.beats(col, best) { col } else { best })
    }

    /// A sleeping column that could beat the best of the others.
    fn rival(&self, best: Option<usize>, awake: usize) -> Option<usize> {
        let bounds = Some(&self.norms[awake..]).filter(|it| !it.is_empty())?;
        let rival = awake + level1::largest(self.run, VecRef::new(bounds));
        let is_rival =
            |best: usize| self.norms[rival] >= self.norms[best] && !self.norms[rival].is_zero();
        match best {
            // Zero columns all tie, and need not all wake to find the first.
            _ if self.norms[rival].is_zero()
                && best.is_none_or(|best| self.norms[best].is_zero()) =>
            {
                self.longest(awake..self.norms.len())
                    .filter(|&first| best.is_none_or(|best| self.beats(first, best)))
            }
            _ => best.is_none_or(is_rival).then_some(rival),
        }
    }

    /// Applies one step's reflector to some columns, and measures what it leaves of them if asked.
    fn reflect(&mut self, step: usize, tau: T, cols: std::ops::Range<usize>, measures: bool) {
        let [left, right] = self.a.rb_mut().part(step.., ..cols.end).split_cols(cols.start);
        let (tail, tau) = (&left.slice(step)[1..], tau.conj_if(true));
        let mut norms = if measures { &mut self.norms[cols] } else { &mut [] };
        let threads =
            self.run.target.threads_for((right.rows() * right.cols() * T::PARTS / 4) as u64);
        if threads == 1 || !measures {
            return reflect_columns(self.run, tail, tau, right, norms);
        }
        let (cuts, mut rest) =
            (Cuts::at_most(threads.min(pool::MAX_SHARES), right.cols(), 1), Some(right));
        let shares = (0..cuts.parts()).filter_map(|part| {
            let [own, later] = rest.take()?.split_cols(cuts.range(part).len());
            rest = Some(later);
            norms.split_off_mut(..own.cols()).map(|norms| (own, norms))
        });
        self.run.share(cuts.parts(), shares, |run, (own, norms)| {
            reflect_columns(run, tail, tau, own, norms)
        });
    }
}
