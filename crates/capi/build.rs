//! Linker settings for libvitrum.so.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libvitrum.so");
        // Worker threads and thread-local destructors outlive dlclose, so their code must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
