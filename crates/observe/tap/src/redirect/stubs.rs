//! What each stub stands for: one definition of a routine, in one library.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicPtr, AtomicU32, AtomicUsize};

use super::names::Name;
use crate::binding::{Binding, Findings};
use crate::loader::Object;
use crate::thunk::{self, STUB_BYTES, STUBS};

/// An object that defines routines.
pub struct Library {
    pub object: Object,
    pub numbers: Range<usize>,
    pub findings: Findings,
}

pub struct Stub {
    /// Decided at the first call.
    binding: AtomicPtr<Binding>,
    library: AtomicPtr<Library>,
    target: AtomicUsize,
    symbol: AtomicU32,
}

static TABLE: [Stub; STUBS] = [const {
    Stub {
        binding: AtomicPtr::new(std::ptr::null_mut()),
        library: AtomicPtr::new(std::ptr::null_mut()),
        target: AtomicUsize::new(0),
        symbol: AtomicU32::new(0),
    }
}; STUBS];

impl Library {
    pub fn stubs(&self) -> &'static [Stub] {
        &TABLE[self.numbers.clone()]
    }
}

impl Stub {
    #[inline(always)]
    pub fn numbered(number: usize) -> &'static Self {
        &TABLE[number % STUBS]
    }

    pub fn address_of(number: usize) -> usize {
        thunk::first_stub() + number * STUB_BYTES
    }

    pub fn at(address: usize) -> Option<&'static Self> {
        let offset = address.checked_sub(thunk::first_stub())?;
        TABLE.get(offset / STUB_BYTES).filter(|_| offset.is_multiple_of(STUB_BYTES))
    }

    pub fn assign(&self, library: &'static Library, symbol: u32, target: usize) {
        if !self.binding.swap(std::ptr::null_mut(), Relaxed).is_null() {
            self.let_through(0);
        }
        self.symbol.store(symbol, Relaxed);
        self.target.store(target, Relaxed);
        self.library.store(std::ptr::from_ref(library).cast_mut(), Release);
    }

    /// From now on, calls that return to this address go straight to the library's function.
    pub fn let_through(&self, return_address: usize) {
        let number = (std::ptr::from_ref(self).addr() - TABLE.as_ptr().addr()) / size_of::<Self>();
        let [from, to] = &thunk::SHORTCUTS[number];
        to.store(self.target(), Relaxed);
        from.store(return_address, Release);
    }

    /// The library's own function.
    pub fn target(&self) -> usize {
        self.target.load(Relaxed)
    }

    pub fn symbol(&self) -> u32 {
        self.symbol.load(Relaxed)
    }

    pub fn library(&self) -> Option<&'static Library> {
        // SAFETY: it is null, or was a static reference.
        unsafe { self.library.load(Acquire).as_ref() }
    }

    #[inline(always)]
    pub fn binding(&self) -> Option<&'static Binding> {
        // SAFETY: it is null, or was a static reference.
        unsafe { self.binding.load(Acquire).as_ref() }
    }

    /// Of threads that race here, all get the first one's binding.
    pub fn bind(&self, binding: &'static Binding) -> Option<&'static Binding> {
        let new = std::ptr::from_ref(binding).cast_mut();
        _ = self.binding.compare_exchange(std::ptr::null_mut(), new, Release, Relaxed);
        self.binding()
    }
}

/// The function that an address from the loader really stands for.
pub fn behind_stub(address: usize) -> usize {
    Stub::at(address).map_or(address, Stub::target)
}

/// Programs ask this which BLAS they have, as R does, so a stub has to answer for its library.
#[unsafe(no_mangle)]
unsafe extern "C" fn dladdr(address: *mut c_void, info: *mut libc::Dl_info) -> c_int {
    // SAFETY: the same function with no flags, and the caller's own structure.
    unsafe {
        let found = libc::dladdr1(behind_stub(address.addr()) as _, info, std::ptr::null_mut(), 0);
        let name = Stub::at(address.addr()).and_then(|stub| Name::of(stub.symbol()));
        if let Some(name) = name.filter(|_| found != 0) {
            ((*info).dli_sname, (*info).dli_saddr) = (name.text().as_ptr(), address);
        }
        found
    }
}
