//! The drivers, and the pivoted factorizations, against their definitions.

mod dense;
mod eigen;
mod families;
mod general;
mod solvers;
mod svd;

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use vitrum_base::{Run, Target};
use vitrum_service::Isa;

thread_local!(static IS_REFUSED: Cell<bool> = const { Cell::new(false) });

struct Refusing;

// SAFETY: it is the system's allocator, but for refusals.
unsafe impl GlobalAlloc for Refusing {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: passed on.
        if IS_REFUSED.get() { std::ptr::null_mut() } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: passed on.
        unsafe { System.dealloc(start, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Refusing = Refusing;

/// The conditions of a call.
#[derive(Clone, Copy, Debug)]
struct Setting {
    cap: Option<Isa>,
    threads: usize,
    has_memory: bool,
}

const USUAL: Setting = Setting { cap: None, threads: 1, has_memory: true };
const NO_MEMORY: Setting = Setting { has_memory: false, ..USUAL };

impl Setting {
    /// Goes round the vector widths. The narrowest would take too long on a large matrix.
    fn capped(turn: usize, side: usize) -> Self {
        let caps = [None, Some(Isa::Avx2), Some(Isa::Baseline)];
        Self { cap: caps[turn % if side > 60 { 2 } else { 3 }], ..USUAL }
    }

    /// Also checks that the call raises no flag for an invalid operation, a zero divisor or an overflow.
    fn call<R: Send>(self, routine: impl FnOnce(&Run) -> R + Send) -> R {
        unsafe extern "C" {
            safe fn feclearexcept(flags: i32) -> i32;
            safe fn fetestexcept(flags: i32) -> i32;
        }
        const SERIOUS: i32 = if cfg!(target_arch = "x86_64") { 0b1101 } else { 0b111 };
        let target = Target::best(|isa| self.cap.is_none_or(|cap| cap.includes(isa)));
        let target = target.with_threads(self.threads);
        // The first reading of each setting takes a few bytes.
        vitrum_service::log::calls_enabled();
        let one = dense::Dense::diagonal(&[1.0]);
        one.times(&one);
        let call = || {
            feclearexcept(SERIOUS);
            IS_REFUSED.set(!self.has_memory);
            let result = routine(&Run::new(&target));
            IS_REFUSED.set(false);
            assert_eq!(fetestexcept(SERIOUS), 0, "stray flags");
            result
        };
        match self.has_memory {
            true => call(),
            // A new thread has kept no buffers.
            false => std::thread::scope(|scope| scope.spawn(call).join().unwrap()),
        }
    }
}

/// Runs a generic test in all four types.
macro_rules! in_each_type {
    ($($name:ident = $test:ident;)*) => {$(
        #[test]
        fn $name() {
            $test::<f64>();
            $test::<f32>();
            $test::<vitrum_base::Complex<f64>>();
            $test::<vitrum_base::Complex<f32>>();
        }
    )*};
}
use in_each_type;
