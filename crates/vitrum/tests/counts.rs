//! A call logs the same counts from Rust as from C.

use std::collections::BTreeSet;

use libloading::Library;
use vitrum::{Cholesky, Complex, Lu, MatMut, MatRef, Qr, Scalar, Triangle};
use vitrum_routines::{Convention, Routine, Sample, Signature, Symbol};
use vitrum_testkit::{in_child, library, records};

/// Every function, at the sizes of the table's samples: m = 4, n = 3, and k = nrhs = 2.
fn call_from_rust<T: Scalar>(number: fn(f32) -> T) -> vitrum::Result<()> {
    let one = number(1.0);
    // Its leading square blocks are positive definite, whatever the size.
    let matrix = |rows: usize, cols: usize| -> Vec<T> {
        (0..rows * cols).map(|at| number(if at % rows == at / rows { 4.0 } else { 0.5 })).collect()
    };
    let (a, b, c, square) = (matrix(4, 2), matrix(2, 3), matrix(4, 3), matrix(4, 4));
    let (a, b) = (MatRef::col_major(&a, 4, 2)?, MatRef::col_major(&b, 2, 3)?);
    let (c, square) = (MatRef::col_major(&c, 4, 3)?, MatRef::col_major(&square, 4, 4)?);
    let lower = Triangle::Lower;
    macro_rules! new {
        ($rows:expr, $cols:expr) => {
            MatMut::col_major(&mut matrix($rows, $cols), $rows, $cols)?
        };
    }
    vitrum::gemm(one, a, b, one, new!(4, 3))?;
    vitrum::gemv(one, c, &[one; 3], one, &mut [one; 4])?;
    vitrum::gemmt(lower, one, b.t(), b, one, new!(3, 3))?;
    vitrum::hemm(lower, one, square, c, one, new!(4, 3))?;
    vitrum::trmm(one, square.triangle(lower), new!(4, 3))?;
    vitrum::trsm(one, square.triangle(lower), new!(4, 3))?;
    vitrum::dot(&[one; 3], &[one; 3])?;
    vitrum::dot_conj(&[one; 3], &[one; 3])?;
    vitrum::norm(&[one; 3]);
    vitrum::axpy(one, &[one; 3], &mut [one; 3])?;
    vitrum::scale(one, &mut [one; 3]);
    Lu::new(new!(3, 3))?.solve(new!(3, 2))?;
    Cholesky::new(new!(3, 3))?.solve(new!(3, 2))?;
    MatRef::col_major(&matrix(3, 3), 3, 3)?.triangle(lower).solve(new!(3, 2))?;
    Qr::new(new!(4, 2))?.apply_q(new!(4, 3))?;
    let mut values = [num_traits::zero(); 3];
    vitrum::eigh(lower, new!(3, 3), &mut values, None)?;
    vitrum::eigh_generalized(lower, new!(3, 3), new!(3, 3), 0, &mut values, None)?;
    vitrum::svd(new!(4, 3), &mut values, None)?;
    vitrum::min_norm(new!(4, 3), new!(4, 2), num_traits::zero(), &mut values)?;
    vitrum::least_squares(new!(4, 3), new!(4, 2)).map(drop)
}

fn call_from_c(path: &str, names: &str) {
    // SAFETY: it is this project's library.
    let library = std::mem::ManuallyDrop::new(unsafe { Library::new(path) }.unwrap());
    for name in names.split(' ') {
        let symbol = Symbol::of(Routine::find(name).unwrap()).next().unwrap();
        let signature = Signature::new(&symbol);
        let mut sample = Sample::new(&signature, Convention::default()).unwrap();
        // The matrices that Rust factors above are 3 by 3 and 4 by 2.
        let (changed, mut size) = if name.ends_with("getrf") { ("m", [3]) } else { ("n", [2]) };
        if name.ends_with("getrf") || name.ends_with("geqrf") {
            sample
                .frame
                .set(signature.arguments().find(|it| it.name == changed).unwrap(), &mut size);
        }
        // SAFETY: a sample is a valid call, and stays one with a smaller size.
        unsafe { sample.call(*library.get(symbol.name().as_bytes()).unwrap()) };
    }
}

/// The routine, operations and bytes of each call that `body` logs in a child process.
fn counts(variables: &[(&str, &str)], body: impl FnOnce()) -> Option<BTreeSet<(String, u64, u64)>> {
    let logged = [("VITRUM_VERBOSE", "1"), ("VITRUM_VERBOSE_FORMAT", "json")];
    let calls = records(&in_child(&[&logged, variables].concat(), body)?.stdout, "call");
    let counts = calls.iter().map(|call| {
        let [flops, bytes] = ["flops", "bytes"].map(|key| call[key].as_u64().unwrap());
        (call["routine"].as_str().unwrap().to_owned(), flops, bytes)
    });
    Some(counts.collect())
}

#[test]
fn rust_and_c_log_the_same_counts() {
    let from_rust = counts(&[("COUNTS_FROM", "rust")], || {
        call_from_rust(|it| it).unwrap();
        call_from_rust(f64::from).unwrap();
        call_from_rust(Complex::from).unwrap();
        call_from_rust(|it| Complex::from(f64::from(it))).unwrap();
    });
    // The second child learns from its parent what to call.
    let given = |name| std::env::var(name).unwrap_or_default();
    let (path, names) = match &from_rust {
        Some(calls) => {
            let names: Vec<_> = calls.iter().map(|(name, ..)| name.as_str()).collect();
            (library().to_str().unwrap().to_owned(), names.join(" "))
        }
        None => (given("COUNTS_LIBRARY"), given("COUNTS_NAMES")),
    };
    let variables = [("COUNTS_FROM", "c"), ("COUNTS_LIBRARY", &path), ("COUNTS_NAMES", &names)];
    let Some(from_c) = counts(&variables, || call_from_c(&path, &names)) else { return };
    assert!(from_c.len() > 4 * 16, "{from_c:?}");
    assert_eq!(from_rust, Some(from_c));
}
