//! The kinds of argument and result: how each is passed, checked and logged.

use std::ffi::{c_char, c_int};
use std::marker::PhantomData;

use vitrum_base::{Complex, Real, Scalar, real};
use vitrum_service::log::Value;

use super::{Abi, Call, Checked, Fault, Rule, leniency};

/// `i32` or `i64`.
pub trait Integer: Copy + Into<i64> {
    fn narrow(value: i64) -> Self;
}

impl Integer for i32 {
    fn narrow(value: i64) -> Self {
        value as Self
    }
}

impl Integer for i64 {
    fn narrow(value: i64) -> Self {
        value
    }
}

pub type C32 = Complex<f32>;
pub type C64 = Complex<f64>;
/// The type of a real number, or of each part of a complex one.
pub type Part<T> = <T as Scalar>::Real;

/// The part of a [`Kind`] that a body, which is generic over the routine's type, depends on.
pub trait Argument {
    /// What the body gets.
    type Checked;
}

/// The `from_` methods need pointers to scalars to be valid.
pub trait Kind: Argument {
    type Fortran<I: Integer>;
    type Cblas<I: Integer>;
    /// The same under every name.
    type Plain: Copy;

    unsafe fn from_fortran<I: Integer>(raw: Self::Fortran<I>) -> Self::Plain;
    unsafe fn from_cblas<I: Integer>(raw: Self::Cblas<I>) -> Self::Plain;
    fn check(call: &mut Call, name: &'static str, plain: Self::Plain) -> Checked<Self::Checked>;
    fn logged(abi: Abi, plain: Self::Plain) -> Value<'static>;
    /// Whether it is a null array that the routine may have a use for.
    #[inline(always)]
    fn is_null(_: Self::Plain) -> bool {
        false
    }
}

macro_rules! integer_kinds {
    ($($(#[$doc:meta])* $kind:ident -> $checked:ty = $check:expr;)*) => {$(
        $(#[$doc])*
        pub struct $kind;

        impl Argument for $kind {
            type Checked = $checked;
        }

        impl Kind for $kind {
            type Fortran<I: Integer> = *const I;
            type Cblas<I: Integer> = I;
            type Plain = i64;

            #[inline(always)]
            unsafe fn from_fortran<I: Integer>(raw: *const I) -> i64 {
                // SAFETY: the trait's rule.
                unsafe { *raw }.into()
            }
            #[inline(always)]
            unsafe fn from_cblas<I: Integer>(raw: I) -> i64 {
                raw.into()
            }
            #[inline(always)]
            fn check(_: &mut Call, name: &'static str, value: i64) -> Checked<$checked> {
                $check(name, value)
            }
            fn logged(_: Abi, value: i64) -> Value<'static> {
                value.into()
            }
        }
    )*};
}
integer_kinds! {
    /// Checked by the body, if at all.
    Int -> i64 = |_, value| Ok(value);
    /// A dimension.
    Size -> usize = |name, value| at_least(name, value, 0);
    /// A length in level 1, where a negative one means that there is nothing to do.
    Count -> usize = |_, value: i64| Ok(value.max(0) as usize);
    /// An increment in level 2.
    Step -> i64 = |name, value| match value {
        0 => Err(Fault { name, value, rule: Rule::NotZero }),
        _ => Ok(value),
    };
}

#[inline(always)]
pub fn at_least(name: &'static str, value: i64, least: usize) -> Checked<usize> {
    match usize::try_from(value) {
        Ok(value) if value >= least => Ok(value),
        _ => Err(Fault { name, value, rule: Rule::AtLeast(least) }),
    }
}

/// Whether the letter of a transposition exchanges rows and columns.
#[inline(always)]
pub fn transposes(trans: u8) -> bool {
    matches!(trans, b'T' | b'C')
}

/// Whether the letter of a transposition conjugates.
#[inline(always)]
pub fn conjugates(trans: u8) -> bool {
    matches!(trans, b'C' | b'R')
}

/// An option: a letter in Fortran and a number in CBLAS. The body gets the upper-case letter.
pub trait Choice {
    /// In the order of CBLAS's numbers.
    const LETTERS: &'static str;
    const FIRST_NUMBER: c_int;
    const VALID: &'static str = Self::LETTERS;
    /// Whether OpenBLAS also takes `R` here, which conjugates without transposing.
    const MAY_CONJUGATE: bool = false;

    #[inline(always)]
    fn letter(cblas: bool, raw: c_int) -> Option<u8> {
        let numbered = Self::LETTERS.as_bytes().get(raw.wrapping_sub(Self::FIRST_NUMBER) as usize);
        let letter = match cblas {
            true if Self::VALID.len() == Self::LETTERS.len() => return numbered.copied(),
            true => *numbered?,
            false => (raw as u8).to_ascii_uppercase(),
        };
        Self::VALID.bytes().any(|valid| valid == letter).then_some(letter)
    }

    #[inline(always)]
    fn decode(cblas: bool, name: &'static str, raw: c_int) -> Checked<u8> {
        let rule =
            Rule::OneOf { valid: Self::VALID, all: Self::LETTERS, first: Self::FIRST_NUMBER };
        let is_extension = || Self::MAY_CONJUGATE && leniency::is_conj_no_trans(cblas, raw);
        let letter = Self::letter(cblas, raw).or_else(|| is_extension().then_some(b'R'));
        letter.ok_or(Fault { name, value: raw.into(), rule })
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $kind:ident $(<$type:ident>)?: $letters:literal $first:literal $(, $constant:ident: $of:ty = $value:expr)*;)*) => {$(
        $(#[$doc])*
        pub struct $kind$(<$type>(PhantomData<$type>))?;

        impl$(<$type: Scalar>)? Choice for $kind$(<$type>)? {
            const LETTERS: &'static str = $letters;
            const FIRST_NUMBER: c_int = $first;
            $(const $constant: $of = $value;)*
        }
    )*};
}
choices! {
    Layout: "RC" 101;
    Trans: "NTC" 111, MAY_CONJUGATE: bool = true;
    /// `R` conjugates without transposing.
    TransOrConj: "NTCR" 111;
    /// For a symmetric result.
    TransPlain<T>: "NTC" 111, VALID: &'static str = if T::IS_COMPLEX { "NT" } else { "NTC" },
        MAY_CONJUGATE: bool = !T::IS_COMPLEX;
    /// For a Hermitian result, or a unitary matrix.
    TransAdjoint<T>: "NTC" 111, VALID: &'static str = if T::IS_COMPLEX { "NC" } else { "NT" };
    Uplo: "UL" 121;
    Diag: "NU" 131;
    Side: "LR" 141;
    /// LAPACK's own options have no numbers.
    EigenJob: "NV" 0;
    Range: "AVI" 0;
    SvdJob: "ASON" 0;
    Balancing: "NPSB" 0;
    Sense: "NEVB" 0;
    Sort: "NS" 0;
    /// `1` and `O` are one norm.
    ConditionNorm: "1OI" 0;
    AnyNorm: "1OIMFE" 0;
    /// For a matrix in Schur form.
    TransSchur<T>: "NTC" 0, VALID: &'static str = if T::IS_COMPLEX { "NC" } else { "NTC" };
}

impl<C: Choice> Argument for C {
    type Checked = u8;
}

impl<C: Choice> Kind for C {
    type Fortran<I: Integer> = *const c_char;
    type Cblas<I: Integer> = c_int;
    type Plain = c_int;

    #[inline(always)]
    unsafe fn from_fortran<I: Integer>(raw: *const c_char) -> c_int {
        // SAFETY: the trait's rule.
        unsafe { *raw }.into()
    }
    #[inline(always)]
    unsafe fn from_cblas<I: Integer>(raw: c_int) -> c_int {
        raw
    }
    #[inline(always)]
    fn check(call: &mut Call, name: &'static str, raw: c_int) -> Checked<u8> {
        C::decode(call.abi.cblas, name, raw)
    }
    fn logged(abi: Abi, raw: c_int) -> Value<'static> {
        const LETTERS: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
        // Only calls that were accepted are logged, so any other number is OpenBLAS's.
        let letter = if abi.cblas {
            C::letter(true, raw).unwrap_or(b'R')
        } else {
            (raw as u8).to_ascii_uppercase()
        };
        LETTERS.find(char::from(letter)).map_or("?", |at| &LETTERS[at..=at]).into()
    }
}

/// An option that the reference does not check, since any letter but these two means a third thing.
pub struct UploOrOther;

impl Choice for UploOrOther {
    const LETTERS: &'static str = "ULA";
    const FIRST_NUMBER: c_int = 0;

    fn letter(cblas: bool, raw: c_int) -> Option<u8> {
        Uplo::letter(cblas, raw).or(Some(b'A'))
    }
}

/// A scalar. CBLAS passes a real one by value and a complex one by address.
pub struct Number<T>(PhantomData<T>);

impl<T> Argument for Number<T> {
    type Checked = T;
}

macro_rules! numbers {
    ($($type:ty: $cblas:ty, $read:expr;)*) => {$(
        impl Kind for Number<$type> {
            type Fortran<I: Integer> = *const $type;
            type Cblas<I: Integer> = $cblas;
            type Plain = $type;

            #[inline(always)]
            unsafe fn from_fortran<I: Integer>(raw: *const $type) -> $type {
                // SAFETY: the trait's rule.
                unsafe { *raw }
            }
            #[inline(always)]
            #[allow(unused_unsafe, reason = "only complex types read through a pointer")]
            unsafe fn from_cblas<I: Integer>(raw: $cblas) -> $type {
                // SAFETY: the trait's rule.
                unsafe { $read(raw) }
            }
            #[inline(always)]
            fn check(_: &mut Call, _: &'static str, value: $type) -> Checked<$type> {
                Ok(value)
            }
            fn logged(_: Abi, value: $type) -> Value<'static> {
                value.value()
            }
        }
    )*};
}
numbers! {
    f32: f32, std::convert::identity;
    f64: f64, std::convert::identity;
    Complex<f32>: *const Complex<f32>, std::ptr::read;
    Complex<f64>: *const Complex<f64>, std::ptr::read;
}

/// A scalar that only some options read, so that C programs may pass null for it. It then counts as zero.
pub struct Optional<K>(PhantomData<K>);

impl<K: Argument> Argument for Optional<K> {
    type Checked = K::Checked;
}

impl<K: Kind<Plain: Default>> Kind for Optional<K> {
    type Fortran<I: Integer> = *const ();
    type Cblas<I: Integer> = K::Cblas<I>;
    type Plain = K::Plain;

    #[inline(always)]
    unsafe fn from_fortran<I: Integer>(raw: *const ()) -> K::Plain {
        if raw.is_null() {
            K::Plain::default()
        } else {
            // SAFETY: the trait's rule. Fortran passes every kind as an address.
            unsafe { K::from_fortran::<I>(std::mem::transmute_copy(&raw)) }
        }
    }
    unsafe fn from_cblas<I: Integer>(raw: K::Cblas<I>) -> K::Plain {
        // SAFETY: passed on.
        unsafe { K::from_cblas::<I>(raw) }
    }
    fn check(call: &mut Call, name: &'static str, plain: K::Plain) -> Checked<K::Checked> {
        K::check(call, name, plain)
    }
    fn logged(abi: Abi, plain: K::Plain) -> Value<'static> {
        K::logged(abi, plain)
    }
}

/// The address of elements. `Array<()>` is for integers or options, whose type depends on the name.
pub struct Array<T>(PhantomData<T>);

impl<T> Argument for Array<T> {
    type Checked = *mut T;
}

impl<T> Kind for Array<T> {
    type Fortran<I: Integer> = *mut T;
    type Cblas<I: Integer> = *mut T;
    type Plain = *mut T;

    #[inline(always)]
    unsafe fn from_fortran<I: Integer>(raw: *mut T) -> *mut T {
        raw
    }
    #[inline(always)]
    unsafe fn from_cblas<I: Integer>(raw: *mut T) -> *mut T {
        raw
    }
    #[inline(always)]
    fn check(call: &mut Call, name: &'static str, start: *mut T) -> Checked<*mut T> {
        if start.is_null() {
            call.first_null.get_or_insert(name);
            *call.nulls.get_mut() += 1;
        }
        Ok(start)
    }
    fn logged(_: Abi, start: *mut T) -> Value<'static> {
        Value::Address(start.expose_provenance())
    }
    #[inline(always)]
    fn is_null(start: *mut T) -> bool {
        start.is_null()
    }
}

/// A working array that vitrum has no use for. It may be null.
pub struct Unused;

impl Argument for Unused {
    type Checked = ();
}

impl Kind for Unused {
    type Fortran<I: Integer> = *mut ();
    type Cblas<I: Integer> = *mut ();
    type Plain = *mut ();

    unsafe fn from_fortran<I: Integer>(raw: *mut ()) -> *mut () {
        raw
    }
    unsafe fn from_cblas<I: Integer>(raw: *mut ()) -> *mut () {
        raw
    }
    fn check(_: &mut Call, _: &'static str, _: *mut ()) -> Checked {
        Ok(())
    }
    fn logged(_: Abi, start: *mut ()) -> Value<'static> {
        Value::Address(start.addr())
    }
}

/// What stands for a working array, or its length, that LAPACKE's caller does not pass.
pub trait Absent {
    const VALUE: Self;
}

impl Absent for i64 {
    const VALUE: Self = 0;
}

impl<T> Absent for *mut T {
    const VALUE: Self = std::ptr::dangling_mut();
}

/// What a routine gives back.
pub trait Returned: Copy {
    type Fortran<I: Integer>;
    type Cblas;
    /// Whether it has LAPACKE's names too.
    const IS_LAPACK: bool = false;

    fn to_fortran<I: Integer>(self) -> Self::Fortran<I>;
    fn to_cblas(self) -> Self::Cblas;
    /// The result of a call that was refused for the argument at `position`.
    fn refused(position: usize) -> Self;
    /// LAPACK's `info`, for the log.
    fn info(self) -> Option<i64> {
        None
    }
}

macro_rules! returned_as_is {
    ($($type:ty),*) => {$(
        impl Returned for $type {
            type Fortran<I: Integer> = Self;
            type Cblas = Self;

            fn to_fortran<I: Integer>(self) -> Self {
                self
            }
            fn to_cblas(self) -> Self {
                self
            }
            fn refused(_: usize) -> Self {
                Self::default()
            }
        }
    )*};
}
returned_as_is!((), f32, f64, Complex<f32>, Complex<f64>);

/// A place in a vector, if there is one. Fortran counts from 1 and CBLAS from 0.
impl Returned for Option<usize> {
    type Fortran<I: Integer> = I;
    type Cblas = usize;

    fn to_fortran<I: Integer>(self) -> I {
        I::narrow(self.map_or(0, |index| index as i64 + 1))
    }
    fn to_cblas(self) -> usize {
        self.unwrap_or(0)
    }
    fn refused(_: usize) -> Self {
        None
    }
}

/// LAPACK's last argument.
#[derive(Clone, Copy)]
pub struct Info(pub i64);

impl Returned for Info {
    type Fortran<I: Integer> = I;
    type Cblas = ();
    const IS_LAPACK: bool = true;

    fn to_fortran<I: Integer>(self) -> I {
        I::narrow(self.0)
    }
    fn to_cblas(self) {}
    fn refused(position: usize) -> Self {
        Self(-(position as i64))
    }
    fn info(self) -> Option<i64> {
        Some(self.0)
    }
}

/// What a routine's LAPACKE names return.
pub trait Lapacke {
    type Value<I: Integer>;

    fn value<I: Integer>(self) -> Self::Value<I>;
}

impl Lapacke for Info {
    type Value<I: Integer> = I;

    fn value<I: Integer>(self) -> I {
        I::narrow(self.0)
    }
}

/// The `info` of a routine that has one only in LAPACKE.
#[derive(Clone, Copy)]
pub struct Unreported(pub Info);

impl Returned for Unreported {
    type Fortran<I: Integer> = ();
    type Cblas = ();
    const IS_LAPACK: bool = true;

    fn to_fortran<I: Integer>(self) {}
    fn to_cblas(self) {}
    fn refused(position: usize) -> Self {
        Self(Info::refused(position))
    }
}

impl Lapacke for Unreported {
    type Value<I: Integer> = I;

    fn value<I: Integer>(self) -> I {
        self.0.value()
    }
}

/// A norm. As in LAPACKE, a refused call gives the argument's negated position.
#[derive(Clone, Copy)]
pub struct Measured<R>(pub R);

impl<R: Real> Returned for Measured<R> {
    type Fortran<I: Integer> = R;
    type Cblas = ();
    const IS_LAPACK: bool = true;

    fn to_fortran<I: Integer>(self) -> R {
        self.0
    }
    fn to_cblas(self) {}
    fn refused(position: usize) -> Self {
        Self(real(-(position as f64)))
    }
}

impl<R: Real> Lapacke for Measured<R> {
    type Value<I: Integer> = R;

    fn value<I: Integer>(self) -> R {
        self.0
    }
}
