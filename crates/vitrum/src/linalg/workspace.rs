//! Working memory: the thread's, or one that the caller keeps.

use std::fmt;

use vitrum_base::WorkspaceSize;
use vitrum_base::scratch::{Reserve, Slot};

use crate::view::copy;
use crate::{Error, ErrorKind, MatMut, MatRef, Result, Scalar};

/// Working memory that lasts from one call to the next, at any size.
///
/// Without one, a thread keeps buffers of up to 2 MiB, which serve matrices of about 300 rows, and frees larger
/// ones after each call. Inside [`Self::run`] every call takes its working memory from here, so a call that
/// has run once allocates only what it returns.
///
/// ```
/// use vitrum::linalg::{Workspace, eigh_into};
/// use vitrum::{Mat, MatRef};
///
/// let (mut workspace, mut values, mut vectors) = (Workspace::new(), [0.0; 2], Mat::zeros(2, 2));
/// for step in [1.0f64, 2.0, 3.0] {
///     let a = [0.0, step, step, 0.0];
///     workspace.run(|| eigh_into(MatRef::row_major(&a, 2, 2)?, &mut values, &mut vectors))?;
///     assert!((values[1] - step).abs() < 1e-15);
/// }
/// # Ok::<(), vitrum::Error>(())
/// ```
#[derive(Default)]
pub struct Workspace(Reserve);

impl Workspace {
    /// An empty one. It grows as calls need, and its memory is freed when it is dropped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Runs `work`, whose calls on this thread use this workspace.
    pub fn run<R>(&mut self, work: impl FnOnce() -> R) -> R {
        self.0.lend(work)
    }

    /// How much memory it holds.
    pub fn bytes(&self) -> usize {
        self.0.bytes()
    }
}

impl fmt::Debug for Workspace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workspace").field("bytes", &self.bytes()).finish()
    }
}

/// The memory for one call's copies. Its arrays hold whatever was left there.
pub(crate) type Copies<'a> = vitrum_base::Workspace<'a>;

/// Runs `work` with `size` for its copies. It must not call this again, or the inner call would allocate.
#[inline]
pub(crate) fn with_copies<R>(
    size: WorkspaceSize,
    work: impl FnOnce(Copies) -> Result<R>,
) -> Result<R> {
    let no_memory = || Err(Error::of_kind(ErrorKind::OutOfMemory, "no memory for the workspace"));
    Copies::default().if_grown_in(Slot::Copies, size, work).unwrap_or_else(no_memory)
}

/// The same for one list.
#[inline]
pub(crate) fn with_scalars<T: Scalar, R>(
    len: usize,
    work: impl FnOnce(&mut [T]) -> Result<R>,
) -> Result<R> {
    with_copies(WorkspaceSize::slice::<T>(len), |mut copies| work(copies.take(len)))
}

/// The same with a copy of `a` to overwrite, and `more` beside it.
#[inline]
pub(super) fn with_copy<T: Scalar, R>(
    a: MatRef<T>,
    more: WorkspaceSize,
    work: impl FnOnce(MatMut<T>, Copies) -> Result<R>,
) -> Result<R> {
    with_copies(WorkspaceSize::matrix::<T>(a.rows(), a.cols()) + more, |mut copies| {
        let mut own = copies.take_matrix(a.rows(), a.cols());
        copy(a.0, own.rb_mut());
        work(MatMut(own), copies)
    })
}
