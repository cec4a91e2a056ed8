//! Does a program's Fourier transforms on vitrum. They have no standard call that could be passed on, so the
//! tap keeps a plan of vitrum's, a *shadow*, for each of the program's.

pub mod cache;
mod dfti;
mod fftw;
mod python;

use std::ffi::{CStr, c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;

pub use dfti::Spectrum;
use vitrum_routines::Element;
use vitrum_routines::transform::Axis;
use vitrum_service::log::{self, tap::Receipt};
use vitrum_service::process;

use crate::binding::{self, Attach, Binding};
use crate::discreet::unnoticed;
use crate::recording::Thread;
use crate::thunk::Registers;

type Plan = unsafe extern "C" fn(u8, usize, *const Axis, f64, bool, &mut usize) -> *mut c_void;
type Execute = unsafe extern "C" fn(*mut c_void, usize, usize) -> c_int;
type Destroy = unsafe extern "C" fn(*mut c_void) -> c_int;

/// libvitrum.so's functions.
struct Kernels {
    plan: Plan,
    execute: Execute,
    destroy: Destroy,
    attach: Attach,
    attached_in: AtomicU32,
}

impl Kernels {
    /// There are none under `trace`.
    fn get() -> Option<&'static Self> {
        static KERNELS: OnceLock<Kernels> = OnceLock::new();
        KERNELS.get().or_else(|| {
            let vitrum = binding::vitrum()?;
            let find = |name: &CStr| vitrum.find(name);
            let attach = binding::attach_function(find)?;
            // SAFETY: these are the functions' types in the build whose `attach` has that name.
            let found = unsafe {
                Self {
                    plan: std::mem::transmute::<usize, Plan>(find(c"vitrum_internal_fft_plan")?),
                    execute: std::mem::transmute::<usize, Execute>(find(
                        c"vitrum_fft_general_execute",
                    )?),
                    destroy: std::mem::transmute::<usize, Destroy>(find(
                        c"vitrum_fft_general_destroy",
                    )?),
                    attach,
                    attached_in: AtomicU32::new(0),
                }
            };
            Some(process::exclusive(|| KERNELS.get_or_init(|| found)))
        })
    }
}

/// A plan of vitrum's. Whoever keeps it calls [`Self::destroy`] once.
#[derive(Clone, Copy)]
pub struct Shadow {
    kernels: &'static Kernels,
    plan: usize,
    /// The size of its tables.
    bytes: usize,
    align: usize,
}

impl Shadow {
    /// Plans for signals of the type with this letter, unless vitrum cannot.
    fn new(letter: u8, axes: &[Axis], scale: f64, is_orthogonal: bool) -> Option<Self> {
        unnoticed(|| {
            let (kernels, mut bytes) = (Kernels::get()?, 0);
            // SAFETY: it reads the axes.
            let plan = unsafe {
                (kernels.plan)(letter, axes.len(), axes.as_ptr(), scale, is_orthogonal, &mut bytes)
            };
            (!plan.is_null()).then(|| Self {
                kernels,
                plan: plan.expose_provenance(),
                bytes,
                align: Element::of(letter).real_bytes,
            })
        })
    }

    fn suits(&self, arrays: [usize; 2]) -> bool {
        arrays.iter().all(|&it| it != 0 && it & (self.align - 1) == 0)
    }

    /// Gives the code on vitrum's receipt, unless memory was short. The output is then unusable.
    ///
    /// # Safety
    /// The arrays suit it, and have the plan's layouts.
    #[inline]
    unsafe fn execute(
        &self,
        thread: &Thread,
        [input, output]: [usize; 2],
        threads: u32,
    ) -> Option<u64> {
        thread.introduce_to(self.kernels.attach, &self.kernels.attached_in);
        thread.await_shadow(threads);
        // SAFETY: passed on.
        let status = unsafe { (self.kernels.execute)(self.plan as *mut c_void, input, output) };
        let code = thread.receipt.code.replace(Receipt::NONE);
        (status == 0).then_some(code)
    }

    /// # Safety
    /// No copy of it is used afterwards.
    unsafe fn destroy(self) {
        // SAFETY: passed on.
        unsafe { (self.kernels.destroy)(self.plan as *mut c_void) };
    }
}

/// Makes a call of FFTW's or DFTI's. Gives the code on vitrum's receipt, or none if their library did the work.
///
/// # Safety
/// The registers must be those of a valid call of the binding's function.
pub unsafe fn dispatch(thread: &Thread, binding: &Binding, registers: &mut Registers) -> u64 {
    let dispatch =
        if binding.signature.routine.is_dfti() { dfti::dispatch } else { fftw::dispatch };
    // SAFETY: passed on.
    unsafe { dispatch(thread, binding, registers) }
}

/// Gives nothing if the program's library has to do the work.
///
/// # Safety
/// The arrays have the plan's layouts.
unsafe fn execute_for_c(
    shadow: Shadow,
    thread: &Thread,
    arrays: [usize; 2],
    threads: u32,
    in_place: bool,
) -> Option<u64> {
    // SAFETY: passed on.
    let code = shadow.suits(arrays).then(|| unsafe { shadow.execute(thread, arrays, threads) })?;
    if code.is_none() && in_place {
        // The input may be gone. FFTW too aborts when it has no memory to work in.
        log::warn(format_args!("there is no memory to finish a transform in place"));
        std::process::abort();
    }
    code
}
