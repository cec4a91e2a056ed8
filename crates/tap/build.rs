//! Lists the symbols that libvitrum_tap.so exports, and sets up its linking.

use std::path::Path;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libvitrum_tap.so");
    // Its thread destructor and fork handlers would outlive a dlclose.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    let stub = |symbol: vitrum_abi::Symbol| format!("stub!({} {});\n", symbol.name(), symbol.id);
    let stubs: String = vitrum_abi::Symbol::all().map(stub).collect();
    let folder = std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    std::fs::write(Path::new(&folder).join("stubs.rs"), stubs).expect("OUT_DIR is writable");
}
