//! Keeps include/vitrum.h equal to what cbindgen makes of the source.

use std::fs;
use std::path::Path;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let sources = ["types", "service"].map(|name| root.join(format!("src/api/{name}.rs")));
    let builder = sources.iter().fold(cbindgen::Builder::new(), cbindgen::Builder::with_src);
    let mut generated = Vec::new();
    builder.with_config(config).generate().unwrap().write(&mut generated);

    let header = root.join("../../include/vitrum.h");
    if std::env::var_os("UPDATE_HEADERS").is_some() {
        fs::write(&header, &generated).unwrap();
    }
    assert!(fs::read(header).unwrap() == generated, "run this test with UPDATE_HEADERS=1");
}
