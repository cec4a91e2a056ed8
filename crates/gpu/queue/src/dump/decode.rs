//! Reads the records that vitrum_dump.h writes. A kernel with a bug may have written anything.

use std::collections::{BTreeSet, HashMap};

use super::{Dump, Dumps, Fault, Kind, Line, Value};

pub(crate) const SINK_HEADER_WORDS: usize = 4;

/// The cursor, the capacity, the count of lost records, and a word of padding.
pub(crate) fn empty_sink(words: usize) -> [u32; SINK_HEADER_WORDS] {
    [0, (words - SINK_HEADER_WORDS) as u32, 0, 0]
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn value(value_type: u32, bits: u64) -> Value {
    match value_type {
        0 => Value::Int(bits.cast_signed()),
        1 => Value::Uint(bits),
        2 => Value::F32(f32::from_bits(bits as u32)),
        _ => Value::F64(f64::from_bits(bits)),
    }
}

fn fault(what: u32, bits: &[u64]) -> Option<Fault> {
    let [value, most] = <[u64; 2]>::try_from(bits).ok()?.map(u64::cast_signed);
    let all = [
        Fault::N(value, most),
        Fault::M(value, most),
        Fault::S(value, most),
        Fault::Pointer,
        Fault::Size(value),
    ];
    all.get(what.checked_sub(3)? as usize).copied()
}

/// Records of different blocks are mixed, but each call ends with a barrier, so within a block one
/// call's records all come before the next call's.
pub(crate) fn decode(mut words: &[u32], lost: u32) -> Dumps {
    let (mut dumps, mut faults) = (Vec::<Dump>::new(), BTreeSet::new());
    // For each block: its latest dump, and how many more records belong to that.
    let mut latest = HashMap::<u64, (usize, u32)>::new();
    while let Some((&[what, value_type, low, high, thread, threads, per_row, count], rest)) =
        words.split_first_chunk()
        && let Some((payload, rest)) = rest.split_at_checked(2 * count as usize)
    {
        words = rest;
        let bits: Vec<_> = payload.chunks(2).map(|pair| join(pair[0], pair[1])).collect();
        let values = |bits: &[u64]| bits.iter().map(|&it| value(value_type, it)).collect();
        let (kind, lines) = match what {
            1 => (Kind::Fragment, vec![Line { index: thread as usize, values: values(&bits) }]),
            2 => {
                let rows = bits.chunks(per_row.max(1) as usize).enumerate();
                (
                    Kind::Shmem,
                    rows.map(|(index, row)| Line { index, values: values(row) }).collect(),
                )
            }
            _ => match fault(what, &bits) {
                Some(fault) => {
                    faults.insert(fault);
                    continue;
                }
                None => break,
            },
        };
        let block = join(low, high);
        match latest.get_mut(&block) {
            Some((index, missing)) if *missing > 0 && dumps[*index].kind == kind => {
                dumps[*index].lines.extend(lines);
                *missing -= 1;
            }
            earlier => {
                let sequence = earlier.map_or(0, |(index, _)| dumps[*index].sequence + 1);
                latest.insert(block, (dumps.len(), threads.saturating_sub(1)));
                dumps.push(Dump { kind, sequence, block, lines });
            }
        }
    }
    dumps.sort_by_key(|dump| (dump.sequence, dump.block));
    dumps.iter_mut().for_each(|dump| dump.lines.sort_by_key(|line| line.index));
    Dumps { dumps, errors: faults.iter().map(Fault::to_string).collect(), lost: lost.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fragment(block: u32, thread: u32, value: u32) -> [u32; 10] {
        [1, 1, block, 0, thread, 2, 1, 1, value, 0]
    }

    #[test]
    fn mixed_blocks_are_sorted_by_call_then_block_then_thread() {
        let order = [
            (1, 1, 3),
            (0, 1, 1),
            (1, 0, 2),
            (1, 0, 6),
            (0, 0, 0),
            (0, 0, 4),
            (1, 1, 7),
            (0, 1, 5),
        ];
        let words = order.map(|(block, thread, value)| fragment(block, thread, value)).concat();
        let dumps = decode(&words, 0).dumps;
        let values: Vec<_> = dumps.iter().flat_map(|it| &it.lines).map(|it| it.values[0]).collect();
        assert_eq!(values, (0..8).map(Value::Uint).collect::<Vec<_>>());
    }

    #[test]
    fn a_damaged_sink_keeps_the_records_before_the_damage() {
        for damage in [[1, 1, 0, 0, 0, 1, 1, u32::MAX], [99; 8], [3, 0, 0, 0, 0, 0, 0, 0], [0; 8]] {
            let words = [&fragment(0, 0, 7)[..], &damage, &fragment(1, 0, 8)].concat();
            assert_eq!(decode(&words, 0).dumps.len(), 1);
        }
    }
}
