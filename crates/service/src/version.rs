//! The library's version.

use std::fmt;

/// A SemVer version and the commit it was built from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Version {
    /// The major version.
    pub major: u32,
    /// The minor version.
    pub minor: u32,
    /// The patch version.
    pub patch: u32,
    /// The git commit, or `N/A` for a debug build or one outside a checkout.
    pub hash: &'static str,
    /// How work is spread over cores, by oneDNN's numbers: 8, a thread pool.
    pub cpu_runtime: u32,
    /// How GPUs are reached, by oneDNN's numbers: 256, OpenCL. It has no number for CUDA.
    pub gpu_runtime: u32,
}

/// The version of this library.
pub const fn version() -> Version {
    const fn number(text: &str) -> u32 {
        match u32::from_str_radix(text, 10) {
            Ok(number) => number,
            Err(_) => panic!("cargo gives decimal version parts"),
        }
    }
    const {
        Version {
            major: number(env!("CARGO_PKG_VERSION_MAJOR")),
            minor: number(env!("CARGO_PKG_VERSION_MINOR")),
            patch: number(env!("CARGO_PKG_VERSION_PATCH")),
            hash: env!("VITRUM_GIT_HASH"),
            cpu_runtime: 8,
            gpu_runtime: 256,
        }
    }
}

/// Prints `major.minor.patch`.
impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}
