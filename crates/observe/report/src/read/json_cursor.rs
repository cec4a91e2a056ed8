//! Walks the members of a JSON object without copying. serde_json reads records at half the
//! speed, and is left to do what is rare: escapes, arrays, and the events that are not calls.

use serde::de::IgnoredAny;

use super::scan::find;
use crate::record::Text;

/// What is left to read.
pub(super) struct Cursor<'a>(pub &'a str);

impl<'a> Cursor<'a> {
    /// The next byte that is not a space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        if *self.0.as_bytes().first()? <= b' ' {
            self.0 = self.0.trim_ascii_start();
        }
        self.0.as_bytes().first().copied()
    }

    #[inline(always)]
    fn eat(&mut self, wanted: u8) -> Option<()> {
        (self.peek()? == wanted).then(|| self.0 = &self.0[1..])
    }

    #[inline(always)]
    fn take(&mut self, length: usize) -> &'a str {
        let taken;
        (taken, self.0) = self.0.split_at(length);
        taken
    }

    /// Gives `member` each key. It must read or skip the value. A null is no member.
    #[inline(always)]
    pub fn object(
        &mut self,
        mut member: impl FnMut(&'a str, &mut Self) -> Option<()>,
    ) -> Option<()> {
        self.eat(b'{')?;
        if self.eat(b'}').is_some() {
            return Some(());
        }
        loop {
            let key = self.string()?;
            self.eat(b':')?;
            if self.peek()? == b'n' {
                self.0 = self.0.strip_prefix("null")?;
            } else {
                member(key, self)?;
            }
            if self.eat(b',').is_none() {
                return self.eat(b'}');
            }
        }
    }

    /// What stands between a string's quotes.
    #[inline(always)]
    fn string(&mut self) -> Option<&'a str> {
        self.eat(b'"')?;
        let mut end = find(self.0, *b"\"\\")?;
        while self.0.as_bytes()[end] == b'\\' {
            end += 2 + find(self.0.get(end + 2..)?, *b"\"\\")?;
        }
        let inside = self.take(end);
        self.take(1);
        Some(inside)
    }

    /// Any value, as it is written, but a string without its quotes.
    #[inline(always)]
    pub fn raw(&mut self) -> Option<&'a str> {
        match self.peek()? {
            b'"' => self.string(),
            b'{' | b'[' => self.nested(),
            b'-' | b'0'..=b'9' | b't' | b'f' | b'N' | b'I' => {
                let length = find(self.0, *b",}\"")?;
                Some(self.take(length).trim_ascii_end())
            }
            _ => None,
        }
    }

    fn nested(&mut self) -> Option<&'a str> {
        let mut values = serde_json::Deserializer::from_str(self.0).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(self.take(values.byte_offset()))
    }

    /// Any value as text, with its escapes decoded.
    #[inline(always)]
    pub fn text(&mut self) -> Option<Text<'a>> {
        let raw = self.raw()?;
        Some(if find(raw, [b'\\']).is_none() { raw.into() } else { unescaped(raw) })
    }

    #[inline(always)]
    pub fn integer(&mut self) -> Option<u64> {
        self.peek()?;
        let (mut value, mut digits) = (0u64, 0);
        // No more than nineteen digits, which cannot overflow.
        for byte in self.0.bytes().take(19).take_while(u8::is_ascii_digit) {
            (value, digits) = (10 * value + u64::from(byte - b'0'), digits + 1);
        }
        if digits > 0 && matches!(self.0.as_bytes().get(digits), Some(b',' | b'}')) {
            self.take(digits);
            return Some(value);
        }
        // A data frame writes whole numbers back with a point.
        let raw = self.raw()?;
        raw.strip_suffix(".0").unwrap_or(raw).parse().ok()
    }

    pub fn number(&mut self) -> Option<f64> {
        let start = self.0;
        self.integer().map(|whole| whole as f64).or_else(|| {
            self.0 = start;
            self.raw()?.parse().ok()
        })
    }
}

#[cold]
fn unescaped(raw: &str) -> Text<'_> {
    serde_json::from_str(&format!("\"{raw}\"")).map_or(raw.into(), Text::Owned)
}
