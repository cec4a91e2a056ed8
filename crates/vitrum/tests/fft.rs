//! Transforms against a direct DFT, at guard pages, under each ISA cap.

use std::f64::consts::TAU;

use vitrum::fft::{Fft, Layout, RealFft};
use vitrum::{Complex, Isa, Status, get_effective_cpu_isa, set_num_threads};
use vitrum_testkit::{Guarded, in_child};

type C = Complex<f64>;

fn sample(index: usize) -> C {
    C::new((index * index % 101) as f64 / 50.0 - 1.0, (index * 37 % 89) as f64 / 44.0 - 1.0)
}

fn dft(x: &[C], lengths: &[usize], bin: usize) -> C {
    let term = |(index, value): (usize, &C)| {
        let (mut j, mut k, mut turns) = (index, bin, 0.0);
        for &n in lengths.iter().rev() {
            turns += ((j % n) * (k % n) % n) as f64 / n as f64;
            (j, k) = (j / n, k / n);
        }
        value * C::from_polar(1.0, -TAU * turns)
    };
    x.iter().enumerate().map(term).sum()
}

/// Signals have `step` between elements, and spectra are packed.
fn check(lengths: &[usize], step: usize) {
    let (count, last) = (lengths.iter().product::<usize>(), lengths[lengths.len() - 1]);
    let stride = |axis: usize| step * lengths[axis + 1..].iter().product::<usize>();
    let strides: Vec<_> = (0..lengths.len()).map(stride).collect();
    let layout = Layout::new(lengths).signal_strides(&strides, 0);
    let close = |got: C, want: C| assert!((got - want).norm() < 1e-9, "{lengths:?} {step}");

    let fft = Fft::<f64>::with_layout(&layout).unwrap();
    let values: Vec<_> = (0..count).map(sample).collect();
    let mut x = Guarded::new(fft.signal_len(), C::from(f64::NAN), true);
    let mut y = Guarded::new(fft.spectrum_len(), C::ZERO, true);
    x.iter_mut().step_by(step).zip(&values).for_each(|(x, value)| *x = *value);
    let ran = fft.forward(&x, &mut y).unwrap();
    assert!(ran.isa() == Isa::Baseline || get_effective_cpu_isa().includes(ran.isa()));
    (0..count).for_each(|bin| close(y[bin], dft(&values, lengths, bin)));
    fft.inverse(&y, &mut x).unwrap();
    (0..count).for_each(|index| close(x[index * step] / count as f64, values[index]));
    assert!(x.iter().enumerate().all(|(index, x)| x.is_nan() == (index % step > 0)));

    let fft = RealFft::<f64>::with_layout(&layout).unwrap();
    let values: Vec<_> = values.iter().map(|value| C::from(value.re)).collect();
    let mut x = Guarded::new(fft.signal_len(), f64::NAN, true);
    let mut y = Guarded::new(fft.spectrum_len(), C::ZERO, true);
    x.iter_mut().step_by(step).zip(&values).for_each(|(x, value)| *x = value.re);
    fft.forward(&x, &mut y).unwrap();
    let bins = last / 2 + 1;
    (0..y.len()).for_each(|at| close(y[at], dft(&values, lengths, at / bins * last + at % bins)));
    fft.inverse(&y, &mut x).unwrap();
    (0..count).for_each(|index| close(C::from(x[index * step] / count as f64), values[index]));
}

#[test]
fn transforms_agree_with_a_direct_dft_under_each_cap() {
    for cap in ["baseline", "sse41", "avx", "avx2", "default"] {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap)], || {
            for step in [1, 3] {
                (1..=40).chain([97, 118, 243, 257]).for_each(|n| check(&[n], step));
                [[5, 7], [1, 6], [6, 1], [13, 10]].iter().for_each(|it| check(it, step));
                [[3, 5, 7], [4, 1, 9], [2, 11, 6]].iter().for_each(|it| check(it, step));
            }
        });
    }
}

#[test]
fn the_bits_are_the_same_at_any_thread_count() {
    let fft = Fft::<f64>::with_layout(&Layout::new(&[101, 240]).batch(3)).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        set_num_threads(threads).unwrap();
        let mut data: Vec<_> = (0..fft.signal_len()).map(sample).collect();
        fft.forward_in_place(&mut data).unwrap();
        data
    });
    assert!(one == three);
}

#[test]
fn bad_arguments_are_errors() {
    let overlapping = Layout::new(&[4]).batch(2).signal_strides(&[1], 3);
    for layout in [Layout::new(&[]), Layout::new(&[0]), Layout::new(&[usize::MAX]), overlapping] {
        assert_eq!(
            Fft::<f32>::with_layout(&layout).unwrap_err().status(),
            Status::InvalidArguments
        );
    }
    assert_eq!(Fft::<f32>::new(&[1 << 55]).unwrap_err().status(), Status::OutOfMemory);
    let mut short = [C::ONE; 3];
    let error = Fft::<f64>::new(&[4]).unwrap().forward(&[C::ZERO; 4], &mut short).unwrap_err();
    assert_eq!(error.message(), "spectrum has 3 elements, but must have at least 4");
    assert_eq!(short, [C::ONE; 3]);
}

#[test]
fn threads_share_one_plan() {
    let fft = Fft::<f64>::new(&[53, 40]).unwrap();
    let transform = |seed: usize| {
        let mut data: Vec<_> = (seed..seed + fft.signal_len()).map(sample).collect();
        fft.forward_in_place(&mut data).unwrap();
        data
    };
    std::thread::scope(|scope| {
        let spawn = |seed| scope.spawn(move || transform(seed));
        let threads: Vec<_> = (0..16).map(spawn).collect();
        for (seed, thread) in threads.into_iter().enumerate() {
            assert!(thread.join().unwrap() == transform(seed));
        }
    });
}

#[test]
fn a_call_names_the_isa_that_the_cap_and_the_hint_leave() {
    for (cap, hint) in [
        ("default", "no_hints"),
        ("default", "prefer_ymm"),
        ("avx2", "no_hints"),
        ("avx", "no_hints"),
    ] {
        in_child(&[("VITRUM_MAX_CPU_ISA", cap), ("VITRUM_CPU_ISA_HINTS", hint)], || {
            let usable = |&isa: &Isa| {
                get_effective_cpu_isa().includes(isa)
                    && (hint == "no_hints" || isa != Isa::Avx512Core)
            };
            let best = [Isa::Avx512Core, Isa::Avx2, Isa::Neon].into_iter().find(usable);
            for len in [64, 1009, 4096] {
                let mut data = vec![Complex::<f32>::ONE; len];
                let ran = Fft::new(&[len]).unwrap().forward_in_place(&mut data).unwrap();
                assert_eq!(ran.isa(), best.unwrap_or(Isa::Baseline), "{len}");
            }
        });
    }
}

#[test]
fn a_small_stack_is_enough() {
    let work = || {
        for lengths in [&[127 * 8][..], &[13 * 20, 2], &[2 * 1019], &[1973], &[16 * 16 * 16]] {
            let fft = Fft::<f64>::new(lengths).unwrap();
            let mut data = vec![C::ONE; fft.signal_len()];
            fft.forward_in_place(&mut data).unwrap();
            assert!((data[0] - data.len() as f64).norm() < 1e-9);
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
