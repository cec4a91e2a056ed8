//! Internal to vitrum: the one writer of JSON Lines. Keys are only ever added, since stored logs must
//! stay readable.

use super::{Operation, Value};

const FORMAT_VERSION: u64 = 1;

/// Writes one object's members straight into a line.
#[derive(Debug)]
pub struct Object<'a>(&'a mut Vec<u8>);

impl<'a> Object<'a> {
    /// Begins a record at the end of `line`.
    pub fn record(line: &'a mut Vec<u8>, event: &str) -> Self {
        line.push(b'{');
        let mut record = Self(line);
        record.count("v", FORMAT_VERSION).put("event", event);
        record
    }

    /// Goes on with the object that `line` ends in, which has not been closed.
    pub fn resume(line: &'a mut Vec<u8>) -> Self {
        Self(line)
    }

    /// Closes the record with the members that all have. The line's end is left to the caller.
    pub fn end(&mut self, pid: u32, tid: u32) {
        self.count("pid", pid.into()).count("tid", tid.into()).0.push(b'}');
    }

    #[inline]
    fn key(&mut self, key: &str) -> &mut Self {
        if self.0.last() != Some(&b'{') {
            self.0.push(b',');
        }
        self.text(key);
        self.0.push(b':');
        self
    }

    /// Adds a member.
    #[inline]
    pub fn put<'v>(&mut self, key: &str, value: impl Into<Value<'v>>) -> &mut Self {
        self.key(key).value(value.into());
        self
    }

    /// Adds a member that is a count.
    #[inline]
    pub fn count(&mut self, key: &str, count: u64) -> &mut Self {
        self.key(key).integer(count);
        self
    }

    /// Adds a member that is true.
    pub fn flag(&mut self, key: &str) -> &mut Self {
        self.key(key).0.extend_from_slice(b"true");
        self
    }

    /// Adds a member that is an object.
    pub fn nest(&mut self, key: &str, members: impl FnOnce(&mut Self)) -> &mut Self {
        self.key(key).0.push(b'{');
        members(self);
        self.0.push(b'}');
        self
    }

    /// Adds the routine, and its arguments without the arrays.
    pub fn problem(&mut self, operation: &Operation) -> &mut Self {
        self.put("routine", operation.routine).nest("args", |args| {
            operation.scalars().for_each(|(name, value)| _ = args.put(name, value));
        })
    }

    /// Adds how the work is done.
    pub fn method(&mut self, operation: &Operation) -> &mut Self {
        let keys = ["impl", "isa", "fpmath", "precision", "kernel"];
        for (key, name) in keys.into_iter().zip(operation.method) {
            if !name.is_empty() || key == "impl" || key == "isa" {
                self.put(key, name);
            }
        }
        self
    }

    /// Adds how much work it is, as far as that is known.
    pub fn cost(&mut self, operation: &Operation) -> &mut Self {
        operation.flops.map(|flops| self.count("flops", flops));
        operation.bytes.map(|bytes| self.count("bytes", bytes));
        self
    }

    #[inline]
    fn integer(&mut self, number: impl itoa::Integer) {
        self.0.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }

    #[inline]
    fn text(&mut self, text: &str) {
        // For a key, the compiler works this out.
        if text.bytes().all(|byte| byte >= b' ' && byte != b'"' && byte != b'\\') {
            self.0.push(b'"');
            self.0.extend_from_slice(text.as_bytes());
            self.0.push(b'"');
        } else {
            _ = serde_json::to_writer(&mut *self.0, text);
        }
    }

    /// Writing to a vector cannot fail.
    fn value(&mut self, value: Value) {
        match value {
            Value::Int(value) => self.integer(value),
            Value::Address(value) => self.integer(value),
            Value::Text(value) => self.text(value),
            Value::F32(value) if value.is_finite() => {
                _ = serde_json::to_writer(&mut *self.0, &value);
            }
            Value::F64(value) if value.is_finite() => {
                _ = serde_json::to_writer(&mut *self.0, &value);
            }
            // JSON has no number for these, and null would hide which one it was.
            Value::F32(_) | Value::F64(_) => {
                _ = std::io::Write::write_fmt(self.0, format_args!("\"{value}\""));
            }
            Value::C32(re, im) => self.pair(re.into(), im.into()),
            Value::C64(re, im) => self.pair(re.into(), im.into()),
        }
    }

    fn pair(&mut self, first: Value, second: Value) {
        self.0.push(b'[');
        self.value(first);
        self.0.push(b',');
        self.value(second);
        self.0.push(b']');
    }
}
