//! Views, factors and thread limits among the caller's own threads.

use rayon::prelude::*;
use vitrum::{
    Mat, MatMut, MatRef, gemm, get_num_threads, linalg, set_local_num_threads, with_num_threads,
};
use vitrum_testkit::in_child;

#[test]
fn views_and_results_can_cross_threads() {
    fn shareable<T: Send + Sync>() {}
    shareable::<(MatRef<f64>, MatMut<f64>, vitrum::Triangular<f64>, vitrum::Lu<f64>, vitrum::Error)>(
    );
    shareable::<(
        linalg::Lu<Mat<f64>>,
        linalg::Qr<Mat<f64>>,
        linalg::Svd<Mat<f64>>,
        linalg::Workspace,
    )>();
}

#[test]
fn parts_cover_a_view_once() {
    let mut data = [0; 35];
    let (top, bottom) = MatMut::strided(&mut data, 5, 7, -7, 1).unwrap().split_at_row(2);
    let (left, right) = top.split_at_col(7);
    let chunks: Vec<_> = bottom.col_chunks(3).collect();
    assert_eq!(
        chunks.iter().map(|it| (it.rows(), it.cols())).collect::<Vec<_>>(),
        [(3, 3), (3, 3), (3, 1)]
    );
    assert_eq!(right.view().col_chunks(2).len(), 0);
    let parts: Vec<_> = left.row_chunks(1).chain(chunks).collect();
    parts.into_par_iter().enumerate().for_each(|(index, mut part)| {
        (0..part.rows())
            .for_each(|row| (0..part.cols()).for_each(|col| part[(row, col)] += index + 1));
    });
    let lower = [3, 3, 3, 4, 4, 4, 5];
    assert_eq!(data, [lower, lower, lower, [2; 7], [1; 7]].as_flattened());
}

#[test]
#[should_panic(expected = "out of bounds")]
fn a_split_outside_the_view_panics() {
    let _ = MatRef::row_major(&[0.0; 4], 2, 2).unwrap().split_at_row(3);
}

/// The most threads that a large product gets. A worker that is slow to wake is not waited for.
fn most_threads(wanted: usize) -> usize {
    let (a, mut c) = (Mat::<f32>::zeros(400, 400), Mat::zeros(400, 400));
    let mut threads = || gemm(1.0, &a, &a, 0.0, &mut c).unwrap().threads();
    (0..if wanted == 1 { 5 } else { 500 }).map(|_| threads()).find(|&it| it > 1).unwrap_or(1)
}

#[test]
fn a_scoped_limit_binds_one_thread_and_ends_with_its_scope() {
    in_child(&[("VITRUM_NUM_THREADS", "2")], || {
        with_num_threads(1, || {
            assert_eq!(most_threads(1), 1);
            assert_eq!(std::thread::spawn(|| most_threads(2)).join().unwrap(), 2);
            assert_eq!([with_num_threads(5, get_num_threads), get_num_threads()], [5, 1]);
        });
        assert!(std::panic::catch_unwind(|| with_num_threads(1, || panic!())).is_err());
        assert!(std::panic::catch_unwind(|| with_num_threads(0, || ())).is_err());
        assert!(
            set_local_num_threads(Some(0)).unwrap_err().message().contains("is 0, but must be")
        );
        assert_eq!(get_num_threads(), 2);
        vitrum::set_num_threads(1).unwrap();
        set_local_num_threads(Some(2)).unwrap();
        assert_eq!(most_threads(2), 2);
        set_local_num_threads(None).unwrap();
        assert_eq!(most_threads(1), 1);
    });
}

#[test]
fn each_worker_of_a_pool_can_have_its_own_limit() {
    in_child(&[("VITRUM_NUM_THREADS", "4")], || {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3);
        let pool = pool.start_handler(|_| set_local_num_threads(Some(1)).unwrap()).build().unwrap();
        assert_eq!(pool.broadcast(|_| most_threads(1)), [1; 3]);
        assert_eq!(get_num_threads(), 4);
    });
}
