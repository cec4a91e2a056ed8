//! Compares what two runs have printed.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};

/// How two outputs differ.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Difference {
    None,
    /// Only in numbers with a point or an exponent, and by at most this part of the larger.
    Numbers(f64),
    /// In some other way, first on this line.
    Text(u64),
}

pub fn difference(mut one: &File, mut other: &File) -> io::Result<Difference> {
    one.rewind()?;
    other.rewind()?;
    between(BufReader::new(one), BufReader::new(other))
}

fn between(mut one: impl BufRead, mut other: impl BufRead) -> io::Result<Difference> {
    let (mut worst, mut lines) = (None, [Vec::new(), Vec::new()]);
    for number in 1.. {
        lines.iter_mut().for_each(Vec::clear);
        if one.read_until(b'\n', &mut lines[0])? + other.read_until(b'\n', &mut lines[1])? == 0 {
            break;
        }
        if lines[0] != lines[1] {
            let Some(part) = in_numbers(&lines[0], &lines[1]) else {
                return Ok(Difference::Text(number));
            };
            worst = Some(part.max(worst.unwrap_or(0.0)));
        }
    }
    Ok(worst.map_or(Difference::None, Difference::Numbers))
}

/// Runs of what a number is made of, and the runs between them. Spaces only line numbers up.
fn pieces(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_numeric = |byte: &u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
    let words = line.split(u8::is_ascii_whitespace);
    words.flat_map(move |word| word.chunk_by(move |one, next| is_numeric(one) == is_numeric(next)))
}

fn in_numbers(one: &[u8], other: &[u8]) -> Option<f64> {
    let number =
        |piece: &[u8]| str::from_utf8(piece).ok()?.parse::<f64>().ok().filter(|it| it.is_finite());
    (pieces(one).count() == pieces(other).count()).then_some(())?;
    let parts = pieces(one).zip(pieces(other)).filter(|(x, y)| x != y).map(|(x, y)| {
        // Rounding does not change a count.
        x.iter().chain(y).any(|byte| b".eE".contains(byte)).then_some(())?;
        let (x, y) = (number(x)?, number(y)?);
        Some((x - y).abs() / x.abs().max(y.abs()).max(f64::MIN_POSITIVE))
    });
    parts.reduce(|worst, part| Some(worst?.max(part?)))?
}

#[cfg(test)]
mod tests {
    use super::Difference::*;

    #[test]
    fn rounding_is_told_from_other_differences() {
        for (one, other, expected) in [
            ("a 1.5\n", "a 1.5\n", None),
            ("x=[ 1.0, 4e0]\n", "x=[1.0,  3e0]\n", Numbers(0.25)),
            ("a\n7 steps\n", "a\n8 steps\n", Text(2)),
            ("1.0\n", "nan\n", Text(1)),
            ("a\n", "a\nb\n", Text(2)),
            ("a", "a\n", Text(1)),
        ] {
            assert_eq!(super::between(one.as_bytes(), other.as_bytes()).unwrap(), expected);
        }
    }
}
