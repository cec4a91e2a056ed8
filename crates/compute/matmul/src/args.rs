//! The data and the quantization of one execution.

use std::marker::PhantomData;

use vitrum_service::{Result, require};

use crate::engine::Finish;
use crate::{DataType, Description, PackedWeights, Tensor, bf16, f16};

/// A type that tensors can hold.
pub trait Element: Copy + sealed::Sealed {
    /// Its name at run time.
    const TYPE: DataType;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! elements {
    ($($type:ty => $name:ident),*) => {$(
        impl sealed::Sealed for $type {}
        impl Element for $type {
            const TYPE: DataType = DataType::$name;
        }
    )*};
}
elements!(f32 => F32, bf16 => Bf16, f16 => F16, i32 => S32, i8 => S8, u8 => U8);

/// Elements whose type is known at run time.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Data {
    pub data_type: DataType,
    pub start: *const u8,
    pub len: usize,
}

impl Data {
    pub fn of<T: Element>(elements: *const [T]) -> Self {
        Self { data_type: T::TYPE, start: elements.cast(), len: elements.len() }
    }

    pub fn check(self, name: &str, tensor: &Tensor) -> Result<()> {
        let (given, wanted) = (self.data_type.name(), tensor.data_type.name());
        require!(given == wanted, "{name} holds {given}, but was described as {wanted}");
        let (len, span) = (self.len, tensor.span());
        require!(len >= span, "{name} has {len} elements, but needs {span}");
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Stored<'a> {
    Plain(Data),
    Packed(&'a PackedWeights),
}

/// Weights for one execution: a slice, or [`PackedWeights`].
#[derive(Clone, Copy, Debug)]
pub struct Weights<'a>(pub(crate) Stored<'a>);

impl<'a, T: Element> From<&'a [T]> for Weights<'a> {
    fn from(elements: &'a [T]) -> Self {
        Self(Stored::Plain(Data::of(elements)))
    }
}

impl<'a, T: Element> From<&'a Vec<T>> for Weights<'a> {
    fn from(elements: &'a Vec<T>) -> Self {
        elements[..].into()
    }
}

impl<'a, T: Element, const LEN: usize> From<&'a [T; LEN]> for Weights<'a> {
    fn from(elements: &'a [T; LEN]) -> Self {
        elements[..].into()
    }
}

impl<'a> From<&'a PackedWeights> for Weights<'a> {
    fn from(packed: &'a PackedWeights) -> Self {
        Self(Stored::Packed(packed))
    }
}

/// What one execution works on. Each element of the result is
///
/// ```text
/// sum = Σ (src - src_zero_point) * (weights - weights_zero_point)
/// dst = post_ops(sum * src_scale * weights_scale + bias) / dst_scale + dst_zero_point
/// ```
///
/// Sums of bytes are exact, and wrap at the limits of `i32`. The rest is done in `f32`. The result
/// is rounded to nearest, ties to even, and an integer one saturates.
#[derive(Debug)]
pub struct Args<'a> {
    pub(crate) src: Data,
    pub(crate) weights: Stored<'a>,
    pub(crate) dst: Data,
    pub(crate) bias: Option<Data>,
    pub(crate) src_scale: Option<f32>,
    pub(crate) weights_scales: Option<&'a [f32]>,
    pub(crate) dst_scale: Option<f32>,
    pub(crate) zero_points: [i32; 3],
    output: PhantomData<&'a mut ()>,
}

impl<'a> Args<'a> {
    /// The operands, with no bias, scale or zero point.
    pub fn new<S: Element, D: Element>(
        src: &'a [S],
        weights: impl Into<Weights<'a>>,
        dst: &'a mut [D],
    ) -> Self {
        Self::of(Data::of(src), weights.into().0, Data::of(std::ptr::from_mut(dst)))
    }

    pub(crate) fn of(src: Data, weights: Stored<'a>, dst: Data) -> Self {
        Self {
            src,
            weights,
            dst,
            bias: None,
            src_scale: None,
            weights_scales: None,
            dst_scale: None,
            zero_points: [0; 3],
            output: PhantomData,
        }
    }

    /// Sets the bias, which has an element for each column.
    #[must_use]
    pub fn bias<B: Element>(self, bias: &'a [B]) -> Self {
        Self { bias: Some(Data::of(bias)), ..self }
    }

    /// Sets the source's scale.
    #[must_use]
    pub fn src_scale(self, scale: f32) -> Self {
        Self { src_scale: Some(scale), ..self }
    }

    /// Sets the weights' scales: one for all, or one for each column.
    #[must_use]
    pub fn weights_scales(self, scales: &'a [f32]) -> Self {
        Self { weights_scales: Some(scales), ..self }
    }

    /// Sets the destination's scale, by whose reciprocal the result is multiplied.
    #[must_use]
    pub fn dst_scale(self, scale: f32) -> Self {
        Self { dst_scale: Some(scale), ..self }
    }

    /// Sets the zero points. Those of the inputs must be 0 unless the inputs are bytes.
    #[must_use]
    pub fn zero_points(self, src: i32, weights: i32, dst: i32) -> Self {
        Self { zero_points: [src, weights, dst], ..self }
    }

    /// Checks all but packed weights.
    pub(crate) fn check(&self, description: &'a Description) -> Result<Finish<'a>> {
        self.src.check("src", &description.src)?;
        self.dst.check("dst", &description.dst)?;
        if let Stored::Plain(weights) = self.weights {
            weights.check("weights", &description.weights)?;
        }
        let (n, scales) = (description.dst.axis(0).0, self.weights_scales.unwrap_or(&[1.0]));
        let len = self.bias.map_or(n, |bias| bias.len);
        require!(len == n, "bias has {len} elements, but must have {n}");
        let (len, dst_scale) = (scales.len(), self.dst_scale.unwrap_or(1.0));
        require!(len == 1 || len == n, "weights_scales has {len} elements, but must have 1 or {n}");
        require!(
            dst_scale.is_normal(),
            "dst_scale is {dst_scale}, but must be a normal number other than 0"
        );
        let zero_points @ [src, weights, _] = self.zero_points;
        require!(
            description.is_integer() || (src, weights) == (0, 0),
            "the inputs' zero points are {src} and {weights}, but must be 0 for floating-point inputs"
        );
        Ok(Finish {
            zero_points,
            src_scale: self.src_scale.unwrap_or(1.0),
            weights_scales: scales,
            bias: self.bias.map(|bias| (bias.data_type, bias.start)),
            post_ops: &description.post_ops,
            dst_scale,
        })
    }
}
