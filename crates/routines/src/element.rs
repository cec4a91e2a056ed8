//! The types of number that routines compute on.

/// The type of an array's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Element {
    /// The size of a real number, or of each part of a complex one.
    pub real_bytes: usize,
    /// Whether it has two parts.
    pub is_complex: bool,
}

impl Element {
    /// The type that a name's letter stands for: `s`, `d`, `c`, `z`, or FFTW's `l`.
    pub const fn of(letter: u8) -> Self {
        let real_bytes = match letter {
            b's' | b'c' => 4,
            b'l' => 16,
            _ => 8,
        };
        Self { real_bytes, is_complex: matches!(letter, b'c' | b'z') }
    }

    /// Whether its parts are f64.
    pub fn is_double(self) -> bool {
        self.real_bytes == 8
    }

    /// How many real numbers make one.
    pub fn parts(self) -> usize {
        1 + usize::from(self.is_complex)
    }

    /// Its size in memory.
    pub fn bytes(self) -> usize {
        self.parts() * self.real_bytes
    }
}
