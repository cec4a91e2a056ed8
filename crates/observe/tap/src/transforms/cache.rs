//! Shares shadows between equal plans, and keeps unused ones for a while. PyTorch and Julia plan for every call.

use std::sync::Mutex;

use vitrum_routines::transform::Axis;
use vitrum_service::process;

use super::Shadow;

const MAX_IDLE_BYTES: usize = 64 << 20;
const MAX_IDLE_PLANS: usize = 64;

/// The signal's letter, the axes, and the bits of the scale.
type Key = (u8, Vec<Axis>, u64);

struct Entry {
    key: Key,
    shadow: Shadow,
    users: usize,
}

/// The most recently wanted come last. Locked only within `exclusive`.
static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

fn with_entries<R>(work: impl FnOnce(&mut Vec<Entry>) -> Option<R>) -> Option<R> {
    process::exclusive(|| work(&mut *ENTRIES.lock().ok()?))
}

/// A shadow for this transform, to be given to [`release`] once.
pub fn acquire(letter: u8, axes: &[Axis], scale: f64) -> Option<Shadow> {
    let key = (letter, axes.to_vec(), scale.to_bits());
    let known = with_entries(|entries| {
        let entry = entries.remove(entries.iter().rposition(|it| it.key == key)?);
        entries.push(Entry { users: entry.users + 1, ..entry });
        entries.last().map(|it| it.shadow)
    });
    known.or_else(|| {
        let shadow = Shadow::new(letter, axes, scale, false)?;
        with_entries(|entries| {
            entries.push(Entry { key, shadow, users: 1 });
            Some(shadow)
        })
    })
}

/// # Safety
/// The caller's copies are not used afterwards.
pub unsafe fn release(shadow: Shadow) {
    let evicted = with_entries(|entries| {
        entries.iter_mut().rfind(|it| it.shadow.plan == shadow.plan)?.users -= 1;
        let idle = || entries.iter().filter(|it| it.users == 0);
        let (mut count, mut bytes) =
            (idle().count(), idle().map(|it| it.shadow.bytes).sum::<usize>());
        let evicted = entries.extract_if(.., |it| {
            let goes = it.users == 0 && (count > MAX_IDLE_PLANS || bytes > MAX_IDLE_BYTES);
            (count, bytes) =
                if goes { (count - 1, bytes - it.shadow.bytes) } else { (count, bytes) };
            goes
        });
        Some(evicted.collect::<Vec<_>>())
    });
    // SAFETY: these have no user.
    evicted.into_iter().flatten().for_each(|entry| unsafe { entry.shadow.destroy() });
}
