//! A fixed table with a place for every kernel. Kernels are never freed.

use std::fmt::Display;
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::time::Instant;

use vitrum_service::{jit, log, process};

use crate::memory::{self, Refusal};
use crate::{Descriptor, Form, Kernel, Precision, Unit, x86};

const FORMS: usize = 9;
const ROW_CLASSES: usize = Descriptor::MAX_VECTORS * 3 * 2;
const PLACES: usize =
    Unit::ALL.len() * Precision::ALL.len() * FORMS * ROW_CLASSES * Descriptor::MAX_COLS;

static TABLE: [AtomicPtr<u8>; PLACES] = [const { AtomicPtr::new(null_mut()) }; PLACES];
static FORBIDDEN: AtomicBool = AtomicBool::new(false);

#[inline(always)]
pub(crate) fn place(descriptor: Descriptor) -> usize {
    let vectors = descriptor.row_vectors();
    let form = match descriptor.form {
        Form::Outer(a, b) => 2 * a as usize + b as usize,
        Form::Dot => FORMS - 1,
    };
    let kind = Precision::ALL.len() * descriptor.unit as usize + descriptor.precision as usize;
    let family = kind * FORMS + form;
    let rows = (vectors.count - 1) * 6 + vectors.last_bytes / 32 * 2 + usize::from(vectors.masked);
    (family * ROW_CLASSES + rows) * Descriptor::MAX_COLS + descriptor.cols - 1
}

/// The kernel for `descriptor`, generated at first use. `None` if executable memory is refused or
/// memory is short; the log says which.
///
/// Whoever calls the kernel answers for the CPU having its ISA, and for `T` being as wide as a lane.
#[inline(always)]
pub fn kernel<T>(descriptor: Descriptor) -> Option<Kernel<T>> {
    debug_assert!(descriptor.fits() && descriptor.precision.bytes() == size_of::<T>());
    let mut code = TABLE[place(descriptor)].load(Acquire);
    if code.is_null() {
        // Field by field, or the warm path would have to build the descriptor in memory too.
        let Descriptor { unit, precision, form, rows, cols } = descriptor;
        code = fill(unit, precision, form, rows, cols);
    }
    // SAFETY: the table holds null, which is `None`, or published code with this signature.
    unsafe { std::mem::transmute::<*mut u8, Option<Kernel<T>>>(code) }
}

/// Whether the kernel has been generated.
pub fn is_cached(descriptor: Descriptor) -> bool {
    !TABLE[place(descriptor)].load(Relaxed).is_null()
}

/// Whether executable memory has been refused, so that trying again would only take the lock.
pub(crate) fn is_forbidden() -> bool {
    FORBIDDEN.load(Relaxed)
}

#[cold]
fn fill(unit: Unit, precision: Precision, form: Form, rows: usize, cols: usize) -> *mut u8 {
    let descriptor = Descriptor { unit, precision, form, rows, cols };
    let slot = &TABLE[place(descriptor)];
    if is_forbidden() {
        return null_mut();
    }
    process::exclusive(|| {
        if slot.load(Acquire).is_null()
            && let Some(code) = create(&descriptor, || x86::generate(descriptor))
        {
            slot.store(code.as_ptr().cast_mut(), Release);
        }
        slot.load(Acquire)
    })
}

/// Generates, publishes and registers a kernel, or logs why not. The caller has the process's lock.
pub(crate) fn create(
    name: &dyn Display,
    generate: impl FnOnce() -> x86::Emitted<Vec<u8>>,
) -> Option<&'static [u8]> {
    if is_forbidden() {
        return None;
    }
    let start = Instant::now();
    let placed = match process::memory_is_ample() {
        true => memory::publish(&generate().expect("every kernel that fits can be assembled")),
        false => Err(Refusal::OutOfMemory),
    };
    match placed {
        Ok(code) => jit::register(&name.to_string(), code, start.elapsed()),
        Err(Refusal::OutOfMemory) => log::passed_over("gemm", "jit", "memory is short"),
        Err(Refusal::Forbidden) => {
            FORBIDDEN.store(true, Relaxed);
            log::passed_over("gemm", "jit", "this process may not make memory executable");
        }
    }
    placed.ok()
}
