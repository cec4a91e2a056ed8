//! Linker settings for libvitrum_pjrt.so.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Devices stay open for the life of the process, so the code that owns them must too.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
