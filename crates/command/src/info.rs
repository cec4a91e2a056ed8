//! `vitrum info`

use anyhow::Result;
use serde_json::{Value, json};
use vitrum_report::table;
use vitrum_service::settings::{self, Setting};
use vitrum_service::{cpu, get_effective_cpu_isa, get_num_threads, version};

use crate::devices;

/// Show the version, the machine, its devices, and each setting with where its value came from
#[derive(clap::Args)]
pub struct Options {
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Verify and time every GPU operation, timing mode and dump, on every device or on these
    #[arg(long, num_args = 0.., value_name = "DEVICE")]
    check: Option<Vec<String>>,
}

pub fn run(options: &Options) -> Result<()> {
    let settings = settings::all();
    warn_of_unknown_variables();
    if !options.json {
        crate::print(as_text(&settings))?;
    }
    let check = |names| devices::check(names, !options.json);
    let outcomes = options.check.as_deref().map(check).transpose()?;
    if options.json {
        let mut all = as_json(&settings);
        if let Some(outcomes) = &outcomes {
            all["checks"] = json!(outcomes);
        }
        crate::print(format!("{all:#}\n"))?;
    }
    devices::expect_no_failure(&outcomes.unwrap_or_default())
}

/// A misspelt name would otherwise do nothing, in silence.
pub fn warn_of_unknown_variables() {
    let known: Vec<_> =
        settings::names().map(|name| format!("VITRUM_{}", name.to_uppercase())).collect();
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        let ours = upper.starts_with("VITRUM_") && !upper.starts_with("VITRUM_INTERNAL_");
        let is_for_builds = ["VITRUM_BUILD_DIR", "VITRUM_GIT_HASH"].contains(&&*upper);
        if ours && !is_for_builds && !known.contains(&upper) {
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
        "devices": devices::as_json(),
        "absent": devices::absent().collect::<Value>(),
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
        ("CPU", cpu.name.clone()),
        ("ISAs", isa_names().join(" ")),
        ("ISA in use", get_effective_cpu_isa().to_string()),
        ("caches", format!("L1 {l1}, L2 {l2}, L3 {l3}")),
        ("threads", get_num_threads().to_string()),
    ];
    let facts = facts.map(|(name, value)| format!("{name:12}{value}\n")).concat();
    let rows =
        settings.iter().map(|it| vec![it.name.into(), it.value.clone(), it.source.to_string()]);
    format!("{facts}\n{}\n{}\n", devices::as_text(), table(&["setting", "value", "from"], rows))
}
