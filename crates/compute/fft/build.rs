//! Tells the kernels whether they are being optimised.
//!
//! They need every function inlined to get their unit's instructions. Without the optimiser that
//! would only make them slow to compile, with frames too large for a small stack.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(optimised)");
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("OPT_LEVEL").as_deref() != Ok("0") {
        println!("cargo::rustc-cfg=optimised");
    }
}
