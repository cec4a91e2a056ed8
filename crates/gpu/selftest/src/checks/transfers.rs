//! Buffers, copies, and the errors that must leave a queue usable.

use anyhow::{Result, ensure};
use vitrum_gpu::{DataType, Queue, Status};

use crate::subject::{Subject, skipped};

/// Checks that a call failed with `status`, and that the queue works afterwards.
pub fn refused<T>(
    subject: &Subject,
    result: vitrum_gpu::Result<T>,
    status: Status,
    words: &str,
) -> Result<String> {
    let Err(error) = result else { anyhow::bail!("it succeeded") };
    ensure!(error.status() == status && error.message().contains(words), "it gave {error}");
    let queue = &subject.queue;
    ensure!(queue.download::<i32>(&queue.upload(&[7, 8])?)? == [7, 8], "the queue is spoilt");
    Ok(format!("{status}, and the queue works on"))
}

pub fn check(subject: &Subject) {
    let (queue, len) = (&subject.queue, subject.order.pow(2));
    let values: Vec<u32> = (0..len).map(|_| fastrand::u32(..)).collect();
    let size = format!("{} KiB", (4 * len) >> 10);

    subject.check("upload and download", || {
        let (buffer, mut back) = (queue.zeros(DataType::U32, len + 3)?, vec![0; len]);
        let up = subject.time(|| queue.write(&buffer, 1, &values))?;
        let down = subject.time(|| queue.read(&buffer, 1, &mut back))?;
        let whole = [&[0], &values[..], &[0, 0]].concat();
        ensure!(back == values && queue.download::<u32>(&buffer)? == whole, "the values differ");
        Ok(format!("{up:.2?} and {down:.2?} for {size}"))
    });

    for other in vitrum_gpu::devices() {
        subject.check(&format!("copy to and from {other}"), || {
            // That device's own checks tell of its failure.
            let theirs = Queue::new(other).map_err(|error| skipped(error.message()))?;
            let (first, last) = (queue.upload(&values)?, queue.zeros(DataType::U32, len)?);
            let middle = theirs.zeros(DataType::U32, len)?;
            let time = subject.time(|| queue.copy(&first, &middle))?;
            ensure!(theirs.download::<u32>(&middle)? == values, "the values differ there");
            queue.copy(&middle, &last)?;
            ensure!(queue.download::<u32>(&last)? == values, "the values differ on their return");
            Ok(format!("{time:.2?} for {size}"))
        });
    }

    subject.check("out of memory", || {
        refused(subject, queue.zeros(DataType::U8, 1 << 60), Status::OutOfMemory, "cannot hold")
    });

    subject.check("a buffer from another device", || {
        let other = vitrum_gpu::devices().iter().find(|&it| it != subject.device);
        let theirs = other.and_then(|other| Queue::new(other).ok());
        let buffer = theirs.ok_or_else(|| skipped("there is no other device"))?.upload(&[1])?;
        refused(
            subject,
            queue.download::<i32>(&buffer),
            Status::InvalidArguments,
            buffer.device().name(),
        )
    });
}
