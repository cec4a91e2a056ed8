//! Factorizations and their solves, in f32 and f64.

use vitrum_service::log::Value;

use super::blas::{address, expect_real, layout, name, transposed};
use super::{Logged, Queue, Record, Uses, start};
use crate::backend::{Op, Operand, Place};
use crate::element::bytes_of_mut;
use crate::failure::{host_vector, logged, require, unimplemented};
use crate::order::Turn;
use crate::{Buffer, DataType, Matrix, Result};

/// Which half of a symmetric matrix is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The diagonal and below. The factor is L, in A = L Lᵀ.
    Lower,
    /// The diagonal and above. The factor is U, in A = Uᵀ U.
    Upper,
}

impl Triangle {
    /// The view whose lower triangle this is.
    fn as_lower(self, a: Operand) -> Operand {
        if self == Self::Lower { a } else { a.t() }
    }

    fn logged(self) -> Logged {
        ("uplo", if self == Self::Lower { "L" } else { "U" }.into())
    }
}

fn expect_columns(name: &str, operand: &Operand) -> Result<()> {
    let by_rows = || unimplemented(format!("{name} is row-major, but must be column-major"));
    (!operand.row_major).then_some(()).ok_or_else(by_rows)
}

/// The record of a call whose arrays follow these options and sizes.
fn describe(
    routine: &str,
    first: &[Logged],
    a: &Operand,
    pivots: Option<Place>,
    b: Option<&Operand>,
) -> Record {
    let args = (first.iter().copied())
        .chain([("a", address(a)), ("lda", a.leading.into())])
        .chain(pivots.map(|it| ("ipiv", Value::Address(it.handle))))
        .chain(b.into_iter().flat_map(|b| [("b", address(b)), ("ldb", b.leading.into())]));
    Record::new(routine, args).costed()
}

fn solving(form: Logged, b: &Operand) -> [Logged; 4] {
    [layout(b), form, ("n", b.rows.into()), ("nrhs", b.cols.into())]
}

impl Queue {
    fn factor(&self, a: Matrix) -> Result<Operand> {
        let a = a.check("a", self.device)?;
        expect_real("a", a.data_type).map(|()| a)
    }

    fn integers(&self, name: &str, buffer: &Buffer, count: usize) -> Result<Place> {
        buffer.expect_device(name, self.device)?;
        buffer.expect_type(name, DataType::I32)?;
        buffer.range(name, 0, count)
    }

    /// Checks the operands of a solve.
    fn system(&self, a: Matrix, b: Matrix) -> Result<(Operand, Operand)> {
        let (factor, mut sides) = (self.factor(a)?, b.check("b", self.device)?);
        b.buffer.expect_type("b", factor.data_type)?;
        factor.expect_size("a", factor.rows, factor.rows)?;
        sides.expect_size("b", factor.rows, sides.cols)?;
        if (sides.row_major, sides.cols, sides.leading) == (true, 1, 1) {
            sides = Operand { row_major: false, leading: sides.rows.max(1), ..sides };
        }
        expect_columns("b", &sides).map(|()| (factor, sides))
    }

    /// `writes` is `info`, the matrix, and any pivots. An empty matrix needs no work, but
    /// `info` must still say so.
    fn factorize(
        &self,
        writes: &[&Buffer],
        op: Op,
        describe: impl FnOnce() -> Record,
    ) -> Result<()> {
        if op.is_empty() {
            return self.zero(writes[0], size_of::<i32>(), describe);
        }
        let work = |turn: &mut Turn, timed| {
            let order = match &op {
                Op::Factor { a, .. } if a.rows == a.cols => Some(a.rows),
                _ => None,
            };
            let started = start(&self.lane, op, timed)?;
            if let Some(history) = writes.get(2).and_then(|pivots| turn.history(&pivots.history)) {
                history.pivots_for = order;
            }
            Ok(started)
        };
        self.in_turn(Uses(&[], writes), work, describe)
    }

    /// cuSOLVER swaps whichever rows the pivots name, even outside the matrix. So those that are
    /// not straight from `lu` are read back once.
    fn check_pivots(&self, turn: &mut Turn, pivots: &Buffer, order: usize) -> Result<()> {
        let Some(history) = turn.history(&pivots.history) else { return Ok(()) };
        if history.pivots_for != Some(order) {
            let mut rows = host_vector::<i32>(order)?;
            start(
                &self.lane,
                Op::Read { from: pivots.start(), to: bytes_of_mut(&mut rows) },
                false,
            )?;
            for (index, row) in rows.into_iter().enumerate() {
                require!(
                    (1..=order as i32).contains(&row),
                    "pivots[{index}] is {row}, but must be from 1 to {order}"
                );
            }
            history.pivots_for = Some(order);
        }
        Ok(())
    }

    /// Overwrites the column-major `a` with L and U, as LAPACK's `getrf` does.
    ///
    /// `pivots` gets an `i32` for each element of the diagonal: the row, from 1, that was swapped
    /// with that one. `info` gets one `i32`: 0, or the place from 1 of U's first zero on the diagonal.
    pub fn lu(&self, a: Matrix, pivots: &Buffer, info: &Buffer) -> Result<()> {
        let (writes, routine) =
            ([info, a.buffer, pivots], name(a.buffer.data_type(), ["sgetrf", "dgetrf"]));
        logged(routine, || {
            let a = self.factor(a)?;
            expect_columns("a", &a)?;
            require!(
                !std::ptr::eq(pivots, info),
                "pivots and info are one buffer, but must be two"
            );
            let pivots = Some(self.integers("pivots", pivots, a.rows.min(a.cols))?);
            let op = Op::Factor { a, pivots, info: self.integers("info", info, 1)? };
            let first = [layout(&a), ("m", a.rows.into()), ("n", a.cols.into())];
            self.factorize(&writes, op, || describe(routine, &first, &a, pivots, None))
        })
    }

    /// Overwrites the column-major `b` with the solution of A X = B, given what [`Self::lu`] made.
    /// Pass `a.t()` to solve with A's transpose.
    ///
    /// Pivots that `lu` was not the last to write are checked first, which waits for the queue.
    pub fn lu_solve(&self, a: Matrix, pivots: &Buffer, b: Matrix) -> Result<()> {
        let (reads, writes) = ([a.buffer, pivots], [b.buffer]);
        let routine = name(a.buffer.data_type(), ["sgetrs", "dgetrs"]);
        logged(routine, || {
            let (a, b) = self.system(a, b)?;
            let pivots = Some(self.integers("pivots", pivots, a.rows)?);
            let first = solving(("trans", transposed(&a, false)), &b);
            let work = |turn: &mut Turn, timed| {
                self.check_pivots(turn, reads[1], a.rows)?;
                start(&self.lane, Op::Solve { a, pivots, b }, timed)
            };
            self.in_turn(Uses(&reads, &writes), work, || {
                describe(routine, &first, &a, pivots, Some(&b))
            })
        })
    }

    /// Overwrites one triangle of the positive definite `a` with its Cholesky factor.
    ///
    /// `info` gets one `i32`: 0, or the order of the first leading minor that is not positive
    /// definite, in which case the triangle is left meaningless.
    pub fn cholesky(&self, triangle: Triangle, a: Matrix, info: &Buffer) -> Result<()> {
        let (writes, routine) =
            ([info, a.buffer], name(a.buffer.data_type(), ["spotrf", "dpotrf"]));
        logged(routine, || {
            let a = self.factor(a)?;
            a.expect_size("a", a.rows, a.rows)?;
            let info = self.integers("info", info, 1)?;
            let op = Op::Factor { a: triangle.as_lower(a), pivots: None, info };
            let first = [layout(&a), triangle.logged(), ("n", a.rows.into())];
            self.factorize(&writes, op, || describe(routine, &first, &a, None, None))
        })
    }

    /// Overwrites the column-major `b` with the solution of A X = B, given what
    /// [`Self::cholesky`] made.
    pub fn cholesky_solve(&self, triangle: Triangle, a: Matrix, b: Matrix) -> Result<()> {
        let (reads, writes) = ([a.buffer], [b.buffer]);
        let routine = name(a.buffer.data_type(), ["spotrs", "dpotrs"]);
        logged(routine, || {
            let (a, b) = self.system(a, b)?;
            let a = triangle.as_lower(a);
            // The log gives one layout, which is b's.
            let stored = if a.row_major { Triangle::Upper } else { Triangle::Lower };
            let first = solving(stored.logged(), &b);
            let describe = || describe(routine, &first, &a, None, Some(&b));
            self.submit(Uses(&reads, &writes), Op::Solve { a, pivots: None, b }, describe)
        })
    }
}
