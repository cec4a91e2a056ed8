//! The file in which a run's records collect.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vitrum_report::Summary;

pub struct Log {
    collector: PathBuf,
    /// The user's log, if it is a pipe or device and so cannot be read back.
    copy: Option<File>,
}

impl Log {
    /// Records go straight to the user's file where they can, so they outlive even this command.
    pub fn create(wanted: Option<&Path>, folder: &Path) -> Result<Self> {
        let create = |path: &Path| {
            File::create(path).with_context(|| format!("cannot write the log {}", path.display()))
        };
        let copy = wanted.map(create).transpose()?;
        if let (Some(path), Some(file)) = (wanted, &copy)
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

    pub fn finish(self) -> Result<Summary> {
        let unreadable = || format!("cannot read the log {}", self.collector.display());
        let open = || File::open(&self.collector).with_context(unreadable);
        if let Some(mut copy) = self.copy.as_ref() {
            io::copy(&mut open()?, &mut copy).context("cannot write the log")?;
        }
        vitrum_report::read_log(BufReader::new(open()?)).with_context(unreadable)
    }
}
