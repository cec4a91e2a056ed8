//! Bad arguments, and how they are told.

use std::ffi::c_int;

use vitrum_service::{Error, log};

use super::{Abi, Routine, xerbla};

pub type Checked<T = ()> = Result<T, Fault>;

/// An argument that breaks a rule.
pub struct Fault {
    pub name: &'static str,
    pub value: i64,
    pub rule: Rule,
}

/// The tag also says whether a [`Checked`] is `Ok`, and is read back as a whole word. A narrower one
/// would stall that load, for a third of a short call.
#[repr(usize)]
pub enum Rule {
    AtLeast(usize),
    Between(usize, usize),
    NotZero,
    /// Any other rule, in words that complete "must be".
    Other(&'static str),
    NotNull,
    /// CBLAS numbers the letters of `all` from `first`.
    OneOf {
        valid: &'static str,
        all: &'static str,
        first: c_int,
    },
}

impl Fault {
    /// The value as the caller wrote it, and what it must be.
    fn describe(&self, cblas: bool) -> (String, String) {
        let value = self.value.to_string();
        match self.rule {
            Rule::AtLeast(least) => (value, format!("at least {least}")),
            Rule::Between(least, most) => (value, format!("from {least} to {most}")),
            Rule::NotZero => (value, "other than 0".into()),
            Rule::Other(words) => ("not valid".into(), words.into()),
            Rule::NotNull => ("null".into(), "an array".into()),
            Rule::OneOf { valid, all, first } => {
                let numbered = (first..).zip(all.chars()).filter(|&(_, it)| valid.contains(it));
                let choices = numbered.map(|(number, letter)| match cblas {
                    true => format!("{number} ({letter})"),
                    false => format!("'{letter}'"),
                });
                let letter = format!("'{}'", (self.value as u8).escape_ascii());
                (if cblas { value } else { letter }, choices.collect::<Vec<_>>().join(" or "))
            }
        }
    }
}

/// Logs the fault, and tells the program's `xerbla` or else standard error. Returns the position.
///
/// Under `vitrum run` it does neither. The program's own library gets the call, to accept it or to
/// complain in its own way.
#[cold]
pub(super) fn report(routine: &Routine, abi: Abi, fault: Fault) -> usize {
    if log::tap::refuse() {
        return 0;
    }
    let index = routine.args.iter().position(|&name| name == fault.name);
    let position = index.map_or(0, |index| index + 1) + usize::from(abi.layout().is_some());
    let handler = xerbla::Handler::of_program(abi.cblas);
    {
        let ((value, rule), name) = (fault.describe(abi.cblas), fault.name);
        let message = format!("{name} (argument {position}) is {value}, but must be {rule}");
        if handler.is_none() {
            log::warn(format_args!("{}: {message}", routine.name));
        }
        log::error(routine.name, &Error::invalid_arguments(message));
    }
    if let Some(handler) = handler {
        handler.call(routine.name, position);
    }
    position
}

#[cold]
pub(super) fn report_panic(routine: &str) {
    let error = crate::status::panicked();
    log::warn(format_args!("{routine}: {}", error.message()));
    log::error(routine, &error);
}
