//! Fourier transforms.

use std::time::Duration;

use anyhow::{Result, ensure};
use vitrum_gpu::DataType::{self, C32, C64, F32, F64};
use vitrum_gpu::{Complex, Direction};

use crate::reference::{self, random};
use crate::stored::{download, tolerance, upload};
use crate::subject::Subject;

const BATCH: usize = 2;

/// There, and back again: in place if the signal is complex.
fn run(
    subject: &Subject,
    [signal, spectrum]: [DataType; 2],
    lengths: &[usize],
) -> Result<(f64, Duration)> {
    let (queue, is_real) = (&subject.queue, signal != spectrum);
    let (points, last) = (lengths.iter().product::<usize>(), lengths[lengths.len() - 1]);
    let (parts, kept) = if is_real { (1, last / 2 + 1) } else { (2, last) };
    let values: Vec<_> = (0..BATCH * points * parts).map(|_| random()).collect();
    let complex = values.chunks(parts).map(|it| Complex::new(it[0], *it.get(1).unwrap_or(&0.0)));
    let full = reference::dft(&complex.collect::<Vec<_>>(), lengths);
    let expected: Vec<_> =
        full.chunks(last).flat_map(|line| &line[..kept]).flat_map(|it| [it.re, it.im]).collect();

    let (x, y) = (upload(queue, signal, &values)?, queue.zeros(spectrum, expected.len() / 2)?);
    let time = subject.time(|| queue.fft(Direction::Forward, lengths, BATCH, &x, &y))?;
    let forward = download(queue, &y)?;
    let back = if is_real { &x } else { &y };
    queue.fft(Direction::Inverse, lengths, BATCH, &y, back)?;
    ensure!(!is_real || download(queue, &y)? == forward, "the inverse changed its input");

    let scaled: Vec<_> = values.iter().map(|value| value * points as f64).collect();
    let errors =
        [reference::error(&forward, &expected), reference::error(&download(queue, back)?, &scaled)];
    Ok((errors[0].max(errors[1]), time))
}

pub fn check(subject: &Subject) {
    let long = subject.order.pow(2).div_ceil(64).next_power_of_two().min(2048);
    let shapes: [&[usize]; 7] = [&[long], &[90], &[17], &[2], &[1], &[6, 5], &[3, 5, 4]];
    for types @ [signal, _] in [[C32; 2], [C64; 2], [F32, C32], [F64, C64]] {
        subject.check(&format!("fft {signal}"), || {
            subject.needs(signal)?;
            let shape = format!("{BATCH} of {long}");
            subject
                .cases(&shape, tolerance(signal), &shapes, |lengths| run(subject, types, lengths))
        });
    }
}
