//! Users' own kernels.

use anyhow::{Result, ensure};
use vitrum_gpu::{Arg, Buffer, DataType, Grid, Kernel, Queue, Source, Status};

use super::portable;
use super::transfers::refused;
use crate::subject::Subject;

/// A kernel that takes as long as it is told to, and counts its runs.
pub struct Spin {
    kernel: Kernel,
    pub counter: Buffer,
}

impl Spin {
    pub fn new(queue: &Queue) -> Result<Self> {
        let kernel = Kernel::compile(queue.device(), &portable("spin"))?;
        let spin = Self { kernel, counter: queue.zeros(DataType::F32, 2)? };
        // Some drivers compile more at the first launch.
        spin.launch(queue, 1)?;
        queue.finish()?;
        Ok(spin)
    }

    pub fn launch(&self, queue: &Queue, steps: i32) -> vitrum_gpu::Result<()> {
        // SAFETY: one thread uses two floats.
        unsafe {
            queue.launch(&self.kernel, Grid::linear(1, 1), &[(&self.counter).into(), steps.into()])
        }
    }
}

pub fn check(subject: &Subject) {
    let (queue, device) = (&subject.queue, subject.device);

    subject.check("a user's kernel", || {
        let kernel = Kernel::compile(device, &portable("reverse"))?;
        let x = queue.upload(&(0..96u8).map(f32::from).collect::<Vec<_>>())?;
        let args = [(&x).into(), 0.5f32.into(), Arg::shared(32 * size_of::<f32>())];
        // SAFETY: each thread has one float in x and one in shared memory.
        let launch = || unsafe { queue.launch(&kernel, Grid::linear(3, 32), &args) };
        launch()?;
        let expected: Vec<_> = (0..96u8).map(|at| 0.5 * f32::from(at ^ 31)).collect();
        ensure!(queue.download::<f32>(&x)? == expected, "the values differ");
        Ok(format!("{:.2?}", subject.time(launch)?))
    });

    subject.check("a kernel that does not compile", || {
        let compiled =
            Kernel::compile(device, &Source::new("broken", "int broken = no_such_name;"));
        refused(subject, compiled, Status::InvalidArguments, "no_such_name")
    });

    // PoCL orders the commands on a buffer by itself, so there this passes with or without our waits.
    subject.check("one buffer on two queues", || {
        let (spin, second) = (Spin::new(queue)?, Queue::new(device)?);
        let steps = if subject.is_simulated() { 10 } else { 200_000 };
        for _ in 0..4 {
            spin.launch(queue, steps)?;
            spin.launch(&second, 1)?;
        }
        let runs = queue.download::<f32>(&spin.counter)?[0];
        ensure!(runs == 9.0, "{runs} of 9 runs were counted");
        Ok("its uses stay in order".into())
    });
}
