//! `vitrum disasm`

use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use vitrum::{MatMut, MatRef, Scalar};
use vitrum_jit::Descriptor;

use crate::bench::Shape;

/// List the instructions of a dumped kernel, of a kernel named in a log, or of a shape's kernels
#[derive(clap::Args)]
pub struct Options {
    /// A vitrum_dump_*.bin, a name such as gemm_f32_48x8_avx512_core_packed_columns, or a shape
    /// such as dgemm:NT:100x50x20
    #[arg(value_name = "FILE|KERNEL|SHAPE")]
    subject: PathBuf,
}

/// Far more than any kernel has.
const MOST_BYTES: u64 = 1 << 20;

pub fn run(Options { subject }: &Options) -> Result<()> {
    let text = subject.to_string_lossy();
    if subject.exists() || text.contains(['/', '.']) {
        return crate::print(listing(&text.escape_debug().to_string(), &read(subject)?)?);
    }
    let kernels = if text.starts_with("gemm_") {
        let found = Descriptor::all().find(|it| it.to_string() == text);
        vec![found.with_context(|| format!("there is no kernel named {text:?}"))?]
    } else {
        let shape = text.parse().map_err(|why| anyhow!("{text:?} is no file or shape: {why}"))?;
        used_by(shape)?
    };
    kernels.into_iter().try_for_each(|kernel| {
        let code = vitrum_jit::machine_code(kernel).context("code is generated only on x86-64")?;
        crate::print(listing(&kernel.to_string(), &code)?)
    })
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut code = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MOST_BYTES + 1).read_to_end(&mut code));
    read.with_context(|| format!("cannot read {path:?}"))?;
    ensure!(!code.is_empty(), "{path:?} is empty");
    ensure!(code.len() as u64 <= MOST_BYTES, "{path:?} is too large to be a kernel");
    ensure!(!code.starts_with(b"\x7fELF"), "{path:?} is an ELF file, not a dump of CPU code");
    Ok(code)
}

/// Runs the product, since only that shows for sure which kernels it takes.
fn used_by(shape: Shape) -> Result<Vec<Descriptor>> {
    let (flops, bytes) = (shape.flops(), shape.bytes());
    ensure!(flops <= 1e12 && bytes <= 2 << 30, "{shape} is too large to run for its kernels");
    if shape.double { multiply::<f64>(shape) } else { multiply::<f32>(shape) }?;
    let kernels: Vec<_> = Descriptor::all().filter(|&it| vitrum_jit::is_cached(it)).collect();
    let isa = vitrum::get_effective_cpu_isa();
    ensure!(!kernels.is_empty(), "{shape} ran on precompiled kernels; the ISA is {isa}");
    Ok(kernels)
}

fn multiply<T: Scalar + From<f32>>(Shape { transposed, m, n, k, .. }: Shape) -> Result<()> {
    let [a, b, mut c] = [m * k, k * n, m * n].map(|count| vec![T::from(0.0); count]);
    let view = |elements, rows, cols, transposed| match transposed {
        true => MatRef::row_major(elements, rows, cols),
        false => MatRef::col_major(elements, rows, cols),
    };
    let (a, b) = (view(&a, m, k, transposed[0])?, view(&b, k, n, transposed[1])?);
    vitrum::gemm(T::from(1.0), a, b, T::from(0.0), MatMut::col_major(&mut c, m, n)?)?;
    Ok(())
}

fn listing(name: &str, code: &[u8]) -> Result<String> {
    let mut formatter = IntelFormatter::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_branch_leading_zeros(false);
    options.set_space_after_operand_separator(true);
    options.set_first_operand_char_index(14);

    let mut text = format!("{name}: {} bytes\n", code.len());
    for instruction in Decoder::new(64, code, DecoderOptions::NONE) {
        if instruction.is_invalid() {
            bail!("{name} is not x86-64 code: there is no instruction at {:#x}", instruction.ip());
        }
        write!(text, "{:6x}  ", instruction.ip())?;
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    Ok(text + "\n")
}
