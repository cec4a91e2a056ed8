//! Splits short text. A record's fields are a few bytes long, so that `str`'s searches and `memchr`
//! spend longer starting than searching; these take eight bytes at a time, inline.

/// A mask whose lowest set bit is in the first byte of `word` that equals `wanted`.
#[inline(always)]
fn matches(word: u64, wanted: u8) -> u64 {
    const ONES: u64 = u64::MAX / 255;
    let differences = word ^ (ONES * u64::from(wanted));
    differences.wrapping_sub(ONES) & !differences & (ONES << 7)
}

/// Where the first of the `wanted` bytes is.
#[inline(always)]
pub(super) fn find<const COUNT: usize>(text: &str, wanted: [u8; COUNT]) -> Option<usize> {
    let (words, rest) = text.as_bytes().as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(word);
        let found = wanted.iter().fold(0, |found, &byte| found | matches(word, byte));
        if found != 0 {
            return Some(8 * index + found.trailing_zeros() as usize / 8);
        }
    }
    Some(8 * words.len() + rest.iter().position(|byte| wanted.contains(byte))?)
}

/// `str::split_once`, for an ASCII separator.
#[inline(always)]
pub(crate) fn cut(text: &str, separator: u8) -> Option<(&str, &str)> {
    let (before, rest) = text.split_at(find(text, [separator])?);
    Some((before, &rest[1..]))
}

/// `str::split`, for an ASCII separator.
pub(super) fn split(text: &str, separator: u8) -> Split<'_, false> {
    Split { rest: Some(text), separator }
}

/// What stands between spaces.
pub(crate) fn words(text: &str) -> Split<'_, true> {
    Split { rest: Some(text), separator: b' ' }
}

/// A type and not a closure, so that `next` can be inlined.
pub(crate) struct Split<'a, const SKIPS_EMPTY: bool> {
    rest: Option<&'a str>,
    separator: u8,
}

impl<'a, const SKIPS_EMPTY: bool> Iterator for Split<'a, SKIPS_EMPTY> {
    type Item = &'a str;

    #[inline(always)]
    fn next(&mut self) -> Option<&'a str> {
        loop {
            let text = self.rest?;
            let parts = cut(text, self.separator);
            self.rest = parts.map(|(_, after)| after);
            let field = parts.map_or(text, |(before, _)| before);
            if !SKIPS_EMPTY || !field.is_empty() {
                return Some(field);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn it_agrees_with_the_standard_library(text in "[+,\\-a¬é]{0,40}") {
            prop_assert!(super::split(&text, b',').eq(text.split(',')));
            prop_assert_eq!(super::find(&text, *b"a-"), text.find(['a', '-']));
        }
    }
}
