//! Routines beyond the standard, with the signatures that OpenBLAS and oneMKL give them.

use std::ffi::{c_char, c_int};

use vitrum_base::{RawMat, RawVec, Run};
use vitrum_blas::{self as blas, Blas, Symmetry};
use vitrum_matmul::narrow::{self, relaxed_gemm};

use super::{operations, triangle};
use crate::abi::kinds::{Choice, Trans, at_least, transposes};
use crate::abi::{Call, Checked};

pub unsafe fn gemmt<T: Blas>(
    call: &mut Call,
    uplo: u8,
    transa: u8,
    transb: u8,
    n: usize,
    k: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
    beta: T,
    c: *mut T,
    ldc: i64,
) -> Checked {
    let a = call.input(a, ("lda", lda), [n, k], transa)?;
    let b = call.input(b, ("ldb", ldb), [k, n], transb)?;
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin::<T>(operations(alpha, [n, n + 1, k]), 2 * n * k + n * (n + 1) / 2)?;
    // SAFETY: the module's rule.
    let (a, b, c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    blas::triangle_update(run, alpha, a, b, beta, (c, triangle(uplo), Symmetry::Symmetric));
    Ok(())
}

pub unsafe fn omatcopy<T: Blas>(
    call: &mut Call,
    order: u8,
    trans: u8,
    m: usize,
    n: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    b: *mut T,
    ldb: i64,
) -> Checked {
    call.row_major = order == b'R';
    let size = if transposes(trans) { [n, m] } else { [m, n] };
    let (a, b) =
        (call.input(a, ("lda", lda), size, trans)?, call.output(("b", b), ("ldb", ldb), size)?);
    let run = call.begin::<T>(operations(alpha, [m, n]), 2 * m * n)?;
    // SAFETY: the module's rule.
    unsafe { blas::copy(run, alpha, a.as_ref(), b.as_mut()) };
    Ok(())
}

pub unsafe fn gemm_bf16(
    call: &mut Call,
    transa: u8,
    transb: u8,
    m: usize,
    n: usize,
    k: usize,
    alpha: f32,
    a: *mut u16,
    lda: i64,
    b: *mut u16,
    ldb: i64,
    beta: f32,
    c: *mut f32,
    ldc: i64,
) -> Checked {
    call.is_product = true;
    let a = call.matrix(a, ("lda", lda), [m, k], transposes(transa))?;
    let b = call.matrix(b, ("ldb", ldb), [k, n], transposes(transb))?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run = call.begin::<f32>(operations(alpha, [2, m, n, k]), (m + n) * k / 2 + m * n)?;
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

    /// Operations and elements.
    fn work(&self) -> [usize; 2] {
        let [a, _, c] = self.operands;
        let elements = (c.rows + c.cols) * a.cols + c.rows * c.cols;
        [operations(self.alpha, [2, c.rows, c.cols, a.cols, self.count]), elements * self.count]
    }

    /// `starts` gives the addresses of one product's A, B and C.
    unsafe fn multiply(&self, run: &Run, starts: impl Fn(usize) -> [*mut T; 3] + Sync) {
        // Sharing out whole products is cheaper than sharing each, if there are enough of them.
        let cycles = if self.count >= 8 {
            self.work()[0] * size_of::<T>() / 256 + 100 * self.count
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

pub unsafe fn gemm_batch_strided<T: Blas>(
    call: &mut Call,
    transa: u8,
    transb: u8,
    m: usize,
    n: usize,
    k: usize,
    alpha: T,
    a: *mut T,
    lda: i64,
    stridea: usize,
    b: *mut T,
    ldb: i64,
    strideb: usize,
    beta: T,
    c: *mut T,
    ldc: i64,
    stridec: i64,
    batch: usize,
) -> Checked {
    call.is_product = true;
    let group =
        Group::new(call, [transa, transb], [m, n, k], [alpha, beta], [lda, ldb, ldc], batch)?;
    let c = call.output(("c", c), ("ldc", ldc), [m.min(m * batch), n])?.matrix.start;
    let stridec = at_least("stridec", stridec, if batch > 1 { m.min(n).min(1) } else { 0 })?;
    let [operations, elements] = group.work();
    let lines = [(a, stridea), (b, strideb), (c, stridec)]
        .map(|(start, stride)| RawVec::new(start, batch, stride as isize));
    // SAFETY: passed on.
    unsafe {
        group.multiply(call.begin::<T>(operations, elements)?, |index| lines.map(|it| it.at(index)))
    };
    Ok(())
}

/// Every argument but `groups` is an array with an element for each group, or for each product.
pub unsafe fn gemm_batch<T: Blas>(
    call: &mut Call,
    transa: *mut (),
    transb: *mut (),
    m: *mut (),
    n: *mut (),
    k: *mut (),
    alpha: *mut T,
    a: *mut *mut T,
    lda: *mut (),
    b: *mut *mut T,
    ldb: *mut (),
    beta: *mut T,
    c: *mut *mut T,
    ldc: *mut (),
    groups: usize,
    group_size: *mut (),
) -> Checked {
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
    call.begin_moving::<T>(groups)?;
    // Every group is checked before any is computed, so that a fault leaves all outputs untouched.
    let [operations, elements] =
        (0..groups).try_fold([0, 0], |[operations, elements], index| {
            group(call, index).map(|it| [operations + it.work()[0], elements + it.work()[1]])
        })?;
    call.begin::<T>(operations, elements)?;
    let (lists, mut first) =
        ([a, b, c].map(|list| vitrum_base::Matrix::column_major(list.cast::<usize>(), 0)), 0);
    for index in 0..groups {
        let group = group(call, index)?;
        // SAFETY: the module's rule.
        unsafe {
            group.multiply(&call.run, |product| {
                lists.map(|list| *list.at(first + product, 0).cast())
            });
        }
        first += group.count;
    }
    Ok(())
}
