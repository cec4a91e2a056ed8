//! vitrum's text format, after its marker.

use super::repeats::Timed;
use super::{NoRecord, Parsed, amount, cut, duration, timestamp, words};
use crate::record::{Call, Create, Event, Header, Origin, Precision};
use crate::routines::Args;

pub(super) fn parse(record: &str) -> Parsed<'_> {
    if !record.is_empty() && !record.starts_with(|it: char| it.is_ascii_digit()) {
        return Err(NoRecord::Unrelated);
    }
    event(record).ok_or(NoRecord::Damaged)
}

/// Sets a CPU call's timestamp, time and rate apart.
pub(super) fn timed(record: &str) -> Option<Timed<'_>> {
    let (ids, mut rest) = cut(record, b' ')?;
    let mut start_ns = None;
    if rest.starts_with(|it: char| it.is_ascii_digit()) {
        let (seconds, after) = cut(rest, b' ')?;
        (start_ns, rest) = (Some(timestamp(seconds, 1_000_000_000)?), after);
    }
    let (call, tail) = rest.split_at(memchr::memchr(b')', rest.as_bytes())?);
    let (time, tail) = cut(tail.strip_prefix(") ")?, b' ')?;
    let unrated = cut(tail, b' ').map(|it| it.1).filter(|it| it.starts_with("GFLOP/s "));
    Some(Timed { rest: [ids, call, unrated.unwrap_or(tail)], ns: duration(time)?, start_ns })
}

fn event(record: &str) -> Option<Event<'_>> {
    let (ids, rest) = cut(record, b']')?;
    let (pid, tid) = cut(ids, b':')?;
    let (pid, tid) = (Some(pid.parse().ok()?), Some(tid.parse().ok()?));
    let mut origin = Origin { pid, tid, ..Origin::default() };
    let mut rest = rest.trim_ascii_start();
    if rest.starts_with(|it: char| it.is_ascii_digit()) {
        let (seconds, after) = cut(rest, b' ')?;
        origin.start_ns = Some(timestamp(seconds, 1_000_000_000)?);
        rest = after.trim_ascii_start();
    }
    described(rest, origin)
}

/// An event without its origin.
pub(super) fn described<'a>(rest: &'a str, origin: Origin<'a>) -> Option<Event<'a>> {
    let (word, after) = cut(rest, b' ')?;
    Some(match word {
        "version" => {
            let (version, isa) = (cut(after, b' ')?.0, value(after, "isa")?);
            let [best, cap] = ["best_isa", "max_cpu_isa"].map(|it| value(after, it).unwrap_or(""));
            Event::Header(Header::vitrum(version, isa, best, cap))
        }
        "created" => Event::Create(created(after, origin)?),
        "passed" => {
            let (implementation, reason) = after.strip_prefix("over ")?.split_once(": ")?;
            Event::Remark(format!("{implementation} was passed over: {reason}"))
        }
        "error" => {
            let (routine, message) = after.strip_prefix("in ")?.split_once(": ")?;
            Event::Remark(format!("{routine} failed: {message}"))
        }
        "device" => Event::Ignored,
        "within:" => Event::Nested(call(after, origin)?),
        _ => Event::Call(call(rest, origin)?),
    })
}

/// `NAME (N bytes) TIME` or `ROUTINE (ARGS) TIME cache=...`. The `mkl` format has square brackets.
fn created<'a>(text: &'a str, origin: Origin<'a>) -> Option<Create<'a>> {
    let (name, rest) = cut(text, b' ')?;
    let (inside, tail) = rest.strip_prefix(['(', '['])?.rsplit_once([')', ']'])?;
    let ns = duration(tail.split_ascii_whitespace().next()?)?;
    let Some(cache) = value(tail, "cache") else {
        return Some(Create::kernel(name.into(), ns, origin));
    };
    let args = Args::from_words(inside, b'=');
    let mut call = Call { routine: name.into(), args, ns, origin, ..Call::default() };
    call.complete();
    Some(Create::primitive(call, (inside, value(tail, "kernel")), cache == "hit"))
}

/// The value of the word `name=value`.
fn value<'a>(words: &'a str, name: &str) -> Option<&'a str> {
    let mut pairs = words.split(' ').filter_map(|word| cut(word, b'='));
    pairs.find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn call<'a>(text: &'a str, origin: Origin<'a>) -> Option<Call<'a>> {
    let (routine, rest) = cut(text, b'(').filter(|(routine, _)| !routine.is_empty())?;
    let close = memchr::memchr(b')', rest.as_bytes())?;
    let mut call = Call { routine: routine.into(), origin, ..Call::default() };
    call.args.read_words(&rest[..close], b'=');
    let mut words = words(&rest[close + 1..]);
    let mut first = words.next()?;
    let mut is_timed = false;
    // A GPU call has none, one or both of `overall=` and `device=`.
    while let Some(ns) = duration(cut(first, b'=').map_or(first, |it| it.1)) {
        (call.ns, is_timed, first) = (ns, true, words.next()?);
    }
    let (mut second, mut rate) = (words.next()?, None);
    if second == "GFLOP/s" {
        (rate, first, second) = (Some(first), words.next()?, words.next()?);
    }
    (call.implementation, call.isa) = (first.into(), second.into());
    let (mut is_whole, mut precision) = (false, None);
    while let Some(word) = words.next() {
        match cut(word, b'=') {
            Some(("threads", count)) => (call.threads, is_whole) = (count.parse().ok()?, is_timed),
            Some(("timing", _)) => is_whole = true,
            Some(("precision", name)) => precision = Some(Precision::named(name)),
            None if word == "on" => call.device = words.next()?.into(),
            _ => {}
        }
    }
    if !is_whole {
        return None;
    }
    call.complete();
    call.precision = precision.unwrap_or(call.precision);
    // The printed rate has two decimals, so it serves only where the arguments do not.
    if call.flops == 0.0
        && let Some(rate) = rate
    {
        call.flops = amount(rate.parse::<f64>().ok()? * call.ns)?;
        call.has_flops_from_rate = true;
    }
    Some(call)
}
