//! A connection in both directions, one end of which is a worker's standard input.

use std::fs::File;
use std::io;

pub use system::{pair, standard_input};

#[cfg(unix)]
mod system {
    use std::os::fd::{AsFd, OwnedFd};
    use std::os::unix::net::UnixStream;

    use super::{File, io};

    pub fn pair() -> io::Result<[File; 2]> {
        Ok(<[UnixStream; 2]>::from(UnixStream::pair()?).map(|end| OwnedFd::from(end).into()))
    }

    pub fn standard_input() -> io::Result<File> {
        io::stdin().as_fd().try_clone_to_owned().map(File::from)
    }
}

#[cfg(windows)]
mod system {
    use std::hash::{BuildHasher, RandomState};
    use std::os::windows::io::{AsHandle, FromRawHandle};

    use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
    use windows_sys::Win32::Storage::FileSystem::{
        FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX,
    };
    use windows_sys::Win32::System::Pipes::{CreateNamedPipeW, PIPE_REJECT_REMOTE_CLIENTS};

    use super::{File, io};

    /// Only a pipe with a name goes both ways. It takes one client, so if opening it succeeds, no one
    /// else has.
    pub fn pair() -> io::Result<[File; 2]> {
        let name =
            format!(r"\\.\pipe\vitrum-{:x}", RandomState::new().hash_one(std::process::id()));
        let wide: Vec<_> = name.encode_utf16().chain([0]).collect();
        let (access, bytes) = (PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE, 64 << 10);
        // SAFETY: the name ends with a zero, and a valid handle is new and has no other owner.
        let ours = unsafe {
            let (mode, security) = (PIPE_REJECT_REMOTE_CLIENTS, std::ptr::null());
            match CreateNamedPipeW(wide.as_ptr(), access, mode, 1, bytes, bytes, 0, security) {
                INVALID_HANDLE_VALUE => return Err(io::Error::last_os_error()),
                handle => File::from_raw_handle(handle),
            }
        };
        Ok([ours, File::options().read(true).write(true).open(name)?])
    }

    pub fn standard_input() -> io::Result<File> {
        io::stdin().as_handle().try_clone_to_owned().map(File::from)
    }
}
