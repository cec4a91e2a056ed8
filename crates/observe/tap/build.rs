//! Makes the table of the names that the tap redirects, and sets up its linking.

use std::fmt::Write;
use std::path::Path;

use vitrum_routines::{MAX_WORDS, Signature, Symbol};

#[path = "src/redirect/hash.rs"]
mod hash;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    // Elsewhere the library is empty.
    if !std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        return;
    }
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libvitrum_tap.so");
    // Other libraries' symbols point into it.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");

    let with_hash = |symbol: Symbol| (hash::of(symbol.name().as_bytes()), symbol);
    let mut symbols: Vec<_> = Symbol::all().map(with_hash).collect();
    symbols.sort_by_key(|&(hash, _)| hash);
    let (mut hashes, mut names, mut text) = (String::new(), String::new(), String::new());
    for (hash, symbol) in &symbols {
        let (id, vouched_by, start) = (symbol.id, symbol.vouched_by(), text.len());
        let words = Signature::new(symbol).record_words;
        assert!(words <= MAX_WORDS, "{} needs MAX_WORDS to be {words}", symbol.name());
        _ = write!(hashes, "{hash},");
        _ = write!(names, "Name {{ symbol: {id}, vouched_by: {vouched_by}, start: {start} }},");
        _ = write!(text, "{}\0", symbol.name());
    }
    let count = symbols.len();
    let table = format!(
        "static HASHES: [u32; {count}] = [{hashes}];\n\
         static NAMES: [Name; {count}] = [{names}];\n\
         static TEXT: &str = {text:?};\n"
    );
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(Path::new(&folder).join("names.rs"), table).expect("OUT_DIR is writable");
}
