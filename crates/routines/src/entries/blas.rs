//! The entries of BLAS and its extensions.

use super::{Call, Check, Entry};
use crate::Operand;

pub fn level1(call: &Call) -> Option<Entry> {
    // Level 1 refuses nothing. A negative length means that there is nothing to do.
    let n = call.n.or_else(|| call.arguments.integer("n").filter(|&n| n < 0).map(|_| 0));
    let (x, y) = (n.map(|n| call.vector("x", n)), n.map(|n| call.vector("y", n)));
    // So does an increment below 1, for a routine with one vector.
    let is_forwards = || call.arguments.integer("incx").is_none_or(|step| step > 0);
    let alone = || n.map(|n| call.vector("x", if is_forwards() { n } else { 0 }));
    // Some routines treat a complex vector as a real one of twice the length.
    let by_parts = |operations: i128| Some(operations * call.element.parts() as i128);
    let scalar = |name| call.vector(name, 1).updated();
    // Callers scale by zero to clear memory that was never set.
    let scaled = || Some(alone()?.updated().read_if(!call.is_skipped()));
    const ROTATION: &str = "X = c x + s y; Y = c y - s x";
    Some(match call.stem {
        "swap" => call.entry(0, [x?.updated(), y?.updated()]).satisfies("X = y; Y = x"),
        "copy" => call.entry(0, [x?, y?.output()]).satisfies("Y = x"),
        "scal" => call.entry(alone()?.counted, [scaled()?]).satisfies("X = alpha x"),
        "sscal" | "dscal" => {
            Entry::exact(by_parts(alone()?.counted), [scaled()?]).satisfies("X = alpha x")
        }
        "axpy" => call.update(2 * n?, [x?, y?]).satisfies("Y = alpha x + y"),
        "axpby" => {
            let each = if call.arguments.equals("beta", 1) { 2 } else { 3 };
            call.update(each * n?, [x?, y?]).satisfies("Y = alpha x + beta y")
        }
        "dot" | "dotu" => call.entry(2 * n?, [x?, y?]).satisfies("result = x^T y"),
        "dotc" => call.entry(2 * n?, [x?, y?]).satisfies("result = x^H y"),
        "dsdot" | "sdsdot" => call.entry(2 * n?, [x?, y?]),
        // Libraries differ in whether they read a vector that runs backwards.
        "nrm2" => Entry::exact(by_parts(2 * n?), [x?.read_if(is_forwards())])
            .satisfies("result result = x^H x"),
        "asum" => Entry::exact(by_parts(alone()?.counted), [alone()?]).checked(Check::AbsoluteSum),
        "amax" => call.entry(0, [alone()?]).checked(Check::Largest),
        "rot" => call.entry(6 * n?, [x?.updated(), y?.updated()]).satisfies(ROTATION),
        "srot" | "drot" => {
            Entry::exact(by_parts(6 * n?), [x?.updated(), y?.updated()]).satisfies(ROTATION)
        }
        "rotm" => call.entry(6 * n?, [x?.updated(), y?.updated()]),
        "rotg" => call.entry(0, ["a", "b", "c", "s"].map(scalar)),
        "rotmg" => {
            let [d1, d2, x1] = ["d1", "d2", "x1"].map(scalar);
            call.entry(0, [d1, d2, x1, call.vector("y1", 1), call.vector("param", 5).output()])
        }
        "scabs1" | "dcabs1" => Entry::exact(Some(1), [call.vector("z", 1)]),
        _ => return None,
    })
}

pub fn level2(call: &Call) -> Option<Entry> {
    let (m, n) = (call.m, call.n?);
    let (x, y, half) = (call.vector("x", n), call.vector("y", n), || call.half("a", n));
    let general = |a: Operand| {
        let trans = call.trans("trans")?;
        let [rows, cols] = if matches!(trans, b'N' | b'R') { [m?, n] } else { [n, m?] };
        let operands = [Operand { trans, ..a }, call.vector("x", cols), call.vector("y", rows)];
        Some(call.update(2 * a.counted, operands).satisfies("Y = alpha a x + beta y"))
    };
    let triangular = || {
        let a = half()?.applied(call.trans("trans")?);
        Some(call.entry(2 * a.counted, [a, x.updated()]))
    };
    let outer =
        || Some(call.update(2 * m? * n, [call.vector("x", m?), y, call.dense("a", [m?, n])]));
    let entry = match call.stem {
        "gemv" => general(call.dense("a", [m?, n]))?,
        "gbmv" => general(call.band("a", [m?, n], [call.size("kl")?, call.size("ku")?]))?,
        "symv" | "hemv" | "sbmv" | "hbmv" | "spmv" | "hpmv" => {
            let a = half()?;
            call.update(4 * a.counted, [a, x, y]).satisfies("Y = alpha a x + beta y")
        }
        "trmv" | "tbmv" | "tpmv" => triangular()?.satisfies("X = a x"),
        "trsv" | "tbsv" | "tpsv" => triangular()?.satisfies("a X = x"),
        "ger" | "geru" => outer()?.satisfies("A = alpha x y^T + a"),
        "gerc" => outer()?.satisfies("A = alpha x y^H + a"),
        "syr" | "her" | "spr" | "hpr" => {
            let a = half()?;
            call.update(2 * a.counted, [x, a]).satisfies("A = alpha x x^H + a")
        }
        "syr2" | "her2" | "spr2" | "hpr2" => {
            let a = half()?;
            call.update(4 * a.counted, [x, y, a]).satisfies("A = alpha x y^H + alpha y x^H + a")
        }
        _ => return None,
    };
    // The complex symmetric forms belong to LAPACK.
    Some(entry.replayed_if(!(call.element.is_complex && call.stem.starts_with('s'))))
}

pub fn level3(call: &Call) -> Option<Entry> {
    const PRODUCT: &str = "C = alpha a b + beta c";
    let (m, n, k) = (call.m, call.n?, call.k);
    let factor = |name, size, trans| Some(call.dense(name, size).applied(call.trans(trans)?));
    // `real_bytes` is the size of the numbers in A and B.
    let product = |real_bytes| {
        let (mut a, mut b) = (factor("a", [m?, k?], "transa")?, factor("b", [k?, n], "transb")?);
        (a.element.real_bytes, b.element.real_bytes) = (real_bytes, real_bytes);
        Some(call.update(2 * m? * n * k?, [a, b, call.dense("c", [m?, n])]))
    };
    let (panel, half) = (|name| factor(name, [n, k?], "trans"), || call.half("c", n));
    let triangle = n * (n + 1) / 2;
    let rank_k = || Some(call.update(2 * triangle * k?, [panel("a")?, half()?]));
    let rank_2k = || Some(call.update(4 * triangle * k?, [panel("a")?, panel("b")?, half()?]));
    let sided = |left, right| Some(if call.is_left()? { left } else { right });
    let triangular = || {
        let a = call.half("a", call.order()?)?.applied(call.trans("transa")?);
        let operands = [a, call.dense("b", [m?, n]).updated()];
        Some(call.scaled(m? * n * call.order()?, operands.map(|it| it.read_if(!call.is_skipped()))))
    };
    Some(match call.stem {
        "gemm" => product(call.element.real_bytes)?.satisfies(PRODUCT),
        // vitrum's Rust API logs this as a product with one column, in the layout `strided`.
        "gemv" if call.option("layout", "S").is_some() => product(call.element.real_bytes)?,
        "gemm3m" | "gemm_batch" | "gemm_batch_strided" => product(call.element.real_bytes)?,
        "bgemm" | "gemm_bf16bf16f32" | "gemm_f16f16f32" | "gemm_s16s16s32" => product(2)?,
        "gemm_s8u8s32" => product(1)?,
        "gemmt" | "gemmtr" => {
            let (a, b) = (factor("a", [n, k?], "transa")?, factor("b", [k?, n], "transb")?);
            call.update(2 * triangle * k?, [a, b, half()?]).satisfies(PRODUCT)
        }
        "symm" | "hemm" => {
            let [b, c] = [call.dense("b", [m?, n]), call.dense("c", [m?, n])];
            call.update(2 * m? * n * call.order()?, [call.half("a", call.order()?)?, b, c])
                .satisfies(sided(PRODUCT, "C = alpha b a + beta c")?)
        }
        "syrk" => rank_k()?.satisfies("C = alpha a a^T + beta c"),
        "herk" => rank_k()?.satisfies("C = alpha a a^H + beta c"),
        "syr2k" => rank_2k()?.satisfies("C = alpha a b^T + alpha b a^T + beta c"),
        "her2k" => rank_2k()?.satisfies("C = alpha a b^H + alpha b a^H + beta c"),
        "trmm" => triangular()?.satisfies(sided("B = alpha a b", "B = alpha b a")?),
        "trsm" => triangular()?.satisfies(sided("a B = alpha b", "B a = alpha b")?),
        "omatcopy" => {
            let a = call.dense("a", [m?, n]).read_if(!call.is_skipped());
            call.scaled(m? * n, [a, factor("b", [m?, n], "trans")?.output()])
        }
        "geadd" | "tran" | "tranu" | "tranc" => {
            let size = [m?, n];
            call.scaled(3 * m? * n, ["a", "c"].map(|name| call.dense(name, size).opaque()))
        }
        _ => return None,
    })
}
