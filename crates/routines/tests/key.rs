//! A fingerprint changes with all that the sums of a report depend on.

use vitrum_routines::{
    Convention, Key, MAX_WORDS, Passed, Sample, Signature, Symbol, Value, Width,
};

#[test]
fn calls_with_one_fingerprint_have_one_shape_and_cost() {
    let mut changes = 0;
    for symbol in Symbol::all().filter(|it| it.name().starts_with("scipy_")) {
        let (signature, wide) = (Signature::new(&symbol), symbol.spelling.width == Width::Wide);
        let convention = Convention { wide, result_first: false };
        // The floating-point registers come after a gap, as on the tap's stack.
        let Some(key) = Key::new(&signature, convention, |at| at, |at| 50 + at) else { continue };
        let look = |words: &[u64], floats: &[u64]| {
            let (mut all, mut words) = (words.to_vec(), [0; MAX_WORDS]);
            all.resize(50, 0);
            all.extend(floats);
            let floats: Vec<_> = floats.iter().map(|&it| [it, 0]).collect();
            let passed =
                Passed { registers: &all, floats: &floats, stack: all.as_ptr(), convention };
            // SAFETY: a sample follows its signature.
            let fingerprint = unsafe {
                signature.capture(&passed, &mut words);
                key.fingerprint(all.as_ptr()).unwrap()
            };
            let (args, mut shape) = (signature.args(&words).unwrap(), Vec::new());
            args.for_each(|name, value| {
                let is_spacing = ["ld", "inc", "stride"].iter().any(|it| name.starts_with(it));
                shape.extend(
                    (!is_spacing && matches!(value, Value::Int(_) | Value::Text(_)))
                        .then_some(value),
                );
            });
            (fingerprint, (shape, args.cost()))
        };
        let new = || Sample::new(&signature, convention).unwrap();
        let first = new();
        let (before, count) =
            (look(first.frame.words(), &first.frame.floats), signature.passed_words);
        for at in 0..count + first.frame.floats.len() {
            let sample = new();
            let (mut words, mut floats) = (sample.frame.words().to_vec(), sample.frame.floats);
            match words.iter_mut().chain(&mut floats).nth(at).unwrap() {
                // SAFETY: this is the address of the sample's own words.
                word @ 4096..0x1_0000_0000_0000 if at < count => unsafe {
                    *(*word as *mut u64) = 0
                },
                word => *word = 0,
            }
            let after = look(&words, &floats);
            changes += usize::from(after.1 != before.1);
            assert!(after.1 == before.1 || after.0 != before.0, "{} word {at}", symbol.name());
        }
    }
    assert!(changes > 10_000, "{changes}");
}
