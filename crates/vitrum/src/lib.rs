//! Fast matrix kernels, generated at run time, that can explain every call.
//!
//! ```
//! use vitrum::{MatMut, MatRef, gemm};
//!
//! let a = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
//! let mut c = [0.0; 4];
//! let a = MatRef::row_major(&a, 2, 3)?;
//! let ran = gemm(1.0, a, a.t(), 0.0, MatMut::row_major(&mut c, 2, 2)?)?;
//!
//! assert_eq!(c, [14.0, 32.0, 32.0, 77.0]);
//! println!("{} on {}", ran.implementation(), ran.isa());
//! # Ok::<(), vitrum::Error>(())
//! ```
//!
//! | For | Use |
//! |---|---|
//! | Solves, inverses, least squares, eigenvalues and the SVD, in one line | [`linalg`] |
//! | Matrices | [`MatRef`] and [`MatMut`] over slices or, with their features, those of `ndarray`, `nalgebra` and `faer`: see [`AsMat`] |
//! | Products | [`gemm`], [`gemv`], [`gemmt`], [`hemm`], [`trmm`] |
//! | Model layers: narrow types, batches, packed weights, fused operations | [`matmul`] |
//! | Equations, in place | [`Lu`], [`Cholesky`], [`Ldl`], [`Qr`], [`least_squares`], [`min_norm`], [`trsm`] |
//! | Eigenvalues and singular values, in place | [`eigh`], [`eigh_subset`], [`eigh_generalized`], [`eig`], [`schur`], [`svd`] |
//! | Threads | [`with_num_threads`], [`set_local_num_threads`], [`set_num_threads`] |
//! | Fourier transforms | [`fft`] |
//! | Vectors | [`dot`], [`dot_conj`], [`norm`], [`axpy`], [`scale`] |
//!
//! Set `VITRUM_VERBOSE=1`, or call [`set_verbose`], to get a line for every call.

mod blas;
mod call;
mod execution;
mod factor;
pub mod fft;
mod interop;
pub mod linalg;
pub mod matmul;
mod scalar;
mod view;

pub use blas::matrix::{gemm, gemmt, gemv, hemm, trmm, trsm};
pub use blas::vector::{axpy, dot, dot_conj, norm, scale};
pub use execution::Execution;
pub use factor::{
    Cholesky, Ldl, Lu, Norm, Qr, eig, eigh, eigh_generalized, eigh_subset, least_squares, min_norm,
    schur, svd, sylvester,
};
pub use interop::{AsMat, AsMatMut, Element, Mat, OwnedMat};
pub use num_complex::Complex;
pub use scalar::Scalar;
pub use view::{MatMut, MatRef, Triangle, Triangular};
pub use vitrum_service::{
    Error, ErrorKind, FpmathMode, Isa, IsaHints, JitProfiling, Result, Status, Version,
    get_cpu_isa_hints, get_default_fpmath_mode, get_effective_cpu_isa, get_num_threads,
    mkl_verbose, onednn_verbose, set_cpu_isa_hints, set_default_fpmath_mode, set_jit_debug,
    set_jit_dump, set_jit_profiling_flags, set_jit_profiling_jitdumpdir, set_local_num_threads,
    set_max_cpu_isa, set_num_threads, set_verbose, set_verbose_output, version, with_num_threads,
};

// Packaging moves the README, and changes the manifest to say where.
#[cfg(doctest)]
#[doc = include_str!(concat!("../", env!("CARGO_PKG_README")))]
struct Readme;

#[cfg(all(doctest, feature = "ndarray", feature = "nalgebra", feature = "faer"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Guide;
