//! Launches users' kernels, and collects what they dump.

use std::io::Write;

use vitrum_service::log::Value;

use super::{Queue, Record, Uses, start};
use crate::backend::{Launch, Op, Parameter, Takes};
use crate::dump::{self, Dumps, SINK_HEADER_WORDS};
use crate::element::{bytes_of, bytes_of_mut};
use crate::failure::{host_vector, logged, require};
use crate::kernel::Given;
use crate::{Arg, Buffer, Grid, Kernel, Platform, Result, lock};

/// The arguments that stand for a parameter.
fn positional<'a>(kernel: &Kernel, args: &'a [&Given]) -> impl Iterator<Item = &'a Given<'a>> {
    let is_cuda = kernel.device.description().platform == Platform::Cuda;
    args.iter().copied().filter(move |it| !(is_cuda && matches!(it, Given::Shared(_))))
}

fn check_argument(
    index: usize,
    given: &Given,
    Parameter { name, takes }: &Parameter,
) -> Result<()> {
    let (kind, bytes) = match given {
        Given::Buffer(_) => (Takes::Buffer, size_of::<u64>()),
        Given::Value(bytes, _) => (Takes::Value, bytes.len()),
        Given::Shared(bytes) => (Takes::Shared, *bytes),
    };
    let words = |takes| match takes {
        Takes::Buffer => "a buffer",
        Takes::Shared => "shared memory",
        _ => "a value",
    };
    match *takes {
        Takes::Bytes(size) => {
            require!(bytes == size, "argument {index} has {bytes} bytes, but must have {size}")
        }
        wanted => require!(
            kind == wanted,
            "argument {index} is {}, but {name} takes {}",
            words(kind),
            words(wanted)
        ),
    }
    Ok(())
}

fn describe(kernel: &Kernel, Grid { blocks, threads }: Grid, args: &[&Given]) -> Record {
    let names = ["grid_x", "grid_y", "grid_z", "block_x", "block_y", "block_z"];
    let sizes = blocks.into_iter().chain(threads).map(|size| Value::Int(size.into()));
    let mut record = Record::new(&kernel.name, names.into_iter().zip(sizes));
    for (index, given) in positional(kernel, args).enumerate() {
        let value = match given {
            Given::Buffer(buffer) => Some(Value::Address(buffer.start().handle)),
            Given::Value(_, logged) => *logged,
            Given::Shared(bytes) => Some((*bytes).into()),
        };
        let name = kernel.program.parameters().map(|all| all[index].name.clone());
        let name =
            name.filter(|it| !names.contains(&&**it)).unwrap_or_else(|| format!("arg{index}"));
        record.args.extend(value.map(|value| (name.into(), value)));
    }
    record
}

impl Queue {
    /// Starts a kernel, which is logged under its own name. If it [can dump](Kernel::dumps), this
    /// waits for it and prints its dumps on standard output.
    ///
    /// # Safety
    /// The kernel must stay within its arguments, whose types must be its parameters'. On some
    /// devices a stray write lands in this process's memory.
    pub unsafe fn launch(&self, kernel: &Kernel, grid: Grid, args: &[Arg]) -> Result<()> {
        // SAFETY: the rules are the same.
        let dumps = unsafe { self.capture(kernel, grid, args) }?;
        if dumps != Dumps::default() {
            // Like the log, a dump that cannot be written does not fail the call.
            let _ = std::io::stdout().write_all(dumps.to_string().as_bytes());
        }
        Ok(())
    }

    /// Like [`Self::launch`], but returns the dumps and prints nothing.
    ///
    /// # Safety
    /// As for [`Self::launch`].
    pub unsafe fn capture(&self, kernel: &Kernel, grid: Grid, args: &[Arg]) -> Result<Dumps> {
        logged(&kernel.name, || {
            let args: Vec<_> = args.iter().map(|it| &it.0).collect();
            let mut buffers = self.check_launch(kernel, grid, &args)?;
            let sink = kernel.sink.as_ref().map(lock);
            let sink = sink.as_deref();
            if let Some(sink) = sink {
                let writes = [sink];
                let _turn = self.turn(Uses(&[], &writes))?;
                let empty = dump::empty_sink(sink.len());
                start(&self.lane, Op::Write { from: bytes_of(&empty), to: sink.start() }, false)?;
                buffers.push(sink);
            }
            let launch = Launch {
                program: &**kernel.program,
                grid,
                args: &args,
                sink: sink.map(Buffer::start),
            };
            // Nothing says which buffers a kernel writes.
            self.submit(Uses(&[], &buffers), Op::Launch(launch), || describe(kernel, grid, &args))?;
            sink.map_or(Ok(Dumps::default()), |sink| self.collect(sink))
        })
    }

    /// Returns the buffers among the arguments.
    fn check_launch<'a>(
        &self,
        kernel: &Kernel,
        grid: Grid,
        args: &[&Given<'a>],
    ) -> Result<Vec<&'a Buffer>> {
        let (device, wanted, threads) = (kernel.device, self.device, grid.threads);
        require!(
            device == wanted,
            "the kernel is for {device}, but must be for the queue's {wanted}"
        );
        self.device.check_reachable()?;
        require!(!threads.contains(&0), "a block's sizes are {threads:?}, but none may be 0");
        if let Some(parameters) = kernel.program.parameters() {
            let (count, wanted) = (positional(kernel, args).count(), parameters.len());
            require!(
                count == wanted,
                "there are {count} arguments, but {} takes {wanted}",
                kernel.name
            );
            for (index, (given, parameter)) in positional(kernel, args).zip(parameters).enumerate()
            {
                check_argument(index, given, parameter)?;
            }
        }
        let mut buffers = Vec::new();
        for (index, given) in args.iter().enumerate() {
            if let Given::Buffer(buffer) = given {
                buffer.expect_device(&format!("argument {index}"), self.device)?;
                buffers.push(*buffer);
            }
        }
        Ok(buffers)
    }

    fn collect(&self, sink: &Buffer) -> Result<Dumps> {
        let read = |offset, to: &mut [u32]| {
            let from = sink.range("the dump", offset, to.len())?;
            start(&self.lane, Op::Read { from, to: bytes_of_mut(to) }, false)
        };
        let mut header = [0; SINK_HEADER_WORDS];
        read(0, &mut header)?;
        let [cursor, _, lost, _] = header;
        let mut words = host_vector((cursor as usize).min(sink.len() - SINK_HEADER_WORDS))?;
        read(SINK_HEADER_WORDS, &mut words)?;
        self.backlog.publish_ready();
        Ok(dump::decode(&words, lost))
    }
}
