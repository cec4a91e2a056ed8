//! Chooses the unit, the radices and the way round a large prime, by estimated cycles.
//!
//! Only the recipe affects the bits of a result, and it never sees a thread count or an address.

use std::collections::BTreeMap;

use vitrum_base::Target;
use vitrum_base::tuning::cache::{MIN_WAYS, WAY_BYTES};
use vitrum_base::tuning::fft::{
    CYCLES_PER_EVICTION, CYCLES_PER_RUN, CYCLES_PER_STAGE, MAX_PRIME, butterfly_cycles, line_cycles,
};

use crate::kernels::{
    Entry, Kernels, MATRIX_COLUMNS, MAX_FIXED_PRIME, Merges, Unit, matrix_vectors,
};
use crate::primes;
use crate::units::Precision;

/// A convolution's length is one of these times a power of two.
const ODD_PARTS: [usize; 14] = [1, 3, 5, 7, 9, 15, 21, 25, 35, 45, 63, 75, 105, 125];

#[derive(Clone)]
pub(super) struct Recipe {
    pub len: usize,
    /// Whether the line is real, and so has only the first half of each row.
    pub is_real: bool,
    pub unit: &'static Unit,
    pub leaf_len: usize,
    pub leaf: Leaf,
    /// In the order that they run.
    pub merges: Vec<Kernels>,
    pub cycles: f64,
}

#[derive(Clone)]
pub(super) enum Leaf {
    Identity,
    Butterfly(Kernels),
    /// A product with the roots, for a real line.
    Matrix,
    /// A real line's has the recipe for half of its convolution's length.
    Rader(Box<Recipe>),
    Bluestein(Box<Recipe>),
}

fn cheapest(recipes: impl Iterator<Item = Recipe>) -> Option<Recipe> {
    recipes.min_by(|a, b| a.cycles.total_cmp(&b.cycles))
}

impl Recipe {
    pub fn new<T: Precision>(len: usize, target: &Target) -> Self {
        let convolved = rough_part(len).and_then(|rough| {
            let (leaf, cycles) = convolution::<T>(rough, target);
            let searches = T::units(target).map(|unit| Search::new::<T>(len, unit, target));
            cheapest(searches.filter_map(|mut it| it.finish(rough, leaf.clone(), cycles)))
        });
        let best = cheapest(Self::direct::<T>(len, target).into_iter().chain(convolved));
        best.unwrap_or_else(|| {
            assert_eq!(len, 1, "a unit with one lane takes every other length");
            let unit = &T::UNITS[T::UNITS.len() - 1];
            let (leaf, merges) = (Leaf::Identity, Vec::new());
            Self { len, is_real: false, unit, leaf_len: 1, leaf, merges, cycles: 0.0 }
        })
    }

    pub fn of_odd_real<T: Precision>(len: usize, target: &Target) -> Self {
        let convolved = rough_part(len).map(|it| (it, real_convolution::<T>(it, target)));
        let on_each_unit = T::units(target).filter_map(|unit| {
            let mut search = Search { is_real: true, ..Search::new::<T>(len, unit, target) };
            let convolved = convolved
                .clone()
                .and_then(|(rough, (leaf, cycles))| search.finish(rough, leaf, cycles));
            cheapest([search.best_paired(), search.best_matrix(), convolved].into_iter().flatten())
        });
        cheapest(on_each_unit).expect("a unit with one lane takes every length")
    }

    /// The bins of a row that are needed.
    pub fn bins(&self) -> usize {
        if self.is_real { self.leaf_len.div_ceil(2) } else { self.leaf_len }
    }

    /// Those and their padding.
    pub fn row_len(&self) -> usize {
        self.bins().next_multiple_of(self.unit.lanes)
    }

    /// The one kernel that does it all, if there is one.
    pub fn in_registers(&self) -> Option<Entry<Merges>> {
        match (&self.leaf, &self.merges[..]) {
            (Leaf::Butterfly(leaf), [only]) if only.radix == self.unit.lanes => leaf.in_registers,
            _ => None,
        }
    }

    /// The best with butterflies alone.
    fn direct<T: Precision>(len: usize, target: &Target) -> Option<Self> {
        let searches = T::units(target).map(|unit| Search::new::<T>(len, unit, target));
        cheapest(searches.filter_map(Search::best_leaf))
    }
}

/// What butterflies cannot do becomes a convolution, and so may their largest prime.
fn rough_part(len: usize) -> Option<usize> {
    let factors = || primes::factors(len, MAX_PRIME);
    match factors().filter(|&factor| factor > MAX_PRIME).product() {
        1 => factors().last().filter(|&largest| largest > MAX_FIXED_PRIME),
        rough => Some(rough),
    }
}

/// The cheapest transform of at least so many points.
fn padded<T: Precision>(least: usize, target: &Target) -> Recipe {
    let lengths = ODD_PARTS.iter().map(|&odd| odd * least.div_ceil(odd).next_power_of_two());
    let near = lengths.filter(|&padded| padded <= least + least / 3);
    cheapest(near.filter_map(|padded| Recipe::direct::<T>(padded, target)))
        .expect("the odd parts leave no gap of a third")
}

/// The same as [`convolution`] for real points. Only half of the results are made, which Bluestein's algorithm
/// pads less for.
fn real_convolution<T: Precision>(len: usize, target: &Target) -> (Leaf, f64) {
    let lanes = T::units(target).next().map_or(1, |unit| unit.lanes) as f64;
    let cycles =
        |inner: &Recipe, per_point: f64| convolution_cycles(inner, lanes, per_point * len as f64);
    let truncated = padded::<T>(len + len / 2, target);
    let bluestein = cycles(&truncated, 1.0 + 8.0 / lanes);
    // Rader's tables have indices of 32 bits, and the padding may come to eight thirds of the length.
    let is_prime = len < 1 << 30 && primes::is_small_prime(len);
    let inners = is_prime.then(|| {
        Recipe::direct::<T>(len / 2, target).into_iter().chain([padded::<T>(len - 1, target)])
    });
    // Samples are fetched at random, which costs more as they outgrow each cache.
    let misses = line_cycles([target.l1_bytes, target.l2_bytes], len * size_of::<T>());
    match cheapest(inners.into_iter().flatten()).map(|inner| (cycles(&inner, 3.0 + misses), inner))
    {
        Some((rader, inner)) if rader < bluestein => (Leaf::Rader(Box::new(inner)), rader),
        _ => (Leaf::Bluestein(Box::new(truncated)), bluestein),
    }
}

/// A convolution by way of `inner`, with `more` cycles before and after it.
fn convolution_cycles(inner: &Recipe, lanes: f64, more: f64) -> f64 {
    2.0 * inner.cycles + (4.0 * inner.len as f64 / lanes + more) + 3.0 * CYCLES_PER_STAGE
}

/// The better of Rader's and Bluestein's algorithms, and its cycles.
fn convolution<T: Precision>(len: usize, target: &Target) -> (Leaf, f64) {
    let lanes = T::units(target).next().map_or(1, |unit| unit.lanes) as f64;
    let cycles =
        |inner: &Recipe, per_point: f64| convolution_cycles(inner, lanes, per_point * len as f64);
    let padded = padded::<T>(2 * len - 1, target);
    let bluestein = cycles(&padded, 10.0 / lanes);
    let exact = primes::is_small_prime(len).then(|| Recipe::direct::<T>(len - 1, target));
    match exact.flatten().map(|inner| (cycles(&inner, 4.0), inner)) {
        Some((rader, inner)) if rader < bluestein => (Leaf::Rader(Box::new(inner)), rader),
        _ => (Leaf::Bluestein(Box::new(padded)), bluestein),
    }
}

/// The factorizations of one length on one unit.
struct Search<'a> {
    len: usize,
    is_real: bool,
    unit: &'static Unit,
    target: &'a Target,
    element_bytes: usize,
    /// Those that divide the length.
    radices: Vec<Kernels>,
    /// From a count of transforms, the cycles to merge them into one, and the radix to begin with.
    known: BTreeMap<usize, Option<(f64, Kernels)>>,
}

impl<'a> Search<'a> {
    fn new<T: Precision>(len: usize, unit: &'static Unit, target: &'a Target) -> Self {
        let odd = primes::factors(len, MAX_PRIME);
        let odd = odd.filter(|prime| (MAX_FIXED_PRIME + 1..=MAX_PRIME).contains(prime));
        let radices = unit.fixed().chain(odd.map(|prime| unit.prime(prime)));
        let radices = radices.filter(|it| len.is_multiple_of(it.radix)).collect();
        let element_bytes = 2 * size_of::<T>();
        Self { len, is_real: false, unit, target, element_bytes, radices, known: BTreeMap::new() }
    }

    fn best_leaf(mut self) -> Option<Recipe> {
        let lanes = self.unit.lanes;
        cheapest((0..self.radices.len()).filter_map(|index| {
            let kernels = self.radices[index];
            let columns = self.len / kernels.radix;
            kernels.leaves.filter(|_| columns >= lanes)?;
            let shuffles = kernels.radix.next_multiple_of(lanes) * lanes.ilog2() as usize;
            let each = self.butterfly(kernels, shuffles) + self.traffic(kernels.radix, self.len);
            let cycles = each * columns.div_ceil(lanes) as f64 + CYCLES_PER_STAGE;
            let mut recipe =
                self.finish(kernels.radix, Leaf::Butterfly(kernels), cycles / columns as f64)?;
            if recipe.in_registers().is_some() {
                recipe.cycles -= CYCLES_PER_STAGE + kernels.radix as f64;
            }
            Some(recipe)
        }))
    }

    /// The best for a real line whose leaves are butterflies.
    fn best_paired(&mut self) -> Option<Recipe> {
        let lanes = self.unit.lanes;
        cheapest((0..self.radices.len()).filter_map(|index| {
            let kernels = self.radices[index];
            let columns = self.len / kernels.radix;
            kernels.paired_leaves.filter(|_| columns >= 2 * lanes)?;
            let bins = kernels.radix.div_ceil(2).next_multiple_of(lanes);
            let more = bins * (5 + 2 * lanes.ilog2() as usize);
            let each = self.butterfly(kernels, more) + self.traffic(2 * bins, self.len / 2);
            let cycles = each * columns.div_ceil(2 * lanes) as f64 + CYCLES_PER_STAGE;
            self.finish(kernels.radix, Leaf::Butterfly(kernels), cycles / columns as f64)
        }))
    }

    /// The best for a real line whose leaves are products with their roots.
    fn best_matrix(&mut self) -> Option<Recipe> {
        let Self { len, unit, .. } = *self;
        // A row's vectors have to lie within it, unless it is the only one.
        let lengths = (unit.lanes.max(3).min(len)..=MAX_PRIME).filter(|&it| len.is_multiple_of(it));
        cheapest(lengths.filter_map(|leaf_len| {
            let (columns, vectors) = (len / leaf_len, leaf_len.div_ceil(2).div_ceil(unit.lanes));
            let (width, tiles) =
                (columns.min(MATRIX_COLUMNS), vectors.div_ceil(matrix_vectors(unit.registers)));
            // Folding two mirrored samples takes about as long as three products.
            let step = butterfly_cycles(unit.has_fma, width * (vectors + 3 * tiles), 0, 0)
                + self.traffic(vectors, leaf_len / 2 * vectors * unit.lanes / 2);
            let each = step * (leaf_len / 2) as f64
                + CYCLES_PER_RUN * tiles as f64
                + self.traffic(width * vectors, len / 2);
            let cycles = each * columns.div_ceil(width) as f64 + CYCLES_PER_STAGE;
            self.finish(leaf_len, Leaf::Matrix, cycles / columns as f64)
        }))
    }

    /// Completes a recipe whose leaves each take `cycles`.
    fn finish(&mut self, leaf_len: usize, leaf: Leaf, cycles: f64) -> Option<Recipe> {
        let Self { len, is_real, unit, .. } = *self;
        let mut count = len / leaf_len;
        let mut recipe =
            Recipe { len, is_real, unit, leaf_len, leaf, merges: Vec::new(), cycles: 0.0 };
        let waste = recipe.row_len() as f64 / leaf_len as f64;
        recipe.cycles = cycles * count as f64 + waste * self.merge(count)?;
        if is_real {
            let vectors = count * recipe.row_len() / unit.lanes;
            recipe.cycles += 1.5 * vectors as f64 + self.traffic(vectors, len / 2);
        } else if count > 1 && !leaf_len.is_multiple_of(unit.lanes) {
            // Padded rows are a third array, which the last stage takes a row at a time.
            recipe.cycles += self.traffic(len / unit.lanes, len);
        }
        while let Some(&Some((_, kernels))) = self.known.get(&count) {
            recipe.merges.push(kernels);
            count /= kernels.radix;
        }
        Some(recipe)
    }

    /// The fewest cycles to merge `count` transforms into one.
    fn merge(&mut self, count: usize) -> Option<f64> {
        if count == 1 {
            return Some(0.0);
        }
        if let Some(known) = self.known.get(&count) {
            return known.map(|(cycles, _)| cycles);
        }
        let ways = (0..self.radices.len()).filter_map(|index| {
            let kernels = Some(self.radices[index]).filter(|it| count.is_multiple_of(it.radix))?;
            let rest = self.merge(count / kernels.radix)?;
            Some((self.stage(kernels, self.len / count) + rest, kernels))
        });
        let best = ways.min_by(|a, b| a.0.total_cmp(&b.0));
        self.known.insert(count, best);
        best.map(|(cycles, _)| cycles)
    }

    /// A stage that merges transforms of `span` points.
    fn stage(&self, kernels: Kernels, span: usize) -> f64 {
        let radix = kernels.radix;
        let mut each = self.butterfly(kernels, 3 * (radix - 1)) + self.traffic(radix, span * radix);
        let sets = WAY_BYTES >> (span * self.element_bytes).trailing_zeros().min(WAY_BYTES.ilog2());
        if radix > sets * MIN_WAYS {
            // The points evict one another between the loads and the stores.
            each += CYCLES_PER_EVICTION * radix as f64;
        }
        let runs = (self.len / radix / span) as f64;
        each * runs * span as f64 / self.unit.lanes as f64
            + CYCLES_PER_RUN * runs
            + CYCLES_PER_STAGE
    }

    /// One butterfly with `more` instructions around it, and its loads and stores.
    fn butterfly(&self, Kernels { radix, cost, .. }: Kernels, more: usize) -> f64 {
        let spilled = (radix + 6).saturating_sub(self.unit.registers).min(radix);
        butterfly_cycles(self.unit.has_fma, cost + more, radix, spilled)
    }

    /// What `vectors` cost beyond that, in a stage that ranges over `points`.
    fn traffic(&self, vectors: usize, points: usize) -> f64 {
        let bytes = points.saturating_mul(2 * self.element_bytes);
        let per_line = line_cycles([self.target.l1_bytes, self.target.l2_bytes], bytes);
        per_line * (vectors * self.unit.lanes * self.element_bytes) as f64 / 64.0
    }
}
