//! Opens the logs that are named on the command line.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use vitrum_report::{Summary, printable};

use crate::progress::Progress;

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is meant as a log, though it may turn out to be unreadable.
pub fn exists(path: &Path) -> bool {
    is_stdin(path) || path.exists()
}

/// Reports what is read.
struct Watched<'a, R>(R, &'a mut Progress);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.advance(count as u64))
    }
}

/// Gives `read` each log and its name. A mistyped name is found before any is read.
pub fn for_each(
    paths: &[PathBuf],
    mut read: impl FnMut(&str, &mut dyn Read) -> io::Result<()>,
) -> Result<()> {
    let name = |path: &Path| match is_stdin(path) {
        true => "standard input".to_owned(),
        false => printable(&path.to_string_lossy()),
    };
    let unreadable = |path: &Path| format!("cannot read {}", name(path));
    let mut bytes = Some(0);
    for path in paths {
        let file = (!is_stdin(path))
            .then(|| path.metadata().with_context(|| unreadable(path)))
            .transpose()?;
        bytes = bytes.zip(file.filter(|it| it.is_file())).map(|(sum, file)| sum + file.len());
    }
    let mut progress = Progress::of_bytes("reading", bytes);
    paths.iter().try_for_each(|path| {
        let file: io::Result<Box<dyn Read>> = if is_stdin(path) {
            Ok(Box::new(io::stdin()))
        } else {
            File::open(path).map(|it| Box::new(it) as _)
        };
        match file.and_then(|file| read(&name(path), &mut Watched(file, &mut progress))) {
            // Only writing fails so, and a reader that has had enough is no error.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.with_context(|| unreadable(path)),
        }
    })
}

/// Counts the logs into `summary`.
pub fn summarise(paths: &[PathBuf], mut summary: Summary) -> Result<Summary> {
    for_each(paths, |name, log| summary.read(name, log))?;
    Ok(summary)
}

/// What two names of one file have in common.
pub fn identity(file: &Metadata) -> (u64, u64) {
    (file.dev(), file.ino())
}
