//! The objects that are loaded: the executable and its libraries, in the order of their loading.

use std::ffi::{CStr, CString, c_int, c_void};
use std::ops::Range;

use libc::{Elf64_Phdr, dl_phdr_info};
use vitrum_service::process;

/// A copy of what the loader knows of an object, which stays valid when that is unloaded.
#[derive(Clone)]
pub struct Object {
    /// Empty for the executable.
    pub path: CString,
    /// What was added to the addresses in its file.
    pub bias: usize,
    /// The addresses of its segments. The kernel leaves the gaps between those of the loader and of the
    /// executable free, so another object may lie in one.
    pub mapped: Vec<Range<usize>>,
}

/// An object that is known to stay loaded meanwhile.
#[derive(Clone, Copy)]
pub struct Loaded(dl_phdr_info);

/// Visits objects until `visit` gives true. It must not use the loader, whose list is locked.
fn visit(mut visit: impl FnMut(Loaded) -> bool) {
    unsafe extern "C" fn each(info: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader's description, and the closure from below.
        unsafe { (*visit.cast::<&mut dyn FnMut(Loaded) -> bool>())(Loaded(*info)).into() }
    }
    let mut visit: &mut dyn FnMut(Loaded) -> bool = &mut visit;
    // SAFETY: `each` gets the closure that it expects.
    unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut visit).cast()) };
}

/// # Safety
/// No object may be unloaded while the list is in use, as is so inside `dlopen`.
pub unsafe fn loaded() -> Vec<Loaded> {
    let mut all = Vec::new();
    visit(|loaded| {
        all.push(loaded);
        false
    });
    all
}

pub fn list(wanted: impl Fn(&Loaded) -> bool) -> Vec<Object> {
    let mut all = Vec::new();
    // A child that was forked meanwhile would find the loader's list locked for ever.
    process::exclusive(|| {
        visit(|loaded| {
            all.extend(wanted(&loaded).then(|| loaded.object()));
            false
        });
    });
    all
}

pub fn containing(address: usize) -> Option<Object> {
    list(|object| object.contains(address)).pop()
}

impl Object {
    #[inline]
    pub fn segment_around(&self, address: usize) -> Option<&Range<usize>> {
        self.mapped.iter().find(|segment| segment.contains(&address))
    }

    #[inline]
    pub fn contains(&self, address: usize) -> bool {
        self.segment_around(address).is_some()
    }

    pub fn file_name(&self) -> &[u8] {
        self.path.to_bytes().rsplit(|&byte| byte == b'/').next().unwrap_or_default()
    }
}

impl Loaded {
    /// How many objects had ever been loaded when this one was listed, and how many unloaded.
    pub fn history(&self) -> (u64, u64) {
        (self.0.dlpi_adds, self.0.dlpi_subs)
    }

    pub fn bias(&self) -> usize {
        self.0.dlpi_addr as usize
    }

    pub fn object(&self) -> Object {
        // SAFETY: the loader's name is null or a C string.
        let path = unsafe { self.0.dlpi_name.as_ref().map_or(c"", |name| CStr::from_ptr(name)) };
        Object { path: path.into(), bias: self.bias(), mapped: self.mapped().collect() }
    }

    /// The addresses and the flags of the segments of one kind.
    pub fn segments(&self, kind: u32) -> impl Iterator<Item = (Range<usize>, u32)> {
        // SAFETY: the loader's array of program headers.
        let headers: &[Elf64_Phdr] =
            unsafe { std::slice::from_raw_parts(self.0.dlpi_phdr, self.0.dlpi_phnum.into()) };
        headers.iter().filter(move |header| header.p_type == kind).map(|header| {
            let start = self.bias().wrapping_add(header.p_vaddr as usize);
            (start..start + header.p_memsz as usize, header.p_flags)
        })
    }

    fn mapped(&self) -> impl Iterator<Item = Range<usize>> {
        self.segments(libc::PT_LOAD).map(|(addresses, _)| addresses)
    }

    pub fn contains(&self, address: usize) -> bool {
        self.mapped().any(|segment| segment.contains(&address))
    }

    pub fn lies_as(&self, object: &Object) -> bool {
        self.mapped().eq(object.mapped.iter().cloned())
    }
}
