//! Calls by all that leads to the user's code: the place, the package's function, the shape, and
//! what the tap has noticed.

use super::key::push;
use super::{By, Group, Summary};
use crate::record::Call;
use crate::routines::Standard;
use crate::script::Language;

/// Text that is empty is not known.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    /// `FILE:LINE`
    pub line: &'a str,
    pub function: &'a str,
    pub library_function: &'a str,
    pub language: Language,
    pub routine: &'a str,
    pub shape: &'a str,
    pub noticed: &'a str,
    pub group: &'a Group,
}

impl Site<'_> {
    /// Writes the key of a call's site, unless that would say no more than its shape does.
    #[inline]
    pub(super) fn write_key(key: &mut String, call: &Call) -> bool {
        let origin = &call.origin;
        if origin.line == 0 && call.noticed.is_empty() && !origin.is_python() {
            return false;
        }
        key.clear();
        By::Line.write(key, call);
        let function = if origin.function.is_empty() { &origin.symbol } else { &origin.function };
        let language = if origin.is_python() { "python" } else { "" };
        for field in [
            &**function,
            &origin.library_function,
            language,
            &call.routine,
            &call.shape,
            &call.noticed,
        ] {
            key.push('\n');
            if field.contains('\n') {
                push(key, &field.replace('\n', " "))
            } else {
                push(key, field)
            }
        }
        true
    }

    pub fn has(&self, noticed: &str) -> bool {
        self.noticed.split(' ').any(|it| it == noticed)
    }

    /// The routine without its type, such as `gemm`.
    pub fn stem(&self) -> &str {
        Standard::find(self.routine).map_or(self.routine, |it| it.routine.stem)
    }

    /// Whether these are copies that a Python package makes around the calls that the user asked for.
    pub fn is_helper(&self) -> bool {
        self.stem() == "copy" && !self.library_function.is_empty()
    }

    /// The numbers that its shape begins with.
    pub fn sizes(&self) -> Vec<u64> {
        let sizes = self.shape.split([' ', '*']).next().unwrap_or_default();
        sizes.split('x').map_while(|size| size.parse().ok()).collect()
    }
}

impl Summary {
    /// Longest time first.
    pub(crate) fn sites(&self) -> Vec<Site<'_>> {
        let sites = self.sites.sorted().into_iter().map(|(key, group)| {
            let mut fields = key.split('\n');
            let [line, function, library_function, language, routine, shape, noticed] =
                [(); 7].map(|()| fields.next().unwrap_or_default());
            let language = if language.is_empty() { Language::Native } else { Language::Python };
            Site { line, function, library_function, language, routine, shape, noticed, group }
        });
        sites.collect()
    }

    /// The same, and then the shapes that have no site.
    pub(crate) fn sites_and_shapes(&self) -> Vec<Site<'_>> {
        let mut all = self.sites();
        let known: foldhash::HashSet<_> = all.iter().map(|it| (it.routine, it.shape)).collect();
        let shapes = self.by(By::Shape).iter().filter_map(|(key, group)| {
            let (routine, shape) = key.split_once('\n').filter(|it| !known.contains(it))?;
            let ([line, function, library_function, noticed], language) =
                ([""; 4], Language::Native);
            Some(Site {
                line,
                function,
                library_function,
                language,
                routine,
                shape,
                noticed,
                group,
            })
        });
        all.extend(shapes);
        all
    }
}
