//! Products, factorizations and transforms.

use std::ffi::{c_char, c_int};

use vitrum_gpu::{Buffer, Direction, Matrix, Queue, Triangle};
use vitrum_service::{Result, Status};

use super::queues::{vitrum_gpu_buffer_t, vitrum_gpu_queue_t};
use super::{array, guard};
use crate::api::{bad, not_null};

/// A matrix within a buffer, or a batch of them. All distances count elements. To transpose it,
/// swap `rows` with `cols` and flip `row_major`.
#[repr(C)]
pub struct vitrum_gpu_matrix_t {
    pub buffer: *const vitrum_gpu_buffer_t,
    pub rows: usize,
    pub cols: usize,
    pub row_major: c_int,
    /// Between columns, or between rows if it is row-major. 0 means that there are no gaps.
    pub leading: usize,
    pub offset: usize,
    /// How many matrices there are. 0 means 1.
    pub batch: usize,
    pub batch_stride: usize,
}

fn matrix<'a>(name: &str, given: Option<&'a vitrum_gpu_matrix_t>) -> Result<Matrix<'a>> {
    let given = not_null(name, given)?;
    // SAFETY: it is null or a live buffer.
    let buffer = unsafe { given.buffer.as_ref() };
    let buffer = buffer.ok_or_else(|| bad(format_args!("{name}->buffer"), "null", "a buffer"))?;
    let make = if given.row_major != 0 { Matrix::row_major } else { Matrix::col_major };
    let dense = make(&buffer.0, given.rows, given.cols).offset(given.offset);
    let one = if given.leading == 0 { dense } else { dense.leading(given.leading) };
    Ok(one.batch(given.batch.max(1), given.batch_stride))
}

fn buffer<'a>(name: &str, given: Option<&'a vitrum_gpu_buffer_t>) -> Result<&'a Buffer> {
    Ok(&not_null(name, given)?.0)
}

fn triangle(uplo: c_char) -> Result<Triangle> {
    match uplo.to_ne_bytes()[0] {
        b'L' | b'l' => Ok(Triangle::Lower),
        b'U' | b'u' => Ok(Triangle::Upper),
        other => Err(bad("uplo", format_args!("'{}'", other.escape_ascii()), "'L' or 'U'")),
    }
}

fn on(
    routine: &str,
    queue: Option<&vitrum_gpu_queue_t>,
    body: impl FnOnce(&Queue) -> Result<()>,
) -> Status {
    guard(routine, || body(&not_null("queue", queue)?.0))
}

/// c = alpha a b + beta c. `a` and `b` both hold f32, f64, f16 or bf16. `c` holds the same, or f32
/// for the last two. If `c` is a batch, `a` and `b` are each an equal batch or one matrix.
/// No element of `c` may lie in `a`, `b` or another member of `c`.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_gemm(
    queue: Option<&vitrum_gpu_queue_t>,
    alpha: f64,
    a: Option<&vitrum_gpu_matrix_t>,
    b: Option<&vitrum_gpu_matrix_t>,
    beta: f64,
    c: Option<&vitrum_gpu_matrix_t>,
) -> Status {
    on("gpu_gemm", queue, |it| {
        it.gemm(alpha, matrix("a", a)?, matrix("b", b)?, beta, matrix("c", c)?)
    })
}

/// y = alpha a x + beta y, in f32 or f64. `x` and `y` are single columns. A row-major one has
/// `leading` for its increment.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_gemv(
    queue: Option<&vitrum_gpu_queue_t>,
    alpha: f64,
    a: Option<&vitrum_gpu_matrix_t>,
    x: Option<&vitrum_gpu_matrix_t>,
    beta: f64,
    y: Option<&vitrum_gpu_matrix_t>,
) -> Status {
    on("gpu_gemv", queue, |it| {
        it.gemv(alpha, matrix("a", a)?, matrix("x", x)?, beta, matrix("y", y)?)
    })
}

/// LAPACK's getrf, on a column-major `a` of f32 or f64. `pivots` and `info` hold s32.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_lu(
    queue: Option<&vitrum_gpu_queue_t>,
    a: Option<&vitrum_gpu_matrix_t>,
    pivots: Option<&vitrum_gpu_buffer_t>,
    info: Option<&vitrum_gpu_buffer_t>,
) -> Status {
    on("gpu_lu", queue, |it| {
        it.lu(matrix("a", a)?, buffer("pivots", pivots)?, buffer("info", info)?)
    })
}

/// LAPACK's getrs, on a column-major `b`. A transposed `a` solves the transposed system.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_lu_solve(
    queue: Option<&vitrum_gpu_queue_t>,
    a: Option<&vitrum_gpu_matrix_t>,
    pivots: Option<&vitrum_gpu_buffer_t>,
    b: Option<&vitrum_gpu_matrix_t>,
) -> Status {
    on("gpu_lu_solve", queue, |it| {
        it.lu_solve(matrix("a", a)?, buffer("pivots", pivots)?, matrix("b", b)?)
    })
}

/// LAPACK's potrf, in f32 or f64. `uplo` is 'L' or 'U', and `info` holds s32.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_cholesky(
    queue: Option<&vitrum_gpu_queue_t>,
    uplo: c_char,
    a: Option<&vitrum_gpu_matrix_t>,
    info: Option<&vitrum_gpu_buffer_t>,
) -> Status {
    on("gpu_cholesky", queue, |it| {
        it.cholesky(triangle(uplo)?, matrix("a", a)?, buffer("info", info)?)
    })
}

/// LAPACK's potrs, on a column-major `b`.
#[unsafe(no_mangle)]
pub extern "C" fn vitrum_gpu_cholesky_solve(
    queue: Option<&vitrum_gpu_queue_t>,
    uplo: c_char,
    a: Option<&vitrum_gpu_matrix_t>,
    b: Option<&vitrum_gpu_matrix_t>,
) -> Status {
    on("gpu_cholesky_solve", queue, |it| {
        it.cholesky_solve(triangle(uplo)?, matrix("a", a)?, matrix("b", b)?)
    })
}

/// Transforms `batch` packed row-major arrays with 1 to 3 `lengths`, outermost first, and does not
/// scale. `sign` is -1 from a signal to its spectrum, and 1 back. A real signal's spectrum has
/// n / 2 + 1 for its last length. A complex transform may have one buffer for both.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vitrum_gpu_fft(
    queue: Option<&vitrum_gpu_queue_t>,
    sign: c_int,
    rank: usize,
    lengths: *const usize,
    batch: usize,
    input: Option<&vitrum_gpu_buffer_t>,
    output: Option<&vitrum_gpu_buffer_t>,
) -> Status {
    on("gpu_fft", queue, |it| {
        let direction = match sign {
            -1 => Direction::Forward,
            1 => Direction::Inverse,
            _ => return Err(bad("sign", sign, "-1 or 1")),
        };
        if !(1..=3).contains(&rank) {
            return Err(bad("rank", rank, "1, 2 or 3"));
        }
        // SAFETY: there are `rank` lengths.
        let lengths = unsafe { &*array("lengths", lengths, rank)? };
        it.fft(direction, lengths, batch, buffer("input", input)?, buffer("output", output)?)
    })
}
