//! Decodes CPython's tables from bytecode to lines. Each function gives the line of the instruction
//! at `offset` as a distance from the code's first line, unless the instruction has none.

/// In 3.10, a table has pairs of a length in bytes and a change of line.
pub fn in_pairs(table: &[u8], offset: usize) -> Option<i64> {
    const NO_LINE: i8 = -128;
    let (mut end, mut line) = (0, 0);
    for &[length, change] in table.as_chunks().0 {
        let change = Some(change as i8).filter(|&it| it != NO_LINE);
        (end, line) = (end + usize::from(length), line + i64::from(change.unwrap_or(0)));
        if offset < end {
            return change.map(|_| line);
        }
    }
    None
}

/// From 3.11, only an entry's first byte has its top bit set. It holds the entry's form, and its
/// length in instructions of two bytes.
pub fn in_entries(table: &[u8], offset: usize) -> Option<i64> {
    const NO_LINE: u8 = 15;
    let (mut end, mut line) = (0, 0);
    for entry in table.chunk_by(|_, next| next & 0x80 == 0) {
        let form = entry[0] >> 3 & 15;
        line += match form {
            10..=12 => i64::from(form) - 10,
            13 | 14 => signed_varint(&entry[1..]),
            _ => 0,
        };
        end += 2 * (usize::from(entry[0] & 7) + 1);
        if offset < end {
            return (form != NO_LINE).then_some(line);
        }
    }
    None
}

/// Six bits in each byte, lowest first, with the seventh set if more follow. The sign is bit 0.
fn signed_varint(bytes: &[u8]) -> i64 {
    let length = bytes.iter().take_while(|&byte| byte & 64 != 0).count() + 1;
    let digits = bytes.iter().take(length.min(6)).rev();
    let number = digits.fold(0, |number, byte| number << 6 | i64::from(byte & 63));
    if number & 1 == 1 { -(number >> 1) } else { number >> 1 }
}
