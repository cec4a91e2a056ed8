//! A job's arrays, filled at random with values that its routine accepts.

use anyhow::{Context, Result};
use bytemuck::Pod;
use vitrum_routines::{Element, Entry, Needs, Operand, Returns, Structure};

use crate::Job;
use crate::buffer::Buffer;
use crate::matrix::{Matrix, index};

/// The arrays of one job.
pub struct Operands<'a> {
    pub(crate) job: &'a Job,
    pub(crate) entry: Entry,
    arrays: Vec<Array>,
    /// Wide enough for either kind of integer.
    pub(crate) pivots: Vec<u64>,
    /// A function's value.
    pub(crate) result: Buffer,
}

struct Array {
    operand: Operand,
    /// The same, unless the call leaves a result of another shape in it.
    after: Operand,
    buffer: Buffer,
    /// What it held at first, if it is ever overwritten.
    original: Option<Buffer>,
}

impl<'a> Operands<'a> {
    /// Makes them for a job that is no transform.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn new(job: &'a Job) -> Result<Self> {
        let entry = job.entry().context("it has no operands")?;
        let (mut random, mut arrays) = (fastrand::Rng::with_seed(1), Vec::new());
        for parts in entry.operands.chunk_by(|one, next| one.name == next.name) {
            let (operand, after) = (parts[0], parts[parts.len() - 1]);
            let (stride, order) = (job.stride(&operand), operand.size[0]);
            let mut buffer =
                Buffer::zeros(operand.element, job.span(&operand).max(job.span(&after)) as usize)?;
            // What is solved with gets one large element in each column, so that errors stay small.
            // For LU those lie off the diagonal, so that rows are swapped as they usually are.
            let is_solved = operand.needs != Needs::Nothing;
            buffer.randomise(if is_solved { 1.0 / order as f64 } else { 1.0 }, &mut random);
            if is_solved || operand.structure == Structure::Hermitian {
                let shift = if operand.needs == Needs::Invertible { order / 2 + 1 } else { 0 };
                // A symmetric one has them on the other diagonal, which keeps it symmetric.
                let is_crossed = shift > 0 && operand.structure != Structure::General;
                let row = |col| if is_crossed { order - 1 - col } else { (col + shift) % order };
                let large = |col| index(&operand, stride, row(col), col);
                if is_crossed {
                    let diagonal = (0..order).filter_map(|at| index(&operand, stride, at, at));
                    diagonal.for_each(|at| buffer.set_real(at, random.f64() / order as f64));
                }
                (0..order).filter_map(large).for_each(|at| buffer.set_real(at, 1.0 + random.f64()));
            }
            let original = is_copied(&entry, &operand).then(|| buffer.try_clone()).transpose()?;
            arrays.push(Array { operand, after, buffer, original });
        }
        let routine = &job.standard().routine;
        let pivots =
            vec![0; if routine.has("ipiv") || routine.has("jpvt") { job.size("n") } else { 0 }];
        // Single precision could not hold every index.
        let is_index = routine.returns() == Returns::Index;
        let result =
            Buffer::zeros(if is_index { Element::of(b'd') } else { routine.element() }, 1)?;
        Ok(Self { job, entry, arrays, pivots, result })
    }

    /// The arrays as numbers of the routine's type, in the order of its entry.
    pub fn slices<T: Pod>(&mut self) -> impl Iterator<Item = &mut [T]> {
        self.arrays.iter_mut().map(|array| array.buffer.as_mut())
    }

    pub(crate) fn element(&self) -> Element {
        self.job.standard().routine.element()
    }

    pub(crate) fn memory(&mut self, name: &str) -> Option<&mut [u64]> {
        match name {
            "ipiv" | "jpvt" => Some(&mut self.pivots),
            "result" => Some(self.result.as_mut()),
            _ => Some(self.arrays.iter_mut().find(|it| it.operand.name == name)?.buffer.as_mut()),
        }
    }

    /// An operand, before and after the call. A packed or banded `a` is named `ap` or `ab`.
    pub(crate) fn matrices(&self, name: &str) -> Option<[Matrix<'_>; 2]> {
        let is_it =
            |it: &&Array| matches!(it.operand.name.strip_prefix(name), Some("" | "p" | "b"));
        let Array { operand, after, buffer, original } = self.arrays.iter().find(is_it)?;
        let stages = [(original.as_ref().unwrap_or(buffer), operand), (buffer, after)];
        Some(stages.map(|(buffer, it)| Matrix::new(buffer, *it, self.job.stride(it))))
    }

    /// Puts back what the call has overwritten.
    pub(crate) fn restore(&mut self) {
        if self.job.standard().routine.has("jpvt") {
            self.pivots.fill(0);
        }
        for Array { operand, buffer, original, .. } in &mut self.arrays {
            if let Some(original) = original.as_ref().filter(|_| is_overwritten(operand)) {
                buffer.copy_from(original);
            }
        }
    }
}

fn is_overwritten(operand: &Operand) -> bool {
    operand.is_written || operand.is_spoiled
}

/// Whether a check needs a copy of what the operand held at first.
pub(crate) fn is_copied(entry: &Entry, operand: &Operand) -> bool {
    is_overwritten(operand) || entry.factored_by.is_some()
}
