//! A call's sizes and options in a few characters, such as `64x32x16 NT row`.

use std::fmt::Write;

use super::Arg::*;
use super::{Args, Standard};

pub(crate) fn shape(routine: Option<&Standard>, args: &Args) -> String {
    let mut text = String::with_capacity(64);
    let is_transform =
        routine.is_some_and(|it| it.routine.stem == "fft") || args.get(Placement).is_some();
    // A transform's lengths are named from the innermost outwards.
    let sizes = if is_transform { [K, M, N, Nrhs] } else { [M, N, K, Nrhs] };
    for size in sizes.into_iter().filter_map(|arg| args.get(arg)) {
        if !text.is_empty() {
            text.push('x');
        }
        text.push_str(size);
    }
    match (args.batch, args.get(Batch)) {
        (Some(1), _) | (None, None | Some("1")) => {}
        (Some(count), _) => drop(write!(text, "*{count}")),
        (None, Some(count)) => text.extend(["*", count]),
    }
    if let (Some(below), Some(above)) = (args.get(Kl), args.get(Ku)) {
        text.extend([" kl=", below, " ku=", above]);
    }

    let options = [Jobz, Jobu, Jobvt, Jobvl, Jobvr, Side, Uplo, Trans, Transa, Transb];
    for (index, letters) in options.into_iter().filter_map(|arg| args.get(arg)).enumerate() {
        if index == 0 && !text.is_empty() {
            text.push(' ');
        }
        letters.chars().for_each(|letter| text.push(letter.to_ascii_uppercase()));
    }
    let mut word = |separator, word: Option<&str>| {
        if let Some(word) = word {
            if !text.is_empty() {
                text.push(separator);
            }
            text.push_str(word);
        }
    };
    word(' ', args.get(Problem));
    word(' ', args.get(Kind));
    word(' ', args.get(Direction));
    word(' ', args.get(Layout).filter(|&layout| layout != "packed"));
    word(' ', args.get(Src));
    if args.get(Src) != args.get(Weights) || args.get(Src) != args.get(Dst) {
        word(':', args.get(Weights));
        word(':', args.get(Dst));
    }
    text
}
