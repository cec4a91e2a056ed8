//! Calls a BLAS or LAPACK routine from its list of parameters.

use std::time::Duration;

use anyhow::{Result, ensure};
use libloading::Library;
use num_complex::Complex64;
use vitrum_report::routines::Routine;

use crate::array::Buffer;
use crate::operands::{self, Operand, Structure};
use crate::{Job, check, clock};

/// A rotation's cosine and sine.
pub(crate) const ROTATION: [f64; 2] = [0.6, 0.8];

/// Every argument is one word: a pointer, or the length of a string. On x86-64 and AArch64 a
/// function may be passed more words than it takes, so one signature serves all.
type Word = *mut u8;
type Words = [Word; 18];

/// # Safety
/// `function` takes at most these words, and they are valid for it. It returns a `T`, unless that
/// is `()`.
unsafe fn call<T>(function: *const u8, words: &Words) -> T {
    type W = Word;
    type Function<T> =
        unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W) -> T;
    let [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r] = *words;
    // SAFETY: passed on.
    unsafe {
        let function = std::mem::transmute::<*const u8, Function<T>>(function);
        function(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r)
    }
}

/// A routine under its plain name, or that of an ILP64 build or of pip's NumPy and SciPy.
fn find(library: &Library, routine: &Routine) -> Option<*const u8> {
    // Libraries disagree on how Fortran returns a complex number, but not on this CBLAS name.
    let is_cblas = routine.parameters[0] == "result";
    let name =
        if is_cblas { format!("cblas_{}_sub", routine.name) } else { format!("{}_", routine.name) };
    let names =
        ["", "scipy_"].into_iter().flat_map(|it| ["", "64_"].map(|end| format!("{it}{name}{end}")));
    // SAFETY: only the address is taken.
    names
        .into_iter()
        .find_map(|name| Some(*unsafe { library.get::<*const u8>(name.as_bytes()) }.ok()?))
}

/// A job's arguments.
pub(crate) struct Frame<'a> {
    pub job: &'a Job,
    pub operands: Vec<(Operand, Buffer)>,
    /// What the written operands held at first.
    pub originals: Vec<Option<Buffer>>,
    /// Wide enough for either kind of integer.
    pub pivots: Vec<i64>,
    pub tau: Buffer,
    work: Buffer,
    work_length: i64,
    /// A place for each parameter that is not an array. Integers are passed as 64 bits, whose low
    /// half is what a 32-bit library reads.
    scalars: Vec<Buffer>,
}

impl<'a> Frame<'a> {
    fn new(job: &'a Job) -> Result<Self> {
        let (routine, mut random) = (job.routine(), fastrand::Rng::with_seed(1));
        let zeros = |length| Buffer::zeros(routine.element, length);
        let (mut filled, mut originals) = (Vec::new(), Vec::new());
        for operand in operands::of(job).unwrap_or_default() {
            let (layout, order) = (operand.layout, operand.layout.rows);
            let mut buffer = zeros(layout.span() as usize)?;
            // What is solved with gets one large element in each column, so that errors stay small.
            // For LU those lie off the diagonal, so that rows are swapped as they usually are.
            let is_lu = operand.name == "a" && matches!(routine.stem, "gesv" | "getrs");
            let is_solved = is_lu
                || matches!(layout.structure, Structure::Triangular { .. })
                || (operand.name == "a" && routine.stem.starts_with("po"));
            buffer.randomise(if is_solved { 1.0 / order as f64 } else { 1.0 }, &mut random);
            if is_solved || layout.structure == Structure::Hermitian {
                let shift = if is_lu { order / 2 + 1 } else { 0 };
                for index in (0..order).filter_map(|col| layout.index((col + shift) % order, col)) {
                    buffer.set_real(index, 1.0 + random.f64());
                }
            }
            originals.push(operand.is_written.then(|| buffer.try_clone()).transpose()?);
            filled.push((operand, buffer));
        }
        let steps = if routine.parameters.contains(&"info") { job.n } else { 0 };
        Ok(Self {
            job,
            operands: filled,
            originals,
            pivots: vec![0; steps],
            tau: zeros(steps)?,
            work: zeros(1)?,
            work_length: -1,
            scalars: Vec::new(),
        })
    }

    fn stride(&self, name: &str) -> i64 {
        let operand = self.operands.iter().find(|(operand, _)| operand.name == name);
        operand.map_or(1, |(operand, _)| operand.layout.stride())
    }

    /// The value of a parameter that is an integer or a letter.
    fn integer(&self, name: &str) -> i64 {
        let job = self.job;
        let letter =
            |is_first, letters: &[u8; 2]| i64::from(if is_first { letters[0] } else { letters[1] });
        match name {
            "m" => job.m as i64,
            "n" => job.n as i64,
            "k" => job.k as i64,
            "nrhs" => job.nrhs as i64,
            "kl" => job.band[0] as i64,
            "ku" => job.band[1] as i64,
            "lda" | "ldb" | "ldc" | "incx" | "incy" => self.stride(&name[name.len() - 1..]),
            "lwork" => self.work_length,
            "trans" | "transa" => job.trans[0].into(),
            "transb" => job.trans[1].into(),
            "side" => letter(job.left, b"LR"),
            "uplo" => letter(job.upper, b"UL"),
            "diag" => letter(job.unit, b"UN"),
            _ => 0,
        }
    }

    /// The words for `routine`. They last until this is called again.
    fn words(&mut self, routine: &Routine) -> Result<Words> {
        let value = |integer: i64| std::ptr::without_provenance_mut(integer as usize);
        // What follows the parameters is the lengths of the strings.
        let mut words = [value(1); 18];
        self.scalars.clear();
        for (word, &name) in words.iter_mut().zip(&routine.parameters) {
            let mut place = Buffer::zeros(routine.element, 1)?;
            let integer = self.integer(name);
            match name {
                "alpha" => place.set_real(0, self.job.alpha.value()),
                "beta" => place.set_real(0, self.job.beta.value()),
                "cos" => place.set_real(0, ROTATION[0]),
                "sin" => place.set_real(0, ROTATION[1]),
                // SAFETY: a buffer has at least one aligned cache line.
                _ => unsafe { place.pointer().cast::<i64>().write(integer) },
            }
            let array = self.operands.iter_mut().find(|(operand, _)| operand.name == name);
            *word = match (name, array) {
                (_, Some((_, buffer))) => buffer.pointer(),
                ("ipiv", _) => self.pivots.as_mut_ptr().cast(),
                ("tau", _) => self.tau.pointer(),
                ("work", _) => self.work.pointer(),
                ("n" | "incx" | "incy", _) if routine.parameters[0] == "result" => value(integer),
                _ => place.pointer(),
            };
            self.scalars.push(place);
        }
        if routine.parameters[0] == "result" {
            words[..6].rotate_left(1);
        }
        Ok(words)
    }

    /// Makes one call, and returns the routine's value if it has one.
    ///
    /// # Safety
    /// `function` is `routine`, whose parameters are among those of the job's.
    unsafe fn run(&mut self, routine: &Routine, function: *const u8) -> Result<Complex64> {
        let words = self.words(routine)?;
        // SAFETY: the words follow the routine's parameters, and `Job::new` has checked the sizes.
        let value = unsafe {
            match routine.stem {
                "dot" | "nrm2" | "asum" if routine.element.double => call::<f64>(function, &words),
                "dot" | "nrm2" | "asum" => call::<f32>(function, &words).into(),
                "amax" => call::<i32>(function, &words).into(),
                _ => {
                    call::<()>(function, &words);
                    0.0
                }
            }
        };
        if let (Some(&"info"), Some(place)) = (routine.parameters.last(), self.scalars.last_mut()) {
            // SAFETY: as for the write.
            let info = unsafe { place.pointer().cast::<i32>().read() };
            ensure!(info == 0, "wrong result: {} returned info={info}", routine.name);
        }
        Ok(if routine.parameters[0] == "result" { self.scalars[0].get(0) } else { value.into() })
    }
}

/// # Safety
/// As [`crate::replay`].
pub(crate) unsafe fn time(job: &Job, library: &Library, budget: Duration) -> Result<Option<f64>> {
    let routine = job.routine();
    let Some(function) = find(library, routine) else { return Ok(None) };
    // A solver is given the factors that the library itself makes.
    let is_solver = routine.stem.ends_with("trs");
    let square = Job { m: job.n, ..job.clone() };
    let mut frame = Frame::new(if is_solver { &square } else { job })?;
    // SAFETY: each function was found under its routine's name.
    let value = unsafe {
        if let Some(factoring) =
            Routine::find(&routine.name.replace("trs", "trf")).filter(|_| is_solver)
        {
            let Some(function) = find(library, factoring) else { return Ok(None) };
            frame.run(factoring, function)?;
        }
        if routine.parameters.contains(&"lwork") {
            frame.run(routine, function)?;
            frame.work_length =
                (frame.work.get(0).re.min(i32::MAX.into()) as i64).max(job.n as i64);
            frame.work = Buffer::zeros(routine.element, frame.work_length as usize)?;
        }
        frame.run(routine, function)?
    };
    check::result(&frame, value)?;

    let words = frame.words(routine)?;
    // SAFETY: as in `run`. The frame's buffers stay where they are.
    let again = || unsafe { call::<()>(function, &words) };
    // These would overflow or underflow if they were repeated on their own results.
    let spoils = routine.stem == "scal"
        || routine.parameters.iter().any(|it| matches!(*it, "diag" | "info"));
    if !spoils {
        return Ok(Some(clock::median_ns(budget, again)));
    }
    let restore = |frame: &mut Frame| {
        let pairs = frame.operands.iter_mut().zip(&frame.originals).skip(usize::from(is_solver));
        for ((_, buffer), original) in pairs {
            original.iter().for_each(|original| buffer.copy_from(original));
        }
    };
    Ok(Some(clock::median_restoring_ns(budget, &mut frame, restore, |_| again())))
}
