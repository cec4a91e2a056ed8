use vitrum_testkit::run;

use crate::vitrum;

#[test]
fn a_file_is_listed_and_a_bad_one_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let list = |bytes: &[u8]| {
        std::fs::write(folder.path().join("code.bin"), bytes).unwrap();
        run(vitrum(&["disasm", "code.bin"]).current_dir(&folder))
    };
    let printed = list(&[0x55, 0xc5, 0xf8, 0x77, 0xc3]).ok().stdout;
    let expected = "code.bin: 5 bytes 0 push rbp 1 vzeroupper 4 ret";
    assert!(printed.split_whitespace().eq(expected.split(' ')), "{printed}");
    for (bytes, words) in [(&b""[..], "is empty"), (b"\x55\xc5", "at 0x1"), (b"\x7fELF", "ELF")] {
        let refused = list(bytes);
        assert!(!refused.status.success() && refused.stderr.contains(words), "{refused:?}");
    }
}

#[test]
fn what_is_neither_file_kernel_nor_shape_is_refused() {
    let cases = [
        ("no.bin", "cannot read"),
        ("gemm_f8", "no kernel"),
        ("4x4", "2 sizes"),
        ("99999", "too large"),
    ];
    for (subject, words) in cases {
        let refused = run(&mut vitrum(&["disasm", subject]));
        assert!(!refused.status.success() && refused.stderr.contains(words), "{refused:?}");
    }
}

#[test]
fn a_shape_lists_the_kernels_that_it_runs_and_a_name_lists_one() {
    let listed = run(vitrum(&["disasm", "dgemm:8x4x16"]).env("VITRUM_MAX_CPU_ISA", "avx2"));
    if !vitrum_service::cpu::host().isas.contains(&vitrum_service::Isa::Avx2) {
        return assert!(listed.stderr.contains("precompiled"), "{listed:?}");
    }
    let (listed, name) = (listed.ok().stdout, "gemm_f64_8x4_avx2_strided_columns");
    assert!(listed.starts_with(name) && listed.contains("vfmadd231pd"), "{listed}");
    // The address of the masks, which would differ, is not in this kernel.
    assert_eq!(run(&mut vitrum(&["disasm", name])).ok().stdout, listed);
}
