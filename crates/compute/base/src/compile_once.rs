//! Generic functions that are compiled once, in the crate that has them.

/// Exports generic functions of `T` so that they are compiled here, once for each of the four types,
/// and not again in every crate that calls them.
///
/// It declares a trait that those types have. Each `fn name(arguments) = path;` then becomes a public
/// `name<T: Trait>`, which calls this crate's copy of `path::<T>`.
///
/// The complex types take more than half of the time, and most programs use neither. So without the
/// feature `precompiled-complex` their functions are compiled only in a crate that calls them.
#[macro_export]
macro_rules! compile_once {
    ($(#[$doc:meta])* trait $trait:ident: $bound:path; $($functions:tt)*) => {
        $(#[$doc])*
        pub trait $trait: $bound {
            /// The copies are on a type of their own, so that the bound brings no names into reach.
            #[doc(hidden)]
            type Compiled: Functions<Self>;
        }
        #[doc(hidden)]
        pub struct Compiled;

        $crate::compile_once!(@export $trait $($functions)*);
        $crate::compile_once!(@compile #[inline(never)] $trait f32, $($functions)*);
        $crate::compile_once!(@compile #[inline(never)] $trait f64, $($functions)*);
        $crate::compile_complex!($trait $crate::Complex<f32>, $($functions)*);
        $crate::compile_complex!($trait $crate::Complex<f64>, $($functions)*);
    };
    (@export $trait:ident $($(#[$doc:meta])* $visibility:vis fn $name:ident
        ($($arg:ident: $type:ty),* $(,)?) $(-> $output:ty)? = $body:path;)*) => {
        #[doc(hidden)]
        pub trait Functions<T: $crate::Scalar> {
            $(fn $name($($arg: $type),*) $(-> $output)?;)*
        }
        $(
            $(#[$doc])*
            #[inline(always)]
            $visibility fn $name<T: $trait>($($arg: $type),*) $(-> $output)? {
                <T as $trait>::Compiled::$name($($arg),*)
            }
        )*
    };
    (@compile #[$inline:meta] $trait:ident $scalar:ty, $($(#[$doc:meta])* $visibility:vis fn $name:ident
        ($($arg:ident: $type:ty),* $(,)?) $(-> $output:ty)? = $body:path;)*) => {
        const _: () = {
            type T = $scalar;
            impl $trait for T {
                type Compiled = Compiled;
            }
            impl Functions<T> for Compiled {
                $(
                    #[$inline]
                    fn $name($($arg: $type),*) $(-> $output)? {
                        $body($($arg),*)
                    }
                )*
            }
        };
    };
}

#[cfg(feature = "precompiled-complex")]
#[doc(hidden)]
#[macro_export]
macro_rules! compile_complex {
    ($($rest:tt)*) => { $crate::compile_once!(@compile #[inline(never)] $($rest)*); };
}

/// An `inline` function gets no code until it is called.
#[cfg(not(feature = "precompiled-complex"))]
#[doc(hidden)]
#[macro_export]
macro_rules! compile_complex {
    ($($rest:tt)*) => { $crate::compile_once!(@compile #[inline] $($rest)*); };
}
