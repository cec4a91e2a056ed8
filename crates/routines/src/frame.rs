//! Calls a function whose signature is known only at run time.
//!
//! On x86-64 and AArch64 Linux every integer and address is one word, floating-point arguments have
//! registers of their own, and a function may be passed more than it takes. So one function type
//! serves all routines, and adds next to nothing to the time of a tiny call.
//!
//! Windows on x86-64 gives every argument the next place in one row instead. A variadic call puts a
//! floating-point value in both kinds of register, so there all are passed as such.

use crate::arguments::cblas_number;
use crate::{Argument, Place, Signature, Spelling};

/// The most words that a call can pass. A test holds the table to it.
pub const MAX_PASSED_WORDS: usize = 48;

const IS_ONE_ROW: bool = cfg!(all(windows, target_arch = "x86_64"));

/// The arguments of a call that is about to be made.
#[derive(Clone, Debug)]
pub struct Frame {
    words: [u64; MAX_PASSED_WORDS],
    count: usize,
    spelling: Spelling,
    /// The bits of the floating-point arguments.
    pub floats: [u64; 3],
    words_before_floats: Vec<usize>,
    /// Words and floats in the signature's order, where they are passed so.
    row: [u64; if IS_ONE_ROW { MAX_PASSED_WORDS } else { 0 }],
}

impl Frame {
    /// Words that are never set are 1, which is the hidden length of each of Fortran's options.
    pub fn new(signature: &Signature) -> Self {
        let (count, spelling) = (signature.passed_words, signature.spelling);
        let words_before_floats = signature.words_before_floats.clone();
        Self { words: [1; _], count, spelling, floats: [0; 3], words_before_floats, row: [1; _] }
    }

    /// The words that are passed, with Fortran's hidden lengths.
    pub fn words(&self) -> &[u64] {
        &self.words[..self.count]
    }

    /// The word that stands for an option's letter.
    pub fn option(&self, name: &str, letter: u8) -> u64 {
        let is_number = self.spelling.is_cblas() || self.spelling.is_lapacke() && name == "layout";
        cblas_number(name, letter).filter(|_| is_number).map_or(letter.into(), u64::from)
    }

    /// Passes `memory` in the way that the argument takes: by address, or its first word by value.
    pub fn set(&mut self, argument: &Argument, memory: &mut [u64]) {
        match argument.place {
            Place::Nowhere | Place::Returned => {}
            Place::Value(at) => self.words[at] = memory[0],
            Place::FloatRegister(at) => self.floats[at] = memory[0],
            Place::Address(at) => self.words[at] = memory.as_mut_ptr().expose_provenance() as u64,
        }
        if IS_ONE_ROW {
            let mut row = self.words().to_vec();
            for (at, &before) in self.words_before_floats.iter().enumerate() {
                row.insert(before + at, self.floats[at]);
            }
            self.row[..row.len()].copy_from_slice(&row);
        }
    }

    /// Makes the call.
    ///
    /// # Safety
    /// `function` has the frame's signature, and returns a `T` unless that is `()`. The arguments
    /// are valid for it, and their memory is still where it was.
    #[inline(always)]
    pub unsafe fn call<T>(&self, function: *const u8) -> T {
        type Word<const AT: usize> = u64;
        let [first, second, third] = self.floats.map(f64::from_bits);
        macro_rules! passing {
            ($($at:literal)*) => {{
                type Function<T> = unsafe extern "C" fn(f64, f64, f64, $(Word<$at>),*) -> T;
                type Variadic<T> = unsafe extern "C" fn(...) -> T;
                if IS_ONE_ROW {
                    let function = std::mem::transmute::<*const u8, Variadic<T>>(function);
                    function($(f64::from_bits(self.row.as_slice()[$at])),*)
                } else {
                    let function = std::mem::transmute::<*const u8, Function<T>>(function);
                    function(first, second, third, $(self.words[$at]),*)
                }
            }};
        }
        const { assert!(MAX_PASSED_WORDS == 48, "the longest list below must have every word") };
        // SAFETY: passed on. Each list has at least the words that the function takes.
        unsafe {
            match self.count + if IS_ONE_ROW { self.words_before_floats.len() } else { 0 } {
                ..=16 => passing!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15),
                _ => passing!(
                    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23
                    24 25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
                ),
            }
        }
    }
}
