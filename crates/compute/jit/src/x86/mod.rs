//! The x86-64 generator: one for every precision and vector unit.

/// The memory operand of a field of [`Args`](crate::Args), whose offsets do not depend on `T`.
macro_rules! arg {
    ($($field:ident).+) => {
        iced_x86::code_asm::qword_ptr(
            iced_x86::code_asm::rdi + std::mem::offset_of!(crate::Args<f64>, $($field).+),
        )
    };
}

mod dot;
mod exact;
mod frame;
mod outer;
mod sums;
#[cfg(test)]
mod tests;
mod vector;

use crate::{Descriptor, Form, Shape};

pub(crate) type Emitted<T = ()> = Result<T, iced_x86::IcedError>;

/// What [`kernel`](crate::kernel) would publish, if there is such a kernel.
pub fn machine_code(descriptor: Descriptor) -> Option<Vec<u8>> {
    descriptor.fits().then(|| generate(descriptor).ok())?
}

/// The machine code of a kernel, for the System V calling convention. It can run at any address.
pub(crate) fn generate(descriptor: Descriptor) -> Emitted<Vec<u8>> {
    assert!(descriptor.fits(), "{descriptor:?} does not fit in the registers");
    let mut code = vector::Code::new(descriptor.unit, descriptor.precision)?;
    match descriptor.form {
        Form::Outer(a, b) => outer::emit(&mut code, descriptor, a, b)?,
        Form::Dot => dot::emit(&mut code, descriptor)?,
    }
    code.asm.assemble(0)
}

/// The same for an exact kernel. The shape must have a key.
pub(crate) fn generate_exact(shape: &Shape) -> Emitted<Vec<u8>> {
    let mut code = vector::Code::new(shape.unit, shape.precision)?;
    exact::emit(&mut code, shape)?;
    code.asm.assemble(0)
}
