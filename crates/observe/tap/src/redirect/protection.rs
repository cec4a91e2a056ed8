//! Writes to words of an object that the loader has left read-only.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Release;

use libc::{PF_W, PF_X, PROT_EXEC, PROT_READ, PROT_WRITE, PT_GNU_RELRO, PT_LOAD};

use crate::loader::objects::Loaded;

/// Stores each value at its address. A page that the system will not open for writing is left as it
/// is, so that its calls go unseen but still work. Says whether any was written.
///
/// # Safety
/// Each address must be that of a word of `object` that may take its value.
pub unsafe fn overwrite(object: &Loaded, mut words: Vec<(usize, usize)>) -> bool {
    let mut has_written = false;
    // SAFETY: it only reads a constant.
    let size = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    words.sort_unstable();
    for words in words.chunk_by(|one, next| one.0 / size == next.0 / size) {
        let (address, page) = (words[0].0, words[0].0 / size * size);
        let segment = object.segments(PT_LOAD).find(|(segment, _)| segment.contains(&address));
        let Some((_, flags)) = segment else { continue };
        // The loader protects only the whole pages of this segment.
        let is_relocated = (object.segments(PT_GNU_RELRO)).any(|(segment, _)| {
            (segment.start / size..segment.end / size).contains(&(page / size))
        });
        let is_writable = flags & PF_W != 0 && !is_relocated;
        // Other threads may be running code on the page, so it stays executable throughout.
        let access = PROT_READ | if flags & PF_X != 0 { PROT_EXEC } else { 0 };
        // SAFETY: passed on, and the page gets back the access that it had.
        unsafe {
            if is_writable || libc::mprotect(page as _, size, access | PROT_WRITE) == 0 {
                for &(address, value) in words {
                    AtomicUsize::from_ptr(address as *mut usize).store(value, Release);
                }
                has_written = true;
                if !is_writable {
                    libc::mprotect(page as _, size, access);
                }
            }
        }
    }
    has_written
}
