//! Divide and conquer. Two halves are solved apart, and what couples them is a change of rank one.
//!
//! A merge needs only the first and last elements of its halves' vectors. So for values alone the same
//! code keeps just those two rows, and takes quadratic time.

mod merge;
mod secular;

use vitrum_base::tuning::spectral::{MAX_LEAF, MAX_VALUES_LEAF, subtree_cycles};
use vitrum_base::{MatMut, Real, Run, Workspace, WorkspaceSize, pool};
use vitrum_blas::{Blas, scale};

use super::{Form, NoConvergence, leaf};

/// The scratch that comes with each column, so that halves can divide it as they do the columns. It holds
/// a leaf's copies, or a merge's lists, its gathered columns and a strip of its vectors.
fn column_bytes<R>(n: usize, has_vectors: bool) -> usize {
    (size_of::<R>() * (128 + n * usize::from(has_vectors)) + 256).next_multiple_of(64)
}

pub(super) fn workspace<R>(n: usize, has_vectors: bool) -> WorkspaceSize {
    WorkspaceSize::slice::<R>(2 * n)
        + WorkspaceSize::slice::<u8>(n * column_bytes::<R>(n, has_vectors))
}

/// As [`super::solve`], but that the values are in no order. The largest element must be near 1.
pub(super) fn solve<R: Real + Blas>(
    run: &Run,
    form: Form,
    [d, e]: [&mut [R]; 2],
    [mut left, mut right]: [MatMut<R>; 2],
    mut work: Workspace,
) -> Result<(), NoConvergence> {
    let (n, has_vectors) = (d.len(), right.rows() > 0);
    scale(run, R::zero(), left.rb_mut());
    scale(run, R::zero(), right.rb_mut());
    let right = if has_vectors { right } else { MatMut::dense(work.take(2 * n), 2, n) };
    let scratch = work.take(n * column_bytes::<R>(n, has_vectors));
    let mut root = Node { form, has_vectors, d, e, left, right, scratch };

    // Threads take whole subtrees, and then share the work of each merge above those.
    let threads = run.target.threads_for(subtree_cycles(n) as u64).min(pool::MAX_SHARES);
    let depth =
        threads.next_power_of_two().ilog2().max(1).min((n / (MAX_LEAF + 2)).max(1).ilog2() + 1);
    let mut subtrees = [const { None }; pool::MAX_SHARES];
    root.rb_mut().gather(depth, &mut subtrees.iter_mut());
    let has_failed = std::sync::OnceLock::new();
    run.share(threads, subtrees.into_iter().flatten(), |run, node| {
        _ = node.solve(run).map_err(|failure| has_failed.set(failure));
    });
    has_failed.into_inner().map_or(Ok(()), Err)?;
    root.merge_above(run, depth, has_vectors);
    Ok(())
}

/// Consecutive rows of the matrix, and their part of each basis. `e` has an element between each two
/// columns, and a bidiagonal matrix may have one more column than it has rows.
struct Node<'a, R> {
    form: Form,
    /// If not, `right` has only two rows and `left` none.
    has_vectors: bool,
    d: &'a mut [R],
    e: &'a mut [R],
    left: MatMut<'a, R>,
    right: MatMut<'a, R>,
    scratch: &'a mut [u8],
}

impl<'a, R: Real + Blas> Node<'a, R> {
    fn rb_mut(&mut self) -> Node<'_, R> {
        let (left, right) = (self.left.rb_mut(), self.right.rb_mut());
        Node { d: self.d, e: self.e, left, right, scratch: self.scratch, ..*self }
    }

    fn is_leaf(&self) -> bool {
        self.d.len() <= if self.has_vectors { MAX_LEAF } else { MAX_VALUES_LEAF }
    }

    /// The rows and the columns of the first half. A bidiagonal matrix's next row is in neither half.
    fn cut(&self) -> [usize; 2] {
        let rows = self.d.len() / 2;
        [rows, rows + usize::from(self.form == Form::Bidiagonal)]
    }

    fn halves(self) -> [Self; 2] {
        let [rows, cols] = self.cut();
        let Self { form, has_vectors, d, e, left, right, scratch } = self;
        let (d, e) = (d.split_at_mut(cols), e.split_at_mut(cols));
        let scratch = scratch.split_at_mut(scratch.len() / right.cols() * cols);
        let blocks = |basis: MatMut<'a, R>, size: usize| match has_vectors && basis.rows() > 0 {
            true => {
                let [[first, _], [_, second]] = basis.quarters(cols);
                [first.part(..size, ..size), second]
            }
            false => basis.split_cols(cols),
        };
        let ([left, left_2], [right, right_2]) = (blocks(left, rows), blocks(right, cols));
        let (first_d, first_e) = (&mut d.0[..rows], &mut e.0[..cols - 1]);
        [
            Self { form, has_vectors, d: first_d, e: first_e, left, right, scratch: scratch.0 },
            Self {
                form,
                has_vectors,
                d: d.1,
                e: e.1,
                left: left_2,
                right: right_2,
                scratch: scratch.1,
            },
        ]
    }

    /// Takes the coupling out of a tridiagonal matrix's two halves, as a change of rank one.
    fn tear(&mut self) {
        if self.form == Form::Tridiagonal {
            let [at, _] = self.cut();
            self.d[at - 1..=at].iter_mut().for_each(|it| *it -= self.e[at - 1].abs());
        }
    }

    fn solve(mut self, run: &Run) -> Result<(), NoConvergence> {
        if self.is_leaf() {
            let Self { form, d, e, left, right, scratch, .. } = self;
            return leaf::solve(run, form, [d, e], [left, right], Workspace::new(scratch));
        }
        self.tear();
        self.rb_mut().halves().into_iter().try_for_each(|half| half.solve(run))?;
        merge::merge(run, self, true);
        Ok(())
    }

    /// Lists the subtrees at `depth`.
    fn gather<'b>(mut self, depth: u32, list: &mut impl Iterator<Item = &'b mut Option<Self>>)
    where
        'a: 'b,
    {
        if depth == 0 {
            return list.take(1).zip([self]).for_each(|(slot, node)| *slot = Some(node));
        }
        self.tear();
        self.halves().into_iter().for_each(|half| half.gather(depth - 1, list));
    }

    fn merge_above(mut self, run: &Run, depth: u32, needs_basis: bool) {
        if depth > 0 {
            self.rb_mut()
                .halves()
                .into_iter()
                .for_each(|half| half.merge_above(run, depth - 1, true));
            merge::merge(run, self, needs_basis);
        }
    }
}
