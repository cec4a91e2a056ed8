//! With no GPU, the self-test's CUDA kernels can at least be compiled.

use vitrum_gpu::Status;

#[test]
fn every_kernel_compiles_for_sm_90() {
    for source in vitrum_selftest::sources() {
        match source.to_cubin("sm_90") {
            Err(error) if error.status() == Status::Unimplemented => {
                return vitrum_testkit::skip_for_want_of(error.message());
            }
            result => {
                assert!(result.unwrap_or_else(|error| panic!("{error}")).starts_with(b"\x7fELF"))
            }
        }
    }
}
