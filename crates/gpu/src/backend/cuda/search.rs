//! Finds NVIDIA's libraries and headers in toolkits and in pip's wheels.
//!
//! Once a library has been loaded by its path, the loader also knows it by its name, which is how
//! cudarc asks for it.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use libloading::Library;

/// The driver's major version. Libraries of a later CUDA do not run on it.
static NEWEST: AtomicI32 = AtomicI32::new(i32::MAX);

pub(super) fn limit_to(major: i32) {
    NEWEST.store(major, Relaxed);
}

/// The entries of `folder` whose names start with `prefix`, the last in order first.
fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
    let all = folder.read_dir().into_iter().flatten().flatten();
    let wanted = all.filter(|it| it.file_name().to_string_lossy().starts_with(prefix));
    let mut paths: Vec<_> = wanted.map(|it| it.path()).collect();
    paths.sort_by(|a, b| b.cmp(a));
    paths
}

fn variable(name: &str) -> Vec<PathBuf> {
    let value = env::var_os(name).unwrap_or_default();
    // Code must not be loaded from wherever the program happens to run.
    env::split_paths(&value).filter(|path| path.is_absolute()).collect()
}

fn site_packages() -> Vec<PathBuf> {
    let python = variable("PATH").into_iter().find(|folder| folder.join("python3").exists());
    let prefixes = (["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().flat_map(variable))
        .chain(python.and_then(|bin| Some(bin.parent()?.to_owned())))
        .chain(variable("HOME").into_iter().map(|home| home.join(".local")))
        .chain([PathBuf::from("/usr/local")]);
    let versions = prefixes.flat_map(|prefix| entries(&prefix.join("lib"), "python3"));
    let sites = versions.flat_map(|it| [it.join("site-packages"), it.join("dist-packages")]);
    variable("PYTHONPATH").into_iter().chain(sites).collect()
}

/// Folders that may have `lib` and `include` in them. CUDA 13's wheels share `nvidia/cu13`, and
/// earlier ones have a folder each.
fn roots() -> Vec<PathBuf> {
    let too_new = |root: &PathBuf| {
        let major = root.file_name().and_then(|it| it.to_str()?.strip_prefix("cu")?.parse().ok());
        major.is_some_and(|major: i32| major > NEWEST.load(Relaxed))
    };
    let wheels = site_packages().into_iter().flat_map(|site| entries(&site.join("nvidia"), ""));
    (["CUDA_HOME", "CUDA_PATH"].into_iter().flat_map(variable))
        .chain(wheels.filter(|root| !too_new(root)))
        .chain(variable("CONDA_PREFIX"))
        .chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from))
        .collect()
}

/// Loads the first `libSTEM.so.N` that will load, for good, or says why none did.
pub(super) fn preload(stem: &str) -> Result<(), String> {
    // SAFETY: loading runs the library's initialisers, which is what the user wants.
    let load = |path: &Path| unsafe { Library::new(path) }.map(std::mem::forget);
    let mut why = "it is not on the loader's path, in a toolkit, or among Python's packages".into();
    for folder in roots().iter().flat_map(|root| [root.join("lib64"), root.join("lib")]) {
        let Some(path) = entries(&folder, &format!("lib{stem}.so.")).pop() else { continue };
        // NVRTC asks for this by name later, and has no search path of its own.
        entries(&folder, &format!("lib{stem}-builtins.so.")).iter().for_each(|it| _ = load(it));
        match load(&path) {
            Ok(()) => return Ok(()),
            Err(error) => {
                let cause = std::error::Error::source(&error).map(ToString::to_string);
                why = format!("{}: {}", path.display(), cause.unwrap_or(error.to_string()));
            }
        }
    }
    Err(why)
}

/// Where headers such as `cuda_fp16.h` and `mma.h` are.
pub(super) fn include_folders() -> Vec<PathBuf> {
    let is_cudas = |it: &PathBuf| it.join("cuda_fp16.h").exists() || it.join("crt").exists();
    roots().iter().map(|root| root.join("include")).filter(is_cudas).collect()
}
