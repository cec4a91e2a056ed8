//! Chooses which file each of NVIDIA's libraries comes from.
//!
//! cudarc would take the first name that loads: a toolkit's stub before the driver, and CUDA 13's
//! libraries on any driver. So the right file is loaded here, and given the name that cudarc asks for
//! first.

use std::path::Path;

use libloading::Library;

use super::search;
use crate::Result;
use crate::failure::unimplemented;

/// One of the libraries above the driver.
pub(super) struct Wanted {
    pub stem: &'static str,
    pub wheel: &'static str,
    /// How far the number in its file's name is behind CUDA's.
    pub behind: i32,
}

/// Loads it for good, or says why not.
fn load(path: &Path) -> std::result::Result<(), String> {
    // SAFETY: loading runs the library's initialisers, which is what the user wants.
    unsafe { Library::new(path) }.map(std::mem::forget).map_err(|error| {
        let cause = std::error::Error::source(&error).map(ToString::to_string);
        format!("{}: {}", path.display(), cause.unwrap_or(error.to_string()))
    })
}

fn offer(stem: &str, name: &str) {
    // Without `/proc`, cudarc's own choice has to do.
    _ = vitrum_service::linux::alias(&format!("lib{stem}.so"), name);
}

pub(super) fn driver() -> Result<()> {
    let real = load("libcuda.so.1".as_ref()).map(|()| offer("cuda", "libcuda.so.1"));
    real.or_else(|_| load("libcuda.so".as_ref()))
        .map_err(|_| unimplemented("libcuda.so.1 is not on the loader's path".into()))
}

impl Wanted {
    pub fn load(&self) -> Result<()> {
        let Self { stem, wheel, behind } = *self;
        let names = search::majors().map(|major| match (stem, major) {
            ("nvrtc", 11) => "libnvrtc.so.11.2".into(),
            ("cusolver", 11) => "libcusolver.so.11".into(),
            _ => format!("lib{stem}.so.{}", major - behind),
        });
        let is_loaded = |name: &String| {
            // SAFETY: this loads nothing.
            unsafe {
                libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD)
            }
            .is_ok()
        };
        let is_on_path = |name: &String| load(name.as_ref()).is_ok();
        if let Some(name) = names.clone().find(is_loaded).or_else(|| names.clone().find(is_on_path))
        {
            offer(stem, &name);
            return Ok(());
        }
        let mut why = "no version that the driver runs is on the loader's path, in a toolkit, or \
                       among Python's packages"
            .to_owned();
        for folder in search::roots().iter().flat_map(|it| [it.join("lib64"), it.join("lib")]) {
            let Some(name) = names.clone().find(|name| folder.join(name).exists()) else {
                continue;
            };
            // NVRTC asks for this by name later, and has no search path of its own.
            let builtins = search::entries(&folder, &format!("lib{stem}-builtins.so."));
            builtins.iter().for_each(|it| _ = load(it));
            match load(&folder.join(&name)) {
                Ok(()) => {
                    offer(stem, &folder.join(name).to_string_lossy());
                    return Ok(());
                }
                Err(reason) => why = reason,
            }
        }
        // CUDA 13's wheels have no suffix.
        let suffix = search::majors().next().filter(|&it| it < 13).map(|it| format!("-cu{it}"));
        Err(unimplemented(format!(
            "lib{stem} cannot be loaded: {why}. Install a CUDA toolkit or the pip wheel {wheel}{}",
            suffix.unwrap_or_default()
        )))
    }
}
