//! Comes between a program and its math libraries, without defining any routine's name.
//!
//! When a library is loaded, each routine in its symbol table is pointed at a stub of its own. The
//! loader goes on choosing definitions by its usual rules, for `dlsym` too, and a stub knows which
//! was chosen. So a name that no library has stays missing, and two libraries never mix. The slots
//! that the loader has already filled are rewritten to match.
//!
//! `LD_AUDIT` offers the same, but misses `-fno-plt`, and breaks ThreadSanitizer and libraries with
//! much static thread-local storage.

mod hash;
mod names;
mod protection;
mod stubs;

use std::ffi::CStr;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use names::Name;
pub use stubs::{Library, Stub, behind_stub};
use vitrum_routines::unseen;
use vitrum_service::log;

use crate::discreet::{keep, unnoticed};
use crate::loader::Object;
use crate::loader::dynamic::{Dynamic, Function};
use crate::loader::objects::{self, Loaded};
use crate::python::startup;
use crate::recording;
use crate::thunk::STUBS;

/// Changes when code may have come to the addresses of other code that was unloaded.
pub static EPOCH: AtomicU64 = AtomicU64::new(0);

struct Redirected {
    /// How many objects had ever been loaded at the last look.
    loadings: u64,
    /// In the order of their stubs.
    libraries: Vec<&'static Library>,
}

static REDIRECTED: Mutex<Redirected> =
    Mutex::new(Redirected { loadings: 0, libraries: Vec::new() });

#[used]
#[unsafe(link_section = ".init_array")]
static AT_START: extern "C" fn() = {
    extern "C" fn start() {
        unnoticed(|| crate::run::RUN.rank);
        // A program that is profiled with gprof has a `__gmon_start__` of its own.
        on_load((start as *const ()).addr());
    }
    start
};

/// Runs as `__gmon_start__`, which the C library's start files call from every object, after it is
/// relocated and before its constructors. Wrapping `dlopen` would be too late for those, and would
/// change whose search path it uses.
pub extern "C" fn on_load(caller: usize) {
    unnoticed(|| {
        // The loader's lock keeps threads apart. This one is busy only after an ill-timed `fork`.
        let mut redirected = REDIRECTED.try_lock().ok()?;
        // SAFETY: the program has yet to start, or this thread is inside `dlopen`. Otherwise only the
        // objects from the start are looked at, as far as the caller.
        let all = unsafe { objects::loaded() };
        let (loadings, unloadings) = all.first()?.history();
        let is_new = |index: usize| (all.len() - index) as u64 <= loadings - redirected.loadings;
        // While an old object starts, another thread's new ones may be only half relocated.
        all.iter().position(|it| it.contains(caller)).filter(|&index| is_new(index))?;
        let first_new = (0..all.len()).find(|&index| is_new(index))?;
        redirected.loadings = loadings;
        if EPOCH.swap(unloadings, Relaxed) != unloadings {
            redirected.libraries.retain(|library| all.iter().any(|it| holds(it, library)));
        }
        // The executable's calls of its own routines do not go through the loader.
        let libraries = all.iter().skip(first_new.max(1));
        let mut stubs: Vec<_> = libraries.flat_map(|it| redirected.add(it)).flatten().collect();
        if !stubs.is_empty() {
            stubs.sort_unstable_by_key(|&number| Stub::numbered(number).target());
            all[first_new..].iter().for_each(|object| _ = rewrite_slots(object, &stubs));
        }
        drop(redirected);
        all[first_new..].iter().for_each(|object| _ = replace_imports(object));
        all[first_new..]
            .iter()
            .map(Loaded::object)
            .filter(is_unseen)
            .for_each(|it| recording::mention(&it));
        Some(())
    });
}

/// Functions for an object to call in place of those that it imports by these names. The last is put in only
/// if some other has been, so it may rely on those.
pub type Replacements = Vec<(&'static CStr, *const ())>;

fn replace_imports(object: &Loaded) -> Option<()> {
    let described = object.object();
    let replacements = startup::replacements(&described);
    #[cfg(target_arch = "x86_64")]
    let replacements = replacements.or_else(|| crate::pytorch::replacements(&described));
    let replacements = replacements?;
    let (dynamic, mut changes) = (Dynamic::of(object)?, [Vec::new(), Vec::new()]);
    for (slot, index) in dynamic.slots() {
        let name = dynamic.name(index);
        if let Some(at) = replacements.iter().position(|it| it.0 == name) {
            let is_last = at > 0 && at + 1 == replacements.len();
            changes[usize::from(is_last)].push((slot, replacements[at].1.expose_provenance()));
        }
    }
    // SAFETY: each function stands in for the one that its slot had.
    changes.into_iter().all(|it| unsafe { protection::overwrite(object, it) }).then_some(())
}

fn is_unseen(object: &Object) -> bool {
    str::from_utf8(object.file_name()).ok().and_then(unseen::math_in).is_some()
}

/// The routines that an object defines.
fn routines(object: &Loaded) -> Vec<(Name, Function)> {
    let (mut found, Some(dynamic)) = (Vec::new(), Dynamic::of(object)) else { return Vec::new() };
    dynamic.for_each_symbol(|index, hash| {
        let hash = hash.unwrap_or_else(|| hash::of(dynamic.name(index).to_bytes()));
        let name = Name::find(hash, || dynamic.name(index));
        found.extend(name.and_then(|name| Some((name, dynamic.function(index)?))));
    });
    found.sort_unstable_by_key(|(name, _)| name.symbol);
    let symbols: Vec<_> = found.iter().map(|(name, _)| name.symbol).collect();
    found.retain(|(name, _)| symbols.binary_search(&name.vouched_by).is_ok());
    found
}

/// Whether `object` is that library still, and not one that has since been loaded in its place.
fn holds(object: &Loaded, library: &Library) -> bool {
    object.lies_as(&library.object)
        && routines(object).iter().any(|(_, function)| Stub::at(function.address).is_some())
}

impl Redirected {
    /// Gives stubs to an object's routines, and returns their numbers.
    fn add(&mut self, object: &Loaded) -> Option<std::ops::Range<usize>> {
        let routines = routines(object);
        let is_known = self.libraries.iter().any(|known| object.lies_as(&known.object));
        (!routines.is_empty() && !is_known).then_some(())?;
        let Some((place, first)) = self.find_room(routines.len()) else {
            let path = object.object().path;
            log::warn(format_args!("too many math libraries are loaded to see {path:?} too"));
            return None;
        };
        let numbers = first..first + routines.len();
        let findings = Default::default();
        let library = keep(Library { object: object.object(), numbers: numbers.clone(), findings });
        let values = numbers.clone().zip(routines).map(|(number, (name, function))| {
            Stub::numbered(number).assign(library, name.symbol.into(), function.address);
            (function.value, Stub::address_of(number).wrapping_sub(object.bias()))
        });
        // SAFETY: each stub is ready, and leads to the function that its symbol had.
        let is_redirected = unsafe { protection::overwrite(object, values.collect()) };
        is_redirected.then(|| self.libraries.insert(place, library)).map(|()| numbers)
    }

    /// The first gap with this many free stubs: its place among the libraries, and its first number.
    fn find_room(&self, count: usize) -> Option<(usize, usize)> {
        let starts = [0].into_iter().chain(self.libraries.iter().map(|it| it.numbers.end));
        let ends = self.libraries.iter().map(|it| it.numbers.start).chain([STUBS]);
        let gap = starts.zip(ends).enumerate().find(|(_, (start, end))| end - start >= count);
        gap.map(|(place, (start, _))| (place, start))
    }
}

/// Redirects what the loader bound before the symbols changed. `stubs` is sorted by target.
fn rewrite_slots(object: &Loaded, stubs: &[usize]) -> Option<()> {
    let dynamic = Dynamic::of(object)?;
    let target = |number: &usize| Stub::numbered(*number).target();
    let bound = target(stubs.first()?)..=target(stubs.last()?);
    let changes = dynamic.slots().filter_map(|(slot, index)| {
        // SAFETY: the loader has written this word.
        let address = Some(unsafe { *(slot as *const usize) }).filter(|it| bound.contains(it))?;
        let later = &stubs[stubs.partition_point(|number| target(number) < address)..];
        let mut aliases = later.iter().take_while(|number| target(number) == address).peekable();
        aliases.peek()?;
        let text = dynamic.name(index);
        let symbol = u32::from(Name::find(hash::of(text.to_bytes()), || text)?.symbol);
        let number = aliases.find(|&&number| Stub::numbered(number).symbol() == symbol)?;
        Some((slot, Stub::address_of(*number)))
    });
    // SAFETY: each stub leads to the function that its slot had.
    unsafe { protection::overwrite(object, changes.collect()) };
    Some(())
}
