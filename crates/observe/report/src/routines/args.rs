//! The arguments that reports and replay understand.

use crate::read::{cut, words};

macro_rules! args {
    ($($variant:ident $name:literal)*) => {
        /// An argument, by its standard name.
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
    Jobz "jobz" Jobu "jobu" Jobvt "jobvt" Jobvl "jobvl" Jobvr "jobvr"
    Alpha "alpha" Beta "beta" Lda "lda" Ldb "ldb" Ldc "ldc" Incx "incx" Incy "incy"
    Rsa "rsa" Rsb "rsb" Rsc "rsc" Direction "direction" Placement "placement" Kind "kind"
    Dimensions "dimensions"
    Src "src" Weights "weights" Dst "dst" SrcTag "src_tag" WeightsTag "weights_tag"
    Groups "groups" Lwork "lwork" Info "info"
}

/// A call's arguments, as text. They are borrowed from the line, and parsed only when needed.
#[derive(Clone, Debug)]
pub struct Args<'a> {
    /// For each argument, its place in `values` from 1, or 0. An array of all the values would be
    /// slow to move.
    places: [u8; Arg::ALL.len()],
    values: Vec<&'a str>,
    /// Where a log gives a batch as several sizes, their product.
    pub(crate) batch: Option<u64>,
}

impl Default for Args<'_> {
    fn default() -> Self {
        Self { places: [0; Arg::ALL.len()], values: Vec::with_capacity(16), batch: None }
    }
}

impl<'a> Args<'a> {
    /// Reads words such as `m=3`, if `equals` is `=`. Other words and names are passed over.
    pub fn from_words(text: &'a str, equals: u8) -> Self {
        let mut args = Self::default();
        args.read_words(text, equals);
        args
    }

    pub(crate) fn read_words(&mut self, text: &'a str, equals: u8) {
        for (name, value) in words(text).filter_map(|word| cut(word, equals)) {
            if let Some(arg) = Arg::named(name) {
                self.set(arg, value);
            }
        }
    }

    /// Gives an argument its value.
    #[inline]
    pub fn set(&mut self, arg: Arg, value: &'a str) {
        match self.places[arg as usize] {
            0 => {
                self.values.push(value);
                self.places[arg as usize] = self.values.len() as u8;
            }
            place => self.values[usize::from(place) - 1] = value,
        }
    }

    /// An argument as the log has it.
    #[inline]
    pub fn get(&self, arg: Arg) -> Option<&'a str> {
        self.values.get(usize::from(self.places[arg as usize]).wrapping_sub(1)).copied()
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

    /// Every argument that is there, with its name.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (Arg, &'static str, &'a str)> {
        Arg::ALL.iter().filter_map(|&(arg, name)| Some((arg, name, self.get(arg)?)))
    }
}

/// Libraries have shortcuts for 0 and 1. Any other scalar takes the same time as the next.
pub(crate) fn scalar_class(value: &str) -> &'static str {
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
