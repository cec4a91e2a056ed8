//! A call's arguments, as a log has them.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use vitrum_routines::{Arguments, mix};

use crate::read::{cut, words};

macro_rules! args {
    ($($variant:ident $name:literal)*) => {
        /// The arguments that are found without a search: those in shapes, and the commonest others.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        pub enum Arg { $($variant),* }

        impl Arg {
            pub(crate) const ALL: &[(Self, &str)] = &[$((Self::$variant, $name)),*];

            /// The argument with this lower-case name.
            #[inline]
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

args! {
    M "m" N "n" K "k" Nrhs "nrhs" Kl "kl" Ku "ku" Batch "batch"
    Layout "layout" Side "side" Uplo "uplo" Trans "trans" Transa "transa" Transb "transb" Diag "diag"
    Jobz "jobz" Jobu "jobu" Jobvt "jobvt" Jobvl "jobvl" Jobvr "jobvr" Range "range" Itype "itype"
    Alpha "alpha" Beta "beta" Lda "lda" Ldb "ldb" Ldc "ldc" Incx "incx" Incy "incy"
    Rsa "rsa" Rsb "rsb" Rsc "rsc" Direction "direction" Placement "placement" Kind "kind"
    Dimensions "dimensions" Problem "problem"
    Src "src" Weights "weights" Dst "dst" SrcTag "src_tag" WeightsTag "weights_tag"
    Groups "groups" Lwork "lwork" Info "info"
}

/// A call's arguments, as text. They are borrowed from the line, and parsed only when needed.
#[derive(Clone, Debug)]
pub struct Args<'a> {
    /// For each argument, its place in `values` from 1, or 0. An array of all the values would be
    /// slow to move.
    places: [u8; Arg::ALL.len()],
    /// Each value, with its name if that is no [`Arg`].
    values: Vec<(&'a str, &'a str)>,
    /// Where a log gives a batch as several sizes, their product.
    pub(crate) batch: Option<u64>,
}

impl Default for Args<'_> {
    fn default() -> Self {
        Self { places: [0; Arg::ALL.len()], values: Vec::with_capacity(16), batch: None }
    }
}

impl<'a> Args<'a> {
    /// Reads words such as `m=3`, if `equals` is `=`. Other words are passed over.
    pub fn from_words(text: &'a str, equals: u8) -> Self {
        let mut args = Self::default();
        args.read_words(text, equals);
        args
    }

    pub(crate) fn read_words(&mut self, text: &'a str, equals: u8) {
        for (name, value) in words(text).filter_map(|word| cut(word, equals)) {
            self.put(name, Arg::named(name), value);
        }
    }

    /// Gives any argument its value. `arg` is what [`Arg::named`] makes of the name.
    #[inline]
    pub(crate) fn put(&mut self, name: &'a str, arg: Option<Arg>, value: &'a str) {
        // Far more than any routine has, and few enough that every `Arg` still gets a place.
        const MAX_OTHERS: usize = u8::MAX as usize - Arg::ALL.len();
        match arg {
            Some(arg) => self.set(arg, value),
            None if self.values.len() < MAX_OTHERS => self.values.push((name, value)),
            None => {}
        }
    }

    /// The argument with any name.
    #[inline]
    pub fn named(&self, name: &str) -> Option<&'a str> {
        match Arg::named(name) {
            Some(arg) => self.get(arg),
            None => self.values.iter().find(|it| it.0 == name).map(|it| it.1),
        }
    }

    /// Gives an argument its value.
    #[inline]
    pub fn set(&mut self, arg: Arg, value: &'a str) {
        match self.places[arg as usize] {
            0 => {
                self.values.push(("", value));
                self.places[arg as usize] = self.values.len() as u8;
            }
            place => self.values[usize::from(place) - 1].1 = value,
        }
    }

    /// An argument as the log has it.
    #[inline]
    pub fn get(&self, arg: Arg) -> Option<&'a str> {
        self.values.get(usize::from(self.places[arg as usize]).wrapping_sub(1)).map(|it| it.1)
    }

    /// An argument that is there and is an integer.
    pub fn integer(&self, arg: Arg) -> Option<i64> {
        self.get(arg)?.parse().ok()
    }

    /// An argument that is there and is not negative.
    pub fn size(&self, arg: Arg) -> Option<u64> {
        self.get(arg)?.parse().ok()
    }

    /// An option's letter, in upper case.
    pub fn letter(&self, arg: Arg) -> Option<u8> {
        self.get(arg)?.bytes().next().map(|letter| letter.to_ascii_uppercase())
    }

    /// How many problems the call holds, unless the log does not show that.
    pub fn batch(&self) -> Option<u64> {
        self.batch.or_else(|| self.get(Arg::Batch).map_or(Some(1), |count| count.parse().ok()))
    }

    /// A number that stands for `seed` and all the arguments.
    pub(crate) fn fingerprint(&self, seed: u64) -> u64 {
        let text = |sum, text: &str| text.bytes().fold(sum, |sum, byte| mix(sum, byte.into()));
        let start = FixedState::with_seed(seed).hash_one((self.places, self.batch));
        self.values.iter().fold(start, |sum, (name, value)| mix(text(text(sum, name), value), 0))
    }

    /// Every argument that is there, with its name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Arg, &'static str, &'a str)> {
        Arg::ALL.iter().filter_map(|&(arg, name)| Some((arg, name, self.get(arg)?)))
    }
}

impl Arguments for Args<'_> {
    fn integer(&self, name: &str) -> Option<i64> {
        match self.batch {
            Some(count) if name == "batch" => count.try_into().ok(),
            _ => self.named(name)?.parse().ok(),
        }
    }

    fn letter(&self, name: &str) -> Option<u8> {
        self.named(name)?.bytes().next().map(|letter| letter.to_ascii_uppercase())
    }

    fn equals(&self, name: &str, wanted: u8) -> bool {
        self.named(name).is_some_and(|value| scalar_class(value).as_bytes() == [b'0' + wanted])
    }
}

/// Libraries have shortcuts for 0 and 1. Any other scalar takes the same time as the next.
pub(crate) fn scalar_class(value: &str) -> &'static str {
    // The usual values need no parsing.
    match value {
        "0.0" => return "0",
        "1.0" => return "1",
        _ => {}
    }
    // `2`, `[2.0,0.0]` or `2.0+0.0i`.
    let real = value.trim_start_matches('[');
    let real = [",0.0]", ",0]", "+0.0i", "+0i"]
        .iter()
        .find_map(|it| real.strip_suffix(it))
        .unwrap_or(real);
    match real.parse::<f64>() {
        Ok(0.0) => "0",
        Ok(1.0) => "1",
        _ => "other",
    }
}
