//! Finds the line of Python behind a call.
//!
//! A thread's frames cannot change while it is inside a call, and they keep their code alive. So
//! they are read without the GIL, by the offsets in `layout`. `frames` does all the reading.
//!
//! Each call walks out to the first frame that is the user's, and makes a [`Stamp`] of the way
//! there. Only a new stamp is worked out into a [`Location`].

mod frames;
mod layout;
mod line_table;
mod owners;
pub mod startup;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use frames::Frame;
use layout::LAYOUTS;
pub use layout::{Interpreter, look_for_interpreter};
use owners::Owner;
pub use owners::Owners;
use vitrum_routines::{factor, mix};

/// Stands for the user's instruction and the library code between it and a call. It is zero for a
/// call that has no frame of Python.
pub type Stamp = u64;

/// A program that compiles code in a loop must not fill the memory.
pub const MAX_REMEMBERED: usize = 1 << 14;

/// A map whose keys are hashes already.
pub type ByStamp<T> = HashMap<Stamp, T, BuildHasherDefault<Unchanged>>;

#[derive(Default)]
pub struct Unchanged(u64);

impl Hasher for Unchanged {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| mix(hash, byte.into()));
    }

    #[inline(always)]
    fn write_u64(&mut self, hash: u64) {
        self.0 = hash;
    }

    #[inline(always)]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// Where in a Python program a call comes from. Text that is empty is not known.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    pub file: String,
    pub line: u32,
    pub function: String,
    /// The file and the name of the package's function that the user's line has called.
    pub library_file: String,
    pub library_function: String,
}

/// The stamp of this thread's call, unless some code on the way is new. This allocates nothing.
#[inline(always)]
pub fn known_stamp(owners: &Owners) -> Option<Stamp> {
    /// Each version has a copy of the walk, in which the offsets are constants.
    fn by_layout<const INDEX: usize>(
        python: &'static Interpreter,
        owners: &Owners,
    ) -> Option<Stamp> {
        // SAFETY: the interpreter's index has chosen this function.
        let frames = unsafe { python.frames_by(&LAYOUTS[INDEX], owners.is_main_thread) };
        stamp_with(frames, |_, code| owners.get(code))
    }
    const WALKS: [fn(&'static Interpreter, &Owners) -> Option<Stamp>; LAYOUTS.len()] = [
        by_layout::<0>,
        by_layout::<1>,
        by_layout::<2>,
        by_layout::<3>,
        by_layout::<4>,
        by_layout::<5>,
    ];
    Interpreter::get().map_or(Some(0), |python| WALKS.get(python.index)?(python, owners))
}

/// The stamp of this thread's call.
pub fn stamp(owners: &mut Owners) -> Stamp {
    let owner = |frame: Frame, code| {
        owners.get(code).or_else(|| Some(owners.insert(code, Owner::of(&frame.code.file()))))
    };
    Interpreter::get().and_then(|python| stamp_with(python.frames(), owner)).unwrap_or(0)
}

#[inline(always)]
fn stamp_with(
    frames: impl Iterator<Item = Frame>,
    mut owner: impl FnMut(Frame, u64) -> Option<Owner>,
) -> Option<Stamp> {
    let mut stamp = 0u64;
    for frame in frames {
        let code = frame.code.stamp();
        stamp = stamp.rotate_left(7) ^ code;
        let owner = owner(frame, code)?;
        if matches!(owner, Owner::Package | Owner::Python) {
            stamp = stamp.wrapping_add(frame.type_stamp());
            continue;
        }
        let contents = frame.code.contents_stamp(owner == Owner::UserString);
        let offset = frame.offset().map_or(u64::MAX, |it| it as u64);
        return Some(mix(stamp, contents.wrapping_add(offset.wrapping_mul(factor(102)))));
    }
    Some(stamp)
}

/// Whether a function is one that a user would call by name, and not a decorator's or a helper.
fn is_public(name: &str) -> bool {
    let last = name.rsplit('.').next().unwrap_or(name);
    let is_private = last.starts_with('_') && !last.ends_with("__");
    let is_wrapper =
        last.contains("wrap") || matches!(last, "inner" | "decorate_context" | "__ua_function__");
    !(is_private || is_wrapper || name.contains('<'))
}

/// Works out where this thread's call comes from.
#[cold]
pub fn locate() -> Location {
    let mut location = Location::default();
    for frame in Interpreter::get().into_iter().flat_map(Interpreter::frames) {
        let (file, name) = (frame.code.file(), frame.code.name());
        match Owner::of(&file) {
            Owner::Package if is_public(&name) => {
                let method = name.rsplit('.').next().unwrap_or(&name);
                let name = frame.class().map(|class| format!("{class}.{method}")).unwrap_or(name);
                (location.library_file, location.library_function) = (file, name);
            }
            Owner::Package | Owner::Python => {}
            owner => {
                if let Some(line) = frame.line() {
                    // The command reads the file from another folder.
                    let path = std::path::absolute(&file).ok().filter(|_| owner == Owner::User);
                    location.file = path.map_or(file, |it| it.to_string_lossy().into_owned());
                    (location.line, location.function) = (line, name);
                }
                break;
            }
        }
    }
    location
}

/// Whether this thread's call is one of many that a function of NumPy makes for a stack of matrices.
pub fn is_in_stack() -> bool {
    let innermost = Interpreter::get().and_then(|python| python.frames().next());
    let innermost = innermost.filter(|frame| frame.code.file().contains("/numpy/linalg/"));
    innermost.and_then(Frame::dimensions_of_first_argument).is_some_and(|it| it > 2)
}
