//! Arrays of any of the four types, which checks read as complex f64.

use anyhow::{Context, Result};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use num_complex::Complex64;
use vitrum_routines::Element;

const CACHE_LINE: usize = 64;

/// Elements that start on a cache line, as careful users' do.
pub(crate) struct Buffer {
    memory: Vec<u64>,
    /// The words before that cache line.
    skipped: usize,
    element: Element,
    length: usize,
}

impl Buffer {
    pub fn zeros(element: Element, length: usize) -> Result<Self> {
        let (mut memory, words) = (Vec::<u64>::new(), (length * element.bytes()).div_ceil(8));
        memory.try_reserve_exact(words + CACHE_LINE / 8).context("there is not enough memory")?;
        let skipped = memory.as_ptr().align_offset(CACHE_LINE);
        memory.resize(skipped + words, 0);
        Ok(Self { memory, skipped, element, length })
    }

    /// Gives every part a random value of magnitude below `scale / 2`.
    pub fn randomise(&mut self, scale: f64, random: &mut fastrand::Rng) {
        for index in 0..self.length * self.element.parts() {
            self.set_part(index, (random.f64() - 0.5) * scale);
        }
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeros(self.element, self.length)?;
        copy.copy_from(self);
        Ok(copy)
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.as_mut::<u64>().copy_from_slice(other.as_ref());
    }

    /// Its memory as numbers of any type, up to the end of a word.
    pub fn as_ref<T: Pod>(&self) -> &[T] {
        cast_slice(&self.memory[self.skipped..])
    }

    pub fn as_mut<T: Pod>(&mut self) -> &mut [T] {
        cast_slice_mut(&mut self.memory[self.skipped..])
    }

    fn set_part(&mut self, index: usize, value: f64) {
        match self.element.is_double() {
            true => self.as_mut()[index] = value,
            false => self.as_mut()[index] = value as f32,
        }
    }

    pub fn get(&self, index: usize) -> Complex64 {
        let part = |index: usize| match self.element.is_double() {
            true => self.as_ref::<f64>()[index],
            false => self.as_ref::<f32>()[index].into(),
        };
        let first = index * self.element.parts();
        Complex64::new(part(first), if self.element.is_complex { part(first + 1) } else { 0.0 })
    }

    pub fn set_real(&mut self, index: usize, value: f64) {
        let first = index * self.element.parts();
        self.set_part(first, value);
        if self.element.is_complex {
            self.set_part(first + 1, 0.0);
        }
    }
}
