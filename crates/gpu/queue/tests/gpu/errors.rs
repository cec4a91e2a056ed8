use vitrum_gpu::DataType::{C32, F32, F64, I32};
use vitrum_gpu::Direction::Forward;
use vitrum_gpu::Status::{InvalidArguments, OutOfMemory, Unimplemented};
use vitrum_gpu::{Arg, Grid, Kernel, Matrix, Source, Triangle};
use vitrum_testkit::records;

use crate::{FILL, ONE, assert_fails, compile, on_pocl};

#[test]
fn each_bad_operand_is_named_and_logged_once_and_nothing_is_written() {
    let variables = [("VITRUM_VERBOSE", "check"), ("VITRUM_VERBOSE_FORMAT", "json")];
    let child = on_pocl(&variables, |queue, other| {
        let x = queue.upload(&[1.0f32; 6]).unwrap();
        let [doubles, integers, complex] = [F64, I32, C32].map(|it| queue.zeros(it, 4).unwrap());
        let foreign = other.zeros(F32, 4).unwrap();
        let square = |buffer| Matrix::col_major(buffer, 2, 2);
        let (a, whole) = (square(&x), square(&integers));
        let gemm = |b, c| queue.gemm(1.0, a, b, 0.0, c);
        let invalid = [
            (gemm(square(&foreign), a), "b is on opencl:"),
            (gemm(square(&doubles), a), "b holds f64, but must hold f32"),
            (gemm(Matrix::col_major(&x, 3, 2), a), "b is 3x2, but must be 2x2"),
            (gemm(a, a.offset(3)), "c needs 7 elements, but its buffer has 6"),
            (gemm(a, a.offset(usize::MAX)), "c needs"),
            (gemm(a, a.batch(3, usize::MAX)), "c needs"),
            (gemm(a, a.leading(1)), "is 1, but must be at least 2"),
            (gemm(a.batch(2, 0), a), "b is a batch of 2"),
            (gemm(a, a.batch(2, 0)), "must not overlap"),
            (queue.gemv(1.0, a, a, 0.0, a), "x is 2x2, but must be 2x1"),
            (queue.lu(a, &x, &integers), "pivots holds f32, but must hold i32"),
            (queue.lu(a, &integers, &integers), "pivots and info are one buffer"),
            (queue.lu_solve(a, &integers, a), "pivots[0] is 0, but must be from 1 to 2"),
            (queue.cholesky(Triangle::Lower, Matrix::col_major(&x, 2, 3), &integers), "a is 2x3"),
            (queue.fft(Forward, &[6], 1, &x, &x), "the spectrum holds f32"),
            (queue.fft(Forward, &[5], 1, &complex, &complex), "the signal needs 5"),
            (queue.fft(Forward, &[usize::MAX; 3], 2, &x, &complex), "the signal needs"),
            (queue.fft(Forward, &[], 1, &x, &complex), "0 lengths"),
            (queue.fft(Forward, &[2, 0], 1, &x, &complex), "none may be 0"),
            (queue.write(&x, 6, &[2.0f32]), "the upload needs 7"),
            (queue.write_bytes(&x, 0, &[0; 5]), "not a whole number of f32"),
            (queue.download::<i32>(&x).map(drop), "holds f32"),
            (queue.copy(&foreign, &x), "the target has 6 elements, but must have 4"),
            (other.copy(&x, &x), "the target is on"),
        ];
        invalid
            .into_iter()
            .for_each(|(result, words)| assert_fails(result, InvalidArguments, words));
        assert_fails(queue.gemm(1.0, whole, whole, 0.0, whole), Unimplemented, "i32 into i32");
        assert_fails(queue.lu(a.t(), &integers, &integers), Unimplemented, "row-major");
        assert_fails(queue.zeros(F64, usize::MAX), OutOfMemory, "cannot hold");
        assert_eq!(queue.download::<f32>(&x).unwrap(), [1.0; 6]);
    });
    child.inspect(|child| assert_eq!(records(&child.stdout, "error").len(), 27));
}

#[test]
fn pivots_are_checked_again_after_a_write_or_for_another_order() {
    on_pocl(&[], |queue, _| {
        let (a, b) = ([0.0f32, 1.0, 2.0, 0.0], [6.0f32, 5.0]);
        let (a, b) = (queue.upload(&a).unwrap(), queue.upload(&b).unwrap());
        let [pivots, info] = [2, 1].map(|len| queue.zeros(I32, len).unwrap());
        let square = |order| Matrix::col_major(&a, order, order);
        let solve = |order| queue.lu_solve(square(order), &pivots, Matrix::col_major(&b, order, 1));
        queue.lu(square(2), &pivots, &info).unwrap();
        assert_fails(solve(1), InvalidArguments, "pivots[0] is 2, but must be from 1 to 1");
        queue.write(&pivots, 1, &[3]).unwrap();
        assert_fails(solve(2), InvalidArguments, "pivots[1] is 3");
        queue.write(&pivots, 1, &[2]).unwrap();
        solve(2).unwrap();
        assert_eq!(queue.download::<f32>(&b).unwrap(), [5.0, 3.0]);
    });
}

#[test]
fn a_bad_kernel_or_launch_leaves_the_queue_usable() {
    on_pocl(&[], |queue, other| {
        let refuses = |name, text, words| {
            assert_fails(
                Kernel::compile(queue.device(), &Source::new(name, text)),
                InvalidArguments,
                words,
            );
        };
        refuses("f", "#include \"vitrum_dump.h\"\n\nint x = oops;", "f:3:");
        refuses("absent", FILL, "no kernel absent, only [fill]");
        refuses("f", "\0", "NUL");

        let (kernel, x) = (compile(&queue, "fill", FILL), queue.zeros(I32, 1).unwrap());
        let foreign = other.zeros(I32, 1).unwrap();
        // SAFETY: only the last launch is accepted, and its one thread writes one integer.
        let launch = |grid, args: &[Arg]| unsafe { queue.launch(&kernel, grid, args) };
        let good = [(&x).into(), 7.into()];
        let invalid = [
            (launch(ONE, &good[..1]), "there are 1 arguments, but fill takes 2"),
            (launch(ONE, &[7i64.into(), 7.into()]), "argument 0 is a value, but x takes a buffer"),
            (launch(ONE, &[(&x).into(), 7i64.into()]), "8 bytes of argument 1"),
            (launch(ONE, &[(&foreign).into(), 7.into()]), "argument 0 is on opencl:"),
            (launch(Grid::linear(1, 0), &good), "none may be 0"),
            (launch(Grid::linear(1, 1 << 20), &good), "a block has 1048576 threads"),
            // SAFETY: it is refused.
            (unsafe { other.launch(&kernel, ONE, &good) }, "the kernel is for"),
        ];
        invalid
            .into_iter()
            .for_each(|(result, words)| assert_fails(result, InvalidArguments, words));
        launch(ONE, &good).unwrap();
        assert_eq!(queue.download::<i32>(&x).unwrap(), [7]);
    });
}
