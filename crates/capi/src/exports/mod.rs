//! Every standard routine's signature, once. `routines!` makes all its names from that.

mod extensions;
mod lapack;
mod level1;
mod level2;
mod level3;

use crate::abi::kinds::*;
use crate::abi::{Abi, Routine, enter};

type C32 = vitrum_base::Complex<f32>;
type C64 = vitrum_base::Complex<f64>;
