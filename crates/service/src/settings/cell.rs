//! The two ways in which a setting keeps its value.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::Sourced;
use crate::process::{Lazy, exclusive};

/// A setting that calls may change at any time.
pub(super) struct Changeable {
    from_call: AtomicU32,
    otherwise: Lazy<Sourced<u32>>,
}

impl Changeable {
    const UNSET: u32 = u32::MAX;

    pub const fn new(otherwise: fn() -> Sourced<u32>) -> Self {
        Self { from_call: AtomicU32::new(Self::UNSET), otherwise: Lazy::new(otherwise) }
    }

    pub fn set(&self, value: u32) {
        self.from_call.store(value, Relaxed);
    }

    /// Undoes every call of [`Self::set`].
    pub fn unset(&self) {
        self.set(Self::UNSET);
    }

    #[inline]
    pub fn get(&self) -> u32 {
        match self.from_call.load(Relaxed) {
            Self::UNSET => self.otherwise.value,
            value => value,
        }
    }

    pub fn is_set_by_call(&self) -> bool {
        self.from_call.load(Relaxed) != Self::UNSET
    }

    pub fn sourced(&self) -> Sourced<u32> {
        match self.from_call.load(Relaxed) {
            Self::UNSET => self.otherwise.clone(),
            value => Sourced::by_call(value),
        }
    }
}

/// A setting that can be set once, and freezes when it is first read.
pub(super) struct Freezing<T> {
    frozen: OnceLock<Sourced<T>>,
    otherwise: Lazy<Sourced<T>>,
}

impl<T: Copy> Freezing<T> {
    pub const fn new(otherwise: fn() -> Sourced<T>) -> Self {
        Self { frozen: OnceLock::new(), otherwise: Lazy::new(otherwise) }
    }

    /// If it is too late, the error is the value in force.
    pub fn set(&self, value: T) -> Result<(), T> {
        exclusive(|| self.frozen.set(Sourced::by_call(value))).map_err(|_| self.get())
    }

    pub fn get(&self) -> T {
        let freeze = || exclusive(|| self.frozen.get_or_init(|| self.otherwise.clone()));
        self.frozen.get().unwrap_or_else(freeze).value
    }

    /// Reads without freezing.
    pub fn peek(&self) -> &Sourced<T> {
        self.frozen.get().unwrap_or_else(|| &self.otherwise)
    }
}
