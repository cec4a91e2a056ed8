//! The vector code at the bottom of the recursive algorithms.
//!
//! It is large, since there is a copy for each type and ISA. Through this table it is compiled once,
//! here, and not again in each crate that uses the generic routines.

use crate::lapack::{self, BadPivot, Pivots};
use crate::{Complex, Run, Triangular, Vector, View, level3};

type Triangle<T> = unsafe fn(&Run, Triangular<T>, Option<Vector<T>>, View<T>) -> bool;
type Factored = Option<Result<(), BadPivot>>;

pub struct Leaves<T> {
    pub(crate) triangular_multiply: Triangle<T>,
    pub(crate) triangular_solve: Triangle<T>,
    pub(crate) cholesky: unsafe fn(&Run, View<T>) -> Factored,
    pub(crate) lu: unsafe fn(&Run, View<T>, usize, Pivots) -> Factored,
    pub(crate) qr: unsafe fn(&Run, View<T>, Vector<T>) -> bool,
}

pub trait HasLeaves: Sized + 'static {
    fn leaves() -> &'static Leaves<Self>;
}

macro_rules! leaves {
    ($($type:ty),*) => {$(
        impl HasLeaves for $type {
            #[inline]
            fn leaves() -> &'static Leaves<Self> {
                static LEAVES: Leaves<$type> = Leaves {
                    triangular_multiply: level3::leaf::try_apply::<$type, false>,
                    triangular_solve: level3::leaf::try_apply::<$type, true>,
                    cholesky: lapack::leaf::cholesky::try_factor,
                    lu: lapack::leaf::lu::try_factor,
                    qr: lapack::leaf::qr::try_factor,
                };
                &LEAVES
            }
        }
    )*};
}
leaves!(f32, f64, Complex<f32>, Complex<f64>);
