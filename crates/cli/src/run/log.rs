//! The file in which a run's records collect.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vitrum_report::{Machine, Summary};

pub struct Log {
    collector: PathBuf,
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

impl Log {
    /// Records go straight to the user's file where they can, so they outlive even this command.
    pub fn create(wanted: Option<&Path>, folder: &Path) -> Result<Self> {
        let create = |path: &Path| {
            File::create(path).with_context(|| format!("cannot write the log {}", path.display()))
        };
        let shared = wanted.and_then(standard_stream);
        let is_shared = shared.is_some();
        let copy = shared.map(Ok).or_else(|| wanted.map(create)).transpose()?;
        if let (Some(path), Some(file), false) = (wanted, &copy, is_shared)
            && file.metadata()?.is_file()
        {
            // Resolved now: the program may change its directory, and `/dev/fd/N` means another
            // file to it.
            return Ok(Self { collector: path.canonicalize()?, copy: None });
        }
        let collector = std::path::absolute(folder.join("log.jsonl"))?;
        create(&collector)?;
        Ok(Self { collector, copy })
    }

    pub fn collector(&self) -> &Path {
        &self.collector
    }

    pub fn finish(self, machine: &Machine) -> Result<Summary> {
        let log = File::options().append(true).open(&self.collector);
        log.and_then(|mut log| log.write_all(machine.record().as_bytes()))
            .context("cannot write the log")?;
        let unreadable = || format!("cannot read the log {}", self.collector.display());
        let open = || File::open(&self.collector).with_context(unreadable);
        if let Some(mut copy) = self.copy.as_ref() {
            io::copy(&mut open()?, &mut copy).context("cannot write the log")?;
        }
        vitrum_report::read_log(open()?).with_context(unreadable)
    }
}
