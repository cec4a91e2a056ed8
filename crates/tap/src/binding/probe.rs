//! Asks a library how it was built, by calls that are harmless whatever the answer.

use std::ffi::{CStr, c_int};
use std::mem::transmute;

use vitrum_abi::Grid;

use crate::loader::{Definition, Object};

/// Whether the plain names take 64-bit integers, if `find` has a routine that can tell.
pub fn is_wide(find: impl Fn(&CStr) -> Option<Definition>) -> Option<bool> {
    type Version = unsafe extern "C" fn(&mut i64, &mut i64, &mut i64);
    type Fortran = unsafe extern "C" fn(&i64, *const f64, &i64) -> c_int;
    type Cblas = unsafe extern "C" fn(i64, *const f64, i64) -> c_int;
    /// Negative in 64 bits, so that there is nothing to search, and 3 in the low 32.
    const AMBIGUOUS: i64 = (-1 << 32) + 3;
    let x = [1.0, 2.0, 1.0];

    // SAFETY: the standard signatures, with room for either width.
    unsafe {
        if let Some(ilaver) = find(c"ilaver_") {
            let [mut major, mut minor, mut patch] = [-1; 3];
            transmute::<usize, Version>(ilaver.address)(&mut major, &mut minor, &mut patch);
            return Some(major > 0);
        }
        if let Some(idamax) = find(c"idamax_") {
            let search = |n| transmute::<usize, Fortran>(idamax.address)(&n, x.as_ptr(), &1);
            return Some(search(AMBIGUOUS) == 0 && search(3) == 2);
        }
        let idamax = find(c"cblas_idamax")?;
        let search = |n| transmute::<usize, Cblas>(idamax.address)(n, x.as_ptr(), 1);
        Some(search(AMBIGUOUS) == 0 && search(3) == 1)
    }
}

/// Whether a complex dot product takes its result's address first.
///
/// # Safety
/// `dot` must be one, in Fortran's form.
pub unsafe fn takes_result_first(dot: usize) -> bool {
    type Either = unsafe extern "C" fn(*mut i32, &i64, &i64, &i64, &i64, &i64);
    // The first argument is either a length of zero or less, or gets a product of no terms.
    let mut first = [-1; 4];
    // SAFETY: passed on.
    unsafe { transmute::<usize, Either>(dot)(first.as_mut_ptr(), &0, &0, &0, &0, &0) };
    first[0] == 0
}

/// A library's function that gives the most threads it would use.
#[derive(Clone, Copy)]
pub struct ThreadLimit(unsafe extern "C" fn() -> c_int);

impl ThreadLimit {
    pub fn of_blas(library: &Object) -> Option<Self> {
        let names = [
            c"openblas_get_num_threads",
            c"openblas_get_num_threads64_",
            c"scipy_openblas_get_num_threads",
            c"scipy_openblas_get_num_threads64_",
            c"MKL_Get_Max_Threads",
            c"bli_thread_get_num_threads",
            c"flexiblas_get_num_threads",
            c"vitrum_get_num_threads",
        ];
        names.into_iter().find_map(|name| Self::named(library, name))
    }

    pub fn named(library: &Object, name: &CStr) -> Option<Self> {
        let address = library.find(name)?.address;
        // SAFETY: all such functions take nothing and return an integer.
        Some(Self(unsafe { transmute::<usize, unsafe extern "C" fn() -> c_int>(address) }))
    }

    #[inline]
    pub fn get(self) -> u32 {
        // SAFETY: its library has just been called, or is about to be.
        unsafe { self.0() }.max(1) as u32
    }
}

type GridInfo = unsafe extern "C" fn(&i64, &mut i64, &mut i64, &mut i64, &mut i64);

/// The BLACS function that describes a context, without communicating.
#[derive(Clone, Copy)]
pub struct Blacs(GridInfo);

impl Blacs {
    pub fn find(find: impl Fn(&CStr) -> Option<Definition>) -> Option<Self> {
        // SAFETY: the standard signature, with room for either width.
        find(c"blacs_gridinfo_")
            .map(|found| Self(unsafe { transmute::<usize, GridInfo>(found.address) }))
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
