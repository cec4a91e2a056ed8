//! The layout of a lane, in words: a ring of messages, and a stack of the calls in flight.

/// The words ever written to the ring, and below them the number of calls in flight. One store
/// moves a call from the stack to the ring, so a kill leaves it in exactly one of the two.
pub const STATE: usize = 0;
pub const FLIGHT_BITS: u32 = 8;
/// The words ever read, on a cache line of their own.
pub const READ: usize = 16;
/// The command has taken the writer for dead.
pub const DISMISSED: usize = 17;
/// The writer's pid.
pub const OWNER: usize = 18;

pub const FLIGHTS: usize = 32;
pub const FLIGHT_WORDS: usize = vitrum_abi::MAX_WORDS + 4;
pub const MOST_FLIGHTS: usize = 64;

pub const RING: usize = 4096;
/// About 1,500 calls: enough to ride out the command's waking, and small enough to stay in cache.
pub const RING_WORDS: usize = 1 << 15;
pub const WORDS: usize = RING + RING_WORDS;

const _: () = assert!(FLIGHTS + FLIGHT_WORDS * MOST_FLIGHTS <= RING);
