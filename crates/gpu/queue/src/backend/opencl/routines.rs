//! Turns each computation into launches of the kernels in `kernels/`.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::MutexGuard;
use std::time::Instant;

use opencl3::kernel::Kernel;
use opencl3::program::Program;

use super::stream::Argument::{self, Double, Float, Int, Long, Memory};
use super::stream::Sequence;
use super::{Gpu, failed, program};
use crate::backend::{self, Driver, Fft, Gemm, Op, Operand, Place};
use crate::failure::unimplemented;
use crate::{DataType, Direction, Error, FpmathMode, Platform, Result, Status, lock};

/// Each work-item of the product holds a square of C with this side.
const PER_ITEM: usize = 4;

/// A file's name and text.
type File = (&'static str, &'static str);
const PRODUCT: File = ("product", include_str!("kernels/product.cl"));
const FACTOR: File = ("factor", include_str!("kernels/factor.cl"));
const FFT: File = ("fft", include_str!("kernels/fft.cl"));

pub(super) struct Built {
    kernels: HashMap<&'static str, Kernel>,
    program: Program,
}

/// A kernel, with the types of its inputs and of its output.
#[derive(Clone, Copy)]
struct Named(File, &'static str, [DataType; 2]);

pub(super) struct Routines<'a, 'q> {
    gpu: &'a Gpu,
    built: MutexGuard<'a, HashMap<String, Built>>,
    sequence: &'a mut Sequence<'q>,
}

fn int(size: usize) -> Argument<'static> {
    Int(size as i32)
}

fn long(size: usize) -> Argument<'static> {
    Long(size as i64)
}

/// What `MATRIX` declares.
fn matrix(operand: &Operand) -> [Argument<'static>; 5] {
    let Operand { place, data_type, batch_stride, .. } = *operand;
    let ([down, across], offset) = (operand.strides(), place.offset / data_type.bytes());
    [Memory(place.handle), long(offset), long(down), long(across), long(batch_stride)]
}

fn build(gpu: &Gpu, name: &str, file: File, [input, output]: [DataType; 2]) -> Result<Built> {
    if output.is_double() && !gpu.has_doubles {
        return Err(unimplemented("the device has no double precision".into()));
    }
    let (began, side, prelude) = (Instant::now(), gpu.side, include_str!("kernels/prelude.cl"));
    let text = format!(
        "#define INPUT {input}\n#define OUTPUT {output}\n#define DOUBLE {}\n#define SIDE {side}\n\
         #define PER_ITEM {PER_ITEM}\n{prelude}\n{}",
        u8::from(output.is_double()),
        file.1,
    );
    // If vitrum's own source fails, the caller's arguments are not to blame.
    let program = program::build(gpu, name, &text, "").map_err(|error| match error.status() {
        Status::InvalidArguments => Error::new(Status::RuntimeError, error.message().to_owned()),
        _ => error,
    })?;
    backend::announce(Platform::OpenCl, name, &text, began, || program::binary(&program));
    Ok(Built { kernels: HashMap::new(), program })
}

impl<'a, 'q> Routines<'a, 'q> {
    pub fn new(gpu: &'a Gpu, sequence: &'a mut Sequence<'q>) -> Self {
        Self { gpu, built: lock(&gpu.built), sequence }
    }

    /// # Safety
    /// As for `Stream::run`. The private functions below rely on it.
    pub unsafe fn run(&mut self, op: Op) -> Result<()> {
        match op {
            Op::Gemm(gemm) => self.gemm(&gemm, false),
            Op::Gemv(gemv) => self.gemv(&gemv),
            Op::Factor { a, pivots, info } => self.factorize(a, pivots, info),
            Op::Solve { a, pivots, b } => self.solve(a, pivots, b),
            Op::Fft { shape, from, to } => self.fft(shape, from, to),
            _ => unreachable!("the stream does what needs no kernel of ours"),
        }
    }

    fn program(&mut self, file: File, types: [DataType; 2]) -> Result<()> {
        if let Entry::Vacant(entry) = self.built.entry(program_name(file, types)) {
            let built = build(self.gpu, entry.key(), file, types)?;
            entry.insert(built);
        }
        Ok(())
    }

    fn launch(&mut self, named: Named, blocks: [usize; 3], arguments: &[Argument]) -> Result<()> {
        let Named(file, name, types) = named;
        self.program(file, types)?;
        let built = self.built.get_mut(&program_name(file, types)).expect("it was just built");
        let kernel = match built.kernels.entry(name) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry
                .insert(Kernel::create(&built.program, name).map_err(failed("clCreateKernel"))?),
        };
        // SAFETY: our kernels stay within their operands, for which `run`'s caller vouches.
        unsafe { self.sequence.launch(kernel, blocks, [self.gpu.side.pow(2), 1, 1], arguments) }
    }

    /// Enough work-groups for `items` work-items.
    fn cover(&self, items: usize) -> [usize; 3] {
        [items.div_ceil(self.gpu.side.pow(2)), 1, 1]
    }

    fn product_arguments(Gemm { alpha, a, b, beta, c, .. }: &Gemm) -> Vec<Argument<'static>> {
        let real =
            |value| if c.data_type.is_double() { Double(value) } else { Float(value as f32) };
        let scalars = [int(c.rows), int(c.cols), int(a.cols), real(*alpha), real(*beta)];
        scalars.into_iter().chain([a, b, c].into_iter().flat_map(matrix)).collect()
    }

    fn gemm(&mut self, gemm: &Gemm, lower_only: bool) -> Result<()> {
        let (Gemm { a, c, .. }, tile) = (gemm, self.gpu.side * PER_ITEM);
        let mut arguments = Self::product_arguments(gemm);
        arguments.push(Int(lower_only.into()));
        let blocks = [c.rows.div_ceil(tile), c.cols.div_ceil(tile), c.batch];
        self.launch(Named(PRODUCT, "gemm", [a.data_type, c.data_type]), blocks, &arguments)
    }

    fn gemv(&mut self, gemv: &Gemm) -> Result<()> {
        let kernel = Named(PRODUCT, "gemv", [gemv.c.data_type; 2]);
        self.launch(kernel, self.cover(gemv.c.rows), &Self::product_arguments(gemv))
    }

    /// LU with pivots, and Cholesky without: a panel, then a product that updates the rest.
    fn factorize(&mut self, a: Operand, pivots: Option<Place>, info: Place) -> Result<()> {
        let (steps, types) = (a.rows.min(a.cols), [a.data_type; 2]);
        // The columns that one work-group factorizes between two products.
        let panel = 2 * self.gpu.side;
        if steps > panel {
            // Compiling between two launches would count as the device's time.
            self.program(PRODUCT, types)?;
        }
        let name = if pivots.is_some() { "lu_panel" } else { "cholesky_panel" };
        for first in (0..steps).step_by(panel) {
            let end = steps.min(first + panel);
            let mut arguments = vec![int(a.rows), int(a.cols), int(first), int(end)];
            arguments.extend(matrix(&a));
            arguments.extend([Some(info), pivots].iter().flatten().map(|it| Memory(it.handle)));
            self.launch(Named(FACTOR, name, types), [1; 3], &arguments)?;

            let c = a.block([end, end], a.rows - end, a.cols - end);
            let left = a.block([end, first], c.rows, end - first);
            let b = pivots.map_or(left.t(), |_| a.block([first, end], end - first, c.cols));
            let update =
                Gemm { alpha: -1.0, a: left, b, beta: 1.0, c, math_mode: FpmathMode::Strict };
            if !c.is_empty() {
                self.gemm(&update, pivots.is_none())?;
            }
        }
        Ok(())
    }

    fn solve(&mut self, a: Operand, pivots: Option<Place>, b: Operand) -> Result<()> {
        // The kernel's `CHOLESKY`, `LU` and `LU_TRANSPOSED`.
        let form = pivots.map_or(0, |_| 1 + i32::from(a.row_major));
        let mut arguments = vec![int(a.rows), Int(form), Memory(pivots.unwrap_or(a.place).handle)];
        arguments.extend([&a, &b].into_iter().flat_map(matrix));
        self.launch(Named(FACTOR, "solve", [a.data_type; 2]), [b.cols, 1, 1], &arguments)
    }

    /// Every transform is done as a full complex one, between two scratch arrays.
    fn fft(&mut self, shape: &Fft, from: Place, to: Place) -> Result<()> {
        let (count, types) = (shape.signal_len(), [shape.spectrum(); 2]);
        let bytes = count * shape.spectrum().bytes();
        let scratch = [Scratch::new(self.gpu, bytes)?, Scratch::new(self.gpu, bytes)?];
        let [mut current, mut next] = [scratch[0].1, scratch[1].1];
        let forward = shape.direction == Direction::Forward;

        // The kernel's `COPY`, `WIDEN`, `HALVE`, `MIRROR` and `NARROW`.
        let [before, after] = match (shape.is_real(), forward) {
            (false, _) => [0, 0],
            (true, true) => [1, 2],
            (true, false) => [3, 4],
        };
        let lengths = [3, 2, 1].map(|back| {
            shape.lengths.len().checked_sub(back).map_or(1, |axis| shape.lengths[axis])
        });
        let convert = |this: &mut Self, how, from, to| {
            let mut arguments = vec![long(count), Memory(from), Memory(to), Int(how)];
            arguments.extend(lengths.map(long));
            this.launch(Named(FFT, "convert", types), this.cover(count), &arguments)
        };

        convert(self, before, from.handle, current)?;
        let mut stride = 1;
        for length in lengths.into_iter().rev() {
            let mut done = 1;
            while done < length {
                let radix = radix(length / done);
                let mut arguments = vec![long(count), Memory(current), Memory(next)];
                arguments.extend([length, stride, done, radix].map(long));
                arguments.push(Int(if forward { -1 } else { 1 }));
                self.launch(Named(FFT, "pass", types), self.cover(count), &arguments)?;
                (current, next, done) = (next, current, done * radix);
            }
            stride *= length;
        }
        convert(self, after, current, to.handle)
    }
}

fn program_name(file: File, [input, output]: [DataType; 2]) -> String {
    format!("{}_{input}_{output}", file.0)
}

/// 4 if it divides `length`, and otherwise the least prime that does.
fn radix(length: usize) -> usize {
    let mut candidates = [4].into_iter().chain(2..=length.isqrt());
    candidates.find(|&it| length.is_multiple_of(it)).unwrap_or(length)
}

struct Scratch<'a>(&'a Gpu, usize);

impl<'a> Scratch<'a> {
    fn new(gpu: &'a Gpu, bytes: usize) -> Result<Self> {
        Ok(Self(gpu, gpu.allocate(bytes)?))
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours, and OpenCL needs no size.
        unsafe { self.0.free(self.1, 0) };
    }
}
