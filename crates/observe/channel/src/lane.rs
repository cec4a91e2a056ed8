//! The layout of a lane, in words: a few counters, and a ring of messages.
//!
//! ```text
//!   free   READ   the command's to take   SEALED   the thread's to count in   WRITTEN   free
//! ```
//!
//! The counters are positions that only grow. A thread goes on adding calls to a message until it
//! seals it, so a loop of a billion calls takes a few messages. Once the thread is gone, the command
//! takes what was never sealed too.

pub const WRITTEN: usize = 0;
pub const SEALED: usize = 1;
/// On a cache line of its own, since the command writes it.
pub const READ: usize = 16;
/// The command has taken the writer for dead.
pub const DISMISSED: usize = 17;
/// The writer's pid.
pub const OWNER: usize = 18;

pub const RING: usize = 32;
/// About 2,500 shapes of call, in half a mebibyte.
pub const RING_WORDS: usize = 1 << 16;
pub const WORDS: usize = RING + RING_WORDS;

/// The rest of the ring has room for the longest message and the calls in flight.
pub const MOST_UNSEALED: u64 = RING_WORDS as u64 * 5 / 8;
