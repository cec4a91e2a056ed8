//! Times one contender's programs at one size. Each line has a program, its seconds, and its results.

#[cfg_attr(feature = "vitrum-ndarray", path = "programs/vitrum_ndarray.rs")]
#[cfg_attr(feature = "vitrum-nalgebra", path = "programs/vitrum_nalgebra.rs")]
#[cfg_attr(feature = "ndarray-linalg", path = "programs/ndarray_linalg.rs")]
#[cfg_attr(feature = "nalgebra", path = "programs/nalgebra.rs")]
#[cfg_attr(feature = "faer", path = "programs/faer.rs")]
mod programs;
#[cfg_attr(any(feature = "vitrum-ndarray", feature = "ndarray-linalg"), path = "types/ndarray.rs")]
#[cfg_attr(any(feature = "vitrum-nalgebra", feature = "nalgebra"), path = "types/nalgebra.rs")]
#[cfg_attr(feature = "faer", path = "types/faer.rs")]
mod types;

use std::f64::consts::PI;
use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use types::{Matrix, Vector, matrix, vector};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A system that moves by `f` with noise `q`, and is seen through `h` with noise `r`.
struct Model {
    f: Matrix,
    q: Matrix,
    h: Matrix,
    r: Matrix,
}

/// The first `count` of Chebyshev's polynomials at each point, column by column.
fn chebyshev(points: &[f64], count: usize) -> Vec<f64> {
    let m = points.len();
    let mut basis = vec![1.0; m * count];
    basis[m..2 * m].copy_from_slice(points);
    for col in 2..count {
        let (done, rest) = basis.split_at_mut(col * m);
        let (before, last) = done[(col - 2) * m..].split_at(m);
        (0..m).for_each(|row| rest[row] = 2.0 * points[row] * last[row] - before[row]);
    }
    basis
}

/// Prints the least time for a call among batches of at least a millisecond, and the first call's results.
fn time<R>(
    name: &str,
    mut call: impl FnMut() -> Result<R>,
    list: impl Fn(R) -> Vec<f64>,
) -> Result<()> {
    let start = Instant::now();
    let first = call()?;
    let (mut best, mut batch) = (start.elapsed(), 1);
    let results: Vec<_> = list(first).iter().map(|it| format!("{it:e}")).collect();
    let (start, is_slow) = (Instant::now(), best > Duration::from_millis(250));
    while !is_slow && start.elapsed() < Duration::from_millis(60) {
        let before = Instant::now();
        (0..batch).try_for_each(|_| black_box(call()).map(drop))?;
        match before.elapsed() {
            short if short < Duration::from_millis(1) => batch *= 2,
            long => best = best.min(long / batch),
        }
    }
    println!("{name} {:e} {}", best.as_secs_f64(), results.join(" "));
    Ok(())
}

fn main() -> Result<()> {
    let n: usize = std::env::args().nth(1).ok_or("the size is missing")?.parse()?;
    #[cfg(feature = "faer")]
    if std::env::var("RAYON_NUM_THREADS").is_ok_and(|it| it == "1") {
        faer::set_global_parallelism(faer::Par::Seq);
    }
    let mut rng = Rng::with_seed(n as u64);
    let mut random = |count: usize| -> Vec<f64> { (0..count).map(|_| rng.f64() - 0.5).collect() };
    let mut dense = |rows: usize, cols: usize, scale: f64| {
        let elements = random(rows * cols);
        matrix(rows, cols, |row, col| scale * elements[row * cols + col])
    };
    let identity =
        |n: usize, scale: f64| matrix(n, n, |row, col| if row == col { scale } else { 0.0 });
    let row = |a: &Matrix, cols: usize| (0..cols).map(|col| a[(1, col)]).collect::<Vec<_>>();
    let list = |x: &Vector| x.iter().copied().collect::<Vec<_>>();

    let (data, k) = (dense(4 * n, n, 1.0), n / 3);
    // A component's sign is free, and so is their order.
    let sizes = |scores: Matrix| {
        let mut sizes: Vec<_> = row(&scores, k).iter().map(|it| it.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        sizes
    };
    time("pca", || programs::pca(black_box(&data), k), sizes)?;

    let (scale, m) = ((n as f64).sqrt().recip(), n / 2);
    let (f, h) = (dense(n, n, 3.0 * scale), dense(m, n, 3.0 * scale));
    let model = Model { f, h, q: identity(n, 0.1), r: identity(m, 0.5) };
    let (start, sightings) =
        ((vector(random(n)), identity(n, 1.0)), [(); 3].map(|()| vector(random(m))));
    let filter = || {
        let first = programs::kalman(black_box(&model), &start.0, &start.1, &sightings[0])?;
        sightings[1..].iter().try_fold(first, |(x, p), z| programs::kalman(&model, &x, &p, z))
    };
    time("kalman", filter, |(x, p)| [list(&x), row(&p, n)].concat())?;

    for (name, m, count) in [("fit", 2 * n, n), ("cubic", n, 4)] {
        // Points that crowd towards the ends keep a fit of high degree well conditioned.
        let angle = |(at, jitter): (usize, f64)| PI * (at as f64 + 0.5 + jitter) / m as f64;
        let points: Vec<_> = random(m).into_iter().enumerate().map(angle).map(f64::cos).collect();
        let y = vector(random(m));
        time(name, || programs::fit(black_box(&points), &y, count), |x| list(&x))?;
        if name == "fit" {
            time("fit_by_qr", || programs::fit_by_qr(black_box(&points), &y, count), |x| list(&x))?;
        }
    }
    Ok(())
}
