//! Products on one triangle of C.

use proptest::prelude::*;
use vitrum_base::{Execution, RawMat, Run, Target, Triangle};
use vitrum_blas::{Blas, Gemm, Symmetry, triangle_update};

use super::case::{Case, Operands};
use super::{case, cramped, seeded, targets};

fn update<T: Gemm + Blas>(case: Case, of: &Operands<T>, target: Target, lower: bool) -> Execution {
    let ([n, _, k], run) = (case.sizes, Run::new(&target));
    let [alpha, beta] = [case.alpha, case.beta].map(|it| T::from(it).unwrap());
    let (a, b) = (RawMat::new(of.a.matrix, n, k), RawMat::new(of.b.matrix, k, n));
    let triangle = if lower { Triangle::Lower } else { Triangle::Upper };
    let c = RawMat::new(of.c.matrix, n, n);
    // SAFETY: each operand has memory of its own, laid out for its size.
    unsafe {
        triangle_update(
            &run,
            alpha,
            a.as_ref(),
            b.as_ref(),
            beta,
            (c.as_mut(), triangle, Symmetry::Symmetric),
        )
    };
    run.execution()
}

fn check<T: Gemm + Blas>(case: Case, target: Target, lower: bool) {
    let (n, mut operands) = (case.sizes[0], case.operands::<T>(|it| it.i8(-7..=7).into()));
    let (mut expected, before) = (operands.reference(), operands.c.values());
    for index in (0..n * n).filter(|at| at / n != at % n && (at / n > at % n) != lower) {
        expected[index] = before[index];
    }
    let execution = update(case, &operands, target, lower);
    operands.compare(expected, &target, execution);
}

fn squares() -> impl Strategy<Value = Case> {
    let sides = prop_oneof![4 => (0..140usize, 0..70usize), 1 => (300..420usize, 20..50usize), 1 => (13..40usize, 2100..2600usize)];
    case(sides.prop_map(|(n, k)| [n, n, k]))
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn one_triangle_is_right_and_the_other_untouched(case in squares(), lower: bool, threads in 1..6usize) {
        for target in targets().into_iter().map(|it| it.with_threads(threads)) {
            check::<f32>(case, target, lower);
            check::<f64>(case, cramped(target), lower);
        }
    }

    #[test]
    fn bits_do_not_depend_on_threads(case in squares(), lower: bool) {
        for target in targets().into_iter().map(cramped) {
            let bits = |threads| {
                let operands = case.operands::<f64>(|random| random.f64() - 0.5);
                update(case, &operands, target.with_threads(threads), lower);
                operands.c.values().into_iter().map(f64::to_bits).collect::<Vec<_>>()
            };
            prop_assert!(bits(1) == bits(2) && bits(1) == bits(7));
        }
    }
}
