//! The safe API: what it accepts, what it refuses, and what it logs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use vitrum::{Isa, MatMut, MatRef, Status, gemm};
use vitrum_testkit::{in_child, records};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: vitrum::Result<T>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!(error.status(), Status::InvalidArguments);
    assert!(error.message().contains(message), "{error}");
}

#[test]
fn views_show_the_elements_that_their_strides_say() {
    let data = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
    let shown = |view: vitrum::Result<MatRef<f64>>| format!("{:.0?}", view.unwrap());
    assert_eq!(shown(MatRef::row_major(&data, 2, 3)), "[[1, 2, 3], [4, 5, 6]]");
    assert_eq!(shown(MatRef::col_major(&data, 2, 3)), "[[1, 3, 5], [2, 4, 6]]");
    assert_eq!(shown(MatRef::strided(&data, 2, 2, -3, 2)), "[[4, 6], [1, 3]]");
    assert_eq!(shown(MatRef::strided(&data, 2, 2, 0, -1)), "[[2, 1], [2, 1]]");
    let whole = MatRef::row_major(&data, 2, 3).unwrap();
    assert_eq!(shown(whole.t().submatrix(1..3, 1..2)), "[[5], [6]]");
    assert_eq!((whole.get(2, 0), whole.get(0, 3)), (None, None));
}

#[test]
fn bad_views_are_refused_with_the_value_and_the_rule() {
    let mut data = [0f32; 6];
    let short = "the slice has 6 elements, but a 2x4 matrix with strides (4, 1) needs 8";
    assert_refused(MatRef::row_major(&data, 2, 4), short);
    assert_refused(MatRef::row_major(&data, usize::MAX, usize::MAX), "has 6 elements");
    assert_refused(MatRef::strided(&data, usize::MAX, usize::MAX, isize::MIN, isize::MIN), "needs");
    assert_refused(MatRef::strided(&data, usize::MAX, 1, 0, 0), "a side longer than");
    assert_refused(MatMut::strided(&mut data, 2, 2, 1, 1), "strides (1, 1) interleave");
    assert_refused(MatMut::strided(&mut data, 2, 1, 0, 1), "strides (0, 1) interleave");
    let view = MatRef::row_major(&data, 2, 3).unwrap();
    assert_refused(view.submatrix(0..2, 1..4), "cols is 1..4, but must lie within 0..3");
}

#[test]
fn mismatched_sizes_leave_the_output_untouched() {
    let (data, mut c) = ([1f64; 12], [7f64; 12]);
    let view = |rows, cols| MatRef::row_major(&data, rows, cols).unwrap();
    let mut product =
        |b, n| gemm(1.0, view(2, 3), b, 0.0, MatMut::row_major(&mut c, 2, n).unwrap());
    assert_refused(product(view(4, 2), 2), "b is 4x2, but must be 3x2");
    assert_refused(product(view(3, 4), 5), "c is 2x5, but must be 2x4");
    assert_eq!(c, [7.0; 12]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// Zero, negative and overlapping strides included.
    #[test]
    fn any_accepted_views_multiply_correctly(
        [m, n, k] in prop::array::uniform3(0..7usize),
        s in prop::array::uniform6(-9..10isize),
    ) {
        let data: Vec<f64> = (0..100).map(|index| f64::from(index * 7 % 11)).collect();
        let mut out = data.clone();
        let views = (
            MatRef::strided(&data, m, k, s[0], s[1]),
            MatRef::strided(&data, k, n, s[2], s[3]),
            MatMut::strided(&mut out, m, n, s[4], s[5]),
        );
        if let (Ok(a), Ok(b), Ok(mut c)) = views {
            let old = MatRef::strided(&data, m, n, s[4], s[5]).unwrap();
            gemm(2.0, a, b, 3.0, c.view_mut()).unwrap();
            for (i, j) in (0..m).flat_map(|i| (0..n).map(move |j| (i, j))) {
                let sum: f64 = (0..k).map(|l| a.get(i, l).unwrap() * b.get(l, j).unwrap()).sum();
                prop_assert_eq!(*c.get_mut(i, j).unwrap(), 2.0 * sum + 3.0 * old.get(i, j).unwrap());
            }
        }
    }
}

fn square(size: usize) -> vitrum::Execution {
    let (ones, mut c) = (vec![1f32; size * size], vec![f32::NAN; size * size]);
    let a = MatRef::row_major(&ones, size, size).unwrap();
    let ran = gemm(1.0, a, a, 0.0, MatMut::row_major(&mut c, size, size).unwrap()).unwrap();
    assert!(c.iter().all(|&element| element == size as f32));
    ran
}

#[test]
fn the_cap_binds_the_kernels_and_the_log_says_what_ran() {
    for cap in vitrum_service::cpu::host().isas.iter().copied() {
        let settings = [("VITRUM_VERBOSE_FORMAT", "json"), ("VITRUM_MAX_CPU_ISA", cap.name())];
        let Some(child) = in_child(&settings, || {
            square(3);
            vitrum::set_verbose(1).unwrap();
            assert!(cap.includes(square(100).isa()));
        }) else {
            continue;
        };
        let [call] = &records(&child.stdout, "call")[..] else { panic!("{}", child.stdout) };
        let best = [Isa::Avx512Core, Isa::Avx2].into_iter().find(|&isa| cap.includes(isa));
        assert_eq!(call["isa"], best.unwrap_or(cap).name());
        assert_eq!(call["impl"].as_str().unwrap().starts_with("jit"), best.is_some());
        assert_eq!((&call["routine"], &call["flops"]), (&"sgemm".into(), &2_000_000.into()));
        assert_eq!((&call["args"]["m"], &call["args"]["rsc"]), (&100.into(), &100.into()));
    }
}

#[test]
fn threads_are_sized_to_the_work() {
    let running = vitrum_testkit::thread_count;
    in_child(&[("VITRUM_NUM_THREADS", "3")], || {
        let before = running();
        assert_eq!((square(48).threads(), running()), (1, before));
        // No more run than there are processors.
        let most = vitrum_service::process::available_cpus().min(3);
        // A worker that is slow to wake is not waited for, so one call proves nothing.
        assert!((0..200).any(|_| square(400).threads() >= most.min(2)));
        assert_eq!(running(), before + most - 1);
        vitrum::set_num_threads(1).unwrap();
        assert_eq!(square(400).threads(), 1);
    });
}

#[test]
fn a_singular_triangle_is_refused_and_leaves_b_alone() {
    let (a, mut b) = ([2.0, f64::NAN, 1.0, 0.0], [4.0, 7.0]);
    let lower = MatRef::row_major(&a, 2, 2).unwrap().triangle(vitrum::Triangle::Lower);
    let error = lower.solve(MatMut::col_major(&mut b, 2, 1).unwrap()).unwrap_err();
    assert_eq!(error.message(), "pivot 1 (counted from 0) is zero: the matrix is singular");
    let error = lower.solve(MatMut::col_major(&mut b, 1, 2).unwrap()).unwrap_err();
    assert_eq!((error.message(), b), ("b is 1x2, but must be 2x2", [4.0, 7.0]));
    lower.unit_diagonal().solve(MatMut::col_major(&mut b, 2, 1).unwrap()).unwrap();
    assert_eq!(b, [4.0, 3.0]);
}
