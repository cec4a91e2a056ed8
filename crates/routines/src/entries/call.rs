//! The terms in which entries are written.

use super::Entry;
use crate::operand::ALL;
use crate::{Arguments, Element, Form, Needs, Operand, Structure, usual_letter};

/// Sizes are below this, so that no product of three overflows an `i128`.
const MAX_SIZE: i128 = 1 << 40;

/// The call that an entry is asked about.
pub struct Call<'a> {
    pub stem: &'a str,
    pub element: Element,
    pub arguments: &'a dyn Arguments,
    /// The usual sizes, where the call has valid ones.
    pub m: Option<i128>,
    pub n: Option<i128>,
    pub k: Option<i128>,
}

fn size(arguments: &dyn Arguments, name: &str) -> Option<i128> {
    arguments.integer(name).map(i128::from).filter(|size| (0..MAX_SIZE).contains(size))
}

impl<'a> Call<'a> {
    pub fn new(stem: &'a str, element: Element, arguments: &'a dyn Arguments) -> Self {
        let [m, n, k] = ["m", "n", "k"].map(|name| size(arguments, name));
        Self { stem, element, arguments, m, n, k }
    }

    pub fn size(&self, name: &str) -> Option<i128> {
        size(self.arguments, name)
    }

    /// An option, unless it is none of the `valid` letters.
    #[inline]
    pub fn option(&self, name: &str, valid: &str) -> Option<u8> {
        let letter = self.arguments.letter(name).unwrap_or_else(|| usual_letter(name));
        valid.bytes().find(|&it| it == letter)
    }

    pub fn trans(&self, name: &str) -> Option<u8> {
        self.option(name, "NTCR")
    }

    pub fn is_left(&self) -> Option<bool> {
        Some(self.option("side", "LR")? == b'L')
    }

    /// The order of the matrix that stands on `side` of an `m` by `n` one.
    pub fn order(&self) -> Option<i128> {
        if self.is_left()? { self.m } else { self.n }
    }

    /// `operations` is the count for a real type. A complex type takes four times as many.
    pub fn entry<const COUNT: usize>(&self, operations: i128, operands: [Operand; COUNT]) -> Entry {
        Entry::exact(Some(if self.element.is_complex { 4 } else { 1 } * operations), operands)
    }

    /// Whether `alpha` is zero, so that what it multiplies is neither read nor computed.
    pub fn is_skipped(&self) -> bool {
        self.arguments.equals("alpha", 0)
    }

    /// The entry of a routine that has no operations if `alpha` is zero.
    pub fn scaled<const COUNT: usize>(
        &self,
        operations: i128,
        operands: [Operand; COUNT],
    ) -> Entry {
        self.entry(if self.is_skipped() { 0 } else { operations }, operands)
    }

    /// The entry of a routine that adds `alpha` times some product of its inputs to `beta` times
    /// its last operand. A zero `alpha` skips the product, and a zero `beta` the last's old value.
    pub fn update<const COUNT: usize>(
        &self,
        operations: i128,
        mut operands: [Operand; COUNT],
    ) -> Entry {
        let has_product = !self.is_skipped();
        operands.iter_mut().for_each(|operand| operand.is_read = has_product);
        let output = &mut operands[COUNT - 1];
        *output = output.updated().read_if(!self.arguments.equals("beta", 0));
        self.entry(if has_product { operations } else { 0 }, operands)
    }

    /// A matrix that is only read.
    pub fn dense(&self, name: &'static str, [rows, cols]: [i128; 2]) -> Operand {
        Operand {
            name,
            element: self.element,
            form: Form::Dense,
            structure: Structure::General,
            needs: Needs::Nothing,
            size: [rows as usize, cols as usize],
            reach: [ALL; 2],
            trans: b'N',
            counted: rows * cols,
            is_read: true,
            is_written: false,
            is_spoiled: false,
        }
    }

    pub fn vector(&self, name: &'static str, length: i128) -> Operand {
        Operand { form: Form::Vector, ..self.dense(name, [length, 1]) }
    }

    /// `reach` is the number of diagonals below the main one, and above it.
    pub fn band(&self, name: &'static str, [m, n]: [i128; 2], reach: [i128; 2]) -> Operand {
        let counted = (reach[0] + reach[1] + 1).min(m.max(n)) * m.min(n);
        let reach = reach.map(|it| it as usize);
        Operand { form: Form::Banded, reach, counted, ..self.dense(name, [m, n]) }
    }

    /// The half of a square matrix that `uplo` names. As everywhere in BLAS and LAPACK, the stem's
    /// first letter tells the kind of matrix, and its second how that is stored.
    pub fn half(&self, name: &'static str, n: i128) -> Option<Operand> {
        let is_upper = self.option("uplo", "UL")? == b'U';
        let band = |name, k| self.band(name, [n, n], if is_upper { [0, k] } else { [k, 0] });
        let reach = if is_upper { [0, ALL] } else { [ALL, 0] };
        let triangle = Operand { reach, counted: n * (n + 1) / 2, ..self.dense(name, [n, n]) };
        let stored = match self.stem.as_bytes() {
            [b'p', b'b', ..] => band("ab", self.size("kd")?),
            [_, b'b', ..] => band(name, self.k?),
            [_, b'p', ..] => Operand { name: "ap", form: Form::Packed, ..triangle },
            _ => triangle,
        };
        let (structure, needs) = match self.stem.as_bytes() {
            [b't', ..] if self.option("diag", "NU")? == b'U' => {
                (Structure::UnitDiagonal, Needs::Definite)
            }
            [b't', ..] => (Structure::General, Needs::Definite),
            [b'p', ..] => (Structure::Hermitian, Needs::Definite),
            [b'h', ..] => (Structure::Hermitian, Needs::Nothing),
            _ => (Structure::Symmetric, Needs::Nothing),
        };
        Some(Operand { structure, needs, ..stored })
    }
}
