//! Internal to vitrum: what its tests share.

mod emulator;
mod guarded;
mod programs;
mod threads;

pub use emulator::emulate_dot_products;
pub use guarded::Guarded;
pub use programs::{
    CHILD_IS_DONE, Finished, clean_command, compile_c, in_child, library, records, run,
    skip_for_want_of, skipped_if_emulated, skipped_under_wine,
};
pub use threads::thread_count;
