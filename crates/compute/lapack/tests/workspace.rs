//! A result has the same bits on whatever workspace it is given.
//!
//! With too little the routines would take a slower path, whose bits differ. So agreeing with a very
//! large workspace also shows that the size functions ask for enough.

use vitrum_base::{
    Complex, MatMut, MatRef, Run, Target, VecMut, VecRef, Workspace, WorkspaceSize, real,
};
use vitrum_lapack::{self as lapack, Lapack};

fn random<T: Lapack>(len: usize) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    let mut part = || real(random.f64() - 0.5);
    (0..len).map(|_| T::from_parts(part(), part())).collect()
}

/// Returns whether the routine used a workspace of the size that it asks for.
fn check<T: Lapack>(size: WorkspaceSize, routine: impl Fn(&Run, Workspace) -> Vec<T>) -> bool {
    let run = Run::new(Target::current());
    let expected = routine(&run, Workspace::new(&mut vec![0u8; 8 << 20]));
    assert!(routine(&run, Workspace::default()) == expected);
    let mut is_used = false;
    for (bytes, offset) in [(size.bytes() / 2, 0), (size.bytes() + 63, 4), (size.bytes() + 63, 24)]
    {
        // All ones is NaN, which would show if anything were read before it is written.
        let mut memory = vec![0xffu8; offset + bytes];
        assert!(routine(&run, Workspace::new(&mut memory[offset..])) == expected);
        is_used = memory.iter().any(|&byte| byte != 0xff);
    }
    is_used
}

fn factor_and_use_q<T: Lapack>(m: usize, n: usize, columns: usize) -> bool {
    let k = m.min(n);
    let factor = |run: &Run, work: Workspace| {
        let (mut a, mut tau) = (random::<T>(m * n), vec![T::zero(); k]);
        lapack::qr(run, MatMut::dense(&mut a, m, n), VecMut::new(&mut tau), work);
        [a, tau].concat()
    };
    let factors = factor(&Run::new(Target::current()), Workspace::default());
    let (v, tau) = factors.split_at(m * n);
    let tau = VecRef::new(tau);
    check(lapack::apply_q_workspace::<T>(m, columns, k), |run, work| {
        let (v, mut c) = (MatRef::dense(v, m, n), random(m * columns));
        lapack::apply_q(run, v, tau, true, MatMut::dense(&mut c, m, columns), work);
        c
    });
    check(lapack::qr_workspace::<T>(m, k), |run, work| {
        let mut q = v[..m * k].to_vec();
        lapack::form_q(run, MatMut::dense(&mut q, m, k), tau, work);
        q
    });
    check(lapack::qr_workspace::<T>(m, n), factor)
}

#[test]
fn qr_has_the_same_bits_on_any_workspace() {
    assert!(!factor_and_use_q::<f64>(5, 3, 2));
    for [m, n, columns] in
        [[40, 40, 3], [33, 70, 9], [270, 260, 70], [3500, 40, 5], [20, 1100, 1100]]
    {
        assert!(
            factor_and_use_q::<f32>(m, n, columns)
                && factor_and_use_q::<Complex<f64>>(m, n, columns)
        );
    }
}

#[test]
fn graded_least_squares_work_in_the_callers_memory() {
    for [m, n] in [[9, 3], [3, 9], [90, 50]] {
        let long = m.max(n);
        assert!(check(lapack::least_squares_workspace::<f64>(m, n, 2), |run, work| {
            let (mut a, mut b, mut tau) = (random(m * n), random(2 * long), vec![0.0; m.min(n)]);
            a.iter_mut().skip(1).step_by(m).for_each(|element| *element *= 1e200);
            let (a, x) = (MatMut::dense(&mut a, m, n), MatMut::dense(&mut b, long, 2));
            lapack::least_squares(run, a, VecMut::new(&mut tau), false, x, work).unwrap();
            b
        }));
    }
}
