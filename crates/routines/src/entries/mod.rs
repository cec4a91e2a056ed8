//! What each routine does: its operands, its count of operations, and how to check its result.
//!
//! An entry is one arm of a `match` on the routine's stem, in `blas.rs` or `lapack.rs`. It serves
//! every type and spelling, and ScaLAPACK's routine of the same stem.

mod blas;
mod call;
mod lapack;

use arrayvec::ArrayVec;
use call::Call;

use crate::{Arguments, Element, Operand};

const MAX_OPERANDS: usize = 5;

/// What one call does.
#[derive(Clone, Debug)]
pub struct Entry {
    /// An array appears twice if the part that is read differs from the part that is written.
    pub operands: ArrayVec<Operand, MAX_OPERANDS>,
    /// Real operations, to leading order. Some iterations have no such count.
    pub(crate) flops: Option<i128>,
    /// A routine that has a check can be replayed.
    pub check: Option<Check>,
    /// The stem of the routine that must have factored the matrix first.
    pub factored_by: Option<&'static str>,
}

/// How to tell that a result is right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// Equations between sums of products, such as `C = alpha a b + beta c`, with `; ` between them.
    ///
    /// | Factor | Meaning |
    /// |---|---|
    /// | `a` | The operand before the call and before any factoring, transposed as the call asks. It stands for `ap` and `ab` too. |
    /// | `A` | The same after the call |
    /// | `a^T`, `a^H` | Its transpose, and its conjugate transpose |
    /// | `tri(A)` | Its stored triangle, with zeros elsewhere |
    /// | `diag(W)`, `I` | A vector as a diagonal matrix, and the identity |
    /// | `alpha` | A scalar argument, which is taken to be real |
    /// | `result` | A function's value |
    Equations(&'static str),
    /// The value is the sum of the magnitudes of the parts of `x`.
    AbsoluteSum,
    /// The value is the place of the largest element of `x`.
    Largest,
    /// `a` and `ipiv` hold the LU factors of what `a` held.
    Lu,
    /// `a` and `ipiv` hold Bunch and Kaufman's factors of what `a` held.
    Ldl,
    /// `a` and `tau` hold the QR or LQ factors of what `a` held, with its columns in the order of any `jpvt`.
    Qr,
    /// The values in `w` or `s` are in order, and their squares add up to those of `a`.
    Squares,
    /// The values in `w` are in order, and reach around each quotient of the diagonals of `a` and `b`.
    Quotients,
    /// The eigenvalues add up to the trace of `a`, and their squares to that of its square.
    Traces,
    /// The residual of `b` is at right angles to the columns of `a`.
    Residual,
    /// The same, and `s` is as for [`Self::Squares`].
    LeastSquares,
}

impl Entry {
    /// The entry for a stem such as `gemm`. There is none if a size or an option is not valid.
    pub fn new(stem: &str, element: Element, arguments: &dyn Arguments) -> Option<Self> {
        let call = &Call::new(stem, element, arguments);
        let families = [blas::level3, blas::level2, blas::level1, lapack::entry];
        families.iter().find_map(|entry| entry(call))
    }

    /// `flops` is the count for the routine's own type.
    fn exact<const COUNT: usize>(flops: Option<i128>, operands: [Operand; COUNT]) -> Self {
        const { assert!(COUNT <= MAX_OPERANDS) };
        Self { operands: operands.into_iter().collect(), flops, check: None, factored_by: None }
    }

    /// For a routine whose count of operations depends on the data, or is not known.
    fn uncounted<const COUNT: usize>(operands: [Operand; COUNT]) -> Self {
        Self::exact(None, operands)
    }

    fn checked(self, check: Check) -> Self {
        Self { check: Some(check), ..self }
    }

    fn satisfies(self, equations: &'static str) -> Self {
        self.checked(Check::Equations(equations))
    }

    /// Replay compares other libraries with vitrum, so it leaves out the variants that vitrum lacks.
    fn replayed_if(self, is_replayed: bool) -> Self {
        Self { check: self.check.filter(|_| is_replayed), ..self }
    }

    fn after(self, factoring: &'static str) -> Self {
        Self { factored_by: Some(factoring), ..self }
    }

    /// The size of the operands. An array that appears twice counts once, by its larger part.
    pub(crate) fn bytes(&self) -> i128 {
        let arrays = self.operands.chunk_by(|one, next| one.name == next.name);
        let bytes = |it: &Operand| it.counted * it.element.bytes() as i128;
        arrays.filter_map(|parts| parts.iter().map(bytes).max()).sum()
    }
}
