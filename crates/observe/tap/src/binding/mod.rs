//! Decides, once for each stub, where its calls go and how to read them.

pub mod child;
mod probe;
mod threads;
mod trial;

use std::ffi::CString;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use probe::Blacs;
pub use probe::Findings;
pub use threads::ThreadLimit;
use vitrum_routines::fftw::Role;
use vitrum_routines::{Convention, Interface, Key, Returns, Signature, Spelling, Symbol, Width};
use vitrum_service::log::{self, tap::Hooks};

use crate::loader::{Object, Private};
use crate::recording::Interest;
use crate::redirect::{Library, Stub};
use crate::run::{self, RUN};
use crate::thunk::{ARGUMENT_REGISTERS, Registers};

/// An object with fewer routines than this may have their names by chance.
const CREDIBLE_ROUTINES: usize = 32;
/// How many of such a function's calls must have readable arguments before they are read on trust.
const PROBATION: u32 = 32;
/// Such a function may also have more arguments than its name says.
const GENEROUS_STACK_WORDS: usize = 32;

pub type Attach = extern "C" fn(&'static Hooks);

/// Where the calls of one library's routine go.
pub struct Binding {
    /// The library's own function, and the one that gets the calls.
    pub own: usize,
    pub target: usize,
    pub stack_words: usize,
    /// Present if the target is vitrum's, whether the program or the tap chose it.
    pub attach: Option<Attach>,
    /// Whether a call of a known shape needs no more than counting.
    pub is_quick: AtomicBool,
    pub shape: Shape,
    pub symbol: u32,
    pub signature: Signature,
    pub convention: Convention,
    pub fftw_role: Option<Role>,
    /// Whether `transforms` makes its calls.
    pub is_shadowed: bool,
    pub interest: Interest,
    pub library: &'static Library,
    pub thread_limit: ThreadLimit,
    pub blacs: Option<Blacs>,
    /// Whether its arrays are as the standard says, for all that is known.
    pub is_standard: bool,
    /// Calls still to be checked.
    pub probation: AtomicU32,
    /// Its arguments have shown that it is no math routine.
    pub is_unrelated: AtomicBool,
    /// The process that vitrum has last been introduced to the tap in.
    pub attached_in: AtomicU32,
}

/// How to tell one kind of call from another.
pub enum Shape {
    Arguments(Key),
    /// By FFTW's plan, whose address Fortran passes.
    Plan {
        by_address: bool,
    },
    /// Only by capturing all of it.
    Other,
}

fn c_string(name: String) -> CString {
    CString::new(name).unwrap_or_default()
}

impl Binding {
    /// This may call the library, and so come back to the tap.
    #[cold]
    pub fn new(stub: &'static Stub) -> Option<Self> {
        let (symbol, library, own) = (Symbol::find(stub.symbol())?, stub.library()?, stub.target());
        let (signature, object) = (Signature::new(&symbol), &library.object);
        let linked = attach_function(|name| object.defines(name));
        let convention = match linked {
            Some(_) => {
                Convention { wide: symbol.spelling.width == Width::Wide, result_first: false }
            }
            None => probe::convention(library, &symbol, own),
        };
        let vitrum = linked.is_none().then(vitrum).flatten().filter(|_| !convention.result_first);
        let ours = vitrum.and_then(|vitrum| counterpart(vitrum, &symbol, convention));
        let agrees = ours.and(vitrum).map(|it| trial::agrees(stub, &symbol, convention, it));
        let target = ours.filter(|_| agrees == Some(true));
        let rerouted = target.and(vitrum).and_then(|it| attach_function(|name| it.find(name)));

        // oneMKL's operands may be packed or hold integers, and LAPACKE stores bands in a way of its own.
        let is_dense = symbol.routine.has("lda") && !symbol.routine.has("ab");
        let is_standard = agrees != Some(false)
            && symbol.routine.interface != Interface::Mkl
            && (is_dense || !symbol.spelling.is_lapacke());
        let is_doubtful = !agrees
            .unwrap_or(library.numbers.len() >= CREDIBLE_ROUTINES || symbol.routine.is_dfti());
        let words =
            signature.passed_words + usize::from(symbol.routine.returns() == Returns::Complex);
        let words = words.saturating_sub(ARGUMENT_REGISTERS).next_multiple_of(2);
        let (fftw_role, interface) = (signature.fftw_role(), symbol.routine.interface);
        let key =
            Key::new(&signature, convention, Registers::index_of_word, Registers::index_of_float);
        Some(Self {
            own,
            target: target.filter(|_| rerouted.is_some()).unwrap_or(own),
            stack_words: if is_doubtful { words.max(GENEROUS_STACK_WORDS) } else { words },
            attach: linked.or(rerouted),
            is_quick: AtomicBool::new(!is_doubtful && !run::is_verbose()),
            shape: match (key, fftw_role) {
                (Some(key), _) => Shape::Arguments(key),
                (_, Some(Role::Execute)) => {
                    Shape::Plan { by_address: symbol.name().ends_with('_') }
                }
                _ => Shape::Other,
            },
            symbol: symbol.id,
            convention,
            fftw_role,
            is_shadowed: symbol.routine.is_dfti()
                || fftw_role.is_some() && vitrum.is_some() && is_fftw(object),
            interest: if is_standard && !is_doubtful {
                Interest::of(&symbol.routine)
            } else {
                Interest::None
            },
            library,
            thread_limit: match signature.name.split_once('_') {
                Some((prefix, _)) if interface == Interface::Fftw => {
                    ThreadLimit::of_fftw(object, &c_string(format!("{prefix}_planner_nthreads")))
                }
                _ => *library.findings.thread_limit(object),
            },
            blacs: (interface == Interface::Scalapack).then(|| Blacs::find(object)).flatten(),
            signature,
            is_standard,
            probation: AtomicU32::new(if is_doubtful { PROBATION } else { 0 }),
            is_unrelated: AtomicBool::new(false),
            attached_in: AtomicU32::new(0),
        })
    }

    #[inline(always)]
    pub fn is_rerouted(&self) -> bool {
        self.target != self.own
    }

    /// The most threads that the library would use now.
    pub fn threads(&self) -> u32 {
        self.thread_limit.get().unwrap_or(1)
    }
}

pub fn attach_function(find: impl Fn(&std::ffi::CStr) -> Option<usize>) -> Option<Attach> {
    // SAFETY: the name changes with the function's type.
    find(c"vitrum_internal_attach_2").map(|it| unsafe { std::mem::transmute::<usize, Attach>(it) })
}

/// Other libraries have FFTW's interface too, and cuFFTW's takes the addresses of a GPU.
fn is_fftw(library: &Object) -> bool {
    [c"fftw_the_planner", c"fftwf_the_planner"]
        .into_iter()
        .any(|name| library.defines(name).is_some())
}

/// Under `vitrum run`, libvitrum.so.
pub fn vitrum() -> Option<Private> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let warn = |reason| {
        if !WARNED.swap(true, Relaxed) {
            log::warn(format_args!("calls stay on the program's own library: {reason}"));
        }
    };
    Private::load(RUN.library.as_ref()?).map_err(warn).ok()
}

/// vitrum's version of a routine, if it has one.
fn counterpart(vitrum: Private, symbol: &Symbol, convention: Convention) -> Option<usize> {
    let spelling = match symbol.spelling.is_lapacke() {
        true => (!convention.wide).then_some(symbol.spelling)?,
        false => Spelling::usual(symbol.spelling.is_cblas(), convention.wide),
    };
    matches!(symbol.routine.interface, Interface::Blas | Interface::Lapack).then_some(())?;
    vitrum.find(&c_string(Symbol { spelling, ..*symbol }.name()))
}
