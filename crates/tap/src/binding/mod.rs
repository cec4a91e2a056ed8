//! Decides, once for each place that calls a symbol, where the calls go and how to read them.

mod cache;
mod probe;

use std::ffi::{CStr, CString, OsStr};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cache::Cache;
use probe::{Blacs, ThreadLimit};
use vitrum_abi::fftw::Role;
use vitrum_abi::{Convention, Interface, Signature, Spelling, Symbol, Width};
use vitrum_service::log;

use crate::loader::{self, Definition, Object, objects};
use crate::run::RUN;

/// Where one object's calls of one symbol go.
pub struct Binding {
    pub symbol: u32,
    pub target: Definition,
    /// Absent for an unrelated function that happens to have a routine's plain name.
    pub signature: Option<Signature>,
    pub convention: Convention,
    pub fftw_role: Option<Role>,
    pub on_vitrum: bool,
    pub thread_limit: Option<ThreadLimit>,
    pub blacs: Option<Blacs>,
    /// The path of the caller's file, and what was added to the addresses in it.
    pub caller: (Vec<u8>, usize),
}

/// A place that calls a symbol.
pub struct Site {
    /// Counts from zero.
    pub id: usize,
    pub return_address: usize,
    pub binding: &'static Binding,
}

static SITES: Cache<Site> = Cache::new();

impl Site {
    #[inline]
    pub fn known(symbol: u32, return_address: usize) -> Option<&'static Self> {
        SITES.get((symbol, return_address))
    }

    /// This may call the library, and so come back to the tap.
    #[cold]
    pub fn make(symbol: u32, return_address: usize) -> &'static Self {
        static BINDINGS: Cache<Binding> = Cache::new();
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        SITES.get_or_make((symbol, return_address), || {
            let caller = objects::containing(return_address);
            let key = (symbol, caller.as_ref().map_or(0, |it| it.span.start));
            let binding =
                BINDINGS.get_or_make(key, || Binding::new(&find_symbol(symbol), caller.as_ref()));
            Self { id: COUNT.fetch_add(1, Relaxed), return_address, binding }
        })
    }
}

/// The program's own definition, found without calling anything in it.
#[cold]
pub fn own_target(symbol: u32, return_address: usize) -> usize {
    let name = c_string(find_symbol(symbol).name());
    let found = loader::intended(
        &name,
        objects::containing(return_address).as_ref(),
        RUN.library.as_deref(),
    );
    found.unwrap_or_else(|| undefined(&name)).address
}

fn find_symbol(id: u32) -> Symbol {
    Symbol::find(id).unwrap_or_else(|| undefined(c"an unknown symbol"))
}

fn c_string(name: String) -> CString {
    CString::new(name).unwrap_or_default()
}

/// Ends the program as the loader would have. Returning would pass off no result as one.
fn undefined(name: &CStr) -> ! {
    log::warn(format_args!(
        "the program called {}, which none of its libraries defines",
        name.to_string_lossy()
    ));
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(127) }
}

fn is_vitrum(library: &Object) -> bool {
    library.defines(c"vitrum_last_error").is_some()
}

impl Binding {
    fn new(symbol: &Symbol, caller: Option<&Object>) -> Self {
        let (name, signature) = (c_string(symbol.name()), Signature::new(symbol));
        let own = loader::intended(&name, caller, RUN.library.as_deref());
        let beside = |name: &CStr| own.as_ref()?.object.find(name).or_else(|| caller?.binds(name));
        let is_routine = own.as_ref().is_none_or(|own| {
            !symbol.is_undecorated()
                || own.object.defines(&c_string(format!("{}_", signature.name))).is_some()
        });
        let convention = match &own {
            Some(own) if is_routine && !is_vitrum(&own.object) => convention(symbol, own, beside),
            _ => Convention { wide: symbol.spelling.width == Width::Wide, result_first: false },
        };
        let interface = symbol.routine.interface;
        let blacs = (interface == Interface::Scalapack).then(|| Blacs::find(beside)).flatten();
        let stays = !is_routine
            || convention.result_first
            || own.as_ref().is_some_and(|own| is_vitrum(&own.object));
        let ours = if stays { None } else { vitrums(symbol, convention) };
        let target = ours.or(own).unwrap_or_else(|| undefined(&name));
        let thread_limit = match signature.name.split_once('_') {
            Some((prefix, _)) if interface == Interface::Fftw => {
                ThreadLimit::named(&target.object, &c_string(format!("{prefix}_planner_nthreads")))
            }
            _ => ThreadLimit::of_blas(&target.object),
        };
        Self {
            symbol: symbol.id,
            on_vitrum: is_vitrum(&target.object),
            target,
            convention,
            fftw_role: signature.fftw_role(),
            signature: is_routine.then_some(signature),
            thread_limit,
            blacs,
            caller: caller.map(|it| (full_path(it), it.bias)).unwrap_or_default(),
        }
    }

    pub fn library(&self) -> &[u8] {
        objects::file_name(self.target.object.path.to_bytes())
    }
}

fn convention(
    symbol: &Symbol,
    own: &Definition,
    beside: impl Fn(&CStr) -> Option<Definition>,
) -> Convention {
    static WIDE: Cache<bool> = Cache::new();
    let (library, interface) = (&own.object, symbol.routine.interface);
    let probe = || {
        let itself = probe::is_wide(|name| library.defines(name));
        // oneMKL's ScaLAPACK does not name the LAPACK that it needs.
        let others = || {
            probe::is_wide(|name| {
                if interface == Interface::Scalapack { beside(name) } else { library.find(name) }
            })
        };
        itself.or_else(others).unwrap_or(false)
    };
    let wide = match symbol.spelling.width {
        Width::Either if interface != Interface::Fftw => {
            *WIDE.get_or_make((0, library.span.start), probe)
        }
        width => width == Width::Wide,
    };
    let is_complex_function = symbol.routine.returns_complex() && !symbol.spelling.is_cblas();
    // SAFETY: it is a complex dot product.
    let result_first = is_complex_function && unsafe { probe::takes_result_first(own.address) };
    Convention { wide, result_first }
}

/// Under `vitrum run`, vitrum's version of the routine, if it has one.
fn vitrums(symbol: &Symbol, convention: Convention) -> Option<Definition> {
    static WARNED: AtomicBool = AtomicBool::new(false);
    let spelling = Spelling::usual(symbol.spelling.is_cblas(), convention.wide);
    let name = c_string(Symbol { spelling, ..*symbol }.name());
    loader::load_and_find(RUN.library.as_ref()?, &name).unwrap_or_else(|reason| {
        if !WARNED.swap(true, Relaxed) {
            log::warn(format_args!("calls stay on the program's own library: {reason}"));
        }
        None
    })
}

/// The command reads the file from another folder.
fn full_path(object: &Object) -> Vec<u8> {
    let path = match object.path.to_bytes() {
        b"" => std::env::current_exe(),
        path => std::path::absolute(OsStr::from_bytes(path)),
    };
    path.unwrap_or_default().into_os_string().into_vec()
}
