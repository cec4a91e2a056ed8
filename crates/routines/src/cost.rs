//! A call's operations and bytes. Every record and every report takes them from here.

use vitrum_service::log::Call;

use crate::capture::BATCH_WORDS;
use crate::{Args, Arguments, Element, Entry, Interface, Value};

/// The work in a call, where that is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// Real floating-point operations. Some iterations have no such count.
    pub flops: Option<u64>,
    /// The size of the operands.
    pub bytes: Option<u64>,
}

impl Cost {
    /// The cost of a call with no work, such as a query for the size of a workspace.
    pub const NOTHING: Self = Self { flops: Some(0), bytes: Some(0) };

    /// The cost of a call of the routine with this stem and type, or of a `batch` of such calls.
    ///
    /// This allocates nothing. But for a transform, it raises no floating-point flag.
    pub fn of(stem: &str, element: Element, arguments: &dyn Arguments) -> Self {
        let size = |name| arguments.integer(name).map(|size| u64::try_from(size).ok());
        let Some(batch) = size("batch").unwrap_or(Some(1)) else { return Self::default() };
        if stem == "fft" {
            let [m, k] = ["m", "k"].map(|name| size(name).unwrap_or(Some(1)));
            let of_length = |n: u64| {
                let points = n.checked_mul(m?)?.checked_mul(k?)?;
                Some(Self::of_transform(element, points, n, batch))
            };
            return size("n").flatten().and_then(of_length).unwrap_or_default();
        }
        let Some(entry) = &Entry::new(stem, element, arguments) else { return Self::default() };
        let total = |each: i128| u64::try_from(each).ok()?.checked_mul(batch);
        Self { flops: entry.flops.and_then(total), bytes: total(entry.bytes()) }
    }

    /// The same, from the arguments of the call's record.
    pub fn of_record<Name: AsRef<str>>(
        stem: &str,
        element: Element,
        args: &[(Name, Value)],
    ) -> Self {
        let find = |name: &str| Some(args.iter().find(|it| it.0.as_ref() == name)?.1);
        if find("lwork") == Some(Value::Int(-1)) {
            Self::NOTHING
        } else {
            Self::of(stem, element, &find)
        }
    }

    /// The customary count, which is that of a radix-2 transform whatever the algorithm. A real
    /// signal's spectrum is about half as long in its `innermost` dimension.
    pub(crate) fn of_transform(signal: Element, points: u64, innermost: u64, batch: u64) -> Self {
        let (points, innermost) = (points.max(1), innermost.max(1));
        let bins = match signal.is_complex {
            true => points,
            false => (points / innermost).saturating_mul(innermost / 2 + 1),
        };
        let reals =
            points.saturating_mul(signal.parts() as u64).saturating_add(bins.saturating_mul(2));
        let each = 2.5 * signal.parts() as f64 * points as f64 * (points as f64).log2();
        Self {
            flops: Some((batch as f64 * each).round() as u64),
            bytes: reals.checked_mul(signal.real_bytes as u64).and_then(|it| it.checked_mul(batch)),
        }
    }

    /// The record of a call, with as much of this as is known.
    pub fn added_to(self, call: Call<'_>) -> Call<'_> {
        let call = self.flops.map_or(call, |flops| call.flops(flops));
        self.bytes.map_or(call, |bytes| call.bytes(bytes))
    }

    /// The cost of both.
    pub fn and(self, other: Self) -> Self {
        let sum = |one: Option<u64>, other: Option<u64>| one?.checked_add(other?);
        Self { flops: sum(self.flops, other.flops), bytes: sum(self.bytes, other.bytes) }
    }

    /// The even share of each of so many processes.
    fn shared_by(self, processes: u64) -> Self {
        let share = |count: Option<u64>| count?.checked_div(processes);
        Self { flops: share(self.flops), bytes: share(self.bytes) }
    }
}

impl Args<'_> {
    /// The call's work. That of a distributed call is this process's even share.
    pub fn cost(&self) -> Cost {
        let (routine, element) = (&self.signature.routine, self.signature.routine.element());
        let processes = match (routine.interface, self.grid()) {
            (Interface::Fftw, _) => return crate::fftw::cost(self),
            (Interface::Scalapack, Some(grid)) => u64::from(grid.rows) * u64::from(grid.cols),
            (Interface::Scalapack, None) => return Cost::default(),
            _ => 1,
        };
        match (self.integer("", "info"), self.words.last_chunk::<BATCH_WORDS>()) {
            (Some(..0), _) => Cost::default(),
            _ if self.is_query() => Cost::NOTHING,
            (_, Some(&[operations, elements])) if routine.stem == "gemm_batch" => Cost {
                flops: operations.checked_mul(element.parts().pow(2) as u64),
                bytes: elements.checked_mul(element.bytes() as u64),
            },
            _ => Cost::of(routine.stem, element, &|name: &str| self.get("", name))
                .shared_by(processes),
        }
    }
}
