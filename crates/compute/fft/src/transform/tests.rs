//! Every kernel and every way of putting them together, against the definition, at guard pages.

use std::ffi::c_int;

use num_complex::Complex;
use vitrum_base::{Target, real};
use vitrum_service::{Isa, cpu, set_num_threads};
use vitrum_testkit::Guarded;

use super::Transform;
use super::recipe::{Leaf, Recipe};
use crate::Direction::{Forward, Inverse};
use crate::kernels::{Kernels, Unit};
use crate::line::Kernel;
use crate::real::{OddLine, RealForward, RealInverse, RealLine};
use crate::roots::root;
use crate::units::{Precision, widen};

type C = Complex<f64>;

unsafe extern "C" {
    safe fn feclearexcept(flags: c_int) -> c_int;
    safe fn fetestexcept(flags: c_int) -> c_int;
}
/// Invalid, division by zero, overflow and underflow.
const BAD_FLAGS: c_int = if cfg!(target_arch = "x86_64") { 0x1d } else { 0x0f };

fn present(unit: &Unit) -> bool {
    unit.isa == Isa::Baseline || cpu::host().isas.contains(&unit.isa)
}

/// Each cap, with caches so small that short lines take every loop.
fn targets() -> [Target; 3] {
    let caps: [fn(Isa) -> bool; 3] = [|_| true, |isa| isa != Isa::Avx512Core, |_| false];
    caps.map(|allowed| Target::best(allowed).with_caches(2 << 10, 64 << 10))
}

/// A random signal that f32 holds exactly, and some bins of its spectrum.
struct Case {
    signal: Vec<C>,
    bins: Vec<(usize, C)>,
}

impl Case {
    fn new(len: usize) -> Self {
        Self::of(len, 1.0)
    }

    fn real(len: usize) -> Self {
        Self::of(len, 0.0)
    }

    fn of(len: usize, imaginary: f64) -> Self {
        let mut random = fastrand::Rng::with_seed(len as u64);
        let mut part = || f64::from(random.f32() - 0.5);
        let signal: Vec<_> = (0..len).map(|_| C::new(part(), imaginary * part())).collect();
        let roots: Vec<C> = (0..len).map(|k| root(k, len, Forward)).collect();
        // With Kahan's summation the error is about a third of an epsilon, whatever the length.
        let bin = |k: usize| {
            let (mut sum, mut lost) = (C::ZERO, C::ZERO);
            for (j, value) in signal.iter().enumerate() {
                let (before, term) = (sum, value * roots[j * k % len] - lost);
                sum += term;
                lost = (sum - before) - term;
            }
            (k, sum)
        };
        let bins = match len {
            ..=400 => (0..len).map(bin).collect(),
            _ => (0..40).map(|_| random.usize(..len)).chain([0, len - 1]).map(bin).collect(),
        };
        Self { signal, bins }
    }

    /// Checks both directions, and that neither placement nor alignment changes a bit.
    fn check<T: Precision>(&self, recipe: &Recipe, target: &Target) {
        let len = self.signal.len();
        let radices: Vec<_> = recipe.merges.iter().map(|it| it.radix).collect();
        let name =
            format!("{len} = {} x {radices:?} on {} lanes", recipe.leaf_len, recipe.unit.lanes);
        let widen = |it: Complex<T>| C::new(widen(it.re), widen(it.im));
        for direction in [Forward, Inverse] {
            let transform = Transform::<T>::follow(recipe, direction, target).unwrap();
            let spectrum = self.run(&transform, [true, true], false).0;
            assert!(spectrum == self.run(&transform, [false, false], false).0, "{name}");
            assert!(spectrum == self.run(&transform, [true, false], true).0, "{name}");

            let at = |k| widen(spectrum[if direction == Forward { k } else { (len - k) % len }]);
            let wrong: f64 = self.bins.iter().map(|&(k, bin)| (at(k) - bin).norm_sqr()).sum();
            let energy: f64 = self.signal.iter().map(C::norm_sqr).sum();
            let error = (wrong / self.bins.len() as f64 / energy).sqrt();
            let epsilons = error / T::epsilon().to_f64().unwrap();
            let most = if matches!(recipe.leaf, Leaf::Butterfly(_)) { 2.5 } else { 4.0 };
            assert!(epsilons < most, "{name}: {epsilons}");
            // By Parseval's theorem, this sees the bins that were not computed.
            let total: f64 = spectrum.iter().map(|&bin| widen(bin).norm_sqr()).sum();
            let drift = (total / len as f64 / energy - 1.0).abs();
            assert!(drift < 1e3 * T::epsilon().to_f64().unwrap(), "{name}: {drift}");
        }
    }

    /// Checks a real signal of odd length there and back, and gives the bins, the samples and the threads.
    fn check_real<T: Precision>(
        &self,
        recipe: &Recipe,
        target: &Target,
    ) -> (Vec<T>, Vec<T>, usize) {
        let (len, epsilon) = (self.signal.len(), widen(T::epsilon()));
        let radices: Vec<_> = recipe.merges.iter().map(|it| it.radix).collect();
        let name =
            format!("{len} = {} x {radices:?} on {} lanes", recipe.leaf_len, recipe.unit.lanes);
        let line = |factor| {
            let rows = Transform::<T>::follow(recipe, Forward, target).unwrap();
            RealLine::Odd(OddLine::new(len, rows, factor))
        };
        let (forward, inverse) = (RealForward(line(2.0)), RealInverse(line(0.5)));
        let samples: Vec<T> = self.signal.iter().map(|it| real(it.re)).collect();
        let (bins, threads) = run_real(&forward, &samples, len + 1);
        let bin = |k: usize| C::new(widen(bins[2 * k]), widen(bins[2 * k + 1])) / 2.0;
        let at = |k: usize| if 2 * k < len { bin(k) } else { bin(len - k).conj() };
        let wrong: f64 = self.bins.iter().map(|&(k, bin)| (at(k) - bin).norm_sqr()).sum();
        let energy: f64 = self.signal.iter().map(C::norm_sqr).sum();
        let most = if matches!(recipe.leaf, Leaf::Butterfly(_) | Leaf::Matrix) { 2.5 } else { 4.0 };
        let epsilons = (wrong / self.bins.len() as f64 / energy).sqrt() / epsilon;
        assert!(epsilons < most && bins[1] == T::zero(), "{name}: {epsilons}");

        // The first bin's imaginary part is ignored.
        let spectrum = [&[bins[0], T::nan()], &bins[2..]].concat();
        let back = run_real(&inverse, &spectrum, len).0;
        let errors =
            back.iter().zip(&self.signal).map(|(&found, it)| widen(found) / len as f64 - it.re);
        let epsilons = (errors.map(|it| it * it).sum::<f64>() / energy).sqrt() / epsilon;
        assert!(epsilons < 1.5 * most, "{name} and back: {epsilons}");
        (bins, back, threads)
    }

    /// Returns the spectrum and the threads. The arrays lie against the guards after or before them.
    fn run<T: Precision>(
        &self,
        transform: &Transform<T>,
        at_end: [bool; 2],
        in_place: bool,
    ) -> (Vec<Complex<T>>, usize) {
        let (len, poison) = (self.signal.len(), Complex::new(T::infinity(), T::infinity()));
        let [mut input, mut output] = at_end.map(|at_end| Guarded::new(len, poison, at_end));
        let narrow = |it: &C| Complex::new(real(it.re), real(it.im));
        input.iter_mut().zip(&self.signal).for_each(|(to, from)| *to = narrow(from));
        let mut scratch =
            Guarded::new(transform.scratch_bytes() / size_of_val(&poison), poison, true);
        let from = input.as_mut_ptr();
        let to = if in_place { from } else { output.as_mut_ptr() };
        feclearexcept(BAD_FLAGS);
        // SAFETY: the arrays have the sizes asked for.
        let threads = unsafe { transform.run(from, to, scratch.as_mut_ptr().cast()) };
        assert_eq!(fetestexcept(BAD_FLAGS), 0, "{len}");
        assert!(in_place || input.iter().copied().eq(self.signal.iter().map(narrow)));
        (if in_place { input } else { output }.to_vec(), threads)
    }
}

/// Gives `count` results and the threads, and checks that neither placement nor alignment changes a bit.
fn run_real<K: Kernel>(kernel: &K, given: &[K::Real], count: usize) -> (Vec<K::Real>, usize) {
    let poison: K::Real = real(f64::INFINITY);
    let runs = [(true, false), (false, false), (true, true)].map(|(at_end, in_place)| {
        let room = if in_place { count.max(given.len()) } else { given.len() };
        let [mut input, mut output] = [room, count].map(|len| Guarded::new(len, poison, at_end));
        let mut scratch =
            Guarded::new(kernel.needs().scratch_bytes / size_of_val(&poison), poison, true);
        input[..given.len()].copy_from_slice(given);
        let from = input.as_mut_ptr();
        let to = if in_place { from } else { output.as_mut_ptr() };
        feclearexcept(BAD_FLAGS);
        // SAFETY: the arrays have the sizes asked for.
        let threads = unsafe { kernel.run(from.cast(), to.cast(), scratch.as_mut_ptr().cast()) };
        assert_eq!(fetestexcept(BAD_FLAGS), 0, "{count}");
        (if in_place { input } else { output }[..count].to_vec(), threads)
    });
    assert!(runs.iter().all(|run| run.0 == runs[0].0), "{count}");
    runs[0].clone()
}

fn check_under_each_cap(lengths: impl IntoIterator<Item = usize>) {
    for len in lengths {
        let case = Case::new(len);
        for target in targets() {
            case.check::<f32>(&Recipe::new::<f32>(len, &target), &target);
            case.check::<f64>(&Recipe::new::<f64>(len, &target), &target);
        }
    }
}

#[test]
fn every_short_length_is_right() {
    check_under_each_cap(1..=300);
}

#[test]
fn long_lengths_are_right() {
    let mut random = fastrand::Rng::with_seed(1);
    let any: Vec<_> = (0..8).map(|_| random.usize(300..3000)).collect();
    let smooth = (0..8).map(|_| (0..6).map(|_| [2, 2, 3, 4, 5, 7][random.usize(..6)]).product());
    // Rader's and Bluestein's primes, alone and as factors; two large primes; many middling ones.
    let rough = [1009, 2 * 1009, 2039, 9 * 263, 131 * 137, 17 * 19 * 23, 127 * 16];
    check_under_each_cap(any.into_iter().chain(smooth).chain(rough).chain([4096]));
}

#[test]
fn real_lines_of_odd_length_are_right() {
    // Rader's primes, plain and padded, alone and as factors; two large primes; many middling and small ones.
    let long = [1009, 1019, 3 * 1009, 9 * 263, 131 * 137, 17 * 19 * 23, 127 * 15, 2187, 4095];
    for case in (1..=301).step_by(2).chain(long).map(Case::real) {
        for (len, target) in targets().map(|it| (case.signal.len(), it)) {
            case.check_real::<f32>(&Recipe::of_odd_real::<f32>(len, &target), &target);
            case.check_real::<f64>(&Recipe::of_odd_real::<f64>(len, &target), &target);
        }
    }
}

#[test]
fn every_real_leaf_is_right() {
    fn each_leaf<T: Precision>() {
        let target = &targets()[0];
        for unit in T::UNITS.iter().filter(|unit| present(unit)) {
            let check = |leaf_len: usize, leaf: Leaf, radices: &[usize]| {
                let len = leaf_len * radices.iter().product::<usize>();
                let fixed = |&radix: &usize| unit.fixed().find(|it| it.radix == radix).unwrap();
                let merges = radices.iter().map(fixed).collect();
                let recipe =
                    Recipe { len, is_real: true, unit, leaf_len, leaf, merges, cycles: 0.0 };
                for target in [target, &target.with_caches(2 << 10, 0)] {
                    Case::real(len).check_real::<T>(&recipe, target);
                }
            };
            for kernels in unit.fixed().filter(|it| it.paired_leaves.is_some()) {
                check(kernels.radix, Leaf::Butterfly(kernels), &[3, 7]);
            }
            for len in [3, 9, 17, 31, 45, 127] {
                check(len, Leaf::Matrix, &[]);
                if len >= unit.lanes {
                    check(len, Leaf::Matrix, &[5]);
                }
            }
            let inner = |len| Box::new(Recipe::new::<T>(len, target));
            for leaf in [Leaf::Rader(inner(18)), Leaf::Rader(inner(36)), Leaf::Bluestein(inner(56))]
            {
                check(37, leaf.clone(), &[]);
                check(37, leaf, &[3]);
            }
        }
    }
    each_leaf::<f32>();
    each_leaf::<f64>();
}

#[test]
fn every_kernel_is_right_as_a_leaf_and_as_a_merge() {
    fn each_kernel<T: Precision>() {
        for unit in T::UNITS.iter().filter(|unit| present(unit)) {
            let fixed = |radix| unit.fixed().find(|it| it.radix == radix).unwrap();
            let check = |leaf: Kernels, merges: &[Kernels]| {
                let len = leaf.radix * merges.iter().map(|it| it.radix).product::<usize>();
                let (leaf_len, leaf, merges) = (leaf.radix, Leaf::Butterfly(leaf), merges.to_vec());
                let recipe =
                    Recipe { len, is_real: false, unit, leaf_len, leaf, merges, cycles: 0.0 };
                Case::new(len).check::<T>(&recipe, &targets()[0]);
                if recipe.merges.iter().any(|it| it.factored_merges.is_some()) {
                    Case::new(len).check::<T>(&recipe, &targets()[0].with_caches(2 << 10, 0));
                }
            };
            for kernels in unit.fixed().chain([17, 19, 23, 29, 127].map(|it| unit.prime(it))) {
                if kernels.leaves.is_some() {
                    check(kernels, &[fixed(9)]);
                }
                if kernels.in_registers.is_some() {
                    check(kernels, &[fixed(unit.lanes)]);
                }
                check(fixed(9), &[fixed(4), kernels]);
                check(fixed(8), &[kernels, fixed(4)]);
            }
        }
    }
    each_kernel::<f32>();
    each_kernel::<f64>();
}

#[test]
fn a_long_line_has_the_same_bits_on_any_number_of_threads() {
    let mut most_threads = 1;
    for len in [1 << 14, 3usize.pow(9), 2 * 4201, 16 * 577, 8 * 31 * 47] {
        let case = Case {
            signal: (0..len).map(|j| root(j * j % 8191, 8191, Forward)).collect(),
            bins: vec![],
        };
        for target in targets() {
            let transform = Transform::<f64>::new(len, Forward, &target).unwrap();
            let runs = [(1, false), (2, false), (2, true), (3, true), (4, false)].map(
                |(threads, in_place)| {
                    set_num_threads(threads).unwrap();
                    case.run(&transform, [true, true], in_place)
                },
            );
            assert!(runs.iter().all(|run| run.0 == runs[0].0), "{len}");
            assert_eq!(runs[0].1, 1);
            most_threads = runs.iter().fold(most_threads, |most, run| most.max(run.1));
        }
    }
    assert!(most_threads > 1);

    most_threads = 1;
    for len in [3usize.pow(9), 27 * 31 * 25, 35 * 577] {
        let case = Case::real(len);
        for target in targets() {
            let runs = [1, 2, 3].map(|threads| {
                set_num_threads(threads).unwrap();
                case.check_real::<f64>(&Recipe::of_odd_real::<f64>(len, &target), &target)
            });
            assert!(runs.iter().all(|run| (&run.0, &run.1) == (&runs[0].0, &runs[0].1)), "{len}");
            most_threads = runs.iter().fold(most_threads, |most, run| most.max(run.2));
        }
    }
    assert!(most_threads > 1);
}
