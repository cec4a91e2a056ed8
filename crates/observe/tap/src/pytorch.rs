//! Counts the work of the oneDNN inside PyTorch, which exports no name to come between.
//!
//! That library is told that its verbose mode is on, and what it then prints is taken before it reaches the
//! program's output. If the user asks for that mode, the lines are printed as well.

use std::arch::naked_asm;
use std::ffi::{CStr, c_char, c_int};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use vitrum_service::log::{Operation, Value};
use vitrum_service::process;

use crate::binding::ThreadLimit;
use crate::discreet::unnoticed;
use crate::loader::{Object, objects};
use crate::recording::{self, Encoded};
use crate::redirect::Replacements;

const MARKER: &[u8] = b"onednn_verbose,";
/// What `torch.backends.mkldnn.verbose` calls.
const SET_VERBOSE: &CStr = c"_ZN5torch7verbose19_mkldnn_set_verboseEi";
const KERNELS: &[u8] = b"libtorch_cpu.so";

static IS_WANTED_BY_USER: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn __printf_chk(flag: c_int, format: *const c_char, ...) -> c_int;
}

pub fn replacements(object: &Object) -> Option<Replacements> {
    crate::run::hub()?;
    match object.file_name() {
        KERNELS => Some(vec![
            (c"__printf_chk", checked_printf as *const ()),
            (c"printf", printf as *const ()),
            (c"puts", puts as *const ()),
            (c"getenv", getenv as *const ()),
        ]),
        b"libtorch_python.so" => Some(vec![(SET_VERBOSE, set_verbose as *const ())]),
        _ => None,
    }
}

fn kernels() -> Option<Object> {
    objects::list(|_| true).into_iter().find(|it| it.file_name() == KERNELS)
}

unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    // SAFETY: as the function that it replaces.
    unsafe {
        let value = libc::getenv(name);
        if CStr::from_ptr(name) != c"ONEDNN_VERBOSE" {
            return value;
        }
        let is_set = !value.is_null() || !libc::getenv(c"DNNL_VERBOSE".as_ptr()).is_null();
        IS_WANTED_BY_USER.fetch_or(is_set, Relaxed);
        if is_set { value } else { c"1".as_ptr() }
    }
}

extern "C" fn set_verbose(level: c_int) -> c_int {
    IS_WANTED_BY_USER.store(level > 0, Relaxed);
    let own = unnoticed(|| kernels()?.find(SET_VERBOSE));
    // SAFETY: the name has its type.
    own.map_or(0, |it| unsafe { std::mem::transmute::<usize, extern "C" fn(c_int) -> c_int>(it) }(level.max(1)))
}

unsafe extern "C-unwind" fn puts(text: *const c_char) -> c_int {
    // SAFETY: as the function that it replaces.
    unsafe { if is_taken(c"%s".as_ptr(), text) { 0 } else { libc::puts(text) } }
}

/// Jumps to a variadic function, unless [`is_taken`] says not to of the arguments in these registers.
macro_rules! unless_taken {
    ($function:path, $format:literal, $text:literal) => {
        naked_asm!(
            ".cfi_startproc",
            "sub rsp, 184",
            ".cfi_adjust_cfa_offset 184",
            ".set .Lat, 0",
            ".irp it, rdi, rsi, rdx, rcx, r8, r9, rax",
            "mov [rsp + 128 + .Lat], \\it",
            ".set .Lat, .Lat + 8",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7",
            "movups [rsp + 16 * \\n], xmm\\n",
            ".endr",
            concat!("mov rdi, ", $format),
            concat!("mov rsi, ", $text),
            "call {is_taken}",
            "test al, al",
            ".set .Lat, 0",
            ".irp it, rdi, rsi, rdx, rcx, r8, r9, rax",
            "mov \\it, [rsp + 128 + .Lat]",
            ".set .Lat, .Lat + 8",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7",
            "movups xmm\\n, [rsp + 16 * \\n]",
            ".endr",
            "lea rsp, [rsp + 184]",
            ".cfi_adjust_cfa_offset -184",
            "jnz 2f",
            "jmp qword ptr [rip + {function}@GOTPCREL]",
            "2:",
            "xor eax, eax",
            "ret",
            ".cfi_endproc",
            is_taken = sym is_taken,
            function = sym $function,
        )
    };
}

#[unsafe(naked)]
unsafe extern "C" fn printf() {
    unless_taken!(libc::printf, "rdi", "rsi")
}

#[unsafe(naked)]
unsafe extern "C" fn checked_printf() {
    unless_taken!(__printf_chk, "rsi", "rdx")
}

/// Counts what is about to be printed if it is oneDNN's, and says whether to leave it unprinted.
///
/// # Safety
/// These are the first two arguments of a valid call of `printf`.
unsafe extern "C" fn is_taken(format: *const c_char, first: *const c_char) -> bool {
    // SAFETY: passed on. Versions before 3.5 have the marker in the format, and are not counted.
    let text = unsafe {
        let is_whole = CStr::from_ptr(format) == c"%s" && !first.is_null();
        CStr::from_ptr(if is_whole { first } else { format })
    };
    let Some(record) = text.to_bytes().strip_prefix(MARKER) else { return false };
    unnoticed(|| count(str::from_utf8(record).ok()?));
    !IS_WANTED_BY_USER.load(Relaxed)
}

/// The command reads the record, but for its time.
fn count(record: &str) -> Option<()> {
    static LIMIT: OnceLock<ThreadLimit> = OnceLock::new();
    let (primitive, time) = record.split_once("primitive,exec,")?.1.trim_end().rsplit_once(',')?;
    let ns = time.parse::<f64>().ok()? * 1e6;
    let limit = LIMIT.get().or_else(|| {
        let found = ThreadLimit::of_blas(&kernels()?);
        Some(process::exclusive(|| LIMIT.get_or_init(|| found)))
    })?;
    let args = &[("primitive", Value::Text(primitive))];
    let operation =
        Operation { routine: "onednn", args, method: [""; 5], flops: None, bytes: None };
    recording::count_operation(
        &Encoded::new(&operation),
        None,
        limit.get().unwrap_or(1),
        ns as u64,
    );
    Some(())
}
