//! The limit that a program has put on its library's threads.
//!
//! The library is asked each time. So it does not matter whether the limit came from a variable, a
//! setter, threadpoolctl or `torch.set_num_threads`.

use std::ffi::{CStr, c_int};

use crate::loader::Object;

/// Takes oneMKL's number for a domain, which the others ignore.
type Getter = unsafe extern "C" fn(c_int) -> c_int;

const MKL_DOMAIN_BLAS: c_int = 1;

#[derive(Clone, Copy, Default)]
pub struct ThreadLimit {
    own: Option<Getter>,
    /// For a library on OpenMP, that limit, and whether the caller is in a parallel region.
    openmp: Option<[Getter; 2]>,
}

fn getter(library: &Object, name: &CStr) -> Option<Getter> {
    // SAFETY: all such functions take at most that integer, and return one.
    library.find(name).map(|address| unsafe { std::mem::transmute::<usize, Getter>(address) })
}

impl ThreadLimit {
    pub fn of_blas(library: &Object) -> Self {
        let find = |name| getter(library, name);
        // oneMKL keeps to the limit of OpenMP by itself, unless its own outranks that.
        let final_word = [c"MKL_Domain_Get_Max_Threads", c"MKL_Get_Max_Threads"].into_iter();
        let others = [
            c"openblas_get_num_threads",
            c"openblas_get_num_threads64_",
            c"scipy_openblas_get_num_threads",
            c"scipy_openblas_get_num_threads64_",
            c"bli_thread_get_num_threads",
            c"flexiblas_get_num_threads",
            c"vitrum_get_num_threads",
        ];
        let openmp = || Some([find(c"omp_get_max_threads")?, find(c"omp_in_parallel")?]);
        let limit = match final_word.filter_map(find).next() {
            own @ Some(_) => Self { own, openmp: None },
            None => Self { own: others.into_iter().find_map(find), openmp: openmp() },
        };
        // The first answer may load more of the library, which is not to happen inside vitrum.
        limit.get();
        limit
    }

    pub fn of_fftw(library: &Object, name: &CStr) -> Self {
        Self { own: getter(library, name), openmp: None }
    }

    /// Nothing if the library has no limit to tell.
    #[inline]
    pub fn get(&self) -> Option<u32> {
        // SAFETY: the library has just been called, or is about to be.
        let ask = |getter: Getter| unsafe { getter(MKL_DOMAIN_BLAS) };
        let openmp = self.openmp.map(|[most, inside]| if ask(inside) == 0 { ask(most) } else { 1 });
        let limits = self.own.map(ask).into_iter().chain(openmp);
        limits.filter_map(|it| u32::try_from(it).ok()).filter(|&it| it > 0).min()
    }
}
