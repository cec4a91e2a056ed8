//! How much of this command's cores other programs take while it runs.

use std::time::{Duration, Instant};

/// The kernel counts in hundredths of a second, so a shorter run cannot be judged.
const SHORTEST: Duration = Duration::from_millis(300);

pub struct Load {
    began: Instant,
    busy_seconds: f64,
    own_seconds: f64,
    cores: usize,
}

impl Load {
    pub fn now() -> Option<Self> {
        // SAFETY: these fill in locals, and each core's number is checked against the set's size.
        let (is_ours, ticks_per_second) = unsafe {
            let mut cores: libc::cpu_set_t = std::mem::zeroed();
            (libc::sched_getaffinity(0, size_of_val(&cores), &mut cores) == 0).then_some(())?;
            let is_ours =
                move |core| core < libc::CPU_SETSIZE as usize && libc::CPU_ISSET(core, &cores);
            (is_ours, libc::sysconf(libc::_SC_CLK_TCK) as f64)
        };
        let (cores, ticks) = busy_ticks(&std::fs::read_to_string("/proc/stat").ok()?, is_ours);
        let own_seconds =
            [libc::RUSAGE_SELF, libc::RUSAGE_CHILDREN].map(processor_seconds).iter().sum();
        let busy_seconds = ticks as f64 / ticks_per_second;
        (cores > 0).then(|| Self { began: Instant::now(), busy_seconds, own_seconds, cores })
    }

    /// The part of the cores' time since then that went to neither the command nor its program.
    pub fn others_share(&self) -> Option<f64> {
        let (now, elapsed) = (Self::now()?, self.began.elapsed());
        let others = (now.busy_seconds - self.busy_seconds) - (now.own_seconds - self.own_seconds);
        let share = others / (elapsed.as_secs_f64() * self.cores as f64);
        // The other ranks of a job are no disturbance.
        (elapsed >= SHORTEST && vitrum_channel::rank().is_none())
            .then(|| (share.clamp(0.0, 1.0) * 100.0).round() / 100.0)
    }
}

fn processor_seconds(whose: libc::c_int) -> f64 {
    // SAFETY: this fills in a local.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(whose, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}

/// How many of our cores `/proc/stat` lists, and their ticks of work, with those that a hypervisor took.
fn busy_ticks(stat: &str, is_ours: impl Fn(usize) -> bool) -> (usize, u64) {
    const IDLE_AND_WAITING: [usize; 2] = [3, 4];
    let ticks = |line: &str| {
        let (core, counts) = line.strip_prefix("cpu")?.split_once(' ')?;
        core.parse().ok().filter(|&core| is_ours(core))?;
        let counts =
            counts.split(' ').take(8).enumerate().filter(|(at, _)| !IDLE_AND_WAITING.contains(at));
        counts.map(|(_, count)| count.parse::<u64>().ok()).sum::<Option<u64>>()
    };
    stat.lines().filter_map(ticks).fold((0, 0), |(cores, sum), ticks| (cores + 1, sum + ticks))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_our_cores_work_is_counted() {
        let stat = "cpu  9 9 9 9 9 9 9 9 9 9\ncpu0 1 2 3 400 500 6 7 8 1 0\ncpu1 50 0 0 0 0 0 0 0 0 0\nintr 5\n";
        assert_eq!(super::busy_ticks(stat, |core| core == 0), (1, 27));
    }
}
