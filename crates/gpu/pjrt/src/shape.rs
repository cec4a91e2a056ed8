//! An array's element type and dimensions.

use std::ffi::c_int;

use vitrum_gpu::DataType;
use vitrum_service::{Error, Result, Status, require};

#[derive(Clone)]
pub struct Shape {
    /// A `PJRT_Buffer_Type`.
    pub element_type: c_int,
    pub stored_as: DataType,
    pub dims: Vec<i64>,
    /// The dimensions, from the one that varies fastest on a device: the last.
    pub minor_to_major: Vec<i64>,
    pub bytes: usize,
}

/// What holds a `PJRT_Buffer_Type`. Hosts pass each type of under 8 bits as a byte, and so it stays.
fn stored_as(element_type: c_int) -> Result<DataType> {
    use DataType::*;
    const FROM_S8: [DataType; 14] =
        [I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64, Bf16, C32, C64];
    const PRED: c_int = 1;
    const TOKEN: c_int = 23;
    require!(element_type > 0, "type is {element_type}, which is not an element type");
    match element_type {
        2..=15 => Ok(FROM_S8[element_type as usize - 2]),
        // Floats of 8 bits or fewer, and integers of 4 or fewer.
        PRED | 16..=33 if element_type != TOKEN => Ok(U8),
        _ => {
            let message = format!("type {element_type} has no size that the plugin knows");
            Err(Error::new(Status::Unimplemented, message))
        }
    }
}

impl Shape {
    pub fn new(element_type: c_int, dims: &[i64]) -> Result<Self> {
        let stored_as = stored_as(element_type)?;
        require!(dims.iter().all(|&it| it >= 0), "dims are {dims:?}, but none may be negative");
        let size = if dims.contains(&0) { 0 } else { stored_as.bytes() as i64 };
        let bytes = dims.iter().try_fold(size, |bytes, &it| bytes.checked_mul(it));
        let bytes = bytes.ok_or_else(|| {
            let message = format!("dims are {dims:?}, which is more than an address space");
            Error::new(Status::OutOfMemory, message)
        })? as usize;
        let minor_to_major = (0..dims.len() as i64).rev().collect();
        Ok(Self { element_type, stored_as, dims: dims.to_vec(), minor_to_major, bytes })
    }

    /// The byte strides with no gaps, given a permutation of the dimensions from the fastest.
    pub fn strides_in_order(&self, minor_to_major: &[i64]) -> Vec<i64> {
        let mut strides = vec![0; self.dims.len()];
        let mut stride = if self.bytes == 0 { 0 } else { self.stored_as.bytes() as i64 };
        for &axis in minor_to_major {
            strides[axis as usize] = stride;
            stride *= self.dims[axis as usize];
        }
        strides
    }

    /// The byte strides on a device.
    pub fn packed_strides(&self) -> Vec<i64> {
        self.strides_in_order(&self.minor_to_major)
    }

    /// Whether these strides, one for each dimension, put every element where a device has it.
    pub fn is_packed(&self, strides: &[i64]) -> bool {
        let mut axes = self.dims.iter().zip(strides).zip(self.packed_strides());
        self.bytes == 0 || axes.all(|((&len, &stride), packed)| len == 1 || stride == packed)
    }

    /// Checks a caller's strides, and returns how many bytes lie from the lowest to the highest.
    pub fn span(&self, strides: &[i64]) -> Result<usize> {
        let (count, rank) = (strides.len(), self.dims.len());
        require!(count == rank, "there are {count} byte_strides, but {rank} dimensions");
        if self.bytes == 0 {
            return Ok(0);
        }
        let mut axes = self.dims.iter().zip(strides);
        let span = axes.try_fold(self.stored_as.bytes() as i64, |span, (len, stride)| {
            span.checked_add(stride.checked_mul(len - 1)?.checked_abs()?)
        });
        span.map(|it| it as usize).ok_or_else(|| {
            let message = format!("byte_strides are {strides:?}, which pass any address space");
            Error::invalid_arguments(message)
        })
    }
}
