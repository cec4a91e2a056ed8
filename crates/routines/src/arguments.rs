//! A call's arguments by name, whether they come from registers, from a log or from a caller.

use crate::Value;

/// What an entry may ask about a call. A function from names to values is one.
pub trait Arguments {
    /// An integer argument.
    fn integer(&self, name: &str) -> Option<i64>;

    /// An option's letter, in upper case.
    fn letter(&self, name: &str) -> Option<u8>;

    /// Whether a scalar argument is known to be the real number `wanted`, which is 0 or 1.
    fn equals(&self, name: &str, wanted: u8) -> bool;
}

impl<F: Fn(&str) -> Option<Value>> Arguments for F {
    fn integer(&self, name: &str) -> Option<i64> {
        if let Value::Int(value) = self(name)? { Some(value) } else { None }
    }

    fn letter(&self, name: &str) -> Option<u8> {
        let Value::Text(text) = self(name)? else { return None };
        text.bytes().next().map(|letter| letter.to_ascii_uppercase())
    }

    /// Bits are compared, since comparing a signalling NaN would raise a flag in the program.
    fn equals(&self, name: &str, wanted: u8) -> bool {
        let single = |it: f32, to: u8| {
            it.to_bits() == f32::from(to).to_bits() || it.to_bits() << 1 == 0 && to == 0
        };
        let double = |it: f64, to: u8| {
            it.to_bits() == f64::from(to).to_bits() || it.to_bits() << 1 == 0 && to == 0
        };
        match self(name) {
            Some(Value::F32(re)) => single(re, wanted),
            Some(Value::F64(re)) => double(re, wanted),
            Some(Value::C32(re, im)) => single(re, wanted) && single(im, 0),
            Some(Value::C64(re, im)) => double(re, wanted) && double(im, 0),
            _ => false,
        }
    }
}

/// The letter that an option is taken to have where none is given, as in a call from Rust.
pub fn usual_letter(name: &str) -> u8 {
    match name {
        "layout" | "order" => b'C',
        "side" | "uplo" => b'L',
        "range" => b'A',
        "norm" => b'I',
        _ => b'N',
    }
}

/// Each option's letters, which CBLAS numbers in order from the first.
const CBLAS_OPTIONS: [(&str, &[u8], u32); 9] = [
    ("layout", b"RC", 101),
    ("order", b"RC", 101),
    ("trans", b"NTCR", 111),
    ("uplo", b"UL", 121),
    ("diag", b"NU", 131),
    ("side", b"LR", 141),
    ("packed", b"P", 151),
    ("identifier", b"AB", 161),
    ("offsetc", b"RCF", 171),
];

#[inline]
pub(crate) fn cblas_letter(number: u32) -> Option<u8> {
    let letter = |&(_, letters, first): &(_, &[u8], u32)| {
        letters.get(number.wrapping_sub(first) as usize).copied()
    };
    CBLAS_OPTIONS.iter().find_map(letter)
}

pub(crate) fn cblas_number(name: &str, letter: u8) -> Option<u32> {
    let (_, letters, first) = CBLAS_OPTIONS.iter().find(|it| name.starts_with(it.0))?;
    Some(first + letters.iter().position(|&it| it == letter)? as u32)
}
