//! Works out the transforms that one of oneMKL's descriptors stands for.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_long, c_void};

use vitrum_routines::Element;
use vitrum_routines::fftw::Transform;
use vitrum_routines::transform::{Axis, Step};

use super::Spectrum;
use crate::binding::Binding;
use crate::recording::plans::Plan;
use crate::transforms::cache;

/// The numbers of mkl_dfti.h's parameters.
#[derive(Clone, Copy)]
enum Parameter {
    Domain = 0,
    Dimension = 1,
    Lengths = 2,
    Precision = 3,
    ForwardScale = 4,
    BackwardScale = 5,
    Transforms = 7,
    ComplexStorage = 8,
    ConjugateEvenStorage = 10,
    Placement = 11,
    InputStrides = 12,
    OutputStrides = 13,
    InputDistance = 14,
    OutputDistance = 15,
    Ordering = 18,
    Transpose = 19,
    PackedFormat = 21,
    ThreadLimit = 27,
    ForwardDistance = 58,
    BackwardDistance = 59,
    ForwardStrides = 60,
    BackwardStrides = 61,
}

const REAL: i64 = 33;
const SINGLE: i64 = 35;
const COMPLEX_COMPLEX: i64 = 39;
const IN_PLACE: i64 = 43;
const CCE_FORMAT: i64 = 57;
pub const MAX_RANK: usize = 7;

/// An offset and then a stride for each dimension, or a shorter value with zeros after it.
type List = [i64; MAX_RANK + 1];

pub type GetValue = unsafe extern "C" fn(*mut c_void, c_int, ...) -> c_long;

/// Where a committed descriptor's parameters come from.
pub enum Descriptor {
    Asked(u64, GetValue),
    /// What the program has set, by the parameter's number. The oneMKL in PyTorch cannot be asked.
    Noted(BTreeMap<c_int, List>),
}

impl Descriptor {
    /// A new one. Parameters whose defaults differ between versions stay unknown until they are set.
    pub fn created(is_single: bool, domain: i32, lengths: &[i64]) -> Option<Self> {
        use Parameter::*;
        let one = if is_single { 1f32.to_bits().into() } else { 1f64.to_bits() as i64 };
        let values = [
            (Domain, domain.into()),
            (Dimension, lengths.len() as i64),
            (Precision, SINGLE + i64::from(!is_single)),
            (ForwardScale, one),
            (BackwardScale, one),
            (Transforms, 1),
            (ComplexStorage, COMPLEX_COMPLEX),
            (Placement, IN_PLACE),
            (PackedFormat, CCE_FORMAT),
        ];
        let lists = values.into_iter().map(|(name, value)| Some((name as c_int, list(&[value])?)));
        Some(Self::Noted(
            lists.chain([Some((Lengths as c_int, list(lengths)?))]).collect::<Option<_>>()?,
        ))
    }

    /// Notes a call of `DftiSetValue`, whose value is in one of these.
    ///
    /// # Safety
    /// oneMKL has accepted the call.
    pub unsafe fn set(&mut self, name: c_int, word: u64, real: f64) -> Option<()> {
        use Parameter::*;
        let (rank, is_single) = (self.get(Dimension)? as usize, self.get(Precision)? == SINGLE);
        let is = |names: &[Parameter]| names.iter().any(|&it| it as c_int == name);
        let value = if is(&[InputStrides, OutputStrides, ForwardStrides, BackwardStrides]) {
            // SAFETY: passed on.
            list(unsafe { std::slice::from_raw_parts(word as *const i64, rank + 1) })
        } else if is(&[ForwardScale, BackwardScale]) {
            list(&[if is_single { (real as f32).to_bits().into() } else { real.to_bits() as i64 }])
        } else if is(&[
            Transforms,
            InputDistance,
            OutputDistance,
            ForwardDistance,
            BackwardDistance,
        ]) {
            list(&[word as i64])
        } else {
            list(&[(word as i32).into()]).filter(|_| !is(&[Lengths, Ordering, Transpose]))
        };
        let Self::Noted(values) = self else { return None };
        values.insert(name, value?);
        Some(())
    }

    fn list(&self, parameter: Parameter) -> Option<List> {
        match self {
            &Self::Asked(handle, get_value) => {
                let mut words = List::default();
                // SAFETY: the descriptor is committed, and no value is longer than this.
                let status = unsafe {
                    get_value(handle as *mut c_void, parameter as c_int, words.as_mut_ptr())
                };
                (status == 0).then_some(words)
            }
            Self::Noted(values) => values.get(&(parameter as c_int)).copied(),
        }
    }

    fn get(&self, parameter: Parameter) -> Option<i64> {
        Some(self.list(parameter)?[0])
    }

    /// The input's and the output's. Programs give them either for the two domains or for those two roles.
    fn sides(
        &self,
        step: Step,
        by_domain: [Parameter; 2],
        by_role: [Parameter; 2],
    ) -> (bool, [List; 2]) {
        let [mut domains, roles] =
            [by_domain, by_role].map(|both| both.map(|it| self.list(it).unwrap_or_default()));
        if step == Step::Inverse {
            domains.reverse();
        }
        if domains.as_flattened().iter().any(|&it| it != 0) {
            (false, domains)
        } else {
            (true, roles)
        }
    }

    /// The axes, and where the input and the output begin.
    fn axes(&self, signal: Element, step: Step, in_place: bool) -> Option<(Vec<Axis>, [i64; 2])> {
        use Parameter::*;
        let rank = usize::try_from(self.get(Dimension)?).ok().filter(|&it| it <= MAX_RANK)?;
        let lengths = self.list(Lengths)?;
        let [distances, strides] = [
            self.sides(step, [ForwardDistance, BackwardDistance], [InputDistance, OutputDistance]),
            self.sides(step, [ForwardStrides, BackwardStrides], [InputStrides, OutputStrides]),
        ]
        // In place, a complex transform has only the input's.
        .map(|(is_by_role, sides)| {
            if is_by_role && in_place && signal.is_complex { [sides[0]; 2] } else { sides }
        });
        let batch = Axis::new(self.get(Transforms)?, distances.map(|it| it[0]), Step::Loop);
        let dimensions =
            (0..rank).map(|at| Axis::new(lengths[at], strides.map(|it| it[at + 1]), step));
        Some(([batch].into_iter().chain(dimensions).collect(), strides.map(|it| it[0])))
    }

    pub fn plan(&self, binding: &Binding) -> Option<Plan> {
        use Parameter::*;
        let (is_real, is_single) = (self.get(Domain)? == REAL, self.get(Precision)? == SINGLE);
        let letter = [b"zc", b"ds"][usize::from(is_real)][usize::from(is_single)];
        let (signal, in_place) = (Element::of(letter), self.get(Placement)? == IN_PLACE);
        let is_interleaved = match is_real {
            true => {
                self.get(ConjugateEvenStorage) == Some(COMPLEX_COMPLEX)
                    && self.get(PackedFormat)? == CCE_FORMAT
            }
            false => self.get(ComplexStorage)? == COMPLEX_COMPLEX,
        };
        let limit =
            self.get(ThreadLimit).and_then(|it| u32::try_from(it).ok()).filter(|&it| it > 0);
        let mut plan = Plan {
            threads: binding.threads().min(limit.unwrap_or(u32::MAX)),
            in_place,
            ..Plan::default()
        };
        for (at, (step, scale)) in
            [(Step::Forward, ForwardScale), (Step::Inverse, BackwardScale)].into_iter().enumerate()
        {
            let ((axes, offsets), scale) = (self.axes(signal, step, in_place)?, self.get(scale)?);
            let scale = if is_single {
                f32::from_bits(scale as u32).into()
            } else {
                f64::from_bits(scale as u64)
            };
            plan.transform = Transform::of_axes(signal, &axes, in_place);
            let mut bytes = [signal.bytes(), 2 * signal.real_bytes];
            bytes.rotate_left(at);
            plan.offsets[at] =
                [0, 1].map(|side| (offsets[side] as isize).wrapping_mul(bytes[side] as isize));
            let has_strides = axes[1..].iter().all(|it| it.length == 1 || !it.strides.contains(&0));
            if is_real && step == Step::Inverse && axes.len() > 2 {
                plan.spectrum = Some(Spectrum::new(signal, &axes));
            }
            plan.shadows[at] = (is_interleaved && has_strides)
                .then(|| cache::acquire(letter, &axes, scale))
                .flatten();
        }
        Some(plan)
    }
}

fn list(values: &[i64]) -> Option<List> {
    let mut list = List::default();
    list.get_mut(..values.len())?.copy_from_slice(values);
    Some(list)
}
