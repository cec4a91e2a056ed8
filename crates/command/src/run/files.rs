//! The log and the report's file. Neither may cost the user a file that is wanted.

use std::ffi::OsString;
use std::fs::{File, Metadata, TryLockError};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use vitrum_report::Page;

use crate::report::Format;

pub struct Log {
    pub file: File,
    /// The user's log, if it cannot be read back: a pipe, a device, or where the program prints.
    copy: Option<File>,
}

pub struct Output {
    file: File,
    format: Format,
    /// Whether it is a file of its own, whose old contents go once there is a report.
    is_replaced: bool,
}

/// Standard output or error, if that is where `path` leads. Opening it anew would overwrite it.
fn standard_stream(path: &Path) -> Option<File> {
    let wanted = identity(&path.metadata().ok()?);
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let mut streams = streams.into_iter().flatten().map(File::from);
    streams.find(|file| file.metadata().is_ok_and(|it| identity(&it) == wanted))
}

/// Lets each rank of `mpirun vitrum trace` have a file of its own.
pub fn with_rank(path: &Path) -> PathBuf {
    let rank = vitrum_channel::rank().unwrap_or(0).to_string();
    path.to_str().map_or_else(|| path.to_owned(), |path| path.replace("%r", &rank).into())
}

/// Refuses a file with something in it, if the program reads it or names it.
fn ensure_not_given(file: &Metadata, program: &[OsString]) -> Result<()> {
    let given = program.iter().map(Path::new).chain([Path::new("/dev/stdin")]);
    let is_given = given.flat_map(Path::metadata).any(|it| identity(&it) == identity(file));
    ensure!(!(is_given && file.is_file() && file.len() > 0), "the program is given that file");
    Ok(())
}

impl Log {
    /// Records go straight to the user's file where they can, so they outlive even this command.
    pub fn open(path: &Path, program: &[OsString]) -> Result<Self> {
        Self::try_open(path, program)
            .with_context(|| format!("cannot write the log {}", path.display()))
    }

    fn try_open(path: &Path, program: &[OsString]) -> Result<Self> {
        let copy = match standard_stream(path) {
            None if path.metadata().is_ok_and(|it| !it.is_file()) => Some(File::create(path)?),
            stream => stream,
        };
        if copy.is_some() {
            return Ok(Self {
                file: tempfile::tempfile().context("cannot make a temporary file")?,
                copy,
            });
        }
        // Appending keeps lines whole when several commands share the file.
        let (file, mut start) =
            (File::options().read(true).append(true).create(true).open(path)?, Vec::new());
        const RECORD: &[u8] = br#"{"v":1,"event":"#;
        (&file).take(RECORD.len() as u64).read_to_end(&mut start)?;
        ensure!(
            RECORD.starts_with(&start),
            "it is not a vitrum log; remove it, or choose another name"
        );
        ensure_not_given(&file.metadata()?, program)?;
        // Each command holds a shared lock for as long as it writes.
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => crate::tell(&format!(
                "vitrum: another command is writing {}, so these records are added to its own\n",
                path.display()
            )),
            _ => file.set_len(0)?,
        }
        _ = file.lock_shared();
        Ok(Self { file, copy: None })
    }

    pub fn finish(mut self, last_records: &str) -> io::Result<()> {
        self.file.write_all(last_records.as_bytes())?;
        let Some(mut copy) = self.copy else { return Ok(()) };
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy).map(drop)
    }
}

impl Output {
    /// Opened before the program runs, so that a mistake does not cost the run.
    pub fn open(path: &Path, log: Option<&Path>, program: &[OsString]) -> Result<Self> {
        let open = || {
            let format = Format::by_ending(path).unwrap_or(Format::Table);
            ensure!(
                format != Format::Perfetto,
                "a timeline is made from a log, by `vitrum report`"
            );
            if let Some(file) = standard_stream(path) {
                return Ok(Self { file, format, is_replaced: false });
            }
            let file = File::options().write(true).create(true).truncate(false).open(path)?;
            let found = file.metadata()?;
            let is_log = log
                .and_then(|it| it.metadata().ok())
                .is_some_and(|it| identity(&it) == identity(&found));
            ensure!(!(is_log && found.is_file()), "it is the log too");
            ensure_not_given(&found, program)?;
            Ok(Self { file, format, is_replaced: found.is_file() })
        };
        open().with_context(|| format!("cannot write the report to {}", path.display()))
    }

    pub fn write(self, page: &Page) -> io::Result<()> {
        if self.is_replaced {
            self.file.set_len(0)?;
        }
        self.format.write(page, Page::ROWS, BufWriter::new(self.file))
    }
}

/// What two names of one file have in common.
fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
