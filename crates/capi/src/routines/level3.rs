//! BLAS level 3. A matrix on the right is the transposed problem's matrix on the left.

use vitrum_base::Triangular;
use vitrum_blas::{self as blas, Blas, Symmetry, try_exact};
use vitrum_matmul::narrow::relaxed_gemm;
use vitrum_service::FpmathMode::Strict;
use vitrum_service::get_default_fpmath_mode;

use super::triangle;
use crate::abi::kinds::*;
use crate::abi::{Call, Checked};

routines! {
    Gemm(transa: Trans, transb: Trans, m: Size, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int) {
        real_gemm::<T>, inline(always) [fortran cblas_layout] {"sgemm": f32, "dgemm": f64};
        gemm::<T> [fortran cblas_layout] {"cgemm": C32, "zgemm": C64};
    }
    Symm(side: Side, uplo: Uplo, m: Size, n: Size, alpha: Number<T>, a: Array<T>, lda: Int,
         b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int) {
        symm::<T, false> [fortran cblas_layout]
            {"ssymm": f32, "dsymm": f64, "csymm": C32, "zsymm": C64};
        symm::<T, true> [fortran cblas_layout] {"chemm": C32, "zhemm": C64};
    }
    Syrk(uplo: Uplo, trans: TransPlain<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
         lda: Int, beta: Number<T>, c: Array<T>, ldc: Int) {
        syrk::<T, false> [fortran cblas_layout]
            {"ssyrk": f32, "dsyrk": f64, "csyrk": C32, "zsyrk": C64};
    }
    Herk(uplo: Uplo, trans: TransAdjoint<T>, n: Size, k: Size, alpha: Number<Part<T>>, a: Array<T>,
         lda: Int, beta: Number<Part<T>>, c: Array<T>, ldc: Int) {
        herk::<T> [fortran cblas_layout] {"cherk": C32, "zherk": C64};
    }
    Syr2k(uplo: Uplo, trans: TransPlain<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
          lda: Int, b: Array<T>, ldb: Int, beta: Number<T>, c: Array<T>, ldc: Int) {
        syr2k::<T, false> [fortran cblas_layout]
            {"ssyr2k": f32, "dsyr2k": f64, "csyr2k": C32, "zsyr2k": C64};
    }
    Her2k(uplo: Uplo, trans: TransAdjoint<T>, n: Size, k: Size, alpha: Number<T>, a: Array<T>,
          lda: Int, b: Array<T>, ldb: Int, beta: Number<Part<T>>, c: Array<T>, ldc: Int) {
        her2k::<T> [fortran cblas_layout] {"cher2k": C32, "zher2k": C64};
    }
    Trmm(side: Side, uplo: Uplo, transa: Trans, diag: Diag, m: Size, n: Size, alpha: Number<T>,
         a: Array<T>, lda: Int, b: Array<T>, ldb: Int) {
        tr::<T, false> [fortran cblas_layout]
            {"strmm": f32, "dtrmm": f64, "ctrmm": C32, "ztrmm": C64};
        tr::<T, true> [fortran cblas_layout]
            {"strsm": f32, "dtrsm": f64, "ctrsm": C32, "ztrsm": C64};
    }
}

fn symmetry(hermitian: bool) -> Symmetry {
    if hermitian { Symmetry::Hermitian } else { Symmetry::Symmetric }
}

#[inline(always)]
unsafe fn real_gemm<T: Blas>(call: &mut Call, args: Gemm<T>) -> Checked {
    // SAFETY: passed on. The copies are made only on this branch, so the other keeps all in registers.
    unsafe {
        if repeated_gemm(call, &args) { Ok(()) } else { gemm(&mut call.clone(), Gemm { ..args }) }
    }
}

#[inline(never)]
unsafe fn gemm<T: Blas>(call: &mut Call, args: Gemm<T>) -> Checked {
    let Gemm { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    call.is_product = true;
    let a = call.input(a, ("lda", lda), [m, k], transa)?;
    let b = call.input(b, ("ldb", ldb), [k, n], transb)?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run = call.begin_scaled(alpha, [m, n, k])?;
    // SAFETY: the module's rule.
    unsafe { relaxed_gemm(run, alpha, a.as_ref(), b.as_ref(), beta, c.as_mut()) };
    Ok(())
}

/// Multiplies if the call is valid and has an exact kernel, which takes less time than making views would.
#[inline(always)]
unsafe fn repeated_gemm<T: Blas>(call: &Call, args: &Gemm<T>) -> bool {
    let Gemm { transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = *args;
    let (left, right) = ((a, lda, transa != b'N', m), (b, ldb, transb != b'N', n));
    let [(a, lda, transa, m), (b, ldb, transb, n)] =
        if call.row_major { [right, left] } else { [left, right] };
    // Negative numbers become too large for any kernel.
    let [lda, ldb, ldc] = [lda, ldb, ldc].map(|it| it as usize);
    let is_valid = lda >= m && ldc >= m && ldb >= if transb { n } else { k };
    // A record has the math mode, which only the general path looks at.
    let is_strict = size_of::<T>() != 4 || get_default_fpmath_mode() == Strict;
    let (scalars, starts) = ([alpha.re(), beta.re()], [a, b, c].map(<*mut T>::cast));
    is_valid && !transa && is_strict && call.begin([]).is_ok()
        // SAFETY: the module's rule.
        && unsafe { try_exact(call.run, [m, n, k], scalars, starts, [lda, ldb, ldc], transb) }
}

/// `symm` and `hemm`
unsafe fn symm<T: Blas, const HERMITIAN: bool>(call: &mut Call, args: Symm<T>) -> Checked {
    let Symm { side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    let (size, triangle) = (if side == b'L' { m } else { n }, triangle(uplo));
    let a = call.input(a, ("lda", lda), [size, size], b'N')?;
    let b = call.input(b, ("ldb", ldb), [m, n], b'N')?;
    let c = call.output(("c", c), ("ldc", ldc), [m, n])?;
    let run = call.begin_scaled(alpha, [m, n])?;
    let (a, triangle, b, c) = match side {
        b'L' => (a, triangle, b, c),
        _ => (a.transposed(), triangle.flipped(), b.transposed(), c.transposed()),
    };
    // SAFETY: the module's rule.
    let (a, b, c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    blas::symmetric_multiply(run, alpha, (a, triangle, symmetry(HERMITIAN)), b, beta, c);
    Ok(())
}

/// `syrk`, and `herk` once its scalars are complex.
unsafe fn syrk<T: Blas, const HERMITIAN: bool>(call: &mut Call, args: Syrk<T>) -> Checked {
    let Syrk { uplo, trans, n, k, alpha, a, lda, beta, c, ldc } = args;
    let a = call.input(a, ("lda", lda), [n, k], trans)?;
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin_scaled(alpha, [n, k])?;
    // SAFETY: the module's rule.
    let (a, c) = unsafe { (a.as_ref(), (c.as_mut(), triangle(uplo), symmetry(HERMITIAN))) };
    blas::triangle_update(run, alpha, a, a.transposed().conj_if(HERMITIAN), beta, c);
    Ok(())
}

unsafe fn herk<T: Blas>(call: &mut Call, args: Herk<T>) -> Checked {
    let Herk { uplo, trans, n, k, alpha, a, lda, beta, c, ldc } = args;
    let [alpha, beta] = [alpha, beta].map(T::from_real);
    // SAFETY: passed on.
    unsafe { syrk::<T, true>(call, Syrk { uplo, trans, n, k, alpha, a, lda, beta, c, ldc }) }
}

/// `syr2k`, and `her2k` once its beta is complex.
unsafe fn syr2k<T: Blas, const HERMITIAN: bool>(call: &mut Call, args: Syr2k<T>) -> Checked {
    let Syr2k { uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    let a = call.input(a, ("lda", lda), [n, k], trans)?;
    let b = call.input(b, ("ldb", ldb), [n, k], trans)?;
    let c = call.output(("c", c), ("ldc", ldc), [n, n])?;
    let run = call.begin_scaled(alpha, [n, k])?;
    // SAFETY: the module's rule.
    let (a, b, mut c) = unsafe { (a.as_ref(), b.as_ref(), c.as_mut()) };
    for (alpha, left, right, beta) in
        [(alpha, a, b, beta), (alpha.conj_if(HERMITIAN), b, a, T::one())]
    {
        let c = (c.rb_mut(), triangle(uplo), symmetry(HERMITIAN));
        blas::triangle_update(run, alpha, left, right.transposed().conj_if(HERMITIAN), beta, c);
    }
    Ok(())
}

unsafe fn her2k<T: Blas>(call: &mut Call, args: Her2k<T>) -> Checked {
    let Her2k { uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc } = args;
    let beta = T::from_real(beta);
    // SAFETY: passed on.
    unsafe {
        syr2k::<T, true>(call, Syr2k { uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc })
    }
}

/// `trmm` and `trsm`
unsafe fn tr<T: Blas, const SOLVE: bool>(call: &mut Call, args: Trmm<T>) -> Checked {
    let Trmm { side, uplo, transa, diag, m, n, alpha, a, lda, b, ldb } = args;
    let size = if side == b'L' { m } else { n };
    let view = call.input(a, ("lda", lda), [size, size], transa)?;
    let b = call.output(("b", b), ("ldb", ldb), [m, n])?;
    let run = call.begin_scaled(alpha, [m, n])?;
    let triangle = if transposes(transa) { triangle(uplo).flipped() } else { triangle(uplo) };
    // SAFETY: the module's rule.
    let (matrix, b) = unsafe { (view.as_ref(), b.as_mut()) };
    let a = Triangular { matrix, triangle, unit: diag == b'U' };
    let (a, b) = if side == b'L' { (a, b) } else { (a.transposed(), b.transposed()) };
    let apply = if SOLVE { blas::triangular_solve } else { blas::triangular_multiply };
    apply(run, alpha, a, b);
    Ok(())
}
