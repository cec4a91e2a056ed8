//! A frame reaches a function whole, however many arguments that has.

use vitrum_routines::{Frame, Signature, Symbol};

#[test]
fn all_24_words_of_dsyevr_arrive() {
    type W = u64;
    #[rustfmt::skip]
    extern "C" fn dsyevr(
        jobz: &W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W, _: W,
        _: W, _: W, _: W, _: W, liwork: &W, info: &mut W, _: W, _: W, last_length: W,
    ) {
        *info = jobz * 10_000 + liwork * 100 + last_length;
    }
    let signature = Signature::new(&Symbol::all().find(|it| it.name() == "dsyevr_").unwrap());
    let (mut frame, [mut jobz, mut liwork, mut info]) = (Frame::new(&signature), [[7], [9], [0]]);
    for (name, memory) in [("jobz", &mut jobz), ("liwork", &mut liwork), ("info", &mut info)] {
        frame.set(signature.arguments().find(|it| it.name == name).unwrap(), memory);
    }
    assert_eq!(frame.words().len(), 24);
    // SAFETY: the function reads only the arguments that were set.
    unsafe { frame.call::<()>(dsyevr as *const u8) };
    assert_eq!(info, [70_901]);
}
