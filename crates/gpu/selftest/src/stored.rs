//! Puts the reference's matrices on a device, in any type, with gaps that must stay untouched.

use anyhow::{Result, ensure};
use vitrum_gpu::{Buffer, DataType, Matrix, Queue, bf16, f16};

use crate::reference::Plain;

/// Every type holds it exactly.
const GAP: f64 = 768.0;
const OFFSET: usize = 8;

/// The relative error to be expected of a few hundred operations.
pub fn tolerance(data_type: DataType) -> f64 {
    match data_type {
        DataType::F64 | DataType::C64 => 1e-13,
        DataType::F16 => 3e-3,
        DataType::Bf16 => 2e-2,
        _ => 2e-5,
    }
}

/// A complex type takes two values for each element.
fn encode(data_type: DataType, value: f64) -> Vec<u8> {
    match data_type {
        DataType::F16 => f16::from_f64(value).to_ne_bytes().into(),
        DataType::Bf16 => bf16::from_f64(value).to_ne_bytes().into(),
        DataType::F32 | DataType::C32 => (value as f32).to_ne_bytes().into(),
        _ => value.to_ne_bytes().into(),
    }
}

fn decode(data_type: DataType, bytes: &[u8]) -> Vec<f64> {
    fn all<const SIZE: usize, T: Into<f64>>(bytes: &[u8], one: fn([u8; SIZE]) -> T) -> Vec<f64> {
        bytes.as_chunks().0.iter().map(|&it| one(it).into()).collect()
    }
    match data_type {
        DataType::F16 => all(bytes, f16::from_ne_bytes),
        DataType::Bf16 => all(bytes, bf16::from_ne_bytes),
        DataType::F32 | DataType::C32 => all(bytes, f32::from_ne_bytes),
        _ => all(bytes, f64::from_ne_bytes),
    }
}

pub fn upload(queue: &Queue, data_type: DataType, values: &[f64]) -> Result<Buffer> {
    let bytes: Vec<_> = values.iter().flat_map(|&value| encode(data_type, value)).collect();
    Ok(queue.upload_bytes(data_type, &bytes)?)
}

pub fn download(queue: &Queue, buffer: &Buffer) -> Result<Vec<f64>> {
    let mut bytes = vec![0; buffer.len() * buffer.data_type().bytes()];
    queue.read_bytes(buffer, 0, &mut bytes)?;
    Ok(decode(buffer.data_type(), &bytes))
}

/// A batch of matrices.
pub struct Stored {
    buffer: Buffer,
    layout: Layout,
    /// What was uploaded, after rounding.
    pub members: Vec<Plain>,
}

struct Layout {
    rows: usize,
    cols: usize,
    row_major: bool,
    leading: usize,
    stride: usize,
}

impl Layout {
    /// Where each of a member's elements is, by columns.
    fn places(&self, member: usize) -> impl Iterator<Item = usize> {
        let [down, across] = if self.row_major { [self.leading, 1] } else { [1, self.leading] };
        let place = move |at| at % self.rows * down + at / self.rows * across;
        (0..self.rows * self.cols).map(move |at| OFFSET + member * self.stride + place(at))
    }
}

impl Stored {
    pub fn new(
        queue: &Queue,
        data_type: DataType,
        row_major: bool,
        mut members: Vec<Plain>,
    ) -> Result<Self> {
        let Plain { rows, cols, .. } = members[0];
        let (line, lines) = if row_major { (cols, rows) } else { (rows, cols) };
        let layout =
            Layout { rows, cols, row_major, leading: line + 3, stride: (line + 3) * lines + 5 };
        let mut all = vec![GAP; OFFSET + members.len() * layout.stride];
        for (index, member) in members.iter_mut().enumerate() {
            for (value, place) in member.values.iter_mut().zip(layout.places(index)) {
                *value = decode(data_type, &encode(data_type, *value))[0];
                all[place] = *value;
            }
        }
        Ok(Self { buffer: upload(queue, data_type, &all)?, layout, members })
    }

    pub fn view(&self) -> Matrix<'_> {
        let Layout { rows, cols, row_major, leading, stride } = self.layout;
        let make = if row_major { Matrix::row_major } else { Matrix::col_major };
        make(&self.buffer, rows, cols)
            .offset(OFFSET)
            .leading(leading)
            .batch(self.members.len(), stride)
    }

    /// Each member's elements, by columns.
    pub fn download(&self, queue: &Queue) -> Result<Vec<f64>> {
        let mut all = download(queue, &self.buffer)?;
        let places = (0..self.members.len()).flat_map(|member| self.layout.places(member));
        let values = places.map(|place| std::mem::replace(&mut all[place], GAP)).collect();
        ensure!(all.iter().all(|&value| value == GAP), "memory outside the operand was written");
        Ok(values)
    }
}
