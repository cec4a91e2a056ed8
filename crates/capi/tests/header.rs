//! Keeps the generated headers equal to what cbindgen makes of the source.

use std::fs;
use std::path::Path;

fn check(header: &str, config: &str, folder: &str, sources: &[&str]) {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join(config)).unwrap();
    let sources = sources.iter().map(|name| root.join(format!("src/{folder}/{name}.rs")));
    let builder = sources.fold(cbindgen::Builder::new(), cbindgen::Builder::with_src);
    let mut generated = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut generated);

    let header = root.join("../../include").join(header);
    if std::env::var_os("UPDATE_HEADERS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "run this test with UPDATE_HEADERS=1");
}

#[test]
fn the_header_is_current() {
    check(
        "vitrum.h",
        "cbindgen.toml",
        "api",
        &["types", "service", "sgemm", "matmul_types", "matmul"],
    );
}

#[test]
fn the_gpu_header_is_current() {
    let sources = ["devices", "queues", "operations", "kernels"];
    check("vitrum_gpu.h", "cbindgen-gpu.toml", "gpu", &sources);
}
