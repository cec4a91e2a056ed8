//! The file in which a run's records collect.

use std::fs::{File, Metadata};
use std::io::{self, Read, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vitrum_report::Machine;

pub struct Log {
    file: File,
    /// The user's log, if it cannot be read back: a pipe, a device, or where the program prints.
    copy: Option<File>,
}

/// Standard output or error, if that is where `path` leads. Opening it anew would overwrite it.
fn standard_stream(path: &Path) -> Option<File> {
    let wanted = path.metadata().ok()?;
    let streams =
        [io::stdout().as_fd().try_clone_to_owned(), io::stderr().as_fd().try_clone_to_owned()];
    let same = |it: Metadata| (it.dev(), it.ino()) == (wanted.dev(), wanted.ino());
    streams.into_iter().flatten().map(File::from).find(|file| file.metadata().is_ok_and(same))
}

/// Lets each rank of `mpirun vitrum trace` have a log of its own.
fn with_rank(path: &Path) -> PathBuf {
    let rank = vitrum_collector::rank().unwrap_or(0).to_string();
    path.to_str().map_or_else(|| path.to_owned(), |path| path.replace("%r", &rank).into())
}

impl Log {
    /// Records go straight to the user's file where they can, so they outlive even this command.
    pub fn create(wanted: Option<&Path>) -> Result<Self> {
        let mut copy = None;
        if let Some(path) = wanted.map(with_rank) {
            let unwritable = || format!("cannot write the log {}", path.display());
            copy = standard_stream(&path);
            if copy.is_none() {
                let file = File::create(&path).with_context(unwritable)?;
                // Appending keeps lines whole even if several commands were given one file.
                let reopen = || File::options().read(true).append(true).open(&path).ok();
                match file.metadata()?.is_file().then(reopen).flatten() {
                    Some(file) => return Ok(Self { file, copy: None }),
                    None => copy = Some(file),
                }
            }
        }
        Ok(Self { file: tempfile::tempfile().context("cannot make a temporary file")?, copy })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Under `trace` no process has vitrum's kernels, whose log would begin with a header.
    pub fn write_header(&self) -> Result<()> {
        let (version, pid) = (vitrum_service::version(), std::process::id());
        let cpu = serde_json::to_string(&vitrum_service::cpu::host().name)?;
        let header = format!(
            r#"{{"v":1,"event":"header","library":"vitrum_tap","version":"{version}","hash":"{}","cpu":{cpu},"settings":{{}},"pid":{pid},"tid":{pid}}}"#,
            version.hash
        );
        self.file().write_all((header + "\n").as_bytes()).context("cannot write the log")
    }

    pub fn finish(&self, machine: &Machine) -> io::Result<()> {
        self.file().write_all(machine.record().as_bytes())?;
        self.copy
            .as_ref()
            .map_or(Ok(()), |mut copy| io::copy(&mut self.read()?, &mut copy).map(drop))
    }

    pub fn read(&self) -> io::Result<impl Read> {
        self.file().rewind().map(|()| self.file())
    }
}
