//! Names the function around a return address, from its module's file.
//!
//! The file has more symbols than the loader knows: those of executables, and static functions.

use std::collections::HashMap;
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};

use elf::ElfStream;
use elf::endian::AnyEndian;
use elf::string_table::StringTable;
use elf::symbol::SymbolTable;

/// Sorted by address.
type Functions = Vec<(Range<u64>, Box<str>)>;

#[derive(Default)]
pub struct Symbols(HashMap<PathBuf, Functions>);

impl Symbols {
    pub fn find(&mut self, module: &Path, return_address: u64) -> Option<String> {
        let functions =
            self.0.entry(module.to_owned()).or_insert_with(|| read(module).unwrap_or_default());
        // A call may be the last instruction of its function.
        let address = return_address.checked_sub(1)?;
        let (range, name) =
            functions[..functions.partition_point(|(range, _)| range.start <= address)].last()?;
        range.contains(&address).then(|| demangle(name))
    }
}

pub fn open(module: &Path) -> Option<ElfStream<AnyEndian, File>> {
    // Opening anything else, such as a pipe, could block.
    let file = module.is_file().then(|| File::open(module).ok())??;
    ElfStream::open_stream(file).ok()
}

fn read(module: &Path) -> Option<Functions> {
    let mut elf = open(module)?;
    let list = |(symbols, names): (SymbolTable<AnyEndian>, StringTable)| -> Functions {
        let functions =
            symbols.iter().filter(|it| it.st_symtype() == elf::abi::STT_FUNC && it.st_size > 0);
        let entry = |it: elf::symbol::Symbol| {
            Some((
                it.st_value..it.st_value.checked_add(it.st_size)?,
                names.get(it.st_name as usize).ok()?.into(),
            ))
        };
        functions.filter_map(entry).collect()
    };
    let all = elf.symbol_table().ok().flatten().map(list);
    let mut functions = all.or_else(|| elf.dynamic_symbol_table().ok()?.map(list))?;
    functions.sort_by_key(|(range, _)| range.start);
    Some(functions)
}

pub fn demangle(name: &str) -> String {
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}");
    }
    // A compiler's clones, like `solve.constprop.0`, count as the function that they came from.
    let name = name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name);
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let cpp = name
        .starts_with("_Z")
        .then(|| cpp_demangle::Symbol::new(name).ok()?.demangle_with_options(&options).ok());
    cpp.flatten().unwrap_or_else(|| name.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_are_as_their_languages_write_them() {
        for (symbol, name) in [
            ("main", "main"),
            ("solve.constprop.0", "solve"),
            ("__solver_MOD_step", "__solver_MOD_step"),
            ("_ZN5model5Layer7forwardEPKdi.cold", "model::Layer::forward"),
            ("_ZN5model7forward17h0123456789abcdefE", "model::forward"),
        ] {
            assert_eq!(super::demangle(symbol), name);
        }
    }
}
