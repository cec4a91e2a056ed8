//! Vector instructions by meaning, for any precision, width and unit.

use iced_x86::Register;
use iced_x86::code_asm::*;

use super::Emitted;
use crate::{Precision, Scalars, Unit};

/// A vector register, or its low part.
#[derive(Clone, Copy)]
pub(super) struct Vector {
    pub index: usize,
    pub bytes: usize,
    /// Whether only the lanes under the mask count.
    pub masked: bool,
}

impl Vector {
    pub fn whole(index: usize, bytes: usize) -> Self {
        Self { index, bytes, masked: false }
    }

    /// The same lanes of another register.
    pub fn in_register(self, index: usize) -> Self {
        Self { index, ..self }
    }
}

/// Windows on this give AVX2 its masks, and their complements.
static MASK_BYTES: [[u8; 32]; 3] = [[0xff; 32], [0; 32], [0xff; 32]];

/// A kernel under construction.
pub(super) struct Code {
    pub asm: CodeAssembler,
    pub unit: Unit,
    pub precision: Precision,
}

fn xmm(index: usize) -> AsmRegisterXmm {
    xmm::get_xmm(Register::XMM0 + index as u32).expect("the index is below 32")
}

fn ymm(index: usize) -> AsmRegisterYmm {
    ymm::get_ymm(Register::YMM0 + index as u32).expect("the index is below 32")
}

fn zmm(index: usize) -> AsmRegisterZmm {
    zmm::get_zmm(Register::ZMM0 + index as u32).expect("the index is below 32")
}

/// Picks the mnemonic for the precision.
macro_rules! typed {
    ($code:ident.$single:ident | $double:ident($($operand:expr),*)) => {
        match $code.precision {
            Precision::F64 => $code.asm.$double($($operand),*),
            _ => $code.asm.$single($($operand),*),
        }
    };
}

/// Binds `$register` to the register family of a width, since each family is a type of its own.
macro_rules! sized {
    ($bytes:expr, $register:ident => $emit:expr) => {
        sized!($bytes, [16: xmm, 32: ymm, 64: zmm], $register => $emit)
    };
    ($bytes:expr, [$($width:literal: $family:ident),*], $register:ident => $emit:expr) => {
        match $bytes {
            $($width => {
                let $register = $family;
                $emit
            })*
            other => unreachable!("no such instruction on {other} bytes"),
        }
    };
}

impl Code {
    pub fn new(unit: Unit, precision: Precision) -> Emitted<Self> {
        let mut asm = CodeAssembler::new(64)?;
        // Only EVEX reaches the upper sixteen registers.
        asm.set_prefer_vex(unit == Unit::Avx2);
        Ok(Self { asm, unit, precision })
    }

    pub fn has_opmasks(&self) -> bool {
        self.unit.has_opmasks()
    }

    /// Where AVX2 keeps its mask. Its integer kernels, which have none, use it for a product.
    pub fn mask_register(&self) -> usize {
        self.unit.registers() - 1
    }

    /// Makes the mask cover the first `rax` lanes. Uses `rcx`. AVX2 leaves in `rax` the address
    /// for [`Self::poison_unused_lanes`].
    pub fn set_mask(&mut self) -> Emitted {
        if self.has_opmasks() {
            self.asm.mov(ecx, -1)?;
            self.asm.bzhi(ecx, ecx, eax)?;
            return self.asm.kmovw(k1, ecx);
        }
        self.asm.mov(rcx, MASK_BYTES[2].as_ptr() as u64)?;
        self.asm.neg(rax)?;
        self.asm.lea(rax, rcx + rax * self.precision.bytes())?;
        self.load_mask(rax)
    }

    /// For AVX2: the mask lies just before its complement.
    pub fn load_mask(&mut self, complement: AsmRegister64) -> Emitted {
        self.asm.vmovups(ymm(self.mask_register()), complement - 32)
    }

    /// Fills the lanes outside the mask with quiet NaN, on which no arithmetic raises a flag. Zero
    /// would not do, as it may meet infinity. Opmasks suppress flags by themselves.
    pub fn poison_unused_lanes(&mut self, v: Vector, complement: AsmRegister64) -> Emitted {
        sized!(v.bytes, r => self.asm.vorps(r(v.index), r(v.index), ptr(complement)))
    }

    pub fn zero(&mut self, index: usize) -> Emitted {
        self.asm.vxorps(xmm(index), xmm(index), xmm(index))
    }

    /// Lanes outside the mask are not read, and become zero.
    pub fn load(&mut self, v: Vector, from: AsmMemoryOperand) -> Emitted {
        let mask = self.mask_register();
        match (v.masked, self.has_opmasks()) {
            (false, _) => sized!(v.bytes, r => self.asm.vmovups(r(v.index), from)),
            (true, true) => {
                sized!(v.bytes, r => typed!(self.vmovups | vmovupd(r(v.index).k1().z(), from)))
            }
            (true, false) => sized!(v.bytes, [16: xmm, 32: ymm], r => {
                typed!(self.vmaskmovps | vmaskmovpd(r(v.index), r(mask), from))
            }),
        }
    }

    pub fn store(&mut self, to: AsmMemoryOperand, v: Vector) -> Emitted {
        let mask = self.mask_register();
        match (v.masked, self.has_opmasks()) {
            (false, _) => sized!(v.bytes, r => self.asm.vmovups(to, r(v.index))),
            (true, true) => {
                sized!(v.bytes, r => typed!(self.vmovups | vmovupd(to.k1(), r(v.index))))
            }
            (true, false) => sized!(v.bytes, [16: xmm, 32: ymm], r => {
                typed!(self.vmaskmovps | vmaskmovpd(to, r(mask), r(v.index)))
            }),
        }
    }

    /// Stores the first `bytes`, under 32, with no mask. It may spoil the register.
    pub fn store_start(&mut self, to: AsmMemoryOperand, index: usize, bytes: usize) -> Emitted {
        let (low, half) = (xmm(index), bytes & 16);
        if half > 0 {
            self.asm.vmovups(to, low)?;
            self.asm.vextractf128(low, ymm(index), 1)?;
        }
        match bytes - half {
            4 => self.asm.vmovss(to + half, low),
            8 => self.asm.vmovsd(to + half, low),
            _ => {
                self.asm.vmovsd(to + half, low)?;
                self.asm.vextractps(to + (half + 8), low, 2)
            }
        }
    }

    /// Stores a register's first element.
    pub fn store_scalar(&mut self, to: AsmMemoryOperand, index: usize) -> Emitted {
        typed!(self.vmovss | vmovsd(to, xmm(index)))
    }

    pub fn broadcast(&mut self, v: Vector, from: AsmMemoryOperand) -> Emitted {
        match v.bytes {
            16 => typed!(self.vbroadcastss | vmovddup(xmm(v.index), from)),
            _ => sized!(v.bytes, [32: ymm, 64: zmm], r => {
                typed!(self.vbroadcastss | vbroadcastsd(r(v.index), from))
            }),
        }
    }

    /// `sum += x * y`
    pub fn multiply_add(&mut self, sum: Vector, x: usize, y: usize) -> Emitted {
        let masked = sum.masked && self.has_opmasks();
        sized!(sum.bytes, r => {
            let sum = if masked { r(sum.index).k1() } else { r(sum.index) };
            typed!(self.vfmadd231ps | vfmadd231pd(sum, r(x), r(y)))
        })
    }

    /// `sum += x * y`, with `y` in memory. A mask needs opmasks.
    pub fn multiply_add_memory(&mut self, sum: Vector, x: usize, y: AsmMemoryOperand) -> Emitted {
        sized!(sum.bytes, r => {
            let sum = if sum.masked { r(sum.index).k1() } else { r(sum.index) };
            typed!(self.vfmadd231ps | vfmadd231pd(sum, r(x), y))
        })
    }

    /// Adds to each lane of `sum` the products of the numbers in that lane of `a` and of `b`.
    pub fn add_products(&mut self, sum: Vector, a: usize, b: usize) -> Emitted {
        let product = self.mask_register();
        match self.precision {
            Precision::F32 | Precision::F64 => self.multiply_add(sum, a, b),
            // It raises no flag, so it needs no mask.
            Precision::Bf16 => sized!(sum.bytes, r => self.asm.vdpbf16ps(r(sum.index), r(a), r(b))),
            // The unsigned operand comes first.
            Precision::Int8 => sized!(sum.bytes, r => self.asm.vpdpbusd(r(sum.index), r(b), r(a))),
            Precision::Int16 => sized!(sum.bytes, r => {
                self.asm.vpmaddwd(r(product), r(a), r(b))?;
                self.asm.vpaddd(r(sum.index), r(sum.index), r(product))
            }),
        }
    }

    /// `sum += y`, in integers. A mask needs opmasks.
    pub fn add_integers(&mut self, sum: Vector, y: AsmMemoryOperand) -> Emitted {
        sized!(sum.bytes, r => {
            let total = if sum.masked { r(sum.index).k1() } else { r(sum.index) };
            self.asm.vpaddd(total, r(sum.index), y)
        })
    }

    /// The one element at `place` as an operand that fills a vector, if a multiply-add can take one.
    pub fn spread(&self, place: AsmMemoryOperand) -> Option<AsmMemoryOperand> {
        match self.precision {
            Precision::F32 if self.has_opmasks() => Some(dword_bcst(place)),
            Precision::F64 if self.has_opmasks() => Some(qword_bcst(place)),
            _ => None,
        }
    }

    /// `v *= factor`
    pub fn scale(&mut self, v: Vector, factor: usize) -> Emitted {
        let masked = v.masked && self.has_opmasks();
        sized!(v.bytes, r => {
            let product = if masked { r(v.index).k1() } else { r(v.index) };
            typed!(self.vmulps | vmulpd(product, r(v.index), r(factor)))
        })
    }

    /// Leaves the sum of a whole register's lanes in its first lane.
    pub fn reduce(&mut self, sum: usize, spare: usize) -> Emitted {
        if self.has_opmasks() {
            self.asm.vextractf64x4(ymm(spare), zmm(sum), 1)?;
            typed!(self.vaddps | vaddpd(ymm(sum), ymm(sum), ymm(spare)))?;
            self.asm.vextractf32x4(xmm(spare), ymm(sum), 1)?;
        } else {
            self.asm.vextractf128(xmm(spare), ymm(sum), 1)?;
        }
        let (sum, spare) = (xmm(sum), xmm(spare));
        typed!(self.vaddps | vaddpd(sum, sum, spare))?;
        // Shifting brings zeros into the other lanes, which then cannot overflow.
        self.asm.vpsrldq(spare, sum, 8)?;
        typed!(self.vaddps | vaddsd(sum, sum, spare))?;
        if self.precision == Precision::F32 {
            self.asm.vmovshdup(spare, sum)?;
            self.asm.vaddss(sum, sum, spare)?;
        }
        Ok(())
    }

    /// `c = alpha * sum + beta * c` on one element, with `beta` in a register, or zero if `None`.
    pub fn update_element(
        &mut self,
        c: AsmMemoryOperand,
        sum: usize,
        alpha: usize,
        beta: Option<usize>,
    ) -> Emitted {
        typed!(self.vmulss | vmulsd(xmm(sum), xmm(sum), xmm(alpha)))?;
        if let Some(beta) = beta {
            typed!(self.vfmadd231ss | vfmadd231sd(xmm(sum), xmm(beta), c))?;
        }
        self.store_scalar(c, sum)
    }

    /// Where alpha (0) or beta (1) is.
    pub fn scalar(&self, index: usize) -> AsmMemoryOperand {
        let values = match self.precision {
            Precision::F64 => std::mem::offset_of!(Scalars<f64>, values),
            _ => std::mem::offset_of!(Scalars<f32>, values),
        };
        ptr(arg!(scalars) + (values + index * self.precision.bytes()))
    }

    /// Emits `body`, to run if the `bool` at `flag` is `wanted`.
    pub fn if_flag(
        &mut self,
        flag: AsmMemoryOperand,
        wanted: bool,
        body: impl FnOnce(&mut Self) -> Emitted,
    ) -> Emitted {
        self.asm.cmp(byte_ptr(flag), i32::from(!wanted))?;
        self.if_nonzero(body)
    }
}
