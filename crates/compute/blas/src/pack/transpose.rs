//! Transposition in x86 vector registers.
//!
//! Each register is loaded in 16-byte pieces from rows that lie apart, which leaves only cheap
//! shuffles within those pieces to do.

use std::arch::x86_64::*;

use vitrum_base::Matrix;
use vitrum_base::simd::Level;
use vitrum_service::Isa;

/// Copies from contiguous rows to contiguous columns, unless elements or matrix do not suit.
///
/// # Safety
/// Both must hold `rows` by `cols` elements, and not overlap.
#[inline]
pub(super) unsafe fn try_copy<T>(
    level: Level,
    from: Matrix<T>,
    to: Matrix<T>,
    rows: usize,
    cols: usize,
) -> bool {
    let vector_bytes = level.vector_bytes().min(rows * size_of::<T>());
    if !matches!(size_of::<T>(), 4 | 8) || cols * size_of::<T>() < 16 || vector_bytes < 16 {
        return false;
    }
    debug_assert!(level.vector_bytes() == 16 || level.isa().includes(Isa::Avx));
    // SAFETY: the level has vectors that wide, and the matrix holds at least one block.
    unsafe {
        match vector_bytes {
            64.. => with_avx512(from, to, rows, cols),
            32.. => with_avx(from, to, rows, cols),
            _ => blocks::<T, __m128>(from, to, rows, cols),
        }
    }
    true
}

#[target_feature(enable = "avx512f")]
unsafe fn with_avx512<T>(from: Matrix<T>, to: Matrix<T>, rows: usize, cols: usize) {
    // SAFETY: passed on.
    unsafe { blocks::<T, __m512>(from, to, rows, cols) }
}

#[target_feature(enable = "avx")]
unsafe fn with_avx<T>(from: Matrix<T>, to: Matrix<T>, rows: usize, cols: usize) {
    // SAFETY: passed on.
    unsafe { blocks::<T, __m256>(from, to, rows, cols) }
}

/// A block is one vector of rows by 16 bytes of columns. The last in each direction overlaps the
/// one before, so that nothing outside the matrix is touched.
#[inline(always)]
unsafe fn blocks<T, V: Register>(from: Matrix<T>, to: Matrix<T>, rows: usize, cols: usize) {
    let (height, width) = (size_of::<V>() / size_of::<T>(), 16 / size_of::<T>());
    let (from_step, to_step) = (from.row_stride_bytes(), to.col_stride_bytes());
    for row in (0..rows).step_by(height) {
        let row = row.min(rows - height);
        let (from, to) = (from.at(row, 0), to.from(row, 0));
        // SAFETY: every block lies within both matrices.
        unsafe {
            for col in (0..cols / width).map(|block| block * width) {
                block::<T, V>(from.add(col).cast(), from_step, to.at(0, col).cast(), to_step);
            }
            if !cols.is_multiple_of(width) {
                let col = cols - width;
                block::<T, V>(from.add(col).cast(), from_step, to.at(0, col).cast(), to_step);
            }
        }
    }
}

#[inline(always)]
unsafe fn block<T, V: Register>(from: *const f32, from_step: isize, to: *mut V, to_step: isize) {
    let apart = from_step * (16 / size_of::<T>()) as isize;
    // SAFETY: the caller vouches for the block and the instructions.
    unsafe {
        let first = V::load_pieces(from, apart);
        let second = V::load_pieces(from.byte_offset(from_step), apart);
        if size_of::<T>() == 8 {
            let [left, right] = V::interleave_64(first, second);
            to.write_unaligned(left);
            to.byte_offset(to_step).write_unaligned(right);
            return;
        }
        let third = V::load_pieces(from.byte_offset(2 * from_step), apart);
        let fourth = V::load_pieces(from.byte_offset(3 * from_step), apart);
        let (top, bottom) = (V::interleave_32(first, second), V::interleave_32(third, fourth));
        for half in 0..2 {
            let [left, right] = V::interleave_64(top[half], bottom[half]);
            let to = to.byte_offset(2 * half as isize * to_step);
            to.write_unaligned(left);
            to.byte_offset(to_step).write_unaligned(right);
        }
    }
}

/// The methods need the register's ISA, and `load_pieces` needs its pieces to be readable.
trait Register: Copy {
    /// Loads 16-byte pieces that lie `apart` bytes apart.
    unsafe fn load_pieces(from: *const f32, apart: isize) -> Self;
    /// Interleaves the low halves, and the high halves, of each piece by 4-byte elements.
    unsafe fn interleave_32(x: Self, y: Self) -> [Self; 2];
    /// The same by 8-byte elements.
    unsafe fn interleave_64(x: Self, y: Self) -> [Self; 2];
}

macro_rules! register {
    ($type:ty: $widen:path, $low:ident $high:ident $shuffle:ident, $($insert:ident $piece:literal)*) => {
        impl Register for $type {
            #[inline(always)]
            unsafe fn load_pieces(from: *const f32, _apart: isize) -> Self {
                // SAFETY: the trait's rules.
                unsafe {
                    let all = $widen(_mm_loadu_ps(from));
                    $(let all = $insert::<$piece>(all, _mm_loadu_ps(from.byte_offset($piece * _apart)));)*
                    all
                }
            }
            #[inline(always)]
            unsafe fn interleave_32(x: Self, y: Self) -> [Self; 2] {
                // SAFETY: the trait's rules.
                unsafe { [$low(x, y), $high(x, y)] }
            }
            #[inline(always)]
            unsafe fn interleave_64(x: Self, y: Self) -> [Self; 2] {
                // SAFETY: the trait's rules.
                unsafe { [$shuffle::<0x44>(x, y), $shuffle::<0xee>(x, y)] }
            }
        }
    };
}
register!(__m128: std::convert::identity, _mm_unpacklo_ps _mm_unpackhi_ps _mm_shuffle_ps,);
register!(__m256: _mm256_castps128_ps256, _mm256_unpacklo_ps _mm256_unpackhi_ps _mm256_shuffle_ps,
    _mm256_insertf128_ps 1);
register!(__m512: _mm512_castps128_ps512, _mm512_unpacklo_ps _mm512_unpackhi_ps _mm512_shuffle_ps,
    _mm512_insertf32x4 1 _mm512_insertf32x4 2 _mm512_insertf32x4 3);
