//! oneMKL's verbose lines, after their marker.

use vitrum_routines::Returns;

use super::repeats::Timed;
use super::scan::{find, split, words};
use super::{NoRecord, Parsed, cut, duration, mkl_forms, text};
use crate::record::{Call, Create, Event, Header, Origin};
use crate::routines::{Arg, Args, Slot, Standard, shape};

/// What nearly every line has after its time, and tells nothing.
const USUAL: &str = "CNR:OFF Dyn:1 FastMM:1";

/// `refused` is a routine that the line before reported a bad argument to.
pub(super) fn parse<'a>(record: &'a str, refused: Option<&str>) -> Parsed<'a> {
    let end = find(record, *b"( ").unwrap_or(record.len());
    let (name, rest) = record.split_at(end);
    let event = match (name, rest.strip_prefix('(')) {
        ("oneMKL" | "Intel" | "vitrum", _) => Some(Event::Header(header(record))),
        ("Detected", None) => Some(Event::Ignored),
        ("WARNING:", None) => Some(Event::Remark(format!("oneMKL warning:{rest}"))),
        // What vitrum has to say beyond oneMKL's grammar, in the words of its text format.
        ("NOTE:", None) => Some(
            text::described(rest.trim_ascii_start(), Origin::default()).unwrap_or(Event::Ignored),
        ),
        ("FFT:", None) => descriptor(rest),
        ("", _) => None,
        (_, Some(rest)) => call(name, rest, refused == Some(name)).map(Event::Call),
        // A sentence about the variable.
        (_, None) if !rest.is_empty() => return Err(NoRecord::Unrelated),
        (_, None) => None,
    };
    event.ok_or(NoRecord::Damaged)
}

/// Sets a CPU call's time apart.
pub(super) fn timed(record: &str) -> Option<Timed<'_>> {
    let (call, tail) = record.split_at(closing(record)?);
    let (time, tail) = cut(&tail[2..], b' ').filter(|(_, tail)| tail.starts_with("CNR:"))?;
    Some(Timed { rest: [call, tail, "mkl"], ns: duration(time)?, start_ns: None })
}

/// Where the arguments end. `(nil)` closes a parenthesis too.
fn closing(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memchr_iter(b')', bytes).find(|&at| bytes.get(at + 1) == Some(&b' '))
}

fn header(record: &str) -> Header {
    let ends =
        [" Product", " build ", " for "].map(|word| record.find(word).unwrap_or(record.len()));
    let end = ends.into_iter().min().unwrap_or_default();
    Header { library: record[..end].to_owned(), cap: None }
}

/// MKL 2019 logs a transform's descriptor, and not its executions.
fn descriptor(rest: &str) -> Option<Event<'_>> {
    let what = format!("FFT {}", rest.split(" | ").nth(1)?);
    Some(Event::Create(Create::kernel(what, 0.0, Origin::default())))
}

fn call<'a>(name: &'a str, rest: &'a str, is_refused: bool) -> Option<Call<'a>> {
    // MKL 2019 cuts long lists short, with no parenthesis.
    let close = closing(rest);
    let (list, tail) = match close {
        Some(at) => (&rest[..at], &rest[at + 2..]),
        None => cut(rest, b' ').filter(|(_, tail)| tail.contains(" CNR:"))?,
    };
    let mut call = Call { routine: name.into(), idle: is_refused, ..Call::default() };
    read_tail(&mut call, tail)?;
    match (name, Standard::find(name).or_else(|| mkl_forms::variant_of(name))) {
        ("FFT", _) => transform(&mut call, list),
        (_, Some(routine)) if close.is_some() => standard(&mut call, routine, list),
        _ if name.contains("::") => {
            // A SYCL name: `oneapi::mkl::blas::column_major::gemm[float]`.
            let path = name.split('[').next().unwrap_or(name);
            call.routine = name[path.rfind("::").map_or(0, |at| at + 2)..].into();
            if mkl_forms::sycl(&mut call, path, list).is_none() {
                call.shape = by_value(list);
            }
        }
        _ if mkl_forms::packed(&mut call, name, list).is_some() => {}
        _ if mkl_forms::distributed(&mut call, name, list).is_some() => {}
        _ => call.shape = by_value(list),
    }
    call.complete();
    Some(call)
}

/// The time, and the words after it.
fn read_tail<'a>(call: &mut Call<'a>, tail: &'a str) -> Option<()> {
    let (first, rest) = cut(tail, b' ').unwrap_or((tail, ""));
    let mut ns = duration(first);
    // A GPU's line may have its times by name.
    let rest = if ns.is_some() { rest.strip_prefix(USUAL).unwrap_or(rest) } else { tail };
    for word in words(rest) {
        match cut(word, b':') {
            None if word.starts_with("GPU") => call.device = word.into(),
            // A GPU call is untimed at level 1, and is then `nan` or `N/A`.
            Some(("host" | "device", time)) => ns = duration(time).or(ns).or(Some(0.0)),
            Some(("CNR", mode)) if mode != "OFF" && !mode.starts_with("AUTO") => {
                call.isa = word.into();
            }
            Some(("TID", id)) => call.origin.tid = id.parse().ok(),
            Some(("NThr", limits)) => {
                call.threads = cut(limits, b',').map_or(limits, |it| it.0).parse().unwrap_or(0);
            }
            _ => {}
        }
    }
    call.ns = ns?;
    Some(())
}

/// Splits at the commas that are not in braces.
pub(super) fn arguments(list: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(list);
    std::iter::from_fn(move || {
        let text = rest?;
        let skipped = match find(text, *b",{") {
            Some(at) if text.as_bytes()[at] == b'{' => find(text, [b'}']).unwrap_or(0),
            _ => 0,
        };
        let end = find(&text[skipped..], [b',']).map(|at| skipped + at);
        rest = end.map(|end| &text[end + 1..]);
        Some(text[..end.unwrap_or(text.len())].trim_ascii())
    })
}

pub(super) fn is_address(value: &str) -> bool {
    // Windows prints sixteen hexadecimal digits with no prefix.
    let is_bare = || value.len() == 16 && value.starts_with("00");
    value.starts_with("0x") || value == "(nil)" || is_bare()
}

/// The shape of a call whose signature is not known: all that is not an address, or a rank's own.
fn by_value(list: &str) -> String {
    let is_shared = |value: &&str| !is_address(value) && !value.starts_with("myid=");
    let values: Vec<_> = arguments(list).filter(is_shared).collect();
    values.join(",")
}

/// Returns whether there is a value for each slot, and no more.
#[inline]
pub(super) fn by_position<'a>(
    args: &mut Args<'a>,
    slots: &[Option<Slot>],
    mut values: impl Iterator<Item = &'a str>,
) -> bool {
    for &slot in slots {
        let Some(value) = values.next() else { return false };
        if let Some((name, arg)) = slot.filter(|_| !is_address(value)) {
            args.put(name, arg, value);
        }
    }
    values.next().is_none()
}

/// oneMKL passes the address of a complex dot product's result first. vitrum returns it.
fn without_result<'a>(standard: &Standard, list: &'a str) -> &'a str {
    let rest = || cut(list, b',').filter(|(first, _)| is_address(first)).map(|it| it.1);
    (standard.routine.returns() == Returns::Complex).then(rest).flatten().unwrap_or(list)
}

fn standard<'a>(call: &mut Call<'a>, standard: &'static Standard, list: &'a str) {
    let (stem, slots) = (standard.routine.stem, &standard.slots);
    let list = without_result(standard, list);
    let fits = if stem == "gemm_batch" || stem == "omatcopy" {
        by_position(&mut call.args, slots, arguments(list))
    } else {
        // These have no braces or spaces.
        by_position(&mut call.args, slots, split(list, b','))
    };
    if !fits {
        (call.args, call.shape) = (Args::default(), by_value(list));
        return;
    }
    call.standard = Some(standard);
    if stem == "gemm_batch" {
        mkl_forms::count_groups(call, standard);
    }
    // CBLAS calls are logged as the Fortran calls that they become.
    let has_matrix = call.args.get(Arg::Lda).or(call.args.get(Arg::Uplo)).is_some();
    if has_matrix && stem != "omatcopy" {
        call.args.set(Arg::Layout, "col");
    }
}

/// `dcfo64x48*3,...`. Strides are left out, since some versions print garbage for them.
fn transform<'a>(call: &mut Call<'a>, list: &'a str) {
    let description = cut(list, b',').map_or(list, |it| it.0);
    call.shape = description.into();
    let [precision @ (b's' | b'd'), domain @ (b'c' | b'r'), direction, placement, ..] =
        *description.as_bytes()
    else {
        return;
    };
    let Some(sizes) = description.get(4..) else { return };
    let (lengths, batch) = sizes.split_once(['*', 'v']).unwrap_or((sizes, "1"));
    let unstrided = |size: &'a str| cut(size, b':').map_or(size, |it| it.0);
    let mut lengths = lengths.rsplit('x').map(unstrided);
    let mut args = Args::default();
    [Arg::N, Arg::M, Arg::K].into_iter().zip(&mut lengths).for_each(|(arg, it)| args.set(arg, it));
    if lengths.next().is_some() {
        call.shape = sizes.split('x').map(unstrided).collect::<Vec<_>>().join("x");
        return;
    }
    args.set(Arg::Batch, unstrided(batch));
    args.set(Arg::Direction, if direction == b'f' { "forward" } else { "inverse" });
    args.set(Arg::Placement, if placement == b'i' { "in" } else { "out" });
    let name = match (precision, domain) {
        (b's', b'r') => "sfft",
        (b's', _) => "cfft",
        (_, b'r') => "dfft",
        _ => "zfft",
    };
    call.standard = Standard::find(name);
    call.shape = format!("{name} {}", shape(call.standard, &args));
    call.args = args;
}
