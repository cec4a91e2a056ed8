//! Strided lines, which are copied in blocks, beside contiguous ones.

use vitrum_fft::{GeneralPlan, Scaling};
use vitrum_routines::Element;
use vitrum_routines::transform::{Axis, Step};
use vitrum_testkit::{Guarded, in_child};

/// Transforms the columns of a matrix, read from the top or from the bottom, and its transpose's rows.
fn check(letter: u8, step: Step, [len, lines]: [usize; 2], is_reversed: bool) {
    let signal = Element::of(letter);
    let words = signal.bytes() / 4;
    let mut random = fastrand::Rng::with_seed((len * lines) as u64);
    // As a single or as half of a double, each word makes a number of a modest size.
    let rows: Vec<_> = (0..len * lines * words).map(|_| 1.0 + random.f32()).collect();
    let transposed = |at: usize, is_reversed: bool| {
        let (line, index, word) = (at / words / len, at / words % len, at % words);
        (if is_reversed { len - 1 - index } else { index } * lines + line) * words + word
    };
    let run = |from: *const f32, gap: i64, strides: [i64; 2]| {
        let axes =
            [Axis::new(lines as i64, [gap; 2], Step::Loop), Axis::new(len as i64, strides, step)];
        let plan = GeneralPlan::new(signal, &axes, Scaling::NONE).unwrap();
        let mut output = Guarded::new(rows.len(), 0u32, !is_reversed);
        // SAFETY: both arrays have these layouts.
        unsafe { plan.execute(from.cast(), output.as_mut_ptr().cast()) }.unwrap();
        output
    };
    let mut columns = Guarded::new(rows.len(), 0f32, !is_reversed);
    columns.copy_from_slice(&rows);
    let wanted = run(columns.as_ptr(), len as i64, [1, 1]);
    (0..rows.len()).for_each(|at| columns[transposed(at, is_reversed)] = rows[at]);
    let (first, stride) = (columns.as_ptr().wrapping_add(transposed(0, is_reversed)), lines as i64);
    let found = run(first, 1, [if is_reversed { -stride } else { stride }, stride]);
    let is_same = (0..rows.len()).all(|at| found[transposed(at, false)] == wanted[at]);
    assert!(is_same, "{} {len} x {lines}", letter as char);
}

#[test]
fn a_line_has_the_same_bits_wherever_it_lies() {
    let kinds = [
        (b'c', Step::Forward),
        (b'z', Step::Inverse),
        (b's', Step::Sine(3)),
        (b'd', Step::Cosine(2)),
    ];
    for cap in ["baseline", "avx2", "default"] {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap)], || {
            for (letter, step) in kinds {
                for shape in [[2, 9], [9, 2], [8, 8], [13, 11], [3, 700], [67, 37], [45, 531]] {
                    [false, true].into_iter().for_each(|it| check(letter, step, shape, it));
                }
            }
        });
    }
}
