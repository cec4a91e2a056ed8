//! The thunk for the System V calling convention. The symbol's id arrives in r11.

use std::arch::naked_asm;

use super::{Registers, Results};

pub const ARGUMENT_REGISTERS: usize = 6;

macro_rules! stub {
    ($name:ident $id:literal) => {
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name() {
            std::arch::naked_asm!(
                ".cfi_startproc",
                concat!("mov r11d, ", $id),
                "jmp {enter}",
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
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "sub rsp, 224",
        "and rsp, -16",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movaps [rsp + 16 * \\n], xmm\\n",
        ".endr",
        "mov [rsp + 128], rdi",
        "mov [rsp + 136], rsi",
        "mov [rsp + 144], rdx",
        "mov [rsp + 152], rcx",
        "mov [rsp + 160], r8",
        "mov [rsp + 168], r9",
        "mov [rsp + 176], rax",
        "lea rax, [rbp + 16]",
        "mov [rsp + 208], rax",
        "mov rax, [rbp + 8]",
        "mov [rsp + 216], rax",
        "mov rdi, rsp",
        "mov esi, r11d",
        "call {route}",
        "mov r11, rax",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movaps xmm\\n, [rsp + 16 * \\n]",
        ".endr",
        "mov rdi, [rsp + 128]",
        "mov rsi, [rsp + 136]",
        "mov rdx, [rsp + 144]",
        "mov rcx, [rsp + 152]",
        "mov r8, [rsp + 160]",
        "mov r9, [rsp + 168]",
        "mov rax, [rsp + 176]",
        "leave",
        ".cfi_def_cfa rsp, 8",
        ".cfi_restore rbp",
        "test r11, r11",
        "jz 2f",
        "jmp r11",
        "2:",
        "mov rax, rdi",
        "mov rdx, rsi",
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
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rcx",
        "lea rax, [8 * rdx]",
        "sub rsp, rax",
        "and rsp, -16",
        "mov r10, rdi",
        "mov r11, rsi",
        "mov rsi, [r10 + 208]",
        "jmp 3f",
        "2:",
        "mov rax, [rsi + 8 * rdx]",
        "mov [rsp + 8 * rdx], rax",
        "3:",
        "dec rdx",
        "jns 2b",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movaps xmm\\n, [r10 + 16 * \\n]",
        ".endr",
        "mov rdi, [r10 + 128]",
        "mov rsi, [r10 + 136]",
        "mov rdx, [r10 + 144]",
        "mov rcx, [r10 + 152]",
        "mov r8, [r10 + 160]",
        "mov r9, [r10 + 168]",
        "mov rax, [r10 + 176]",
        "call r11",
        ".globl vitrum_tap_forwarded",
        ".hidden vitrum_tap_forwarded",
        "vitrum_tap_forwarded:",
        "mov rcx, [rbp - 8]",
        "movaps [rcx], xmm0",
        "movaps [rcx + 16], xmm1",
        "mov [rcx + 64], rax",
        "mov [rcx + 72], rdx",
        "leave",
        ".cfi_def_cfa rsp, 8",
        ".cfi_restore rbp",
        "ret",
        ".cfi_endproc",
    )
}
