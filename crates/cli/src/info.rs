//! `vitrum info`

use anyhow::Result;
use serde_json::{Value, json};
use vitrum_report::table;
use vitrum_service::settings::{self, Setting};
use vitrum_service::{cpu, get_effective_cpu_isa, get_num_threads, version};

/// Show the version, the machine, and each setting with where its value came from
#[derive(clap::Args)]
pub struct Options {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let settings = settings::all();
    warn_of_unknown_variables();
    crate::print(if options.json {
        format!("{:#}\n", as_json(&settings))
    } else {
        as_text(&settings)
    })
}

/// A misspelt name would otherwise do nothing, in silence.
pub fn warn_of_unknown_variables() {
    let known: Vec<_> =
        settings::names().map(|name| format!("VITRUM_{}", name.to_uppercase())).collect();
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        let ours = upper.starts_with("VITRUM_") && !upper.starts_with("VITRUM_INTERNAL_");
        if ours && !known.contains(&upper) {
            let (name, known) = (name.display(), known.join(", "));
            crate::tell(&format!("vitrum: {name} is not a setting; the settings are {known}\n"));
        }
    }
}

fn isa_names() -> Vec<&'static str> {
    cpu::host().isas.iter().map(|isa| isa.name()).collect()
}

fn as_json(settings: &[Setting]) -> Value {
    let cpu = cpu::host();
    let setting =
        |it: &Setting| (it.name, json!({"value": it.value, "source": it.source.to_string()}));
    json!({
        "version": version().to_string(),
        "hash": version().hash,
        "cpu": cpu.name,
        "isas": isa_names(),
        "effective_isa": get_effective_cpu_isa().name(),
        "caches": {"l1": cpu.caches.l1, "l2": cpu.caches.l2, "l3": cpu.caches.l3},
        "threads": get_num_threads(),
        "devices": [{"kind": "cpu", "name": cpu.name}],
        "settings": settings.iter().map(setting).collect::<Value>(),
    })
}

fn as_text(settings: &[Setting]) -> String {
    let cpu = cpu::host();
    let size =
        |bytes: Option<usize>| bytes.map_or("unknown".into(), |it| format!("{} KiB", it >> 10));
    let [l1, l2, l3] = [cpu.caches.l1, cpu.caches.l2, cpu.caches.l3].map(size);
    let facts = [
        ("version", format!("{} ({})", version(), version().hash)),
        ("device", format!("cpu: {}", cpu.name)),
        ("ISAs", isa_names().join(" ")),
        ("ISA in use", get_effective_cpu_isa().to_string()),
        ("caches", format!("L1 {l1}, L2 {l2}, L3 {l3}")),
        ("threads", get_num_threads().to_string()),
    ];
    let facts = facts.map(|(name, value)| format!("{name:12}{value}\n")).concat();
    let rows =
        settings.iter().map(|it| vec![it.name.into(), it.value.clone(), it.source.to_string()]);
    format!("{facts}\n{}\n", table(&["setting", "value", "from"], rows))
}
