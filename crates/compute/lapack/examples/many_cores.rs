//! Models how routines would scale on more cores than this machine has: `many_cores [SIDE...]`.
//!
//! The work is divided as for that many threads, and each task is then run and timed alone. The tasks of a fork
//! are dealt to imagined threads as the pool would deal them. Contention for memory is not modelled, so the
//! figures are upper bounds: they show what the division of work allows.

use std::sync::Mutex;
use std::time::Instant;

use vitrum_base::{MatMut, MatRef, Run, Target, Triangle, pool};
use vitrum_lapack::{self as lapack, Output, Spectrum, Subset, Work};

/// What handing out a fork and waiting for it is taken to cost, and what each thread adds to that.
const FORK_SECONDS: [f64; 2] = [1e-6, 0.1e-6];

/// Sums over a call's forks, in seconds.
#[derive(Clone, Copy)]
struct Forks {
    work: f64,
    slowest_threads: f64,
    overhead: f64,
}

const NONE: Forks = Forks { work: 0.0, slowest_threads: 0.0, overhead: 0.0 };
static FORKS: Mutex<Forks> = Mutex::new(NONE);

fn deal(threads: usize, count: usize, task: &(dyn Fn(usize) + Sync)) -> usize {
    // As in the pool, a fork within a fork has only its own thread.
    let Ok(mut forks) = FORKS.try_lock() else {
        (0..count).for_each(task);
        return 1;
    };
    let mut busy = vec![0.0; threads];
    for index in 0..count {
        let began = Instant::now();
        task(index);
        let spent = began.elapsed().as_secs_f64();
        *busy.iter_mut().min_by(|x, y| f64::total_cmp(x, y)).expect("there are threads") += spent;
    }
    forks.work += busy.iter().sum::<f64>();
    forks.slowest_threads += busy.into_iter().fold(0.0, f64::max);
    forks.overhead += FORK_SECONDS[0] + FORK_SECONDS[1] * threads as f64;
    threads
}

type Routine = fn(&Run, MatRef<f64>, MatMut<f64>);

const ROUTINES: [(&str, Routine); 4] = [
    ("gemm", |run, a, c| vitrum_blas::gemm(run, 1.0, a, a, 0.0, c)),
    ("getrf", |run, _, a| {
        let mut pivots = vec![0i32; a.rows()];
        lapack::lu(run, a, pivots.as_mut_slice().into()).expect("the matrix is regular");
    }),
    ("potrf", |run, _, a| {
        lapack::cholesky(run, a, Triangle::Lower).expect("the matrix is definite")
    }),
    ("syevd", |run, _, a| {
        let mut values = vec![0.0; a.rows()];
        let spectrum =
            Spectrum { subset: Subset::All, values: &mut values, vectors: Output::InPlace };
        lapack::eigen(run, a, Triangle::Lower, spectrum, Work::default()).expect("it converges");
    }),
];

fn main() -> Result<(), std::num::ParseIntError> {
    let sides = std::env::args().skip(1).map(|it| it.parse()).collect::<Result<Vec<usize>, _>>()?;
    pool::SCHEDULER.get_or_init(|| deal);
    println!("routine   side  threads  speedup  serial share  balance  extra work");
    for n in if sides.is_empty() { vec![2000] } else { sides } {
        let diagonal = |at: usize| if at.is_multiple_of(n + 1) { n as f64 } else { 0.0 };
        let a: Vec<_> = (0..n * n).map(|at| fastrand::f64() - 0.5 + diagonal(at)).collect();
        // Without the heavy diagonal, LU exchanges rows as it would in a real problem.
        let general: Vec<_> = a.iter().map(|it| it.fract()).collect();
        for (name, routine) in ROUTINES {
            let a = if name == "getrf" { &general } else { &a };
            let time = |threads: usize| {
                let (mut c, target) = (a.clone(), Target::current().with_threads(threads));
                let began = Instant::now();
                routine(&Run::new(&target), MatRef::dense(a, n, n), MatMut::dense(&mut c, n, n));
                let seconds = began.elapsed().as_secs_f64();
                (seconds, std::mem::replace(&mut *FORKS.lock().expect("no task panics"), NONE))
            };
            let alone = time(1).0.min(time(1).0);
            for threads in [2, 8, 32, 128] {
                let (total, forks) = time(threads);
                let serial = total - forks.work;
                let speedup = alone / (serial + forks.slowest_threads + forks.overhead);
                let balance = forks.work / (forks.slowest_threads * threads as f64);
                let [serial, balance, extra] =
                    [serial / total, balance, total / alone - 1.0].map(|it| 100.0 * it);
                println!(
                    "{name:7} {n:6} {threads:8} {speedup:8.1} {serial:12.1}% {balance:7.0}% {extra:10.0}%"
                );
            }
        }
    }
    Ok(())
}
