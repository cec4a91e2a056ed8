//! The formats of other libraries, what selects them, and the filter.

use vitrum_service::log::{self, Call, Value};
use vitrum_service::{FpmathMode, Isa, mkl_verbose, onednn_verbose, set_verbose};
use vitrum_testkit::in_child;

fn call(routine: &str, args: &[(&str, Value)]) {
    if let Some(timer) = log::start() {
        timer.finish(Call::new(routine, args, "jit", Isa::Avx2).math(FpmathMode::Bf16, "f32"));
    }
}

fn gemm() {
    let texts = [("layout", "row"), ("transa", "N"), ("transb", "T")];
    let sizes = [("m", 100), ("n", 60), ("k", 30)];
    let mut args = texts.map(|(name, text)| (name, Value::Text(text))).to_vec();
    args.extend(sizes.map(|(name, size)| (name, Value::Int(size))));
    args.extend([("a", Value::Address(0xa0)), ("lda", 31.into())]);
    args.extend([("b", Value::Address(0)), ("ldb", 32.into())]);
    call("sgemm", &args);
}

/// The lines that a child logged, without what the test harness printed.
fn lines(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<Vec<String>> {
    let variables = [variables, &[("MKL_VERBOSE_OUTPUT_FILE", "stderr")]].concat();
    Some(in_child(&variables, body)?.stderr.lines().map(str::to_owned).collect())
}

#[test]
fn the_default_format_is_that_of_the_switch() {
    let (text, onednn, mkl) = ("vitrum[", "onednn_verbose,v1,", "MKL_VERBOSE ");
    type Case<'a> = (&'a [(&'a str, &'a str)], fn(), &'a str);
    let cases: [Case; 8] = [
        (&[("VITRUM_VERBOSE", "1"), ("MKL_VERBOSE", "1")], || (), text),
        (&[("ONEDNN_VERBOSE", "1")], || (), onednn),
        (&[("dnnl_verbose", "profile_exec")], || (), onednn),
        (&[("MKL_VERBOSE", "2")], || (), mkl),
        (&[("MKL_VERBOSE", "1")], || set_verbose(1).unwrap(), text),
        (&[], || onednn_verbose(1).unwrap(), onednn),
        (&[], || _ = mkl_verbose(1), mkl),
        (&[("VITRUM_VERBOSE_FORMAT", "onednn")], || _ = mkl_verbose(1), onednn),
    ];
    for (variables, switch, marker) in cases {
        let Some(lines) = lines(variables, || (switch(), gemm()).0) else { continue };
        assert!(lines.len() > 1 && lines.iter().all(|it| it.starts_with(marker)), "{lines:?}");
        assert!(lines[0].contains("vitrum"), "{lines:?}");
    }
}

#[test]
fn a_new_format_gets_a_new_header() {
    let switch = || [mkl_verbose(1).map(|_| gemm()), onednn_verbose(1).map(|()| gemm())];
    let lines = lines(&[], || _ = switch()).unwrap();
    assert!(lines[2].starts_with("onednn_verbose,v1,info,vitrum v"), "{lines:?}");
}

#[test]
fn onednn_lines_have_the_fields_of_their_template() {
    let variables = [("ONEDNN_VERBOSE", "1"), ("ONEDNN_VERBOSE_TIMESTAMP", "1")];
    let lines = lines(&variables, || (gemm(), call("odd", &[("x", "a,\nb".into())])).0).unwrap();
    let [.., template, gemm, other] = &lines[..] else { panic!("{lines:?}") };
    let names = template.split_once("template:").unwrap().1.split(',').count();
    // The marker, the version and the component are not in the template.
    assert_eq!([gemm, other].map(|line| line.split(',').count()), [names + 3; 2]);
    let fields: Vec<_> = gemm.split(',').collect();
    assert!(fields[2].parse::<f64>().unwrap() > 1.7e12 && fields[13].parse::<f64>().unwrap() < 1e3);
    assert_eq!(fields[3..9], ["primitive", "exec", "cpu", "matmul", "jit:avx2", "undef"]);
    let descriptors = "src:f32::blocked:ab::f0 wei:f32::blocked:ba::f0 dst:f32::blocked:ab::f0";
    assert_eq!([fields[9], fields[10]], [descriptors, "attr-fpmath:bf16"]);
    assert!(fields[11].starts_with("routine:sgemm ") && fields[11].contains(" precision:f32"));
    assert_eq!(fields[12], "100x30:30x60");
}

#[test]
fn mkl_lines_show_the_column_major_call() {
    let text = |name, text| (name, Value::Text(text));
    let (row, m, n) = (text("layout", "row"), ("m", 2.into()), ("n", 3.into()));
    let lines = lines(&[("MKL_VERBOSE", "1")], || {
        gemm();
        call("dgemv", &[row, text("trans", "N"), m, n, ("incx", 4.into()), ("incy", 5.into())]);
        call("dger", &[row, m, n, ("incx", 4.into()), ("incy", 5.into())]);
        call("dtrsm", &[row, text("side", "L"), text("uplo", "L"), text("transa", "T"), m, n]);
        call("zherk", &[row, text("uplo", "U"), text("trans", "N"), n]);
        let transform = [text("direction", "inverse"), text("placement", "in")];
        call("cfft", &[transform[0], transform[1], m, n, ("batch", 8.into())]);
    });
    let lines = lines.unwrap();
    let calls: Vec<_> = lines[1..].iter().map(|line| line.split(' ').nth(1).unwrap()).collect();
    let expected = [
        "SGEMM(T,N,60,100,30,(nil),32,0xa0,31)",
        "DGEMV(T,3,2,4,5)",
        "DGER(3,2,5,4)",
        "DTRSM(R,U,T,3,2)",
        "ZHERK(L,C,3)",
        "FFT(scbi2x3*8,tLim:1)",
    ];
    assert_eq!(calls, expected);
    assert!(lines[1].contains("s CNR:OFF Dyn:1 FastMM:1 TID:") && lines[1].ends_with("  NThr:1"));
}

#[test]
fn the_filter_selects_routines_and_outlasts_a_call() {
    let both = || (set_verbose(1), gemm(), call("dgetrf", &[]), call("matmul", &[])).1;
    for (filter, expected) in
        [("mat|trf", 2), ("^S", 1), (r"^\D+$", 3), ("gemm_api", 1), ("nothing", 0)]
    {
        let words = format!("filter={filter}");
        let Some(lines) = lines(&[("VITRUM_VERBOSE", &words)], both) else { continue };
        assert!(lines[0].contains(&words) && lines.len() == 1 + expected, "{lines:?}");
    }
    let alone = lines(&[("VITRUM_VERBOSE", "filter=gemm")], gemm).unwrap();
    assert_eq!(alone, [""; 0]);
}
