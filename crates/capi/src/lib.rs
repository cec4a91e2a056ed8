//! libvitrum.so. Its interface is its exported symbols; it has no Rust API.

mod boundary;
mod exports;
mod fft;
mod gemm;
mod status;
