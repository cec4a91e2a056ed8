//! Tells the user's code from that of packages and of Python itself.

use vitrum_service::linux::thread_id;

/// Whose code a file holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    User,
    /// The user's, from a string. Other code may soon have the same name and address.
    UserString,
    Package,
    Python,
}

impl Owner {
    pub fn of(file: &str) -> Self {
        let generated = ["<frozen ", "<__array_function__", "<decorator-gen", "<eval_with_key"];
        let is_standard = |folder| {
            let after = file.split(folder).nth(1).and_then(|it| it.split_once('/'));
            after.is_some_and(|(minor, _)| minor.trim_end_matches('t').parse::<u8>().is_ok())
        };
        if file.contains("/site-packages/") || file.contains("/dist-packages/") {
            Self::Package
        // From 3.13 a frame with this for a file may lie under a constructor's.
        } else if file == "__init__"
            || generated.iter().any(|start| file.starts_with(start))
            || ["/lib/python3.", "/lib64/python3."].into_iter().any(is_standard)
        {
            Self::Python
        } else if file.starts_with('<') {
            Self::UserString
        } else {
            Self::User
        }
    }
}

const PAIRS: usize = 512;

/// A code's stamp, with its owner in place of the lowest two bits.
type Slot = u64;

/// The owners of the code that a thread has met lately, by its stamp.
#[derive(Default)]
pub struct Owners {
    pairs: Vec<[Slot; 2]>,
    /// False until some code has been met.
    pub(super) is_main_thread: bool,
}

#[inline(always)]
fn home(code: u64) -> usize {
    (code >> (u64::BITS - PAIRS.ilog2())) as usize
}

impl Owners {
    #[inline(always)]
    pub(super) fn get(&self, code: u64) -> Option<Owner> {
        let slot = self.pairs.get(home(code))?.iter().find(|&slot| slot ^ code < 4)?;
        Some(match slot & 3 {
            0 => Owner::User,
            1 => Owner::UserString,
            2 => Owner::Package,
            _ => Owner::Python,
        })
    }

    #[cold]
    pub(super) fn insert(&mut self, code: u64, owner: Owner) -> Owner {
        if self.pairs.is_empty() {
            self.pairs.resize(PAIRS, [0; 2]);
            self.is_main_thread = thread_id() == std::process::id();
        }
        let pair = &mut self.pairs[home(code)];
        *pair = [code & !3 | owner as u64, pair[0]];
        owner
    }
}
