//! Finds an indexing bug in a tiled product, from its dumps.
//!
//! `cargo run -p vitrum-gpu --example find_the_bug [DEVICE]`

use vitrum_gpu::dump::Value;
use vitrum_gpu::{DataType, Grid, Kernel, Queue, Result, Source};

const N: u16 = 16;

/// Also run by the tests.
pub fn investigate(queue: &Queue, fixed: bool) -> Result<()> {
    let source = Source::new("tiled_gemm", include_str!("find_the_bug.cl"));
    let source = if fixed { source.option("-DFIXED") } else { source };
    let kernel = Kernel::compile(queue.device(), &source)?;

    // With A the identity, C must be B, whose elements spell their own place: 100 * row + column.
    let identity: Vec<f32> = (0..N * N).map(|at| u8::from(at / N == at % N).into()).collect();
    let places: Vec<f32> = (0..N * N).map(|at| (at / N * 100 + at % N).into()).collect();
    let (a, b) = (queue.upload(&identity)?, queue.upload(&places)?);
    let c = queue.zeros(DataType::F32, places.len())?;
    let grid = Grid::new([2, 2, 1], [8, 8, 1]);
    // SAFETY: even with its bug, the kernel stays within three 16x16 matrices.
    let mut dumps = unsafe { queue.capture(&kernel, grid, &[&a, &b, &c].map(Into::into)) }?;

    let wrong = queue.download::<f32>(&c)?.iter().zip(&places).filter(|(c, b)| c != b).count();
    println!(
        "{} the fix, {wrong} elements of C are wrong.",
        if fixed { "With" } else { "Without" }
    );

    // The first tile of the first block: in shared memory, then as two threads read it.
    dumps.dumps.retain(|dump| dump.block == 0 && dump.sequence < 2);
    print!("{dumps}");
    let column = &dumps.dumps[1].lines[0].values;
    match (0..).zip(column).find(|&(k, &value)| value != Value::F32(100.0 * k as f32)) {
        Some((k, value)) => {
            println!(
                "Thread 0 has {value} for B[{k}][0], so rows are loaded with the wrong stride.\n"
            );
        }
        None => println!("Thread 0 has column 0 of B."),
    }
    Ok(())
}

fn main() -> Result<()> {
    let first_gpu = || vitrum_gpu::devices().get(1).map_or("opencl:0", |it| it.name()).to_owned();
    let queue =
        Queue::new(vitrum_gpu::device(&std::env::args().nth(1).unwrap_or_else(first_gpu))?)?;
    investigate(&queue, false)?;
    investigate(&queue, true)
}
