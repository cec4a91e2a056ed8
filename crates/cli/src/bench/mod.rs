//! `vitrum bench`

mod blas;
mod contender;
mod shape;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use contender::Contender;
use indicatif::{ProgressBar, ProgressFinish};
pub use shape::Shape;
use vitrum::Isa;
use vitrum_report::{Calls, Key, Summary, render, table};
use worker::Timing;
pub use worker::serve;

/// Contenders take turns, so that a passing disturbance does not fall on one alone.
const ROUNDS: usize = 3;

/// Time matrix products, with their results checked
#[derive(clap::Args)]
pub struct Options {
    /// Column-major shapes, such as 512, 64x32x16 or dgemm:NT:64x32x16 [default: layers of BERT,
    /// GPT-2 and ResNet]
    #[arg(value_name = "SHAPE")]
    shapes: Vec<Shape>,
    /// Also time these BLAS libraries
    #[arg(long, value_name = "LIB", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Time vitrum under each of these ISA caps
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    isa: Vec<Isa>,
    /// The most threads for every library [default: vitrum's setting]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
}

pub fn run(options: &Options) -> Result<()> {
    crate::info::warn_of_unknown_variables();
    options.threads.map_or(Ok(()), vitrum::set_num_threads)?;
    let workload = match &options.shapes[..] {
        [] => shape::workload(),
        shapes => shapes.iter().map(|&shape| (shape, 1)).collect(),
    };
    let shapes: Vec<_> = workload.iter().map(|&(shape, _)| shape).collect();
    shapes.iter().try_for_each(|&shape| check_memory(shape))?;

    let contenders = Contender::all(&options.isa, &options.against);
    let timings = race(&contenders, &shapes)?;
    let mut text = render(&summarise(&workload, &timings[0]));
    if contenders.len() > 1 {
        text += &comparison(&contenders, &shapes, &timings);
    }
    crate::print(text)
}

/// An allocation that is too large may succeed, and then get the process killed.
fn check_memory(shape: Shape) -> Result<()> {
    // SAFETY: these only read system constants.
    let [pages, size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|it| unsafe { libc::sysconf(it) });
    let (needed, memory) = (shape.bytes() >> 20, (pages as u128 * size as u128) >> 20);
    ensure!(needed < memory, "{shape} needs {needed} MiB, but this machine has {memory} MiB");
    Ok(())
}

/// For each contender and shape, the best of the rounds.
fn race(contenders: &[Contender], shapes: &[Shape]) -> Result<Vec<Vec<Timing>>> {
    let turns = (ROUNDS * contenders.len()) as u64;
    let progress = ProgressBar::new(turns).with_finish(ProgressFinish::AndClear);
    let unmeasured = Timing { ns: f64::INFINITY, ..Timing::default() };
    let mut best = vec![vec![unmeasured; shapes.len()]; contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter().zip(&mut best) {
            progress.tick();
            for (best, timing) in best.iter_mut().zip(contender.time(shapes)?) {
                if timing.ns < best.ns {
                    *best = timing;
                }
            }
            progress.inc(1);
        }
    }
    Ok(best)
}

fn summarise(workload: &[(Shape, u64)], timings: &[Timing]) -> Summary {
    let mut summary = Summary::default();
    summary.machine = Some(crate::measure_machine());
    for (&(shape, count), timing) in workload.iter().zip(timings) {
        let Timing { ns, implementation, isa, threads } = timing.clone();
        let (ns, flops) = (ns * count as f64, shape.flops() * count as f64);
        let key = Key { routine: shape.routine().into(), shape: shape.label() };
        summary.add(key, Calls { count, ns, flops, threads, implementation, isa });
    }
    summary
}

fn comparison(contenders: &[Contender], shapes: &[Shape], timings: &[Vec<Timing>]) -> String {
    let (ours, others) = (&timings[0], &timings[1..]);
    let lead = |other: &[Timing], index: usize| other[index].ns / ours[index].ns;
    let rows = shapes.iter().enumerate().map(|(index, shape)| {
        let rate = |timings: &[Timing]| shape.flops() / timings[index].ns;
        let cells = others.iter().map(|it| format!("{:.1} ({:.2}x)", rate(it), lead(it, index)));
        [shape.to_string(), format!("{:.1}", rate(ours))].into_iter().chain(cells).collect()
    });
    let means = others.iter().map(|other| {
        let logs: f64 = (0..shapes.len()).map(|index| lead(other, index).ln()).sum();
        format!("({:.2}x)", (logs / shapes.len() as f64).exp())
    });
    let last = ["geometric mean".into(), String::new()].into_iter().chain(means).collect();

    let titles: Vec<_> = contenders.iter().map(|contender| format!(">{contender}")).collect();
    let header: Vec<_> = ["shape"].into_iter().chain(titles.iter().map(String::as_str)).collect();
    format!(
        "\nGFLOP/s on up to {} thread(s). In brackets, how many times as fast {} is.\n{}\n",
        vitrum::get_num_threads(),
        contenders[0],
        table(&header, rows.chain([last]))
    )
}
