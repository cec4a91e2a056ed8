//! All that vitrum knows about the standard routines, apart from how to compute them.
//!
//! A [`Routine`] is a line of `table/`, which has its names and arguments, and an arm in `entries/`,
//! which has its operands, its count of operations and the check of its result. The rest follows:
//!
//! | From it come | For |
//! |---|---|
//! | [`Symbol`], [`Signature`], [`Key`] and [`Args`] | The tap, to recognise a call and read its registers |
//! | [`Cost`] | Every record of a call, and the report on a log that has no counts |
//! | [`nonfinite`] | `--check-nan` |
//! | [`Sample`], [`Frame`] and [`Check`] | Trying a library, and replay |
//!
//! This crate is internal to vitrum, and makes no promise between versions.

mod arguments;
mod capture;
mod captured;
mod cost;
mod element;
mod entries;
pub mod fftw;
mod frame;
mod key;
pub mod nonfinite;
mod operand;
mod sample;
mod signature;
mod symbol;
mod table;
pub mod transform;
pub mod unseen;

pub use arguments::{Arguments, usual_letter};
pub use capture::{Convention, LOWEST_ADDRESS, Passed};
pub use captured::{Args, Grid, MAX_WORDS, Value, Words};
pub use cost::Cost;
pub use element::Element;
pub use entries::{Check, Entry};
pub use frame::{Frame, MAX_PASSED_WORDS};
pub use key::{Key, factor, mix};
pub use operand::{Form, Needs, Operand, Structure};
pub use sample::{Returned, Sample};
pub use signature::{Argument, Kind, Place, Signature};
pub use symbol::{Spelling, Symbol, Width};
pub use table::{Interface, Returns, Routine};
