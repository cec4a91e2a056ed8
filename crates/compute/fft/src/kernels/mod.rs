//! All the vector code: written once, and compiled for each unit and radix.

mod butterfly;
mod in_registers;
mod odd_real;
mod points;
mod radix;
mod sweep;
mod transposition;

use butterfly::{Butterfly, Grid, Odd, Twice, Two};
use in_registers::InRegisters;
pub(crate) use odd_real::{
    HalfRows, MATRIX_COLUMNS, MatrixLeaves, MirroredProducts, matrix_vectors,
};
use odd_real::{Hartley, MatrixSweep, MirroredProductSweep, PairedSweep, Unfold};
pub(crate) use points::expands_twiddles;
pub(crate) use radix::Constants;
use radix::{AnyPrime, Radix};
use sweep::{LeafSweep, MergeSweep, MirrorSweep, ProductSweep};
pub(crate) use sweep::{Leaves, Merges, Mirrors, Products};
pub(crate) use transposition::Tile;
use transposition::Transposition;
use vitrum_service::Isa;

use crate::vector::Vector;

/// A compiled [`Routine`](crate::vector::Routine).
pub(crate) type Entry<Arguments> = unsafe fn(&Arguments, *const u8, *mut u8);

/// The kernels of one radix.
#[derive(Clone, Copy)]
pub(crate) struct Kernels {
    pub radix: usize,
    /// The vector instructions in a butterfly.
    pub cost: usize,
    /// `None` if the radix is less than the lanes.
    pub leaves: Option<Entry<Leaves>>,
    /// The same for real columns, for some odd radices.
    pub paired_leaves: Option<Entry<Leaves>>,
    /// Complex leaves and a merge whose radix is the lanes, for some radices that the lanes divide.
    pub in_registers: Option<Entry<Merges>>,
    pub merges: Entry<Merges>,
    /// The same with factored twiddles, for some radices that suit long lines.
    pub factored_merges: Option<Entry<Merges>>,
}

/// The kernels of one vector type.
pub(crate) struct Unit {
    pub isa: Isa,
    pub lanes: usize,
    pub registers: usize,
    pub has_fma: bool,
    fixed: &'static [Option<Kernels>],
    any_prime: Kernels,
    pub multiply: Entry<Products>,
    pub swap_and_multiply: Entry<Products>,
    pub mix_mirrors: Entry<Mirrors>,
    pub matrix_leaves: Entry<MatrixLeaves>,
    pub multiply_mirrored: Entry<MirroredProducts>,
    pub unfold: Entry<HalfRows>,
    pub hartley: Entry<(usize, f64)>,
    pub gather: Entry<Tile>,
    pub scatter: Entry<Tile>,
}

/// Primes above this have no butterfly of their own.
pub(crate) const MAX_FIXED_PRIME: usize = 13;

type Three = Odd<3>;
type Four = Twice<Two>;
type Five = Odd<5>;
type Seven = Odd<7>;
type Eight = Twice<Four>;

impl Kernels {
    const fn of<V: Vector, R: Radix>(cost: usize) -> Self {
        let leaves: Option<Entry<_>> = if const { R::FIXED == 0 || R::FIXED >= V::LANES } {
            Some(V::enter::<LeafSweep<R>>)
        } else {
            None
        };
        let factored_merges: Option<Entry<_>> =
            if const { V::BYTES >= 32 && matches!(R::FIXED, 5..=10 | 16) } {
                Some(V::enter::<MergeSweep<R, true>>)
            } else {
                None
            };
        Self {
            radix: R::FIXED,
            cost,
            leaves,
            paired_leaves: None,
            in_registers: None,
            merges: V::enter::<MergeSweep<R, false>>,
            factored_merges,
        }
    }

    /// A butterfly with more points than there are registers is not compiled.
    const fn fixed<V: Vector, B: Butterfly>() -> Option<Self> {
        if const { B::COUNT > V::REGISTERS } {
            None
        } else if const { V::BYTES >= 32 && B::COUNT % 4 == 0 && B::COUNT % V::LANES == 0 } {
            Some(Self {
                in_registers: Some(V::enter::<InRegisters<B>>),
                ..Self::of::<V, B>(B::COST)
            })
        } else if const { B::COUNT % 2 == 1 && B::COUNT >= V::LANES } {
            Some(Self {
                paired_leaves: Some(V::enter::<PairedSweep<B>>),
                ..Self::of::<V, B>(B::COST)
            })
        } else {
            Some(Self::of::<V, B>(B::COST))
        }
    }
}

impl Unit {
    pub const fn of<V: Vector>() -> Self {
        Self {
            isa: V::ISA,
            lanes: V::LANES,
            registers: V::REGISTERS,
            has_fma: V::HAS_FMA,
            fixed: &const {
                [
                    Kernels::fixed::<V, Two>(),
                    Kernels::fixed::<V, Three>(),
                    Kernels::fixed::<V, Four>(),
                    Kernels::fixed::<V, Five>(),
                    Kernels::fixed::<V, Grid<Three, Two>>(),
                    Kernels::fixed::<V, Seven>(),
                    Kernels::fixed::<V, Eight>(),
                    Kernels::fixed::<V, Grid<Three, Three>>(),
                    Kernels::fixed::<V, Grid<Five, Two>>(),
                    Kernels::fixed::<V, Odd<11>>(),
                    Kernels::fixed::<V, Grid<Four, Three>>(),
                    Kernels::fixed::<V, Odd<13>>(),
                    Kernels::fixed::<V, Grid<Seven, Two>>(),
                    Kernels::fixed::<V, Grid<Five, Three>>(),
                    Kernels::fixed::<V, Twice<Eight>>(),
                    Kernels::fixed::<V, Grid<Five, Four>>(),
                ]
            },
            any_prime: const { Kernels::of::<V, AnyPrime>(0) },
            multiply: V::enter::<ProductSweep<false>>,
            swap_and_multiply: V::enter::<ProductSweep<true>>,
            mix_mirrors: V::enter::<MirrorSweep>,
            matrix_leaves: V::enter::<MatrixSweep>,
            multiply_mirrored: V::enter::<MirroredProductSweep>,
            unfold: V::enter::<Unfold>,
            hartley: V::enter::<Hartley>,
            gather: V::enter::<Transposition<true>>,
            scatter: V::enter::<Transposition<false>>,
        }
    }

    pub fn fixed(&self) -> impl Iterator<Item = Kernels> {
        self.fixed.iter().flatten().copied()
    }

    /// For a prime above [`MAX_FIXED_PRIME`] and up to `MAX_PRIME`.
    pub fn prime(&self, radix: usize) -> Kernels {
        Kernels { radix, cost: radix / 2 * (radix + 8), ..self.any_prime }
    }
}
