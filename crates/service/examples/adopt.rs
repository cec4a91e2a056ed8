//! Another library adopts the service for a kernel of its own, and gets the verbose log in every
//! format, the ISA cap, dumps and profiler support:
//!
//! `VITRUM_VERBOSE=2 VITRUM_JIT_PROFILE=2 cargo run -p vitrum-service --example adopt`

use std::error::Error;
use std::time::Instant;

use iced_x86::code_asm::*;
use vitrum_service::log::{self, Call};
use vitrum_service::process::Lazy;
use vitrum_service::{Isa, isa_allowed, jit};

type Kernel = extern "C" fn(&mut [f32; 8]);

fn generate() -> Result<Kernel, Box<dyn Error>> {
    let (start, mut asm) = (Instant::now(), CodeAssembler::new(64)?);
    let values = ptr(if cfg!(windows) { rcx } else { rdi });
    asm.vmovups(ymm0, values)?;
    asm.vmulps(ymm0, ymm0, ymm0)?;
    asm.vmovups(values, ymm0)?;
    asm.vzeroupper()?;
    asm.ret()?;
    let code = asm.assemble(0)?;
    let mut pages = memmap2::MmapMut::map_anon(code.len())?;
    pages.copy_from_slice(&code);
    let placed: &'static [u8] = Box::leak(Box::new(pages.make_exec()?));
    jit::register("square_f32_avx", placed, start.elapsed());
    // SAFETY: the code has this signature, and its pages are never freed.
    Ok(unsafe { std::mem::transmute::<*const u8, Kernel>(placed.as_ptr()) })
}

static KERNEL: Lazy<Option<Kernel>> = Lazy::new(|| {
    let made = if isa_allowed(Isa::Avx) { generate() } else { Err("AVX is not allowed".into()) };
    made.inspect_err(|why| log::passed_over("square", "jit", &why.to_string())).ok()
});

fn square(values: &mut [f32; 8]) {
    let (kernel, timer) = (*KERNEL, log::start());
    match kernel {
        Some(kernel) => kernel(values),
        None => *values = values.map(|x| x * x),
    }
    if let Some(timer) = timer {
        let (name, isa) = kernel.map_or(("loop", Isa::Baseline), |_| ("jit", Isa::Avx));
        timer.finish(Call::new("square", &[("n", values.len().into())], name, isa).flops(8));
    }
}

/// Squares eight numbers.
pub fn main() {
    let mut values = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0];
    square(&mut values);
    println!("{values:?}");
}
