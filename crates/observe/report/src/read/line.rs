//! Finds the records in lines that may hold anything else as well.

use std::borrow::Cow;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Input, MatchKind};

use super::repeats::{Repeats, Timed};
use super::{NoRecord, Parsed, cut, json, mkl, onednn, text};
use crate::record::Event;
use crate::summary::Source;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    Text,
    Mkl,
    MklError,
    OneDnn,
    /// Its earlier names, under which a line may have fewer fields.
    Dnnl,
}

impl Format {
    fn timed(self, record: &str) -> Option<Timed<'_>> {
        match self {
            Self::Text => text::timed(record),
            Self::Mkl => mkl::timed(record),
            Self::OneDnn | Self::Dnnl => onednn::timed(record),
            Self::Json | Self::MklError => None,
        }
    }

    /// Parses the text between this format's marker and the next.
    fn parse<'a>(self, record: &'a str, refused: &mut Option<&'a str>) -> Parsed<'a> {
        match self {
            Self::Text => text::parse(record),
            Self::Mkl => mkl::parse(record, refused.take()),
            Self::MklError => {
                *refused = record.trim_end_matches([' ', '.']).rsplit(' ').next();
                Ok(Event::Remark(format!("oneMKL error: {record}")))
            }
            _ => onednn::parse(record, self == Self::Dnnl),
        }
    }
}

/// What a record starts with.
const MARKERS: [(&str, Format); 8] = [
    ("{\"", Format::Json),
    ("{ \"", Format::Json),
    ("vitrum[", Format::Text),
    ("MKL_VERBOSE ", Format::Mkl),
    ("MKL ERROR: ", Format::MklError),
    ("onednn_verbose,", Format::OneDnn),
    ("dnnl_verbose,", Format::Dnnl),
    ("mkldnn_verbose,", Format::Dnnl),
];

/// What gives away the end of a record whose start is lost.
const REMAINS: [&str; 4] = [" FastMM:", ",\"tid\":", ":blocked:", " GFLOP/s jit:"];

/// Failing to parse can take the rest of the line each time, so it may happen only so often.
const MOST_FAILURES: usize = 32;

fn searcher<'a>(patterns: impl IntoIterator<Item = &'a str>) -> AhoCorasick {
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostFirst).build(patterns).expect("the patterns are few")
}

/// The first marker at or after `from`.
fn next_marker(line: &str, from: usize) -> Option<(usize, usize, Format)> {
    static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(MARKERS.map(|it| it.0)));
    let rest = &line[from..];
    if rest.len() < 2 {
        return None;
    }
    if let Some(&(marker, format)) = MARKERS.iter().find(|(marker, _)| rest.starts_with(marker)) {
        return Some((from, from + marker.len(), format));
    }
    let found = SEARCHER.find(Input::new(line).range(from..))?;
    Some((found.start(), found.end(), MARKERS[found.pattern()].1))
}

/// Gives `visit` a block's events, and says what became of its lines.
pub(crate) fn read_block(block: &[u8], visit: impl FnMut(&Event)) -> Source {
    let text = str::from_utf8(block).map_or_else(|_| String::from_utf8_lossy(block), Cow::from);
    let text = without_colours(&text);
    let mut reader = LineReader {
        visit,
        source: Source::default(),
        refused: None,
        latest: Default::default(),
        repeats: Repeats::default(),
    };
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
        reader.read(&text[start..end], true);
        reader.source.lines += u64::from(text.as_bytes()[end] == b'\n');
        start = end + 1;
    }
    reader.read(&text[start..], false);
    reader.source.has_nul = memchr::memchr(0, block).is_some();
    reader.source
}

/// CI systems and `grep --color` put these sequences anywhere in a line.
fn without_colours(text: &str) -> Cow<'_, str> {
    if memchr::memchr(0x1b, text.as_bytes()).is_none() {
        return text.into();
    }
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| {
        let after = piece.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';');
        after.strip_prefix(['m', 'K']).unwrap_or(piece)
    });
    std::iter::once(first).chain(rest).collect::<String>().into()
}

struct LineReader<'a, F> {
    visit: F,
    source: Source,
    /// The routine that oneMKL has just complained of. Its line follows, as if it had run.
    refused: Option<&'a str>,
    latest: onednn::Latest,
    repeats: Repeats<'a>,
}

impl<'a, F: FnMut(&Event)> LineReader<'a, F> {
    fn read(&mut self, line: &'a str, is_ended: bool) {
        let line = line.trim_ascii_end();
        if line.is_empty() {
            return;
        }
        let number = self.source.lines + 1;
        let (mut records, mut failures, mut is_damaged) = (0, 0, false);
        let mut marker = next_marker(line, 0);
        let prefix = &line[..marker.map_or(line.len(), |(start, ..)| start)];
        while let Some((start, body, format)) = marker {
            let (mut fresh, mut timed) = (None, None);
            let parsed = if format == Format::Json {
                // Its strings may hold markers, so only the parser can tell where it ends.
                let (parsed, length) = json::parse(&line[start..]);
                marker = next_marker(line, (start + length).max(body));
                parsed.map(|event| fresh.insert(event))
            } else {
                marker = next_marker(line, body);
                let record = line[body..marker.map_or(line.len(), |it| it.0)].trim_ascii_end();
                if self.repeats.is_paying() {
                    timed = format.timed(record).filter(|_| self.refused.is_none());
                }
                match timed.as_ref().and_then(|timed| self.repeats.find(timed)) {
                    Some(event) => Ok(event),
                    None => {
                        format.parse(record, &mut self.refused).map(|event| fresh.insert(event))
                    }
                }
            };
            match parsed {
                Ok(event) => {
                    records += 1;
                    event.set_rank_if_unknown(|| {
                        Some(prefix).filter(|it| !it.is_empty()).and_then(rank)
                    });
                    let is_onednn = matches!(format, Format::OneDnn | Format::Dnnl);
                    if is_onednn {
                        self.latest.follow(event);
                    }
                    self.source.note(event);
                    // oneDNN's time comes last, and still looks whole with digits missing.
                    if !is_ended && is_onednn && matches!(event, Event::Call(_)) {
                        self.source.has_doubtful_end = true;
                    }
                    (self.visit)(event);
                }
                Err(reason) => {
                    failures += 1;
                    is_damaged |= matches!(reason, NoRecord::Damaged);
                }
            }
            if let Some(timed) = timed.filter(|it| !it.rest[0].starts_with("graph,"))
                && let Some(event) = fresh
            {
                self.repeats.keep(timed, event);
            }
            if failures == MOST_FAILURES {
                is_damaged |= holds_remains(line);
                break;
            }
        }
        is_damaged |= holds_remains(if records == 0 { line } else { prefix });
        if is_damaged || (records == 0 && !is_ended && ends_in_marker(line)) {
            self.source.damaged.push(number);
        } else if records == 0 {
            self.source.other.push(number);
        }
    }
}

fn holds_remains(text: &str) -> bool {
    static SEARCHER: LazyLock<AhoCorasick> = LazyLock::new(|| searcher(REMAINS));
    !text.is_empty() && SEARCHER.is_match(text)
}

/// Whether the line's last word is the start of a marker.
fn ends_in_marker(line: &str) -> bool {
    let word = line.rsplit(' ').next().unwrap_or(line);
    MARKERS.iter().any(|(marker, _)| marker.starts_with(word))
}

/// The rank in what a launcher puts before each line, which may itself follow a CI timestamp.
fn rank(prefix: &str) -> Option<u64> {
    let prefix = prefix.trim_ascii_start();
    let is_timestamp =
        |word: &str| word.len() > 10 && word.trim_start_matches('[').starts_with("20");
    let prefix = cut(prefix, b' ').filter(|(word, _)| is_timestamp(word)).map_or(prefix, |it| it.1);
    let Some(tag) = prefix.strip_prefix('[') else {
        // Slurm's `3: `.
        let (rank, rest) = cut(prefix.trim_ascii_start(), b':')?;
        return rank.parse().ok().filter(|_| rest.starts_with(' '));
    };
    let (tag, rest) = cut(tag, b']')?;
    let rank = match tag.rsplit_once(',') {
        // Open MPI's `[job,3]<stdout>:`.
        Some((_, rank)) if rest.starts_with("<std") => rank,
        // MPICH's and Intel MPI's `[3] `, and torchrun's `[rank3]:` and `[default3]:`.
        _ => tag.trim_start_matches("rank").trim_start_matches("default"),
    };
    rank.parse().ok()
}
