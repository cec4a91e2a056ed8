//! Executable memory.
//!
//! Each kernel gets fresh pages, written once and then made executable for good: no page is ever
//! both, and no thread can be running in a page whose protection changes. Pages come in order from
//! large reservations, so the kernel merges them into few mappings.

use std::io;
use std::sync::Mutex;

pub(crate) enum Refusal {
    OutOfMemory,
    /// By SELinux, seccomp, `PR_SET_MDWE`, Windows's Arbitrary Code Guard or the like.
    Forbidden,
}

const RESERVATION: usize = 1 << 20;
pub(crate) const PAGE: usize = 4096;

/// The unused end of the latest reservation. It is locked only inside `process::exclusive`.
static UNUSED: Mutex<std::ops::Range<usize>> = Mutex::new(0..0);

/// Copies `code` into executable memory for good.
pub(crate) fn publish(code: &[u8]) -> Result<&'static [u8], Refusal> {
    let mut unused = vitrum_service::process::locked(&UNUSED);
    let bytes = code.len().next_multiple_of(PAGE);
    if unused.len() < bytes {
        let start = system::map(RESERVATION.max(bytes)).ok_or(Refusal::OutOfMemory)?;
        let start = start.expose_provenance();
        *unused = start..start + RESERVATION.max(bytes);
    }
    let start = std::ptr::with_exposed_provenance_mut::<u8>(unused.start);
    // SAFETY: these pages are mapped and writable, and have never been handed out.
    unsafe {
        start.copy_from_nonoverlapping(code.as_ptr(), code.len());
        if !system::make_executable(start, bytes) {
            return Err(match io::Error::last_os_error().kind() {
                io::ErrorKind::OutOfMemory => Refusal::OutOfMemory,
                _ => Refusal::Forbidden,
            });
        }
    }
    unused.start += bytes;
    // SAFETY: the pages now hold the code, and never change again.
    Ok(unsafe { std::slice::from_raw_parts(start, code.len()) })
}

#[cfg(unix)]
mod system {
    use libc::{MAP_ANON, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    pub fn map(bytes: usize) -> Option<*mut u8> {
        let (access, kind) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON);
        // SAFETY: a new anonymous mapping, at an address that the system chooses.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), bytes, access, kind, -1, 0) };
        (start != MAP_FAILED).then_some(start.cast())
    }

    /// # Safety
    /// These are whole pages from [`map`], which no one will write to again.
    pub unsafe fn make_executable(start: *mut u8, bytes: usize) -> bool {
        // SAFETY: passed on.
        unsafe { libc::mprotect(start.cast(), bytes, PROT_READ | PROT_EXEC) == 0 }
    }
}

#[cfg(windows)]
mod system {
    use windows_sys::Win32::System::Diagnostics::Debug::FlushInstructionCache;
    use windows_sys::Win32::System::Memory::{
        MEM_COMMIT, MEM_RESERVE, PAGE_EXECUTE_READ, PAGE_READWRITE, VirtualAlloc, VirtualProtect,
    };
    use windows_sys::Win32::System::Threading::GetCurrentProcess;

    pub fn map(bytes: usize) -> Option<*mut u8> {
        let kind = MEM_RESERVE | MEM_COMMIT;
        // SAFETY: new pages, at an address that the system chooses.
        let start = unsafe { VirtualAlloc(std::ptr::null(), bytes, kind, PAGE_READWRITE) };
        (!start.is_null()).then_some(start.cast())
    }

    /// # Safety
    /// These are whole pages from [`map`], which no one will write to again.
    pub unsafe fn make_executable(start: *mut u8, bytes: usize) -> bool {
        // SAFETY: passed on.
        unsafe {
            VirtualProtect(start.cast(), bytes, PAGE_EXECUTE_READ, &mut 0) != 0
                && FlushInstructionCache(GetCurrentProcess(), start.cast(), bytes) != 0
        }
    }
}
