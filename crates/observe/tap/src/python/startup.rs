//! Leads an interpreter to the command's `sitecustomize`, which reaches NumPy's and SciPy's transforms.
//!
//! Only the interpreter is told that `PYTHONPATH` begins with that folder. In the environment it would show,
//! and would keep a script from giving the variable a default of its own.

use std::ffi::{CStr, CString, c_char};

use crate::discreet::{keep, unnoticed};
use crate::loader::{Object, find_global};
use crate::redirect::Replacements;
use crate::run::RUN;

pub fn replacements(object: &Object) -> Option<Replacements> {
    RUN.python_folder.as_ref()?;
    let is_interpreter = match object.file_name() {
        b"" => find_global(c"Py_GetVersion").is_some_and(|it| object.contains(it)),
        name => name.starts_with(b"libpython3"),
    };
    is_interpreter.then(|| vec![(c"getenv", getenv as *const ())])
}

unsafe extern "C" fn getenv(name: *const c_char) -> *const c_char {
    // SAFETY: as the function that it replaces.
    unsafe {
        let value = libc::getenv(name).cast_const();
        let extended = || {
            // An empty entry would stand for the current folder.
            let users =
                value.as_ref().map(|it| CStr::from_ptr(it).to_bytes()).filter(|it| !it.is_empty());
            let folders: Vec<_> =
                [&RUN.python_folder.as_ref()?[..]].into_iter().chain(users).collect();
            Some(keep(CString::new(folders.join(&b':')).ok()?).as_ptr())
        };
        (CStr::from_ptr(name) == c"PYTHONPATH")
            .then(|| unnoticed(extended))
            .flatten()
            .unwrap_or(value)
    }
}
