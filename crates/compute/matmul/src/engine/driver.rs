//! Divides a batch among threads.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::matmul::LINE_COST;
use vitrum_base::{Matrix, Run};

use super::blocking::Blocks;
use super::part::Part;
use super::{Inputs, Plan, Weights};

/// Into how many parts to cut each product's rows and columns of tiles.
fn grid(plan: &Plan, threads: usize, [down, across]: [usize; 2]) -> [usize; 2] {
    let count = plan.problem.count();
    let parts = if count.is_multiple_of(threads) || count >= 8 * threads { 1 } else { threads };
    let cost = |&[rows, cols]: &[usize; 2]| {
        let (m, n) = (down.div_ceil(rows) * plan.height, across.div_ceil(cols) * plan.layout.width);
        m * n + LINE_COST * (m + n)
    };
    let grids = (1..=parts.min(down)).map(|rows| [rows, (parts / rows).min(across)]);
    grids.min_by_key(cost).unwrap_or([1, 1])
}

/// # Safety
/// As [`Plan::execute`], for a batch that is not empty.
pub(crate) unsafe fn run(run: &Run, plan: &Plan, inputs: &Inputs) -> Option<()> {
    let (problem, layout) = (&plan.problem, &plan.layout);
    let sizes = [problem.count(), problem.m.max(8), layout.padded(problem.n), layout.depth()];
    let cycles = sizes.into_iter().fold(1, usize::saturating_mul) / (2 * layout.lanes);
    let (units, totals) = ([plan.height, layout.width], [problem.m, problem.n]);
    let tiles = [0, 1].map(|axis| totals[axis].div_ceil(units[axis]));
    let threads = run.target.threads_for(cycles as u64);
    let grid = grid(plan, threads, tiles);
    let (parts, tasks) = (grid[0] * grid[1], grid[0] * grid[1] * problem.count());
    let threads = threads.min(tasks);
    let [max_rows, max_cols] = [0, 1].map(|axis| tiles[axis].div_ceil(grid[axis]) * units[axis]);
    let blocks = Blocks::new(plan, max_rows, max_cols, matches!(inputs.weights, Weights::Plain(_)));

    // The caller holds every thread's buffer, so that a shortage shows before anything is written.
    let all = |buffer: *mut u32| {
        let buffer = Matrix::column_major(buffer, blocks.words());
        run.divide(threads, 1, cycles, |_, slots| {
            for task in slots.start * tasks / threads..slots.end * tasks / threads {
                let place = [task % parts / grid[1], task % grid[1]];
                let edge =
                    |axis: usize, at| totals[axis].min(at * tiles[axis] / grid[axis] * units[axis]);
                let [rows, cols] = [0, 1].map(|it| edge(it, place[it])..edge(it, place[it] + 1));
                let part =
                    Part::new(plan, &blocks, inputs, task / parts, buffer.at(0, slots.start));
                // SAFETY: passed on; each thread has its own buffer and its own tiles.
                unsafe { part.run(rows, cols) };
            }
        });
    };
    match blocks.words() {
        0 => all(std::ptr::null_mut()),
        words => scratch::with(Slot::Converted, threads * words, all)?,
    }
    Some(())
}
