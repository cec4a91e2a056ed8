//! The table, and what is made of a call's words.

use std::collections::HashSet;

use vitrum_routines::nonfinite::Stage;
use vitrum_routines::{Convention, Grid, MAX_PASSED_WORDS, MAX_WORDS, Passed, Signature, Symbol};

#[test]
fn every_symbol_has_its_own_name_and_fits_a_record() {
    let mut names = HashSet::new();
    for (index, symbol) in Symbol::all().enumerate() {
        assert!(names.insert(symbol.name()), "{}", symbol.name());
        assert!(Signature::new(&symbol).record_words <= MAX_WORDS, "{}", symbol.name());
        assert!(Signature::new(&symbol).passed_words <= MAX_PASSED_WORDS, "{}", symbol.name());
        // AArch64 loads an id with one instruction.
        assert!(symbol.id <= u16::MAX.into());
        assert!(index % 97 != 0 || Symbol::find(symbol.id).unwrap().name() == symbol.name());
    }
    for name in [
        "scipy_cblas_zdotu_sub64_",
        "dznrm2_",
        "DGESDD",
        "psgesv_",
        "fftwf_execute",
        "sfftw_execute_",
    ] {
        assert!(names.contains(name), "{name}");
    }
}

/// An argument in Fortran's form, or a word for CBLAS.
#[derive(Clone, Copy)]
enum Arg<'a> {
    Word(u64),
    Int(i32),
    Letter(u8),
    Ints(&'a [i32]),
    Reals(&'a [f64]),
}
use Arg::*;

struct Call {
    signature: Signature,
    floats: [f64; 2],
    grid: Option<Grid>,
}

impl Call {
    fn new(name: &str) -> Self {
        let signature = Signature::new(&Symbol::all().find(|it| it.name() == name).unwrap());
        Self { signature, floats: [1.0; 2], grid: None }
    }

    fn with<R>(
        &self,
        arguments: &[Arg],
        look: impl FnOnce(vitrum_routines::Args, &Passed) -> R,
    ) -> R {
        let word = |argument: &Arg| match argument {
            Word(word) => *word,
            Int(value) => std::ptr::from_ref(value) as u64,
            Letter(letter) => std::ptr::from_ref(letter) as u64,
            Ints(array) => array.as_ptr() as u64,
            Reals(array) => array.as_ptr() as u64,
        };
        let (all, floats) = (
            arguments.iter().map(word).collect::<Vec<_>>(),
            self.floats.map(|it| [it.to_bits(), 0]),
        );
        let passed = Passed {
            registers: &all[..3],
            floats: &floats,
            stack: all[3..].as_ptr(),
            convention: Convention::default(),
        };
        let mut words = [0; MAX_WORDS];
        // SAFETY: the tests follow the signatures.
        unsafe { self.signature.capture(&passed, &mut words) };
        self.grid.into_iter().for_each(|grid| grid.store(&mut words));
        look(self.signature.args(&words).unwrap(), &passed)
    }

    /// Marks with x each number of the array `at` in which a NaN is found.
    fn map(&self, stage: Stage, arguments: &[Arg], at: usize, length: usize) -> String {
        let mark = |index: usize| {
            let (mut array, mut arguments) = (vec![1.0; length], arguments.to_vec());
            array[index] = f64::NAN;
            arguments[at] = Reals(&array);
            // SAFETY: the tests follow the signatures.
            let found = self.with(&arguments, |args, passed| unsafe {
                args.find_nonfinite(passed, stage, &[[0; 2]; 2]).map(|it| it.is_nan)
            });
            if found == Some(true) { 'x' } else { '.' }
        };
        (0..length).map(mark).collect()
    }
}

const ONES: Arg = Reals(&[1.0; 64]);
const ZERO: Arg = Reals(&[0.0; 2]);

#[test]
fn only_referenced_elements_are_looked_at() {
    let input = |name, arguments: &[Arg], at, length| {
        Call::new(name).map(Stage::Input, arguments, at, length)
    };
    let gemm = |trans, alpha, lda, beta| {
        [
            Letter(trans),
            Letter(b'n'),
            Int(2),
            Int(1),
            Int(3),
            alpha,
            ONES,
            Int(lda),
            ONES,
            Int(3),
            beta,
            ONES,
            Int(2),
        ]
    };
    assert_eq!(input("dgemm_", &gemm(b'N', ONES, 3, ONES), 6, 10), "xx.xx.xx..");
    assert_eq!(input("dgemm_", &gemm(b'T', ONES, 4, ONES), 6, 10), "xxx.xxx...");
    assert_eq!(input("dgemm_", &gemm(b'N', ZERO, 3, ONES), 6, 4), "....");
    assert_eq!(input("dgemm_", &gemm(b'N', ONES, 1, ONES), 8, 4), "....", "the call is invalid");
    assert_eq!(input("dgemm_", &gemm(b'N', ONES, 3, ONES), 5, 1), "x");
    assert_eq!(input("dgemm_", &gemm(b'N', ONES, 3, ZERO), 11, 3), "...");
    assert_eq!(Call::new("dgemm_").map(Stage::Output, &gemm(b'N', ONES, 3, ZERO), 11, 3), "xx.");

    let trsv = |layout, diag| {
        [layout, 121, 111, diag, 3, 0, 3]
            .map(Word)
            .into_iter()
            .chain([ONES, Word(1)])
            .collect::<Vec<_>>()
    };
    assert_eq!(input("cblas_dtrsv", &trsv(102, 131), 5, 9), "x..xx.xxx");
    assert_eq!(input("cblas_dtrsv", &trsv(101, 132), 5, 9), ".xx..x...");
    let tpmv = |uplo| [Letter(uplo), Letter(b'N'), Letter(b'U'), Int(3), ONES, ONES, Int(-2)];
    assert_eq!(input("dtpmv_", &tpmv(b'U'), 4, 7), ".x.xx..");
    assert_eq!(input("dtpmv_", &tpmv(b'L'), 4, 7), ".xx.x..");
    assert_eq!(input("dtpmv_", &tpmv(b'L'), 5, 7), "x.x.x..");
    let gbmv = [
        Letter(b'N'),
        Int(3),
        Int(3),
        Int(1),
        Int(1),
        ONES,
        ONES,
        Int(3),
        ONES,
        Int(1),
        ONES,
        ONES,
        Int(1),
    ];
    assert_eq!(input("dgbmv_", &gbmv, 6, 9), ".xxxxxxx.");
    let gbtrf = [Int(2), Int(2), Int(1), Int(0), ONES, Int(3), ONES, Int(0)];
    assert_eq!(input("dgbtrf_", &gbtrf, 4, 6), ".xx.x.");
    assert_eq!(input("zpotrf_", &[Letter(b'L'), Int(2), ONES, Int(2), Int(0)], 2, 8), "x.xx..x.");
    let geqrf = |lwork| [Int(1), Int(1), ONES, Int(1), ONES, ONES, Int(lwork), Int(0)];
    assert_eq!([1, -1].map(|lwork| input("dgeqrf_", &geqrf(lwork), 2, 1)), ["x", "."]);
}

#[test]
fn a_distributed_call_has_its_own_part_and_an_even_share() {
    // Rows 2 to 5 and columns 1 to 3 of a 6 by 4 matrix, in blocks of 2 by 1.
    let descriptor = Ints(&[1, 0, 6, 4, 2, 1, 0, 0, 4]);
    let arguments = [Int(4), Int(3), ONES, Int(2), Int(1), descriptor, ONES, Int(0)];
    let at = |row, col| Call {
        grid: Some(Grid { rows: 2, cols: 2, row, col }),
        ..Call::new("pdgetrf_")
    };
    assert_eq!(at(0, 0).map(Stage::Input, &arguments, 2, 8), ".xx..xx.");
    assert_eq!(at(1, 1).map(Stage::Input, &arguments, 2, 8), "xx......");
    let cost = at(1, 0).with(&arguments, |args, _| args.cost());
    assert_eq!((cost.flops, cost.bytes), (Some(27 / 4), Some(24)));
}

#[test]
fn invalid_or_absurd_sizes_have_no_cost() {
    let flops = |size: u64| {
        let arguments = [102, 111, 111, size, size, size, 0, 1, 0, 1, 0, 1].map(Word);
        Call::new("cblas_dgemm").with(&arguments, |args, _| args.cost().flops)
    };
    assert_eq!([3, u64::MAX, i32::MAX as u64].map(flops), [Some(54), None, None]);
}

#[test]
fn a_grouped_batch_is_summed() {
    let (sizes, alpha) = (Ints(&[2, 3]), Reals(&[1.0, -0.0]));
    let arguments = [
        ONES,
        ONES,
        sizes,
        sizes,
        sizes,
        alpha,
        ONES,
        ONES,
        ONES,
        ONES,
        ONES,
        ONES,
        ONES,
        Int(2),
        Ints(&[5, 1]),
    ];
    let cost = Call::new("dgemm_batch_").with(&arguments, |args, _| args.cost());
    assert_eq!((cost.flops, cost.bytes), (Some(5 * 16), Some(8 * (5 * 12 + 27))));
}
