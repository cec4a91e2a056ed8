//! The thunk for the System V calling convention. The stub's number arrives in r11.

use std::arch::{asm, global_asm, naked_asm};

use super::{Registers, STUBS};

pub const ARGUMENT_REGISTERS: usize = 6;
pub const STUB_BYTES: usize = 11;

const _: () = assert!(size_of::<Registers>() == 288);

global_asm!(
    ".pushsection .text.vitrum_tap_stubs, \"ax\", @progbits",
    ".globl vitrum_tap_stubs",
    ".hidden vitrum_tap_stubs",
    ".type vitrum_tap_stubs, @function",
    "vitrum_tap_stubs:",
    ".cfi_startproc",
    ".set .Lnumber, 0",
    ".rept {stubs}",
    // `mov r11d` and `jmp`, as bytes so that every stub has one length.
    ".byte 0x41, 0xbb",
    ".long .Lnumber",
    ".byte 0xe9",
    ".long .Lenter - . - 4",
    ".set .Lnumber, .Lnumber + 1",
    ".endr",
    ".Lshortcut:",
    "lea r10, [rip + {shortcuts} + 8]",
    "jmp [r10 + 8 * r11]",
    ".p2align 4",
    ".Lenter:",
    "add r11d, r11d",
    "lea r10, [rip + {shortcuts}]",
    "mov r10, [r10 + 8 * r11]",
    "cmp r10, [rsp]",
    "je .Lshortcut",
    "shr r11d, 1",
    "push rbp",
    ".cfi_def_cfa_offset 16",
    ".cfi_offset rbp, -16",
    "mov rbp, rsp",
    ".cfi_def_cfa_register rbp",
    "sub rsp, 272",
    ".irp n, 0,1,2,3,4,5,6,7",
    "movups [rsp + 80 + 16 * \\n], xmm\\n",
    ".endr",
    "mov [rbp - 64], rdi",
    "mov [rbp - 56], rsi",
    "mov [rbp - 48], rdx",
    "mov [rbp - 40], rcx",
    "mov [rbp - 32], r8",
    "mov [rbp - 24], r9",
    "mov [rbp - 16], rax",
    "mov rdi, rsp",
    "mov esi, r11d",
    "and rsp, -16",
    "call {route}",
    "test rax, rax",
    "jnz 2f",
    "movups xmm0, [rbp - 272]",
    "movups xmm1, [rbp - 256]",
    "mov rax, [rbp - 208]",
    "mov rdx, [rbp - 200]",
    ".cfi_remember_state",
    "leave",
    ".cfi_def_cfa rsp, 8",
    ".cfi_restore rbp",
    "ret",
    ".cfi_restore_state",
    "2:",
    "mov r11, rax",
    ".irp n, 0,1,2,3,4,5,6,7",
    "movups xmm\\n, [rbp - 192 + 16 * \\n]",
    ".endr",
    "mov rdi, [rbp - 64]",
    "mov rsi, [rbp - 56]",
    "mov rdx, [rbp - 48]",
    "mov rcx, [rbp - 40]",
    "mov r8, [rbp - 32]",
    "mov r9, [rbp - 24]",
    "mov rax, [rbp - 16]",
    "leave",
    ".cfi_def_cfa rsp, 8",
    ".cfi_restore rbp",
    "jmp r11",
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
        "push rbp",
        ".cfi_def_cfa_offset 16",
        ".cfi_offset rbp, -16",
        "mov rbp, rsp",
        ".cfi_def_cfa_register rbp",
        "push rdi",
        "push rdi",
        "mov r10, rdi",
        "mov r11, rsi",
        "test rdx, rdx",
        "jz 3f",
        "2:",
        "push qword ptr [r10 + 280 + 8 * rdx]",
        "push qword ptr [r10 + 272 + 8 * rdx]",
        "sub rdx, 2",
        "jnz 2b",
        "3:",
        ".irp n, 0,1,2,3,4,5,6,7",
        "movups xmm\\n, [r10 + 80 + 16 * \\n]",
        ".endr",
        "mov rdi, [r10 + 208]",
        "mov rsi, [r10 + 216]",
        "mov rdx, [r10 + 224]",
        "mov rcx, [r10 + 232]",
        "mov r8, [r10 + 240]",
        "mov r9, [r10 + 248]",
        "mov rax, [r10 + 256]",
        "call r11",
        ".globl vitrum_tap_forwarded",
        ".hidden vitrum_tap_forwarded",
        "vitrum_tap_forwarded:",
        "mov rcx, [rbp - 8]",
        "movups [rcx], xmm0",
        "movups [rcx + 16], xmm1",
        "mov [rcx + 64], rax",
        "mov [rcx + 72], rdx",
        "leave",
        ".cfi_def_cfa rsp, 8",
        ".cfi_restore rbp",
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
            "mov {0}, qword ptr fs:[0]",
            "add {0}, qword ptr [rip + vitrum_tap_thread@GOTTPOFF]",
            out(reg) address,
            options(pure, nomem, nostack),
        );
    }
    address
}

/// See [`on_load`](crate::redirect::on_load).
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn __gmon_start__() {
    naked_asm!("mov rdi, [rsp]", "jmp {}", sym crate::redirect::on_load)
}
