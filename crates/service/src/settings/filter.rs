//! The verbose word `filter=PATTERN`.

use std::cell::OnceCell;

use regex_lite::{Regex, RegexBuilder};

/// A pattern that is searched in the names of routines.
#[derive(Clone, Debug)]
pub(super) struct Filter(Regex);

impl Filter {
    pub fn new(pattern: &str) -> Result<Self, String> {
        RegexBuilder::new(pattern)
            .case_insensitive(true)
            .build()
            .map(Self)
            .map_err(|error| format!("a valid filter, but: {error}"))
    }

    pub fn pattern(&self) -> &str {
        self.0.as_str()
    }

    /// A process has one filter, which is what lets threads keep a copy.
    pub fn passes(&self, name: &str) -> bool {
        // A shared pattern takes a lock to search, which a forked child could find held.
        thread_local!(static OWN: OnceCell<Regex> = const { OnceCell::new() });
        // oneDNN files its BLAS-like products under this name.
        let search = |own: &Regex| {
            own.is_match(name) || (name.ends_with("gemm") && self.pattern().contains("gemm_api"))
        };
        OWN.try_with(|own| search(own.get_or_init(|| self.0.clone())))
            .unwrap_or_else(|_| search(&self.0.clone()))
    }
}
