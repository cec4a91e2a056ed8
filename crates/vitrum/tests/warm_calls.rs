//! With logging off, a warm call allocates nothing and takes no lock.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;
use std::time::Duration;

use vitrum::fft::Fft;
use vitrum::{Complex, Mat, MatMut, MatRef, Triangle, gemm, hemm, trsm};
use vitrum_testkit::{in_child, skipped_if_emulated};

struct Counting;
static ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it only counts, and passes everything on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: passed on.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Products that take every path, on memory that is allocated beforehand.
fn workload() -> impl FnMut() {
    let (data, mut out) = (vec![1f64; 1 << 18], vec![0f64; 1 << 18]);
    move || {
        let sizes = [[4, 4, 4], [33, 20, 50], [500, 1, 500], [900, 4, 200], [8, 8, 9000], [300; 3]];
        for ([m, n, k], layouts) in sizes.into_iter().flat_map(|it| (0..4).map(move |l| (it, l))) {
            let view = |rows, cols, bit: u8| match layouts & bit {
                0 => MatRef::col_major(&data, rows, cols).unwrap(),
                _ => MatRef::row_major(&data, rows, cols).unwrap(),
            };
            let c = MatMut::col_major(&mut out, m, n).unwrap();
            gemm(1.0, view(m, k, 1), view(k, n, 2), 0.0, c).unwrap();
            assert_eq!(out[m * n - 1], k as f64);
        }
    }
}

#[test]
fn a_warm_call_allocates_nothing() {
    let rounds =
        if skipped_if_emulated("nine of ten rounds of warm calls, for time") { 1 } else { 10 };
    for threads in ["1", "2"] {
        in_child(&[("VITRUM_NUM_THREADS", threads)], || {
            let mut work = workload();
            let mut allocations = || {
                let before = ALLOCATIONS.load(Relaxed);
                work();
                ALLOCATIONS.load(Relaxed) - before
            };
            assert!(allocations() > 0, "the counter sees the cold calls");
            // A worker gets its buffers when it first takes part, which may be in any round.
            let allowed = if threads == "1" { 0 } else { 4 };
            assert!((0..rounds).map(|_| allocations()).sum::<usize>() <= allowed);
        });
    }
}

#[test]
fn other_warm_routines_allocate_nothing_either() {
    in_child(&[("VITRUM_NUM_THREADS", "1")], || {
        let (data, mut out) = (vec![Complex::from(1f64); 90 * 90], vec![Complex::ZERO; 90 * 90]);
        let (a, fft) = (MatRef::row_major(&data, 90, 90).unwrap(), Fft::new(&[90, 90]).unwrap());
        let [cold, warm] = [(); 2].map(|()| {
            let before = ALLOCATIONS.load(Relaxed);
            let mut c = MatMut::col_major(&mut out, 90, 90).unwrap();
            hemm(Triangle::Lower, Complex::ONE, a, a, Complex::ZERO, c.view_mut()).unwrap();
            trsm(Complex::ONE, a.triangle(Triangle::Upper), c).unwrap();
            fft.forward(&data, &mut out).unwrap();
            ALLOCATIONS.load(Relaxed) - before
        });
        assert!(cold > 0 && warm == 0, "{cold} and {warm}");
    });
}

/// Everything in `linalg` that returns no matrix, on memory that is allocated beforehand.
fn decompositions(n: usize) -> impl FnMut() -> vitrum::Result<()> {
    use vitrum::linalg::*;
    let (mut rng, mut a) = (fastrand::Rng::with_seed(1), Mat::zeros(n, n));
    a.as_mut_slice().fill_with(|| rng.f64());
    let mut deficient = a.clone();
    deficient.as_mut_slice()[..n].fill(0.0);
    (0..n).for_each(|at| a[(at, at)] += n as f64);
    let (mut u, mut v, b, mut x) = (a.clone(), a.clone(), vec![1.0; n], vec![0.0; n]);
    let (mut values, mut vectors) = (vec![Complex::ZERO; n], Mat::zeros(n, n));
    let mut square = (lu(&a).unwrap(), cholesky(&a).unwrap(), ldl(&a).unwrap());
    let mut orthogonal = (qr(&a).unwrap(), pivoted_qr(&a).unwrap());
    move || {
        solve_into(&a, &b, &mut x)?;
        solve_positive_into(&a, &b, &mut x)?;
        inverse_into(&a, &mut u)?;
        det(&a).and(cond(&a))?;
        assert_eq!([lstsq_into(&a, &b, &mut x)?, lstsq_into(&deficient, &b, &mut x)?], [n, n - 1]);
        pinv_into(&a, &mut u)?;
        eigh_into(&a, &mut x, &mut u)?;
        eig_into(&a, &mut values, &mut vectors)?;
        svd_into(&a, &mut u, &mut x, &mut v)?;
        square.0.refactor(&a).and(square.1.refactor(&a)).and(square.2.refactor(&a))?;
        square.0.solve_in_place(&mut x).and(square.2.inverse_into(&mut u))?;
        square.1.reciprocal_condition()?;
        orthogonal.0.refactor(&a).and(orthogonal.1.refactor(&a))?;
        orthogonal.0.solve_into(&b, &mut x).and(orthogonal.1.solve_into(&b, &mut x))
    }
}

/// The least of two rounds, since a product's shape that has become hot gets its own kernel once.
fn allocations_when_warm(mut work: impl FnMut() -> vitrum::Result<()>) -> usize {
    let round = |_| {
        let before = ALLOCATIONS.load(Relaxed);
        work().unwrap();
        ALLOCATIONS.load(Relaxed) - before
    };
    (0..3).map(round).skip(1).min().unwrap()
}

#[test]
fn small_decompositions_allocate_nothing_when_warm() {
    in_child(&[("VITRUM_NUM_THREADS", "1")], || {
        assert_eq!([3, 12, 60].map(decompositions).map(allocations_when_warm), [0; 3]);
    });
}

#[test]
fn large_decompositions_allocate_nothing_in_a_workspace() {
    if skipped_if_emulated("large decompositions, for time") {
        return;
    }
    in_child(&[("VITRUM_NUM_THREADS", "1")], || {
        let (mut workspace, mut square) = (vitrum::linalg::Workspace::new(), decompositions(300));
        // The copy of this matrix is larger than a thread keeps, too.
        let (tall, mut values) = (Mat::<f64>::zeros(100_000, 3), [0.0; 3]);
        let mut copy = || vitrum::linalg::singular_values_into(&tall, &mut values);
        assert_eq!(allocations_when_warm(|| workspace.run(|| square().and(copy()))), 0);
        assert!(workspace.bytes() > 4 << 20);
        assert!(allocations_when_warm(copy) > 0, "the thread has not kept the workspace's memory");
    });
}

/// vitrum has one lock, and here another thread keeps it.
#[test]
fn a_warm_call_takes_no_lock() {
    in_child(&[("VITRUM_NUM_THREADS", "2")], || {
        let mut work = workload();
        work();
        let (done, finished) = mpsc::channel();
        vitrum_service::process::exclusive(|| {
            std::thread::spawn(move || {
                work();
                done.send(())
            });
            finished.recv_timeout(Duration::from_secs(60)).expect("the calls wait for the lock");
        });
    });
}
