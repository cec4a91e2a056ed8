//! Finds out how a library was built.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int};
use std::mem::transmute;
use std::sync::{Mutex, OnceLock};

use vitrum_routines::{Convention, Grid, Interface, Returns, Symbol, Width};
use vitrum_service::process;

use super::ThreadLimit;
use super::child::{Answer, Subject};
use crate::loader::Object;
use crate::redirect::Library;

/// What is known of a library. Each is filled in within `exclusive`, but after its lookups.
#[derive(Default)]
pub struct Findings {
    openblas: OnceLock<Option<Convention>>,
    wide: OnceLock<bool>,
    thread_limit: OnceLock<ThreadLimit>,
    /// By symbol, whether vitrum gave the same on a sample.
    pub verdicts: Mutex<BTreeMap<u32, Answer>>,
}

fn remembered<T>(cell: &OnceLock<T>, find: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let found = find();
        process::exclusive(|| cell.get_or_init(|| found))
    })
}

impl Findings {
    /// OpenBLAS says how it was built, so the most common library needs no question.
    pub fn openblas(&self, library: &Object) -> Option<Convention> {
        *remembered(&self.openblas, || {
            let names = [
                c"openblas_get_config",
                c"openblas_get_config64_",
                c"scipy_openblas_get_config",
                c"scipy_openblas_get_config64_",
            ];
            let describe = names.into_iter().find_map(|name| library.defines(name))?;
            // SAFETY: it gives a C string, in one buffer that is not to be written twice at once.
            let wide = process::exclusive(|| unsafe {
                let text = transmute::<usize, extern "C" fn() -> *const c_char>(describe)();
                (!text.is_null())
                    .then(|| CStr::from_ptr(text).to_string_lossy().contains("64BITINT"))
            })?;
            Some(Convention { wide, result_first: false })
        })
    }

    pub fn thread_limit(&self, library: &Object) -> &ThreadLimit {
        remembered(&self.thread_limit, || ThreadLimit::of_blas(library))
    }
}

/// Without an answer, integers are taken to be narrow. That reads the low half of a wide one, and
/// under `run` the trial would fail.
pub fn convention(library: &Library, symbol: &Symbol, function: usize) -> Convention {
    let (object, interface) = (&library.object, symbol.routine.interface);
    let wide = match symbol.spelling.width {
        Width::Either if interface != Interface::Fftw => match library.findings.openblas(object) {
            Some(convention) => convention.wide,
            None => is_wide(library, interface),
        },
        width => width == Width::Wide,
    };
    let is_complex_function =
        symbol.routine.returns() == Returns::Complex && !symbol.spelling.is_cblas();
    // SAFETY: it is a complex dot product. Only a library that reads a length there can object.
    let ask = || Subject::new(object).ask(1, |_| unsafe { takes_result_first(function) });
    Convention { wide, result_first: is_complex_function && ask() == [Answer::Yes] }
}

/// Whether the plain names take 64-bit integers.
fn is_wide(library: &Library, interface: Interface) -> bool {
    let (object, cell) = (&library.object, &library.findings.wide);
    if let Some(&wide) = cell.get() {
        return wide;
    }
    type Question = unsafe fn(usize) -> bool;
    let questions: [(_, Question); 3] =
        [(c"ilaver_", by_version), (c"idamax_", by_fortran), (c"cblas_idamax", by_cblas)];
    let found = |find: &dyn Fn(&CStr) -> Option<usize>| -> Vec<_> {
        questions.iter().filter_map(|&(name, question)| Some((find(name)?, question))).collect()
    };
    let mut askable = found(&|name| object.defines(name));
    askable.extend(found(&|name| match interface {
        Interface::Scalapack => object.find_beside(name),
        _ => object.find(name).filter(|&it| !object.contains(it)),
    }));
    let subject = Subject::new(object);
    let mut answers = askable.into_iter().flat_map(|(function, question)| {
        // SAFETY: the function is the one that the question is for.
        subject.ask(1, |_| unsafe { question(function) })
    });
    let first_answer =
        || answers.find(|it| matches!(it, Answer::No | Answer::Yes)) == Some(Answer::Yes);
    process::exclusive(|| *cell.get_or_init(first_answer))
}

/// Negative in 64 bits, so that there is nothing to search, and 3 in the low 32.
const AMBIGUOUS: i64 = (-1 << 32) + 3;
const PEAKED: [f64; 3] = [1.0, 2.0, 1.0];

unsafe fn by_version(ilaver: usize) -> bool {
    type Version = unsafe extern "C" fn(&mut i64, &mut i64, &mut i64);
    let [mut major, mut minor, mut patch] = [-1; 3];
    // SAFETY: the standard signature, with room for either width.
    unsafe { transmute::<usize, Version>(ilaver)(&mut major, &mut minor, &mut patch) };
    // A library that forwards to none leaves it alone, and the next question has to tell.
    assert!(major != -1);
    major > 0
}

unsafe fn by_fortran(idamax: usize) -> bool {
    type Search = unsafe extern "C" fn(&i64, *const f64, &i64) -> c_int;
    // SAFETY: the standard signature, with room for either width.
    let search = |n| unsafe { transmute::<usize, Search>(idamax)(&n, PEAKED.as_ptr(), &1) };
    search(AMBIGUOUS) == 0 && search(3) == 2
}

unsafe fn by_cblas(idamax: usize) -> bool {
    type Search = unsafe extern "C" fn(i64, *const f64, i64) -> c_int;
    // SAFETY: the standard signature, with room for either width.
    let search = |n| unsafe { transmute::<usize, Search>(idamax)(n, PEAKED.as_ptr(), 1) };
    search(AMBIGUOUS) == 0 && search(3) == 1
}

/// Whether a complex dot product in Fortran's form takes its result's address first.
unsafe fn takes_result_first(dot: usize) -> bool {
    type Either = unsafe extern "C" fn(*mut i32, &i64, &i64, &i64, &i64, &i64);
    // The first argument is either a length of zero or less, or gets a product of no terms.
    let mut first = [-1; 4];
    // SAFETY: passed on.
    unsafe { transmute::<usize, Either>(dot)(first.as_mut_ptr(), &0, &0, &0, &0, &0) };
    first[0] == 0
}

type GridInfo = unsafe extern "C" fn(&i64, &mut i64, &mut i64, &mut i64, &mut i64);

/// The BLACS function that describes a context, without communicating.
#[derive(Clone, Copy)]
pub struct Blacs(GridInfo);

impl Blacs {
    pub fn find(scalapack: &Object) -> Option<Self> {
        let found = scalapack.find_beside(c"blacs_gridinfo_")?;
        // SAFETY: the standard signature, with room for either width.
        Some(Self(unsafe { transmute::<usize, GridInfo>(found) }))
    }

    /// Nothing if this process is not in the context's grid.
    pub fn grid(self, context: i64) -> Option<Grid> {
        let [mut rows, mut cols, mut row, mut col] = [0; 4];
        // SAFETY: it answers an unknown context with -1.
        unsafe { self.0(&context, &mut rows, &mut cols, &mut row, &mut col) };
        let [rows, cols, row, col] = [rows, cols, row, col].map(|it| u16::try_from(it).ok());
        Some(Grid { rows: rows?, cols: cols?, row: row?, col: col? })
    }
}
