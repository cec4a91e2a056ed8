//! Finds the definition that a caller would have bound, had the tap not been there.
//!
//! The loader looks in the global scope, and then in the scope of the `dlopen` that brought the
//! caller in. Nothing here holds a lock while it asks, since a constructor that makes a call
//! already holds the loader's.

pub mod objects;

use std::ffi::{CStr, CString, c_void};
use std::ops::ControlFlow;

pub use objects::Object;
use vitrum_service::log;
use vitrum_service::process::Lazy;

/// How many objects came with the executable. They are bound in the global scope alone.
pub static OBJECTS_AT_START: Lazy<usize> = Lazy::new(|| objects::list(|_| Some(())).len());

/// A function, and the object that has it.
#[derive(Clone)]
pub struct Definition {
    pub address: usize,
    pub object: Object,
}

/// # Safety
/// The handle must be open, or one of the loader's special ones.
unsafe fn look_up(handle: *mut c_void, name: &CStr) -> Option<Definition> {
    // SAFETY: passed on. The error is fetched so that the program does not take it for its own.
    let address = unsafe {
        let address = libc::dlsym(handle, name.as_ptr()).addr();
        libc::dlerror();
        address
    };
    let object = objects::containing(address).filter(|_| address != 0)?;
    let is_the_tap = object.span.contains(&(look_up as *const ()).addr());
    (!is_the_tap).then_some(Definition { address, object })
}

impl Object {
    /// Looks in this object and those that it depends on.
    pub fn find(&self, name: &CStr) -> Option<Definition> {
        // SAFETY: this loads nothing, and the handle is used only while it is open.
        unsafe {
            let handle = libc::dlopen(self.path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
            if handle.is_null() {
                libc::dlerror();
                return None;
            }
            let found = look_up(handle, name);
            libc::dlclose(handle);
            found
        }
    }

    /// Looks in this object alone.
    pub fn defines(&self, name: &CStr) -> Option<Definition> {
        self.find(name).filter(|found| found.object.span == self.span)
    }

    fn imports(&self, name: &CStr) -> bool {
        let found = objects::visit(|loaded| match loaded.index() == self.index {
            true => ControlFlow::Break(loaded.imports(name)),
            false => ControlFlow::Continue(()),
        });
        found == Some(true)
    }

    /// The object that was opened by name and brought this one in, which may be this one.
    fn root(&self) -> Self {
        let earlier = *OBJECTS_AT_START..=self.index;
        let mut earlier = objects::list(|it| {
            earlier.contains(&it.index()).then(|| (it.object(), it.soname(), it.needed()))
        });
        while let Some((object, soname, _)) = earlier.pop() {
            let is_its_name = |name: &CString| {
                Some(name) == soname.as_ref()
                    || *name == object.path
                    || name.to_bytes() == objects::file_name(object.path.to_bytes())
            };
            match earlier.iter().position(|(_, _, needed)| needed.iter().any(is_its_name)) {
                Some(parent) => earlier.truncate(parent + 1),
                None => return object,
            }
        }
        self.clone()
    }

    /// What this object binds `name` to.
    pub fn binds(&self, name: &CStr) -> Option<Definition> {
        match global(name) {
            // A library that joined the global scope later came too late.
            Some(global) if global.object.index < self.index.max(*OBJECTS_AT_START) => Some(global),
            global => self.root().find(name).or(global),
        }
    }
}

fn global(name: &CStr) -> Option<Definition> {
    // SAFETY: a special handle.
    unsafe { look_up(libc::RTLD_NEXT, name) }
}

/// Where a call that returns to `caller` was meant to go. `excluded` is a library that the tap
/// itself has loaded.
pub fn intended(
    name: &CStr,
    caller: Option<&Object>,
    excluded: Option<&CStr>,
) -> Option<Definition> {
    let global = global(name);
    if global.as_ref().is_some_and(|found| found.object.index < *OBJECTS_AT_START) {
        return global;
    }
    // A caller that does not name the routine has most likely reached it through its own libraries.
    let local = caller.filter(|it| it.index >= *OBJECTS_AT_START);
    let binding =
        |it: &Object| if it.imports(name) { it.binds(name) } else { it.root().find(name) };
    if let Some(found) = local.and_then(binding) {
        return Some(found);
    }
    // After a tail call from elsewhere, or one through a pointer, the object that bound the name is out of sight.
    let importers = objects::list(|it| it.imports(name).then(|| it.object()));
    let bound = importers.iter().rev().filter_map(|it| Some((it.index, it.binds(name)?)));
    // A library that imports its own routine is no likelier a source than any other.
    let mut candidates =
        bound.filter(|(index, found)| found.object.index != *index).map(|(_, found)| found);
    if let Some(found) = candidates.next() {
        if let Some(other) = candidates.find(|other| other.address != found.address) {
            let (name, first, second) = (
                name.to_string_lossy(),
                found.object.path.to_string_lossy(),
                other.object.path.to_string_lossy(),
            );
            log::warn(format_args!(
                "cannot tell whether a call of {name} was meant for {first} or {second}; using the first"
            ));
        }
        return Some(found);
    }
    // That leaves a library's jump to itself, or a name that `dlsym` found only in the tap.
    let others = || objects::list(|it| Some(it.object()).filter(|it| Some(&*it.path) != excluded));
    global.or_else(|| caller?.binds(name)).or_else(|| others().iter().find_map(|it| it.find(name)))
}

/// Loads a library for the tap alone, and for good, and looks in it.
pub fn load_and_find(path: &CStr, name: &CStr) -> Result<Option<Definition>, String> {
    // SAFETY: the library is vitrum's, and the handle is never closed.
    unsafe {
        let handle = libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL);
        if handle.is_null() {
            let reason = libc::dlerror().as_ref().map_or(path, |reason| CStr::from_ptr(reason));
            return Err(reason.to_string_lossy().into_owned());
        }
        Ok(look_up(handle, name))
    }
}
