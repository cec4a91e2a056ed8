//! What the command has asked of this process.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStringExt;

use vitrum_collector::{FOLDER_VARIABLE, Hub, LIBRARY_VARIABLE};
use vitrum_service::process::Lazy;

pub struct Run {
    /// Absent when the tap was preloaded without the command.
    pub hub: Option<io::Result<Hub>>,
    /// libvitrum.so, if it is to do all the work that it can.
    pub library: Option<CString>,
    pub rank: Option<u32>,
}

pub static RUN: Lazy<Run> = Lazy::new(|| Run {
    hub: std::env::var_os(FOLDER_VARIABLE).map(|folder| Hub::open(folder.as_ref())),
    library: std::env::var_os(LIBRARY_VARIABLE).and_then(|path| CString::new(path.into_vec()).ok()),
    rank: vitrum_collector::rank(),
});

/// Looks around before the program can clear its environment or load more libraries.
#[used]
#[unsafe(link_section = ".init_array")]
static AT_LOAD: extern "C" fn() = {
    extern "C" fn look_around() {
        let _errno = crate::route::KeptErrno::new();
        let _ = std::panic::catch_unwind(|| (RUN.rank, *crate::loader::OBJECTS_AT_START));
    }
    look_around
};

/// The hub, for as long as it takes records.
#[inline]
pub fn hub() -> Option<&'static Hub> {
    RUN.hub.as_ref()?.as_ref().ok().filter(|hub| !hub.is_closed())
}
