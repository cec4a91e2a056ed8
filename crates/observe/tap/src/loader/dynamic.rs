//! An object's dynamic symbols and relocations, as the loader has mapped them.

use std::ffi::{CStr, c_char};

use libc::Elf64_Sym;

use super::objects::Loaded;

const DT_PLTRELSZ: usize = 2;
const DT_HASH: usize = 4;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_RELA: usize = 7;
const DT_RELASZ: usize = 8;
const DT_JMPREL: usize = 23;
const DT_GNU_HASH: usize = 0x6fff_fef5;
const DT_RELACOUNT: usize = 0x6fff_fff9;

const STT_FUNC: u8 = 2;

/// The relocations that store a symbol's address in a word: in data, for `-fno-plt`, and in the PLT.
const ADDRESS_KINDS: [u32; 3] =
    if cfg!(target_arch = "x86_64") { [1, 6, 7] } else { [257, 1025, 1026] };

/// Every method here reads tables that the loader has already relied on.
pub struct Dynamic<'a> {
    object: &'a Loaded,
    symbols: *mut Elf64_Sym,
    strings: usize,
}

/// A function that an object defines.
pub struct Function {
    pub address: usize,
    /// The word of its symbol that the loader adds the bias to.
    pub value: usize,
}

impl<'a> Dynamic<'a> {
    pub fn of(object: &'a Loaded) -> Option<Self> {
        let (symbols, strings) = (table(object, DT_SYMTAB)? as _, table(object, DT_STRTAB)?);
        Some(Self { object, symbols, strings })
    }

    fn symbol(&self, index: usize) -> &'a Elf64_Sym {
        // SAFETY: the index is from the object's own tables.
        unsafe { &*self.symbols.add(index) }
    }

    pub fn name(&self, index: usize) -> &'a CStr {
        let name = self.strings + self.symbol(index).st_name as usize;
        // SAFETY: it is the offset of a C string.
        unsafe { CStr::from_ptr(name as *const c_char) }
    }

    /// The symbol with this index, unless it is a variable, an import or an indirect function.
    pub fn function(&self, index: usize) -> Option<Function> {
        let symbol = self.symbol(index);
        (symbol.st_info & 0xf == STT_FUNC && symbol.st_shndx != 0).then(|| Function {
            address: self.object.bias().wrapping_add(symbol.st_value as usize),
            value: (&raw const symbol.st_value).addr(),
        })
    }

    /// Visits the index of each symbol that can be looked up, with GNU's hash of its name if the
    /// object has that. Its lowest bit means something else. Reading every name would be far slower.
    pub fn for_each_symbol(&self, mut visit: impl FnMut(usize, Option<u32>)) {
        // SAFETY: the hash table's own counts bound each read.
        let word = |table: usize, index: usize| unsafe { *(table as *const u32).add(index) };
        if let Some(table) = table(self.object, DT_GNU_HASH) {
            let [buckets, first, filter] = [0, 1, 2].map(|at| word(table, at) as usize);
            let buckets = 4 + 2 * filter..4 + 2 * filter + buckets;
            let last_chain = buckets.clone().map(|at| word(table, at) as usize).max();
            let Some(last_chain) = last_chain.filter(|&start| start >= first.max(1)) else {
                return;
            };
            for index in first.. {
                let hash = word(table, buckets.end + index - first);
                visit(index, Some(hash));
                if index >= last_chain && hash & 1 == 1 {
                    break;
                }
            }
        } else if let Some(table) = table(self.object, DT_HASH) {
            (1..word(table, 1) as usize).for_each(|index| visit(index, None));
        }
    }

    /// The words that hold a symbol's address, each with the symbol's index.
    pub fn slots(&self) -> impl Iterator<Item = (usize, usize)> {
        let relative = entry(self.object, DT_RELACOUNT).unwrap_or(0);
        let tables = [(DT_JMPREL, DT_PLTRELSZ, 0), (DT_RELA, DT_RELASZ, relative)];
        let tables = tables.into_iter().filter_map(|(start, bytes, skipped)| {
            let start = table(self.object, start)?;
            Some((start + 24 * skipped..start + entry(self.object, bytes)?).step_by(24))
        });
        tables.flatten().filter_map(|relocation| {
            // SAFETY: a relocation is three words.
            let [offset, info, addend] = unsafe { *(relocation as *const [usize; 3]) };
            let slot = self.object.bias().wrapping_add(offset);
            let is_address = ADDRESS_KINDS.contains(&(info as u32)) && addend == 0;
            (is_address && slot.is_multiple_of(8)).then_some((slot, info >> 32))
        })
    }
}

/// The value of the dynamic section's entry with this tag.
fn entry(object: &Loaded, tag: usize) -> Option<usize> {
    let entries = object.segments(libc::PT_DYNAMIC).flat_map(|(section, _)| section.step_by(16));
    // SAFETY: the section is mapped, and is pairs of words.
    let entries = entries.map(|address| unsafe { *(address as *const [usize; 2]) });
    entries.take_while(|entry| entry[0] != 0).find(|entry| entry[0] == tag).map(|entry| entry[1])
}

/// glibc adds the bias to such entries, unless they are read-only.
fn table(object: &Loaded, tag: usize) -> Option<usize> {
    let address = entry(object, tag)?;
    Some(if object.contains(address) { address } else { address.wrapping_add(object.bias()) })
}
