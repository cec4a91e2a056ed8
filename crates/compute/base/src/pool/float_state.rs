//! Carries the floating-point state between a caller and its workers.
//!
//! Rounding and flush-to-zero modes go out and exception flags come back, so that neither the bits
//! nor the flags depend on which thread did the work.

pub(super) use platform::{adopt, control, flags, raise};

#[cfg(target_arch = "x86_64")]
mod platform {
    use std::arch::asm;

    const FLAGS: u32 = 0x3f;

    fn read() -> u32 {
        let mut mxcsr = 0;
        // SAFETY: stores four bytes into a local.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mxcsr, options(nostack)) };
        mxcsr
    }

    fn write(mxcsr: u32) {
        // SAFETY: the modes are ones that the caller of the library already runs under.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mxcsr, options(nostack, readonly)) };
    }

    pub fn control() -> u64 {
        (read() & !FLAGS).into()
    }

    /// Also clears the flags.
    pub fn adopt(control: u64) {
        write(control as u32);
    }

    pub fn flags() -> u64 {
        (read() & FLAGS).into()
    }

    pub fn raise(flags: u64) {
        if flags & !self::flags() != 0 {
            write(read() | flags as u32);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod platform {
    use std::arch::asm;

    pub fn control() -> u64 {
        let fpcr;
        // SAFETY: reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) fpcr, options(nostack)) };
        fpcr
    }

    /// Also clears the flags.
    pub fn adopt(control: u64) {
        // SAFETY: the modes are ones that the caller of the library already runs under.
        unsafe { asm!("msr fpcr, {}", "msr fpsr, xzr", in(reg) control, options(nostack)) };
    }

    pub fn flags() -> u64 {
        let fpsr;
        // SAFETY: reads a register.
        unsafe { asm!("mrs {}, fpsr", out(reg) fpsr, options(nostack)) };
        fpsr
    }

    pub fn raise(flags: u64) {
        // SAFETY: only sets sticky flags.
        unsafe { asm!("msr fpsr, {}", in(reg) self::flags() | flags, options(nostack)) };
    }
}

/// Elsewhere workers keep the state that they were started with.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod platform {
    pub fn control() -> u64 {
        0
    }

    pub fn adopt(_control: u64) {}

    pub fn flags() -> u64 {
        0
    }

    pub fn raise(_flags: u64) {}
}
