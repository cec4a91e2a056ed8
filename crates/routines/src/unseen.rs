//! Libraries whose math the tap cannot see, since it never passes through a standard name.

/// How each one's file name begins, and what is missed.
const LIBRARIES: [(&str, &str); 11] = [
    ("libjax_common", "XLA, under JAX"),
    ("xla_extension", "XLA, under JAX"),
    ("libtensorflow_framework", "TensorFlow"),
    ("libonnxruntime", "ONNX Runtime"),
    ("onnxruntime_pybind", "ONNX Runtime"),
    ("libggml-cpu", "ggml"),
    ("libdnnl", "oneDNN"),
    ("libtorch_cpu", "PyTorch's own kernels, such as its elementwise ones"),
    ("libcublas.", "cuBLAS"),
    ("libcufft.", "cuFFT"),
    ("librocblas.", "rocBLAS"),
];

/// The math that a library with this file name does out of sight, if it is known to do any.
pub fn math_in(file: &str) -> Option<&'static str> {
    LIBRARIES.into_iter().find(|(start, _)| file.starts_with(start)).map(|(_, name)| name)
}
