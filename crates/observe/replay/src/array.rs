//! Random operands of any of the four types, which checks read as complex f64.

use anyhow::{Context, Result};
use num_complex::Complex64;
use vitrum_report::routines::Element;

use crate::operands::{Layout, Structure};

/// Elements that start on a cache line, as careful users' do.
pub(crate) struct Buffer {
    lines: Vec<Line>,
    element: Element,
    length: usize,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([u8; 64]);

impl Buffer {
    pub fn zeros(element: Element, length: usize) -> Result<Self> {
        let (mut lines, count) = (Vec::new(), (length * element.bytes()).div_ceil(64));
        lines.try_reserve_exact(count).context("there is not enough memory")?;
        lines.resize(count, Line([0; 64]));
        Ok(Self { lines, element, length })
    }

    /// Gives every part a random value of magnitude below `scale / 2`.
    pub fn randomise(&mut self, scale: f64, random: &mut fastrand::Rng) {
        for index in 0..self.length * self.parts() {
            self.set_part(index, (random.f64() - 0.5) * scale);
        }
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeros(self.element, self.length)?;
        copy.copy_from(self);
        Ok(copy)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.lines.copy_from_slice(&other.lines);
    }

    pub fn pointer(&mut self) -> *mut u8 {
        self.lines.as_mut_ptr().cast()
    }

    fn parts(&self) -> usize {
        1 + usize::from(self.element.complex)
    }

    fn part(&self, index: usize) -> f64 {
        if self.element.double {
            f64::from_ne_bytes(self.lines[index / 8].0.as_chunks().0[index % 8])
        } else {
            f32::from_ne_bytes(self.lines[index / 16].0.as_chunks().0[index % 16]).into()
        }
    }

    fn set_part(&mut self, index: usize, value: f64) {
        if self.element.double {
            self.lines[index / 8].0.as_chunks_mut().0[index % 8] = value.to_ne_bytes();
        } else {
            self.lines[index / 16].0.as_chunks_mut().0[index % 16] = (value as f32).to_ne_bytes();
        }
    }

    pub fn get(&self, index: usize) -> Complex64 {
        let first = index * self.parts();
        Complex64::new(
            self.part(first),
            if self.element.complex { self.part(first + 1) } else { 0.0 },
        )
    }

    pub fn set_real(&mut self, index: usize, value: f64) {
        let first = index * self.parts();
        self.set_part(first, value);
        if self.element.complex {
            self.set_part(first + 1, 0.0);
        }
    }
}

/// A buffer, seen as a matrix.
#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    pub buffer: &'a Buffer,
    pub layout: Layout,
    transposed: bool,
    conjugated: bool,
}

impl<'a> View<'a> {
    pub fn new(buffer: &'a Buffer, layout: Layout) -> Self {
        Self { buffer, layout, transposed: false, conjugated: false }
    }

    /// With BLAS's `N`, `T` or `C` applied.
    pub fn applied(self, trans: u8) -> Self {
        let (transposed, conjugated) =
            (self.transposed != (trans != b'N'), self.conjugated != (trans == b'C'));
        Self { transposed, conjugated, ..self }
    }

    /// One triangle of it.
    pub fn triangle(self, upper: bool, unit: bool) -> Self {
        Self {
            layout: Layout { structure: Structure::Triangular { unit }, upper, ..self.layout },
            ..self
        }
    }

    pub fn size(&self) -> [usize; 2] {
        let Layout { rows, cols, .. } = self.layout;
        if self.transposed { [cols, rows] } else { [rows, cols] }
    }

    pub fn at(&self, row: usize, col: usize) -> Complex64 {
        let (row, col) = if self.transposed { (col, row) } else { (row, col) };
        let stored = |row, col| self.layout.index(row, col).map(|index| self.buffer.get(index));
        let value = match self.layout.structure {
            Structure::Triangular { unit: true } if row == col => Some(1.0.into()),
            Structure::General | Structure::Triangular { .. } => stored(row, col),
            Structure::Symmetric => stored(row, col).or_else(|| stored(col, row)),
            Structure::Hermitian => stored(row, col).or_else(|| Some(stored(col, row)?.conj())),
        };
        let value = value.unwrap_or_default();
        if self.conjugated { value.conj() } else { value }
    }
}
