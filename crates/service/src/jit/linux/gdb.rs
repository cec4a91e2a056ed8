//! GDB's JIT interface: a list of small ELF files, and a function on which GDB keeps a breakpoint.

use std::ptr::null_mut;

use super::{MACHINE, fields};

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

// GDB looks for these two names in each loaded file. As local symbols, they neither clash with
// another compiler's in the same executable nor capture its calls from a preloaded library.
#[unsafe(naked)]
extern "C" fn notify() {
    std::arch::naked_asm!(
        ".type __jit_debug_register_code, %function",
        "__jit_debug_register_code:",
        "ret"
    )
}

#[unsafe(naked)]
extern "C" fn list() -> *mut List {
    std::arch::naked_asm!(
        ".pushsection .data.vitrum_gdb_list, \"aw\"",
        ".balign 8",
        ".type __jit_debug_descriptor, %object",
        "__jit_debug_descriptor:",
        ".long 1, 0",
        ".quad 0, 0",
        ".size __jit_debug_descriptor, 24",
        ".popsection",
        #[cfg(target_arch = "x86_64")]
        "lea rax, [rip + __jit_debug_descriptor]",
        #[cfg(target_arch = "aarch64")]
        "adrp x0, __jit_debug_descriptor\n add x0, x0, :lo12:__jit_debug_descriptor",
        "ret"
    )
}

pub(super) fn announce(name: &str, code: &'static [u8]) {
    let file = symbol_file(name, code).leak();
    // SAFETY: calls come one at a time, and the list holds only leaked entries.
    unsafe {
        let list = &mut *list();
        let (next, bytes) = (list.first, file.len() as u64);
        let entry = Entry { next, previous: null_mut(), file: file.as_ptr(), bytes };
        let entry = Box::into_raw(Box::new(entry));
        if let Some(next) = next.as_mut() {
            next.previous = entry;
        }
        *list = List { action: REGISTER, changed: entry, first: entry, ..*list };
    }
    notify();
}

/// An ELF file with one function, in a section that has an address but no contents.
fn symbol_file(name: &str, code: &[u8]) -> Vec<u8> {
    const HEADER: u64 = 64;
    const SECTION: u64 = 64;
    const SYMBOL: u64 = 24;
    const SECTION_NAMES: &str = "\0.text\0.symtab\0.strtab\0";
    let (address, size) = (code.as_ptr().addr() as u64, code.len() as u64);
    let strings = format!("{SECTION_NAMES}{name}\0");
    let (symbols_at, strings_at) = (HEADER + 4 * SECTION, HEADER + 4 * SECTION + 2 * SYMBOL);
    let (symbol_bytes, string_bytes) = (2 * SYMBOL, strings.len() as u64);
    let (no_bits, symbol_table, string_table) = (8u32, 2u32, 3u32);
    let (allocated_code, global_function) = (6u64, 0x12u8);
    [
        b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0".to_vec(),
        // Type, machine, version, entry, program headers, section headers, flags
        fields![libc::ET_REL, MACHINE, 1u32, 0u64, 0u64, HEADER, 0u32],
        // Sizes and counts of the headers, and the section with the sections' names
        fields![HEADER as u16, 0u16, 0u16, SECTION as u16, 4u16, 3u16],
        // Name, type, flags, address, offset, size, link, info, alignment, entry size
        vec![0; SECTION as usize],
        fields![1u32, no_bits, allocated_code, address, 0u64, size, 0u32, 0u32, 1u64, 0u64],
        fields![7u32, symbol_table, 0u64, 0u64, symbols_at, symbol_bytes, 3u32, 1u32, 8u64, SYMBOL],
        fields![15u32, string_table, 0u64, 0u64, strings_at, string_bytes, 0u32, 0u32, 1u64, 0u64],
        // Name, kind, visibility, section, offset, size
        vec![0; SYMBOL as usize],
        fields![SECTION_NAMES.len() as u32, global_function, 0u8, 1u16, 0u64, size],
        strings.into_bytes(),
    ]
    .concat()
}
