//! The thunk for the AArch64 procedure call standard. The symbol's id arrives in w9.

use std::arch::naked_asm;

use super::{Registers, Results};

pub const ARGUMENT_REGISTERS: usize = 8;

macro_rules! stub {
    ($name:ident $id:literal) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                ".cfi_startproc",
                concat!("mov w9, #", $id),
                "b {enter}",
                ".cfi_endproc",
                enter = sym super::arch::enter,
            )
        }
    };
}

#[unsafe(naked)]
pub unsafe extern "C" fn enter() {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-16]!",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset x29, -16",
        ".cfi_offset x30, -8",
        "mov x29, sp",
        ".cfi_def_cfa_register x29",
        "sub sp, sp, #224",
        "stp q0, q1, [sp, #0]",
        "stp q2, q3, [sp, #32]",
        "stp q4, q5, [sp, #64]",
        "stp q6, q7, [sp, #96]",
        "stp x0, x1, [sp, #128]",
        "stp x2, x3, [sp, #144]",
        "stp x4, x5, [sp, #160]",
        "stp x6, x7, [sp, #176]",
        "str x8, [sp, #192]",
        "add x10, x29, #16",
        "stp x10, x30, [sp, #208]",
        "mov x0, sp",
        "mov w1, w9",
        "bl {route}",
        "mov x16, x0",
        "ldp q0, q1, [sp, #0]",
        "ldp q2, q3, [sp, #32]",
        "ldp q4, q5, [sp, #64]",
        "ldp q6, q7, [sp, #96]",
        "ldp x0, x1, [sp, #128]",
        "ldp x2, x3, [sp, #144]",
        "ldp x4, x5, [sp, #160]",
        "ldp x6, x7, [sp, #176]",
        "ldr x8, [sp, #192]",
        "mov sp, x29",
        "ldp x29, x30, [sp], #16",
        ".cfi_def_cfa sp, 0",
        ".cfi_restore x29",
        ".cfi_restore x30",
        "cbz x16, 2f",
        "br x16",
        "2:",
        "ret",
        ".cfi_endproc",
        route = sym crate::route::route,
    )
}

/// Calls `target` with these registers and a copy of the first `stack_words` words on their stack.
///
/// # Safety
/// That must be a valid call of `target`.
#[unsafe(naked)]
pub unsafe extern "C-unwind" fn forward(
    registers: &Registers,
    target: usize,
    stack_words: usize,
    results: &mut Results,
) {
    naked_asm!(
        ".cfi_startproc",
        "stp x29, x30, [sp, #-32]!",
        ".cfi_def_cfa_offset 32",
        ".cfi_offset x29, -32",
        ".cfi_offset x30, -24",
        "mov x29, sp",
        ".cfi_def_cfa_register x29",
        "str x3, [x29, #16]",
        "sub x10, x29, x2, lsl #3",
        "and sp, x10, #-16",
        "mov x9, x0",
        "mov x16, x1",
        "ldr x10, [x9, #208]",
        "b 3f",
        "2:",
        "ldr x11, [x10, x2, lsl #3]",
        "str x11, [sp, x2, lsl #3]",
        "3:",
        "subs x2, x2, #1",
        "b.pl 2b",
        "ldp q0, q1, [x9, #0]",
        "ldp q2, q3, [x9, #32]",
        "ldp q4, q5, [x9, #64]",
        "ldp q6, q7, [x9, #96]",
        "ldp x0, x1, [x9, #128]",
        "ldp x2, x3, [x9, #144]",
        "ldp x4, x5, [x9, #160]",
        "ldp x6, x7, [x9, #176]",
        "ldr x8, [x9, #192]",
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
