//! Gives every run of the program the same standard input.

use std::fs::File;
use std::io::{self, IsTerminal, Read, Seek, SeekFrom, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::FileExt;
use std::process::{ChildStdin, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

/// What has been read of this command's input. More is read only as the program takes it, since a
/// pipe may never end.
#[derive(Clone)]
pub struct Input {
    /// The position in it, if it is a file.
    start: Option<u64>,
    spool: Arc<File>,
    /// Held while more is being read, and true after the end.
    has_ended: Arc<Mutex<bool>>,
}

impl Input {
    pub fn new() -> io::Result<Self> {
        let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let start = stdin.metadata()?.is_file().then(|| stdin.stream_position()).transpose()?;
        Ok(Self { start, spool: tempfile::tempfile()?.into(), has_ended: Arc::default() })
    }

    /// No one would type the same answers in every run. A file stays a file, which each run has from where
    /// it stood at first.
    pub fn stdio(&self) -> io::Result<Stdio> {
        let mut stdin = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        Ok(match self.start {
            Some(start) => stdin.seek(SeekFrom::Start(start)).map(|_| stdin.into())?,
            None if stdin.is_terminal() => Stdio::null(),
            None => Stdio::piped(),
        })
    }

    /// The thread ends when the program closes its end, or else with this process.
    pub fn feed(&self, program: ChildStdin) -> io::Result<()> {
        let this = self.clone();
        std::thread::Builder::new().spawn(move || this.copy_to(program)).map(drop)
    }

    fn copy_to(&self, mut program: ChildStdin) -> io::Result<()> {
        let (mut buffer, mut at) = (vec![0; 1 << 16], 0);
        loop {
            let count = self.spool.read_at(&mut buffer, at)?;
            program.write_all(&buffer[..count])?;
            at += count as u64;
            if count > 0 {
                continue;
            }
            let mut has_ended = self.has_ended.lock().unwrap_or_else(PoisonError::into_inner);
            if self.spool.metadata()?.len() == at {
                if *has_ended {
                    return Ok(());
                }
                let count = io::stdin().read(&mut buffer)?;
                self.spool.write_all_at(&buffer[..count], at)?;
                *has_ended = count == 0;
            }
        }
    }
}
