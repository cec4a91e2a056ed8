//! `PJRT_Buffer_MemoryLayout`: an order of dimensions with optional tiles, or strides.

use std::ffi::c_int;
use std::mem::{ManuallyDrop, offset_of};

use vitrum_service::{Error, Result, Status, require};

use crate::boundary::{Given, Header, Lent};
use crate::shape::Shape;

const TILED: c_int = 0;
const STRIDES: c_int = 1;

/// `List` is `Given` from a caller and `Lent` to one. The sizes in a caller's headers are not read,
/// because XLA's own client does not set them.
#[repr(C)]
pub struct Layout<List> {
    header: Header,
    form: Form<List>,
    kind: c_int,
}

#[repr(C)]
union Form<List> {
    tiled: ManuallyDrop<Tiled<List>>,
    strides: ManuallyDrop<Strides<List>>,
}

#[repr(C)]
struct Tiled<List> {
    header: Header,
    minor_to_major: List,
    tile_dims: *const i64,
    tile_dim_sizes: *const usize,
    num_tiles: usize,
}

#[repr(C)]
struct Strides<List> {
    header: Header,
    byte_strides: List,
}

impl Layout<Given<i64>> {
    /// Where it puts the elements of an array: a byte stride for each dimension.
    pub fn strides(&self, shape: &Shape) -> Result<Vec<i64>> {
        let kind = self.kind;
        require!(kind == TILED || kind == STRIDES, "a layout's type is {kind}, but must be 0 or 1");
        if kind == STRIDES {
            // SAFETY: the kind says which field the caller set.
            let strides = unsafe { &self.form.strides }.byte_strides.get("byte_strides")?;
            return shape.span(strides).map(|_| strides.to_vec());
        }
        // SAFETY: as above.
        let tiled = unsafe { &self.form.tiled };
        if tiled.num_tiles != 0 {
            return Err(Error::new(Status::Unimplemented, "a layout may not have tiles"));
        }
        let (order, rank) = (tiled.minor_to_major.get("minor_to_major")?, shape.dims.len());
        require!(
            order.len() == rank && shape.minor_to_major.iter().all(|axis| order.contains(axis)),
            "minor_to_major is {order:?}, but must name each of {rank} dimensions once"
        );
        Ok(shape.strides_in_order(order))
    }
}

impl Layout<Lent<i64>> {
    /// The layout on every device. It borrows from the shape.
    pub fn on_device(shape: &Shape) -> Self {
        let tiled = ManuallyDrop::new(Tiled {
            header: Header::new(size_of::<Tiled<Lent<i64>>>()),
            minor_to_major: Lent::new(&shape.minor_to_major),
            tile_dims: std::ptr::null(),
            tile_dim_sizes: std::ptr::null(),
            num_tiles: 0,
        });
        let header = Header::new(offset_of!(Self, kind) + size_of::<c_int>());
        Self { header, form: Form { tiled }, kind: TILED }
    }
}
