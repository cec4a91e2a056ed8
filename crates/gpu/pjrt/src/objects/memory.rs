//! What a device needs to be a `PJRT_Memory`: a place for the caller's own data.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::sync::Mutex;

use vitrum_service::process::locked;

use crate::boundary::Header;

#[repr(C)]
pub struct Memory {
    methods: &'static Methods,
    attached: Mutex<BTreeMap<*const c_void, Attached>>,
}

type Destructor = Option<unsafe extern "C" fn(*mut c_void)>;

struct Attached(*mut c_void, Destructor);

impl Drop for Attached {
    fn drop(&mut self) {
        if let Some(destructor) = self.1 {
            // SAFETY: the caller gave this function for this data.
            unsafe { destructor(self.0) };
        }
    }
}

/// `PJRT_Memory_FunctionTable`
#[repr(C)]
struct Methods {
    header: Header,
    instance_struct_size: usize,
    get_user_data: extern "C" fn(&Memory, *const c_void) -> *mut c_void,
    set_user_data: extern "C" fn(&Memory, *const c_void, *mut c_void, Destructor),
}

static METHODS: Methods = Methods {
    header: Header::new(size_of::<Methods>()),
    instance_struct_size: size_of::<&Methods>(),
    get_user_data,
    set_user_data,
};

extern "C" fn get_user_data(memory: &Memory, key: *const c_void) -> *mut c_void {
    locked(&memory.attached).get(&key).map_or(std::ptr::null_mut(), |it| it.0)
}

extern "C" fn set_user_data(
    memory: &Memory,
    key: *const c_void,
    data: *mut c_void,
    end: Destructor,
) {
    // The old data's destructor runs after the lock is released, since it may come back here.
    let _replaced = locked(&memory.attached).insert(key, Attached(data, end));
}

impl Memory {
    pub fn new() -> Self {
        Self { methods: &METHODS, attached: Mutex::default() }
    }
}
