//! One face for butterflies of a fixed size and for that of any prime.

use std::mem::MaybeUninit;

use vitrum_base::tuning::fft::MAX_PRIME;

use super::butterfly::{Butterfly, MAX_RADIX, Walk, unrolled};
use super::points::{Sink, Source, Strided, Twiddled, Twiddles, opaque};
use crate::vector::{MAX_LANES, Vector};

/// What a butterfly needs at run time.
#[derive(Clone, Copy)]
pub(crate) struct Constants {
    pub radix: usize,
    /// A vector of `1 - i` going forward, and of `-1 + i` going back.
    pub turn: *const u8,
    /// For [`AnyPrime`], the first `radix / 2` powers of a generator,
    pub powers: *const u32,
    /// and the cosine and sine of that many turns over `radix`, for the first `radix` powers.
    pub roots: *const u8,
}

/// Where each lane's results go.
pub(super) type Rows = [*mut u8; MAX_LANES];

/// Arrays are given by a start and a stride. The caller vouches for them, and for the constants.
pub(super) trait Radix {
    /// 0 if it is known only at run time.
    const FIXED: usize;

    /// A butterfly whose points are multiplied by `factors` first.
    unsafe fn merge<V: Vector>(
        constants: &Constants,
        turn: V,
        from: (*const u8, usize),
        factors: impl Twiddles,
        to: (*const u8, usize),
    );

    /// A butterfly that writes each lane's results as a row of vectors. A row's last vector ends
    /// with the last result, so it may repeat some. `LANES <= radix`.
    unsafe fn leaf<V: Vector>(
        constants: &Constants,
        turn: V,
        from: (*const u8, usize),
        rows: &Rows,
    );
}

/// Writes vector `index` of each row, from `count` results.
#[cfg_attr(optimised, inline(always))]
unsafe fn put_square<V: Vector>(results: *mut V, count: usize, index: usize, rows: &Rows) {
    let (first, last) = (index.wrapping_mul(V::LANES), count.wrapping_sub(V::LANES));
    let mut square = MaybeUninit::<[V; MAX_LANES]>::uninit();
    let square = square.as_mut_ptr().cast::<V>();
    let results = results.wrapping_add(if first < last { first } else { last });
    // SAFETY: the caller vouches for the results and the rows.
    unsafe {
        V::transpose(results, square);
        let offset = index.wrapping_mul(V::BYTES);
        unrolled!(LANE < V::LANES, 8 => square.get(LANE).store(rows[LANE].wrapping_add(offset)));
    }
}

impl<B: Butterfly> Radix for B {
    const FIXED: usize = B::COUNT;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn merge<V: Vector>(
        _: &Constants,
        turn: V,
        from: (*const u8, usize),
        factors: impl Twiddles,
        to: (*const u8, usize),
    ) {
        let source = Twiddled(Strided::<4>(from.0, from.1), factors);
        // SAFETY: passed on.
        unsafe { B::run(turn, source, Walk::ALL, Strided::<4>(to.0, to.1)) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn leaf<V: Vector>(_: &Constants, turn: V, from: (*const u8, usize), rows: &Rows) {
        let mut results = MaybeUninit::<[V; MAX_RADIX]>::uninit();
        let (results, source) = (results.as_mut_ptr().cast::<V>(), Strided::<4>(from.0, from.1));
        // SAFETY: passed on.
        unsafe {
            if const { V::LANES == 1 } {
                return B::run(turn, source, Walk::ALL, Strided::<MAX_RADIX>(rows[0], V::BYTES));
            }
            B::run(turn, source, Walk::ALL, results);
            unrolled!(INDEX < B::COUNT.div_ceil(V::LANES), 10 => put_square(results, B::COUNT, INDEX, rows));
        }
    }
}

/// A prime from 13 to [`MAX_PRIME`], by the definition. With the points in the order of a
/// generator's powers, each row of the matrix is the one before it, shifted.
pub(super) struct AnyPrime;

impl AnyPrime {
    #[cfg_attr(optimised, inline(always))]
    unsafe fn run<V: Vector>(
        constants: &Constants,
        turn: V,
        source: impl Source<V>,
        sink: impl Sink<V>,
    ) {
        let mut pairs = [const { MaybeUninit::uninit() }; MAX_PRIME / 2];
        let (half, mut row) = (constants.radix / 2, 0);
        // SAFETY: the constants are those of this prime, and `half` pairs are written.
        unsafe {
            let first = source.get(0);
            let mut total = first;
            for (index, pair) in pairs[..half].iter_mut().enumerate() {
                let j = *constants.powers.add(index) as usize;
                let (a, b) = (source.get(j), source.get(constants.radix - j));
                total = total.add(pair.write([a.add(b), a.sub(b)])[0]);
            }
            sink.put(0, total);
            let pairs = pairs[..half].assume_init_ref();
            while !(half - row).is_multiple_of(4) {
                Self::rows::<V, 3>(constants, [turn, first], pairs, row, sink);
                row += 3;
            }
            while row < half {
                Self::rows::<V, 4>(constants, [turn, first], pairs, row, sink);
                row += 4;
            }
        }
    }

    /// Computes `ROWS` results from `row` on, and their mirror images.
    #[cfg_attr(optimised, inline(always))]
    unsafe fn rows<V: Vector, const ROWS: usize>(
        constants: &Constants,
        [turn, first]: [V; 2],
        pairs: &[[V; 2]],
        row: usize,
        sink: impl Sink<V>,
    ) {
        // SAFETY: rows and pairs are both fewer than `radix / 2`.
        unsafe {
            let mut roots = constants.roots.cast::<[V::Real; 2]>().add(row);
            let (mut even, mut odd) = ([first; 4], [V::splat(0.0); 4]);
            for &[sum, difference] in pairs {
                unrolled!(R < ROWS, [0 1 2 3] => {
                    let [cos, sin] = *roots.wrapping_add(R);
                    even[R] = even[R].add_product(sum, V::broadcast(cos));
                    odd[R] = odd[R].add_product(difference, V::broadcast(sin));
                });
                roots = opaque(roots.wrapping_add(1).cast()).cast();
            }
            unrolled!(R < ROWS, [0 1 2 3] => {
                let (k, odd) = (*constants.powers.add(row).add(R) as usize, odd[R].swap());
                sink.put(k, even[R].add_product(odd, turn));
                sink.put(constants.radix - k, even[R].sub_product(odd, turn));
            });
        }
    }
}

impl Radix for AnyPrime {
    const FIXED: usize = 0;

    #[cfg_attr(optimised, inline(always))]
    unsafe fn merge<V: Vector>(
        constants: &Constants,
        turn: V,
        from: (*const u8, usize),
        factors: impl Twiddles,
        to: (*const u8, usize),
    ) {
        let source = Twiddled(Strided::<1>(from.0, from.1), factors);
        // SAFETY: passed on.
        unsafe { Self::run(constants, turn, source, Strided::<1>(to.0, to.1)) }
    }

    #[cfg_attr(optimised, inline(always))]
    unsafe fn leaf<V: Vector>(
        constants: &Constants,
        turn: V,
        from: (*const u8, usize),
        rows: &Rows,
    ) {
        let mut results = MaybeUninit::<[V; MAX_PRIME]>::uninit();
        let (results, source) = (results.as_mut_ptr().cast::<V>(), Strided::<1>(from.0, from.1));
        // SAFETY: passed on.
        unsafe {
            if const { V::LANES == 1 } {
                return Self::run(constants, turn, source, Strided::<1>(rows[0], V::BYTES));
            }
            Self::run(constants, turn, source, results);
            for index in 0..constants.radix.div_ceil(V::LANES) {
                put_square(results, constants.radix, index, rows);
            }
        }
    }
}
