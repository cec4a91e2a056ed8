//! Dumps from kernels, against the host's own.

use std::time::Instant;

use anyhow::{Result, ensure};
use vitrum_gpu::dump::{self, Dump, Dumps, Value};
use vitrum_gpu::{Grid, Kernel, Platform, f16};

use super::{dumping, tensor_core};
use crate::subject::{Subject, skip_unless};

const BLOCKS: usize = 6;
const THREADS: usize = 40;

/// The arguments are N, M and S, then `size` and its S.
fn capture(subject: &Subject, kernel: &Kernel, arguments: [i32; 5]) -> Result<Dumps> {
    let grid = Grid::new([3, 2, 1], [8, 5, 1]);
    // SAFETY: it has no buffer, and no size here is beyond its shared memory.
    Ok(unsafe { subject.queue.capture(kernel, grid, &arguments.map(Into::into)) }?)
}

fn expected([n, m, s, size, shmem_s]: [usize; 5]) -> Result<Vec<Dump>> {
    let mut all = Vec::new();
    for (sequence, block) in (0..2).flat_map(|call| (0..BLOCKS).map(move |block| (call, block))) {
        let from = |first: usize, count, fraction| -> Vec<f32> {
            (first..first + count).map(|it| (1000 * block + it) as f32 + fraction).collect()
        };
        let fragments: Vec<_> = (0..THREADS).map(|thread| from(10 * thread, 7, 0.25)).collect();
        let mut host = match sequence {
            0 => dump::dump_fragment(&fragments, n, m, s),
            _ => dump::dump_shmem(&from(0, 80, 0.5), size, shmem_s),
        }?;
        (host.dumps[0].sequence, host.dumps[0].block) = (sequence, block as u64);
        all.extend(host.dumps);
    }
    Ok(all)
}

fn values(dumps: &Dumps) -> Vec<Value> {
    dumps.dumps.iter().flat_map(|dump| &dump.lines).flat_map(|line| line.values.clone()).collect()
}

pub fn check(subject: &Subject) {
    let (queue, doubles) = (&subject.queue, subject.has_doubles());
    let compile = |source| Kernel::compile(subject.device, &source);
    let kernel = compile(dumping("dumping", doubles));
    let kernel = || kernel.as_ref().map_err(Clone::clone);

    subject.check("dumps", || {
        let mut began = Instant::now();
        for limits in [[0, 0, 1, 80, 1], [40, 7, 7, 1, 32], [33, 5, 2, 70, 3]] {
            began = Instant::now();
            let got = capture(subject, kernel()?, limits.map(|it| it as i32))?;
            ensure!(
                got.dumps == expected(limits)? && got.errors.is_empty() && got.lost == 0,
                "{limits:?} gave {got}"
            );
        }
        Ok(format!("{:.2?} for {BLOCKS} blocks, in order", began.elapsed()))
    });

    subject.check("dumps with bad arguments", || {
        let cases = [
            ([41, 0, 1, 8, 1], "N is 41, but must be from 0 to 40"),
            ([0, -1, 1, 8, 1], "M is -1, but must be from 0 to 7"),
            ([0, 3, 4, 8, 1], "S is 4, but must be from 1 to 3"),
            ([0, 0, 1, -1, 1], "ptr is null"),
            ([0, 0, 1, 0, 1], "size is 0, but must be at least 1"),
            ([0, 0, 1, 8, 33], "S is 33, but must be from 1 to 32"),
        ];
        for (arguments, message) in cases {
            let got = capture(subject, kernel()?, arguments)?;
            ensure!(
                got.errors == [message] && got.dumps.len() == BLOCKS,
                "{arguments:?} gave {got}"
            );
        }
        Ok("one message each".into())
    });

    subject.check("dumps that overflow", || {
        let small = compile(dumping("dumping", doubles).dump_bytes(1000))?;
        let got = capture(subject, &small, [0, 0, 1, 8, 1])?;
        let (kept, made) =
            (got.dumps.iter().map(|it| it.lines.len()).sum::<usize>(), BLOCKS * (THREADS + 1));
        ensure!(
            kept > 0 && got.lost > 0 && kept + got.lost as usize == made,
            "of {made} records: {got}"
        );
        Ok(format!("{kept} records kept, and {} counted", got.lost))
    });

    subject.check("dumps of every digit", || {
        let (third, exact) = match doubles {
            true => ((1.0f64 / 3.0).into(), Value::F64(1.0 / 3.0)),
            false => ((1.0f32 / 3.0).into(), Value::F32(1.0 / 3.0)),
        };
        let kernel = compile(dumping("dumping_types", doubles))?;
        // SAFETY: it has no buffer.
        let got = unsafe { queue.capture(&kernel, Grid::linear(1, 1), &[third]) }?;
        let integers = [-128, 127, -(1 << 53) - 1].map(Value::Int);
        ensure!(
            values(&got) == [&integers[..], &[Value::Uint(u64::MAX), exact]].concat(),
            "it gave {got}"
        );
        Ok("integers and reals are exact".into())
    });

    if subject.platform() == Platform::Cuda {
        subject.check("dump of a tensor-core fragment", || {
            skip_unless(!subject.is_older_than(80), "this mma.sync needs sm_80")?;
            // A reverses B's rows, and B's element is 16 times its column, plus its row.
            let a: Vec<_> =
                (0..256).map(|at| f16::from(u8::from(at / 16 + at % 16 == 15))).collect();
            let (a, b) =
                (queue.upload(&a)?, queue.upload(&(0..128u8).map(f16::from).collect::<Vec<_>>())?);
            let args = [(&a).into(), (&b).into()];
            // SAFETY: one warp reads exactly these two matrices.
            let got =
                unsafe { queue.capture(&compile(tensor_core())?, Grid::linear(1, 32), &args) }?;
            let element = |at: u8| {
                let (lane, i) = (at / 4, at % 4);
                Value::F32((16 * (lane % 4 * 2 + i % 2) + 15 - (lane / 4 + i / 2 * 8)).into())
            };
            ensure!(values(&got) == (0..128).map(element).collect::<Vec<_>>(), "it gave {got}");
            Ok("each thread has its four elements".into())
        });
    }
}
