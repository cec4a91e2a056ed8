//! Gives a program a stretch of the log back, for `vitrum.record()` in Python.
//!
//! The program connects to a socket in the run's folder. The command first logs all that the lanes
//! hold, and then answers with a line: the log's length and the count of lost records, or else
//! `error` and a reason. A program that then hangs up has opened a region. One that replies with a line
//! that holds an earlier length has closed one, and gets the log from there on. So regions can overlap.
//! While any is open, every call has a record.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::Builder;

use vitrum_channel::Hub;

/// The Python package may be of another version, so another protocol would need another name.
const SOCKET: &str = "regions-1";

pub struct Regions {
    news: Receiver<News>,
    /// Requests whose meaning is not known yet.
    pending: usize,
    /// By pid.
    open: HashMap<libc::pid_t, i64>,
}

enum News {
    Request(Request),
    /// A request is over, and has changed the number of a process's regions by this much.
    Change(libc::pid_t, i64),
}

pub struct Request {
    stream: UnixStream,
    change: i64,
    news: Sender<News>,
    hub: Arc<Hub>,
}

impl Regions {
    pub fn bind(folder: &Path) -> io::Result<UnixListener> {
        // A socket's path has room for only 107 bytes.
        let folder = File::open(folder)?;
        UnixListener::bind(format!("/proc/self/fd/{}/{SOCKET}", folder.as_raw_fd()))
    }

    /// Starts a thread that wakes the collector for each request. It ends with the process.
    pub fn serve(listener: UnixListener, folder: &Path) -> io::Result<Self> {
        let (hub, (sender, news)) = (Arc::new(Hub::open(folder)?), mpsc::channel());
        let request = {
            let (news, hub) = (sender.clone(), Arc::clone(&hub));
            move |stream| Request { stream, change: 0, news: news.clone(), hub: Arc::clone(&hub) }
        };
        Builder::new().spawn(move || {
            while let Ok((stream, _)) = listener.accept()
                && sender.send(News::Request(request(stream))).is_ok()
            {
                hub.ring();
            }
        })?;
        Ok(Self { news, pending: 0, open: HashMap::new() })
    }

    pub fn requests(&mut self) -> Vec<Request> {
        let mut requests = Vec::new();
        for news in self.news.try_iter() {
            match news {
                News::Request(request) => {
                    self.pending += 1;
                    requests.push(request);
                }
                News::Change(pid, change) => {
                    self.pending -= 1;
                    *self.open.entry(pid).or_default() += change;
                }
            }
        }
        // SAFETY: signal 0 is never delivered.
        let is_gone =
            |pid| unsafe { libc::kill(pid, 0) != 0 && *libc::__errno_location() == libc::ESRCH };
        self.open.retain(|&pid, regions| *regions != 0 && !is_gone(pid));
        requests
    }

    pub fn is_any_open(&self) -> bool {
        self.pending > 0 || self.open.values().any(|&regions| regions > 0)
    }
}

impl Request {
    /// The rest happens on a thread of its own, so a program that is slow to read holds up no other.
    pub fn answer(mut self, log: io::Result<(File, u64)>, lost: u64) {
        // After any failure here, the program finds the connection closed.
        let _ = Builder::new().spawn(move || match log {
            Ok((log, length)) => self.converse(&log, length, lost),
            Err(error) => writeln!(&self.stream, "error {error}"),
        });
    }

    fn converse(&mut self, log: &File, length: u64, lost: u64) -> io::Result<()> {
        writeln!(self.stream, "{length} {lost}")?;
        let mut reply = String::new();
        BufReader::new(&self.stream).take(32).read_line(&mut reply)?;
        self.change = if reply.is_empty() { 1 } else { -1 };
        let (from, mut buffer) = (reply.trim().parse().unwrap_or(length), vec![0; 1 << 16]);
        for at in (from..length).step_by(buffer.len()) {
            let size = (length - at).min(buffer.len() as u64) as usize;
            log.read_exact_at(&mut buffer[..size], at)?;
            self.stream.write_all(&buffer[..size])?;
        }
        Ok(())
    }

    fn pid(&self) -> libc::pid_t {
        let mut peer = libc::ucred { pid: 0, uid: 0, gid: 0 };
        let (socket, mut size) = (self.stream.as_raw_fd(), size_of_val(&peer) as libc::socklen_t);
        // SAFETY: this fills in a local of that size.
        unsafe {
            libc::getsockopt(
                socket,
                libc::SOL_SOCKET,
                libc::SO_PEERCRED,
                (&raw mut peer).cast(),
                &mut size,
            )
        };
        peer.pid
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        _ = self.news.send(News::Change(self.pid(), self.change));
        self.hub.ring();
    }
}
