//! The processors that the process was given, which may be more than its calling thread has.
//!
//! Asked to bind threads, an OpenMP runtime pins the main one to a single core before the program
//! starts. Workers that were started from there would all share that core.

/// How many threads can run at once: the lower of the affinity mask and the cgroup quota.
pub fn available_cpus() -> usize {
    on_all_cpus(|| std::thread::available_parallelism().map_or(1, usize::from))
}

/// Runs `work` with this thread free to use all of them.
pub fn on_all_cpus<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_os = "linux")]
    if let Some([own, all]) = linux::masks() {
        linux::confine(&all);
        let outcome = work();
        linux::confine(&own);
        return outcome;
    }
    work()
}

#[cfg(target_os = "linux")]
mod linux {
    use std::ffi::{CString, c_int};
    use std::mem::transmute;
    use std::os::unix::ffi::OsStrExt;

    use libc::{CPU_SETSIZE, cpu_set_t};

    pub fn confine(mask: &cpu_set_t) {
        // SAFETY: the kernel reads a mask of that size.
        unsafe { libc::sched_setaffinity(0, size_of_val(mask), mask) };
    }

    fn mask_of(thread: libc::pid_t) -> Option<cpu_set_t> {
        // SAFETY: the kernel fills in a local of that size.
        unsafe {
            let mut mask = std::mem::zeroed();
            (libc::sched_getaffinity(thread, size_of_val(&mask), &mut mask) == 0).then_some(mask)
        }
    }

    /// This thread's mask and the process's, if OpenMP may have narrowed the first.
    pub fn masks() -> Option<[cpu_set_t; 2]> {
        let variables = ["OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"];
        variables.into_iter().find_map(std::env::var_os)?;
        let (own, threads) = (mask_of(0)?, std::fs::read_dir("/proc/self/task"));
        let threads = threads.into_iter().flatten().flatten();
        let masks = threads.filter_map(|it| mask_of(it.file_name().to_str()?.parse().ok()?));
        let (mut all, cpus) = (own, 0..CPU_SETSIZE as usize);
        // SAFETY: every number is within a set.
        unsafe {
            let used =
                masks.flat_map(|it| cpus.clone().filter(move |&cpu| libc::CPU_ISSET(cpu, &it)));
            let placed = places().into_iter().filter(|cpu| cpus.contains(cpu));
            used.chain(placed).for_each(|cpu| libc::CPU_SET(cpu, &mut all));
        }
        Some([own, all])
    }

    /// The processors in the places of each OpenMP runtime. It may have no thread on them yet.
    fn places() -> Vec<usize> {
        let is_runtime = |name: &[u8]| {
            ["libgomp", "libomp", "libiomp"].iter().any(|it| name.starts_with(it.as_bytes()))
        };
        let files = crate::linux::mapped_files();
        let runtimes =
            files.iter().filter(|it| it.file_name().is_some_and(|it| is_runtime(it.as_bytes())));
        // SAFETY: the runtime is loaded already, and its functions have OpenMP's signatures.
        let of_runtime = |path: CString| unsafe {
            let runtime =
                libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD).as_mut()?;
            let names =
                [c"omp_get_num_places", c"omp_get_place_num_procs", c"omp_get_place_proc_ids"];
            let [count, size, list] = names.map(|name| libc::dlsym(runtime, name.as_ptr()));
            let count = transmute::<*mut _, Option<extern "C" fn() -> c_int>>(count)?;
            let size = transmute::<*mut _, Option<extern "C" fn(c_int) -> c_int>>(size)?;
            let list = transmute::<*mut _, Option<extern "C" fn(c_int, *mut c_int)>>(list)?;
            let cpus = (0..count()).flat_map(|place| {
                let mut cpus = vec![0; size(place).max(0) as usize];
                list(place, cpus.as_mut_ptr());
                cpus
            });
            Some(cpus.map(|cpu| cpu as usize).collect::<Vec<_>>())
        };
        runtimes
            .filter_map(|path| of_runtime(CString::new(path.as_os_str().as_bytes()).ok()?))
            .flatten()
            .collect()
    }
}
