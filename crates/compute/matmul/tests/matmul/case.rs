//! A random matmul, its operands between guard pages, and what it should give.

use fastrand::Rng;
use vitrum_matmul::DataType::{self, *};
use vitrum_matmul::{Description, Matmul, PostOp, Tensor, bf16, f16, raw};
use vitrum_testkit::Guarded;

pub const ALL_TYPES: [DataType; 6] = [F32, Bf16, F16, S32, S8, U8];

/// Rounds as the library promises to.
fn encode(kind: DataType, value: f64) -> [u8; 4] {
    let (single, whole) = (value as f32, value.round_ties_even());
    match kind {
        F32 => single.to_bits(),
        Bf16 => bf16::from_f32(single).to_bits().into(),
        F16 => f16::from_f32(single).to_bits().into(),
        S32 => whole as i32 as u32,
        S8 => whole as i8 as u32,
        _ => (whole as u8).into(),
    }
    .to_le_bytes()
}

fn decode(kind: DataType, bytes: &[u8]) -> f64 {
    let bits = bytes[..kind.bytes()].iter().rfold(0, |all, &byte| all << 8 | u32::from(byte));
    match kind {
        F32 => f32::from_bits(bits).into(),
        Bf16 => bf16::from_bits(bits as u16).to_f64(),
        F16 => f16::from_bits(bits as u16).to_f64(),
        S32 => (bits as i32).into(),
        S8 => (bits as i8).into(),
        _ => bits.into(),
    }
}

pub struct Operand {
    kind: DataType,
    dims: Vec<usize>,
    strides: Vec<usize>,
    memory: Guarded<u8>,
    /// The same elements, at the same places.
    values: Vec<f64>,
}

impl Operand {
    /// Gaps hold ones in every bit, which is NaN for a float. Floats are eighths, so that every
    /// type holds them and their sums exactly.
    fn random(rng: &mut Rng, kind: DataType, dims: &[usize], plain: bool) -> Self {
        let (rank, mut order) = (dims.len(), (0..dims.len()).rev().collect::<Vec<_>>());
        match if plain { 0 } else { rng.u8(..8) } {
            ..4 => {}
            4..7 => order.swap(0, 1),
            _ => rng.shuffle(&mut order),
        }
        let (mut strides, mut next) =
            (vec![0; rank], if plain || rng.u8(..10) > 0 { 1 } else { 2 });
        for at in order {
            strides[at] = next;
            next = next * dims[at].max(1) + if plain || rng.bool() { 0 } else { rng.usize(..5) };
        }
        let last: usize =
            dims.iter().zip(&strides).map(|(dim, it)| dim.saturating_sub(1) * it).sum();
        let memory = Guarded::new((last + 1) * kind.bytes(), 0xff, rng.bool());
        let mut operand =
            Self { kind, dims: dims.to_vec(), strides, memory, values: vec![f64::NAN; last + 1] };
        for index in indices(dims) {
            let place = operand.place(&index);
            let value = match kind {
                S8 | S32 => rng.i8(..).into(),
                U8 => rng.u8(..).into(),
                _ => f64::from(rng.i8(-16..=16)) / 8.0,
            };
            operand.values[place] = value;
            let at = place * kind.bytes();
            operand.memory[at..][..kind.bytes()]
                .copy_from_slice(&encode(kind, value)[..kind.bytes()]);
        }
        operand
    }

    /// Indices count from the last dimension, and broadcast.
    fn place(&self, index: &[usize]) -> usize {
        let axes = self.dims.iter().zip(&self.strides).rev().zip(index.iter().rev());
        axes.map(|((dim, stride), at)| at % dim.max(&1) * stride).sum()
    }

    fn get(&self, index: &[usize]) -> f64 {
        self.values[self.place(index)]
    }

    fn tensor(&self) -> Tensor {
        Tensor::strided(self.kind, &self.dims, &self.strides)
    }
}

fn indices(dims: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..dims.iter().product())
        .map(move |mut rest: usize| dims.iter().map(|dim| (rest % dim, rest /= dim).0).collect())
}

pub fn activate(operation: PostOp, x: f64, old: f64) -> f64 {
    unsafe extern "C" {
        safe fn erfc(x: f64) -> f64;
    }
    let cubic = (2.0 / std::f64::consts::PI).sqrt() * (x + 0.044715 * x.powi(3));
    match operation {
        PostOp::Sum(scale) => x + f64::from(scale) * old,
        PostOp::Relu(slope) => x.max(0.0) + f64::from(slope) * x.min(0.0),
        PostOp::Gelu => 0.5 * x * erfc(-x / 2f64.sqrt()),
        PostOp::GeluTanh => 0.5 * x * (1.0 + cubic.tanh()),
        PostOp::Silu => x / (1.0 + (-x).exp()),
        PostOp::Clamp(least, most) => x.clamp(least.into(), most.into()),
        _ => unreachable!(),
    }
}

pub struct Case {
    pub description: Description,
    src: Operand,
    weights: Operand,
    dst: Operand,
    bias: Option<Operand>,
    weights_scales: Vec<f32>,
    /// Of the source and the destination. All scales are powers of two, which round nothing.
    scales: [f32; 2],
    zero_points: [i32; 3],
    post_ops: Vec<PostOp>,
}

impl Case {
    pub fn new(
        seed: u64,
        [src, weights]: [DataType; 2],
        batch: &[usize],
        [m, n, k]: [usize; 3],
    ) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let (integer, plain, bare) = (matches!(src, S8 | U8), rng.u8(..3) == 0, rng.u8(..3) == 0);
        let mut input = |kind, matrix: [usize; 2]| {
            let kept = batch[rng.usize(..=batch.len()).min(rng.usize(..=batch.len()))..].iter();
            let dims: Vec<_> =
                kept.map(|&it| if rng.u8(..3) == 0 { 1 } else { it }).chain(matrix).collect();
            Operand::random(rng, kind, &dims, plain)
        };
        let (src, weights) = (input(src, [m, k]), input(weights, [k, n]));
        let kind = if rng.bool() {
            rng.choice(ALL_TYPES).unwrap()
        } else if integer {
            S32
        } else {
            F32
        };
        let dst = Operand::random(rng, kind, &[batch, &[m, n]].concat(), plain);
        let wants = |rng: &mut Rng| !bare && rng.bool();
        let bias_type = rng.choice(ALL_TYPES).unwrap();
        let bias = wants(rng).then(|| Operand::random(rng, bias_type, &[1, n], true));
        let scale =
            |rng: &mut Rng, least| if wants(rng) { 2f32.powi(rng.i32(least..1)) } else { 1.0 };
        let weights_scales = (0..if wants(rng) { n } else { 1 }).map(|_| scale(rng, -3)).collect();
        let scales = [scale(rng, if integer { -12 } else { -2 }), scale(rng, -2)];
        let zero_points = [integer, integer, !bare]
            .map(|can| if can && rng.bool() { rng.i32(-130..260) } else { 0 });
        use PostOp::*;
        let all =
            [Sum(0.5), Sum(0.0), Relu(0.0), Relu(0.25), Gelu, GeluTanh, Silu, Clamp(-3.0, 6.0)];
        let post_ops: Vec<_> =
            (0..if bare { 0 } else { rng.u8(..3) }).map(|_| rng.choice(all).unwrap()).collect();
        let description = Description::new(src.tensor(), weights.tensor(), dst.tensor());
        let description = post_ops.iter().copied().fold(description, Description::post_op);
        Self { description, src, weights, dst, bias, weights_scales, scales, zero_points, post_ops }
    }

    /// The destination's bytes after an execution.
    pub fn execute(&self, matmul: &Matmul, packs: bool) -> Vec<u8> {
        let mut dst = Guarded::new(self.dst.memory.len(), 0, packs);
        dst.copy_from_slice(&self.dst.memory);
        let arrays = [self.src.memory.as_ptr(), self.weights.memory.as_ptr(), dst.as_mut_ptr()];
        let bias = self.bias.as_ref().map(|it| (it.kind, it.memory.as_ptr()));
        // SAFETY: the operands are as described.
        let packed = packs.then(|| unsafe { raw::pack(matmul, arrays[1]) }.unwrap());
        // SAFETY: the same.
        let args = unsafe { raw::args(matmul, arrays, packed.as_ref(), bias) }.unwrap();
        let args = args.weights_scales(&self.weights_scales).src_scale(self.scales[0]);
        let [src_zero, weights_zero, dst_zero] = self.zero_points;
        matmul
            .execute(args.dst_scale(self.scales[1]).zero_points(src_zero, weights_zero, dst_zero))
            .unwrap();
        dst.to_vec()
    }

    /// An element before rounding, and how far f32 arithmetic may be from it.
    fn expected(&self, index: &[usize]) -> (f64, f64) {
        let ([batch @ .., row, col], k) = (index, *self.src.dims.last().unwrap()) else {
            unreachable!()
        };
        let [src_zero, weights_zero, dst_zero] = self.zero_points.map(f64::from);
        let left = self.src.place(&[batch, &[*row, 0]].concat());
        let right = self.weights.place(&[batch, &[0, *col]].concat());
        let across = self.src.strides[self.src.dims.len() - 1];
        let down = self.weights.strides[self.weights.dims.len() - 2];
        let term = |step: usize| {
            (self.src.values[left + step * across] - src_zero)
                * (self.weights.values[right + step * down] - weights_zero)
        };
        let scale = self.scales[0] * self.weights_scales[col % self.weights_scales.len()];
        let bias = self.bias.as_ref().map_or(0.0, |it| it.get(&[*col]));
        let (x, old) =
            ((0..k).map(term).sum::<f64>() * f64::from(scale) + bias, self.dst.get(index));
        let done =
            self.post_ops.iter().fold(x, |x, &it| activate(it, x, old)) / f64::from(self.scales[1]);
        let is_bare = self.post_ops.is_empty() && self.bias.is_none() && dst_zero == 0.0;
        let slack = if is_bare && x.abs() < 1e6 {
            0.0
        } else {
            2e-6 * (x.abs() + bias.abs() + old.abs() + dst_zero.abs() + 1.0)
        };
        (done + dst_zero, slack)
    }

    /// Checks every element, and that the gaps are untouched.
    pub fn check(&self, mut result: Vec<u8>, what: &str) {
        let kind = self.dst.kind;
        for index in indices(&self.dst.dims) {
            let (at, (value, slack)) =
                (self.dst.place(&index) * kind.bytes(), self.expected(&index));
            let [least, most] = [-slack, slack].map(|by| decode(kind, &encode(kind, value + by)));
            let found = decode(kind, &result[at..]);
            assert!(
                (least..=most).contains(&found),
                "{what}: {index:?} is {found}, not {value}\n{:?}",
                self.description
            );
            result[at..][..kind.bytes()].fill(0xff);
        }
        assert!(result.iter().all(|&byte| byte == 0xff), "{what}: a gap was written");
    }
}
