//! What the command has asked of this process.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStringExt;

use vitrum_channel::{FOLDER_VARIABLE, Hub, LIBRARY_VARIABLE, PYTHON_VARIABLE};
use vitrum_service::log::tap;
use vitrum_service::process::Lazy;

pub struct Run {
    /// Absent when no command takes records.
    pub hub: Option<io::Result<Hub>>,
    /// libvitrum.so, if it is to do all the work that it can.
    pub library: Option<CString>,
    pub rank: Option<u32>,
    pub python_folder: Option<Vec<u8>>,
}

/// Read when the tap is loaded, before the program can clear its environment.
pub static RUN: Lazy<Run> = Lazy::new(|| Run {
    hub: std::env::var_os(FOLDER_VARIABLE).map(|folder| Hub::open(folder.as_ref())),
    library: std::env::var_os(LIBRARY_VARIABLE).and_then(|path| CString::new(path.into_vec()).ok()),
    rank: vitrum_channel::rank(),
    python_folder: std::env::var_os(PYTHON_VARIABLE).map(OsStringExt::into_vec),
});

/// The hub, for as long as it takes records.
#[inline]
pub fn hub() -> Option<&'static Hub> {
    RUN.hub.as_ref()?.as_ref().ok().filter(|hub| !hub.is_closed())
}

/// Whether the tap prints the calls that it forwards. Under `run` the verbose output is
/// libvitrum.so's alone, so that it has one header.
#[inline]
pub fn is_verbose() -> bool {
    RUN.library.is_none() && tap::prints_forwarded()
}
