//! The two dumps for host code, with the device's rules and layout.

use super::{Dump, Dumps, Fault, Kind, Line, Value};
use crate::failure::require;
use crate::{Error, Result};

const ROW_BYTES: usize = 128;

fn within(least: usize, value: usize, most: usize, fault: fn(i64, i64) -> Fault) -> Result<()> {
    let clamp = |it| i64::try_from(it).unwrap_or(i64::MAX);
    let error = || Error::invalid_arguments(fault(clamp(value), clamp(most)).to_string());
    (least..=most).contains(&value).then_some(()).ok_or_else(error)
}

fn line<T: Copy + Into<Value>>(index: usize, elements: &[T], stride: usize) -> Line {
    Line { index, values: elements.iter().step_by(stride).map(|&it| it.into()).collect() }
}

fn one(kind: Kind, lines: Vec<Line>) -> Dumps {
    Dumps { dumps: vec![Dump { kind, sequence: 0, block: 0, lines }], ..Dumps::default() }
}

/// Takes `fragments` for those of one block's threads, and dumps the first `m` elements (0: all) of
/// the first `n` (0: all), at stride `s`.
///
/// # Errors
/// `InvalidArguments` if `n`, `m` or `s` is out of range.
pub fn dump_fragment<T: Copy + Into<Value>>(
    fragments: &[impl AsRef<[T]>],
    n: usize,
    m: usize,
    s: usize,
) -> Result<Dumps> {
    within(0, n, fragments.len(), Fault::N)?;
    let dump = |(thread, fragment): (usize, &[T])| {
        within(0, m, fragment.len(), Fault::M)?;
        let first = if m == 0 { fragment } else { &fragment[..m] };
        within(1, s, first.len(), Fault::S)?;
        Ok(line(thread, first, s))
    };
    let first = if n == 0 { fragments } else { &fragments[..n] };
    let lines = first.iter().map(AsRef::as_ref).enumerate().map(dump);
    Ok(one(Kind::Fragment, lines.collect::<Result<_>>()?))
}

/// Dumps the first `size` elements of `memory` in rows of 128 bytes, at stride `s` within each row.
///
/// # Errors
/// `InvalidArguments` if `size` or `s` is out of range.
pub fn dump_shmem<T: Copy + Into<Value>>(memory: &[T], size: usize, s: usize) -> Result<Dumps> {
    let (len, row) = (memory.len(), (ROW_BYTES / size_of::<T>().max(1)).max(1));
    require!(size >= 1, "{}", Fault::Size(0));
    require!(size <= len, "size is {size}, but must be at most the slice's {len}");
    within(1, s, row, Fault::S)?;
    let rows = memory[..size].chunks(row).enumerate();
    Ok(one(Kind::Shmem, rows.map(|(index, row)| line(index, row, s)).collect()))
}
