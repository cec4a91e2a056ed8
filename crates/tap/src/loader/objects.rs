//! The objects that are loaded: the executable and its libraries, in the order of their loading.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::ops::{ControlFlow, Range};

use libc::dl_phdr_info;
use vitrum_service::process;

/// A copy of what the loader knows of an object, which stays valid when that is unloaded.
#[derive(Clone)]
pub struct Object {
    /// Its place in the order.
    pub index: usize,
    /// Empty for the executable.
    pub path: CString,
    /// What was added to the addresses in its file.
    pub bias: usize,
    pub span: Range<usize>,
}

/// An object while the loader is kept from unloading it.
pub struct Loaded<'a> {
    index: usize,
    info: &'a dl_phdr_info,
}

const DT_NEEDED: usize = 1;
const DT_PLTRELSZ: usize = 2;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_SONAME: usize = 14;
const DT_JMPREL: usize = 23;

/// Visits objects until `visit` breaks. It must not use the loader, whose list is locked.
pub fn visit<Found>(mut visit: impl FnMut(&Loaded) -> ControlFlow<Found>) -> Option<Found> {
    unsafe extern "C" fn each(info: *mut dl_phdr_info, _: usize, visit: *mut c_void) -> c_int {
        // SAFETY: the loader's description, and the closure from below.
        unsafe { (*visit.cast::<&mut dyn FnMut(&dl_phdr_info) -> bool>())(&*info).into() }
    }
    let (mut found, mut indexes) = (None, 0..);
    let mut step: &mut dyn FnMut(&dl_phdr_info) -> bool = &mut |info| {
        found = visit(&Loaded { index: indexes.next().unwrap_or(0), info }).break_value();
        found.is_some()
    };
    // A child that was forked meanwhile would find the loader's list locked for ever.
    // SAFETY: `each` gets the closure that it expects.
    process::exclusive(|| unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut step).cast()) });
    found
}

pub fn list<T>(mut describe: impl FnMut(&Loaded) -> Option<T>) -> Vec<T> {
    let mut all = Vec::new();
    visit(|loaded| {
        all.extend(describe(loaded));
        ControlFlow::<()>::Continue(())
    });
    all
}

pub fn containing(address: usize) -> Option<Object> {
    visit(|loaded| match loaded.span().contains(&address) {
        true => ControlFlow::Break(loaded.object()),
        false => ControlFlow::Continue(()),
    })
}

/// How many objects have ever been unloaded.
pub fn unloadings() -> u64 {
    visit(|loaded| ControlFlow::Break(loaded.info.dlpi_subs)).unwrap_or(0)
}

pub fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}

impl Loaded<'_> {
    pub fn index(&self) -> usize {
        self.index
    }

    pub fn object(&self) -> Object {
        // SAFETY: the loader's name is null or a C string.
        let path = unsafe { self.info.dlpi_name.as_ref().map_or(c"", |name| CStr::from_ptr(name)) };
        Object {
            index: self.index,
            path: path.into(),
            bias: self.info.dlpi_addr as usize,
            span: self.span(),
        }
    }

    fn segments(&self, kind: u32) -> impl Iterator<Item = Range<usize>> {
        // SAFETY: the loader's array of program headers.
        let headers =
            unsafe { std::slice::from_raw_parts(self.info.dlpi_phdr, self.info.dlpi_phnum.into()) };
        headers.iter().filter(move |header| header.p_type == kind).map(|header| {
            let start = self.info.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            start..start + header.p_memsz as usize
        })
    }

    fn span(&self) -> Range<usize> {
        self.segments(libc::PT_LOAD).reduce(|first, last| first.start..last.end).unwrap_or(0..0)
    }

    /// The values of the dynamic section's entries with this tag.
    fn entries(&self, tag: usize) -> impl Iterator<Item = usize> {
        let entries = self.segments(libc::PT_DYNAMIC).flat_map(|section| section.step_by(16));
        // SAFETY: the section is mapped, and is pairs of words.
        let entries = entries.map(|address| unsafe { *(address as *const [usize; 2]) });
        entries
            .take_while(|entry| entry[0] != 0)
            .filter(move |entry| entry[0] == tag)
            .map(|entry| entry[1])
    }

    /// glibc adds the bias to such entries, unless they are read-only.
    fn table(&self, tag: usize) -> Option<usize> {
        let address = self.entries(tag).next()?;
        Some(if self.span().contains(&address) {
            address
        } else {
            address.wrapping_add(self.info.dlpi_addr as usize)
        })
    }

    fn strings(&self, tag: usize) -> Vec<CString> {
        let Some(table) = self.table(DT_STRTAB) else { return Vec::new() };
        // SAFETY: these entries are offsets of C strings in that table.
        self.entries(tag)
            .map(|at| unsafe { CStr::from_ptr((table + at) as *const c_char) }.into())
            .collect()
    }

    pub fn soname(&self) -> Option<CString> {
        self.strings(DT_SONAME).pop()
    }

    pub fn needed(&self) -> Vec<CString> {
        self.strings(DT_NEEDED)
    }

    /// Whether it has the loader bind this name.
    pub fn imports(&self, name: &CStr) -> bool {
        let (Some(symbols), Some(strings)) = (self.table(DT_SYMTAB), self.table(DT_STRTAB)) else {
            return false;
        };
        [(DT_JMPREL, DT_PLTRELSZ), (DT_RELA, DT_RELASZ)].into_iter().any(|(table, size)| {
            let (Some(start), Some(bytes)) = (self.table(table), self.entries(size).next()) else {
                return false;
            };
            // SAFETY: a relocation is three words, whose second has its symbol in the high half.
            (start..start + bytes).step_by(24).any(|relocation| unsafe {
                let index = (*(relocation as *const [usize; 3]))[1] >> 32;
                let symbol = &*(symbols as *const libc::Elf64_Sym).add(index);
                index != 0
                    && libc::strcmp(
                        (strings + symbol.st_name as usize) as *const c_char,
                        name.as_ptr(),
                    ) == 0
            })
        })
    }
}
