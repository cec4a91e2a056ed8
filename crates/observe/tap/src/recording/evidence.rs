//! Notices what a report's findings need to know of the operands. Nothing of their values leaves the
//! process.
//!
//! Only factorizations are looked into, whose work dwarfs a pass over the matrix, and then nearly
//! always at a few columns. Of a product, a few elements are read, and only after an inversion.

use vitrum_channel::Traits;
use vitrum_routines::{Interface, LOWEST_ADDRESS, Place, Value, Words, mix};

use super::matrix::Matrix;
use crate::binding::Binding;
use crate::python::{self, ByStamp, MAX_REMEMBERED};
use crate::thunk::Registers;

/// A smaller factorization takes a few microseconds, and looking at each would slow it.
const MIN_ORDER: i64 = 48;
const MAX_INVERSES: usize = 8;

/// What there may be to notice about a routine's calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    None,
    Product,
    /// LU, Cholesky and their like, which are quick enough for a pass over the matrix to show.
    Triangular,
    /// QR, least squares, eigenvalues and the SVD.
    Orthogonal,
    Inversion,
}

impl Interest {
    pub fn of(routine: &vitrum_routines::Routine) -> Self {
        match routine.stem {
            _ if !matches!(routine.interface, Interface::Blas | Interface::Lapack) => Self::None,
            "gemm" | "gemv" | "syrk" => Self::Product,
            "getrf" | "gesv" | "potrf" | "posv" | "sytrf" | "sysv" | "hetrf" | "hesv" => {
                Self::Triangular
            }
            "geqrf" | "gels" | "gelsd" | "gelss" | "gelsy" | "gesdd" | "gesvd" | "geev"
            | "syev" | "syevd" | "syevr" | "heev" | "heevd" | "heevr" => Self::Orthogonal,
            "getri" | "potri" | "sytri" => Self::Inversion,
            _ => Self::None,
        }
    }
}

/// A call that has been captured, and has yet to return to its caller.
pub struct Live<'a> {
    pub binding: &'a Binding,
    pub registers: &'a Registers,
    pub words: &'a Words,
    /// Stands for its shape alone, and for its shape and site.
    pub shape: u64,
    pub fingerprint: u64,
}

impl Live<'_> {
    pub fn argument(&self, wanted: &str) -> Option<Value> {
        let mut found = None;
        self.binding.signature.args(self.words)?.for_each(|name, value| {
            if name == wanted {
                found = Some(value);
            }
        });
        found
    }

    fn integer(&self, name: &str) -> Option<i64> {
        if let Value::Int(value) = self.argument(name)? { Some(value) } else { None }
    }

    /// The address of an array.
    ///
    /// # Safety
    /// The call must have its binding's signature.
    pub unsafe fn array(&self, name: &str) -> Option<u64> {
        let argument = self.binding.signature.arguments().find(|it| it.name == name)?;
        let Place::Address(word) = argument.place else { return None };
        // SAFETY: passed on.
        let address = unsafe { *self.registers.words().add(Registers::index_of_word(word)) };
        (address >= LOWEST_ADDRESS).then_some(address)
    }

    /// One of the matrices that the call reads, if all its sizes and options are valid.
    ///
    /// # Safety
    /// As [`Self::array`].
    unsafe fn matrix(&self, name: &str, leading: &str) -> Option<Matrix> {
        let entry = self.binding.signature.routine.entry(&|name: &str| self.argument(name))?;
        let operand = entry.operands.into_iter().find(|it| it.name == name && it.is_read)?;
        let is_row_major = match self.argument("layout")? {
            Value::Text("row") => true,
            Value::Text("col") => false,
            _ => None?,
        };
        let is_empty = operand.size.contains(&0) || self.integer("nrhs") == Some(0);
        let leading = self.integer(leading)?.try_into().ok().filter(|_| !is_empty)?;
        // SAFETY: passed on. The routine is about to read these elements, or has just done so.
        unsafe { Matrix::new(operand, self.array(name)?, leading, is_row_major) }
    }

    /// Whether it is a factorization that is large enough to be looked into.
    pub fn is_inspected(&self) -> bool {
        let is_large = |name| self.integer(name).map(|size| size >= MIN_ORDER);
        !matches!(self.binding.interest, Interest::None | Interest::Product)
            && is_large("n") == Some(true)
            && is_large("m") != Some(false)
            && self.binding.signature.args(self.words).is_some_and(|args| !args.is_query())
    }
}

/// What one thread remembers of its operands.
#[derive(Default)]
pub struct Evidence {
    /// The digests of factorized matrices: of their samples, and of the wholes.
    factorized: ByStamp<()>,
    /// By fingerprint, whether the first matrix that looked symmetric was so throughout.
    symmetric: ByStamp<bool>,
    /// By fingerprint, whether the first call was part of a stack.
    stacked: ByStamp<bool>,
    /// The orders and diagonals of the latest inverses.
    inverses: Vec<(i64, u64)>,
    /// The fingerprint, the ticket and the output of the latest product that was watched.
    product: (u64, u64, u64),
}

impl Evidence {
    /// Looks at a call before it runs. `ticket` counts the thread's calls.
    ///
    /// # Safety
    /// The call must have its binding's signature.
    pub unsafe fn before(&mut self, call: &Live, ticket: u64, is_python: bool) -> Traits {
        if self.factorized.len().max(self.symmetric.len()).max(self.stacked.len()) > MAX_REMEMBERED
        {
            *self = Self::default();
        }
        let none = Traits::default();
        // SAFETY: passed on.
        unsafe {
            match call.binding.interest {
                Interest::None | Interest::Inversion => none,
                Interest::Product => none
                    .with(
                        Traits::STACKED,
                        is_python && self.continues_stack(call, ticket) == Some(true),
                    )
                    .with(Traits::USES_INVERSE, self.uses_inverse(call)),
                _ if call.is_inspected() => self.of_factorization(call).unwrap_or(none),
                _ if !is_python => none,
                _ => {
                    let stacked = self.stacked.entry(call.fingerprint);
                    none.with(Traits::STACKED, *stacked.or_insert_with(python::is_in_stack))
                }
            }
        }
    }

    /// Remembers the result of a call that inverts.
    ///
    /// # Safety
    /// As [`Self::before`], and the call must have returned.
    pub unsafe fn after_inversion(&mut self, call: &Live) -> Option<()> {
        (call.integer("info")? == 0).then_some(())?;
        let is_in_place = call.binding.interest == Interest::Inversion;
        // SAFETY: passed on.
        let inverse =
            unsafe { if is_in_place { call.matrix("a", "lda") } else { call.matrix("b", "ldb") } }?;
        self.inverses.truncate(MAX_INVERSES - 1);
        self.inverses.insert(0, (call.integer("n")?, inverse.diagonal_digest()));
        Some(())
    }

    unsafe fn of_factorization(&mut self, call: &Live) -> Option<Traits> {
        let stem = call.binding.signature.routine.stem;
        // SAFETY: passed on.
        let (a, b) = unsafe {
            (call.matrix("a", "lda")?, (stem == "gesv").then(|| call.matrix("b", "ldb")))
        };
        // Another part of the spectrum is another result.
        let bound = |name| match call.argument(name) {
            Some(Value::F32(it)) => it.to_bits().into(),
            Some(Value::F64(it)) => it.to_bits(),
            _ => 0,
        };
        let kind = [call.binding.symbol.into(), bound("vl"), bound("vu")]
            .into_iter()
            .fold(call.shape, mix);
        let mut is_known = |digest| self.factorized.insert(mix(kind, digest), ()).is_some();
        // The whole is read only once a sample has come again, so the second of a kind goes unnoticed.
        let is_suspect =
            call.binding.interest == Interest::Orthogonal || is_known(a.sample_digest());
        let is_repeated = is_suspect && is_known(a.digest());
        let is_symmetric = matches!(stem, "getrf" | "gesv" | "geev")
            && a.looks_symmetric()
            && *self.symmetric.entry(call.fingerprint).or_insert_with(|| a.is_symmetric());
        let traits = Traits::default()
            .with(Traits::REPEATED, is_repeated)
            .with(Traits::SYMMETRIC, is_symmetric)
            .with(Traits::POSITIVE_DIAGONAL, is_symmetric && a.has_positive_diagonal())
            .with(Traits::INVERTS, b.flatten().is_some_and(|b| b.looks_like_identity()));
        Some(traits)
    }

    unsafe fn uses_inverse(&self, call: &Live) -> bool {
        let is_inverse = |name, leading| {
            // SAFETY: passed on.
            let matrix = unsafe { call.matrix(name, leading) }?;
            Some(self.inverses.contains(&(matrix.order()? as i64, matrix.diagonal_digest())))
        };
        let inner = || call.integer("k").or_else(|| call.integer("n"));
        self.inverses.iter().any(|&(order, _)| inner() == Some(order))
            && (is_inverse("a", "lda") == Some(true) || is_inverse("b", "ldb") == Some(true))
    }

    /// The results of a stack lie end to end, as separate arrays never do.
    unsafe fn continues_stack(&mut self, call: &Live, ticket: u64) -> Option<bool> {
        let (routine, n) = (&call.binding.signature.routine, call.integer("n")?);
        let m = call.integer("m").unwrap_or(n);
        let is_vector = routine.stem == "gemv";
        // SAFETY: passed on.
        let output = unsafe { call.array(if is_vector { "y" } else { "c" }) }?;
        let latest = std::mem::replace(&mut self.product, (call.fingerprint, ticket, output));
        let bytes = ticket.wrapping_sub(latest.1).wrapping_mul(routine.element().bytes() as u64);
        let lengths = if is_vector { [m, n] } else { [m.wrapping_mul(n); 2] };
        let follows = |length| output == latest.2.wrapping_add(bytes.wrapping_mul(length as u64));
        Some(latest.0 == call.fingerprint && lengths.into_iter().any(follows))
    }
}
