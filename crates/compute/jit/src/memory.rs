//! Executable memory.
//!
//! Each kernel gets fresh pages, written once and then made executable for good: no page is ever
//! both, and no thread can be running in a page whose protection changes. Pages come in order from
//! large reservations, so the kernel merges them into few mappings.

use std::io;
use std::sync::Mutex;

use libc::{MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

pub(crate) enum Refusal {
    OutOfMemory,
    /// By SELinux, seccomp, `PR_SET_MDWE` or the like.
    Forbidden,
}

const RESERVATION: usize = 1 << 20;
pub(crate) const PAGE: usize = 4096;

/// The unused end of the latest reservation. It is locked only inside `process::exclusive`.
static UNUSED: Mutex<std::ops::Range<usize>> = Mutex::new(0..0);

fn last_refusal() -> Refusal {
    match io::Error::last_os_error().kind() {
        io::ErrorKind::OutOfMemory => Refusal::OutOfMemory,
        _ => Refusal::Forbidden,
    }
}

fn map(bytes: usize) -> Result<*mut libc::c_void, Refusal> {
    let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON);
    // SAFETY: a new anonymous mapping, at an address that the system chooses.
    let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
    if start == MAP_FAILED { Err(Refusal::OutOfMemory) } else { Ok(start) }
}

/// Copies `code` into executable memory for good.
pub(crate) fn publish(code: &[u8]) -> Result<&'static [u8], Refusal> {
    let mut unused = vitrum_service::process::locked(&UNUSED);
    let bytes = code.len().next_multiple_of(PAGE);
    if unused.len() < bytes {
        let start = map(RESERVATION.max(bytes))?.expose_provenance();
        *unused = start..start + RESERVATION.max(bytes);
    }
    let start = std::ptr::with_exposed_provenance_mut::<u8>(unused.start);
    // SAFETY: these pages are mapped and writable, and have never been handed out.
    unsafe {
        start.copy_from_nonoverlapping(code.as_ptr(), code.len());
        if libc::mprotect(start.cast(), bytes, PROT_READ | PROT_EXEC) != 0 {
            return Err(last_refusal());
        }
    }
    unused.start += bytes;
    // SAFETY: the pages now hold the code, and never change again.
    Ok(unsafe { std::slice::from_raw_parts(start, code.len()) })
}
