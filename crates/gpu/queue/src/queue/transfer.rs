//! Makes buffers, and moves their contents.

use vitrum_routines::Cost;

use super::{Logged, Queue, Record, Uses, start};
use crate::backend::{Op, Started};
use crate::element::{bytes_of, bytes_of_mut};
use crate::failure::{host_vector, logged, require};
use crate::order::Turn;
use crate::{Buffer, DataType, Element, Result};

/// The implementation of a copy between devices.
pub(super) const STAGED: &str = "staged";
/// The most host memory that a copy between devices takes.
const STAGING_BYTES: usize = 64 << 20;

fn record(routine: &str, buffer: &Buffer, bytes: usize, more: &[Logged]) -> Record {
    let data_type = buffer.data_type();
    let args = [("type", data_type.name().into()), ("n", (bytes / data_type.bytes()).into())];
    let cost = Cost { flops: None, bytes: Some(bytes as u64) };
    Record { cost, ..Record::new(routine, args.iter().chain(more).copied()) }
}

fn elements(buffer: &Buffer, bytes: usize) -> Result<usize> {
    let (data_type, size) = (buffer.data_type(), buffer.data_type().bytes());
    require!(bytes.is_multiple_of(size), "{bytes} bytes are not a whole number of {data_type}");
    Ok(bytes / size)
}

impl Queue {
    /// Makes a buffer of `len` zeros.
    pub fn zeros(&self, data_type: DataType, len: usize) -> Result<Buffer> {
        logged("zeros", || {
            let buffer = Buffer::unfilled(self.device, data_type, len)?;
            self.zero(&buffer, buffer.bytes(), || record("zeros", &buffer, buffer.bytes(), &[]))?;
            Ok(buffer)
        })
    }

    pub(super) fn zero(
        &self,
        buffer: &Buffer,
        bytes: usize,
        describe: impl FnOnce() -> Record,
    ) -> Result<()> {
        self.submit(Uses(&[], &[buffer]), Op::Zero { to: buffer.start(), bytes }, describe)
    }

    /// Makes a buffer that holds `values`. This waits for the queue.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer> {
        self.upload_bytes(T::TYPE, bytes_of(values))
    }

    /// The same, for a type that is known only at run time.
    pub fn upload_bytes(&self, data_type: DataType, bytes: &[u8]) -> Result<Buffer> {
        logged("upload", || {
            let buffer = Buffer::unfilled(self.device, data_type, bytes.len() / data_type.bytes())?;
            self.write_bytes(&buffer, 0, bytes).map(|()| buffer)
        })
    }

    /// Returns all that a buffer holds. This waits for the queue.
    pub fn download<T: Element>(&self, buffer: &Buffer) -> Result<Vec<T>> {
        logged("download", || {
            buffer.expect_type("the buffer", T::TYPE)?;
            let mut values = host_vector(buffer.len())?;
            self.read(buffer, 0, &mut values).map(|()| values)
        })
    }

    /// Copies `values` into a buffer, from its element `offset` on. This waits for the queue.
    pub fn write<T: Element>(&self, buffer: &Buffer, offset: usize, values: &[T]) -> Result<()> {
        logged("upload", || {
            buffer.expect_type("the buffer", T::TYPE)?;
            self.write_bytes(buffer, offset, bytes_of(values))
        })
    }

    /// The same, from the bytes of elements of the buffer's type. `offset` still counts elements.
    pub fn write_bytes(&self, buffer: &Buffer, offset: usize, bytes: &[u8]) -> Result<()> {
        logged("upload", || {
            buffer.expect_device("the buffer", self.device)?;
            let to = buffer.range("the upload", offset, elements(buffer, bytes.len())?)?;
            let describe = || record("upload", buffer, bytes.len(), &[("offset", offset.into())]);
            self.submit(Uses(&[], &[buffer]), Op::Write { from: bytes, to }, describe)
        })
    }

    /// Fills `values` from a buffer, from its element `offset` on. This waits for the queue.
    pub fn read<T: Element>(&self, buffer: &Buffer, offset: usize, values: &mut [T]) -> Result<()> {
        logged("download", || {
            buffer.expect_type("the buffer", T::TYPE)?;
            self.read_bytes(buffer, offset, bytes_of_mut(values))
        })
    }

    /// The same, into bytes for elements of the buffer's type. `offset` still counts elements.
    pub fn read_bytes(&self, buffer: &Buffer, offset: usize, bytes: &mut [u8]) -> Result<()> {
        logged("download", || {
            let len = bytes.len();
            buffer.expect_device("the buffer", self.device)?;
            let from = buffer.range("the download", offset, elements(buffer, len)?)?;
            let describe = || record("download", buffer, len, &[("offset", offset.into())]);
            self.submit(Uses(&[buffer], &[]), Op::Read { from, to: bytes }, describe)
        })
    }

    /// Copies one buffer to another of the same type and length. One of them may be on any other
    /// device: that copy goes through the host, and waits.
    pub fn copy(&self, from: &Buffer, to: &Buffer) -> Result<()> {
        logged("transfer", || {
            let (source, target, bytes) = (from.device(), to.device(), from.bytes());
            to.expect_type("the target", from.data_type())?;
            let (len, wanted) = (to.len(), from.len());
            require!(len == wanted, "the target has {len} elements, but must have {wanted}");
            if source != self.device {
                to.expect_device("the target", self.device)?;
            }
            let ends = [("from", source.name().into()), ("to", target.name().into())];
            let describe = || record("transfer", from, bytes, &ends);
            if source != target {
                return self.copy_across(from, to, describe);
            }
            // Drivers refuse to copy a buffer onto itself.
            let bytes = if std::ptr::eq(from, to) { 0 } else { bytes };
            let op = Op::Copy { from: from.start(), to: to.start(), bytes };
            self.submit(Uses(&[from], &[to]), op, describe)
        })
    }

    /// Makes a buffer that holds what `from` does, which may be on any device. It waits if
    /// [`copy`](Self::copy) would.
    pub fn copy_of(&self, from: &Buffer) -> Result<Buffer> {
        logged("transfer", || {
            let to = Buffer::unfilled(self.device, from.data_type(), from.len())?;
            self.copy(from, &to).map(|()| to)
        })
    }

    fn copy_across(
        &self,
        from: &Buffer,
        to: &Buffer,
        describe: impl FnOnce() -> Record,
    ) -> Result<()> {
        let lane = |buffer: &Buffer| {
            let device = buffer.device();
            device.transfers().map(|theirs| if device == self.device { &self.lane } else { theirs })
        };
        let (reader, writer) = (lane(from)?, lane(to)?);
        let mut staging = host_vector::<u8>(from.bytes().min(STAGING_BYTES))?;
        let copy = |_| {
            let _turn =
                Turn::take(from.used(reader, false).into_iter().chain(to.used(writer, true)))?;
            for done in (0..from.bytes()).step_by(STAGING_BYTES) {
                let part = &mut staging[..STAGING_BYTES.min(from.bytes() - done)];
                start(reader, Op::Read { from: from.start().after(done), to: part }, false)?;
                start(writer, Op::Write { from: part, to: to.start().after(done) }, false)?;
            }
            Ok(Started::untimed(STAGED))
        };
        self.timed(copy, describe)
    }
}
