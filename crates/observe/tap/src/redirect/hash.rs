//! Shared with the build script.

/// GNU's hash of a symbol's name, without the lowest bit, which an object's table does not keep.
pub fn of(name: &[u8]) -> u32 {
    name.iter().fold(5381u32, |hash, &byte| hash.wrapping_mul(33).wrapping_add(byte.into())) & !1
}
