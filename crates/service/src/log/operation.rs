//! Internal to vitrum: the typed record of a call, which feeds both the command's summary and JSON.

use super::{Call, Value};

/// The implementation, ISA, math mode, precision and kernel. The last three may be empty.
pub type Method<'a> = [&'a str; 5];

/// What a call was asked to do, and how it did that.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Operation<'a> {
    pub routine: &'a str,
    pub args: &'a [(&'a str, Value<'a>)],
    pub method: Method<'a>,
    pub flops: Option<u64>,
    pub bytes: Option<u64>,
}

impl<'a> Call<'a> {
    pub(super) fn operation(&self) -> Operation<'a> {
        let (mode, precision) = self.math.map_or(("", ""), |(mode, used)| (mode.name(), used));
        let kernel = self.kernel.unwrap_or("");
        let method = [self.implementation, self.isa_name(), mode, precision, kernel];
        let Self { routine, args, flops, bytes, .. } = *self;
        Operation { routine, args, method, flops, bytes }
    }
}

impl<'a> Operation<'a> {
    /// The arguments, without the arrays.
    pub fn scalars(&self) -> impl Iterator<Item = (&'a str, Value<'a>)> + use<'a> {
        self.args.iter().copied().filter(|(_, value)| !matches!(value, Value::Address(_)))
    }

    /// Appends it as bytes, for another process. Equal operations give equal bytes.
    pub fn encode(&self, out: &mut Vec<u8>) {
        [self.routine].into_iter().chain(self.method).for_each(|text| encode_text(out, text));
        for count in [self.flops, self.bytes] {
            out.extend(count.map_or(0, |count| count.wrapping_add(1)).to_le_bytes());
        }
        for (name, value) in self.scalars() {
            encode_text(out, name);
            let mut put = |tag: u8, parts: &[&[u8]]| {
                out.push(tag);
                parts.iter().for_each(|part| out.extend_from_slice(part));
            };
            match value {
                Value::Int(it) => put(b'i', &[&it.to_le_bytes()]),
                Value::F32(it) => put(b's', &[&it.to_le_bytes()]),
                Value::F64(it) => put(b'd', &[&it.to_le_bytes()]),
                Value::C32(re, im) => put(b'c', &[&re.to_le_bytes(), &im.to_le_bytes()]),
                Value::C64(re, im) => put(b'z', &[&re.to_le_bytes(), &im.to_le_bytes()]),
                Value::Text(text) => {
                    put(b't', &[]);
                    encode_text(out, text);
                }
                Value::Address(_) => {}
            }
        }
    }

    /// Reads what [`Self::encode`] wrote, with `args` as room for the arguments.
    pub fn decode<'b: 'a>(
        bytes: &'b [u8],
        args: &'a mut Vec<(&'b str, Value<'b>)>,
    ) -> Option<Self> {
        let (mut input, mut method) = (Input(bytes), Method::default());
        let routine = input.text()?;
        for name in &mut method {
            *name = input.text()?;
        }
        let [flops, bytes] =
            [input.take()?, input.take()?].map(|count| u64::from_le_bytes(count).checked_sub(1));
        while !input.0.is_empty() {
            args.push((input.text()?, input.value()?));
        }
        Some(Self { routine, args, method, flops, bytes })
    }
}

fn encode_text(out: &mut Vec<u8>, text: &str) {
    let text = &text.as_bytes()[..text.floor_char_boundary(u16::MAX.into())];
    out.extend((text.len() as u16).to_le_bytes());
    out.extend_from_slice(text);
}

struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    fn take<const BYTES: usize>(&mut self) -> Option<[u8; BYTES]> {
        self.0.split_off(..BYTES)?.try_into().ok()
    }

    fn text(&mut self) -> Option<&'a str> {
        let length = u16::from_le_bytes(self.take()?);
        str::from_utf8(self.0.split_off(..usize::from(length))?).ok()
    }

    fn value(&mut self) -> Option<Value<'a>> {
        let (single, double) = (f32::from_le_bytes, f64::from_le_bytes);
        Some(match &self.take()? {
            b"i" => Value::Int(i64::from_le_bytes(self.take()?)),
            b"s" => Value::F32(single(self.take()?)),
            b"d" => Value::F64(double(self.take()?)),
            b"c" => Value::C32(single(self.take()?), single(self.take()?)),
            b"z" => Value::C64(double(self.take()?), double(self.take()?)),
            b"t" => Value::Text(self.text()?),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_operation_comes_back_whole_and_a_cut_one_does_not() {
        let (singles, doubles) = (Value::C32(1.5, -2.0), Value::C64(0.1, 3.0));
        let values = [(-7).into(), 0.5f32.into(), 0.1.into(), singles, doubles, "é\0".into()];
        let args = values.map(|value| ("x", value));
        let method = ["jit", "avx2", "", "", "kernel"];
        let operation =
            Operation { routine: "r", args: &args, method, flops: Some(0), bytes: None };
        let mut bytes = Vec::new();
        operation.encode(&mut bytes);
        assert_eq!(Operation::decode(&bytes, &mut Vec::new()), Some(operation));
        assert_eq!(Operation::decode(&bytes[..bytes.len() - 1], &mut Vec::new()), None);
    }
}
