//! The math libraries that a program's calls were bound to.

use std::path::{Path, PathBuf};

use serde::Deserialize;

/// A part of a path, and the library that has it there. Front ends come before what they wrap.
const NAMES: [(&str, &str); 12] = [
    ("vitrum", "vitrum"),
    ("flexiblas", "FlexiBLAS"),
    ("blastrampoline", "libblastrampoline"),
    ("openblas", "OpenBLAS"),
    ("mkl", "oneMKL"),
    ("blis", "BLIS"),
    ("atlas", "ATLAS"),
    ("armpl", "ArmPL"),
    ("nvpl", "NVPL"),
    ("scalapack", "ScaLAPACK"),
    ("fftw", "FFTW"),
    ("libtorch_cpu", "PyTorch"),
];

/// Begins the implementation of a call that the oneDNN inside PyTorch has done.
pub(crate) const ONEDNN: &str = "oneDNN";

/// Whether the tap gives this name to a library, so that it is none of vitrum's implementations.
pub(crate) fn is_another(name: &str) -> bool {
    name.contains(".so") || [ONEDNN, "pocketfft"].contains(&name)
}

/// The name that people know a library by, if its file's or folder's name tells it.
pub(crate) fn known_name(file: &str) -> Option<&'static str> {
    NAMES.into_iter().find(|(part, _)| file.contains(part)).map(|(_, name)| name)
}

/// The log's `library` record.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Library {
    /// Its file's name, as the calls have it.
    #[serde(rename = "impl")]
    pub file: String,
    /// Such as `OpenBLAS`.
    pub name: String,
    /// With no link in it.
    pub path: PathBuf,
    /// Tells that very file from any other that is put there.
    #[serde(default)]
    identity: String,
}

#[cfg(unix)]
pub(crate) fn identity(path: &Path) -> Option<String> {
    use std::os::unix::fs::MetadataExt;
    let file = path.metadata().ok()?;
    Some(format!("{}-{}.{}", file.ino(), file.ctime(), file.ctime_nsec()))
}

#[cfg(not(unix))]
pub(crate) fn identity(_: &Path) -> Option<String> {
    None
}

impl Library {
    /// Describes the library that a program has loaded by this path.
    pub fn at(loaded: &Path) -> Option<Self> {
        let last = |path: &Path| Some(path.file_name()?.to_string_lossy().into_owned());
        let (file, path) = (last(loaded)?, loaded.canonicalize().ok()?);
        // Debian keeps each maker's libblas.so.3 in a folder of its own.
        let is_generic = file.starts_with("libblas") || file.starts_with("liblapack");
        let by_folder = || match &*last(path.parent().filter(|_| is_generic)?)? {
            "blas" | "blas64" => Some("Netlib BLAS"),
            "lapack" | "lapack64" => Some("Netlib LAPACK"),
            folder => known_name(folder).filter(|&name| name != "vitrum"),
        };
        let name = known_name(&last(&path)?).or_else(by_folder).unwrap_or(&file).to_owned();
        Some(Self { identity: identity(&path)?, file, name, path })
    }

    /// The math that it does where the tap cannot see, if it is known to do any.
    pub fn unseen_math(&self) -> Option<&'static str> {
        vitrum_routines::unseen::math_in(&self.file)
    }

    /// Whether the file is still the one that the program loaded. Loading a library runs its code,
    /// so a log from elsewhere must not be able to choose one.
    pub fn is_unchanged(&self) -> bool {
        self.path.is_absolute() && identity(&self.path).is_some_and(|it| it == self.identity)
    }

    /// The record as a line of JSON Lines, with its line end.
    pub fn record(&self) -> String {
        crate::record::line("library", |record| {
            record.put("impl", &*self.file).put("name", &*self.name);
            record.put("path", &*self.path.to_string_lossy()).put("identity", &*self.identity);
        })
    }
}
