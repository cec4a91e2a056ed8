//! `PJRT_NamedValue`, which carries a client's options and a device's attributes.

use std::borrow::Cow;
use std::ffi::c_int;
use std::mem::ManuallyDrop;

use vitrum_service::Result;

use super::{Given, Header, Lent};

const STRING: c_int = 0;
const INT64: c_int = 1;

/// `Text` is `Given` in an option and `Lent` in an attribute.
#[repr(C)]
pub struct NamedValue<Text> {
    header: Header,
    name: Text,
    kind: c_int,
    payload: Payload<Text>,
}

/// The value, and then `value_size`.
#[repr(C)]
union Payload<Text> {
    text: ManuallyDrop<Text>,
    integer: [i64; 2],
}

pub enum Value<'a> {
    Integer(i64),
    Text(Cow<'a, str>),
    /// A list, a float or a truth value.
    Other,
}

impl NamedValue<Given<u8>> {
    pub fn name(&self) -> Result<Cow<'_, str>> {
        self.name.get("an option's name").map(String::from_utf8_lossy)
    }

    pub fn value(&self) -> Result<Value<'_>> {
        // SAFETY: the kind says which field the caller set.
        Ok(unsafe {
            match self.kind {
                STRING => Value::Text(String::from_utf8_lossy(self.payload.text.get("an option")?)),
                INT64 => Value::Integer(self.payload.integer[0]),
                _ => Value::Other,
            }
        })
    }
}

impl NamedValue<Lent<u8>> {
    pub fn integer(name: &'static str, value: i64) -> Self {
        Self::new(name, INT64, Payload { integer: [value, 1] })
    }

    /// The text is not copied, so its owner must outlive this.
    pub fn text(name: &'static str, text: &str) -> Self {
        Self::new(name, STRING, Payload { text: ManuallyDrop::new(Lent::new(text)) })
    }

    fn new(name: &'static str, kind: c_int, payload: Payload<Lent<u8>>) -> Self {
        Self { header: Header::new(size_of::<Self>()), name: Lent::new(name), kind, payload }
    }
}
