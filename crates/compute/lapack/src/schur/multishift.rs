//! The QR iteration for large matrices: early deflation, and then a sweep with many of the shifts that it found.

use std::ops::Range;

use bytemuck::cast_slice_mut;
use num_traits::Zero;
use vitrum_base::tuning::general::{
    CHAIN_BULGES, CHAIN_STEPS, MAX_FRANCIS_ROWS, deflation_window, is_sweep_needed, sweep_shifts,
};
use vitrum_base::{Complex, Cuts, MatMut, Run, Scalar, Workspace, WorkspaceSize, blocks, pool};
use vitrum_blas::{Blas, copy};

use super::bulge::{Chase, Follow, Reflector, first_column};
use super::{Form, ROW_UNIT, deflation, francis};
use crate::condensed::NoConvergence;

/// The rows that a chain and one move of it span, and the width of a transposed strip of them.
const SPAN: usize = 3 * CHAIN_BULGES + CHAIN_STEPS;
const STRIP_BYTES: usize = 256;

fn widest_window(n: usize) -> usize {
    (2 * deflation_window(n)).max(MAX_FRANCIS_ROWS)
}

pub(crate) fn workspace<T: Scalar>(n: usize) -> WorkspaceSize {
    if n <= MAX_FRANCIS_ROWS {
        return WorkspaceSize::default();
    }
    WorkspaceSize::slice::<[T::Real; 2]>(widest_window(n))
        + WorkspaceSize::slice::<Reflector<T>>(CHAIN_BULGES * CHAIN_STEPS)
        + deflation::workspace::<T>(widest_window(n))
}

/// Takes a Hessenberg matrix to Schur form. With no [`workspace`], it goes by single bulges.
#[doc(alias = "hseqr")]
pub(crate) fn iterate<T: Blas>(
    run: &Run,
    form: &mut Form<T>,
    active: Range<usize>,
    mut work: Workspace,
) -> Result<(), NoConvergence> {
    let n = active.len();
    let shifts =
        (n > MAX_FRANCIS_ROWS).then(|| work.slice::<[T::Real; 2]>(widest_window(n))).flatten();
    let Some(shifts) = shifts else { return francis::iterate(run, form, active) };
    let reflectors = work.take::<Reflector<T>>(CHAIN_BULGES * CHAIN_STEPS);
    let (mut end, mut stale) = (active.end, 0);
    while end > active.start {
        let block = francis::split(form.h.rb_mut(), active.start..end)..end;
        if block.len() <= 2 {
            francis::iterate(run, form, block.clone())?;
            (end, stale) = (block.start, 0);
            continue;
        }
        let usual = deflation_window(block.len()) * if stale >= 5 { 2 } else { 1 };
        let size =
            if block.len() <= MAX_FRANCIS_ROWS { block.len() } else { usual.min(block.len()) };
        let left = deflation::deflate(run, form, block.clone(), size, shifts, work.rb_mut())?;
        (end, stale) = (end - (size - left), if left < size { 0 } else { stale + 1 });
        if stale > 30 * n {
            return Err(NoConvergence);
        }
        let rows = end - block.start;
        if left < size && (rows <= MAX_FRANCIS_ROWS || !is_sweep_needed(size - left, size)) {
            continue;
        }
        let shifts = &mut shifts[..left];
        if stale > 0 && stale.is_multiple_of(6) || left < 2 {
            for (pair, row) in
                shifts.chunks_exact_mut(2).zip((block.start + 2..end).rev().step_by(2))
            {
                let size = form.h[(row, row - 1)].abs1() + form.h[(row - 1, row - 2)].abs1();
                pair.copy_from_slice(
                    &francis::exceptional(form.h[(row, row)], size).map(|it| [it.re, it.im]),
                );
            }
        }
        let mut pairs = pairs::<T>(shifts).take(sweep_shifts(rows) / 2).peekable();
        while pairs.peek().is_some() {
            let mut chain = [[Complex::zero(); 2]; CHAIN_BULGES];
            let count = chain.iter_mut().zip(&mut pairs).map(|(to, pair)| *to = pair).count();
            sweep(run, form, block.start..end, &chain[..count], reflectors);
        }
    }
    Ok(())
}

/// Shifts two by two. In a real type, a complex one goes with its conjugate, which is its neighbour.
fn pairs<T: Scalar>(shifts: &[[T::Real; 2]]) -> impl Iterator<Item = [Complex<T::Real>; 2]> {
    let mut waiting = None;
    shifts.iter().map(|&[re, im]| Complex::new(re, im)).filter_map(move |shift| {
        if !T::IS_COMPLEX && !shift.im.is_zero() {
            return (shift.im > T::Real::zero()).then_some([shift, shift.conj()]);
        }
        let pair = waiting.take().map(|first| [first, shift]);
        waiting = pair.is_none().then_some(shift);
        pair
    })
}

/// Chases a bulge for each pair of shifts through `block`. They travel three rows apart, as a *chain*.
#[doc(alias = "laqr5")]
fn sweep<T: Blas>(
    run: &Run,
    form: &mut Form<T>,
    block: Range<usize>,
    shifts: &[[Complex<T::Real>; 2]],
    reflectors: &mut [Reflector<T>],
) {
    let ((first_row, last_col), exit) = (form.reach(&block), block.end - 1);
    let place =
        |front: usize, bulge: usize| front.saturating_sub(3 * bulge).clamp(block.start, exit);
    let mut front = block.start;
    while place(front, shifts.len() - 1) < exit {
        let cols = place(front, shifts.len() - 1)..block.end.min(front + CHAIN_STEPS + 2);
        let top = cols.start / ROW_UNIT * ROW_UNIT;
        let (mut runs, mut count, mut used) = ([const { 0..0 }; CHAIN_BULGES], 0, 0);
        for (bulge, &shifts) in shifts.iter().enumerate() {
            let steps = place(front, bulge)..place(front + CHAIN_STEPS, bulge);
            if !steps.is_empty() {
                let start = (steps.start == block.start)
                    .then(|| first_column(form.h.rb(), block.start, shifts));
                let (h, reflectors) = (
                    form.h.rb_mut().part(.., ..cols.end),
                    &mut reflectors[used..used + steps.len()],
                );
                run.kernel(Chase {
                    h,
                    top,
                    end: block.end,
                    first: steps.start,
                    start,
                    is_single: false,
                    reflectors,
                });
                runs[count] = steps.start - cols.start..steps.end - cols.start;
                (count, used) = (count + 1, used + steps.len());
            }
        }
        let [near, far] = form.h.rb_mut().part(.., ..last_col).split_cols(cols.end);
        let (above, z) =
            (near.part(first_row..top, cols.start..), form.z.rb_mut().part(.., cols.clone()));
        follow(
            run,
            [above, z, far.part(cols, ..).transposed()],
            &runs[..count],
            &reflectors[..used],
        );
        front += CHAIN_STEPS;
    }
}

/// Applies one move of a chain to the rows above it, to Z, and to the transpose of the columns after it.
fn follow<T: Blas>(
    run: &Run,
    parts: [MatMut<T>; 3],
    runs: &[Range<usize>],
    reflectors: &[Reflector<T>],
) {
    let (rows, width): (usize, _) =
        (parts.iter().map(|it| it.rows()).sum(), STRIP_BYTES / size_of::<T>());
    let cycles = rows * reflectors.len() * T::PARTS * 3 / run.target.lanes::<T>();
    let threads = run.target.threads_for(cycles as u64).min(pool::MAX_SHARES);
    let mut rest = parts.map(|part| (Cuts::exactly(threads, part.rows(), width), Some(part)));
    let shares = (0..threads).map(|thread| {
        rest.each_mut().map(|(cuts, rest)| {
            let [own, later] = rest
                .take()
                .expect("each share leaves the rest")
                .split_rows(cuts.range(thread).len());
            *rest = Some(later);
            own
        })
    });
    run.share(threads, shares, |run, [above, z, mut after]| {
        [above, z]
            .into_iter()
            .filter(|c| !c.is_empty())
            .for_each(|c| run.kernel(Follow { c, runs, reflectors }));
        let mut words = [0u64; (SPAN * STRIP_BYTES + 64) / 8];
        let strip = Workspace::new(&mut words).take::<u8>(SPAN * STRIP_BYTES);
        for rows in blocks(after.rows(), width) {
            // The rows get `H^H` from the left, so their adjoints get H from the right.
            let mut c = MatMut::dense(cast_slice_mut(&mut *strip), width, after.cols())
                .part(..rows.len(), ..);
            let own = after.rb_mut().part(rows, ..);
            copy(run, T::one(), own.rb().conj_if(T::IS_COMPLEX), c.rb_mut());
            run.kernel(Follow { c: c.rb_mut(), runs, reflectors });
            copy(run, T::one(), c.rb().conj_if(T::IS_COMPLEX), own);
        }
    });
}
