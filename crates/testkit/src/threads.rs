//! Counts this process's threads.

/// How many threads the process has now.
#[cfg(not(windows))]
pub fn thread_count() -> usize {
    std::fs::read_dir("/proc/self/task").unwrap().count()
}

/// How many threads the process has now.
#[cfg(windows)]
pub fn thread_count() -> usize {
    use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};

    use windows_sys::Win32::System::Diagnostics::ToolHelp::{
        CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
    };
    let mut entry =
        THREADENTRY32 { dwSize: size_of::<THREADENTRY32>() as u32, ..Default::default() };
    // SAFETY: the handle is new, and each call fills in a local that says how large it is.
    unsafe {
        let all = OwnedHandle::from_raw_handle(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0));
        let (mut count, mut more) = (0, Thread32First(all.as_raw_handle(), &mut entry));
        while more != 0 {
            count += usize::from(entry.th32OwnerProcessID == std::process::id());
            more = Thread32Next(all.as_raw_handle(), &mut entry);
        }
        count
    }
}
