//! The sizes of a grouped batch, which its arguments hold in arrays.

use vitrum_channel::BATCH_SIZES;
use vitrum_routines::Value;

use super::evidence::Live;

/// The m, n and k that all its groups share, with zero for one that differs, and its count of
/// products.
///
/// # Safety
/// The call must be a valid one of `gemm_batch`.
pub unsafe fn sizes(call: &Live) -> Option<[u64; BATCH_SIZES.len()]> {
    let Value::Int(groups @ 1..) = call.argument("groups")? else { return None };
    let read = |name| {
        // SAFETY: passed on.
        let array = unsafe { call.array(name) }?;
        // SAFETY: each of these arrays has one of the library's integers for each group.
        Some((0..groups as usize).map(move |group| unsafe {
            match call.binding.convention.wide {
                true => (array as *const i64).add(group).read_unaligned().max(0) as u64,
                false => (array as *const i32).add(group).read_unaligned().max(0) as u64,
            }
        }))
    };
    let shared = |name| read(name)?.reduce(|first, next| if first == next { first } else { 0 });
    Some([
        shared("m")?,
        shared("n")?,
        shared("k")?,
        read("group_size")?.fold(0, u64::saturating_add),
    ])
}
