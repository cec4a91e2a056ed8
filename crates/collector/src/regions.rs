//! Gives a program a stretch of the log back, for `vitrum.record()` in Python.
//!
//! The program connects to a socket in the run's folder. The command first logs all that the lanes
//! hold, and then answers with a line: the log's length and the count of lost records, or else
//! `error` and a reason. The program may reply with a line that holds an earlier length, and gets
//! the log from there on. So the command keeps nothing for a region, and regions can overlap.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::thread::Builder;

use crate::Hub;

/// The Python package may be of another version, so another protocol would need another name.
const SOCKET: &str = "regions-1";

pub struct Regions(Receiver<Request>);

pub struct Request(UnixStream);

impl Regions {
    pub fn bind(folder: &Path) -> io::Result<UnixListener> {
        // A socket's path has room for only 107 bytes.
        let folder = File::open(folder)?;
        UnixListener::bind(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()))
    }

    /// Starts a thread that wakes the collector for each request. It ends with the process.
    pub fn serve(listener: UnixListener, folder: &Path) -> io::Result<Self> {
        let (hub, (sender, requests)) = (Hub::open(folder)?, mpsc::channel());
        Builder::new().spawn(move || {
            while let Ok((stream, _)) = listener.accept()
                && sender.send(Request(stream)).is_ok()
            {
                hub.ring();
            }
        })?;
        Ok(Self(requests))
    }

    pub fn requests(&self) -> impl Iterator<Item = Request> {
        self.0.try_iter()
    }
}

impl Request {
    /// The rest happens on a thread of its own, so a program that is slow to read holds up no other.
    pub fn answer(self, log: &File, lost: u64, failure: Option<&io::Error>) {
        let log = match failure {
            Some(error) => Err(io::Error::other(error.to_string())),
            None => log.metadata().and_then(|it| Ok((log.try_clone()?, it.len()))),
        };
        // After any failure here, the program finds the connection closed.
        let _ = Builder::new().spawn(move || match log {
            Ok((log, length)) => self.converse(&log, length, lost),
            Err(error) => writeln!(&self.0, "error {error}"),
        });
    }

    fn converse(mut self, log: &File, length: u64, lost: u64) -> io::Result<()> {
        writeln!(self.0, "{length} {lost}")?;
        let mut reply = String::new();
        BufReader::new(&self.0).take(32).read_line(&mut reply)?;
        let (from, mut buffer) = (reply.trim().parse().unwrap_or(length), vec![0; 1 << 16]);
        for at in (from..length).step_by(buffer.len()) {
            let size = (length - at).min(buffer.len() as u64) as usize;
            log.read_exact_at(&mut buffer[..size], at)?;
            self.0.write_all(&buffer[..size])?;
        }
        Ok(())
    }
}
