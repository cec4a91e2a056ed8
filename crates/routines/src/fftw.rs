//! FFTW's transforms. Only the call that makes a plan has the shape, so it is kept for the others.

use crate::captured::{ABSENT, GRID, HEADER_WORDS};
use crate::{Args, Cost, Element, Interface, Passed, Signature, Value, Words};

pub(crate) const WORDS: usize = 10;

/// What a plan computes, as the words of a record. All zeros is a plan that was not seen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Transform([u64; WORDS]);

const KIND: usize = 0;
const RANK: usize = 1;
/// Three lengths, from the innermost outwards.
const LENGTHS: usize = 2;
const POINTS: usize = 5;
const BATCH: usize = 6;
const INVERSE: usize = 7;
const IN_PLACE: usize = 8;
const FLAGS: usize = 9;

/// The first word of a transform is one more than its place here.
const KINDS: [&str; 4] = ["r2c", "c2r", "r2r", "c2c"];

/// What a call does with a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Plan,
    Execute,
    Destroy,
}

impl Signature {
    /// Its role, if it is one of FFTW's.
    pub fn fftw_role(&self) -> Option<Role> {
        (self.routine.interface == Interface::Fftw).then(|| match self.routine.stem {
            "_destroy_plan" => Role::Destroy,
            family if family.starts_with("_plan") => Role::Plan,
            _ => Role::Execute,
        })
    }

    unsafe fn fftw_word(&self, passed: &Passed, name: &str) -> Option<u64> {
        // SAFETY: passed on.
        self.word_of("", name).map(|at| unsafe { passed.word(at) })
    }

    /// The plan that is executed or destroyed.
    ///
    /// # Safety
    /// The call must have this signature.
    pub unsafe fn plan(&self, passed: &Passed) -> u64 {
        // SAFETY: passed on. Fortran passes the plan's address.
        unsafe {
            match self.fftw_word(passed, "plan_address") {
                Some(address) => (address as *const u64).as_ref().copied().unwrap_or(0),
                None => passed.word(0),
            }
        }
    }

    /// The transform that a planning call asks for.
    ///
    /// # Safety
    /// The call must have this signature.
    pub unsafe fn planned(&self, passed: &Passed) -> Transform {
        // SAFETY: passed on.
        let word = |name| unsafe { self.fftw_word(passed, name) };
        let int = |name| word(name).map(|word| (word as i32).max(0) as u64);
        let wide = self.routine.stem.contains("guru64");
        // SAFETY: passed on. A guru dimension is three integers, the first of which is its length.
        let length = |array: u64, index: u64, step: u64| unsafe {
            match (array, (index * step) as usize) {
                (0, _) => 0,
                (_, at) if wide => (*(array as *const i64).add(at)).max(0) as u64,
                (_, at) => (*(array as *const i32).add(at)).max(0) as u64,
            }
        };
        let listed = ["n0", "n1", "n2"].map(int);
        // The largest rank is FFTW's mark for a transform of nothing.
        let rank_of = |name| int(name).map(|rank| if rank == i32::MAX as u64 { 0 } else { rank });
        let rank = rank_of("rank").unwrap_or(listed.iter().flatten().count() as u64);
        let mut words = [0u64; WORDS];
        words[POINTS] = 1;
        for (inwards, index) in (0..rank).rev().enumerate() {
            let length = match (word("n"), word("dims")) {
                (Some(lengths), _) => length(lengths, index, 1),
                (_, Some(dimensions)) => length(dimensions, index, 3),
                _ => listed[index as usize].unwrap_or(0),
            };
            words[POINTS] = words[POINTS].saturating_mul(length);
            if inwards < 3 {
                words[LENGTHS + inwards] = length;
            }
        }
        let loops = (0..rank_of("howmany_rank").unwrap_or(0))
            .map(|index| length(word("howmany_dims").unwrap_or(0), index, 3));
        words[BATCH] = loops.fold(int("howmany").unwrap_or(1), u64::saturating_mul);
        let kind = KINDS.iter().position(|kind| self.routine.stem.contains(kind)).unwrap_or(3);
        (words[KIND], words[RANK]) = (kind as u64 + 1, rank);
        words[INVERSE] = (KINDS[kind] == "c2r" || int("sign") == Some(1)).into();
        words[IN_PLACE] = (word("in") == word("out")).into();
        words[FLAGS] = word("flags").map_or(0, |flags| (flags as u32).into());
        Transform(words)
    }
}

impl Transform {
    /// Makes it a call's arguments.
    pub fn store(&self, words: &mut Words) {
        (words[ABSENT], words[GRID]) = (0, 0);
        words[HEADER_WORDS..][..WORDS].copy_from_slice(&self.0);
    }
}

fn kind(words: &[u64]) -> Option<&'static str> {
    KINDS.get((words[KIND] as usize).checked_sub(1)?).copied()
}

/// The names are those of vitrum's own transforms.
pub(crate) fn for_each<'a>(args: &Args<'a>, mut visit: impl FnMut(&'a str, Value)) {
    let words = &args.words[HEADER_WORDS..];
    let Some(kind) = kind(words) else { return };
    let int = |at: usize| Value::Int(words[at] as i64);
    visit("kind", Value::Text(kind));
    for (at, name) in ["n", "m", "k"].into_iter().enumerate().take(words[RANK] as usize) {
        visit(name, int(LENGTHS + at));
    }
    if words[RANK] > 3 {
        visit("dimensions", int(RANK));
        visit("points", int(POINTS));
    }
    visit("batch", int(BATCH));
    if kind != "r2r" {
        visit("direction", Value::Text(if words[INVERSE] == 1 { "inverse" } else { "forward" }));
    }
    visit("placement", Value::Text(if words[IN_PLACE] == 1 { "in" } else { "out" }));
    visit("flags", int(FLAGS));
}

pub(crate) fn cost(args: &Args) -> Cost {
    let words = &args.words[HEADER_WORDS..];
    let (Some(kind), Some(Role::Execute)) = (kind(words), args.signature.fftw_role()) else {
        return Cost::default();
    };
    let signal = Element { is_complex: kind == "c2c", ..args.signature.routine.element() };
    let cost = Cost::of_transform(signal, words[POINTS], words[LENGTHS], words[BATCH]);
    if kind != "r2r" {
        return cost;
    }
    // Its output is as real, and as long, as its input.
    let factors = [words[POINTS].max(1), words[BATCH], signal.real_bytes as u64];
    Cost { bytes: factors.into_iter().try_fold(2, u64::checked_mul), ..cost }
}
