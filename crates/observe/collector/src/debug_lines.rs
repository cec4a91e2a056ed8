//! Finds the line of C, C++, Fortran or Rust around a return address, in its module's DWARF.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use addr2line::Context;
use gimli::{Dwarf, EndianRcSlice, LittleEndian, SectionId};

use crate::symbols::{demangle, open};

/// The sections are read into memory, so a module with a larger one gets no lines.
const MAX_SECTION_BYTES: u64 = 256 << 20;
/// Code that is inlined from these is not the user's.
const SYSTEM_FOLDERS: [&str; 4] = ["/usr/include/", "/usr/lib/", "/usr/local/include/", "/rustc/"];

type Reader = EndianRcSlice<LittleEndian>;

#[derive(Default)]
pub struct DebugLines(HashMap<PathBuf, Option<Context<Reader>>>);

impl DebugLines {
    /// The file, the line and the function.
    pub fn find(&mut self, module: &Path, return_address: u64) -> Option<(String, u32, String)> {
        let context = self.0.entry(module.to_owned()).or_insert_with(|| read(module)).as_ref()?;
        // The return address may already belong to the next line.
        let mut frames =
            context.find_frames(return_address.checked_sub(1)?).skip_all_loads().ok()?;
        loop {
            let frame = frames.next().ok()??;
            let (file, line) = frame.location.and_then(|it| it.file.zip(it.line))?;
            if !SYSTEM_FOLDERS.iter().any(|folder| file.starts_with(folder)) {
                let function = frame.function.and_then(|it| Some(demangle(&it.raw_name().ok()?)));
                let file: PathBuf = Path::new(file).components().collect();
                return Some((file.to_string_lossy().into(), line, function.unwrap_or_default()));
            }
        }
    }
}

fn read(module: &Path) -> Option<Context<Reader>> {
    let mut elf = open(module)?;
    elf.section_header_by_name(SectionId::DebugLine.name()).ok()??;
    let section = |id: SectionId| {
        let bytes: Rc<[u8]> = match elf.section_header_by_name(id.name()).map_err(drop)?.copied() {
            // These say where variables and macros are, and can be the largest.
            _ if matches!(
                id,
                SectionId::DebugLoc | SectionId::DebugLocLists | SectionId::DebugMacro
            ) =>
            {
                [].into()
            }
            None => [].into(),
            Some(header) if header.sh_size > MAX_SECTION_BYTES => return Err(()),
            Some(header) => match elf.section_data(&header).map_err(drop)? {
                (bytes, None) => bytes.into(),
                (_, Some(_compression)) => return Err(()),
            },
        };
        Ok(Reader::new(bytes, LittleEndian))
    };
    Context::from_dwarf(Dwarf::load(section).ok()?).ok()
}
