//! Appends members to a JSON object that is being put together from ready-made pieces.

use vitrum_abi::Value;

pub struct Json<'a>(pub &'a mut Vec<u8>);

impl Json<'_> {
    #[inline]
    pub fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    /// Keys are the table's and this crate's, and need no escapes.
    #[inline]
    fn key(&mut self, key: &str) -> &mut Self {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        self.raw(b"\"").raw(key.as_bytes()).raw(b"\":")
    }

    #[inline]
    pub fn count(&mut self, key: &str, count: u64) -> &mut Self {
        self.key(key).raw(itoa::Buffer::new().format(count).as_bytes())
    }

    /// A string that needs no escapes.
    #[inline]
    pub fn word(&mut self, key: &str, word: &str) -> &mut Self {
        self.key(key).raw(b"\"").raw(word.as_bytes()).raw(b"\"")
    }

    /// A string from outside, such as a file's name.
    pub fn text(&mut self, key: &str, text: &[u8]) -> &mut Self {
        let _ = serde_json::to_writer(&mut *self.key(key).0, &String::from_utf8_lossy(text));
        self
    }

    pub fn object(&mut self, key: &str, members: impl FnOnce(&mut Self)) {
        members(self.key(key).raw(b"{"));
        self.raw(b"}");
    }

    #[inline]
    pub fn value(&mut self, key: &str, value: Value) {
        match value {
            Value::Text(word) => self.word(key, word),
            number => self.key(key).number(number),
        };
    }

    fn number(&mut self, value: Value) -> &mut Self {
        let _ = match value {
            Value::Int(value) => return self.raw(itoa::Buffer::new().format(value).as_bytes()),
            Value::C32(re, im) => return self.pair(Value::F32(re), Value::F32(im)),
            Value::C64(re, im) => return self.pair(Value::F64(re), Value::F64(im)),
            Value::F32(value) if value.is_finite() => serde_json::to_writer(&mut *self.0, &value),
            Value::F64(value) if value.is_finite() => serde_json::to_writer(&mut *self.0, &value),
            // JSON has no number for these.
            Value::F32(value) => serde_json::to_writer(&mut *self.0, &value.to_string()),
            Value::F64(value) => serde_json::to_writer(&mut *self.0, &value.to_string()),
            Value::Text(word) => serde_json::to_writer(&mut *self.0, word),
        };
        self
    }

    fn pair(&mut self, re: Value, im: Value) -> &mut Self {
        self.raw(b"[").number(re).raw(b",").number(im).raw(b"]")
    }
}
