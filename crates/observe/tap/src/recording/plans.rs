//! What each of FFTW's plans computes.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};

use vitrum_routines::fftw::Transform;
use vitrum_service::process;

#[derive(Clone, Copy, Default)]
pub struct Plan {
    pub transform: Transform,
    pub threads: u32,
}

/// By address. Locked only within `exclusive`.
static PLANS: Mutex<BTreeMap<u64, Plan>> = Mutex::new(BTreeMap::new());
static CHANGES: AtomicU64 = AtomicU64::new(0);

pub fn set(address: u64, plan: Option<Plan>) {
    with_plans(|plans| {
        let earlier = match plan {
            Some(plan) => plans.insert(address, plan),
            None => plans.remove(&address),
        };
        CHANGES.fetch_add(1, Release);
        earlier
    });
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
