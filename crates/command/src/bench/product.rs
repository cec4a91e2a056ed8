//! Times a product on vitrum's Rust API, which says how it ran. Operands and check are replay's.

use std::time::Duration;

use anyhow::{Context, Result};
use bytemuck::Pod;
use vitrum::{MatMut, MatRef, Scalar};
use vitrum_replay::{Operands, median_ns};

use super::shape::Shape;
use super::worker::Timing;

pub fn time(shape: Shape, budget: Duration) -> Result<Timing> {
    let job = shape.job()?;
    let mut operands = Operands::new(&job)?;
    let time = if shape.double { time_in::<f64> } else { time_in::<f32> };
    let timing = time(shape, &mut operands, budget)?;
    operands.check().map(|()| timing)
}

fn time_in<T: Scalar + Pod + From<u8>>(
    Shape { m, n, k, transposed: [transa, transb], .. }: Shape,
    operands: &mut Operands,
    budget: Duration,
) -> Result<Timing> {
    let mut slices = operands.slices::<T>();
    let mut next = |length: usize| slices.next().map(|it| &mut it[..length]).context("no operand");
    let view = |data, rows, cols, transposed| match transposed {
        true => MatRef::row_major(data, rows, cols),
        false => MatRef::col_major(data, rows, cols),
    };
    let (a, b) = (view(next(m * k)?, m, k, transa)?, view(next(k * n)?, k, n, transb)?);
    let mut c = MatMut::col_major(next(m * n)?, m, n)?;
    let mut call = || vitrum::gemm(1u8.into(), a, b, 0u8.into(), c.view_mut());
    let (ran, mut threads) = (call()?, 1);
    let ns = median_ns(budget, || threads = call().map_or(threads, |it| it.threads().max(threads)));
    let (implementation, isa) = (ran.implementation().into(), ran.isa().to_string());
    Ok(Timing { ns, implementation, isa, threads: threads as u32 })
}
