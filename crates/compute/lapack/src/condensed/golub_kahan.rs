//! Golub and Kahan's iteration on an upper bidiagonal matrix.
//!
//! With Demmel and Kahan's tests and their sweep without a shift, even the smallest singular values keep
//! their relative accuracy. As in [`super::ql`], the choices that fix signs are the reference LAPACK's.

use vitrum_base::{Real, real};

use super::rotation::{Basis, Rotation, length};
use super::{Direction, NoConvergence};

/// Leaves the singular values in `d`, in no order, and multiplies each basis by its side's vectors.
#[doc(alias = "bdsqr")]
#[inline(always)]
pub(crate) fn iterate<R: Real, B: Basis<R>>(
    d: &mut [R],
    e: &mut [R],
    u: &mut B,
    v: &mut B,
) -> Result<(), NoConvergence> {
    let (n, roundoff) = (d.len(), R::epsilon() * real(0.5));
    let tolerance = roundoff * real(if size_of::<R>() == 4 { 10.0 } else { 98.7 });
    let count: R = real(n as f64);
    let smallest =
        lower_bound(d, e, Direction::new(0, n - 1, true), n, R::zero()).unwrap_or(R::zero());
    let floor = (tolerance * smallest / count.sqrt())
        .max(R::min_positive_value() * count * count * real(6.0));

    // About `n * n` steps are usual.
    let (mut last, mut steps_left) = (n - 1, 12 * n * n + 100);
    let (mut downwards, mut swept) = (true, 0..0);
    while last > 0 {
        let first = (0..last).rev().find(|&at| e[at].abs() <= floor).map_or(0, |at| at + 1);
        if first > 0 {
            e[first - 1] = R::zero();
        }
        let size = last + 1 - first;
        if size <= 2 {
            if size == 2 {
                let [left, right] = diagonalize(d, e, first);
                u.rotate(first, last, left);
                v.rotate(first, last, right);
            }
            last = last.saturating_sub(size);
            continue;
        }
        // A new block is swept from its larger end. Going up is going down its transpose.
        if first >= swept.end || last < swept.start {
            downwards = d[first].abs() >= d[last].abs();
        }
        let way = Direction::new(first, last, downwards);
        let (end, corner) = (way.e(size - 2), d[way.d(size - 1)]);
        let bound = match e[end].abs() <= tolerance * corner.abs() {
            true => Err(end),
            false => lower_bound(d, e, way, size, tolerance),
        };
        let Ok(smallest) = bound.map_err(|negligible| e[negligible] = R::zero()) else { continue };
        swept = first..last + 1;
        steps_left = steps_left.checked_sub(size - 1).ok_or(NoConvergence)?;

        let largest = d[first..=last]
            .iter()
            .chain(&e[first..last])
            .fold(R::zero(), |most, it| if it.abs() > most { it.abs() } else { most });
        let shift = singular_values(d[way.d(size - 2)], e[end], corner)[0];
        // A shift costs digits at the scale of the largest value, so it is dropped if those are needed.
        let spoils = count * tolerance * smallest <= largest * roundoff.max(tolerance * real(0.01));
        let is_useless = shift <= roundoff.sqrt() * d[way.d(0)].abs();
        let (u, v) = if downwards { (&mut *u, &mut *v) } else { (&mut *v, &mut *u) };
        match spoils || is_useless {
            true => sweep_without_shift(d, e, way, size, u, v),
            false => sweep(d, e, way, size, shift, u, v),
        }
    }
    for (at, value) in d.iter_mut().enumerate() {
        if *value < R::zero() {
            v.negate(at);
        }
        *value = value.abs();
    }
    Ok(())
}

/// An estimate of the smallest singular value, or else a place in `e` whose element changes no value by
/// more than `tolerance` of itself.
#[inline(always)]
fn lower_bound<R: Real>(
    d: &[R],
    e: &[R],
    way: Direction,
    size: usize,
    tolerance: R,
) -> Result<R, usize> {
    let (mut leading, mut least) = (d[way.d(0)].abs(), d[way.d(0)].abs());
    for at in 0..size - 1 {
        let off = e[way.e(at)].abs();
        if off < tolerance * leading {
            return Err(way.e(at));
        }
        leading = d[way.d(at + 1)].abs() * (leading / (leading + off + R::min_positive_value()));
        least = if leading < least { leading } else { least };
    }
    Ok(least)
}

#[inline(always)]
fn sweep<R: Real, B: Basis<R>>(
    d: &mut [R],
    e: &mut [R],
    way: Direction,
    size: usize,
    shift: R,
    u: &mut B,
    v: &mut B,
) {
    let (mut diagonal, mut off) = (d[way.d(0)], e[way.e(0)]);
    // The first column of `B^T B - shift^2`, over its corner of B.
    let mut pivot = (diagonal.abs() - shift) * (R::one().copysign(diagonal) + shift / diagonal);
    let mut bulge = off;
    for at in 0..size - 1 {
        let (here, next) = (way.d(at), way.d(at + 1));
        let (right, r) = Rotation::clearing(pivot, bulge);
        if at > 0 {
            e[way.e(at - 1)] = r;
        }
        let (turned, beside) = right.apply(diagonal, off);
        let (left, r) = Rotation::clearing(turned, right.s * d[next]);
        (pivot, diagonal) = left.apply(beside, right.c * d[next]);
        d[here] = r;
        if at + 2 < size {
            (bulge, off) = (left.s * e[way.e(at + 1)], left.c * e[way.e(at + 1)]);
        }
        v.rotate(here, next, right);
        u.rotate(here, next, left);
    }
    (d[way.d(size - 1)], e[way.e(size - 2)]) = (diagonal, pivot);
}

/// This subtracts nothing, so every element keeps its relative accuracy.
#[inline(always)]
fn sweep_without_shift<R: Real, B: Basis<R>>(
    d: &mut [R],
    e: &mut [R],
    way: Direction,
    size: usize,
    u: &mut B,
    v: &mut B,
) {
    let [mut left, mut right] = [Rotation { c: R::one(), s: R::zero() }; 2];
    for at in 0..size - 1 {
        let (here, next, r);
        (here, next) = (way.d(at), way.d(at + 1));
        (right, r) = Rotation::clearing(d[here] * right.c, e[way.e(at)]);
        if at > 0 {
            e[way.e(at - 1)] = left.s * r;
        }
        (left, d[here]) = Rotation::clearing(left.c * r, d[next] * right.s);
        v.rotate(here, next, right);
        u.rotate(here, next, left);
    }
    let corner = d[way.d(size - 1)] * right.c;
    (d[way.d(size - 1)], e[way.e(size - 2)]) = (corner * left.c, corner * left.s);
}

/// The smaller and the larger singular value of `[f g; 0 h]`, where g is not zero.
#[inline(always)]
fn singular_values<R: Real>(f: R, g: R, h: R) -> [R; 2] {
    let (f, h) = (f.abs(), h.abs());
    let larger = (length(f + h, g) + length(f - h, g)) * real(0.5);
    [if f < h { f * (h / larger) } else { h * (f / larger) }, larger]
}

/// Diagonalizes the two rows from `at`, with the larger value first. Returns the left and right rotations.
#[inline(always)]
fn diagonalize<R: Real>(d: &mut [R], e: &mut [R], at: usize) -> [Rotation<R>; 2] {
    // The mirror image, transposed, has its larger diagonal element first.
    let is_mirrored = d[at + 1].abs() > d[at].abs();
    let (f, h) = if is_mirrored { (d[at + 1], d[at]) } else { (d[at], d[at + 1]) };
    let g = std::mem::replace(&mut e[at], R::zero());
    let (sum, difference) = (f.abs() + h.abs(), f.abs() - h.abs());
    let (long, short) = (length(sum, g), length(difference, g));
    let larger = (long + short) * real(0.5);
    // The right vector is along `(f, (larger^2 - f^2) / g)`, which is formed here without cancellation.
    let rise = (g / (long + sum) + g / (short + difference)) * real(0.5) * (larger + f.abs());
    let (right, first) = (Rotation::clearing(f, rise).0, larger.copysign(f + R::zero()));
    let left = Rotation { c: (f * right.c + g * right.s) / first, s: h * right.s / first };
    (d[at], d[at + 1]) = (first, h * (f.abs() / larger));
    let mirrored = |Rotation { c, s }| Rotation { c: s, s: c };
    if is_mirrored { [mirrored(right), mirrored(left)] } else { [left, right] }
}
