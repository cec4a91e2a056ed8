//! Which events are logged.
//!
//! They are kept as flags, since a level means different things to different libraries.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::{Sourced, env, output};
use crate::process::Lazy;
use crate::{Error, Result};

pub(crate) const CALLS: u32 = 1;
pub(crate) const CREATION: u32 = 1 << 1;
pub(crate) const ERRORS: u32 = 1 << 2;
pub(crate) const DISPATCH: u32 = 1 << 3;
/// Calls that the library makes inside another. `all` leaves them out, so that times add up.
pub(crate) const NESTED: u32 = 1 << 4;
const ALL: u32 = CALLS | CREATION | ERRORS | DISPATCH;
const EVENTS: u32 = ALL | NESTED;
/// `vitrum run` is collecting every event, whatever the verbose setting says.
pub(crate) const COLLECTED: u32 = 1 << 5;
const SET_BY_CALL: u32 = 1 << 6;
const UNREAD: u32 = 1 << 7;

const LEVELS: [u32; 3] = [0, CALLS | ERRORS, CALLS | ERRORS | CREATION];

/// Levels and oneDNN's words. The first name of a value is the one shown.
const WORDS: [(&str, u32); 14] = [
    ("0", LEVELS[0]),
    ("1", LEVELS[1]),
    ("2", LEVELS[2]),
    ("all", ALL),
    ("profile_exec", CALLS),
    ("profile_create", CREATION),
    ("check", ERRORS),
    ("dispatch", DISPATCH),
    ("nested", NESTED),
    ("profile", CALLS | CREATION),
    ("error", ERRORS),
    ("warn", ERRORS),
    ("none", 0),
    ("-1", ALL),
];

static FLAGS: AtomicU32 = AtomicU32::new(UNREAD);

static FROM_ENVIRONMENT: Lazy<Sourced<u32>> =
    Lazy::new(|| env::prefixed("VERBOSE", parse).unwrap_or(Sourced::by_default(0)));

/// Words apply from left to right, and `none` cancels those before it.
fn parse(text: &str) -> std::result::Result<u32, String> {
    text.split(',').try_fold(0, |flags, word| match env::one_of(&WORDS, word.trim())? {
        0 => Ok(0),
        more => Ok(flags | more),
    })
}

fn collected() -> u32 {
    if output::COLLECTOR.is_some() { COLLECTED } else { 0 }
}

/// Whether any sink wants `event`. When none does, this is one relaxed load.
#[inline]
pub(crate) fn wanted(event: u32) -> bool {
    asked_for(event | COLLECTED)
}

/// Whether any of these flags is set.
#[inline]
pub(crate) fn asked_for(any: u32) -> bool {
    FLAGS.load(Relaxed) & (any | UNREAD) != 0 && flags() & any != 0
}

#[cold]
pub(crate) fn flags() -> u32 {
    if FLAGS.load(Relaxed) == UNREAD {
        // Losing this race to `set_verbose` is right: a call beats the environment.
        let _ =
            FLAGS.compare_exchange(UNREAD, FROM_ENVIRONMENT.value | collected(), Relaxed, Relaxed);
    }
    FLAGS.load(Relaxed)
}

/// Sets what is logged: 0 nothing, 1 executions and rejected calls, 2 also kernel creation.
///
/// # Errors
/// `InvalidArguments` for any other level.
pub fn set_verbose(level: i32) -> Result<()> {
    let Some(events) = usize::try_from(level).ok().and_then(|level| LEVELS.get(level)) else {
        let message = format!("verbose level is {level}, but must be 0, 1 or 2");
        return Err(Error::invalid_arguments(message));
    };
    FLAGS.store(events | SET_BY_CALL | collected(), Relaxed);
    Ok(())
}

fn show(events: u32) -> String {
    if let Some((name, _)) = WORDS.iter().find(|(_, value)| *value == events) {
        return (*name).to_owned();
    }
    let singles =
        [CALLS, CREATION, ERRORS, DISPATCH, NESTED].into_iter().filter(|flag| events & flag != 0);
    singles.map(show).collect::<Vec<_>>().join(",")
}

pub(super) fn describe() -> Sourced<String> {
    let current = match flags() {
        flags if flags & SET_BY_CALL != 0 => Sourced::by_call(flags & EVENTS),
        _ => FROM_ENVIRONMENT.clone(),
    };
    current.show(|&events| show(events))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_set_of_events_is_shown_as_it_would_be_spelled() {
        for events in 0..=EVENTS {
            assert_eq!(parse(&show(events)), Ok(events));
        }
    }

    #[test]
    fn words_apply_from_left_to_right() {
        assert_eq!(parse("all, none, dispatch"), Ok(DISPATCH));
        assert_eq!(parse("profile_exec,check"), parse("1"));
        assert!(parse("1,true").unwrap_err().contains("profile_exec"));
    }
}
