//! Products.

use vitrum_routines::{Cost, Element};
use vitrum_service::get_default_fpmath_mode;
use vitrum_service::log::Value;

use super::{Logged, Queue, Record, Uses};
use crate::DataType::{self, Bf16, F16, F32, F64};
use crate::backend::{Gemm, Op, Operand};
use crate::failure::{logged, require, unimplemented};
use crate::{FpmathMode, Matrix, Result};

/// The standard name of a routine that exists for f32 and f64, or its stem for any other type.
pub(super) fn name(data_type: DataType, [single, double]: [&'static str; 2]) -> &'static str {
    match data_type {
        F32 => single,
        F64 => double,
        _ => &single[1..],
    }
}

pub(super) fn expect_real(name: &str, data_type: DataType) -> Result<()> {
    let other = || unimplemented(format!("{name} holds {data_type}, but must hold f32 or f64"));
    matches!(data_type, F32 | F64).then_some(()).ok_or_else(other)
}

pub(super) fn layout(operand: &Operand) -> Logged {
    ("layout", if operand.row_major { "row" } else { "col" }.into())
}

/// The letter for an operand in a call whose layout is `row_major`.
pub(super) fn transposed(operand: &Operand, row_major: bool) -> Value<'static> {
    if operand.row_major == row_major { "N" } else { "T" }.into()
}

pub(super) fn address(operand: &Operand) -> Value<'static> {
    Value::Address(operand.place.handle + operand.place.offset)
}

/// The names are OpenBLAS's.
fn gemm_name(input: DataType, output: DataType) -> Option<&'static str> {
    Some(match (input, output) {
        (F32, F32) => "sgemm",
        (F64, F64) => "dgemm",
        (F16, F16) => "hgemm",
        (F16, F32) => "shgemm",
        (Bf16, Bf16) => "bgemm",
        (Bf16, F32) => "sbgemm",
        _ => return None,
    })
}

impl Record {
    /// Adds the table's cost for a routine whose name is a type's letter and a stem.
    pub(super) fn costed(self) -> Self {
        let (letter, stem) = self.routine.split_at(1);
        let element = Element::of(letter.as_bytes()[0]);
        Self { cost: Cost::of_record(stem, element, &self.args), ..self }
    }
}

impl Gemm {
    /// The same product with a column-major `c`, and with nothing to read if `alpha` is 0.
    fn for_backend(self) -> Self {
        let depth = if self.alpha == 0.0 { 0 } else { self.a.cols };
        let (a, b, c) =
            (Operand { cols: depth, ..self.a }, Operand { rows: depth, ..self.b }, self.c);
        let (a, b, c) = if c.row_major { (b.t(), a.t(), c.t()) } else { (a, b, c) };
        Self { a, b, c, ..self }
    }

    fn scalar(&self, value: f64) -> Value<'static> {
        if self.c.data_type == F64 { value.into() } else { (value as f32).into() }
    }

    #[rustfmt::skip]
    fn describe(&self, routine: &str) -> Record {
        let Self { alpha, a, b, beta, c, math_mode } = self;
        let args = [
            layout(c), ("transa", transposed(a, c.row_major)), ("transb", transposed(b, c.row_major)),
            ("m", c.rows.into()), ("n", c.cols.into()), ("k", a.cols.into()),
            ("alpha", self.scalar(*alpha)),
            ("a", address(a)), ("lda", a.leading.into()), ("stridea", a.batch_stride.into()),
            ("b", address(b)), ("ldb", b.leading.into()), ("strideb", b.batch_stride.into()),
            ("beta", self.scalar(*beta)),
            ("c", address(c)), ("ldc", c.leading.into()), ("stridec", c.batch_stride.into()),
            ("batch", c.batch.into()),
        ];
        let record = if c.batch == 1 {
            let single = |(name, _): &(&str, _)| !name.starts_with("stride") && *name != "batch";
            Record::new(routine, args.into_iter().filter(single))
        } else {
            Record::new(&format!("{routine}_batch_strided"), args)
        };
        let flops = Cost::of_record("gemm", Element::of(b's'), &record.args).flops;
        // The operands may have narrow types, and one matrix may serve a whole batch.
        let bytes = Some(a.bytes().saturating_add(b.bytes()).saturating_add(c.bytes()));
        let math = (a.data_type == F32).then_some((*math_mode, F32));
        Record { cost: Cost { flops, bytes }, math, ..record }
    }

    #[rustfmt::skip]
    fn describe_gemv(&self, routine: &str) -> Record {
        let Self { alpha, a, b: x, beta, c: y, .. } = self;
        Record::new(routine, [
            layout(a), ("trans", "N".into()), ("m", a.rows.into()), ("n", a.cols.into()),
            ("alpha", self.scalar(*alpha)), ("a", address(a)), ("lda", a.leading.into()),
            ("x", address(x)), ("incx", x.strides()[0].into()), ("beta", self.scalar(*beta)),
            ("y", address(y)), ("incy", y.strides()[0].into()),
        ]).costed()
    }
}

impl Queue {
    /// `c = alpha * a * b + beta * c`, for one matrix or a batch.
    ///
    /// `a` and `b` both hold f32, f64, f16 or bf16. `c` holds the same, or f32 for the last two,
    /// whose sums are in f32. If `c` is a batch, `a` and `b` are each an equal batch or one matrix.
    /// No element of `c` may lie in `a`, `b` or another member of `c`. With `beta` 0, `c` is not read.
    pub fn gemm(&self, alpha: f64, a: Matrix, b: Matrix, beta: f64, c: Matrix) -> Result<()> {
        let buffers = [a.buffer, b.buffer, c.buffer];
        let [input, _, output] = buffers.map(|it| it.data_type());
        let routine = gemm_name(input, output);
        logged(routine.unwrap_or("gemm"), || {
            let [a, b, c] =
                [("a", a), ("b", b), ("c", c)].map(|(name, it)| it.check_batch(name, self.device));
            let (a, b, c) = (a?, b?, c?);
            buffers[1].expect_type("b", input)?;
            let routine = routine.ok_or_else(|| {
                unimplemented(format!("there is no product of {input} into {output}"))
            })?;
            b.expect_size("b", a.cols, b.cols)?;
            c.expect_size("c", a.rows, b.cols)?;
            for (name, batch) in [("a", a.batch), ("b", b.batch)] {
                let wanted = c.batch;
                require!(
                    batch == 1 || batch == wanted,
                    "{name} is a batch of {batch}, but c is one of {wanted}"
                );
            }
            let apart = c.batch == 1 || c.is_empty() || c.batch_stride > 0;
            require!(apart, "c's batch stride is 0, but its members must not overlap");
            let math_mode = self.options.fpmath_mode.unwrap_or_else(get_default_fpmath_mode);
            let gemm = Gemm { alpha, a, b, beta, c, math_mode };
            let uses = Uses(&buffers[..2], &buffers[2..]);
            self.submit(uses, Op::Gemm(gemm.for_backend()), || gemm.describe(routine))
        })
    }

    /// `y = alpha * a * x + beta * y`, in f32 or f64, where `x` and `y` are single columns such as
    /// [`Matrix::vector`] makes. `y` must not overlap the others. With `beta` 0 it is not read.
    pub fn gemv(&self, alpha: f64, a: Matrix, x: Matrix, beta: f64, y: Matrix) -> Result<()> {
        let (buffers, data_type) = ([a.buffer, x.buffer, y.buffer], a.buffer.data_type());
        let routine = name(data_type, ["sgemv", "dgemv"]);
        logged(routine, || {
            let [a, x, y] =
                [("a", a), ("x", x), ("y", y)].map(|(name, it)| it.check(name, self.device));
            let (a, x, y) = (a?, x?, y?);
            expect_real("a", data_type)?;
            buffers[1].expect_type("x", data_type)?;
            buffers[2].expect_type("y", data_type)?;
            x.expect_size("x", a.cols, 1)?;
            y.expect_size("y", a.rows, 1)?;
            let gemv = Gemm { alpha, a, b: x, beta, c: y, math_mode: FpmathMode::Strict };
            // With no columns BLAS's gemv returns at once, and y must still be scaled.
            let only_scales = a.cols == 0 || alpha == 0.0;
            let op = if only_scales { Op::Gemm(gemv.for_backend()) } else { Op::Gemv(gemv) };
            self.submit(Uses(&buffers[..2], &buffers[2..]), op, || gemv.describe_gemv(routine))
        })
    }
}
