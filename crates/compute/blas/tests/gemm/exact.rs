//! The kernels that repeated shapes get. They outlive a test, so each has a process of its own.

use vitrum_base::Target;
use vitrum_blas::Gemm;
use vitrum_service::Isa;
use vitrum_testkit::in_child;

use super::case::{Case, Layout};
use super::{INVALID, feclearexcept, fetestexcept, skipped, targets};

fn with_generator() -> Vec<Target> {
    let generates = |target: &Target| {
        Case::dense([2; 3], [false; 3]).check::<f32>(target, 1).implementation() == "jit:direct"
    };
    let found: Vec<_> = targets().into_iter().filter(generates).collect();
    if found.iter().all(|target| target.isa() != Isa::Avx512Core) {
        skipped("every exact kernel");
    }
    found
}

/// Whether the shape has a kernel once it has been repeated.
fn repeat<T: Gemm>(case: Case, target: &Target) -> bool {
    let mut operands = case.operands::<T>(|_| 0.0);
    (0..1100).any(|_| operands.multiply(target, 1).implementation() == "jit:exact")
}

fn check<T: Gemm>(case: Case, target: &Target) -> bool {
    let bits = || {
        let mut operands = case.operands::<T>(|random| random.f64() - 0.5);
        operands.multiply(target, 1);
        operands.c.values().into_iter().map(f64::to_bits).collect::<Vec<_>>()
    };
    let general = bits();
    let is_exact = repeat::<T>(case, target);
    assert!(bits() == general, "{case:?} on {target:?}");
    case.check::<T>(target, 1);

    // Positive values and infinities: only a zero from an unused lane could be invalid.
    let case = Case { beta: case.beta.abs(), ..case };
    let mut operands = case.operands::<T>(|random| [1.0, f64::INFINITY][random.usize(..2)]);
    feclearexcept(INVALID);
    operands.multiply(target, 1);
    assert_eq!(fetestexcept(INVALID), 0, "{case:?} on {target:?}");
    is_exact
}

#[test]
fn a_repeated_shape_keeps_its_bits() {
    in_child(&[], || {
        let mut random = fastrand::Rng::with_seed(8);
        for target in with_generator() {
            let exact = (0..100).filter(|round| {
                let (turned, b_by_rows) = (random.bool(), random.bool());
                let layouts = [turned && random.bool(), b_by_rows, turned].map(|by_rows| Layout {
                    by_rows,
                    gaps: (0, random.usize(..2) * random.usize(..9)),
                    at_end: random.bool(),
                    ..Layout::default()
                });
                let layouts = if turned { [layouts[0], layouts[2], layouts[2]] } else { layouts };
                let sizes = [(); 3].map(|()| {
                    if random.bool() { random.usize(2..=64) } else { random.usize(2..12) }
                });
                let (alpha, beta) =
                    ([1.0, 0.75][random.usize(..2)], [0.0, -1.5][random.usize(..2)]);
                let case = Case { sizes, layouts, alpha, beta, seed: *round };
                if round % 2 == 0 {
                    check::<f32>(case, &target)
                } else {
                    check::<f64>(case, &target)
                }
            });
            // A few find their places in the table taken.
            assert!(exact.count() >= 95, "{target:?}");
        }
    });
}

#[test]
fn shapes_beyond_the_bound_stay_on_the_general_kernels() {
    in_child(&[], || {
        let Some(target) = with_generator().pop() else { return };
        let apart = |gap| {
            let mut case = Case::dense([2, 2, 1], [false; 3]);
            case.layouts[2].gaps.1 = gap;
            case
        };
        // Each of these takes one page.
        let exact = (0..1500).filter(|&gap| repeat::<f32>(apart(gap), &target)).count();
        assert!((1000..=(4 << 20) / 4096).contains(&exact), "{exact}");
        let ran = |gap| apart(gap).check::<f32>(&target, 1).implementation();
        assert_eq!([ran(0), ran(1499)], ["jit:exact", "jit:direct"]);
    });
}
