//! Plain f32 operands: the general product forms the sums, a large block at a time.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::matmul::PLAIN_BLOCK;
use vitrum_base::{Matrix, RawMat, Run, blocks};

use super::strip::Strip;
use super::{Inputs, Plan, Weights};

/// # Safety
/// As [`Plan::execute`], for a batch that is not empty and a plan that defers.
pub(super) unsafe fn run(run: &Run, plan: &Plan, inputs: &Inputs) -> Option<()> {
    let problem = &plan.problem;
    let (count, size) = (problem.count(), [problem.m, problem.n]);
    let cycles =
        [count, size[0], size[1], problem.k].into_iter().fold(1, usize::saturating_mul) / 32;
    // Many products go to a thread each, and a few use all threads in turn.
    let threads =
        Some(run.target.threads_for(cycles as u64)).filter(|&it| count >= 4 * it).unwrap_or(1);
    let words = if plan.sums_in_dst {
        0
    } else {
        size[0].min(PLAIN_BLOCK[0]) * size[1].min(PLAIN_BLOCK[1])
    };
    scratch::with(Slot::Converted, threads * words, |buffer: *mut f32| {
        let buffer = Matrix::column_major(buffer, words);
        run.divide(threads, 1, cycles, |run, slots| {
            for index in slots.start * count / threads..slots.end * count / threads {
                // SAFETY: passed on; each thread has its own buffer and its own products.
                unsafe { one(run, plan, inputs, index, buffer.at(0, slots.start)) };
            }
        });
    })
}

unsafe fn one(run: &Run, plan: &Plan, inputs: &Inputs, index: usize, buffer: *mut f32) {
    let (problem, finish) = (&plan.problem, &inputs.finish);
    let (src, Weights::Plain(weights), dst) = problem.locate(inputs, index, 0) else {
        unreachable!("a plan defers only plain weights");
    };
    let src = RawMat::new(src.typed(), problem.m, problem.k);
    let weights = RawMat::new(problem.weights.at(weights).typed(), problem.k, problem.n);
    let finishes = !(plan.sums_in_dst && finish.changes_nothing());
    let block = if plan.sums_in_dst { [problem.m, problem.n] } else { PLAIN_BLOCK };
    let [alpha, beta] = inputs.scalars;
    for rows in blocks(problem.m, block[0]) {
        for cols in blocks(problem.n, block[1]) {
            let (dst, first_col) = (dst.from(rows.start, cols.start), cols.start);
            let buffer = Matrix::column_major(buffer, cols.len()).transposed();
            let sums = RawMat::new(
                if plan.sums_in_dst { dst.typed() } else { buffer },
                rows.len(),
                cols.len(),
            );
            let (a, b) = (src.part(rows.clone(), 0..problem.k), weights.part(0..problem.k, cols));
            // SAFETY: passed on.
            unsafe { vitrum_blas::gemm(run, alpha, a.as_ref(), b.as_ref(), beta, sums.as_mut()) };
            let work = if finishes { sums.rows * sums.cols / 2 } else { continue };
            run.divide(sums.rows, 1, work, |run, rows| {
                let (size, dst) = ([rows.len(), sums.cols], dst.from(rows.start, 0));
                let sums = sums.matrix.from(rows.start, 0);
                let strip = Strip { finish, sums, dst, size, first_col, integer: None };
                // SAFETY: these rows are this thread's.
                unsafe { strip.run(run.target.level()) };
            });
        }
    }
}
