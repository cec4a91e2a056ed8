//! One `?gemm` call in the caller's own terms: checked, run and logged.

use std::ffi::c_int;

use vitrum_engine::{Element, Matrix, Product, Target};
use vitrum_service::log;

use crate::boundary;

const ROW_MAJOR: c_int = 101;
const COLUMN_MAJOR: c_int = 102;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interface {
    Fortran,
    Cblas { layout: c_int },
}

impl Interface {
    /// The letter for a transposition argument, if it is a valid one.
    #[inline(always)]
    fn transposition(self, argument: c_int) -> Option<u8> {
        match self {
            Self::Fortran => Some(argument as u8 & !0x20).filter(|it| b"NTC".contains(it)),
            Self::Cblas { .. } => b"NTC".get(argument.wrapping_sub(111) as usize).copied(),
        }
    }

    #[inline(always)]
    fn is_row_major(self) -> bool {
        self == Self::Cblas { layout: ROW_MAJOR }
    }
}

#[derive(Clone, Copy)]
pub struct Gemm<T> {
    pub interface: Interface,
    pub transa: c_int,
    pub transb: c_int,
    pub m: i64,
    pub n: i64,
    pub k: i64,
    pub alpha: T,
    pub a: *const T,
    pub lda: i64,
    pub b: *const T,
    pub ldb: i64,
    pub beta: T,
    pub c: *mut T,
    pub ldc: i64,
}

/// An argument that breaks a rule: its name, and its position in the Fortran routine.
enum Fault {
    Layout(c_int),
    Transposition(&'static str, usize, c_int),
    TooSmall(&'static str, usize, i64, i64),
    Null(&'static str, usize),
}

impl<T: Element> Gemm<T> {
    /// # Safety
    /// If the sizes are valid, the arrays must be as large as they say, and C overlap neither input.
    #[inline(always)]
    pub unsafe fn enter(self) {
        match self.check() {
            Ok(product) if !log::calls_enabled() => boundary::guard(T::GEMM, || {
                // SAFETY: passed on.
                unsafe { T::gemm(Target::current(), &product) };
            }),
            // SAFETY: passed on.
            _ => unsafe { self.enter_with_report() },
        }
    }

    /// Kept apart, so that the usual call pays nothing for messages and records.
    #[inline(never)]
    unsafe fn enter_with_report(self) {
        boundary::guard(T::GEMM, || match self.check() {
            // SAFETY: passed on.
            Ok(product) => unsafe { self.run_logged(&product) },
            Err(fault) => reject(T::GEMM, self.interface, fault),
        });
    }

    #[inline(always)]
    fn check(&self) -> Result<Product<T>, Fault> {
        let Self { interface, m, n, k, alpha, beta, .. } = *self;
        if let Interface::Cblas { layout } = interface
            && layout != ROW_MAJOR
            && layout != COLUMN_MAJOR
        {
            return Err(Fault::Layout(layout));
        }
        let transposed = |name, position, argument| match interface.transposition(argument) {
            Some(letter) => Ok(letter != b'N'),
            None => Err(Fault::Transposition(name, position, argument)),
        };
        let at_least = |name, position, value: i64, least: i64| {
            let fault = Fault::TooSmall(name, position, value, least);
            if value >= least { Ok(value as usize) } else { Err(fault) }
        };
        let operand = |name, position, start, leading, [rows, cols]: [i64; 2], transposed| {
            let by_rows = interface.is_row_major() != transposed;
            let leading =
                at_least(name, position, leading, if by_rows { cols } else { rows }.max(1))?;
            let matrix = Matrix::column_major(start, leading);
            Ok(if by_rows { matrix.transposed() } else { matrix })
        };
        let transa = transposed("transa", 1, self.transa)?;
        let transb = transposed("transb", 2, self.transb)?;
        let product = Product {
            m: at_least("m", 3, m, 0)?,
            n: at_least("n", 4, n, 0)?,
            k: at_least("k", 5, k, 0)?,
            a: operand("lda", 8, self.a, self.lda, [m, k], transa)?,
            b: operand("ldb", 10, self.b, self.ldb, [k, n], transb)?,
            c: operand("ldc", 13, self.c, self.ldc, [m, n], false)?,
            alpha,
            beta,
        };
        // An array that the call would not touch may be null.
        let multiplies = || m > 0 && n > 0 && k > 0 && !alpha.is_zero();
        if self.a.is_null() && multiplies() {
            Err(Fault::Null("a", 7))
        } else if self.b.is_null() && multiplies() {
            Err(Fault::Null("b", 9))
        } else if self.c.is_null() && m > 0 && n > 0 {
            Err(Fault::Null("c", 12))
        } else {
            Ok(product)
        }
    }

    unsafe fn run_logged(&self, product: &Product<T>) {
        let target = Target::current();
        let timer = log::start();
        // SAFETY: passed on.
        let execution = unsafe { T::gemm(target, product) };
        let Some(timer) = timer else { return };
        let letter = |argument| match self.interface.transposition(argument) {
            Some(b'N') => "N",
            Some(b'T') => "T",
            _ => "C",
        };
        let args = [
            ("layout", if self.interface.is_row_major() { "row" } else { "col" }.into()),
            ("transa", letter(self.transa).into()),
            ("transb", letter(self.transb).into()),
            ("m", self.m.into()),
            ("n", self.n.into()),
            ("k", self.k.into()),
            ("alpha", self.alpha.into()),
            ("lda", self.lda.into()),
            ("ldb", self.ldb.into()),
            ("beta", self.beta.into()),
            ("ldc", self.ldc.into()),
        ];
        timer.finish(execution.record(T::GEMM, &args, [product.m, product.n, product.k]));
    }
}

#[cold]
fn reject(routine: &str, interface: Interface, fault: Fault) {
    let reject = |name, position, value: &dyn std::fmt::Display, rule: std::fmt::Arguments| {
        // CBLAS has the layout first.
        let position = position + usize::from(interface != Interface::Fortran);
        boundary::reject(routine, name, position, value, rule);
    };
    match fault {
        Fault::Layout(value) => {
            reject("layout", 0, &value, format_args!("101 (row-major) or 102 (column-major)"));
        }
        Fault::Transposition(name, position, value) if interface == Interface::Fortran => {
            let value = format!("'{}'", (value as u8).escape_ascii());
            reject(name, position, &value, format_args!("'N', 'T' or 'C'"));
        }
        Fault::Transposition(name, position, value) => {
            reject(name, position, &value, format_args!("111 (N), 112 (T) or 113 (C)"));
        }
        Fault::TooSmall(name, position, value, least) => {
            reject(name, position, &value, format_args!("at least {least}"));
        }
        Fault::Null(name, position) => reject(name, position, &"null", format_args!("an array")),
    }
}
