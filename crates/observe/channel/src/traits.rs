//! What the tap has noticed about a call's operands.

/// A set of traits. A report needs them as evidence for its findings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Traits(pub(crate) u8);

impl Traits {
    /// A routine for general matrices was given a symmetric one.
    pub const SYMMETRIC: Self = Self(1);
    /// That matrix has a positive diagonal too.
    pub const POSITIVE_DIAGONAL: Self = Self(2);
    /// This thread has factorized the same matrix in the same way before.
    pub const REPEATED: Self = Self(4);
    /// The result is an inverse.
    pub const INVERTS: Self = Self(8);
    /// An operand of this product is such an inverse.
    pub const USES_INVERSE: Self = Self(16);
    /// The call is one of those that NumPy makes for a stack of matrices.
    pub const STACKED: Self = Self(32);

    const NAMES: [&str; 6] =
        ["symmetric", "positive_diagonal", "repeated", "inverts", "uses_inverse", "stacked"];

    /// These, and `more` if `is_so`.
    #[must_use]
    pub const fn with(self, more: Self, is_so: bool) -> Self {
        Self(self.0 | if is_so { more.0 } else { 0 })
    }

    /// Whether any of `these` is among them.
    pub const fn has(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }

    /// Their names as a log has them, with spaces between.
    pub fn names(self) -> String {
        let present = (0..).zip(Self::NAMES).filter(|(bit, _)| self.0 >> bit & 1 == 1);
        present.map(|(_, name)| name).collect::<Vec<_>>().join(" ")
    }
}
