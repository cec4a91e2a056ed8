//! Finds NVIDIA's libraries and headers in toolkits and in pip's wheels.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

/// The driver's major version. Libraries of a later CUDA do not run on it.
static NEWEST: AtomicI32 = AtomicI32::new(i32::MAX);

pub(super) fn limit_to(major: i32) {
    NEWEST.store(major, Relaxed);
}

/// The versions of CUDA that run on the driver, the newest first.
pub(super) fn majors() -> impl Iterator<Item = i32> + Clone {
    (11..=NEWEST.load(Relaxed).min(13)).rev()
}

/// The entries of `folder` whose names start with `prefix`, the last in order first.
pub(super) fn entries(folder: &Path, prefix: &str) -> Vec<PathBuf> {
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

fn mapped_files() -> Vec<PathBuf> {
    #[cfg(target_os = "linux")]
    return vitrum_service::linux::mapped_files();
    #[cfg(not(target_os = "linux"))]
    Vec::new()
}

/// The program as it was named, since a virtual environment's Python is a link to one outside it.
fn programs() -> impl Iterator<Item = PathBuf> {
    let real = env::current_exe().ok();
    let named = env::args_os().next().and_then(|name| std::path::absolute(name).ok());
    named.filter(|it| it.canonicalize().ok() == real).into_iter().chain(real)
}

/// The prefixes of the `python3` on `PATH`. pyenv's is a script that stands for any of its versions.
fn python_prefixes() -> Vec<PathBuf> {
    let bin = variable("PATH").into_iter().find(|folder| folder.join("python3").exists());
    let Some((bin, prefix)) = bin.as_ref().and_then(|bin| Some((bin, bin.parent()?))) else {
        return Vec::new();
    };
    if bin.ends_with("shims") { entries(&prefix.join("versions"), "") } else { vec![prefix.into()] }
}

fn site_packages() -> Vec<PathBuf> {
    let is_site = |it: &&Path| it.ends_with("site-packages") || it.ends_with("dist-packages");
    let in_use =
        mapped_files().into_iter().filter_map(|it| Some(it.ancestors().find(is_site)?.into()));
    let prefixes = (programs().filter_map(|program| Some(program.parent()?.parent()?.into())))
        .chain(["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().flat_map(variable))
        .chain(python_prefixes())
        .chain(variable("HOME").into_iter().map(|home| home.join(".local")))
        .chain([PathBuf::from("/usr/local")]);
    let versions = prefixes.flat_map(|prefix| entries(&prefix.join("lib"), "python3"));
    let sites = versions.flat_map(|it| [it.join("site-packages"), it.join("dist-packages")]);
    distinct(variable("PYTHONPATH").into_iter().chain(in_use).chain(sites))
}

fn distinct(paths: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
    let mut seen = std::collections::HashSet::new();
    paths.filter(|path| seen.insert(path.clone())).collect()
}

/// Folders that may have `lib` and `include` in them. CUDA 13's wheels share `nvidia/cu13`, and
/// earlier ones have a folder each. conda-forge keeps its headers under `targets`.
pub(super) fn roots() -> Vec<PathBuf> {
    let wheels = site_packages().into_iter().flat_map(|site| entries(&site.join("nvidia"), ""));
    let roots = (["CUDA_HOME", "CUDA_PATH"].into_iter().flat_map(variable))
        .chain(wheels)
        .chain(variable("CONDA_PREFIX"))
        .chain(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    roots.flat_map(with_targets).collect()
}

fn with_targets(root: PathBuf) -> impl Iterator<Item = PathBuf> {
    let targets = entries(&root.join("targets"), "");
    [root].into_iter().chain(targets)
}

/// Where headers such as `cuda_fp16.h` and `cuda/std/array` are. Those beside NVRTC come first, since
/// they are of its version.
pub(super) fn include_folders() -> Vec<PathBuf> {
    let is_nvrtc = |it: &PathBuf| {
        it.file_name().is_some_and(|it| it.to_string_lossy().starts_with("libnvrtc.so"))
    };
    let library = mapped_files().into_iter().find(is_nvrtc).unwrap_or_default();
    let root = library.ancestors().skip(1).find(|it| it.ends_with("lib") || it.ends_with("lib64"));
    let root = root.and_then(Path::parent);
    let wheels = root.and_then(Path::parent).filter(|it| it.ends_with("nvidia"));
    let own = root.into_iter().flat_map(|root| with_targets(root.into()));
    let is_older = library.to_string_lossy().contains("libnvrtc.so.12");
    let all = own.chain(wheels.into_iter().flat_map(|it| entries(it, ""))).chain(roots());
    let all = all.filter(|root| !(is_older && root.ends_with("cu13")));
    let is_cudas = |folder: &PathBuf| {
        ["cuda_fp16.h", "crt/host_defines.h", "cuda/std"].iter().any(|it| folder.join(it).exists())
    };
    distinct(
        all.flat_map(|root| [root.join("include"), root.join("include/cccl")]).filter(is_cudas),
    )
}
