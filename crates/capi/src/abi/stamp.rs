//! Stamps out a routine's exported names from its signature.
//!
//! `scipy_` is the prefix of the OpenBLAS in pip's NumPy (64-bit) and SciPy (32-bit). The 64-bit
//! suffixes are OpenBLAS's (`64_`), and the reference BLAS's and oneMKL's (`_64`). A plain
//! name, which has neither, takes the integers of the library that it stands in for.

/// `routines! { Signature(argument: Kind, ...) { body [faces] {"name": Type, ...} -> Returned; ... } }`
///
/// A signature becomes a struct of the checked arguments, which each of its bodies takes. In it, `T`
/// is the routine's type. A body may be followed by `, inline(always)` if its calls can take only a few
/// nanoseconds. Each name then gets its own copy of the way in, so the body should be small and inlined too.
macro_rules! routines {
    ($($signature:ident $args:tt {
        $($body:path $(, inline($inline:ident))? [$($face:ident)*] $names:tt $(-> $returned:ty)?;)*
    })*) => {$(
        routines!(@struct $signature $args);
        $(routines!(@types $signature $body, ($($inline)?) [$($face)*] $names $args ($($returned)?));)*
    )*};
    (@struct $signature:ident ($($arg:ident: $kind:ty),*)) => {
        struct $signature<T: vitrum_base::Scalar> {
            $($arg: <$kind as Argument>::Checked,)*
        }
    };
    (@types $signature:ident $body:path, $inline:tt $faces:tt {$($name:literal: $type:ty),*}
     $args:tt $returned:tt) => {$(
        const _: () = {
            use crate::abi::{Abi, Quiet, Routine, enter};
            type T = $type;
            #[allow(unused_parens, reason = "with nothing between them they are the unit type")]
            type Output = $returned;
            routines!(@shared $signature $body, $inline $name $args);
            routines!(@faces $faces $name $args);
        };
    )*};
    (@shared $signature:ident $body:path, $inline:tt $name:literal ($($arg:ident: $kind:ty),*)) => {
        static ROUTINE: Routine = Routine::new($name, &[$(stringify!($arg)),*]);

        #[inline(always)]
        #[allow(clippy::too_many_arguments, reason = "the standard's signature")]
        unsafe fn checked(call: &mut Call, $($arg: <$kind as Kind>::Plain),*) -> Checked<Output> {
            $(let $arg = <$kind>::check(call, stringify!($arg), $arg)?;)*
            // SAFETY: the caller follows the standard.
            unsafe { $body(call, $signature::<T> { $($arg),* }) }
        }

        routines!(@entry $inline ($($arg: $kind),*));

        /// `catch_unwind` is inlined only into a lone caller, so each copy of this has a `Name` of its own.
        #[inline(always)]
        #[allow(clippy::too_many_arguments, reason = "the standard's signature")]
        unsafe fn way_in<Name>(_: Name, abi: Abi, $($arg: <$kind as Kind>::Plain),*) -> Output {
            let has_null = false $(|| <$kind>::is_null($arg))*;
            // SAFETY: passed on.
            unsafe {
                match if has_null { None } else { Quiet::new(abi) } {
                    Some(quiet) => quiet.enter(&ROUTINE, abi, #[inline(always)] |call| checked(call, $($arg),*)),
                    None => watched(abi, $($arg),*),
                }
            }
        }

        #[cold]
        #[inline(never)]
        #[allow(clippy::too_many_arguments, reason = "the standard's signature")]
        unsafe fn watched(abi: Abi, $($arg: <$kind as Kind>::Plain),*) -> Output {
            enter(
                &ROUTINE,
                abi,
                // SAFETY: passed on.
                |call| unsafe { checked(call, $($arg),*) },
                || [Routine::SPARE, $((stringify!($arg), <$kind>::logged(abi, $arg)),)* Routine::SPARE],
            )
        }
    };
    (@entry (always) $args:tt) => { use way_in as entry; };
    (@entry () ($($arg:ident: $kind:ty),*)) => {
        #[inline(always)]
        #[allow(clippy::too_many_arguments, reason = "the standard's signature")]
        unsafe fn entry<Name>(_: Name, abi: Abi, $($arg: <$kind as Kind>::Plain),*) -> Output {
            #[inline(never)]
            unsafe fn for_all_names(abi: Abi, $($arg: <$kind as Kind>::Plain),*) -> Output {
                // SAFETY: passed on.
                unsafe { way_in((), abi, $($arg),*) }
            }
            // SAFETY: passed on.
            unsafe { for_all_names(abi, $($arg),*) }
        }
    };
    (@faces [$($face:ident)*] $name:literal $args:tt) => { $(face!($face $name $args);)* };
}

/// One way to call a routine, under each of its names.
macro_rules! face {
    (fortran $name:literal $args:tt) => { face!(@fortran returning, $name $args); };
    (lapack $name:literal $args:tt) => {
        face!(@fortran storing, $name $args);
        face!(lapacke $name $args);
    };
    (lapacke $name:literal ($($arg:ident: $kind:ty),*)) => {
        export!(lapacke returning, plain, concat!("LAPACKE_", $name, "_work"), false [$($arg: $kind,)*] [] [$($arg)*]);
        high_level!([$name $($arg)*] [] [] $($arg $arg: $kind,)*);
    };
    (cblas $name:literal $args:tt) => { face!(@cblas returning, $name, () $args); };
    (cblas_layout $name:literal $args:tt) => { face!(@cblas returning, $name, (layout) $args); };
    // C could not return a complex number when CBLAS was defined.
    (cblas_sub $name:literal $args:tt) => { face!(@cblas storing, concat!($name, "_sub"), () $args); };
    // The reference CBLAS's Fortran helpers, which its library exports.
    (sub $name:literal $args:tt) => { export!(fortran storing, plain, concat!($name, "sub_"), $args); };

    (@fortran $how:ident, $name:literal $args:tt) => {
        export!(fortran $how, plain, concat!($name, "_"), $args);
        export!(fortran $how, i32, concat!("scipy_", $name, "_"), $args);
        export!(fortran $how, i64, concat!($name, "_64_"), $args);
        export!(fortran $how, i64, concat!("scipy_", $name, "_64_"), $args);
    };
    (@cblas $how:ident, $name:expr, $layout:tt $args:tt) => {
        export!(cblas $how, plain, concat!("cblas_", $name), $layout $args);
        export!(cblas $how, i32, concat!("scipy_cblas_", $name), $layout $args);
        export!(cblas $how, i64, concat!("cblas_", $name, "64_"), $layout $args);
        export!(cblas $how, i64, concat!("cblas_", $name, "_64"), $layout $args);
        export!(cblas $how, i64, concat!("scipy_cblas_", $name, "64_"), $layout $args);
    };
}

/// Sorts a routine's arguments into those that LAPACKE's plain name takes, and its working arrays.
macro_rules! high_level {
    ([$name:literal $($all:ident)*] $kept:tt $spare:tt) => {
        export!(lapacke returning, plain, concat!("LAPACKE_", $name), true $kept $spare [$($all)*]);
    };
    ($head:tt $kept:tt $spare:tt work $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt rwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt iwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt bwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt lwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt lrwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt $spare:tt liwork $($rest:tt)*) => { high_level!($head $kept $spare @ $($rest)*); };
    ($head:tt $kept:tt [$($spare:ident)*] @ $arg:ident: $kind:ty, $($rest:tt)*) => {
        high_level!($head $kept [$($spare)* $arg] $($rest)*);
    };
    ($head:tt [$($kept:tt)*] $spare:tt $_:ident $arg:ident: $kind:ty, $($rest:tt)*) => {
        high_level!($head [$($kept)* $arg: $kind,] $spare $($rest)*);
    };
}

/// One exported function. It has the safety rules of the standard routine that it names.
///
/// What may unwind through it is the program's own: a cancellation, or an exception from `xerbla`.
macro_rules! export {
    // It is declared with the wider integers, whose registers and words hold either.
    ($interface:ident $how:ident, plain, $($rest:tt)*) => {
        #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
        export!(@$interface $how, i64, !crate::abi::width::is_wide(), $($rest)*);
        #[cfg(not(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64"))))]
        export!(@$interface $how, i32, false, $($rest)*);
    };
    ($interface:ident $how:ident, $int:ty, $($rest:tt)*) => {
        export!(@$interface $how, $int, false, $($rest)*);
    };
    (@fortran returning, $int:ty, $is_narrowed:expr, $symbol:expr, ($($arg:ident: $kind:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn export(
                $($arg: <$kind as Kind>::Fortran<$int>),*
            ) -> <Output as Returned>::Fortran<$int> {
                call_entry!(from_fortran, $int, $is_narrowed, (false, None), $($arg: $kind),*)
                    .to_fortran::<$int>()
            }
        };
    };
    (@fortran storing, $int:ty, $is_narrowed:expr, $symbol:expr, ($($arg:ident: $kind:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn export(
                $($arg: <$kind as Kind>::Fortran<$int>,)*
                result: *mut <Output as Returned>::Fortran<$int>,
            ) {
                let is_narrowed = $is_narrowed;
                let output = call_entry!(from_fortran, $int, is_narrowed, (false, None), $($arg: $kind),*);
                // SAFETY: passed on.
                unsafe {
                    match is_narrowed {
                        true => result.cast::<<Output as Returned>::Fortran<i32>>().write(output.to_fortran::<i32>()),
                        false => result.write(output.to_fortran::<$int>()),
                    }
                }
            }
        };
    };
    (@cblas returning, $int:ty, $is_narrowed:expr, $symbol:expr,
     ($($layout:ident)?) ($($arg:ident: $kind:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn export(
                $($layout: std::ffi::c_int,)?
                $($arg: <$kind as Kind>::Cblas<$int>),*
            ) -> <Output as Returned>::Cblas {
                let layout = None$(.or(Some($layout)))?;
                call_entry!(from_cblas, $int, $is_narrowed, (true, layout), $($arg: $kind),*).to_cblas()
            }
        };
    };
    // Its scalars come by value as CBLAS's do, but its options are Fortran's letters.
    (@lapacke returning, $int:ty, $is_narrowed:expr, $symbol:expr,
     $is_high_level:literal [$($arg:ident: $kind:ty,)*] [$($spare:ident)*] [$($all:ident)*]) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn export(
                layout: std::ffi::c_int,
                $($arg: <$kind as Kind>::Cblas<$int>),*
            ) -> <Output as Lapacke>::Value<$int> {
                $(let $spare = Absent::VALUE;)*
                // SAFETY: that of the exported function.
                unsafe {
                    let (abi, $($arg,)*) = match $is_narrowed {
                        true => (Abi::new::<i32>(false, Some(layout)), $(<$kind>::from_cblas::<i32>(crate::abi::narrowed($arg)),)*),
                        false => (Abi::new::<$int>(false, Some(layout)), $(<$kind>::from_cblas::<$int>($arg),)*),
                    };
                    entry(export, abi.high_level($is_high_level), $($all),*).value::<$int>()
                }
            }
        };
    };
    (@cblas storing, $int:ty, $is_narrowed:expr, $symbol:expr, () ($($arg:ident: $kind:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C-unwind" fn export(
                $($arg: <$kind as Kind>::Cblas<$int>,)*
                result: *mut Output,
            ) {
                let output = call_entry!(from_cblas, $int, $is_narrowed, (true, None), $($arg: $kind),*);
                // SAFETY: passed on.
                unsafe { result.write(output) }
            }
        };
    };
}

/// Decodes an exported function's arguments, and calls the routine.
macro_rules! call_entry {
    ($decode:ident, $int:ty, $is_narrowed:expr, $form:tt, $($arg:ident: $kind:ty),*) => {
        // SAFETY: that of the exported function.
        unsafe {
            let (abi, $($arg,)*) = match $is_narrowed {
                true => (Abi::new::<i32> $form, $(<$kind>::$decode::<i32>(crate::abi::narrowed($arg)),)*),
                false => (Abi::new::<$int> $form, $(<$kind>::$decode::<$int>($arg),)*),
            };
            entry(export, abi, $($arg),*)
        }
    };
}
