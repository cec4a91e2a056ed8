//! A client's options: its place in a distributed job.

use vitrum_gpu::Description;
use vitrum_service::{Error, Result, require};

use crate::boundary::{Given, NamedValue, Value};

/// PJRT's ids are C `int`s.
const MOST_PROCESSES: usize = (1 << 31) / Description::IDS_PER_PROCESS;

#[derive(Clone, Copy)]
pub struct Process {
    pub index: usize,
    pub count: usize,
}

impl Process {
    /// Reads the two options that `jax.distributed` passes. JAX gives every plugin the same
    /// options, so the rest may be meant for another, and are no error.
    pub fn from_options(options: &[NamedValue<Given<u8>>]) -> Result<Self> {
        let (mut index, mut count) = (0, None);
        for option in options {
            match &*option.name()? {
                "node_id" => index = number("node_id", &option.value()?, 0, MOST_PROCESSES - 1)?,
                "num_nodes" => {
                    count = Some(number("num_nodes", &option.value()?, 1, MOST_PROCESSES)?)
                }
                _ => {}
            }
        }
        let count = count.unwrap_or(index + 1);
        require!(
            index < count,
            "node_id is {index}, but must be below num_nodes, which is {count}"
        );
        Ok(Self { index, count })
    }
}

/// Options from JAX's environment variable arrive as text.
fn number(name: &str, value: &Value, least: usize, most: usize) -> Result<usize> {
    let (number, shown) = match value {
        Value::Integer(number) => (usize::try_from(*number).ok(), number.to_string()),
        Value::Text(text) => (text.trim().parse().ok(), format!("{text:?}")),
        Value::Other => (None, "neither an integer nor text".to_owned()),
    };
    number.filter(|it| (least..=most).contains(it)).ok_or_else(|| {
        let rule = format!("must be an integer from {least} to {most}");
        Error::invalid_arguments(format!("{name} is {shown}, but {rule}"))
    })
}
