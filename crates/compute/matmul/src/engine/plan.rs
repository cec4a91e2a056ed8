//! What is decided once for a product: its tiles and their kernels.

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::matmul::is_worth_narrowing;
use vitrum_base::{Execution, Run, Target};
use vitrum_jit::{Descriptor, Kernel, Precision};

use super::blocking::Blocks;
use super::data::{DataType, Operand, Placed};
use super::{Finish, Layout, Method, driver, whole};

/// One dimension of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Axis {
    /// How many products lie along it.
    pub length: usize,
    /// Elements between them in the source, the weights and the destination; 0 to broadcast.
    pub strides: [isize; 3],
    /// Matrices between them in the packed weights.
    pub packed_stride: usize,
}

/// A batch of products `dst = src weights`, of `m` by `k` and `k` by `n`.
#[derive(Clone, Copy, Debug)]
pub struct Problem {
    pub m: usize,
    pub n: usize,
    pub k: usize,
    pub src: Operand,
    pub weights: Operand,
    pub dst: Operand,
    pub batch: [Axis; Self::MAX_AXES],
    /// Whether the finish reads what the destination held.
    pub reads_dst: bool,
}

impl Problem {
    /// The most dimensions in a batch.
    pub const MAX_AXES: usize = 4;
    /// A batch of one.
    pub const SINGLE: [Axis; Self::MAX_AXES] =
        [Axis { length: 1, strides: [0; 3], packed_stride: 0 }; Self::MAX_AXES];

    pub(super) fn count(&self) -> usize {
        self.batch.iter().map(|axis| axis.length).product()
    }

    /// One product's source, weights and destination, where each packed matrix has so many `words`.
    pub(super) fn locate(
        &self,
        inputs: &Inputs,
        mut index: usize,
        words: usize,
    ) -> (Placed, Weights, Placed) {
        let (mut bytes, mut packed) = ([0; 3], 0);
        for axis in self.batch.iter().rev().filter(|axis| axis.length > 1) {
            let place = index % axis.length;
            for (side, operand) in [self.src, self.weights, self.dst].into_iter().enumerate() {
                bytes[side] += (place * operand.data_type.bytes()) as isize * axis.strides[side];
            }
            (packed, index) = (packed + place * axis.packed_stride, index / axis.length);
        }
        let weights = match inputs.weights {
            Weights::Plain(start) => Weights::Plain(start.wrapping_offset(bytes[1])),
            Weights::Packed(start) => Weights::Packed(start.wrapping_add(packed * words)),
        };
        let src = self.src.at(inputs.src.wrapping_offset(bytes[0]));
        (src, weights, self.dst.at(inputs.dst.wrapping_offset(bytes[2])))
    }
}

/// Where the weights are.
#[derive(Clone, Copy)]
pub enum Weights {
    /// As the problem describes them.
    Plain(*const u8),
    /// As [`Plan::pack`] left them.
    Packed(*const u32),
}

/// What changes from one execution to the next.
#[derive(Clone, Copy)]
pub struct Inputs<'a> {
    pub src: *const u8,
    pub weights: Weights,
    pub dst: *mut u8,
    /// BLAS's alpha and beta. They must be 1 and 0 unless sums are formed in an f32 destination.
    pub scalars: [f32; 2],
    pub finish: Finish<'a>,
}

// SAFETY: these are only addresses, and threads are given disjoint parts of the destination.
unsafe impl Sync for Inputs<'_> {}

/// A problem, ready to run by one method.
#[derive(Clone, Debug)]
pub struct Plan {
    pub(super) target: Target,
    pub method: Method,
    pub(super) problem: Problem,
    pub layout: Layout,
    /// Rows in a tile.
    pub(super) height: usize,
    /// For a whole or a last row of tiles, and a whole or a last panel. Empty if precompiled.
    pub(super) kernels: [[Option<Kernel<f32>>; 2]; 2],
    /// Whether kernels form their sums in the destination.
    pub(super) sums_in_dst: bool,
    /// Whether the source is words already.
    pub(super) src_in_place: bool,
    /// Whether making this plan generated any kernel.
    pub generated: bool,
}

impl Plan {
    /// Generates the kernels. `None` if executable memory is refused or short.
    ///
    /// # Safety
    /// The CPU must have the method's ISA, and the method must suit the operands' types.
    pub unsafe fn new(target: &Target, method: Method, problem: Problem) -> Option<Self> {
        let Problem { m, n, k, src, dst, .. } = problem;
        let (target, precision) = (target.for_unit(method.unit), method.precision);
        let layout = Layout::new(&target, method, k, n);
        // A column of the panel, an element of the source and one spare need registers too.
        let tallest = ((method.registers(&target) - 2) / (layout.width / layout.lanes) - 1)
            .min(Descriptor::MAX_COLS);
        let height = m.div_ceil(m.div_ceil(tallest).max(1)).max(1);
        let holds_sums = match dst.data_type {
            DataType::F32 | DataType::S32 if precision.is_integer() => {
                method.has_masks() || n % layout.lanes == 0
            }
            other => other == DataType::F32,
        };
        let is_words = match precision {
            Precision::F32 => src.data_type == DataType::F32,
            Precision::Bf16 => src.data_type == DataType::Bf16,
            Precision::Int8 => src.data_type == DataType::U8,
            _ => false,
        };
        let whole_words = |count: usize| count.is_multiple_of(precision.group());
        let mut plan = Self {
            target,
            method,
            problem,
            layout,
            height,
            kernels: Default::default(),
            sums_in_dst: holds_sums && dst.col_stride == 1 && !problem.reads_dst,
            src_in_place: is_words
                && src.col_stride == 1
                && k > 0
                && whole_words(k)
                && whole_words(src.row_stride.unsigned_abs()),
            generated: false,
        };
        let widths = [if n < layout.width { 0 } else { layout.width }, n % layout.width];
        for (row, height) in [height, m % height].into_iter().enumerate() {
            for (col, width) in widths.into_iter().enumerate() {
                if let Some(tile) = plan.tile(height, width).filter(|_| height > 0 && width > 0) {
                    plan.generated |= !vitrum_jit::is_cached(tile);
                    plan.kernels[row][col] = Some(vitrum_jit::kernel(tile)?);
                }
            }
        }
        Some(plan)
    }

    /// The columns that a kernel computes for a panel of `cols`. Floats must mask the padding,
    /// which could raise flags.
    pub(super) fn computed(&self, cols: usize) -> usize {
        if self.method.has_masks() { cols } else { self.layout.padded(cols) }
    }

    fn tile(&self, height: usize, cols: usize) -> Option<Descriptor> {
        self.method.descriptor(height, self.computed(cols))
    }

    /// The name of the kernel for most tiles, if it is generated.
    pub fn kernel(&self) -> Option<String> {
        let cols = self.layout.width.min(self.problem.n);
        Some(self.tile(self.height, cols).filter(|_| cols > 0)?.to_string())
    }

    /// How the kernels run, on one thread.
    pub fn execution(&self) -> Execution {
        Execution { trace: self.method.trace(), isa: self.method.isa(&self.target), threads: 1 }
    }

    /// The most working memory that a thread needs when the weights are packed.
    pub fn scratch_bytes(&self) -> usize {
        4 * Blocks::new(self, self.problem.m, self.problem.n, false).words()
    }

    /// Packs one matrix of weights. `None` if memory is short.
    ///
    /// # Safety
    /// `from` must be such a matrix, and `to` must hold [`Layout::words`].
    pub unsafe fn pack(&self, from: *const u8, to: *mut u32) -> Option<()> {
        let (layout, from) = (&self.layout, self.problem.weights.at(from));
        scratch::with(Slot::Converted, layout.staging_words(), |buffer| {
            // SAFETY: passed on.
            unsafe { layout.pack(&self.target, from, to, buffer) }
        })
    }

    /// Whether the general product does better: it can use plain f32 weights where they lie.
    pub fn defers(&self, weights: Weights) -> bool {
        let Problem { m, n, k, src, weights: plain, .. } = self.problem;
        matches!(weights, Weights::Plain(_))
            && (self.method.precision == Precision::F32 || !is_worth_narrowing(m, n, k))
            && [src.data_type, plain.data_type] == [DataType::F32; 2]
            && k > 0
    }

    /// Computes the batch. `None`, with the destination untouched, if memory is short.
    ///
    /// # Safety
    /// The inputs must be as the problem describes them, and the destination must overlap nothing.
    pub unsafe fn execute(&self, inputs: &Inputs) -> Option<Execution> {
        let run = Run::new(&self.target);
        if self.problem.m == 0 || self.problem.n == 0 || self.problem.count() == 0 {
            return Some(Execution::TRIVIAL);
        }
        // SAFETY: passed on.
        unsafe {
            if self.defers(inputs.weights) {
                whole::run(&run, self, inputs)?;
                return Some(run.execution());
            }
            driver::run(&run, self, inputs)?;
        }
        Some(Execution { threads: run.execution().threads, ..self.execution() })
    }
}
