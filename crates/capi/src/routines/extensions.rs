//! Routines beyond the standard, with the signatures that OpenBLAS and oneMKL give them.

use std::ffi::{c_char, c_int};

use vitrum_base::{RawMat, RawVec, Run};
use vitrum_blas::{self as blas, Blas, Symmetry};
use vitrum_matmul::narrow::{self, relaxed_gemm};
use vitrum_routines::{Cost, Element};

use super::triangle;
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    Gemmt(uplo: Uplo, transa: Trans, transb: Trans, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
          lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int) {
        gemmt::<T> [fortran cblas_layout]
            {"sgemmt": f32, "dgemmt": f64, "cgemmt": C32, "zgemmt": C64};
        gemmt::<T> [fortran cblas_layout]
            {"sgemmtr": f32, "dgemmtr": f64, "cgemmtr": C32, "zgemmtr": C64};
    }
    Omatcopy(order: Layout, trans: TransOrConj, m: Size, n: Size, alpha: Number<T>, a: Array<T>,
             lda: Int, b: Array<T>, ldb: Int) {
        omatcopy::<T> [fortran cblas]
            {"somatcopy": f32, "domatcopy": f64, "comatcopy": C32, "zomatcopy": C64};
    }
    GemmBf16(transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>,
             a: Array<u16>, lda: Int, b: Array<u16>, ldb: Int, beta: Number<T>, c: Array<T>,
             ldc: Int) {
        gemm_bf16 [fortran cblas_layout] {"sbgemm": f32, "gemm_bf16bf16f32": f32};
    }
    GemmBatchStrided(transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>,
            a: Array<T>, lda: Int, stridea: Size, b: Array<T>, ldb: Int, strideb: Size,
            beta: Number<T>, c: Array<T>, ldc: Int, stridec: Int, batch: Size) {
        gemm_batch_strided::<T> [fortran cblas_layout]
            {"sgemm_batch_strided": f32, "dgemm_batch_strided": f64, "cgemm_batch_strided": C32,
             "zgemm_batch_strided": C64};
    }
    GemmBatch(transa: Array<()>, transb: Array<()>, m: Array<()>, n: Array<()>, k: Array<()>,
              alpha: Array<T>, a: Array<*mut T>, lda: Array<()>, b: Array<*mut T>, ldb: Array<()>,
              beta: Array<T>, c: Array<*mut T>, ldc: Array<()>, groups: Size,
              group_size: Array<()>) {
        gemm_batch::<T> [fortran cblas_layout]
            {"sgemm_batch": f32, "dgemm_batch": f64, "cgemm_batch": C32, "zgemm_batch": C64};
    }
}

unsafe fn gemmt<T: Blas>(call: &mut Call, args: Gemmt<T>) -> Checked {
    let Gemmt { uplo, transa, transb, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    let a = call.input(a, ("lda", lda), [n, k], transa)?;
    let b = call.input(b, ("ldb", ldb), [k, n], transb)?;
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin_scaled(alpha, [n, k])?;
    // SAFETY: the module's rule.
    let (a, b, c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    blas::triangle_update(run, alpha, a, b, beta, (c, triangle(uplo), Symmetry::Symmetric));
    Ok(())
}

unsafe fn omatcopy<T: Blas>(call: &mut Call, args: Omatcopy<T>) -> Checked {
    let Omatcopy { order, trans, m, n, alpha, a, lda, b, ldb } = args;
    call.row_major = order == b'R';
    let size = if transposes(trans) { [n, m] } else { [m, n] };
    let (a, b) =
        (call.input(a, ("lda", lda), size, trans)?, call.output(("b", b), ("ldb", ldb), size)?);
    let run = call.begin_scaled(alpha, [m, n])?;
    // SAFETY: the module's rule.
    unsafe { blas::copy(run, alpha, a.as_ref(), b.as_mut()) };
    Ok(())
}

unsafe fn gemm_bf16(call: &mut Call, args: GemmBf16<f32>) -> Checked {
    let GemmBf16 { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    call.is_product = true;
    let a = call.matrix(a, ("lda", lda), [m, k], transposes(transa))?;
    let b = call.matrix(b, ("ldb", ldb), [k, n], transposes(transb))?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run = call.begin_scaled(alpha, [m, n, k])?;
    // SAFETY: the module's rule.
    unsafe { narrow::gemm_bf16(run, k, alpha, [a, b], beta, c) };
    Ok(())
}

/// Products that differ only in where their operands are.
struct Group<T> {
    alpha: T,
    beta: T,
    operands: [RawMat<T>; 3],
    count: usize,
}

impl<T: Blas> Group<T> {
    /// Its views have no addresses yet.
    fn new(
        call: &Call,
        trans: [u8; 2],
        [m, n, k]: [usize; 3],
        [alpha, beta]: [T; 2],
        leading: [i64; 3],
        count: usize,
    ) -> Checked<Self> {
        let view = |name, index: usize, size, trans| {
            call.input(std::ptr::null_mut(), (name, leading[index]), size, trans)
        };
        let operands = [
            view("lda", 0, [m, k], trans[0])?,
            view("ldb", 1, [k, n], trans[1])?,
            view("ldc", 2, [m, n], b'N')?,
        ];
        Ok(Self { alpha, beta, operands, count })
    }

    /// The sizes of a product, and how many there are.
    fn sizes(&self) -> [usize; 4] {
        let [a, _, c] = self.operands;
        [c.rows, c.cols, a.cols, self.count]
    }

    fn cost(&self) -> Cost {
        let [m, n, k, batch] = self.sizes().map(Into::into);
        let args = [("m", m), ("n", n), ("k", k), ("batch", batch), ("alpha", self.alpha.value())];
        Cost::of_record("gemm", Element::of(T::PREFIX.as_bytes()[0]), &args)
    }

    /// `starts` gives the addresses of one product's A, B and C.
    unsafe fn multiply(&self, run: &Run, starts: impl Fn(usize) -> [*mut T; 3] + Sync) {
        // Sharing out whole products is cheaper than sharing each, if there are enough of them.
        let cycles = if self.count >= 8 {
            let each = if self.alpha.is_zero() { 0 } else { 2 * size_of::<T>() };
            self.sizes().into_iter().fold(each, usize::saturating_mul) / 256 + 100 * self.count
        } else {
            0
        };
        run.divide(self.count, 1, cycles, |run, products| {
            for starts in products.map(&starts) {
                let mut operands = self.operands;
                operands.iter_mut().zip(starts).for_each(|(view, start)| view.matrix.start = start);
                let [a, b, c] = operands;
                // SAFETY: the module's rule. The standard forbids outputs that overlap.
                unsafe {
                    relaxed_gemm(run, self.alpha, a.as_ref(), b.as_ref(), self.beta, c.as_mut())
                };
            }
        });
    }
}

unsafe fn gemm_batch_strided<T: Blas>(call: &mut Call, args: GemmBatchStrided<T>) -> Checked {
    let GemmBatchStrided {
        transa,
        transb,
        m,
        n,
        k,
        alpha,
        a,
        lda,
        stridea,
        b,
        ldb,
        strideb,
        beta,
        c,
        ldc,
        stridec,
        batch,
    } = args;
    call.is_product = true;
    let group =
        Group::new(call, [transa, transb], [m, n, k], [alpha, beta], [lda, ldb, ldc], batch)?;
    let c = call.output(("c", c), ("ldc", ldc), [m.min(m * batch), n])?.matrix.start;
    let stridec = at_least("stridec", stridec, if batch > 1 { m.min(n).min(1) } else { 0 })?;
    let run = call.begin_scaled(alpha, group.sizes())?;
    let lines = [(a, stridea), (b, strideb), (c, stridec)]
        .map(|(start, stride)| RawVec::new(start, batch, stride as isize));
    // SAFETY: passed on.
    unsafe { group.multiply(run, |index| lines.map(|it| it.at(index))) };
    Ok(())
}

/// Every argument but `groups` is an array with an element for each group, or for each product.
unsafe fn gemm_batch<T: Blas>(call: &mut Call, args: GemmBatch<T>) -> Checked {
    let GemmBatch {
        transa,
        transb,
        m,
        n,
        k,
        alpha,
        a,
        lda,
        b,
        ldb,
        beta,
        c,
        ldc,
        groups,
        group_size,
    } = args;
    call.is_product = true;
    // SAFETY: the module's rule.
    let group = |call: &Call, index: usize| unsafe {
        let trans = |name, array: *mut ()| {
            let raw = match call.abi.cblas {
                true => *array.cast::<c_int>().add(index),
                false => (*array.cast::<c_char>().add(index)).into(),
            };
            Trans::decode(call.abi.cblas, name, raw)
        };
        let size = |name, array| at_least(name, call.integer(array, index), 0);
        let (trans, sizes) = (
            [trans("transa", transa)?, trans("transb", transb)?],
            [size("m", m)?, size("n", n)?, size("k", k)?],
        );
        let (scalars, leading) = (
            [*alpha.add(index), *beta.add(index)],
            [lda, ldb, ldc].map(|it| call.integer(it, index)),
        );
        Group::new(call, trans, sizes, scalars, leading, size("group_size", group_size)?)
    };
    call.begin([groups])?;
    // Every group is checked before any is computed, so that a fault leaves all outputs untouched.
    let mut cost = Cost::NOTHING;
    for index in 0..groups {
        let group = group(call, index)?;
        if call.is_logged {
            cost = cost.and(group.cost());
        }
    }
    call.cost = Some(cost);
    let (lists, mut first) =
        ([a, b, c].map(|list| vitrum_base::Matrix::column_major(list.cast::<usize>(), 0)), 0);
    for index in 0..groups {
        let group = group(call, index)?;
        // SAFETY: the module's rule.
        unsafe {
            group.multiply(call.run, |product| {
                lists.map(|list| *list.at(first + product, 0).cast())
            });
        }
        first += group.count;
    }
    Ok(())
}
