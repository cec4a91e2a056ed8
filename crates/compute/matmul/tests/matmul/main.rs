//! Every implementation against one plain reference. Those whose dot-product instruction the
//! processor lacks run with that one instruction emulated.

mod case;
mod rules;

use case::{Case, activate};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use vitrum_base::{Matrix, RawMat, Run, Target};
use vitrum_matmul::DataType::{self, *};
use vitrum_matmul::narrow::gemm_on;
use vitrum_matmul::raw::{Method, Precision};
use vitrum_matmul::{Args, Description, Matmul, PostOp, Tensor, bf16, raw};
use vitrum_service::{Isa, cpu};
use vitrum_testkit::emulate_dot_products;

/// Each method that can run here for these types, with a target for it.
fn implementations(types: [DataType; 2]) -> Vec<(Method, Target)> {
    let (has, emulates) = (|isa| cpu::host().isas.contains(&isa), emulate_dot_products());
    let all = if matches!(types[0], S8 | U8) { &Method::INTEGER[..] } else { &Method::FLOAT };
    let mut found = Vec::new();
    for &method in all.iter().filter(|it| it.precision != Precision::Bf16 || !types.contains(&F16))
    {
        match method.unit {
            Some(unit) if has(unit.isa()) && emulates => {
                found.push((method, Target::best(|_| true)))
            }
            Some(_) => {}
            None => {
                let levels =
                    [Isa::Baseline, Isa::Sse41, Isa::Avx, Isa::Avx2, Isa::Avx512Core, Isa::Neon];
                let levels = levels.into_iter().filter(|&isa| has(isa));
                found.extend(levels.map(|level| (method, Target::best(|isa| isa == level))));
            }
        }
    }
    found
}

fn create(description: &Description, target: Target, method: Method) -> Matmul {
    // SAFETY: `implementations` gives only methods that suit the types and can run.
    unsafe { raw::create_on(description, &target, method) }.unwrap()
}

#[test]
fn implementations_that_cannot_run_here_are_named() {
    let (float, integer) = (implementations([Bf16; 2]), implementations([U8, S8]));
    for method in Method::FLOAT.iter().chain(&Method::INTEGER) {
        let runs = float.iter().chain(&integer).any(|it| it.0 == *method);
        assert!(runs || method.unit.is_some());
        if !runs {
            eprintln!("skipped: this processor has no unit for {method:?}");
        }
    }
}

fn types() -> impl Strategy<Value = [DataType; 2]> {
    let among = |all: &[DataType]| prop::array::uniform2(prop::sample::select(all.to_vec()));
    prop_oneof![
        Just([F32; 2]),
        Just([Bf16; 2]),
        Just([U8, S8]),
        among(&[F32, Bf16, F16]),
        among(&[S8, U8])
    ]
}

fn size(most: usize) -> impl Strategy<Value = usize> {
    prop_oneof![1 => 0..3usize, 6 => 1..most, 3 => (1..=most / 16).prop_map(|it| 16 * it)]
}

fn config(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Config::default()
    }
}

proptest! {
    #![proptest_config(config(150))]

    #[test]
    fn every_implementation_agrees_with_the_reference(
        seed: u64,
        types in types(),
        batch in prop::collection::vec(1..3usize, 0..3),
        sizes in (size(24), size(120), size(36)),
        l2_bytes in prop::sample::select(vec![8 << 10, 16 << 10, 1 << 20]),
    ) {
        let case = Case::new(seed, types, &batch, sizes.into());
        let mut checked = Vec::new();
        for (method, target) in implementations(types) {
            let matmul = create(&case.description, target.with_caches(2 << 10, l2_bytes), method);
            for packs in [false, true] {
                let result = case.execute(&matmul, packs);
                if !checked.contains(&result) {
                    case.check(result.clone(), &format!("{method:?} on {}, {packs}", target.isa()));
                    checked.push(result);
                }
            }
        }
    }
}

#[test]
fn threads_divide_the_work_and_change_no_bit() {
    let shapes = [
        (&[][..], [70, 200, 130]),
        (&[3], [9, 300, 160]),
        (&[2, 9], [16, 40, 150]),
        (&[], [1, 900, 400]),
    ];
    for (seed, (batch, sizes)) in (0..8).zip(shapes.into_iter().cycle()) {
        let types = [[F32; 2], [S8, U8], [Bf16, F16]][seed % 3];
        let case = Case::new(seed as u64, types, batch, sizes);
        let native = |it: &(Method, Target)| cpu::host().isas.contains(&it.0.isa(&it.1));
        let (method, target) = implementations(types).into_iter().find(native).unwrap();
        for packs in [false, true] {
            let target = target.with_caches(16 << 10, 64 << 10);
            let on = |threads| {
                case.execute(
                    &create(&case.description, target.with_threads(threads), method),
                    packs,
                )
            };
            let alone = on(1);
            assert!([2, 3, 6].into_iter().all(|threads| on(threads) == alone), "{seed} {packs}");
            case.check(alone, "alone");
        }
    }
}

#[test]
fn sums_of_extreme_bytes_are_exact() {
    const K: usize = 601;
    let tensors = [(U8, [1, K]), (S8, [K, 1]), (S32, [1, 1])].map(|it| Tensor::new(it.0, &it.1));
    let [src, weights, dst] = tensors;
    let description = Description::new(src, weights, dst);
    for (method, target) in implementations([U8, S8]) {
        for weight in [i8::MIN, i8::MAX] {
            let mut sum = [0];
            create(&description, target, method)
                .execute(Args::new(&[255u8; K], &[weight; K], &mut sum))
                .unwrap();
            assert_eq!(sum, [255 * i32::from(weight) * K as i32], "{method:?}");
        }
    }
}

#[test]
fn activations_are_accurate_everywhere_and_keep_nan() {
    let sweep = (-1000..1000).map(|it| it as f32 * 0.1003);
    let x: Vec<_> =
        sweep.chain([1e-30, -1e30, 3e38, f32::INFINITY, f32::NEG_INFINITY, f32::NAN]).collect();
    let row = || Tensor::new(F32, &[1, x.len()]);
    use PostOp::*;
    for operation in [Relu(0.0), Relu(0.1), Gelu, GeluTanh, Silu, Clamp(-1.0, 2.0)] {
        let description =
            Description::new(Tensor::new(F32, &[1, 1]), row(), row()).post_op(operation);
        for (method, target) in implementations([F32, F16]) {
            let mut y = vec![0f32; x.len()];
            create(&description, target, method).execute(Args::new(&[1f32], &x, &mut y)).unwrap();
            assert!(y.pop().unwrap().is_nan(), "{operation:?}");
            for (&x, &y) in x.iter().zip(&y) {
                // At an infinity each function takes its limit.
                let wanted = activate(operation, f64::from(x).clamp(-1e100, 1e100), 0.0) as f32;
                let close = (y - wanted).abs() <= 3e-7 * x.abs().min(1e30).max(wanted.abs());
                assert!(y == wanted || close, "{operation:?} of {x} is {y}, not {wanted}");
            }
        }
    }
}

#[test]
fn f32_on_the_bf16_kernels_is_the_product_of_the_rounded_operands() {
    let (m, n, k, mut rng) = (19, 53, 21, fastrand::Rng::with_seed(1));
    let [a, b, c] =
        [m * k, k * n, m * n].map(|len| (0..len).map(|_| rng.f32() - 0.5).collect::<Vec<_>>());
    let rounded = |it: *mut f32| {
        // SAFETY: the address of an element.
        bf16::from_f32(unsafe { *it }).to_f64()
    };
    for (method, target) in
        implementations([F32; 2]).into_iter().filter(|it| it.0.precision == Precision::Bf16)
    {
        for layouts in 0..8 {
            let matrix = |start: *const f32, bit: u8, rows, cols| match layouts >> bit & 1 {
                0 => Matrix::column_major(start, rows),
                _ => Matrix::column_major(start, cols).transposed(),
            };
            let (target, mut result) = (target.with_caches(2 << 10, 8 << 10), c.clone());
            let (run, inputs) =
                (Run::new(&target), [matrix(a.as_ptr(), 0, m, k), matrix(b.as_ptr(), 1, k, n)]);
            let output = matrix(result.as_mut_ptr(), 2, m, n);
            // SAFETY: the method can run, and the matrices have these sizes.
            unsafe {
                gemm_on(&run, method, (F32, k), [2.0, -0.5], inputs, RawMat::new(output, m, n))
            }
            .unwrap();
            assert_eq!(
                (run.execution().implementation(), run.execution().isa()),
                ("jit:bf16", Isa::Avx512CoreBf16)
            );
            for (row, col) in (0..m * n).map(|at| (at % m, at / m)) {
                let sum: f64 = (0..k)
                    .map(|at| rounded(inputs[0].at(row, at)) * rounded(inputs[1].at(at, col)))
                    .sum();
                let at = (output.at(row, col).addr() - output.start.addr()) / 4;
                assert!(
                    (f64::from(result[at]) - (2.0 * sum - 0.5 * f64::from(c[at]))).abs() < 1e-5
                );
            }
        }
    }
}
