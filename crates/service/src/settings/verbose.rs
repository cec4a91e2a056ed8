//! Which events are logged.
//!
//! They are kept as flags, since a level means different things to different libraries.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::filter::Filter;
use super::gpu_timing::{GpuTiming, set_gpu_timing};
use super::{Source, Sourced, env};
use crate::process::Lazy;
use crate::{Result, require};

pub(crate) const CALLS: u32 = 1;
pub(crate) const CREATION: u32 = 1 << 1;
pub(crate) const ERRORS: u32 = 1 << 2;
pub(crate) const DISPATCH: u32 = 1 << 3;
/// Calls that the library makes inside another. `all` leaves them out, so that times add up.
pub(crate) const NESTED: u32 = 1 << 4;
const ALL: u32 = CALLS | CREATION | ERRORS | DISPATCH;
const EVENTS: u32 = ALL | NESTED;
/// The command is collecting every event, whatever the verbose setting says.
pub(crate) const COLLECTED: u32 = 1 << 5;
const SET_BY_CALL: u32 = 1 << 6;
const UNREAD: u32 = 1 << 7;
/// The log was turned on by another library's variable or call.
pub(crate) const LIKE_ONEDNN: u32 = 1 << 8;
pub(crate) const LIKE_MKL: u32 = 1 << 9;

const LEVELS: [u32; 3] = [0, CALLS | ERRORS, CALLS | ERRORS | CREATION];

/// Levels and oneDNN's words. The first name of a value is the one shown.
const WORDS: [(&str, u32); 15] = [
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
    ("profile_externals", CALLS),
];

static FLAGS: AtomicU32 = AtomicU32::new(UNREAD);

#[derive(Clone, Debug, Default)]
struct Wishes {
    flags: u32,
    filter: Option<Filter>,
    /// The words that were skipped, each with what was expected in its place.
    skipped: Vec<(String, String)>,
}

static FROM_ENVIRONMENT: Lazy<Sourced<Wishes>> = Lazy::new(|| {
    let foreign = |mut read: Sourced<Wishes>| {
        let is_ours = |name: &str| name.to_ascii_uppercase().starts_with("VITRUM_");
        match (&read.source, &read.value.skipped[..]) {
            (Source::Variable(name), skipped) if is_ours(name) => warn_of(name, skipped),
            _ => read.value.flags |= LIKE_ONEDNN,
        }
        read
    };
    let like_mkl = |_| Wishes { flags: LEVELS[1] | LIKE_MKL, ..Wishes::default() };
    match env::prefixed_verbatim("VERBOSE", parse).map(foreign) {
        // Silencing oneDNN says nothing about oneMKL's switch.
        Some(read) if read.value.flags != LIKE_ONEDNN => read,
        other => (mkl_variable().map(|mode| mode.map(like_mkl)).or(other))
            .unwrap_or(Sourced::by_default(Wishes::default())),
    }
});

/// `MKL_VERBOSE`, if it turns the log on.
pub(super) fn mkl_variable() -> Option<Sourced<u32>> {
    env::exact("MKL_VERBOSE", |text| {
        let mode = text.to_str().and_then(|text| text.parse().ok());
        mode.filter(|mode| (1..=2).contains(mode)).ok_or_else(String::new)
    })
}

fn warn_of(variable: &str, skipped: &[(String, String)]) {
    if let [(_, expected), ..] = skipped {
        let words: Vec<_> = skipped.iter().map(|(word, _)| format!("{word:?}")).collect();
        let words = words.join(", ");
        crate::log::warn(format_args!("ignoring {words} in {variable}: expected {expected}"));
    }
}

/// Words apply from left to right, and `none` cancels those before it. A bad word is skipped, as in
/// oneDNN, so only a list with no good one is an error.
fn parse(text: &str) -> std::result::Result<Wishes, String> {
    let (mut wishes, mut has_good_word) = (Wishes::default(), false);
    for typed in text.split(',').map(str::trim).filter(|typed| !typed.is_empty()) {
        match wishes.apply(typed) {
            Ok(()) => has_good_word = true,
            Err(expected) => wishes.skipped.push((typed.to_owned(), expected)),
        }
    }
    match wishes.skipped.first() {
        Some((_, expected)) if !has_good_word => Err(expected.clone()),
        _ => Ok(wishes),
    }
}

impl Wishes {
    fn apply(&mut self, typed: &str) -> std::result::Result<(), String> {
        let word = &typed.to_ascii_lowercase();
        match word.split_once('=') {
            Some((key @ "filter", _)) => self.filter = Some(Filter::new(&typed[key.len() + 1..])?),
            // What oneDNN tells under this word, vitrum tells with each creation.
            Some(("debuginfo", _)) => self.flags |= CREATION,
            _ => match env::one_of(&WORDS, word).map_err(|it| it + ", filter=PATTERN")? {
                0 => self.flags = 0,
                more => self.flags |= more,
            },
        }
        Ok(())
    }
}

/// Whether events about `name` get past the variable's filter, which no call lifts.
pub(crate) fn passes_filter(name: &str) -> bool {
    FROM_ENVIRONMENT.value.filter.as_ref().is_none_or(|filter| filter.passes(name))
}

fn collected() -> u32 {
    if crate::log::tap::connect() { COLLECTED } else { 0 }
}

/// Whether any sink wants `event`. When none does, this is one relaxed load.
#[inline]
pub(crate) fn wanted(event: u32) -> bool {
    asked_for(event | COLLECTED)
}

/// The same, but true as long as the settings are unread, which this leaves them.
#[inline]
pub(crate) fn may_be_wanted(event: u32) -> bool {
    FLAGS.load(Relaxed) & (event | COLLECTED | UNREAD) != 0
}

/// Whether any of these flags is set.
#[inline]
pub(crate) fn asked_for(any: u32) -> bool {
    some_of(any) != 0
}

/// Those of these flags that are set.
#[inline(always)]
pub(crate) fn some_of(these: u32) -> u32 {
    match FLAGS.load(Relaxed) & (these | UNREAD) {
        UNREAD => flags() & these,
        set => set,
    }
}

/// The same, with one more bit as long as the settings are unread, which this leaves them.
#[inline(always)]
pub(crate) fn some_of_or_unread(these: u32) -> u32 {
    FLAGS.load(Relaxed) & (these | UNREAD)
}

/// For a tap that turns up after the settings were read.
pub(crate) fn start_collecting() {
    if flags() & COLLECTED == 0 {
        FLAGS.fetch_or(COLLECTED, Relaxed);
    }
}

#[cold]
pub(crate) fn flags() -> u32 {
    if FLAGS.load(Relaxed) == UNREAD {
        // Losing this race to `set_verbose` is right: a call beats the environment.
        let flags = FROM_ENVIRONMENT.value.flags | collected();
        let _ = FLAGS.compare_exchange(UNREAD, flags, Relaxed, Relaxed);
    }
    FLAGS.load(Relaxed)
}

/// Sets what is logged: 0 nothing, 1 executions and rejected calls, 2 also kernel creation.
///
/// # Errors
/// `InvalidArguments` for any other level.
pub fn set_verbose(level: i32) -> Result<()> {
    set_level(level, 0)
}

/// As [`set_verbose`], and the default format becomes oneDNN's.
///
/// # Errors
/// `InvalidArguments` unless the level is 0, 1 or 2.
pub fn onednn_verbose(level: i32) -> Result<()> {
    set_level(level, LIKE_ONEDNN)
}

/// oneMKL's switch, which makes its format the default: 0 is off, and 1 and 2 log calls. On a GPU,
/// 1 does not time them and 2 waits for each. Gives back the new mode.
///
/// # Errors
/// `InvalidArguments` for any other mode.
pub fn mkl_verbose(mode: i32) -> Result<i32> {
    set_level(if mode == 2 { 1 } else { mode }, LIKE_MKL)?;
    if mode != 0 {
        set_gpu_timing(GpuTiming::of_mkl_mode(mode as u32));
    }
    Ok(mode)
}

fn set_level(level: i32, likeness: u32) -> Result<()> {
    require!((0..=2).contains(&level), "verbose level is {level}, but must be 0, 1 or 2");
    FLAGS.store(LEVELS[level as usize] | likeness | SET_BY_CALL | collected(), Relaxed);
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
        flags => FROM_ENVIRONMENT.clone().map(|_| flags & EVENTS),
    };
    current.map(|events| match &FROM_ENVIRONMENT.value.filter {
        Some(filter) => format!("{},filter={}", show(events), filter.pattern()),
        None => show(events),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> std::result::Result<u32, String> {
        super::parse(text).map(|wishes| wishes.flags)
    }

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
    }

    #[test]
    fn bad_words_are_skipped() {
        for text in ["profile_exec,", "nonsense,profile_exec,3", ",,profile_exec,filter=("] {
            assert_eq!(parse(text), Ok(CALLS), "{text}");
        }
        assert!(parse("true,").unwrap_err().contains("profile_exec"));
    }
}
