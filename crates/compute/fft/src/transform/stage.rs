//! Kernels with their tables and arguments.

use num_complex::Complex;
use vitrum_base::{Target, real};
use vitrum_service::{Error, Result};

use super::recipe::Recipe;
use crate::kernels::{Constants, Kernels, Merges, expands_twiddles};
use crate::roots::{Roots, root};
use crate::table::Table;
use crate::units::Precision;
use crate::vector::MAX_LANES;
use crate::{Direction, primes};

/// Owns what [`Constants`] point to.
pub(super) struct ButterflyTables<T> {
    radix: usize,
    /// The turn, then the roots.
    numbers: Table<Complex<T>>,
    powers: Table<u32>,
}

impl<T: Precision> ButterflyTables<T> {
    pub fn new(radix: usize, direction: Direction) -> Result<Self> {
        let sign: T = real(if direction == Direction::Forward { 1.0 } else { -1.0 });
        let is_prime = radix > 2 && primes::is_small_prime(radix);
        let count = if is_prime { radix } else { 0 };
        let powers = is_prime.then(|| primes::generator_powers(radix));
        let powers = Table::new(count, powers.into_iter().flatten())?;
        let roots = powers.iter().map(|&k| root(k as usize, radix, Direction::Inverse));
        let numbers = [Complex::new(sign, -sign); MAX_LANES].into_iter().chain(roots);
        Ok(Self { radix, numbers: Table::new(MAX_LANES + count, numbers)?, powers })
    }

    pub fn constants(&self) -> Constants {
        Constants {
            radix: self.radix,
            turn: self.numbers.address().cast(),
            powers: self.powers.address(),
            roots: self.numbers.address().wrapping_add(MAX_LANES).cast(),
        }
    }
}

/// One round of merges.
pub(super) struct Stage<T> {
    pub merges: Merges,
    /// Whether one call covers so little that the stages before it cover the same, and no less.
    pub is_flat: bool,
    /// From one butterfly's twiddle factors to the next's.
    pub twiddle_bytes: usize,
    _tables: (ButterflyTables<T>, [Table<Complex<T>>; 2]),
}

impl<T: Precision> Stage<T> {
    /// Every stage of a recipe, in order.
    pub fn all(recipe: &Recipe, direction: Direction, target: &Target) -> Result<Vec<Self>> {
        let row_bytes = recipe.row_len() * size_of::<Complex<T>>();
        // The early stages take turns on a block of rows that stays in the cache.
        let mut block = 1;
        for kernels in &recipe.merges {
            if block * kernels.radix * row_bytes > target.l1_bytes {
                break;
            }
            block *= kernels.radix;
        }
        let mut rows = 1;
        let stages = recipe.merges.iter().map(|&kernels| {
            let stage = Self::new(recipe, kernels, [rows, block], direction, target);
            rows *= kernels.radix;
            stage
        });
        stages.collect()
    }

    /// The stage that merges transforms of `rows` rows each.
    fn new(
        recipe: &Recipe,
        kernels: Kernels,
        [rows, block]: [usize; 2],
        direction: Direction,
        target: &Target,
    ) -> Result<Self> {
        let (leaf_len, lanes, radix) = (recipe.leaf_len, recipe.unit.lanes, kernels.radix);
        let (per_row, merged_len) = (recipe.row_len() / lanes, rows * leaf_len * radix);
        let element = size_of::<Complex<T>>();
        let (vector, tables) = (lanes * element, ButterflyTables::new(radix, direction)?);
        let stride = rows * per_row * vector;

        // It trades arithmetic for a smaller table, where the input, the output and a whole table
        // would crowd the L2 cache.
        let merged_bytes = rows * radix * recipe.bins() * element;
        let is_long = recipe.in_registers().is_none() && merged_bytes > target.l2_bytes / 4;
        let factored = kernels.factored_merges.filter(|_| is_long);
        let first = |index: usize| {
            index / per_row * leaf_len + (index % per_row * lanes).min(leaf_len - lanes)
        };
        let roots = Roots::new(merged_len, direction)?;
        let rows_of = |butterflies: usize, width: usize| {
            let expand = width == lanes && expands_twiddles(vector);
            let row_len = if expand { 2 * width } else { width };
            let mut table = Table::new(butterflies * (radix - 1) * row_len, [])?;
            for (index, butterfly) in table.chunks_exact_mut((radix - 1) * row_len).enumerate() {
                for (j, row) in (1..).zip(butterfly.chunks_exact_mut(row_len)) {
                    for (lane, k) in (0..width).zip(first(index)..) {
                        let factor @ Complex { re, im } = roots.get::<T>(j * k);
                        if expand {
                            (row[lane], row[width + lane]) =
                                (Complex::new(re, re), Complex::new(-im, im));
                        } else {
                            row[lane] = factor;
                        }
                    }
                }
            }
            Ok::<_, Error>(table)
        };
        let own = rows_of(rows * per_row, if factored.is_some() { 1 } else { lanes })?;
        let shared = rows_of(factored.map_or(0, |_| 1), lanes)?;
        let twiddle_bytes = size_of_val(&*own) / (rows * per_row);

        let mut merges = Merges {
            entry: factored.unwrap_or(kernels.merges),
            constants: tables.constants(),
            twiddles: own.address().cast(),
            shared_twiddles: shared.address().cast(),
            strides: [stride; 2],
            runs: (block / (rows * radix)).max(1),
            steps: [radix * stride, radix * stride, 0],
            vectors: rows * per_row,
            last: stride - vector,
        };
        if merged_len == recipe.len && !recipe.is_real && !leaf_len.is_multiple_of(lanes) {
            // The last stage closes up the rows.
            let row = leaf_len * element;
            merges.strides[1] = rows * row;
            merges.steps = [per_row * vector, row, per_row * twiddle_bytes];
            (merges.runs, merges.vectors, merges.last) = (rows, per_row, row - vector);
        }
        let is_flat = rows * radix <= block;
        Ok(Self { merges, is_flat, twiddle_bytes, _tables: (tables, [own, shared]) })
    }
}
