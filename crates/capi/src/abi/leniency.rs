//! What OpenBLAS accepts beyond the standard, and so programs rely on.
//!
//! Under `vitrum run` these are refused, so that the program's own library decides as it would have.

use std::ffi::c_int;

use vitrum_service::log::tap;

/// Whether this is `CblasConjNoTrans`, or its letter.
#[cold]
pub fn is_conj_no_trans(cblas: bool, raw: c_int) -> bool {
    let is_it = if cblas { raw == 114 } else { (raw as u8).eq_ignore_ascii_case(&b'R') };
    is_it && !tap::is_rerouted()
}

/// Whether this is a leading dimension of zero, for lines that have no elements.
#[cold]
pub fn is_empty_line(leading: i64, length: usize) -> bool {
    (leading, length) == (0, 0) && !tap::is_rerouted()
}
