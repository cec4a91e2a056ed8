//! Pointers in a call's arguments.
//!
//! Rust cannot make a `Handle` or a `Given`. They exist only inside arguments that `enter` was
//! promised are valid, which is what makes their methods safe.

use vitrum_service::{Error, Result, require};

/// A pointer from the caller to one object, or null.
#[repr(transparent)]
pub struct Handle<T>(*mut T);

impl<T> Handle<T> {
    pub fn optional(&self) -> Option<&T> {
        // SAFETY: the module's rule.
        unsafe { self.0.as_ref() }
    }

    pub fn get(&self, name: &str) -> Result<&T> {
        self.optional().ok_or_else(|| Error::invalid_arguments(format!("{name} is null")))
    }

    /// Frees the object, if there is one.
    ///
    /// # Safety
    /// It came from [`hand_over`], and the caller is giving it back.
    pub unsafe fn destroy(&mut self) {
        if !self.0.is_null() {
            // SAFETY: it is a box that nothing else owns.
            drop(unsafe { Box::from_raw(self.0) });
        }
    }
}

/// Gives an object to the caller, who frees it through its `Destroy` slot.
pub fn hand_over<T>(object: T) -> *mut T {
    Box::into_raw(Box::new(object))
}

/// The caller's array: a pointer and then a count.
#[repr(C)]
pub struct Given<T>(*const T, usize);

impl<T> Given<T> {
    pub fn get(&self, name: &str) -> Result<&[T]> {
        let Self(start, len) = *self;
        if len == 0 {
            return Ok(&[]);
        }
        require!(!start.is_null(), "{name} is null, but its count is {len}");
        // SAFETY: the module's rule.
        Ok(unsafe { std::slice::from_raw_parts(start, len) })
    }
}

/// An array that the caller may read for as long as the object that holds it lives.
#[repr(C)]
pub struct Lent<T> {
    pub start: *const T,
    pub len: usize,
}

impl<T> Lent<T> {
    pub fn new(items: &(impl AsRef<[T]> + ?Sized)) -> Self {
        Self { start: items.as_ref().as_ptr(), len: items.as_ref().len() }
    }
}
