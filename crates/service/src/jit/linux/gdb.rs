//! GDB's JIT interface: a list of small ELF files, and a function on which GDB keeps a breakpoint.
//!
//! GDB looks for the two by name in each loaded file, and some versions take only global symbols.
//! A library's global symbols are exported, and would capture the list of any other compiler in
//! the process. So they are in a tiny library of their own, which is loaded from memory and exports
//! nothing.

use std::io;
use std::ptr::null_mut;
use std::sync::OnceLock;

use crate::linux::elf::{self, Part, fields, load, segment};

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    bytes: u64,
}

#[repr(C)]
struct List {
    version: u32,
    action: u32,
    changed: *mut Entry,
    first: *mut Entry,
}

const REGISTER: u32 = 1;

/// Where the function and the list are in their library, whose file is laid out as its memory is.
/// They are a page apart for any size of page, since one is executable and the other writable.
const FUNCTION_AT: u64 = 1 << 10;
const LIST_AT: u64 = 64 << 10;

pub(super) fn announce(name: &str, code: &'static [u8]) -> io::Result<()> {
    static LIBRARY: OnceLock<usize> = OnceLock::new();
    let base = match LIBRARY.get() {
        Some(&base) => base,
        None => load(&interface()).map(|base| *LIBRARY.get_or_init(|| base))?,
    };
    let file = symbol_file(name, code).leak();
    // SAFETY: the library stays loaded, calls come one at a time, and the list holds only leaked
    // entries.
    unsafe {
        let list = &mut *((base + LIST_AT as usize) as *mut List);
        let (next, bytes) = (list.first, file.len() as u64);
        let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), bytes };
        let entry = Box::into_raw(Box::new(entry));
        if let Some(next) = next.as_mut() {
            next.previous = entry;
        }
        *list = List { action: REGISTER, changed: entry, first: entry, ..*list };
        std::mem::transmute::<usize, extern "C" fn()>(base + FUNCTION_AT as usize)();
    }
    Ok(())
}

/// A file with one function, in a section that has an address but no contents.
fn symbol_file(name: &str, code: &[u8]) -> Vec<u8> {
    let (address, size) = (code.as_ptr().addr() as u64, code.len() as u64);
    elf::finish(vec![0; elf::HEADER], &[], &[Part { symbol: name, is_code: true, address, size }])
}

/// The library with the function, which only returns, and the empty list.
fn interface() -> Vec<u8> {
    const RETURN: &[u8] =
        if cfg!(target_arch = "x86_64") { &[0xc3] } else { &0xd65f_03c0_u32.to_le_bytes() };
    const LIST: u64 = size_of::<List>() as u64;
    // The loader wants tables of strings and symbols, and zeros make empty ones.
    let (string_table, symbol_table, zeros_at) = (5u64, 6u64, FUNCTION_AT / 2);
    let dynamic = fields![string_table, zeros_at, symbol_table, zeros_at, 0u64, 0u64];

    let mut image = vec![0; FUNCTION_AT as usize];
    image.extend(RETURN);
    image.resize(LIST_AT as usize, 0);
    image.extend(fields![1u32, 0u32, 0u64, 0u64]);
    image.extend(&dynamic);

    let (code, dynamic) = (RETURN.len() as u64, dynamic.len() as u64);
    let (executable, writable) = (libc::PF_R | libc::PF_X, libc::PF_R | libc::PF_W);
    let segments = [
        segment(libc::PT_LOAD, executable, 0, FUNCTION_AT + code, LIST_AT),
        segment(libc::PT_LOAD, writable, LIST_AT, LIST + dynamic, LIST_AT),
        segment(libc::PT_DYNAMIC, writable, LIST_AT + LIST, dynamic, 8),
        // Without this the loader would make every stack executable.
        segment(libc::PT_GNU_STACK, writable, 0, 0, 16),
    ];
    let parts = [
        Part {
            symbol: "__jit_debug_register_code",
            is_code: true,
            address: FUNCTION_AT,
            size: code,
        },
        Part { symbol: "__jit_debug_descriptor", is_code: false, address: LIST_AT, size: LIST },
    ];
    elf::finish(image, &segments, &parts)
}
