//! GEMM and gemv.

use std::time::Duration;

use anyhow::Result;
use vitrum_gpu::DataType::{self, Bf16, F16, F32, F64};
use vitrum_gpu::{FpmathMode, Queue, QueueOptions};
use vitrum_service::GpuTiming;

use crate::reference::{self, Plain};
use crate::stored::{Stored, tolerance};
use crate::subject::{Subject, logging, take_records};

#[derive(Clone, Copy, Debug)]
struct Case {
    types: [DataType; 2],
    sizes: [usize; 3],
    /// Of A, B and C.
    row_major: [bool; 3],
    batches: [usize; 3],
    alpha: f64,
    beta: f64,
    is_gemv: bool,
}

fn run(queue: &Queue, case: Case) -> Result<(f64, Duration)> {
    let Case { types: [input, output], sizes: [m, n, k], alpha, beta, .. } = case;
    // What must not be read is NaN.
    let operand = |index: usize, data_type, rows, cols, factor| {
        let member = |_| match factor {
            0.0 => Plain::from_fn(rows, cols, |_, _| f64::NAN),
            _ => Plain::random(rows, cols),
        };
        Stored::new(
            queue,
            data_type,
            case.row_major[index],
            (0..case.batches[index]).map(member).collect(),
        )
    };
    let (a, b) = (operand(0, input, m, k, alpha)?, operand(1, input, k, n, alpha)?);
    let c = operand(2, output, m, n, beta)?;

    let began = std::time::Instant::now();
    let product = if case.is_gemv { Queue::gemv } else { Queue::gemm };
    product(queue, alpha, a.view(), b.view(), beta, c.view())?;
    queue.finish()?;
    let time = began.elapsed();

    let scaled = |factor: f64, value: f64| if factor == 0.0 { 0.0 } else { factor * value };
    let mut expected = Vec::new();
    for ((a, b), c) in a.members.iter().cycle().zip(b.members.iter().cycle()).zip(&c.members) {
        let pairs = a.times(b).values.into_iter().zip(&c.values);
        expected.extend(pairs.map(|(product, &old)| scaled(alpha, product) + scaled(beta, old)));
    }
    Ok((reference::error(&c.download(queue)?, &expected), time))
}

pub fn check(subject: &Subject) {
    let (m, n, k) = (subject.order, subject.order / 2 + 1, subject.order - 2);
    let (types, row_major, batches) = ([F32; 2], [false; 3], [1; 3]);
    let plain = Case {
        types,
        sizes: [m, n, k],
        row_major,
        batches,
        alpha: 0.75,
        beta: -0.5,
        is_gemv: false,
    };
    let on = |queue: &Queue, within: DataType, cases: &[Case]| {
        let Case { types: [input, _], sizes: [m, n, k], .. } = cases[0];
        subject.needs(input)?;
        subject.cases(&format!("{m}x{n}x{k}"), tolerance(within), cases, |case| run(queue, case))
    };
    let check = |name: &str, cases: &[Case]| {
        subject.check(name, || on(&subject.queue, cases[0].types[1], cases));
    };

    for types @ [input, output] in
        [[F32; 2], [F64; 2], [F16; 2], [F16, F32], [Bf16; 2], [Bf16, F32]]
    {
        let batched = Case { types, sizes: [5, 6, 7], batches: [3, 1, 3], ..plain };
        let empty = Case { types, sizes: [5, 6, 0], ..plain };
        check(&format!("gemm {input} to {output}"), &[Case { types, ..plain }, batched, empty]);
    }
    let layouts =
        (1..8).map(|bits| Case { row_major: [1, 2, 4].map(|bit| bits & bit != 0), ..plain });
    check("gemm transposed", &layouts.collect::<Vec<_>>());
    let by_rows = Case { batches: [1, 2, 2], row_major: [true; 3], ..plain };
    check("gemm batched", &[Case { batches: [2; 3], ..plain }, by_rows]);
    let sizes = [[m, n, 0], [0, n, k], [1, 1, 1]].map(|sizes| Case { sizes, ..plain });
    let scalars = [Case { beta: 0.0, ..plain }, Case { alpha: 0.0, ..plain }];
    check("gemm with zeros", &[&scalars[..], &sizes].concat());

    let modes = [(FpmathMode::Tf32, F16), (FpmathMode::F16, F16), (FpmathMode::Bf16, Bf16)];
    for (mode, within) in modes {
        subject.check(&format!("gemm in math mode {}", mode.name()), || {
            let queue =
                Queue::with_options(subject.device, QueueOptions::default().fpmath_mode(mode))?;
            let detail = logging(GpuTiming::None, || on(&queue, within, &[plain]))?;
            let used = take_records()?
                .into_iter()
                .find_map(|it| it["precision"].as_str().map(str::to_owned));
            Ok(format!("{detail}, in {}", used.ok_or(anyhow::anyhow!("no precision was logged"))?))
        });
    }

    for data_type in [F32, F64] {
        let gemv = Case { types: [data_type; 2], sizes: [m, 1, k], is_gemv: true, ..plain };
        let strided = Case { row_major: [true; 3], ..gemv };
        let cases =
            [gemv, strided, Case { beta: 0.0, ..gemv }, Case { sizes: [m, 1, 0], ..strided }];
        check(&format!("gemv {data_type}"), &cases);
    }
}
