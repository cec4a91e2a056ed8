//! A matmul's records. The texts are oneDNN's, so that its format needs only to copy them.

use vitrum_base::Execution;
use vitrum_service::log::{Call, Timer, Value};
use vitrum_service::{FpmathMode, Isa};

use crate::args::Stored;
use crate::engine::Plan;
use crate::{Args, Description, PostOp, ROUTINE};

/// What every record of one matmul has, worked out once.
#[derive(Clone, Debug)]
pub(crate) struct Facts {
    pub kernel: Option<String>,
    mode: FpmathMode,
    /// Of the source, the weights and the destination.
    types: [&'static str; 3],
    tags: [String; 3],
    dims: [String; 2],
    packed_tag: String,
    /// The batch, m, n and k.
    sizes: [usize; 4],
    bytes: u64,
    post_ops: String,
}

fn spelled(operation: &PostOp) -> String {
    match *operation {
        PostOp::Sum(scale) => format!("sum:{scale}"),
        PostOp::Relu(slope) => format!("eltwise_relu:{slope}"),
        PostOp::Gelu => "eltwise_gelu_erf".to_owned(),
        PostOp::GeluTanh => "eltwise_gelu_tanh".to_owned(),
        PostOp::Silu => "eltwise_swish:1".to_owned(),
        PostOp::Clamp(least, most) => format!("eltwise_clip:{least}:{most}"),
    }
}

impl Facts {
    pub fn new(description: &Description, plan: &Plan, mode: FpmathMode) -> Self {
        let Description { src, weights, dst, post_ops, .. } = description;
        let rank = dst.dims.len();
        let tensors = [src, weights, dst].map(|it| it.with_rank(rank));
        let letter = |at: usize| char::from(b'a' + at as u8);
        let (outer, cols) = ((0..rank - 2).map(letter).collect::<String>(), letter(rank - 1));
        let (panel, width) = (cols.to_ascii_uppercase(), plan.layout.width);
        let size = |it: &crate::Tensor| it.dims.iter().product::<usize>() * it.data_type.bytes();
        Self {
            kernel: plan.kernel(),
            mode,
            types: tensors.each_ref().map(|it| it.data_type.name()),
            tags: tensors.each_ref().map(|it| it.tag()),
            dims: [tensors[0].sizes(), tensors[1].sizes()],
            packed_tag: format!("{outer}{panel}{}{width}{cols}", letter(rank - 2)),
            sizes: [
                dst.dims[..rank - 2].iter().product(),
                dst.axis(1).0,
                dst.axis(0).0,
                src.axis(0).0,
            ],
            bytes: tensors.iter().fold(0, |all, it| all.saturating_add(size(it) as u64)),
            post_ops: post_ops.iter().map(spelled).collect::<Vec<_>>().join("+"),
        }
    }

    /// Gives `log` the record of an execution or, with no `args`, of the creation.
    #[cold]
    pub fn with_call(
        &self,
        args: Option<&Args>,
        execution: Execution,
        own_kernels: bool,
        log: impl FnOnce(Call),
    ) {
        let packed = matches!(args, Some(Args { weights: Stored::Packed(_), .. }));
        let [scales, zero_points] = args.map(|args| self.quantization(args)).unwrap_or_default();
        let bias = args.and_then(|args| args.bias).map_or("", |bias| bias.data_type.name());
        let texts = [
            ("src_dims", &*self.dims[0]),
            ("weights_dims", &self.dims[1]),
            ("src_tag", &self.tags[0]),
            ("weights_tag", if packed { &self.packed_tag } else { &self.tags[1] }),
            ("dst_tag", &self.tags[2]),
            ("bias", bias),
            ("bias_tag", if bias.is_empty() { "" } else { &"abcdef"[..self.tags[2].len()] }),
            ("scales", &scales),
            ("zero_points", &zero_points),
            ("post_ops", &self.post_ops),
        ];
        let all: Vec<_> = (["src", "weights", "dst"].into_iter().zip(self.types.map(Value::from)))
            .chain(["batch", "m", "n", "k"].into_iter().zip(self.sizes.map(Value::from)))
            .chain(texts.into_iter().filter(|it| !it.1.is_empty()).map(|it| (it.0, it.1.into())))
            .collect();
        let flops = self.sizes.iter().fold(2u64, |all, &size| all.saturating_mul(size as u64));
        let call = execution.record(ROUTINE, &all).flops(flops).bytes(self.bytes);
        let call = call.math(self.mode, execution.precision());
        log(self.kernel.as_deref().filter(|_| own_kernels).map_or(call, |name| call.kernel(name)));
    }

    fn quantization(&self, args: &Args) -> [String; 2] {
        let by_column = args.weights_scales.is_some_and(|it| it.len() > 1);
        let mask = usize::from(by_column) << (self.tags[2].len() - 1);
        let list = |given: [bool; 3], masks: [usize; 3], kind: &str| {
            let each = (0..3).filter(|&at| given[at]);
            let each =
                each.map(|at| format!("{}:{}:{kind}", ["src0", "wei", "dst"][at], masks[at]));
            each.collect::<Vec<_>>().join("+")
        };
        let scales =
            [args.src_scale.is_some(), args.weights_scales.is_some(), args.dst_scale.is_some()];
        [list(scales, [0, mask, 0], "f32"), list(args.zero_points.map(|it| it != 0), [0; 3], "s32")]
    }

    pub fn log_packing(&self, timer: Timer, isa: Isa, bytes: usize) {
        let args = [
            ("weights", self.types[1].into()),
            ("n", self.sizes[2].into()),
            ("k", self.sizes[3].into()),
            ("weights_dims", Value::Text(&self.dims[1])),
        ];
        timer.finish(
            Call::new("pack_weights", &args, "precompiled:vector", isa).bytes(bytes as u64),
        );
    }
}
