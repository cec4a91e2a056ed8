//! What each of FFTW's plans computes.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use vitrum_routines::fftw::Transform;
use vitrum_service::process;

use crate::transforms::{Shadow, Spectrum, cache};

#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub transform: Transform,
    pub threads: u32,
    /// Present if vitrum does the work. A descriptor has a second, for its inverse.
    pub shadows: [Option<Shadow>; 2],
    /// The input and the output that a plan of FFTW's was made for.
    pub arrays: [usize; 2],
    /// For each direction of a descriptor, the bytes before the input and the output.
    pub offsets: [[isize; 2]; 2],
    pub in_place: bool,
    /// The input of a descriptor's inverse, if that is real and has several dimensions.
    pub spectrum: Option<Spectrum>,
}

/// By address. Locked only within `exclusive`.
static PLANS: Mutex<BTreeMap<u64, Plan>> = Mutex::new(BTreeMap::new());
static CHANGES: AtomicU64 = AtomicU64::new(0);

pub fn set(address: u64, plan: Option<Plan>) {
    let earlier = with_plans(|plans| {
        let earlier = match plan {
            Some(plan) => plans.insert(address, plan),
            None => plans.remove(&address),
        };
        if plan.is_some() || earlier.is_some() {
            CHANGES.fetch_add(1, Release);
        }
        earlier
    });
    // SAFETY: FFTW's plan is no longer in use, and threads drop their copies after a change.
    earlier
        .into_iter()
        .flat_map(|it| it.shadows)
        .flatten()
        .for_each(|it| unsafe { cache::release(it) });
}

fn with_plans(work: impl FnOnce(&mut BTreeMap<u64, Plan>) -> Option<Plan>) -> Option<Plan> {
    process::exclusive(|| work(&mut *PLANS.lock().ok()?))
}

/// Differs once an address may stand for another plan.
#[inline]
pub fn changes() -> u64 {
    CHANGES.load(Acquire)
}

/// A thread's copies, which spare executions the lock.
#[derive(Default)]
pub struct RecentPlans {
    changes: u64,
    plans: BTreeMap<u64, Plan>,
}

impl RecentPlans {
    pub fn get(&mut self, address: u64) -> Plan {
        let changes = changes();
        if std::mem::replace(&mut self.changes, changes) != changes {
            self.plans.clear();
        }
        let shared = || with_plans(|plans| plans.get(&address).copied());
        *self.plans.entry(address).or_insert_with(|| shared().unwrap_or_default())
    }
}
