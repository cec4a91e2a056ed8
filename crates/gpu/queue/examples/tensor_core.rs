//! Shows which elements of C each thread of an `mma.sync` holds. It needs an NVIDIA GPU of compute
//! capability 8.0 or later.
//!
//! `cargo run -p vitrum-gpu --example tensor_core`

use vitrum_gpu::{Grid, Kernel, Queue, Result, Source, f16};

fn main() -> Result<()> {
    let queue = Queue::new(vitrum_gpu::device("cuda:0")?)?;
    let source = Source::new("tensor_core", include_str!("tensor_core.cu"));
    let kernel = Kernel::compile(queue.device(), &source)?;

    // With A the identity, C is B, whose elements spell their own place: 100 * row + column.
    let a: Vec<_> = (0..256).map(|at| f16::from(u8::from(at / 16 == at % 16))).collect();
    let b: Vec<_> = (0..128u16).map(|at| f16::from_f32((at % 16 * 100 + at / 16).into())).collect();
    let (a, b) = (queue.upload(&a)?, queue.upload(&b)?);
    // SAFETY: one warp reads exactly these two matrices.
    unsafe { queue.launch(&kernel, Grid::linear(1, 32), &[(&a).into(), (&b).into()]) }
}
