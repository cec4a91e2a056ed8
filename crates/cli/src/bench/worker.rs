//! Times one contender, in a process of its own.
//!
//! There an ISA cap can take effect, a crash harms nothing else, and no other library's threads
//! are still spinning.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use vitrum::{MatMut, MatRef, Scalar};

use super::blas::{self, Gemm};
use super::shape::Shape;

/// Comes on standard input.
#[derive(Serialize, Deserialize)]
pub struct Request {
    /// `None` for vitrum itself.
    pub library: Option<PathBuf>,
    pub shapes: Vec<Shape>,
    pub time_for_each: Duration,
    /// Where the answer goes, since a library may print on standard output.
    pub answer: PathBuf,
}

pub type Answer = Result<Vec<Timing>, String>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Timing {
    /// The median time of a call.
    pub ns: f64,
    pub implementation: String,
    pub isa: String,
    pub threads: u32,
}

pub fn serve() -> Result<()> {
    let request: Request = serde_json::from_reader(std::io::stdin())?;
    let answer: Answer = time_all(&request).map_err(|error| format!("{error:#}"));
    Ok(std::fs::write(&request.answer, serde_json::to_vec(&answer)?)?)
}

fn time_all(request: &Request) -> Result<Vec<Timing>> {
    let library = request.library.as_deref().map(blas::open).transpose()?;
    let timings = request.shapes.iter().map(|&shape| {
        let time = if shape.double { time::<f64> } else { time::<f32> };
        time(shape, library, request.time_for_each).with_context(|| shape.to_string())
    });
    timings.collect()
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

fn time<T: Real>(
    shape: Shape,
    library: Option<&'static libloading::Library>,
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

fn median_ns(budget: Duration, mut call: impl FnMut()) -> f64 {
    /// Long enough that reading the clock does not count.
    const SAMPLE: Duration = Duration::from_micros(200);
    let mut batch = |calls: u32| {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        start.elapsed()
    };
    batch(1);
    let mut calls = 1;
    while batch(calls) < SAMPLE {
        calls *= 2;
    }
    let (began, mut samples) = (Instant::now(), Vec::new());
    while samples.is_empty() || began.elapsed() < budget {
        samples.push(batch(calls));
    }
    samples.sort();
    samples[samples.len() / 2].as_nanos() as f64 / f64::from(calls)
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
