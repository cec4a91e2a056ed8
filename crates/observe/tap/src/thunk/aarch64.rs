//! The thunk for the AArch64 procedure call standard. The stub's number arrives in w9.

use std::arch::{asm, global_asm, naked_asm};

use super::{Registers, STUBS};

pub const ARGUMENT_REGISTERS: usize = 8;
pub const STUB_BYTES: usize = 8;

const _: () = assert!(size_of::<Registers>() == 304);

global_asm!(
    ".pushsection .text.vitrum_tap_stubs, \"ax\", @progbits",
    ".p2align 2",
    ".globl vitrum_tap_stubs",
    ".hidden vitrum_tap_stubs",
    ".type vitrum_tap_stubs, @function",
    "vitrum_tap_stubs:",
    ".cfi_startproc",
    ".set .Lnumber, 0",
    ".rept {stubs}",
    "movz w9, #.Lnumber",
    "b .Lenter",
    ".set .Lnumber, .Lnumber + 1",
    ".endr",
    ".Lshortcut:",
    "ldr x16, [x10, #8]",
    "br x16",
    ".Lenter:",
    "adrp x10, {shortcuts}",
    "add x10, x10, :lo12:{shortcuts}",
    "add x10, x10, w9, uxtw #4",
    "ldar x11, [x10]",
    "cmp x11, x30",
    "b.eq .Lshortcut",
    "stp x29, x30, [sp, #-16]!",
    ".cfi_def_cfa_offset 16",
    ".cfi_offset x29, -16",
    ".cfi_offset x30, -8",
    "mov x29, sp",
    ".cfi_def_cfa_register x29",
    "sub sp, sp, #288",
    "stp q0, q1, [sp, #80]",
    "stp q2, q3, [sp, #112]",
    "stp q4, q5, [sp, #144]",
    "stp q6, q7, [sp, #176]",
    "stp x0, x1, [sp, #208]",
    "stp x2, x3, [sp, #224]",
    "stp x4, x5, [sp, #240]",
    "stp x6, x7, [sp, #256]",
    "str x8, [sp, #272]",
    "mov x0, sp",
    "mov w1, w9",
    "bl {route}",
    "mov x16, x0",
    "cbnz x16, 2f",
    "ldp q0, q1, [sp, #0]",
    "ldp q2, q3, [sp, #32]",
    "ldp x0, x1, [sp, #64]",
    "b 3f",
    "2:",
    "ldp q0, q1, [sp, #80]",
    "ldp q2, q3, [sp, #112]",
    "ldp q4, q5, [sp, #144]",
    "ldp q6, q7, [sp, #176]",
    "ldp x0, x1, [sp, #208]",
    "ldp x2, x3, [sp, #224]",
    "ldp x4, x5, [sp, #240]",
    "ldp x6, x7, [sp, #256]",
    "ldr x8, [sp, #272]",
    "3:",
    "mov sp, x29",
    "ldp x29, x30, [sp], #16",
    ".cfi_def_cfa sp, 0",
    ".cfi_restore x29",
    ".cfi_restore x30",
    "cbz x16, 4f",
    "br x16",
    "4:",
    "ret",
    ".cfi_endproc",
    ".size vitrum_tap_stubs, . - vitrum_tap_stubs",
    ".popsection",
    stubs = const STUBS,
    shortcuts = sym super::SHORTCUTS,
    route = sym crate::route::route,
);

/// Calls `target` with these registers and a copy of the first `stack_words` words on their stack,
/// which must be an even number.
///
/// # Safety
/// That must be a valid call of `target`.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn forward(
    registers: *mut Registers,
    target: usize,
    stack_words: usize,
) {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-32]!",
        ".cfi_def_cfa_offset 32",
        ".cfi_offset x29, -32",
        ".cfi_offset x30, -24",
        "mov x29, sp",
        ".cfi_def_cfa_register x29",
        "str x0, [x29, #16]",
        "mov x9, x0",
        "mov x16, x1",
        "cbz x2, 3f",
        "2:",
        "add x10, x9, x2, lsl #3",
        "ldp x10, x11, [x10, #288]",
        "stp x10, x11, [sp, #-16]!",
        "subs x2, x2, #2",
        "b.ne 2b",
        "3:",
        "ldp q0, q1, [x9, #80]",
        "ldp q2, q3, [x9, #112]",
        "ldp q4, q5, [x9, #144]",
        "ldp q6, q7, [x9, #176]",
        "ldp x0, x1, [x9, #208]",
        "ldp x2, x3, [x9, #224]",
        "ldp x4, x5, [x9, #240]",
        "ldp x6, x7, [x9, #256]",
        "ldr x8, [x9, #272]",
        "blr x16",
        ".globl vitrum_tap_forwarded",
        ".hidden vitrum_tap_forwarded",
        "vitrum_tap_forwarded:",
        "ldr x9, [x29, #16]",
        "stp q0, q1, [x9]",
        "stp q2, q3, [x9, #32]",
        "stp x0, x1, [x9, #64]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #32",
        ".cfi_def_cfa sp, 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "ret",
        ".cfi_endproc",
    )
}

/// A word for each thread, at first zero. Rust's own would cost a call into the loader.
#[inline(always)]
pub fn thread_word() -> *mut usize {
    let address;
    // SAFETY: the initial-exec sequence, which a preloaded library may use.
    unsafe {
        asm!(
            "adrp {0}, :gottprel:vitrum_tap_thread",
            "ldr {0}, [{0}, #:gottprel_lo12:vitrum_tap_thread]",
            "mrs {1}, tpidr_el0",
            "add {0}, {0}, {1}",
            out(reg) address,
            out(reg) _,
            options(pure, nomem, nostack),
        );
    }
    address
}

/// See [`on_load`](crate::redirect::on_load).
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn __gmon_start__() {
    naked_asm!("mov x0, x30", "b {}", sym crate::redirect::on_load)
}
