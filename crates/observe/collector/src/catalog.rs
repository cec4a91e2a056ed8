//! What the lanes of a run share: the names behind each site, and the records that explain them.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use vitrum_channel::Message;
use vitrum_report::{Caller, Library, Script};
use vitrum_routines::{Signature, Symbol};

use crate::debug_lines::DebugLines;
use crate::packages::public_name;
use crate::symbols::Symbols;

pub struct Site {
    /// Absent where calls describe themselves.
    pub signature: Option<Rc<Signature>>,
    /// The file name of the library that the call was bound to.
    pub library: String,
    /// Its module is empty for generated code.
    pub caller: Caller,
    /// The return address within the module.
    pub offset: u64,
}

#[derive(Default)]
pub struct Catalog {
    pub threads: u64,
    /// `library` and `source` records that have yet to be passed on.
    pub records: Vec<String>,
    signatures: HashMap<u32, Rc<Signature>>,
    symbols: Symbols,
    debug_lines: DebugLines,
    libraries: HashSet<PathBuf>,
    scripts: HashMap<String, Option<Script>>,
    quoted: HashSet<(String, u32)>,
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn file_name(path: &Path) -> String {
    text(path.file_name().unwrap_or_default().as_bytes())
}

impl Catalog {
    /// Reads a site's definition, from a thread whose clock read zero at `epoch`.
    pub fn site(&mut self, message: &Message, epoch: u64) -> Option<Site> {
        let &[symbol, offset, line, clock] = message.words else { return None };
        let signature = u32::try_from(symbol).ok().and_then(Symbol::find).map(|symbol| {
            let signature = self.signatures.entry(symbol.id);
            Rc::clone(signature.or_insert_with(|| Signature::new(&symbol).into()))
        });
        let [library, module, file, function, library_file, library_function] = message.parts();
        let [library, module] = [library, module].map(|it| Path::new(OsStr::from_bytes(it)));
        let mut caller = Caller {
            module: file_name(module),
            symbol: self.symbols.find(module, offset).unwrap_or_default(),
            file: text(file),
            line: line as u32,
            function: text(function),
            library_function: public_name(&text(library_file), &text(library_function)),
        };
        let mut read_at = SystemTime::UNIX_EPOCH + Duration::from_nanos(epoch.wrapping_add(clock));
        if line == 0
            && is_users(module)
            && let Some(found) = self.debug_lines.find(module, offset)
        {
            (caller.file, caller.line, caller.function) = found;
            read_at = module.metadata().and_then(|it| it.modified()).unwrap_or(read_at);
        }
        self.quote(&caller, read_at);
        self.mention(library);
        Some(Site { signature, library: file_name(library), caller, offset })
    }

    pub fn mention(&mut self, library: &Path) {
        if self.libraries.insert(library.to_owned()) {
            self.records.extend(Library::at(library).map(|it| it.record()));
        }
    }

    /// A file that has changed since the program was made from it may have other text on that line.
    fn quote(&mut self, Caller { file, line, .. }: &Caller, read_at: SystemTime) -> Option<()> {
        (*line != 0 && self.quoted.insert((file.clone(), *line))).then_some(())?;
        let script = self.scripts.entry(file.clone()).or_insert_with(|| {
            let changed_at = Path::new(file).metadata().ok()?.modified().ok()?;
            // A file from a machine whose clock is ahead has not just been changed.
            (changed_at <= read_at || changed_at > SystemTime::now()).then(|| Script::read(file))?
        });
        self.records.push(script.as_ref()?.record(file, *line)?);
        Some(())
    }
}

/// Whether a module's lines may be the user's own. Python's and R's packages often keep theirs.
fn is_users(module: &Path) -> bool {
    let path = module.to_string_lossy();
    !["-packages/", "/lib/R/", "/lib-dynload/"].iter().any(|folder| path.contains(folder))
}
