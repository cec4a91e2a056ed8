//! FFTW's transforms. Only the call that makes a plan has the shape, so it is kept for the others.

use crate::captured::{ABSENT, GRID, HEADER_WORDS};
use crate::transform::{Axis, Step};
use crate::{Args, Cost, Element, Interface, Passed, Signature, Value, Words};

pub(crate) const WORDS: usize = 11;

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
/// Zero if the routine's name tells the precision.
const REAL_BYTES: usize = 10;

/// Only axes of length 1 could make a rank higher.
const MAX_RANK: i64 = 64;

/// The first word of a transform is one more than its place here.
const KINDS: [&str; 4] = ["r2c", "c2r", "r2r", "c2c"];

/// What a call does with a plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Role {
    Plan,
    Execute,
    Destroy,
    /// Makes, changes or frees one of oneMKL's descriptors.
    Configure,
}

impl Signature {
    /// Its role, if it is one of FFTW's.
    pub fn fftw_role(&self) -> Option<Role> {
        (self.routine.interface == Interface::Fftw).then(|| match self.routine.stem {
            "_destroy_plan" => Role::Destroy,
            family if self.routine.is_dfti() && !family.starts_with("DftiCompute") => {
                Role::Configure
            }
            family if family.starts_with("_plan") => Role::Plan,
            _ => Role::Execute,
        })
    }

    /// Whether it does the inverse of its plan's transform.
    #[inline]
    pub fn is_backward(&self) -> bool {
        self.routine.stem == "DftiComputeBackward"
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

    /// The addresses of the input and the output, if the call has them.
    ///
    /// # Safety
    /// The call must have this signature.
    pub unsafe fn arrays(&self, passed: &Passed) -> Option<[usize; 2]> {
        // SAFETY: passed on.
        let [input, output] = ["in", "out"].map(|name| unsafe { self.fftw_word(passed, name) });
        Some([input? as usize, output? as usize])
    }

    /// The letter of the signal's type and the axes, unless vitrum has no such transform.
    ///
    /// # Safety
    /// The call must have this signature, and FFTW must have made its plan.
    pub unsafe fn planned_axes(&self, passed: &Passed) -> Option<(u8, Vec<Axis>)> {
        let stem = self.routine.stem;
        // SAFETY: passed on.
        let word = |name: &str| unsafe { self.fftw_word(passed, name) };
        let int = |name: &str| word(name).map(|word| i64::from(word as i32));
        // SAFETY: FFTW has read the same elements.
        let element = |name, index: usize| unsafe {
            let array = word(name).filter(|&it| it != 0)?;
            Some(match stem.contains("guru64") && name != "kinds" {
                true => *(array as *const i64).add(index),
                false => (*(array as *const i32).add(index)).into(),
            })
        };
        let kind = KINDS.into_iter().find(|kind| stem.contains(kind)).unwrap_or("c2c");
        let letter = match (self.routine.letter, kind) {
            _ if stem.contains("split") => None,
            (b's', "c2c") => Some(b'c'),
            (b'd', "c2c") => Some(b'z'),
            (letter, _) => Some(letter).filter(|&it| it != b'l'),
        }?;
        let step = |index: usize| match kind {
            // FFTW numbers its kinds in the order of types 1, 3, 2 and 4.
            "r2r" => match element("kinds", index).or_else(|| int(&format!("kind{index}")))? {
                kind @ 3..=6 => Some(Step::Cosine([1, 3, 2, 4][kind as usize - 3])),
                kind @ 7..=10 => Some(Step::Sine([1, 3, 2, 4][kind as usize - 7])),
                _ => None,
            },
            "c2c" => Some(if int("sign") == Some(-1) { Step::Forward } else { Step::Inverse }),
            _ => Some(if kind == "r2c" { Step::Forward } else { Step::Inverse }),
        };
        let rank_of =
            |name| int(name).map(|rank| (0..=MAX_RANK).contains(&rank).then_some(rank as usize));
        let listed: Vec<_> = ["n0", "n1", "n2"].into_iter().filter_map(int).collect();
        let rank = rank_of("rank").unwrap_or(Some(listed.len()))?;
        if let Some(loops) = rank_of("howmany_rank") {
            let axis = |name, index: usize, step| {
                let [length, input, output] = [0, 1, 2].map(|part| element(name, 3 * index + part));
                Some(Axis::new(length?, [input?, output?], step))
            };
            let loops = (0..loops?).map(|index| axis("howmany_dims", index, Step::Loop));
            let dimensions = (0..rank).map(|index| axis("dims", index, step(index)?));
            return Some((letter, loops.chain(dimensions).collect::<Option<_>>()?));
        }
        let (mut axes, mut strides) =
            (Vec::new(), ["istride", "ostride"].map(|it| int(it).unwrap_or(1)));
        for index in (0..rank).rev() {
            let length = element("n", index).or_else(|| listed.get(index).copied())?;
            axes.push(Axis::new(length, strides, step(index)?));
            for (stride, (embed, if_spectrum)) in
                strides.iter_mut().zip([("inembed", "c2r"), ("onembed", "r2c")])
            {
                let stored = match kind {
                    _ if index + 1 < rank => length,
                    _ if kind == if_spectrum => length / 2 + 1,
                    // In place, a real row is as long as its spectrum's.
                    "r2c" | "c2r" if word("in") == word("out") => 2 * (length / 2 + 1),
                    _ => length,
                };
                *stride = stride.saturating_mul(element(embed, index).unwrap_or(stored));
            }
        }
        let distances = ["idist", "odist"].map(|it| int(it).unwrap_or(0));
        axes.push(Axis::new(int("howmany").unwrap_or(1), distances, Step::Loop));
        axes.reverse();
        Some((letter, axes))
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
    /// That of a descriptor, which serves both directions.
    pub fn of_axes(signal: Element, axes: &[Axis], in_place: bool) -> Self {
        let mut words = [0; WORDS];
        (words[KIND], words[POINTS], words[BATCH]) = (if signal.is_complex { 4 } else { 1 }, 1, 1);
        (words[IN_PLACE], words[REAL_BYTES]) = (in_place.into(), signal.real_bytes as u64);
        for axis in axes.iter().rev() {
            let product = if axis.is_loop() { BATCH } else { POINTS };
            words[product] = words[product].saturating_mul(axis.length as u64);
            if !axis.is_loop() && words[RANK] < 3 {
                words[LENGTHS + words[RANK] as usize] = axis.length as u64;
            }
            words[RANK] += u64::from(!axis.is_loop());
        }
        Self(words)
    }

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
    let (is_backward, is_dfti) = (args.signature.is_backward(), args.signature.routine.is_dfti());
    let kind = if is_backward && kind == "r2c" { "c2r" } else { kind };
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
        visit(
            "direction",
            Value::Text(if words[INVERSE] == 1 || is_backward { "inverse" } else { "forward" }),
        );
    }
    visit("placement", Value::Text(if words[IN_PLACE] == 1 { "in" } else { "out" }));
    match is_dfti {
        true => visit("type", Value::Text(if words[REAL_BYTES] == 4 { "f32" } else { "f64" })),
        false => visit("flags", int(FLAGS)),
    }
}

pub(crate) fn cost(args: &Args) -> Cost {
    let words = &args.words[HEADER_WORDS..];
    let (Some(kind), Some(Role::Execute)) = (kind(words), args.signature.fftw_role()) else {
        return Cost::default();
    };
    let real_bytes = Some(words[REAL_BYTES] as usize).filter(|&it| it != 0);
    let real_bytes = real_bytes.unwrap_or(args.signature.routine.element().real_bytes);
    let signal = Element { is_complex: kind == "c2c", real_bytes };
    let cost = Cost::of_transform(signal, words[POINTS], words[LENGTHS], words[BATCH]);
    if kind != "r2r" {
        return cost;
    }
    // Its output is as real, and as long, as its input.
    let factors = [words[POINTS].max(1), words[BATCH], signal.real_bytes as u64];
    Cost { bytes: factors.into_iter().try_fold(2, u64::checked_mul), ..cost }
}
