//! The sizes and the work in oneDNN's memory and problem descriptors.

use super::scan::{cut, split, words};
use crate::record::Call;
use crate::routines::{Arg, product_of};

/// The type and layout tag of the source, the weights and the destination, or of their gradients.
pub(super) type Operands<'a> = [Option<(&'a str, &'a str)>; 3];

pub(super) fn operands(descriptors: &str) -> Operands<'_> {
    let mut operands = [None; 3];
    // `src:f32::blocked:ab`, or `src_f32::blocked:ab` before version 3.
    for word in words(descriptors) {
        let word = word.strip_prefix("diff_").unwrap_or(word);
        let (place, name) = match word.as_bytes() {
            [b's', b'r', b'c', ..] => (0, 4),
            [b'd', b'a', b't', b'a', ..] => (0, 5),
            [b'w', b'e', b'i', ..] => (1, 4),
            [b'd', b's', b't', ..] => (2, 4),
            _ => continue,
        };
        let mut fields = split(word.get(name..).unwrap_or_default(), b':');
        operands[place] = operands[place].or_else(|| fields.next().zip(fields.nth(2)));
    }
    operands
}

pub(super) fn type_bytes(name: &str) -> f64 {
    match name {
        "f64" => 8.0,
        "f32" | "s32" => 4.0,
        "bf16" | "f16" => 2.0,
        _ => 1.0,
    }
}

/// `[batch x]MxK:[batch x]KxN`, as the arguments of a row-major GEMM.
pub(super) fn matmul<'a>(
    call: &mut Call<'a>,
    operands: Operands<'a>,
    problem: &'a str,
) -> Option<()> {
    let (left, right) = cut(problem, b':')?;
    let right = cut(right, b':').map_or(right, |it| it.0);
    let [mut left, mut right] = [left, right].map(|it| it.rsplit(['x']));
    let (k, m, n, _) = (left.next()?, left.next()?, right.next()?, right.next()?);
    let larger = |(x, y): (&str, &str)| Some(x.parse::<u64>().ok()?.max(y.parse().ok()?));
    let batch = left.zip(right).try_fold(1u64, |count, pair| count.checked_mul(larger(pair)?))?;

    let [a, b, c] = operands;
    let (a, b, c) = (a?, b?, c?);
    let args = &mut call.args;
    args.batch = Some(batch);
    args.set(Arg::M, m);
    args.set(Arg::N, n);
    args.set(Arg::K, k);
    args.set(Arg::SrcTag, a.1);
    args.set(Arg::WeightsTag, b.1);
    args.set(Arg::Src, a.0);
    args.set(Arg::Weights, b.0);
    args.set(Arg::Dst, c.0);
    call.standard = product_of(args);

    // Version 2 prints `*` for a size that is given at run time.
    if let [Some(m), Some(n), Some(k)] = [Arg::M, Arg::N, Arg::K].map(|it| args.size(it)) {
        let [m, n, k, batch] = [m, n, k, batch].map(|size| size as f64);
        let bytes = m * k * type_bytes(a.0) + k * n * type_bytes(b.0) + m * n * type_bytes(c.0);
        (call.flops, call.bytes) = (2.0 * batch * m * n * k, batch * bytes);
    }
    call.complete();
    Some(())
}

/// The operations and elements of `g4mb2_ic32oc64_ih28oh14kh3sh2dh0ph1_iw28...`, counted as for a
/// direct convolution, padding included.
pub(super) fn convolution(kind: &str, problem: &str) -> Option<(f64, f64)> {
    // Depth, height and width of the input, the output and the kernel.
    let mut extents = [[None; 3]; 3];
    let (mut groups, mut images, mut inputs, mut outputs) = (1.0, None, None, None);
    let mut rest = problem;
    while let Some(digits) = rest.bytes().position(|byte| byte.is_ascii_digit()) {
        let length = rest[digits..].bytes().take_while(u8::is_ascii_digit).count();
        let value = f64::from(rest[digits..digits + length].parse::<u32>().ok()?);
        match rest[..digits].trim_start_matches('_').as_bytes() {
            b"g" => groups = value.max(1.0),
            b"mb" => images = Some(value),
            b"ic" => inputs = Some(value),
            b"oc" => outputs = Some(value),
            [tensor, axis] => {
                let place = |letters: &[u8], letter| letters.iter().position(|it| it == letter);
                if let (Some(tensor), Some(axis)) = (place(b"iok", tensor), place(b"dhw", axis)) {
                    extents[tensor][axis] = Some(value);
                }
            }
            _ => {}
        }
        rest = &rest[digits + length..];
    }
    // A cube or a square may be given by its first extent alone.
    let [input, output, kernel] = extents.map(|extents| match extents {
        [Some(depth), None, None] => depth.powi(3),
        [None, Some(height), None] => height * height,
        all => all.into_iter().flatten().product(),
    });
    let (images, inputs, outputs) = (images?, inputs?, outputs?);
    let (positions, kernel) = match kind {
        "convolution" => (output, kernel),
        "deconvolution" => (input, kernel),
        _ => (1.0, input),
    };
    let weights = inputs / groups * outputs * kernel;
    let elements = images * (inputs * input + outputs * output) + weights;
    Some((2.0 * images * positions * weights, elements))
}
