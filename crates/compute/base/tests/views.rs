//! The checked views and the workspace.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_base::scratch::{self, Slot};
use vitrum_base::tuning::memory::MAX_KEPT_WORKSPACE_BYTES;
use vitrum_base::{
    Complex, Cuts, MatMut, MatRef, Run, Target, VecMut, VecRef, Workspace, WorkspaceSize,
};

fn panics<R>(work: impl FnOnce() -> R) -> bool {
    catch_unwind(AssertUnwindSafe(work)).is_err()
}

fn rows(a: MatRef<f64>) -> Vec<Vec<f64>> {
    a.transposed().columns().map(|row| row.iter().collect()).collect()
}

#[test]
fn parts_have_the_elements_that_their_ranges_say() {
    let elements: Vec<_> = (0..12).map(f64::from).collect();
    // Rows are contiguous, and come in reverse order.
    let a = MatRef::strided(&elements, [3, 4], [-4, 1]).unwrap();
    assert_eq!(rows(a.part(1.., 1..=2)), [[5.0, 6.0], [1.0, 2.0]]);
    let [[corner, right], [below, rest]] = a.quarters(2);
    assert_eq!(rows(corner), [[8.0, 9.0], [4.0, 5.0]]);
    assert_eq!(rows(right), [[10.0, 11.0], [6.0, 7.0]]);
    assert_eq!([rows(below), rows(rest)], [[[0.0, 1.0]], [[2.0, 3.0]]]);
    let [head, tail] = a.col(3).split_at(1);
    assert_eq!((head.at(0), rows(tail.into_column())), (11.0, vec![vec![7.0], vec![3.0]]));
    assert!(a.part(3.., ..).is_empty() && a.split_cols(4)[1].is_empty());
}

#[test]
fn conjugation_follows_every_part() {
    let elements = [1.0, 2.0, 3.0, 4.0].map(|im| Complex::new(0.0, im));
    let a = MatRef::dense(&elements, 2, 2).adjoint();
    assert_eq!(a.part(1.., ..).row(0).part(..1).at(0).im, -3.0);
    assert_eq!(a.col(1).conj_if(true).into_column().at(0, 0).im, 2.0);
}

#[test]
#[allow(clippy::reversed_empty_ranges, reason = "that is what is tested")]
fn whatever_is_out_of_bounds_panics() {
    let mut elements = [0f64; 16];
    assert!(panics(|| MatRef::dense(&elements, 17, 1)));
    assert!(panics(|| MatRef::dense(&elements, 1 << (usize::BITS - 1), 2)));
    // Each of these would still be within the slice.
    let mut a = MatMut::dense(&mut elements, 4, 4).part(..2, ..3);
    assert!(panics(|| a[(2, 0)]) && panics(|| a[(0, 3)] = 1.0) && panics(|| a.at(2, 2)));
    assert!(panics(|| a.rb().part(..3, ..)) && panics(|| a.rb().part(.., 2..1)));
    assert!(panics(|| a.rb().part(..=usize::MAX, ..)) && panics(|| a.rb().quarters(3)));
    assert!(panics(|| a.rb().col(3)) && panics(|| a.rb().row(2)));
    assert!(panics(|| a.two_rows(1, 1).len()) && panics(|| a.two_rows(0, 2).len()));
    let mut x = a.col(0);
    assert!(panics(|| x[2]) && panics(|| x[2] = 1.0) && panics(|| x.at(2)));
    assert!(panics(|| x.rb().part(1..3)) && panics(|| x.rb().split_at(3)));
    assert_eq!(elements, [0.0; 16]);
}

#[test]
#[cfg(debug_assertions)]
fn raw_views_and_buffers_are_checked_in_test_builds() {
    let elements = [0f64; 16];
    let a = MatRef::dense(&elements, 4, 4).part(..2, ..2).raw();
    // SAFETY: the element exists, though not in the view.
    assert!(panics(|| unsafe { a.get(2, 0) }));
    assert!(panics(|| a.part(0..1, 1..3)) && panics(|| a.col(0).at(2)));
    // SAFETY: the buffer is larger than what was asked for.
    let write =
        |at| scratch::with(Slot::Leaf, 8, |start: *mut f64| unsafe { *start.add(at) = 1.0 });
    assert!(!panics(|| write(7)) && panics(|| write(8)));
}

#[test]
fn views_cross_threads_as_slices_do() {
    fn both<T: Send + Sync>(view: T) -> T {
        view
    }
    let (input, mut output) = ([1f64, 2.0], [0f64; 2]);
    let (a, x) = (both(MatRef::dense(&input, 1, 2)), both(VecRef::new(&input)));
    let [mut y, rest] = both(VecMut::new(&mut output)).split_at(1);
    let mut b = both(rest.into_column());
    std::thread::scope(|scope| {
        scope.spawn(move || y[0] = a.at(0, 1));
        scope.spawn(move || b[(0, 0)] = x.at(0));
    });
    assert_eq!(output, [2.0, 1.0]);
}

#[test]
fn threads_get_each_column_once() {
    let target = Target::current().with_threads(3);
    let run = Run::new(&target);
    let add_index = |_: &Run, cols: std::ops::Range<usize>, part: MatMut<f64>| {
        assert_eq!(cols.len(), part.cols());
        cols.zip(part.columns()).for_each(|(col, mut column)| column[1] += col as f64);
    };
    for (cols, unit, parts) in [(0, 1, 2), (1, 4, 3), (7, 2, 3), (33, 8, 5), (64, 32, 6)] {
        let (mut elements, leads) = (vec![0.0; 2 * cols], AtomicUsize::new(0));
        let mut a = MatMut::dense(&mut elements, 2, cols);
        a.rb_mut().divide_cols(&run, unit, usize::MAX, add_index);
        a.rb_mut().share_cols(&run, 3, Cuts::at_most(parts, cols, unit), None, add_index);
        let mut lead = |_: &Run| _ = leads.fetch_add(1, Relaxed);
        a.rb_mut().share_cols(
            &run,
            3,
            Cuts::exactly(parts, cols, unit),
            Some(&mut lead),
            add_index,
        );
        assert!(a.rb().row(1).iter().eq((0..cols).map(|col| 3.0 * col as f64)));
        assert_eq!(leads.into_inner(), 1);
        assert!(panics(|| a.share_cols(&run, 1, Cuts::exactly(1, cols + 1, 1), None, add_index)));
    }
}

#[test]
fn a_workspace_hands_out_aligned_arrays_until_it_is_empty() {
    let mut memory = [0f32; 111];
    for offset in 0..16 {
        // Whatever its alignment, this has five whole cache lines.
        let mut work = Workspace::new(&mut memory[offset..offset + 95]);
        let first = work.slice::<f64>(9).unwrap();
        let lent = work.rb_mut().slice::<i32>(1).unwrap().as_ptr().addr();
        let second = work.matrix::<f32>(3, 3).unwrap();
        assert_eq!(first.as_ptr().addr() % 64, 0);
        assert_eq!([lent, second.raw().matrix.start.addr()], [first.as_ptr().addr() + 128; 2]);
        assert!(work.slice::<u8>(1).is_none() && work.slice::<f64>(0).is_some());
        assert!(work.slice::<f64>(usize::MAX).is_none());
    }
}

#[test]
fn a_workspace_grows_only_if_it_must_and_can() {
    let mut memory = [1u8; 1024];
    let mut first_byte = |bytes| {
        let size = WorkspaceSize::slice::<u8>(bytes);
        Workspace::new(&mut memory).grown(size, |mut work| work.slice::<u8>(1).unwrap()[0])
    };
    assert_eq!([512, 2048, usize::MAX].map(&mut first_byte), [1, 0, 1]);
}

#[test]
fn only_a_small_workspace_is_kept() {
    let is_kept = |bytes| {
        let mark =
            |mut work: Workspace| std::mem::replace(&mut work.slice::<u8>(bytes).unwrap()[0], 1);
        [(); 2].map(|()| Workspace::default().grown(WorkspaceSize::slice::<u8>(bytes), mark))[1]
            == 1
    };
    assert!(is_kept(MAX_KEPT_WORKSPACE_BYTES) && !is_kept(MAX_KEPT_WORKSPACE_BYTES + 1));
}
