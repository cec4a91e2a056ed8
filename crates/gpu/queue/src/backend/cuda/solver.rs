//! cuSOLVER. Each function has the safety rules of `Stream::run`.

use super::api::cusolver::{self as dn, cublasFillMode_t as Fill, cublasOperation_t as Operation};
use super::api::{Checked, Owned, get};
use super::stream::Work;
use crate::Result;
use crate::backend::{Operand, Place};
use crate::failure::unimplemented;

pub(super) type Handle = Owned<dn::cusolverDnHandle_t, dn::cusolverStatus_t>;

fn handle(work: &mut Work) -> Result<dn::cusolverDnHandle_t> {
    if let Some(handle) = &work.kept.solver {
        return Ok(handle.0);
    }
    dn::load()?;
    // SAFETY: the handle is new, and the stream outlives it.
    unsafe {
        let handle = get("cusolverDnCreate", |it| dn::cusolverDnCreate(it))?;
        let handle = Owned::new(handle, dn::cusolverDnDestroy);
        dn::cusolverDnSetStream(handle.0, work.stream.cast()).check("cusolverDnSetStream")?;
        Ok(work.kept.solver.insert(handle).0)
    }
}

/// Calls the function for `a`'s type, with arguments whose pointers take that type.
macro_rules! typed {
    ($a:ident, $single:ident | $double:ident $arguments:tt) => {
        if $a.data_type.is_double() { dn::$double $arguments } else { dn::$single $arguments }
    };
}

/// The lower triangle of a row-major matrix is the upper one of its storage.
fn triangle(a: &Operand) -> Fill {
    if a.row_major { Fill::CUBLAS_FILL_MODE_UPPER } else { Fill::CUBLAS_FILL_MODE_LOWER }
}

/// Checks the size that cuSOLVER asked for. It counts in 32 bits, and may want as many elements as
/// the matrix has, so for a larger matrix even a positive answer may have wrapped around.
fn workspace_len(rows: usize, cols: usize, asked: i32) -> Result<usize> {
    let fits = rows.checked_mul(cols).is_some_and(|it| i32::try_from(it).is_ok());
    usize::try_from(asked).ok().filter(|_| fits).ok_or_else(|| {
        unimplemented(format!(
            "a is {rows}x{cols}, but cuSOLVER needs it and its workspace to have under 2^31 elements"
        ))
    })
}

/// LU if there are pivots, and otherwise Cholesky.
#[rustfmt::skip]
pub(super) unsafe fn factor(work: &mut Work, a: &Operand, pivots: Option<Place>, info: Place) -> Result<()> {
    let (handle, [m, n, lda]) = (handle(work)?, [a.rows, a.cols, a.leading].map(|it| it as i32));
    // SAFETY: the caller vouches for the operands, and the workspace has the size that was asked for.
    unsafe {
        let elements = match pivots {
            Some(_) => get("cusolverDn<t>getrf_bufferSize", |it| typed!(a,
                cusolverDnSgetrf_bufferSize | cusolverDnDgetrf_bufferSize(handle, m, n, a.place.pointer(), lda, it)
            )),
            None => get("cusolverDn<t>potrf_bufferSize", |it| typed!(a,
                cusolverDnSpotrf_bufferSize | cusolverDnDpotrf_bufferSize(handle, triangle(a), n, a.place.pointer(), lda, it)
            )),
        }?;
        let space = work.workspace(workspace_len(a.rows, a.cols, elements)? * a.data_type.bytes())?;
        work.begin()?;
        match pivots {
            Some(pivots) => typed!(a, cusolverDnSgetrf | cusolverDnDgetrf(
                handle, m, n, a.place.pointer(), lda, space.pointer(), pivots.pointer(), info.pointer()
            )).check("cusolverDn<t>getrf"),
            None => typed!(a, cusolverDnSpotrf | cusolverDnDpotrf(
                handle, triangle(a), n, a.place.pointer(), lda, space.pointer(), elements, info.pointer()
            )).check("cusolverDn<t>potrf"),
        }
    }
}

/// With LU's factors if there are pivots, and otherwise with Cholesky's.
#[rustfmt::skip]
pub(super) unsafe fn solve(work: &mut Work, a: &Operand, pivots: Option<Place>, b: &Operand) -> Result<()> {
    let handle = handle(work)?;
    let [n, nrhs, lda, ldb] = [a.rows, b.cols, a.leading, b.leading].map(|it| it as i32);
    let operation = if a.row_major { Operation::CUBLAS_OP_T } else { Operation::CUBLAS_OP_N };
    // A solve's `info` only names a bad argument, which its status tells of too.
    let info = work.workspace(size_of::<i32>())?.pointer();
    work.begin()?;
    // SAFETY: the caller vouches for the operands.
    unsafe {
        match pivots {
            Some(pivots) => typed!(a, cusolverDnSgetrs | cusolverDnDgetrs(
                handle, operation, n, nrhs, a.place.pointer(), lda, pivots.pointer(), b.place.pointer(), ldb, info
            )).check("cusolverDn<t>getrs"),
            None => typed!(a, cusolverDnSpotrs | cusolverDnDpotrs(
                handle, triangle(a), n, nrhs, a.place.pointer(), lda, b.place.pointer(), ldb, info
            )).check("cusolverDn<t>potrs"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::workspace_len;
    use crate::Status;

    #[test]
    fn a_workspace_size_that_may_have_wrapped_is_refused() {
        assert_eq!(workspace_len(46340, 46340, 46340 * 46340), Ok(46340 * 46340));
        for (size, asked) in [(46340, i32::MIN), (46341, 1), (65536, 0)] {
            let error = workspace_len(size, size, asked).unwrap_err();
            assert_eq!(error.status(), Status::Unimplemented);
        }
    }
}
