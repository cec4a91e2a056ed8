//! Replays a Fourier transform, through vitrum's interface or FFTW's, which oneMKL has too.

use std::f64::consts::TAU;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::time::Duration;

use anyhow::{Result, ensure};
use libloading::Library;
use num_complex::Complex64;
use vitrum_routines::{Element, Frame, Routine};

use crate::buffer::Buffer;
use crate::check::{SAMPLES, Sum, sample};
use crate::routine::Function;
use crate::{Job, clock};

type Handle = *mut u8;

/// What a job asks for. Its lengths are named from the innermost outwards: `n`, `m`, `k`.
struct Shape {
    element: Element,
    n: usize,
    m: usize,
    k: usize,
    batch: usize,
    inverse: bool,
}

/// One direction, bound to its arrays.
struct Transform {
    plan: Handle,
    arrays: [*mut u8; 2],
    /// FFTW's takes only the plan, and passes over the rest.
    execute: unsafe extern "C" fn(Handle, *mut u8, *mut u8),
    destroy: unsafe extern "C" fn(Handle),
}

impl Drop for Transform {
    fn drop(&mut self) {
        // SAFETY: the plan came from the same library, and is used no more.
        unsafe { (self.destroy)(self.plan) }
    }
}

/// The lengths, outermost first.
fn lengths(shape: &Shape) -> Vec<usize> {
    [shape.k, shape.m].into_iter().filter(|&length| length > 1).chain([shape.n]).collect()
}

/// The elements in one signal and in one spectrum.
fn counts(shape: &Shape) -> [usize; 2] {
    let bins = if shape.element.is_complex { shape.n } else { shape.n / 2 + 1 };
    [shape.n, bins].map(|last| shape.k * shape.m * last)
}

/// # Safety
/// `T` is the type of the function with that name.
unsafe fn function<T: Copy>(library: &Library, name: &str) -> Option<T> {
    // SAFETY: passed on.
    Some(*unsafe { library.get::<T>(name.as_bytes()) }.ok()?)
}

/// # Safety
/// As [`crate::replay`].
unsafe fn on_vitrum(
    shape: &Shape,
    library: &Library,
    inverse: bool,
    arrays: [*mut u8; 2],
) -> Option<Transform> {
    type Create =
        unsafe extern "C" fn(&mut Handle, c_int, c_int, *const i64, i64, Handle, Handle) -> c_int;
    let (double, complex) = (shape.element.is_double(), shape.element.is_complex);
    let kind = 1 + c_int::from(double) + 2 * c_int::from(complex);
    let lengths: Vec<_> = lengths(shape).into_iter().map(|length| length as i64).collect();
    let (mut plan, rank, batch) = (null_mut(), lengths.len() as c_int, shape.batch as i64);
    // SAFETY: these are the signatures in vitrum_fft.h.
    unsafe {
        let execute =
            function(library, if inverse { "vitrum_fft_inverse" } else { "vitrum_fft_forward" })?;
        let destroy = function(library, "vitrum_fft_destroy")?;
        let create: Create = function(library, "vitrum_fft_create")?;
        let status = create(&mut plan, kind, rank, lengths.as_ptr(), batch, null_mut(), null_mut());
        (status == 0).then(|| Transform { plan, arrays, execute, destroy })
    }
}

/// # Safety
/// As [`crate::replay`]. The arrays have the job's sizes, and are overwritten.
unsafe fn on_fftw(
    shape: &Shape,
    library: &Library,
    inverse: bool,
    arrays: [*mut u8; 2],
) -> Option<Transform> {
    const MEASURE: u64 = 0;
    let (double, complex) = (shape.element.is_double(), shape.element.is_complex);
    let name = |name: &str| format!("fftw{}_{name}", if double { "" } else { "f" });
    let suffix = if complex { "" } else { ["_r2c", "_c2r"][usize::from(inverse)] };
    let create = Function::find(library, Routine::find(&(name("plan_many_dft") + suffix))?)?;
    let lengths: Vec<_> = lengths(shape).into_iter().map(|length| length as c_int).collect();
    let counts = counts(shape).map(|count| c_int::try_from(count).ok());
    let mut frame = Frame::new(&create.signature);
    for argument in create.signature.arguments() {
        let word = match &*argument.name {
            "rank" => lengths.len() as u64,
            "n" => lengths.as_ptr() as u64,
            "howmany" => shape.batch as u64,
            "in" => arrays[0] as u64,
            "out" => arrays[1] as u64,
            "istride" | "ostride" => 1,
            "idist" => counts[usize::from(inverse)]? as u64,
            "odist" => counts[usize::from(!inverse)]? as u64,
            "sign" => (if inverse { 1i64 } else { -1 }) as u64,
            "flags" => MEASURE,
            // No array is embedded in a larger one.
            _ => 0,
        };
        frame.set(argument, &mut [word]);
    }
    // SAFETY: these are the signatures in fftw3.h.
    unsafe {
        if let Some(limit) = function::<unsafe extern "C" fn(f64)>(library, &name("set_timelimit"))
        {
            limit(1.0);
        }
        let (execute, destroy) =
            (function(library, &name("execute"))?, function(library, &name("destroy_plan"))?);
        let plan: Handle = frame.call(create.address);
        (!plan.is_null()).then(|| Transform { plan, arrays, execute, destroy })
    }
}

/// # Safety
/// As [`crate::replay`].
pub(crate) unsafe fn time(job: &Job, library: &Library, budget: Duration) -> Result<Option<f64>> {
    let element = job.standard().routine.element();
    let in_place = job.option("placement") == b'I' && element.is_complex;
    let [n, m, k, batch] = ["n", "m", "k", "batch"].map(|name| job.size(name));
    let shape = &Shape { element, n, m, k, batch, inverse: job.option("direction") != b'F' };
    let [points, bins] = counts(shape);
    let mut buffers = vec![Buffer::zeros(element, points * shape.batch)?];
    if !in_place {
        buffers.push(Buffer::zeros(Element { is_complex: true, ..element }, bins * shape.batch)?);
    }
    let last = buffers.len() - 1;
    let [signal, spectrum] = [0, last].map(|index| buffers[index].as_mut::<u8>().as_mut_ptr());
    let plan = |inverse| {
        let arrays = if inverse { [spectrum, signal] } else { [signal, spectrum] };
        // SAFETY: passed on, and the buffers have those sizes.
        unsafe {
            on_vitrum(shape, library, inverse, arrays)
                .or_else(|| on_fftw(shape, library, inverse, arrays))
        }
    };
    // An inverse transform is given the spectrum that the library itself makes.
    let directions = [false, true].into_iter().take(1 + usize::from(shape.inverse));
    let Some(transforms) = directions.map(plan).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    // SAFETY: the plan was made for these arrays, which stay where they are.
    let run = |it: &Transform| unsafe { (it.execute)(it.plan, it.arrays[0], it.arrays[1]) };

    let mut random = fastrand::Rng::with_seed(1);
    buffers[0].randomise(1.0, &mut random);
    let original = buffers[0].try_clone()?;
    run(&transforms[0]);
    check_spectrum(shape, &original, &buffers[last])?;
    let (source, input) =
        if shape.inverse { (last, buffers[last].try_clone()?) } else { (0, original.try_clone()?) };
    if shape.inverse {
        if !in_place {
            buffers[0].randomise(1.0, &mut random);
        }
        run(&transforms[1]);
        for (batch, point) in sample([shape.batch, points], SAMPLES) {
            let (index, what) =
                (batch * points + point, || format!("point {point} of signal {batch}"));
            let found = buffers[0].get(index) / points as f64;
            Sum::within(original.get(index), 1.0).expect(found, element.is_double(), what)?;
        }
    }

    let timed = &transforms[transforms.len() - 1];
    // FFTW's inverse real transforms overwrite their input too.
    Ok(Some(if in_place || (shape.inverse && !element.is_complex) {
        let restore = |buffer: &mut Buffer| buffer.copy_from(&input);
        clock::median_restoring_ns(budget, &mut buffers[source], restore, |_| run(timed))
    } else {
        clock::median_ns(budget, || run(timed))
    }))
}

fn check_spectrum(shape: &Shape, signal: &Buffer, spectrum: &Buffer) -> Result<()> {
    let [points, bins] = counts(shape);
    let split =
        |index: usize, last: usize| [index / last / shape.m, index / last % shape.m, index % last];
    for (batch, bin) in sample([shape.batch, bins], 4) {
        let frequencies = split(bin, bins / shape.k / shape.m);
        let terms = (0..points).map(|point| {
            let axes =
                split(point, shape.n).into_iter().zip(frequencies).zip([shape.k, shape.m, shape.n]);
            let turns: f64 =
                axes.map(|((at, rate), length)| (at * rate % length) as f64 / length as f64).sum();
            signal.get(batch * points + point) * Complex64::cis(-TAU * turns)
        });
        let found = spectrum.get(batch * bins + bin);
        ensure!(found.is_finite(), "wrong result: bin {bin} of spectrum {batch} is {found}");
        // A bin's size is about the root of the number of points.
        let wanted = Sum::within(Sum::of(terms).value(), 4.0 * (points as f64).sqrt());
        wanted.expect(found, shape.element.is_double(), || {
            format!("bin {bin} of spectrum {batch}")
        })?;
    }
    Ok(())
}
