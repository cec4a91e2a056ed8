//! Solves a small problem by iteration, with its vectors in a padded copy.

use vitrum_base::lanes::Lanes;
use vitrum_base::simd::{Kernel, Vectors};
use vitrum_base::tuning::spectral::MAX_LEAF;
use vitrum_base::{MatMut, Real, Run, Workspace, WorkspaceSize};

use super::rotation::{Basis, Padded, Rotation};
use super::{Form, NoConvergence, golub_kahan, ql};

/// The most that a leaf's column is padded to.
const MAX_HEIGHT: usize = (MAX_LEAF + 1).next_multiple_of(16);

pub(super) fn workspace<R>(cols: usize) -> WorkspaceSize {
    let each = WorkspaceSize::slice::<R>(cols * MAX_HEIGHT);
    each + each
}

/// Leaves the values in `d`, in no order. A basis with fewer rows than columns gets the vectors' first and
/// last elements, or none. A bidiagonal matrix may have one more column than it has rows, and the last of
/// `right` is then its null vector.
pub(super) fn solve<R: Real>(
    run: &Run,
    form: Form,
    [d, e]: [&mut [R]; 2],
    [left, right]: [MatMut<R>; 2],
    work: Workspace,
) -> Result<(), NoConvergence> {
    run.kernel(Leaf { form, d, e, left, right, work })
}

struct Leaf<'a, R> {
    form: Form,
    d: &'a mut [R],
    e: &'a mut [R],
    left: MatMut<'a, R>,
    right: MatMut<'a, R>,
    work: Workspace<'a>,
}

impl<R: Real> Kernel for Leaf<'_, R> {
    type Output = Result<(), NoConvergence>;

    #[inline(always)]
    fn run<S: Vectors>(self, simd: S) -> Self::Output {
        let Self { form, d, e, left, right, mut work } = self;
        let (n, mut u, mut v) =
            (d.len(), identity(simd, &left, &mut work), identity(simd, &right, &mut work));
        if form == Form::Tridiagonal {
            ql::iterate(d, e, &mut v)?;
        } else {
            let (e, extra) = e.split_at_mut(n - 1);
            // Rotations from the right push the extra column's element up and out of the matrix.
            if let [mut stray] = *extra {
                for at in (0..n).rev() {
                    let rotation;
                    (rotation, d[at]) = Rotation::clearing(d[at], stray);
                    v.rotate(at, n, rotation);
                    if at > 0 {
                        (e[at - 1], stray) = rotation.apply(e[at - 1], R::zero());
                    }
                }
            }
            golub_kahan::iterate(d, e, &mut u, &mut v)?;
        }
        for (basis, out) in [(u, left), (v, right)] {
            let elements = bytemuck::cast_slice::<_, R>(basis.vectors);
            let (pitch, rows) = (basis.height * Lanes::<R, S>::COUNT, out.rows());
            for (col, out) in out.columns().enumerate().take_while(|_| rows > 0) {
                out.copy_from(&elements[col * pitch..][..rows]);
            }
        }
        Ok(())
    }
}

/// The rows of the identity that `shape` stands for.
#[inline(always)]
fn identity<'a, R: Real, S: Vectors>(
    simd: S,
    shape: &MatMut<R>,
    work: &mut Workspace<'a>,
) -> Padded<'a, R, S> {
    let (lanes, rows, cols) = (Lanes::<R, S>::new(simd), shape.rows(), shape.cols());
    let pitch = rows.next_multiple_of(Lanes::<R, S>::COUNT);
    let elements = work.zeros::<R>(pitch * cols);
    for row in 0..rows {
        let col = if row + 1 == rows { cols - 1 } else { row };
        elements[col * pitch + row] = R::one();
    }
    Padded { lanes, vectors: lanes.vectors_mut(elements), height: pitch / Lanes::<R, S>::COUNT }
}
