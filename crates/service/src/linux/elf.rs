//! Writes tiny ELF files, and loads them from memory.

use std::ffi::{CStr, CString};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};

pub(crate) const MACHINE: u16 =
    if cfg!(target_arch = "x86_64") { libc::EM_X86_64 } else { libc::EM_AARCH64 };
pub(crate) const HEADER: usize = 64;
const SEGMENT: usize = 56;
const SECTION: usize = 64;
const SYMBOL: u64 = 24;

/// Joins the fields of a binary record.
macro_rules! fields {
    ($($field:expr),* $(,)?) => { [$(&$field.to_ne_bytes()[..]),*].concat() };
}
pub(crate) use fields;

/// A section, with one global symbol that covers it.
pub(crate) struct Part<'a> {
    pub symbol: &'a str,
    pub is_code: bool,
    pub address: u64,
    pub size: u64,
}

/// The header of a segment whose offset is its address.
pub(crate) fn segment(kind: u32, flags: u32, at: u64, size: u64, alignment: u64) -> Vec<u8> {
    fields![kind, flags, at, at, at, size, size, alignment]
}

/// Completes a file whose start has been left free for its header and its segments' headers.
///
/// With segments it is a library, which has each part at the offset that its address is. With none it
/// is an object file, whose parts have no contents.
pub(crate) fn finish(mut image: Vec<u8>, segments: &[Vec<u8>], parts: &[Part]) -> Vec<u8> {
    const BITS: u32 = 1;
    const NO_BITS: u32 = 8;
    let is_library = !segments.is_empty();
    let (mut strings, mut symbols, mut sections) =
        (vec![0], vec![0; SYMBOL as usize], vec![0; SECTION]);
    let mut string = |text: &str| {
        let at = strings.len() as u32;
        strings.extend(text.bytes().chain([0]));
        at
    };
    for (index, &Part { symbol, is_code, address, size }) in (1u16..).zip(parts) {
        // The section's name and flags, and the symbol's kind: a function or an object.
        let (name, flags, role) =
            if is_code { (".text", 6u64, 0x12u8) } else { (".data", 3, 0x11) };
        let (kind, offset) = if is_library { (BITS, address) } else { (NO_BITS, 0) };
        let name = string(name);
        // After the size come the link, the info, the alignment and the size of an entry.
        sections.extend(fields![name, kind, flags, address, offset, size, 0u64, 1u64, 0u64]);
        symbols.extend(fields![string(symbol), role, 0u8, index, offset, size]);
    }
    let names = [".symtab", ".strtab"].map(string);
    let (count, at) = (parts.len() as u16 + 3, image.len().next_multiple_of(8));
    let [at, first, second] = [at, symbols.len(), strings.len()].map(|it| it as u64);
    let last = u32::from(count) - 1;
    sections.extend(fields![names[0], 2u32, 0u64, 0u64, at, first, last, 1u32, 8u64, SYMBOL]);
    sections.extend(fields![names[1], 3u32, 0u64, 0u64, at + first, second, 0u64, 1u64, 0u64]);
    image.resize(at as usize, 0);
    image.extend([symbols, strings].concat());
    image.resize(image.len().next_multiple_of(8), 0);

    let (kind, segments_at) =
        if is_library { (libc::ET_DYN, HEADER as u64) } else { (libc::ET_REL, 0) };
    let start = [
        b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
        // Type, machine, version, entry, where the two kinds of header are, and flags
        fields![kind, MACHINE, 1u32, 0u64, segments_at, image.len() as u64, 0u32],
        // Sizes and counts of the headers, and the section with the sections' names
        fields![
            HEADER as u16,
            SEGMENT as u16,
            segments.len() as u16,
            SECTION as u16,
            count,
            count - 1
        ],
        segments.concat(),
    ]
    .concat();
    image[..start.len()].copy_from_slice(&start);
    [image, sections].concat()
}

/// Loads a library for good, and gives its address.
pub(crate) fn load(library: &[u8]) -> io::Result<usize> {
    // SAFETY: the name is a C string.
    let descriptor =
        unsafe { libc::syscall(libc::SYS_memfd_create, c"vitrum".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new. A clone is never 0, 1 or 2, which a program may have closed.
    let mut file = unsafe { File::from_raw_fd(descriptor as i32) }.try_clone()?;
    file.write_all(library)?;
    // The loader and GDB know the library by this name, so it stays open. To GDB, `/proc/self` would
    // be its own.
    let pid = std::fs::read_link("/proc/self")?;
    let path = CString::new(format!("/proc/{}/fd/{}", pid.display(), file.as_raw_fd()))?;
    std::mem::forget(file);
    // SAFETY: the library has no constructor. The loader's record of it begins with its address.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        let mut record = std::ptr::null::<usize>();
        if handle.is_null()
            || libc::dlinfo(handle, libc::RTLD_DI_LINKMAP, (&raw mut record).cast()) != 0
        {
            return Err(io::Error::other(CStr::from_ptr(libc::dlerror()).to_string_lossy()));
        }
        Ok(*record)
    }
}

/// Makes the loader take `alias` for the library `target`, unless it has one of that name already.
///
/// # Errors
/// If `target` cannot be loaded, or there is no `/proc`.
pub fn alias(alias: &str, target: &str) -> io::Result<()> {
    const DYNAMIC_AT: u64 = 512;
    const SYMBOLS_AT: u64 = 640;
    const STRINGS_AT: u64 = 704;
    let (needed, string_table, symbol_table, own_name) = (1u64, 5u64, 6u64, 14u64);
    let mut image = vec![0; DYNAMIC_AT as usize];
    image.extend(fields![string_table, STRINGS_AT, symbol_table, SYMBOLS_AT]);
    image.extend(fields![own_name, 1u64, needed, 2 + alias.len() as u64]);
    image.resize(STRINGS_AT as usize, 0);
    image.extend(format!("\0{alias}\0{target}\0").bytes());
    let writable = libc::PF_R | libc::PF_W;
    let segments = [
        segment(libc::PT_LOAD, writable, 0, image.len() as u64, 64 << 10),
        segment(libc::PT_DYNAMIC, writable, DYNAMIC_AT, SYMBOLS_AT - DYNAMIC_AT, 8),
        // Without this the loader would make every stack executable.
        segment(libc::PT_GNU_STACK, writable, 0, 0, 16),
    ];
    load(&finish(image, &segments, &[])).map(drop)
}
