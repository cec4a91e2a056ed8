//! Makes sure that a library means by a name what vitrum does, before its calls are rerouted.
//!
//! Both get the same small call. That shows up another convention, such as f2c's `sdot`, which returns
//! a double; another size of integer or of real number; and an unrelated function.

use vitrum_routines::{Convention, Returned, Returns, Sample, Signature, Symbol};
use vitrum_service::process;

use super::child::{Answer, Subject};
use super::counterpart;
use crate::loader::Private;
use crate::redirect::Stub;
use crate::thunk::{self, ARGUMENT_REGISTERS, Registers};

struct Case {
    symbol: Symbol,
    /// The library's function and vitrum's.
    functions: [usize; 2],
}

pub fn agrees(stub: &Stub, wanted: &Symbol, convention: Convention, vitrum: Private) -> bool {
    let Some(library) = stub.library() else { return false };
    let is_openblas = library.findings.openblas(&library.object).is_some();
    // Only the compiler that OpenBLAS was built for is not known, and that of pip's wheels is.
    let needs_trial = |it: &Symbol| {
        !is_openblas
            || it.spelling.is_lapacke()
            || it.has_disputed_result() && !it.name().starts_with("scipy_")
    };
    let known = || {
        let verdicts = library.findings.verdicts.lock().ok()?;
        verdicts.get(&wanted.id).map(|&verdict| verdict == Answer::Yes)
    };
    if let Some(verdict) =
        (!needs_trial(wanted)).then_some(true).or_else(|| process::exclusive(known))
    {
        return verdict;
    }

    // Copying a large process is slow, so one copy tries all that is spelled alike. A complex
    // function has to wait until it is known how its result comes back.
    let others = library.stubs().iter().filter_map(|it| Some((it, Symbol::find(it.symbol())?)));
    let others = others.filter(|(_, it)| {
        let is_ready = it.spelling.is_cblas() || it.routine.returns() != Returns::Complex;
        it.spelling == wanted.spelling && it.id != wanted.id && is_ready && needs_trial(it)
    });
    let case = |(stub, symbol): (&Stub, Symbol)| {
        Some(Case { symbol, functions: [stub.target(), counterpart(vitrum, &symbol, convention)?] })
    };
    let mut cases: Vec<_> = [(stub, *wanted)].into_iter().chain(others).filter_map(case).collect();
    let subject = Subject::new(&library.object);
    process::exclusive(|| {
        known().or_else(|| {
            let mut verdicts = library.findings.verdicts.lock().ok()?;
            cases.retain(|case| !verdicts.contains_key(&case.symbol.id));
            let answers = subject.ask(cases.len(), |at| cases[at].run(convention) == Some(true));
            let verdict = answers.first().map(|&answer| answer == Answer::Yes);
            let answered = cases.iter().zip(answers).filter(|(_, it)| *it != Answer::Unasked);
            verdicts.extend(answered.map(|(case, answer)| (case.symbol.id, answer)));
            verdict
        })
    }) == Some(true)
}

impl Case {
    fn run(&self, convention: Convention) -> Option<bool> {
        let signature = Signature::new(&self.symbol);
        let samples = [Sample::new(&signature, convention)?, Sample::new(&signature, convention)?];
        Some(Sample::agree([0, 1].map(|at| (&samples[at], call(self.functions[at], &samples[at])))))
    }
}

/// Only a copy of the process gets here, so a function that is not what it seems can do no harm.
fn call(function: usize, sample: &Sample) -> Returned {
    let stack_words =
        sample.frame.words().len().saturating_sub(ARGUMENT_REGISTERS).next_multiple_of(2);
    let mut frame = vec![0; Registers::index_of_word(ARGUMENT_REGISTERS + stack_words)];
    (0..).zip(sample.frame.words()).for_each(|(at, &it)| frame[Registers::index_of_word(at)] = it);
    (0..).zip(&sample.frame.floats).for_each(|(at, &it)| frame[Registers::index_of_float(at)] = it);
    let registers = frame.as_mut_ptr().cast::<Registers>();
    // SAFETY: the words are laid out as `enter` leaves them, for a valid call of the routine.
    let results = unsafe {
        thunk::forward(registers, function, stack_words);
        &(*registers).results
    };
    Returned { integer: results.integers[0], floats: [results.floats[0][0], results.floats[1][0]] }
}
