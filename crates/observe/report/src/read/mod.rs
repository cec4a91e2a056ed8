//! Reads logs as a stream. A line is understood with no knowledge of those before it, so blocks of
//! lines can be summarised on several threads.

mod blocks;
mod json;
mod json_cursor;
mod line;
mod mkl;
mod mkl_forms;
mod onednn;
mod onednn_problem;
mod repeats;
mod scan;
mod text;

use std::io::{self, Read};
use std::sync::mpsc::sync_channel;

use blocks::{Blocks, Stop};
pub(crate) use line::read_block;
pub use onednn::with_primitive;
pub(crate) use scan::{cut, words};

use crate::Summary;
use crate::record::Event;
use crate::summary::{Block, Source};

/// Beyond this, the thread that reads and merges cannot keep up.
const MOST_THREADS: usize = 4;

/// What a reader made of the text after its marker.
pub(crate) type Parsed<'a> = Result<Event<'a>, NoRecord>;

pub(crate) enum NoRecord {
    /// It began as a record, but is not a whole one.
    Damaged,
    /// It only looked like a marker.
    Unrelated,
}

impl Summary {
    /// Counts a log in. `name` is what messages call it.
    ///
    /// # Errors
    /// If reading fails, or the file cannot be a log. Damaged lines are counted, and are no error.
    pub fn read(&mut self, name: &str, log: impl Read) -> io::Result<()> {
        let mut blocks = Blocks::open(log)?;
        let mut source = Source::named(name);
        let blank = Block::for_summary(self);
        let summarise = |block: &[u8]| {
            let mut part = blank.blank();
            let lines = line::read_block(block, |event| part.add(event));
            (part.finish(), lines)
        };
        let outcome = in_order(&mut blocks, summarise, |(part, lines)| {
            self.merge(part);
            source.append(lines);
        });
        outcome.map_err(|stop| stop.error(source.lines + 1))?;
        source.is_cut_short = blocks.is_cut_short;
        self.sources.push(source);
        self.complete_scripts();
        Ok(())
    }
}

/// Gives `visit` every event of a log in turn, until it fails.
pub(crate) fn for_each_event(
    name: &str,
    log: impl Read,
    mut visit: impl FnMut(&Event) -> io::Result<()>,
) -> io::Result<Source> {
    let (mut blocks, mut source, mut spare) = (Blocks::open(log)?, Source::named(name), Vec::new());
    while let Some(block) = blocks.next(spare).map_err(|stop| stop.error(source.lines + 1))? {
        let mut outcome = Ok(());
        source.append(line::read_block(&block, |event| {
            if outcome.is_ok() {
                outcome = visit(event);
            }
        }));
        outcome?;
        spare = block;
    }
    source.is_cut_short = blocks.is_cut_short;
    Ok(source)
}

/// Maps blocks on several threads, and takes the results in the file's order, so that they do not
/// depend on the number of threads.
fn in_order<T: Send>(
    blocks: &mut Blocks,
    map: impl Fn(&[u8]) -> T + Sync,
    mut take: impl FnMut(T),
) -> Result<(), Stop> {
    // Most logs are one block, and need no thread.
    let Some(first) = blocks.next(Vec::new())? else { return Ok(()) };
    take(map(&first));
    let mut next = blocks.next(first);
    if !matches!(next, Ok(Some(_))) {
        return next.map(drop);
    }
    let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    std::thread::scope(|scope| {
        const QUEUED: usize = 2;
        let start_worker = |_| {
            let (send_block, blocks) = sync_channel::<Vec<u8>>(QUEUED);
            let (send_result, results) = sync_channel(QUEUED);
            let map = &map;
            let work = move || blocks.iter().try_for_each(|it| send_result.send((map(&it), it)));
            std::thread::Builder::new().spawn_scoped(scope, work).map(|_| (send_block, results))
        };
        let workers: Vec<_> =
            (0..threads).map(start_worker).collect::<Result<_, _>>().map_err(Stop::Failed)?;
        let (mut sent, mut taken) = (0, 0);
        let mut take_oldest = |taken: &mut usize| {
            let (result, block) = workers[*taken % threads].1.recv().expect("a worker panicked");
            take(result);
            *taken += 1;
            block
        };
        while let Ok(Some(block)) = next {
            workers[sent % threads].0.send(block).expect("a worker panicked");
            sent += 1;
            let is_full = sent - taken == QUEUED * threads;
            next = blocks.next(if is_full { take_oldest(&mut taken) } else { Vec::new() });
        }
        while taken < sent {
            take_oldest(&mut taken);
        }
        next.map(drop)
    })
}

/// A number that a log could hold as a time or an amount of work. Sums of these stay finite.
fn amount(value: f64) -> Option<f64> {
    (0.0..1e30).contains(&value).then_some(value)
}

/// A time such as `1.25ms`, in nanoseconds.
fn duration(text: &str) -> Option<f64> {
    let text = text.strip_suffix('s')?;
    let digits = text.bytes().rposition(|byte| byte.is_ascii_digit())? + 1;
    let scale = match &text[digits..] {
        "n" => 1.0,
        "u" => 1e3,
        "m" => 1e6,
        "" => 1e9,
        // The micro sign, in whichever code page a Windows console took it for.
        unit if !unit.is_ascii() && unit.chars().count() <= 2 => 1e3,
        _ => return None,
    };
    amount(text[..digits].parse::<f64>().ok()? * scale)
}

/// A time since 1970 with six decimals, in units of `unit_ns`. An f64 would lose its last digits.
fn timestamp(text: &str, unit_ns: u64) -> Option<u64> {
    let (whole, millionths) = cut(text, b'.').filter(|(_, fraction)| fraction.len() == 6)?;
    let fraction = millionths.parse::<u64>().ok()? * (unit_ns / 1_000_000);
    whole.parse::<u64>().ok()?.checked_mul(unit_ns)?.checked_add(fraction)
}
