//! Shows on standard error that long work goes on: a bar on a terminal, and elsewhere a line now
//! and then.

use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: ProgressBar,
    told: Instant,
}

impl Progress {
    pub fn of_steps(activity: &'static str, steps: usize) -> Self {
        let progress =
            Self::new(activity, Some(steps as u64), "{msg} {wide_bar} {pos}/{len}, {elapsed}");
        // A step may be one call that takes minutes.
        progress.bar.enable_steady_tick(Duration::from_millis(500));
        progress
    }

    pub fn of_bytes(activity: &'static str, bytes: Option<u64>) -> Self {
        let bar = "{msg} {wide_bar} {bytes}/{total_bytes}, {elapsed}";
        Self::new(activity, bytes, if bytes.is_some() { bar } else { "{msg} {bytes}, {elapsed}" })
    }

    fn new(activity: &'static str, length: Option<u64>, template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are well formed");
        let bar = ProgressBar::with_draw_target(length, ProgressDrawTarget::stderr());
        let bar =
            bar.with_style(style).with_message(activity).with_finish(ProgressFinish::AndClear);
        Self { bar, told: Instant::now() }
    }

    pub fn advance(&mut self, amount: u64) {
        self.bar.inc(amount);
        if self.bar.is_hidden()
            && self.told.elapsed() >= BETWEEN_LINES
            && let Some(length) = self.bar.length()
        {
            let percent = 100 * self.bar.position() / length.max(1);
            crate::tell(&format!("vitrum: {}, {percent}% done\n", self.bar.message()));
            self.told = Instant::now();
        }
    }
}
