//! perf's jitdump format, which carries the code as well as its name.

use std::ffi::{CString, OsString};
use std::fs::{self, File, OpenOptions};
use std::io::{Error, Result, Write};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::linux::elf::{MACHINE, fields};
use crate::log::trouble::about;
use crate::{process, settings};

const MAGIC: u32 = 0x4A69_5444;
const HEADER_BYTES: u32 = 40;
const CODE_LOAD: u32 = 0;
const LOAD_BYTES: usize = 56;

/// It keeps a path and not a descriptor, which the program could close and reuse.
struct Dump {
    path: PathBuf,
    pid: u32,
    /// The header names one clock for the whole file.
    by_counter: bool,
    kernels: u64,
}

pub(super) fn append(name: &str, code: &[u8], by_counter: bool) -> Result<()> {
    static CURRENT: Mutex<Option<Dump>> = Mutex::new(None);
    let mut current = process::locked(&CURRENT);
    let dump = match current.take().filter(|dump| dump.pid == process::id()) {
        Some(dump) => dump,
        None => Dump::create(by_counter && cfg!(target_arch = "x86_64"))?,
    };
    current.insert(dump).append(name, code)
}

impl Dump {
    fn create(by_counter: bool) -> Result<Self> {
        let parent = std::path::absolute(settings::jit::jitdump_folder().value)?.join(".debug/jit");
        let folder = fs::create_dir_all(&parent).and_then(|()| fresh_folder(&parent));
        let pid = process::id();
        let path = folder.map_err(about(&parent))?.join(format!("jit-{pid}.dump"));
        let dump = Self { path, pid, by_counter, kernels: 0 };
        let (machine, flags) = (u32::from(MACHINE), u64::from(by_counter));
        let header = fields![MAGIC, 1u32, HEADER_BYTES, machine, 0u32, pid, dump.now(), flags];
        let mut file = File::create_new(&dump.path).map_err(about(&dump.path))?;
        file.write_all(&header).and_then(|()| show_to_perf(&file)).map_err(about(&dump.path))?;
        Ok(dump)
    }

    fn append(&mut self, name: &str, code: &[u8]) -> Result<()> {
        let bytes = (LOAD_BYTES + name.len() + 1 + code.len()) as u32;
        let (address, size) = (code.as_ptr().addr() as u64, code.len() as u64);
        let prefix = fields![CODE_LOAD, bytes, self.now(), self.pid, process::thread_id()];
        let place = fields![address, address, size, self.kernels];
        self.kernels += 1;
        let record = [&prefix, &place, name.as_bytes(), &[0], code].concat();
        let file = OpenOptions::new().append(true).open(&self.path);
        file.and_then(|mut file| file.write_all(&record)).map_err(about(&self.path))
    }

    fn now(&self) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.by_counter {
            // SAFETY: every x86-64 processor has the counter.
            return unsafe { std::arch::x86_64::_rdtsc() };
        }
        debug_assert!(!self.by_counter);
        crate::linux::monotonic_ns()
    }
}

fn fresh_folder(parent: &Path) -> Result<PathBuf> {
    let pattern = CString::new(parent.join("vitrum.XXXXXX").into_os_string().into_vec())?;
    let mut name = pattern.into_bytes_with_nul();
    // SAFETY: a terminated string of our own, whose last six letters the call replaces.
    if unsafe { libc::mkdtemp(name.as_mut_ptr().cast()) }.is_null() {
        return Err(Error::last_os_error());
    }
    name.pop();
    Ok(OsString::from_vec(name).into())
}

/// perf learns of the file by seeing it mapped as code.
fn show_to_perf(file: &File) -> Result<()> {
    let (access, bytes) = (libc::PROT_READ | libc::PROT_EXEC, HEADER_BYTES as usize);
    // SAFETY: a new private mapping, at an address that the system chooses, which is never used.
    let start = unsafe {
        libc::mmap(std::ptr::null_mut(), bytes, access, libc::MAP_PRIVATE, file.as_raw_fd(), 0)
    };
    if start == libc::MAP_FAILED { Err(Error::last_os_error()) } else { Ok(()) }
}
