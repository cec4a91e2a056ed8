//! Lets the VNNI and BF16 kernels run on a processor that lacks those two instructions.
//!
//! The kernels run unchanged. Each `vpdpbusd` or `vdpbf16ps` traps, and the handler does its work
//! on the saved registers. A processor that has the instruction never traps.

/// Installs the handler, and says whether this platform has one.
pub fn emulate_dot_products() -> bool {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    linux::install();
    cfg!(all(target_arch = "x86_64", target_os = "linux"))
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod linux {
    use std::arch::x86_64::__cpuid_count;
    use std::sync::OnceLock;

    use iced_x86::{Decoder, DecoderOptions, Mnemonic, OpKind, Register};

    /// The parts of XSAVE's area that hold vectors: 128 bits, the next 128, the top 256, and the
    /// upper sixteen registers.
    const COMPONENTS: [u32; 4] = [1, 2, 6, 7];
    const IN_USE_AT: usize = 512;
    static OFFSETS: OnceLock<[usize; 4]> = OnceLock::new();

    pub fn install() {
        OFFSETS.get_or_init(|| {
            // The decoder builds its tables at first use, which a handler should not.
            _ = Decoder::new(64, &[0x90], DecoderOptions::NONE).decode();
            // SAFETY: a zeroed action is valid, and the handler has the signature for SA_SIGINFO.
            unsafe {
                let mut action: libc::sigaction = std::mem::zeroed();
                (action.sa_sigaction, action.sa_flags) =
                    (trap as *const () as usize, libc::SA_SIGINFO);
                assert_eq!(libc::sigaction(libc::SIGILL, &action, std::ptr::null_mut()), 0);
            }
            COMPONENTS.map(|it| if it == 1 { 160 } else { __cpuid_count(0xd, it).ebx as usize })
        });
    }

    /// Where one lane of a register is saved. A part that was not in use is zeroed first.
    unsafe fn lane(area: *mut u8, register: Register, lane: usize) -> *mut u32 {
        let (part, bytes, within) = match (register.number(), lane) {
            (16.., _) => (3, 64, lane),
            (_, ..4) => (0, 16, lane),
            (_, ..8) => (1, 16, lane - 4),
            _ => (2, 32, lane - 8),
        };
        // SAFETY: the kernel saved every part that this processor has.
        unsafe {
            let (start, in_use) = (area.add(OFFSETS.wait()[part]), area.add(IN_USE_AT));
            if *in_use >> COMPONENTS[part] & 1 == 0 {
                start.write_bytes(0, 16 * bytes);
                *in_use |= 1 << COMPONENTS[part];
            }
            start.add(register.number() % 16 * bytes).cast::<u32>().add(within)
        }
    }

    fn bytes(sum: u32, unsigned: u32, signed: u32) -> u32 {
        let pairs = unsigned.to_le_bytes().into_iter().zip(signed.to_le_bytes());
        sum.wrapping_add_signed(pairs.map(|(x, y)| i32::from(x) * i32::from(y as i8)).sum())
    }

    /// The upper pair is added first, and subnormal numbers count as zero.
    fn bf16_pairs(sum: u32, x: u32, y: u32) -> u32 {
        let flushed =
            |bits: u32| f32::from_bits(if bits << 1 >> 24 == 0 { bits & 1 << 31 } else { bits });
        let add = |sum, [x, y]: [u32; 2]| {
            flushed(flushed(x).mul_add(flushed(y), flushed(sum)).to_bits()).to_bits()
        };
        add(add(sum, [x, y].map(|it| it & 0xffff_0000)), [x, y].map(|it| it << 16))
    }

    /// Does the whole run of instructions that it knows, since a trap costs microseconds.
    extern "C" fn trap(_: i32, _: *mut libc::siginfo_t, context: &mut libc::ucontext_t) {
        let area = context.uc_mcontext.fpregs.cast::<u8>();
        let place = &mut context.uc_mcontext.gregs[libc::REG_RIP as usize];
        let first = *place;
        loop {
            // SAFETY: in a kernel, more than 15 bytes follow the instruction before.
            let code = unsafe { std::slice::from_raw_parts(*place as *const u8, 15) };
            let it = Decoder::new(64, code, DecoderOptions::NONE).decode();
            let plain = it.op2_kind() == OpKind::Register && it.op_mask() == Register::None;
            let work = match it.mnemonic() {
                Mnemonic::Vpdpbusd if plain => bytes,
                Mnemonic::Vdpbf16ps if plain => bf16_pairs,
                _ => break,
            };
            let registers = [it.op0_register(), it.op1_register(), it.op2_register()];
            for at in 0..registers[0].size() / 4 {
                // SAFETY: the lanes are in the saved area.
                unsafe {
                    let [sum, x, y] = registers.map(|register| lane(area, register, at));
                    *sum = work(*sum, *x, *y);
                }
            }
            *place += it.len() as i64;
        }
        if *place == first {
            // SAFETY: the instruction traps again, and ends the process as it should.
            unsafe { libc::signal(libc::SIGILL, libc::SIG_DFL) };
        }
    }
}
