//! `vitrum bench`

mod contender;
mod product;
mod shape;
mod socket;
mod worker;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use contender::Contender;
pub use shape::Shape;
use vitrum::Isa;
use vitrum_replay::{Plan, gain};
use vitrum_report::{Measured, Page, Summary, table};
pub use worker::serve;
use worker::{Task, Timing};

use crate::logs;
use crate::progress::Progress;

/// Contenders take turns, so that a passing disturbance does not fall on one alone.
const ROUNDS: usize = 3;

/// For each contender and task, the best of the rounds.
type Timings = Vec<Vec<Option<Timing>>>;

/// Time matrix products, or replay a log's calls, with the results checked
#[derive(clap::Args)]
pub struct Options {
    /// Logs of vitrum, oneMKL or oneDNN; or column-major shapes, such as 512, 64x32x16 or
    /// dgemm:NT:64x32x16 [default: layers of BERT, GPT-2 and ResNet]
    #[arg(value_name = "LOG | SHAPE")]
    work: Vec<PathBuf>,
    /// Also time these libraries: any BLAS, and for a log also LAPACK or FFTW [default: for a log of
    /// `run` or `trace`, the program's own]
    #[arg(long, value_name = "LIB", num_args = 1..)]
    against: Vec<PathBuf>,
    /// Time vitrum under each of these ISA caps
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    isa: Vec<Isa>,
    /// The most threads for every library [default: vitrum's setting]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Of a log's distinct calls, replay this many that took longest, or with 0 all
    #[arg(long, value_name = "N", default_value_t = 200)]
    top: usize,
}

pub fn run(options: &Options) -> Result<()> {
    crate::info::warn_of_unknown_variables();
    options.threads.map_or(Ok(()), vitrum::set_num_threads)?;
    let contenders = Contender::all(&options.isa, &options.against);
    let (mut shapes, mut paths) = (Vec::new(), Vec::new());
    for path in &options.work {
        match path.to_string_lossy().parse::<Shape>() {
            Ok(shape) => shapes.push((shape, 1)),
            Err(_) if logs::exists(path) => paths.push(path.clone()),
            Err(reason) => bail!("{path:?} is not a file, and not a shape: {reason}"),
        }
    }
    match (shapes.is_empty(), paths.is_empty()) {
        (true, true) => time_shapes(&shape::workload(), &contenders),
        (false, true) => time_shapes(&shapes, &contenders),
        (true, false) => replay(&paths, options, contenders),
        (false, false) => bail!(
            "give either logs or shapes: {:?} is a log, and {} a shape",
            paths[0],
            shapes[0].0
        ),
    }
}

fn time_shapes(workload: &[(Shape, u64)], contenders: &[Contender]) -> Result<()> {
    let shapes: Vec<_> = workload.iter().map(|&(shape, _)| shape).collect();
    // A shape that does not fit in memory is refused before any is timed.
    shapes.iter().try_for_each(|shape| shape.job().map(drop))?;
    let tasks: Vec<_> = shapes.iter().copied().map(Task::Product).collect();
    // A library that lacks a product is an error, so every timing is there.
    let timings = race(contenders, &tasks)?.into_iter();
    let timings: Vec<Vec<_>> = timings.map(|all| all.into_iter().flatten().collect()).collect();
    let mut text = Page::of(&summarise(workload, &timings[0])).for_benchmark().text(usize::MAX);
    if contenders.len() > 1 {
        text += &comparison(contenders, &shapes, &timings);
    }
    crate::print(text)
}

fn replay(paths: &[PathBuf], options: &Options, contenders: Vec<Contender>) -> Result<()> {
    let summary = logs::summarise(paths, Summary::for_replay())?;
    crate::report::warn(&summary.warnings());
    let plan = Plan::of(&summary, if options.top == 0 { usize::MAX } else { options.top });
    ensure!(
        !plan.jobs.is_empty(),
        "there is no call that can be replayed\n{}",
        gain(&plan, &[], 0).trim_end()
    );

    let tasks: Vec<_> = plan.jobs.iter().cloned().map(Task::Replay).collect();
    let (contenders, timings) = race_with_own_libraries(contenders, &summary, options, &tasks)?;
    let timings = timings.into_iter();
    let times = timings.map(|all| all.into_iter().map(|timing| Some(timing?.ns)).collect());
    let results: Vec<_> = contenders.iter().map(Contender::to_string).zip(times).collect();
    let text = gain(&plan, &results, vitrum::get_num_threads());
    crate::print(if summary.vitrum_ns() > 0.0 { without_gain_over_itself(&text) } else { text })
}

/// A replay on warm caches beats the log's own times, which means nothing if those are vitrum's too.
fn without_gain_over_itself(verdicts: &str) -> String {
    let lines = verdicts.lines().map(|line| match line.starts_with("Against the log:") {
        true => "The log was made on vitrum, so its times are nothing to gain against.",
        false => line,
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}

/// Unless the user has named libraries, those of the log's program take part too. They were not asked
/// for, so one that fails is left out.
fn race_with_own_libraries(
    mut contenders: Vec<Contender>,
    summary: &Summary,
    options: &Options,
    tasks: &[Task],
) -> Result<(Vec<Contender>, Timings)> {
    let asked_for = contenders.len();
    let own =
        summary.own_libraries.iter().filter(|it| it.name != "vitrum" && options.against.is_empty());
    for library in own.filter(|it| it.name != "ScaLAPACK" && it.unseen_math().is_none()) {
        let is_there =
            |it: &Contender| matches!(it, Contender::Library(path) if *path == library.path);
        if !library.is_unchanged() {
            crate::report::warn([&format!(
                "the log's {} is not here, or has changed; name a library with --against",
                library.path.display()
            )]);
        } else if !contenders.iter().any(is_there) {
            contenders.push(Contender::Library(library.path.clone()));
        }
    }
    let timings = race(&contenders, tasks).or_else(|error| {
        ensure!(contenders.len() > asked_for, error);
        crate::report::warn([&format!("going on without the log's own libraries: {error:#}")]);
        contenders.truncate(asked_for);
        race(&contenders, tasks)
    })?;
    Ok((contenders, timings))
}

fn race(contenders: &[Contender], tasks: &[Task]) -> Result<Timings> {
    let mut progress = Progress::of_steps("timing", ROUNDS * contenders.len() * tasks.len());
    let mut best = vec![vec![None::<Timing>; tasks.len()]; contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter().zip(&mut best) {
            let mut places = best.iter_mut();
            contender.time(tasks, |timing| {
                if let Some(best) = places.next() {
                    *best =
                        best.take().into_iter().chain(timing).min_by(|x, y| x.ns.total_cmp(&y.ns));
                }
                progress.advance(1);
            })?;
        }
    }
    Ok(best)
}

fn summarise(workload: &[(Shape, u64)], timings: &[Timing]) -> Summary {
    let mut summary = Summary::default();
    summary.machine = Some(crate::machine::measure());
    for (&(shape, count), timing) in workload.iter().zip(timings) {
        summary.add_measured(&Measured {
            routine: shape.routine(),
            shape: &shape.label(),
            count,
            ns: timing.ns,
            flops: shape.flops(),
            threads: timing.threads,
            implementation: &timing.implementation,
            isa: &timing.isa,
        });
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
