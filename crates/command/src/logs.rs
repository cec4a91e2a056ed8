//! Opens the logs that are named on the command line.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;
use vitrum_report::{Summary, printable};

use crate::progress::Progress;

fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// Whether `path` is meant as a log, though it may turn out to be unreadable.
pub fn exists(path: &Path) -> bool {
    is_stdin(path) || path.exists()
}

/// Whether writing to `output` would destroy the log.
pub fn is_same_file(log: &Path, output: &Path) -> bool {
    // Opening anything else, such as a named pipe, could wait for ever.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok())?;
    let log = if is_stdin(log) { Handle::stdin().ok() } else { open(log) };
    log.is_some() && log == open(output)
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
