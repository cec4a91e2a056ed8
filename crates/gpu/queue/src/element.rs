//! The types that buffers hold.

use std::fmt;

use vitrum_service::log::Value;

use crate::{Complex, bf16, f16};

/// A Rust type that buffers can hold. It cannot be implemented for other types.
pub trait Element: sealed::Plain + Copy + Default + Send + Sync + 'static {
    /// Its run-time name.
    const TYPE: DataType;
}

mod sealed {
    /// It has no padding, and any bits are a value.
    pub trait Plain {}
}

macro_rules! data_types {
    ($($variant:ident $name:literal $rust:ty: $logged:expr),*) => {
        /// The type of a buffer's elements. `C32` and `C64` are pairs of `f32` and of `f64`.
        ///
        /// This is all that a device can store. `vitrum::matmul::DataType` is the fewer types that
        /// the CPU's matmul computes on, under oneDNN's names.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum DataType {
            $(#[doc = concat!("`", stringify!($rust), "`")] $variant,)*
        }

        impl DataType {
            /// The bytes in one element.
            pub const fn bytes(self) -> usize {
                match self { $(Self::$variant => size_of::<$rust>(),)* }
            }

            /// The name in logs and messages, such as `f32`.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// How the log shows the element with these bytes.
            pub(crate) fn logged(self, bytes: &[u8]) -> Value<'static> {
                fn read<T: Element>(bytes: &[u8], show: fn(T) -> Value<'static>) -> Value<'static> {
                    let mut value = [T::default()];
                    bytes_of_mut(&mut value).copy_from_slice(bytes);
                    show(value[0])
                }
                match self { $(Self::$variant => read::<$rust>(bytes, $logged),)* }
            }
        }

        $(
            impl sealed::Plain for $rust {}
            impl Element for $rust {
                const TYPE: DataType = DataType::$variant;
            }
        )*
    };
}
data_types!(
    F16 "f16" f16: |it| it.to_f32().into(),
    Bf16 "bf16" bf16: |it| it.to_f32().into(),
    F32 "f32" f32: Value::F32,
    F64 "f64" f64: Value::F64,
    C32 "c32" Complex<f32>: |it| Value::C32(it.re, it.im),
    C64 "c64" Complex<f64>: |it| Value::C64(it.re, it.im),
    I8 "i8" i8: |it| Value::Int(it.into()),
    I16 "i16" i16: |it| Value::Int(it.into()),
    I32 "i32" i32: |it| Value::Int(it.into()),
    I64 "i64" i64: Value::Int,
    U8 "u8" u8: |it| Value::Int(it.into()),
    U16 "u16" u16: |it| Value::Int(it.into()),
    U32 "u32" u32: |it| Value::Int(it.into()),
    U64 "u64" u64: |it| Value::Int(it.cast_signed())
);

impl DataType {
    /// Whether arithmetic on it is in double precision.
    pub(crate) fn is_double(self) -> bool {
        matches!(self, Self::F64 | Self::C64)
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

pub(crate) fn bytes_of<T: Element>(values: &[T]) -> &[u8] {
    // SAFETY: an element has no padding.
    unsafe { std::slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) }
}

pub(crate) fn bytes_of_mut<T: Element>(values: &mut [T]) -> &mut [u8] {
    // SAFETY: an element has no padding, and any bits are a value.
    unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) }
}
