//! Statuses, dispatch and records, through the public interface.

use vitrum_matmul::DataType::{self, *};
use vitrum_matmul::raw::{Gain, bf16_gain};
use vitrum_matmul::{Args, Description, Matmul, PostOp, Tensor};
use vitrum_service::{FpmathMode, Isa, Result, Status, cpu, set_default_fpmath_mode};
use vitrum_testkit::{in_child, records};

const LOG: [(&str, &str); 2] = [("VITRUM_VERBOSE", "all"), ("VITRUM_VERBOSE_FORMAT", "json")];

fn describe(types: [DataType; 3], dims: [&[usize]; 3]) -> Description {
    let [src, weights, dst] = [0, 1, 2].map(|at| Tensor::new(types[at], dims[at]));
    Description::new(src, weights, dst)
}

fn product(types: [DataType; 3], m: usize, n: usize, k: usize) -> Description {
    describe(types, [&[m, k], &[k, n], &[m, n]])
}

#[track_caller]
fn refused<T>(result: Result<T>, status: Status, words: &str) {
    let error = result.err().expect("an error");
    assert!(error.status() == status && error.message().contains(words), "{error}");
}

#[test]
fn a_bad_description_names_its_fault() {
    let huge = 1 << 40;
    let cases: [([&[usize]; 3], &str); 6] = [
        ([&[2], &[2, 2], &[2, 2]], "src has 1 dimensions"),
        ([&[2, 3], &[4, 5], &[2, 5]], "src is 2x3, weights is 4x5 and dst is 2x5, but src must"),
        ([&[2, 3], &[3, 5], &[2, 4]], "dst must have the rows"),
        ([&[2, 2, 3], &[3, 5], &[3, 2, 5]], "batch dimension"),
        ([&[2, 3], &[1, 3, 5], &[2, 5]], "batch dimension"),
        ([&[huge, huge], &[huge, 1], &[huge, 1]], "too large"),
    ];
    for (dims, words) in cases {
        refused(Matmul::new(&describe([F32; 3], dims)), Status::InvalidArguments, words);
    }
    let square = || Tensor::new(F32, &[2, 2]);
    for (strides, words) in [(&[1, 1][..], "must not overlap"), (&[1], "1 strides")] {
        let description =
            Description::new(square(), square(), Tensor::strided(F32, &[2, 2], strides));
        refused(Matmul::new(&description), Status::InvalidArguments, words);
    }
    let clamped = product([F32; 3], 1, 1, 1).post_op(PostOp::Clamp(1.0, f32::NAN));
    refused(Matmul::new(&clamped), Status::InvalidArguments, "in order");
    for types in [[F32, S8, F32], [S32; 3]] {
        refused(Matmul::new(&product(types, 1, 1, 1)), Status::Unimplemented, "both must be");
    }
}

#[test]
fn bad_arguments_leave_the_destination_alone() {
    let matmul = Matmul::new(&product([F32; 3], 1, 2, 1)).unwrap();
    let other = Matmul::new(&product([F32; 3], 1, 1, 2)).unwrap().pack_weights(&[1f32; 2]).unwrap();
    let (one, two, mut dst) = ([1f32], [1f32; 2], [7f32; 2]);
    let bad = |args: Args, words| refused(matmul.execute(args), Status::InvalidArguments, words);
    bad(Args::new(&[1u8], &two, &mut dst), "src holds u8, but was described as f32");
    bad(Args::new(&one, &one, &mut dst), "weights has 1 elements, but needs 2");
    bad(Args::new(&one, &two, &mut dst[..1]), "dst has 1 elements");
    bad(Args::new(&one, &other, &mut dst), "weights are f32 [2, 1] packed for");
    bad(Args::new(&one, &two, &mut dst).bias(&one), "bias has 1 elements, but must have 2");
    bad(Args::new(&one, &two, &mut dst).weights_scales(&[]), "must have 1 or 2");
    bad(Args::new(&one, &two, &mut dst).dst_scale(0.0), "dst_scale is 0");
    bad(Args::new(&one, &two, &mut dst).zero_points(1, 0, 0), "zero points");
    assert_eq!(dst, [7.0; 2]);
}

#[test]
fn packed_weights_serve_any_number_of_rows() {
    let matmul = |m| Matmul::new(&product([U8, S8, S32], m, 3, 2)).unwrap();
    let packed = matmul(100).pack_weights(&[1i8, 2, 3, 4, 5, 6]).unwrap();
    let mut dst = [0; 3];
    matmul(1).execute(Args::new(&[1u8, 10], &packed, &mut dst)).unwrap();
    assert_eq!(dst, [41, 52, 63]);
}

#[test]
fn weights_too_large_to_pack_are_out_of_memory() {
    let (side, repeated) = (1 << 28, |dims: &[usize]| Tensor::strided(F32, dims, &[0, 0]));
    let description = Description::new(
        repeated(&[1, side]),
        repeated(&[side, side]),
        Tensor::new(F32, &[1, side]),
    );
    refused(
        Matmul::new(&description).unwrap().pack_weights(&[1f32]),
        Status::OutOfMemory,
        "no room",
    );
}

#[test]
fn queries_say_what_is_not_required() {
    let plain = Matmul::new(&product([F32; 3], 8, 8, 8)).unwrap();
    refused(plain.scratch_bytes(), Status::NotRequired, "no working memory");
    assert!(plain.packed_weights_bytes() >= 4 * 8 * 8);
    assert!(Matmul::new(&product([F32, F32, Bf16], 8, 8, 8)).unwrap().scratch_bytes().unwrap() > 0);
}

#[test]
fn implementations_come_best_first_and_each_refusal_has_a_reason() {
    for types in [[F32; 3], [Bf16; 3], [F16; 3], [U8, S8, S32]] {
        let description = product(types, 8, 64, 8);
        let all: Vec<_> = Matmul::implementations(&description).unwrap().collect();
        let (best, first) =
            (Matmul::new(&description).unwrap(), all.iter().flatten().next().unwrap());
        assert_eq!((best.implementation(), best.isa()), (first.implementation(), first.isa()));
        for error in all.iter().filter_map(|it| it.as_ref().err()) {
            assert!(error.status() == Status::Unimplemented && error.message().starts_with("jit:"));
        }
        refused(
            all.last().unwrap().as_ref().unwrap().kernel(),
            Status::NotRequired,
            "no generated",
        );
        refused(Matmul::nth(&description, all.len()), Status::IteratorEnds, "only");
    }
}

#[test]
fn the_cap_and_the_hints_bind_every_implementation() {
    let kernels = || {
        let descriptions = [[Bf16; 3], [U8, S8, S32]].map(|types| product(types, 8, 64, 8));
        let all = descriptions.iter().flat_map(|it| Matmul::implementations(it).unwrap().flatten());
        all.map(|it| (it.isa(), it.kernel().unwrap_or("").to_owned())).collect::<Vec<_>>()
    };
    for &cap in &cpu::host().isas {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap.name())], || {
            assert!(kernels().iter().all(|(isa, _)| cap.includes(*isa)));
        });
    }
    in_child(&[("VITRUM_CPU_ISA_HINTS", "prefer_ymm")], || {
        assert!(
            kernels()
                .iter()
                .all(|(isa, name)| !isa.includes(Isa::Avx512Core) || name.contains("_ymm"))
        );
    });
}

#[test]
fn the_math_mode_is_the_descriptions_or_else_the_default_at_creation() {
    let child = in_child(&LOG, || {
        let (description, data) = (product([F32; 3], 96, 96, 96), vec![1f32; 96 * 96]);
        refused(Matmul::nth(&description, 0), Status::Unimplemented, "math mode strict");
        let before = Matmul::new(&description).unwrap();
        set_default_fpmath_mode(FpmathMode::Bf16);
        let own = Matmul::new(&description.clone().fpmath_mode(FpmathMode::Tf32)).unwrap();
        let after = Matmul::new(&description).unwrap();
        assert_eq!(after.precision() == "bf16", bf16_gain() == Gain::Clear);
        let one_row = Matmul::new(&product([F32; 3], 1, 96, 96)).unwrap();
        assert_eq!(one_row.implementation(), after.implementation());
        for matmul in [before, own, after] {
            // This number is 1 in bf16.
            let (src, mut dst) = (vec![1.0 + 1f32 / 1024.0; data.len()], data.clone());
            matmul.execute(Args::new(&src, &data, &mut dst)).unwrap();
            assert_eq!(dst[0], if matmul.precision() == "bf16" { 96.0 } else { 96.0 * src[0] });
        }
    });
    let calls = records(&child.unwrap().stdout, "call");
    assert_eq!(
        calls.iter().map(|it| &it["fpmath"]).collect::<Vec<_>>(),
        ["strict", "tf32", "bf16"]
    );
    assert!(calls[..2].iter().all(|it| it["precision"] == "f32"));
}

#[test]
fn records_tell_of_creation_dispatch_and_execution() {
    let child = in_child(&LOG, || {
        let description =
            describe([U8, S8, F32], [&[2, 1, 4], &[4, 3], &[2, 1, 3]]).post_op(PostOp::Silu);
        let [matmul, _] = [(); 2].map(|()| Matmul::new(&description).unwrap());
        let (packed, mut dst) = (matmul.pack_weights(&[1i8; 12]).unwrap(), [0f32; 6]);
        let args = Args::new(&[1u8; 8], &packed, &mut dst).bias(&[1; 3]).weights_scales(&[1.0; 3]);
        matmul.execute(args.zero_points(1, 0, 0)).unwrap();
    });
    let log = child.unwrap().stdout;
    let (created, calls) = (records(&log, "create"), records(&log, "call"));
    let [.., first, second] = &created[..] else { panic!("{log}") };
    let generated = first["impl"].as_str().unwrap().starts_with("jit");
    assert_eq!(
        [&first["cache"], &second["cache"]],
        [if generated { "miss" } else { "hit" }, "hit"]
    );
    assert_eq!([&calls[0]["routine"], &calls[1]["routine"]], ["pack_weights", "matmul"]);
    assert_eq!(
        (calls[1]["flops"].as_u64(), &calls[1]["kernel"]),
        (Some(48), &created[0]["kernel"])
    );
    let expected = [
        ("weights_dims", "1x4x3"),
        ("bias", "s32"),
        ("scales", "wei:4:f32"),
        ("zero_points", "src0:0:s32"),
        ("post_ops", "eltwise_swish:1"),
    ];
    expected.into_iter().for_each(|(key, value)| assert_eq!(calls[1]["args"][key], value));
    assert_eq!(
        records(&log, "dispatch").is_empty(),
        first["isa"] == "avx512_core_vnni" && !cpu::host().isas.contains(&Isa::Avx10_1_512Amx)
    );
}
