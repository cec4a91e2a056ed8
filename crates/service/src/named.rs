//! Enums whose members have names in logs and settings.

/// Declares an enum with a name after each variant, and gives it `name` and `NAMES`.
macro_rules! named {
    (
        $(#[$attribute:meta])* $visibility:vis enum $enum:ident {
            $($(#[$own:meta])* $variant:ident $(= $value:literal)? => $name:literal,)*
        }
    ) => {
        $(#[$attribute])*
        $visibility enum $enum {
            $($(#[$own])* $variant $(= $value)?,)*
        }

        impl $enum {
            /// In the order of the variants.
            #[allow(dead_code, reason = "some enums are never read from text")]
            pub(crate) const NAMES: &[(&str, Self)] = &[$(($name, Self::$variant)),*];

            /// The lower-case name used in logs, messages and settings.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}
pub(crate) use named;
