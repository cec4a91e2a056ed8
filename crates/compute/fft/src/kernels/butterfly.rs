//! Short transforms in registers, one in each lane. They are put together from types, and every
//! index and constant is known at compile time.

use std::marker::PhantomData;
use std::mem::MaybeUninit;

use super::points::{Sink, Source};
use crate::roots::cos_sin;
use crate::vector::Vector;

/// Larger ones spill so much that they gain nothing, even with 32 registers.
pub(super) const MAX_RADIX: usize = 20;

/// Repeats `$body` with a constant `$index` below `$count`, from a list or a range. The optimiser
/// would not unroll loops this large.
macro_rules! unrolled {
    ($index:ident < $count:expr, 8 => $body:expr) => {
        unrolled!($index < $count, [0 1 2 3 4 5 6 7] => $body)
    };
    ($index:ident < $count:expr, 10 => $body:expr) => {
        unrolled!($index < $count, [0 1 2 3 4 5 6 7 8 9] => $body)
    };
    ($index:ident < $count:expr, [$($value:literal)*] => $body:expr) => {{$(
        if const { $value < $count } {
            const $index: usize = $value;
            $body;
        }
    )*}};
}
pub(super) use unrolled;

/// A transform of `COUNT` points.
pub(super) trait Butterfly {
    const COUNT: usize;
    /// How many vector instructions it takes.
    const COST: usize;

    /// Transforms the points of `walk`, and gets them all before it puts any result. The direction
    /// is in `turn`: `x.swap().mul(turn)` is `x` times `-i` going forward, and times `i` going back.
    ///
    /// # Safety
    /// The source has those points, and the sink has room for `COUNT`.
    unsafe fn run<V: Vector>(turn: V, source: impl Source<V>, walk: Walk, sink: impl Sink<V>);
}

/// The indices of a butterfly's points in its source.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    first: u8,
    step: u8,
}

impl Walk {
    pub const ALL: Self = Self { first: 0, step: 1 };

    /// The index of point `j` of `count`. A walk goes once round its source, wherever it starts.
    #[cfg_attr(optimised, inline(always))]
    fn at(self, j: u8, count: u8) -> u8 {
        let index = self.first.wrapping_add(j.wrapping_mul(self.step));
        let round = count.wrapping_mul(self.step);
        if index < round { index } else { index.wrapping_sub(round) }
    }

    /// Every `step`th point from `j`.
    #[cfg_attr(optimised, inline(always))]
    fn part(self, j: u8, count: u8, step: u8) -> Self {
        Self { first: self.at(j, count), step: self.step.wrapping_mul(step) }
    }
}

/// `k / n` of a turn, for any `k`.
const fn cos(k: usize, n: usize) -> f64 {
    cos_sin(k % n, n).0
}

const fn sin(k: usize, n: usize) -> f64 {
    cos_sin(k % n, n).1
}

pub(super) struct Two;

impl Butterfly for Two {
    const COUNT: usize = 2;
    const COST: usize = 2;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<V: Vector>(_: V, source: impl Source<V>, walk: Walk, sink: impl Sink<V>) {
        // SAFETY: passed on.
        unsafe {
            let (a, b) = (source.get(walk.first as _), source.get(walk.at(1, 2) as _));
            sink.put(0, a.add(b));
            sink.put(1, a.sub(b));
        }
    }
}

/// `B` on the even points and on the odd ones, then a step of radix 2. `B`'s count is even.
pub(super) struct Twice<B>(PhantomData<B>);

impl<B: Butterfly> Butterfly for Twice<B> {
    const COUNT: usize = 2 * B::COUNT;
    const COST: usize = 2 * B::COST + 4 * B::COUNT - 3;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<V: Vector>(turn: V, source: impl Source<V>, walk: Walk, sink: impl Sink<V>) {
        let mut halves = MaybeUninit::<[[V; MAX_RADIX / 2]; 2]>::uninit();
        let even = halves.as_mut_ptr().cast::<V>();
        let odd = even.wrapping_add(B::COUNT);
        // SAFETY: passed on, and each half is written before it is read.
        unsafe {
            B::run(turn, source, walk.part(0, Self::COUNT as u8, 2), even);
            B::run(turn, source, walk.part(1, Self::COUNT as u8, 2), odd);
            unrolled!(K < B::COUNT, 8 => Self::outputs::<V, K>(turn, even, sink));
        }
    }
}

impl<B: Butterfly> Twice<B> {
    /// Puts output `K` of each half. The odd points' transform follows the even ones'.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn outputs<V: Vector, const K: usize>(turn: V, even: *mut V, sink: impl Sink<V>) {
        let upper = const { K + B::COUNT };
        // SAFETY: the caller vouches for both transforms and the sink.
        unsafe {
            let (a, b) = (even.get(K), even.get(upper));
            if const { K == 0 } {
                sink.put(K, a.add(b));
                return sink.put(upper, a.sub(b));
            }
            let (b, scale) = if const { 2 * K == B::COUNT } {
                (b.swap(), turn)
            } else {
                // With the cosine taken out, every product is fused with a sum.
                let tan = V::splat(const { sin(K, Self::COUNT) / cos(K, Self::COUNT) });
                (b.add_product(b.swap(), turn.mul(tan)), V::splat(const { cos(K, Self::COUNT) }))
            };
            sink.put(K, a.add_product(b, scale));
            sink.put(upper, a.sub_product(b, scale));
        }
    }
}

/// A prime number of points, `N`, from the sums and differences of mirrored ones.
pub(super) struct Odd<const N: usize>;

impl<const N: usize> Odd<N> {
    /// Every output meets each sine once. Taking out the largest saves a multiplication.
    const LARGEST: f64 = sin((N + 1) / 4, N);

    /// Puts output `K + 1` and its mirror image. The differences follow the sums.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn outputs<V: Vector, const K: usize>(
        [mut even, largest]: [V; 2],
        sums: *mut V,
        sink: impl Sink<V>,
    ) {
        let differences = sums.wrapping_add(N / 2);
        let plus = const { if Self::sign(K) > 0.0 { K + 1 } else { N.saturating_sub(K + 1) } };
        // SAFETY: the caller vouches for the pairs and the sink.
        unsafe {
            let mut odd = differences.get(const { Self::pivot(K) });
            unrolled!(J < N / 2, [0 1 2 3 4 5] => {
                even = even.add_product(sums.get(J), V::splat(const { cos((J + 1) * (K + 1), N) }));
                if const { J != Self::pivot(K) } {
                    let size = V::splat(const { Self::ratio(J, K).abs() });
                    odd = if const { Self::ratio(J, K) > 0.0 } {
                        odd.add_product(differences.get(J), size)
                    } else {
                        odd.sub_product(differences.get(J), size)
                    };
                }
            });
            odd = odd.swap();
            sink.put(plus, even.add_product(odd, largest));
            sink.put(N.wrapping_sub(plus), even.sub_product(odd, largest));
        }
    }

    /// The pair that meets the largest sine in output `k + 1`.
    const fn pivot(k: usize) -> usize {
        let mut j = 0;
        while j < N / 2 && sin((j + 1) * (k + 1), N).abs() != Self::LARGEST {
            j += 1;
        }
        j
    }

    /// The sine of pair `j` over that of the pivot.
    const fn ratio(j: usize, k: usize) -> f64 {
        sin((j + 1) * (k + 1), N) * Self::sign(k) / Self::LARGEST
    }

    const fn sign(k: usize) -> f64 {
        sin((Self::pivot(k) + 1) * (k + 1), N).signum()
    }
}

impl<const N: usize> Butterfly for Odd<N> {
    const COUNT: usize = N;
    const COST: usize = N / 2 * (N + 4);

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<V: Vector>(turn: V, source: impl Source<V>, walk: Walk, sink: impl Sink<V>) {
        let mut pairs = MaybeUninit::<[V; N]>::uninit();
        let sums = pairs.as_mut_ptr().cast::<V>();
        let differences = sums.wrapping_add(N / 2);
        // SAFETY: passed on, and each pair is written before it is read.
        unsafe {
            let first = source.get(walk.first as _);
            let mut total = first;
            unrolled!(J < N / 2, [0 1 2 3 4 5] => {
                let a = source.get(walk.at(J as u8 + 1, N as u8) as _);
                let b = source.get(walk.at(const { N.saturating_sub(J + 1) as u8 }, N as u8) as _);
                let sum = a.add(b);
                sums.put(J, sum);
                differences.put(J, a.sub(b));
                total = total.add(sum);
            });
            sink.put(0, total);
            let largest = turn.mul(V::splat(Self::LARGEST));
            unrolled!(K < N / 2, [0 1 2 3 4 5] => Self::outputs::<V, K>([first, largest], sums, sink));
        }
    }
}

/// `A` down the columns and `B` along the rows. Their sizes are equal, or else coprime, in which
/// case Good's order of the points needs no twiddle factors.
pub(super) struct Grid<A, B>(PhantomData<(A, B)>);

impl<A: Butterfly, B: Butterfly> Grid<A, B> {
    const SQUARE: bool = A::COUNT == B::COUNT;

    /// The index of a row's result in the whole.
    const fn place(row: usize, column: usize) -> usize {
        let mut k = row;
        while k < Self::COUNT && column != if Self::SQUARE { k / A::COUNT } else { k % B::COUNT } {
            k += A::COUNT;
        }
        k
    }
}

impl<A: Butterfly, B: Butterfly> Butterfly for Grid<A, B> {
    const COUNT: usize = A::COUNT * B::COUNT;
    const COST: usize = B::COUNT * A::COST
        + A::COUNT * B::COST
        + if Self::SQUARE { 3 * (A::COUNT - 1) * (B::COUNT - 1) } else { 0 };

    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<V: Vector>(turn: V, source: impl Source<V>, walk: Walk, sink: impl Sink<V>) {
        let mut both = MaybeUninit::<[[V; MAX_RADIX]; 2]>::uninit();
        let grid = both.as_mut_ptr().cast::<V>();
        let results = grid.wrapping_add(Self::COUNT);
        // SAFETY: passed on. The grid and one row's results fit, and are written before they are read.
        unsafe {
            unrolled!(COLUMN < B::COUNT, [0 1 2 3 4] => {
                let first = const { (if Self::SQUARE { COLUMN } else { COLUMN * A::COUNT }) as u8 };
                let column = grid.wrapping_add(const { COLUMN * A::COUNT });
                A::run(turn, source, walk.part(first, Self::COUNT as u8, B::COUNT as u8), column);
                unrolled!(ROW < A::COUNT, [1 2 3 4] => if const { Self::SQUARE && COLUMN != 0 } {
                    let value = column.get(ROW);
                    let along = value.mul(V::splat(const { cos(ROW * COLUMN, Self::COUNT) }));
                    let across = turn.mul(V::splat(const { sin(ROW * COLUMN, Self::COUNT) }));
                    column.put(ROW, along.add_product(value.swap(), across));
                });
            });
            unrolled!(ROW < A::COUNT, 8 => {
                B::run(turn, grid, Walk { first: ROW as u8, step: A::COUNT as u8 }, results);
                unrolled!(K < B::COUNT, [0 1 2 3 4] => sink.put(const { Self::place(ROW, K) }, results.get(K)));
            });
        }
    }
}
