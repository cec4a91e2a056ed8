//! Remembers decisions about addresses, without a lock, until a library is unloaded.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use crate::loader::objects;

/// Entries of an earlier epoch are void, since other code may have come to their addresses.
static EPOCH: AtomicU64 = AtomicU64::new(0);
static IN_USE: AtomicBool = AtomicBool::new(false);

const BUCKET_BITS: u32 = 10;

/// A symbol's id and an address.
type Key = (u32, usize);

/// Entries are never freed, so a call in flight can go on using its own.
pub struct Cache<T: 'static>([AtomicPtr<Entry<T>>; 1 << BUCKET_BITS]);

struct Entry<T: 'static> {
    key: Key,
    epoch: u64,
    older: Option<&'static Self>,
    value: T,
}

impl<T: Sync> Cache<T> {
    pub const fn new() -> Self {
        Self([const { AtomicPtr::new(std::ptr::null_mut()) }; _])
    }

    #[inline]
    fn bucket(&self, (symbol, address): Key) -> &AtomicPtr<Entry<T>> {
        let mixed = (address ^ (symbol as usize) << 40).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        &self.0[mixed >> (usize::BITS - BUCKET_BITS)]
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&'static T> {
        let epoch = EPOCH.load(Acquire);
        // SAFETY: the pointer is null or to a leaked entry.
        let newest = unsafe { self.bucket(key).load(Acquire).as_ref() };
        let mut current = std::iter::successors(newest, |entry| entry.older)
            .take_while(|entry| entry.epoch == epoch);
        current.find(|entry| entry.key == key).map(|entry| &entry.value)
    }

    /// Racing threads may each make the value.
    pub fn get_or_make(&self, key: Key, make: impl FnOnce() -> T) -> &'static T {
        self.get(key).unwrap_or_else(|| {
            IN_USE.store(true, Relaxed);
            let epoch = EPOCH.load(Acquire);
            let entry = Box::into_raw(Box::new(Entry { key, epoch, older: None, value: make() }));
            // SAFETY: the entry is this thread's until the exchange succeeds, and is never freed.
            unsafe {
                let _ = self.bucket(key).fetch_update(AcqRel, Acquire, |newest| {
                    (*entry).older = newest.as_ref();
                    Some(entry)
                });
                &(*entry).value
            }
        })
    }
}

/// Unlike `dlopen` and `dlsym`, this does not depend on who calls it, so it can be wrapped.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlclose(handle: *mut c_void) -> c_int {
    type Close = Option<unsafe extern "C" fn(*mut c_void) -> c_int>;
    // SAFETY: the next definition is the loader's or another wrapper, with this signature.
    let status = unsafe {
        let next = std::mem::transmute::<*mut c_void, Close>(libc::dlsym(
            libc::RTLD_NEXT,
            c"dlclose".as_ptr(),
        ));
        next.map_or(-1, |next| next(handle))
    };
    if IN_USE.load(Relaxed) {
        EPOCH.fetch_max(objects::unloadings(), AcqRel);
    }
    status
}
