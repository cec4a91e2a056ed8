//! What differs on Windows.

use std::path::PathBuf;

use vitrum_testkit::run;

use crate::vitrum;

#[test]
fn what_needs_linux_says_so() {
    let cases: [&[&str]; 6] = [
        &["run", "--log", "log", "--", "python", "script.py"],
        &["trace", "--help"],
        &["trace"],
        &["compare", "program"],
        &["install", "prefix"],
        &["path", "tap"],
    ];
    for arguments in cases {
        let refused = run(&mut vitrum(arguments));
        assert!(refused.status.code() == Some(1) && refused.stdout.is_empty(), "{refused:?}");
        assert!(refused.stderr.contains(" needs Linux"), "{refused:?}");
    }
}

#[test]
fn the_headers_are_unpacked_in_the_users_folder_and_a_damaged_one_comes_back() {
    let own = tempfile::tempdir().unwrap();
    let unpack = || run(vitrum(&["path", "include"]).env("LOCALAPPDATA", own.path())).ok().stdout;
    let header = PathBuf::from(unpack().trim_end()).join("compat/mkl.h");
    assert!(header.starts_with(own.path().join("vitrum")), "{header:?}");
    std::fs::write(&header, "cut short").unwrap();
    unpack();
    assert!(std::fs::read(header).unwrap() == include_bytes!("../../../../include/compat/mkl.h"));

    let refused = run(vitrum(&["path", "include"]).env_remove("LOCALAPPDATA"));
    assert!(!refused.status.success() && refused.stderr.contains("Set LOCALAPPDATA"));
}
