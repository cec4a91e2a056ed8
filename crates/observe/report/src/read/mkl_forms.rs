//! oneMKL's calls that are not plain Fortran ones: SYCL's, ScaLAPACK's, and variants of the product.

use super::cut;
use super::mkl::{arguments, by_position, is_address};
use crate::record::{Call, Grid};
use crate::routines::{Arg, Args, Standard, shape};

/// The standard routine behind a name for 64-bit integers, or for the 3M method.
pub(super) fn variant_of(name: &str) -> Option<&'static Standard> {
    Standard::find(&name.strip_suffix("_64").unwrap_or(name).replace("GEMM3M", "GEMM"))
}

/// A product with a packed operand, into which alpha has gone already.
pub(super) fn packed<'a>(call: &mut Call<'a>, name: &str, list: &'a str) -> Option<()> {
    let routine =
        Standard::find(name.strip_suffix("_64").unwrap_or(name).strip_suffix("_COMPUTE")?)?;
    let slots: Vec<_> =
        routine.slots.iter().copied().filter(|it| !matches!(it, Some(("alpha", _)))).collect();
    let mut args = Args::default();
    by_position(&mut args, &slots, arguments(list)).then_some(())?;
    args.set(Arg::Layout, "col");
    (call.shape, call.standard) = (shape(Some(routine), &args), Some(routine));
    for trans in [Arg::Transa, Arg::Transb] {
        if args.letter(trans) == Some(b'P') {
            args.set(trans, "N");
        }
    }
    call.args = args;
    Some(())
}

/// Adds up the work of a batch whose sizes are lists, with one for each group.
pub(super) fn count_groups(call: &mut Call, routine: &Standard) -> Option<()> {
    let sizes = [Arg::M, Arg::N, Arg::K, Arg::Batch];
    let [m, n, k, batch] = sizes.map(|size| {
        call.args.get(size)?.strip_prefix('{')?.strip_suffix('}').map(|list| list.split(','))
    });
    let (mut flops, mut bytes) = (0.0, 0.0);
    for (((m, n), k), batch) in m?.zip(n?).zip(k?).zip(batch?) {
        let mut group = Args::default();
        sizes.into_iter().zip([m, n, k, batch]).for_each(|(size, value)| group.set(size, value));
        let work = routine.work(&group)?;
        (flops, bytes) = (flops + work.0, bytes + work.1);
    }
    (call.flops, call.bytes) = (flops, bytes);
    Some(())
}

/// `oneapi::mkl::blas::dgemm` or `oneapi::mkl::blas::column_major::gemm[float]`. The queue and perhaps
/// the layout come before Fortran's arguments, and offsets or events after them.
pub(super) fn sycl<'a>(call: &mut Call<'a>, path: &str, list: &'a str) -> Option<()> {
    let (stem, element) = cut(&call.routine, b'[').unwrap_or((&call.routine, ""));
    let letter = match (
        element.contains("complex"),
        element.contains("double"),
        element.contains("float"),
    ) {
        (true, true, _) => "z",
        (true, _, true) => "c",
        (_, true, _) => "d",
        (_, _, true) => "s",
        _ => "",
    };
    let routine = Standard::find(&[letter, stem].concat())?;
    let mut values = arguments(list).peekable();
    values.next_if(|queue| is_address(queue));
    let layout = values.next_if(|it| it.ends_with("Major")).unwrap_or(path);
    let letter = |value: &'a str| match value {
        "NonTranspose" | "NonUnit" => "N",
        "Transpose" => "T",
        "ConjugateTranspose" | "ConjTranspose" => "C",
        "Upper" | "Unit" => "U",
        "Lower" | "Left" => "L",
        "Right" => "R",
        other => other,
    };
    let (mut args, values) = (Args::default(), values.map(letter).take(routine.slots.len()));
    by_position(&mut args, &routine.slots, values).then_some(())?;
    args.size(Arg::N)?;
    if args.get(Arg::Lda).is_some() {
        let by_rows = layout.contains("RowMajor") || layout.contains("row_major");
        args.set(Arg::Layout, if by_rows { "row" } else { "col" });
    }
    (call.args, call.standard) = (args, Some(routine));
    Some(())
}

/// `PDPOTRF(l,2048,...,nb={256,256},myid={0,0},process_grid={2,1})`. The options and sizes come first,
/// as in LAPACK's routine, and the work is this process's even share.
pub(super) fn distributed<'a>(call: &mut Call<'a>, name: &str, list: &'a str) -> Option<()> {
    let pair = |key: &str| {
        let value = arguments(list).find_map(|it| it.strip_prefix(key)?.strip_prefix("={"))?;
        let (first, second) = cut(value.strip_suffix('}')?, b',')?;
        first.trim().parse().ok().zip(second.trim().parse().ok())
    };
    let grid = pair("process_grid").zip(pair("myid"));
    call.origin.grid = grid.map(|((rows, cols), (row, col))| Grid { rows, cols, row, col });
    let routine = variant_of(name.strip_prefix('P')?)?;
    let mut args = Args::default();
    let leading = routine.slots.iter().map_while(|&slot| slot).zip(arguments(list));
    for ((name, arg), value) in leading.filter(|(_, value)| !is_address(value)) {
        args.put(name, arg, value);
    }
    args.size(Arg::N)?;
    if let Some((grid, (flops, bytes))) = call.origin.grid.zip(routine.work(&args)) {
        let sharers = (f64::from(grid.rows) * f64::from(grid.cols)).max(1.0);
        (call.flops, call.bytes) = (flops / sharers, bytes / sharers);
    }
    call.precision = routine.precision;
    call.shape = shape(Some(routine), &args);
    Some(())
}
