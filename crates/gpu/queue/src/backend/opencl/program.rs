//! Builds programs, and launches users' kernels.

use std::sync::Mutex;

use opencl3::error_codes as codes;
use opencl3::kernel::{self as cl_kernel, Kernel};
use opencl3::program::Program;

use super::stream::{Argument, Sequence};
use super::{Gpu, failed};
use crate::backend::{self, Launch, Parameter, Takes};
use crate::failure::require;
use crate::kernel::Given;
use crate::{Error, Result, Source, dump, lock};

pub(super) fn build(gpu: &Gpu, name: &str, text: &str, options: &str) -> Result<Program> {
    let mut program = Program::create_from_source(&gpu.context, text)
        .map_err(failed("clCreateProgramWithSource"))?;
    match program.build(&[gpu.device.id()], options) {
        Ok(()) => Ok(program),
        Err(code)
            if matches!(
                code.0,
                codes::CL_BUILD_PROGRAM_FAILURE | codes::CL_INVALID_BUILD_OPTIONS
            ) =>
        {
            let log = program.get_build_log(gpu.device.id()).unwrap_or_default();
            let log = log.trim_end_matches(['\0', '\n']);
            Err(Error::invalid_arguments(format!("{name} does not compile ({code}):\n{log}")))
        }
        Err(code) => Err(failed("clBuildProgram")(code)),
    }
}

pub(super) fn binary(program: &Program) -> Vec<u8> {
    program.get_binaries().ok().and_then(|all| all.into_iter().next()).unwrap_or_default()
}

pub(super) struct Custom {
    kernel: Mutex<Kernel>,
    program: Program,
    parameters: Vec<Parameter>,
    /// The place of the sink among all the kernel's parameters.
    sink: Option<usize>,
    most_threads: usize,
    /// The shared memory that its own variables leave for arguments.
    spare_shared: usize,
}

impl Custom {
    pub fn new(gpu: &Gpu, source: &Source) -> Result<Self> {
        let (name, options) = (&source.name, source.options.join(" "));
        let program = build(gpu, name, &source.text, &format!("-cl-kernel-arg-info {options}"))?;
        let kernel = Kernel::create(&program, name).map_err(|code| match code.0 {
            codes::CL_INVALID_KERNEL_NAME => {
                let names = program.get_kernel_names().unwrap_or_default().replace(';', ", ");
                Error::invalid_arguments(format!("the source has no kernel {name}, only [{names}]"))
            }
            _ => failed("clCreateKernel")(code),
        })?;
        let parameter = |index| {
            let takes = match kernel.get_arg_address_qualifier(index)? {
                cl_kernel::CL_KERNEL_ARG_ADDRESS_LOCAL => Takes::Shared,
                cl_kernel::CL_KERNEL_ARG_ADDRESS_PRIVATE => Takes::Value,
                _ => Takes::Buffer,
            };
            Ok(Parameter { name: kernel.get_arg_name(index)?, takes })
        };
        let parameters: opencl3::Result<Vec<_>> =
            kernel.num_args().and_then(|count| (0..count).map(parameter).collect());
        let mut parameters = parameters.map_err(failed("clGetKernelArgInfo"))?;
        let sink = parameters.iter().position(|it| it.name == dump::SINK_NAME);
        sink.map(|index| parameters.remove(index));

        let id = gpu.device.id();
        let most_threads = kernel.get_work_group_size(id).unwrap_or(usize::MAX);
        let all = gpu.device.local_mem_size().unwrap_or(u64::MAX);
        let own = kernel.get_local_mem_size(id).unwrap_or(0);
        require!(own <= all, "{name} has {own} bytes of shared memory, but the device has {all}");
        let (kernel, spare_shared) = (Mutex::new(kernel), (all - own) as usize);
        Ok(Self { kernel, program, parameters, sink, most_threads, spare_shared })
    }

    /// # Safety
    /// The launch's caller vouches for the kernel.
    pub unsafe fn launch(&self, sequence: &mut Sequence, launch: &Launch) -> Result<()> {
        let Launch { grid, args, sink, .. } = *launch;
        // Some drivers abort the process over these limits.
        let (threads, most) =
            (grid.threads.map(u128::from).iter().product::<u128>(), self.most_threads);
        require!(
            threads <= most as u128,
            "a block has {threads} threads, but must have at most {most}"
        );
        let shared = args.iter().map(|it| if let Given::Shared(bytes) = it { *bytes } else { 0 });
        let (shared, most) = (shared.fold(0, usize::saturating_add), self.spare_shared);
        require!(shared <= most, "shared memory is {shared} bytes, but must be at most {most}");

        let mut arguments: Vec<_> = (args.iter())
            .map(|given| match given {
                Given::Buffer(buffer) => Argument::Memory(buffer.start().handle),
                Given::Value(bytes, _) => Argument::Bytes(bytes),
                Given::Shared(bytes) => Argument::Local(*bytes),
            })
            .collect();
        if let Some((index, sink)) = self.sink.zip(sink) {
            arguments.insert(index, Argument::Memory(sink.handle));
        }
        let [blocks, threads] = [grid.blocks, grid.threads].map(|it| it.map(|size| size as usize));
        // SAFETY: the arguments are of the parameters' kinds, and the caller vouches for the rest.
        unsafe { sequence.launch(&lock(&self.kernel), blocks, threads, &arguments) }
    }
}

impl backend::Program for Custom {
    fn parameters(&self) -> Option<&[Parameter]> {
        Some(&self.parameters)
    }

    fn dumps(&self) -> bool {
        self.sink.is_some()
    }

    fn binary(&self) -> Vec<u8> {
        binary(&self.program)
    }
}
