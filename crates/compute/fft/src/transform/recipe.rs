//! Chooses the unit, the radices and the way round a large prime, by estimated cycles.
//!
//! Only the recipe affects the bits of a result, and it never sees a thread count or an address.

use std::collections::BTreeMap;

use vitrum_base::Target;
use vitrum_base::tuning::cache::{MIN_WAYS, WAY_BYTES};
use vitrum_base::tuning::fft::{
    CYCLES_PER_EVICTION, CYCLES_PER_RUN, CYCLES_PER_STAGE, MAX_PRIME, butterfly_cycles, line_cycles,
};

use crate::kernels::{Entry, Kernels, MAX_FIXED_PRIME, Merges, Unit};
use crate::primes;
use crate::units::Precision;

/// A convolution's length is one of these times a power of two.
const ODD_PARTS: [usize; 14] = [1, 3, 5, 7, 9, 15, 21, 25, 35, 45, 63, 75, 105, 125];

#[derive(Clone)]
pub(super) struct Recipe {
    pub len: usize,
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
    Rader(Box<Recipe>),
    Bluestein(Box<Recipe>),
}

fn cheapest(recipes: impl Iterator<Item = Recipe>) -> Option<Recipe> {
    recipes.min_by(|a, b| a.cycles.total_cmp(&b.cycles))
}

impl Recipe {
    pub fn new<T: Precision>(len: usize, target: &Target) -> Self {
        // What butterflies cannot do becomes a convolution, and so may their largest prime.
        let factors = || primes::factors(len, MAX_PRIME);
        let rough = match factors().filter(|&factor| factor > MAX_PRIME).product() {
            1 => factors().last().filter(|&largest| largest > MAX_FIXED_PRIME),
            rough => Some(rough),
        };
        let convolved = rough.and_then(|rough| {
            let (leaf, cycles) = convolution::<T>(rough, target);
            let searches = T::units(target).map(|unit| Search::new::<T>(len, unit, target));
            cheapest(searches.filter_map(|mut it| it.finish(rough, leaf.clone(), cycles)))
        });
        let best = cheapest(Self::direct::<T>(len, target).into_iter().chain(convolved));
        best.unwrap_or_else(|| {
            assert_eq!(len, 1, "a unit with one lane takes every other length");
            let unit = &T::UNITS[T::UNITS.len() - 1];
            Self { len, unit, leaf_len: 1, leaf: Leaf::Identity, merges: Vec::new(), cycles: 0.0 }
        })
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

/// The better of Rader's and Bluestein's algorithms, and its cycles.
fn convolution<T: Precision>(len: usize, target: &Target) -> (Leaf, f64) {
    let lanes = T::units(target).next().map_or(1, |unit| unit.lanes) as f64;
    let cycles = |inner: &Recipe, per_point: f64| {
        let pointwise = 4.0 * inner.len as f64 / lanes + per_point * len as f64;
        2.0 * inner.cycles + pointwise + 3.0 * CYCLES_PER_STAGE
    };
    let least = 2 * len - 1;
    let lengths = ODD_PARTS.iter().map(|&odd| odd * least.div_ceil(odd).next_power_of_two());
    let near = lengths.filter(|&padded| padded <= least + least / 3);
    let padded = cheapest(near.filter_map(|padded| Recipe::direct::<T>(padded, target)));
    let padded = padded.expect("the odd parts leave no gap of a third");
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
        Self { len, unit, target, element_bytes, radices, known: BTreeMap::new() }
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

    /// Completes a recipe whose leaves each take `cycles`.
    fn finish(&mut self, leaf_len: usize, leaf: Leaf, cycles: f64) -> Option<Recipe> {
        let Self { len, unit, .. } = *self;
        let (mut count, mut merges) = (len / leaf_len, Vec::new());
        let waste = leaf_len.next_multiple_of(unit.lanes) as f64 / leaf_len as f64;
        let mut cycles = cycles * count as f64 + waste * self.merge(count)?;
        if count > 1 && !leaf_len.is_multiple_of(unit.lanes) {
            // Padded rows are a third array, which the last stage takes a row at a time.
            cycles += self.traffic(len / unit.lanes, len);
        }
        while let Some(&Some((_, kernels))) = self.known.get(&count) {
            merges.push(kernels);
            count /= kernels.radix;
        }
        Some(Recipe { len, unit, leaf_len, leaf, merges, cycles })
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
