//! Compares every kernel with one plain reference, under each ISA cap that this CPU can meet.

mod case;
mod exact;
mod triangle;

use std::collections::BTreeSet;
use std::ffi::c_int;
use std::io::Write;

use case::{Case, Layout};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vitrum_base::Target;
use vitrum_blas::Gemm;
use vitrum_service::Isa;

/// One target for each distinct outcome of a cap, with and without generated code.
fn targets() -> Vec<Target> {
    let mut targets: Vec<Target> = Vec::new();
    for cap in Isa::all() {
        let target = Target::best(|isa| cap.includes(isa));
        assert!(cap.includes(target.isa()));
        if targets.iter().all(|known| known.isa() != target.isa()) {
            targets.push(target);
            if target.isa().includes(Isa::Avx2) {
                targets.push(target.precompiled());
            }
        }
    }
    targets
}

/// Written directly, as the test harness hides what `eprintln` prints.
fn skipped(what: &str) {
    std::io::stderr()
        .write_all(format!("skipped: this CPU cannot run {what}\n").as_bytes())
        .unwrap();
}

/// Caches so small that a few dozen rows make several blocks.
fn cramped(target: Target) -> Target {
    target.with_caches(1 << 10, 16 << 10)
}

fn transpositions() -> impl Iterator<Item = [bool; 3]> {
    (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0))
}

fn layout() -> impl Strategy<Value = Layout> {
    let gaps = (prop_oneof![6 => Just(0), 1 => 1..3usize], prop_oneof![Just(0), 0..20usize]);
    let reversed = (prop::bool::weighted(0.08), prop::bool::weighted(0.15));
    (any::<bool>(), gaps, reversed, any::<bool>())
        .prop_map(|(by_rows, gaps, reversed, at_end)| Layout { by_rows, gaps, reversed, at_end })
}

fn case(sizes: impl Strategy<Value = [usize; 3]>) -> impl Strategy<Value = Case> {
    let alpha = prop::sample::select(vec![1.0, 1.0, 1.0, -1.0, 0.75, 2.0, -0.5, 0.0]);
    let beta = prop::sample::select(vec![0.0, 0.0, 1.0, -1.5]);
    (sizes, [layout(), layout(), layout()], alpha, beta, any::<u64>())
        .prop_map(|(sizes, layouts, alpha, beta, seed)| Case { sizes, layouts, alpha, beta, seed })
}

fn small_sizes() -> impl Strategy<Value = [usize; 3]> {
    prop::array::uniform3(prop_oneof![0..6usize, 1..70usize])
}

fn larger_sizes() -> impl Strategy<Value = [usize; 3]> {
    prop_oneof![
        [60..150usize, 20..100, 20..100],
        ([200..700usize, 1..12, 1..150]).prop_shuffle(),
        [1..14usize, 1..14, 2000..6000],
    ]
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn small_products_match_the_reference(case in case(small_sizes())) {
        for target in targets() {
            case.check::<f32>(&target, 1);
            case.check::<f64>(&target, 1);
        }
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn blocked_products_match_the_reference(case in case(larger_sizes()), threads in 1..6usize) {
        for target in targets() {
            case.check::<f32>(&cramped(target), threads);
            case.check::<f64>(&if case.seed % 2 == 0 { cramped(target) } else { target }, threads);
        }
    }

    #[test]
    fn bits_depend_on_neither_threads_nor_alignment(case in case(larger_sizes())) {
        let bits = |target: &Target, threads, at_end| {
            let case = Case { layouts: case.layouts.map(|it| Layout { at_end, ..it }), ..case };
            let mut operands = case.operands::<f32>(|random| random.f64() - 0.5);
            operands.multiply(target, threads);
            operands.c.values().into_iter().map(f64::to_bits).collect::<Vec<_>>()
        };
        for target in targets().into_iter().map(cramped) {
            let alone = bits(&target, 1, false);
            prop_assert!(alone == bits(&target, 2, true) && alone == bits(&target, 7, false));
        }
    }
}

/// Random sizes could miss a tile, so this goes through them all, in each layout of A and B.
fn every_tile<T: Gemm>(target: &Target) -> BTreeSet<&'static str> {
    let mut seen = BTreeSet::new();
    let mut check = |sizes, by_rows, target: Target| {
        seen.insert(Case::dense(sizes, by_rows).check::<T>(&target, 1).implementation());
    };
    let lanes = if target.isa() == Isa::Avx512Core { 64 } else { 32 } / size_of::<T>();
    // One count of rows for each width and mask of the last vector.
    let tails = [1, lanes / 4, lanes / 4 + 1, lanes / 2, lanes - 1, lanes];
    for m in (0..8).flat_map(|vectors| tails.map(|tail| vectors * lanes + tail)) {
        for n in (1..=16).take_while(|n| m * n <= 32 * lanes) {
            for b_by_rows in [false, true] {
                check([m, n, 5], [false, b_by_rows, false], *target);
                check([m, n, 67], [true, b_by_rows, false], cramped(*target));
                check([m + 32 * lanes, n, 9], [false, b_by_rows, false], cramped(*target));
            }
        }
    }
    for (m, n) in (1..=9).flat_map(|m| (1..=7).map(move |n| (m, n))) {
        check([m, n, 129 + m], [true, false, false], *target);
    }
    seen
}

#[test]
fn every_tile_matches_the_reference() {
    for target in targets() {
        for seen in [every_tile::<f32>(&target), every_tile::<f64>(&target)] {
            let paths: BTreeSet<_> = seen.iter().filter_map(|it| it.split(':').nth(1)).collect();
            assert_eq!(paths, ["direct", "dot", "gemv", "packed"].into(), "{target:?}");
        }
    }
}

#[test]
fn code_is_generated_wherever_the_cpu_can_run_it() {
    for isa in [Isa::Avx2, Isa::Avx512Core] {
        let target = Target::best(|allowed| isa.includes(allowed));
        if target.isa() != isa {
            skipped(&format!("{isa} kernels"));
            continue;
        }
        let case = Case::dense([9, 9, 9], [false; 3]);
        let ran = |target| case.check::<f64>(&target, 1);
        assert_eq!((ran(target).implementation(), ran(target).isa()), ("jit:direct", isa));
        assert_eq!(ran(target.precompiled()).implementation(), "precompiled:direct");
    }
}

#[test]
fn products_beyond_the_real_caches_match_the_reference() {
    for by_rows in transpositions() {
        Case::dense([421, 157, 613], by_rows).check::<f64>(Target::current(), 2);
    }
}

#[test]
fn long_operands_read_in_place_match_the_reference() {
    let streamed_a = [2, 3, 7, 16].map(|n| [531, n, 301]);
    // Columns a page apart are taken fewer at a time.
    let streamed_a = streamed_a.into_iter().chain([[1024, 1, 101], [1024, 2, 101]]);
    for sizes in streamed_a.chain([[73, 531, 150]]) {
        for (target, b_by_rows) in targets().into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let case = Case::dense(sizes, [false, b_by_rows, false]);
            case.check::<f32>(&target.with_caches(8 << 10, 64 << 10), 2);
        }
    }
}

#[test]
fn threads_that_share_a_packed_b_get_the_bits_of_one() {
    let roomy = |target: Target| target.with_caches(2 << 10, 128 << 10);
    for (index, target) in targets().into_iter().map(roomy).enumerate() {
        let case = Case::dense([601, 403, 70], [index % 2 == 1, index % 3 != 1, false]);
        let values = |threads| {
            let mut operands = case.operands::<f64>(|random| random.f64() - 0.5);
            operands.multiply(&target, threads);
            operands.c.values()
        };
        assert!(values(1) == values(3), "{case:?} on {target:?}");
    }
}

const SPECIAL_SIZES: [[usize; 3]; 7] =
    [[1, 1, 1], [3, 3, 3], [13, 7, 5], [37, 1, 70], [3, 2, 301], [301, 5, 33], [83, 75, 70]];

#[test]
fn nan_and_infinity_spread_as_in_the_reference() {
    for (target, sizes) in targets().into_iter().flat_map(|it| SPECIAL_SIZES.map(|s| (it, s))) {
        for by_rows in transpositions() {
            let [m, n, k] = sizes;
            let mut operands = Case::dense(sizes, by_rows).operands::<f64>(|r| r.i8(-1..2).into());
            operands.a.set(0, 0, f64::NAN);
            operands.a.set(m - 1, k - 1, f64::INFINITY);
            operands.b.set(k / 2, n / 2, f64::NEG_INFINITY);
            operands.check(&cramped(target), 2);
        }
    }
}

unsafe extern "C" {
    safe fn feclearexcept(flags: c_int) -> c_int;
    safe fn fetestexcept(flags: c_int) -> c_int;
}
const INVALID: c_int = 1;
const OVERFLOW: c_int = if cfg!(target_arch = "x86_64") { 8 } else { 4 };

#[test]
fn unused_lanes_raise_no_flag() {
    for (target, sizes) in targets().into_iter().flat_map(|it| SPECIAL_SIZES.map(|s| (it, s))) {
        for by_rows in transpositions() {
            // Positive values and infinities: only a zero from an unused lane could be invalid.
            let case = Case { beta: f64::INFINITY, ..Case::dense(sizes, by_rows) };
            let mut operands = case.operands::<f32>(|r| [1.0, f64::INFINITY][r.usize(..2)]);
            feclearexcept(INVALID | OVERFLOW);
            operands.multiply(&cramped(target), 2);
            assert_eq!(fetestexcept(INVALID | OVERFLOW), 0, "{case:?} on {target:?}");
        }
    }
}

#[test]
fn a_flag_raised_on_any_thread_reaches_the_caller() {
    let case = Case::dense([200, 200, 200], [false; 3]);
    for corner in [0, 199].repeat(10) {
        let mut operands = case.operands::<f32>(|_| 1.0);
        operands.a.set(corner, 0, 1e30);
        operands.b.set(0, corner, 1e30);
        feclearexcept(OVERFLOW);
        operands.multiply(Target::current(), 2);
        assert_eq!(fetestexcept(OVERFLOW), OVERFLOW);
    }
}
