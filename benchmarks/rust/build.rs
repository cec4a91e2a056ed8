//! Links ndarray-linalg to the OpenBLAS whose folder `OPENBLAS_LIB` names, or else to the system's.

fn main() {
    println!("cargo::rerun-if-env-changed=OPENBLAS_LIB");
    if cfg!(feature = "ndarray-linalg") {
        if let Ok(folder) = std::env::var("OPENBLAS_LIB") {
            println!("cargo::rustc-link-search={folder}");
            println!("cargo::rustc-link-arg=-Wl,-rpath,{folder}");
        }
        println!("cargo::rustc-link-lib=openblas");
    }
}
