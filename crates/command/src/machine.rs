//! This machine's limits. Measuring them takes longer than many programs do, so they are remembered.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::PathBuf;
use std::time::Duration;

use vitrum_report::Machine;

use crate::parts::{self, atomic};

/// A measurement that other programs spoilt does not stand for ever.
const KEPT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// Machines with different processors may share a home folder.
fn file() -> Option<PathBuf> {
    let cpu = vitrum_service::cpu::host();
    let isas: Vec<_> = cpu.isas.iter().map(|isa| isa.name()).collect();
    let digest = BuildHasherDefault::<DefaultHasher>::new().hash_one((&cpu.name, isas));
    Some(parts::cache_folder("machine", digest, &[], |_| true).ok()?.join("limits.json"))
}

pub fn measure() -> Machine {
    Machine::measure(vitrum_base::measure_peak_gflops(Duration::from_millis(30)))
}

pub fn remembered() -> Machine {
    let Some(file) = file() else { return measure() };
    let known = || {
        file.metadata().ok()?.modified().ok()?.elapsed().ok().filter(|&age| age < KEPT)?;
        serde_json::from_slice(&std::fs::read(&file).ok()?).ok().filter(Machine::is_possible)
    };
    known().map(|known| Machine { cores: Machine::cores_here(), ..known }).unwrap_or_else(|| {
        let machine = measure();
        _ = atomic::write(&file, machine.record().as_bytes());
        machine
    })
}
