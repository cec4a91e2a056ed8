//! What all standard routines share at the edge of C.

#[macro_use]
mod stamp;

mod call;
mod fault;
pub mod kinds;
pub mod leniency;
mod nan_check;
#[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
pub mod width;
mod xerbla;

use std::ffi::c_int;

pub use call::{Call, Quiet, Routine, enter};
pub use fault::{Checked, Fault, Rule};

/// Which of a routine's names was called. It fits a register, where an `Option` would not.
#[derive(Clone, Copy)]
pub struct Abi {
    pub cblas: bool,
    /// Whether integers have 64 bits.
    pub wide: bool,
    /// Whether it is a name of LAPACKE that takes no working arrays, and looks for NaN first.
    pub is_high_level: bool,
    has_layout: bool,
    layout: c_int,
}

impl Abi {
    #[inline(always)]
    pub fn new<I>(cblas: bool, layout: Option<c_int>) -> Self {
        Self {
            cblas,
            wide: size_of::<I>() == 8,
            is_high_level: false,
            has_layout: layout.is_some(),
            layout: layout.unwrap_or(0),
        }
    }

    #[inline(always)]
    pub fn high_level(self, is_high_level: bool) -> Self {
        Self { is_high_level, ..self }
    }

    /// The first argument of LAPACKE, and of the CBLAS routines that have it.
    #[inline(always)]
    pub fn layout(self) -> Option<c_int> {
        self.has_layout.then_some(self.layout)
    }
}

/// An argument in the form that a wide name takes, as the same register or word holds a narrow one's.
///
/// # Safety
/// The two must be one type but for the size of an integer, or of one that is pointed to.
#[inline(always)]
pub unsafe fn narrowed<Wide, Narrow>(argument: Wide) -> Narrow {
    // SAFETY: passed on. These machines are little-endian.
    unsafe { std::mem::transmute_copy(&argument) }
}
