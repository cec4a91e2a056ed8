//! Times one product, on vitrum's Rust API or on another library.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use libloading::Library;
use vitrum::{MatMut, MatRef, Scalar};
use vitrum_replay::median_ns;

use super::blas::Gemm;
use super::shape::Shape;
use super::worker::Timing;

pub fn time(shape: Shape, library: Option<&'static Library>, budget: Duration) -> Result<Timing> {
    let time = if shape.double { time_in::<f64> } else { time_in::<f32> };
    time(shape, library, budget)
}

trait Real: Scalar + From<u8> + From<f32> + Into<f64> {}
impl Real for f32 {}
impl Real for f64 {}

/// Values that start on a cache line, as careful users' do.
struct Aligned<T>(Vec<T>, usize);

impl<T: Real> Aligned<T> {
    fn random(count: usize, random: &mut fastrand::Rng) -> Result<Self> {
        let mut values = Vec::<T>::new();
        values.try_reserve_exact(count + 64).context("there is not enough memory")?;
        let skipped = values.as_ptr().align_offset(64);
        values.resize_with(skipped + count, || (random.f32() - 0.5).into());
        Ok(Self(values, skipped))
    }

    fn values(&mut self) -> &mut [T] {
        &mut self.0[self.1..]
    }
}

fn view<T>(
    data: &[T],
    rows: usize,
    cols: usize,
    transposed: bool,
) -> vitrum::Result<MatRef<'_, T>> {
    if transposed {
        MatRef::row_major(data, rows, cols)
    } else {
        MatRef::col_major(data, rows, cols)
    }
}

fn time_in<T: Real>(
    shape: Shape,
    library: Option<&'static Library>,
    budget: Duration,
) -> Result<Timing> {
    let Shape { m, n, k, transposed: [ta, tb], .. } = shape;
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b, c] = [m * k, k * n, m * n].map(|count| Aligned::<T>::random(count, &mut random));
    let (mut a, mut b, mut c) = (a?, b?, c?);
    let (a, b, c) = (&*a.values(), &*b.values(), c.values());
    let (a_view, b_view) = (view(a, m, k, ta)?, view(b, k, n, tb)?);

    let timing = if let Some(library) = library {
        let gemm = Gemm::<T>::find(library, shape.routine())?;
        Timing { ns: median_ns(budget, || gemm.call(shape, a, b, c)), ..Timing::default() }
    } else {
        let mut c = MatMut::col_major(c, m, n)?;
        let mut call = || vitrum::gemm(1u8.into(), a_view, b_view, 0u8.into(), c.view_mut());
        let (ran, mut threads) = (call()?, 1);
        let ns =
            median_ns(budget, || threads = call().map_or(threads, |it| it.threads().max(threads)));
        let (implementation, isa) = (ran.implementation().into(), ran.isa().to_string());
        Timing { ns, implementation, isa, threads: threads as u32 }
    };
    check(a_view, b_view, MatRef::col_major(c, m, n)?, &mut random)?;
    Ok(timing)
}

/// Compares the corners and a sample of `c` with their definition.
fn check<T: Real>(
    a: MatRef<T>,
    b: MatRef<T>,
    c: MatRef<T>,
    random: &mut fastrand::Rng,
) -> Result<()> {
    let (m, n, k) = (c.rows(), c.cols(), a.cols());
    let at = |matrix: MatRef<T>, row, col| matrix.get(row, col).map_or(f64::NAN, Into::into);
    let epsilon = if size_of::<T>() == 4 { f32::EPSILON.into() } else { f64::EPSILON };
    let sample = (0..64).map(|_| (random.usize(..m), random.usize(..n)));
    for (row, col) in [(0, 0), (m - 1, 0), (0, n - 1), (m - 1, n - 1)].into_iter().chain(sample) {
        let want: f64 = (0..k).map(|step| at(a, row, step) * at(b, step, col)).sum();
        let got = at(c, row, col);
        // The terms have random signs and are below 1/4, so this is many times the likely error.
        let right = (got - want).abs() <= epsilon * (k + 8) as f64;
        ensure!(right, "wrong result: element ({row}, {col}) is {got}, not {want}");
    }
    Ok(())
}
