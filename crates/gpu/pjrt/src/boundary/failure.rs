//! `PJRT_Error`. Callers reach it through the API's slots or through its own table of methods.

use std::ffi::{c_int, c_void};

use vitrum_service::{Error, Status};

use super::hand_over;

#[repr(C)]
pub struct Failure {
    methods: &'static Methods,
    pub code: c_int,
    pub message: String,
}

/// `PJRT_Error_FunctionTable`
#[repr(C)]
struct Methods {
    struct_size: usize,
    instance_size: usize,
    extension_start: usize,
    destroy: extern "C" fn(Option<Box<Failure>>),
    message: unsafe extern "C" fn(&Failure, *mut *const u8, *mut usize),
    code: extern "C" fn(&Failure) -> c_int,
    for_each_payload: extern "C" fn(&Failure, *const c_void, *mut c_void),
}

static METHODS: Methods = Methods {
    struct_size: size_of::<Methods>(),
    instance_size: size_of::<&Methods>(),
    extension_start: 0,
    destroy,
    message,
    code,
    for_each_payload,
};

extern "C" fn destroy(_: Option<Box<Failure>>) {}

unsafe extern "C" fn message(failure: &Failure, start: *mut *const u8, len: *mut usize) {
    // SAFETY: the caller gives a place for each.
    unsafe { (*start, *len) = (failure.message.as_ptr(), failure.message.len()) };
}

extern "C" fn code(failure: &Failure) -> c_int {
    failure.code
}

extern "C" fn for_each_payload(_: &Failure, _: *const c_void, _: *mut c_void) {}

impl Failure {
    /// Makes the error that `slot` returns.
    pub fn new(slot: &str, error: &Error) -> *mut Self {
        const INVALID_ARGUMENT: c_int = 3;
        const RESOURCE_EXHAUSTED: c_int = 8;
        const UNIMPLEMENTED: c_int = 12;
        const INTERNAL: c_int = 13;
        let code = match error.status() {
            Status::InvalidArguments => INVALID_ARGUMENT,
            Status::OutOfMemory => RESOURCE_EXHAUSTED,
            Status::Unimplemented => UNIMPLEMENTED,
            _ => INTERNAL,
        };
        hand_over(Self { methods: &METHODS, code, message: format!("{slot}: {}", error.message()) })
    }
}
