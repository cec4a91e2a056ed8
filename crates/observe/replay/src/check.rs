//! Compares a sample of a result with the routine's definition.

use anyhow::{Result, ensure};
use num_complex::Complex64;

use crate::array::View;
use crate::fortran::{Frame, ROTATION};

/// A sum, with what it takes to tell how far rounding can move it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    value: Complex64,
    magnitude: f64,
    terms: f64,
}

impl Sum {
    pub fn of(terms: impl IntoIterator<Item = Complex64>) -> Self {
        Self::default().and(terms)
    }

    fn and(self, terms: impl IntoIterator<Item = Complex64>) -> Self {
        terms.into_iter().fold(self, |sum, term| Self {
            value: sum.value + term,
            magnitude: sum.magnitude + term.l1_norm(),
            terms: sum.terms + 1.0,
        })
    }

    /// A value whose error is bounded by a norm, and not by its own terms.
    pub fn within(value: Complex64, magnitude: f64) -> Self {
        Self { value, magnitude, terms: 0.0 }
    }

    pub fn value(self) -> Complex64 {
        self.value
    }

    pub fn expect(
        self,
        found: Complex64,
        is_double: bool,
        what: impl Fn() -> String,
    ) -> Result<()> {
        let epsilon = if is_double { f64::EPSILON } else { f32::EPSILON.into() };
        // Errors mostly cancel. They add up only where the terms do, and the sum is then large.
        let allowed =
            64.0 * epsilon * self.magnitude + (epsilon * self.terms).min(0.25) * self.value.norm();
        let shown = |it: Complex64| if it.im == 0.0 { it.re.to_string() } else { it.to_string() };
        let is_right = (found - self.value).norm() <= allowed;
        ensure!(
            is_right,
            "wrong result: {} is {}, not {}",
            what(),
            shown(found),
            shown(self.value)
        );
        Ok(())
    }
}

/// The corners, and some elements at random.
pub(crate) fn sample(
    [rows, cols]: [usize; 2],
    count: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let mut random = fastrand::Rng::with_seed(2);
    let corners = [(0, 0), (rows - 1, 0), (0, cols - 1), (rows - 1, cols - 1)];
    corners.into_iter().chain((0..count).map(move |_| (random.usize(..rows), random.usize(..cols))))
}

/// The terms of one element of `scale * left * right`.
fn product<'a>(
    scale: f64,
    [left, right]: [View<'a>; 2],
    (row, col): (usize, usize),
    depth: usize,
) -> impl Iterator<Item = Complex64> + 'a {
    (0..depth).map(move |step| scale * left.at(row, step) * right.at(step, col))
}

struct Check<'a>(&'a Frame<'a>);

impl<'a> Check<'a> {
    /// An operand, before and after the call.
    fn both(&self, name: &str) -> [View<'a>; 2] {
        let mut all = self.0.operands.iter().zip(&self.0.originals);
        let ((operand, buffer), original) =
            all.find(|((it, _), _)| it.name == name).expect("the routine has this operand");
        [original.as_ref().unwrap_or(buffer), buffer].map(|it| View::new(it, operand.layout))
    }

    fn old(&self, name: &str) -> View<'a> {
        self.both(name)[0]
    }

    fn is_double(&self) -> bool {
        self.0.job.routine().element.double
    }

    /// Compares the stored elements of `found` with `wanted`.
    fn compare(
        &self,
        what: &str,
        found: View,
        wanted: impl Fn((usize, usize)) -> Sum,
    ) -> Result<()> {
        sample(found.size(), 64).try_for_each(|(row, col)| {
            let (row, col) =
                if found.layout.index(row, col).is_some() { (row, col) } else { (col, row) };
            let what = || format!("element ({row}, {col}) of {what}");
            wanted((row, col)).expect(found.at(row, col), self.is_double(), what)
        })
    }

    /// That `name` became `alpha` times the sum of the products, plus `beta` times itself.
    fn update(&self, name: &str, alpha: f64, products: &[[View; 2]], beta: f64) -> Result<()> {
        let [old, new] = self.both(name);
        self.compare(name, new, |at| {
            let terms =
                products.iter().flat_map(|&pair| product(alpha, pair, at, pair[0].size()[1]));
            Sum::of(terms).and([beta * old.at(at.0, at.1)])
        })
    }

    /// That the product is `alpha` times what `name` held before.
    fn solution(&self, name: &str, alpha: f64, pair: [View; 2]) -> Result<()> {
        let old = self.old(name);
        sample(old.size(), 64).try_for_each(|at| {
            let what = || format!("element {at:?} of {name}, worked back from the result,");
            let sum = Sum::of(product(1.0, pair, at, pair[0].size()[1]));
            let wanted = Sum { value: alpha * old.at(at.0, at.1), ..sum };
            wanted.expect(sum.value, self.is_double(), what)
        })
    }

    /// That `name` became `of_x * x + of_y * y`.
    fn combination(&self, name: &str, of_x: f64, of_y: f64) -> Result<()> {
        let parts = [("x", of_x), ("y", of_y)].into_iter().filter(|&(_, factor)| factor != 0.0);
        self.compare(name, self.both(name)[1], |(row, _)| {
            Sum::of(parts.clone().map(|(name, factor)| factor * self.old(name).at(row, 0)))
        })
    }

    /// The routines that return a number.
    fn value(&self, stem: &str, found: Complex64) -> Result<()> {
        let x = self.old("x");
        let elements = (0..x.size()[0]).map(|row| x.at(row, 0));
        let (wanted, found) = match stem {
            "nrm2" => (Sum::of(elements.map(|it| it.norm_sqr().into())), found * found),
            "asum" => (Sum::of(elements.map(|it| it.l1_norm().into())), found),
            "amax" => {
                let chosen = elements.clone().nth((found.re as usize).wrapping_sub(1));
                let largest = elements.map(|it| it.l1_norm()).fold(0.0, f64::max);
                (Sum::of([largest.into()]), chosen.map_or(f64::NAN, |it| it.l1_norm()).into())
            }
            _ => {
                let pair = [x.applied(if stem == "dotc" { b'C' } else { b'T' }), self.old("y")];
                (Sum::of(product(1.0, pair, (0, 0), x.size()[0])), found)
            }
        };
        wanted.expect(found, self.is_double(), || "the value".into())
    }

    fn lu(&self) -> Result<()> {
        let ([old, new], pivots) = (self.both("a"), &self.0.pivots);
        let ([rows, cols], low) = (old.size(), |pair: i64| i64::from(pair as i32));
        let steps = rows.min(cols);
        // No pivot is zero, so a zero in the second word shows 64-bit integers.
        let is_wide = pivots[0] >> 32 == 0;
        let mut order: Vec<_> = (0..rows).collect();
        for step in 0..steps {
            let pivot =
                if is_wide { pivots[step] } else { low(pivots[step / 2] >> (32 * (step % 2))) };
            ensure!((1..=rows as i64).contains(&pivot), "wrong result: pivot {step} is {pivot}");
            order.swap(step, pivot as usize - 1);
        }
        let factors = [new.triangle(false, true), new.triangle(true, false)];
        sample(old.size(), 64).try_for_each(|(row, col)| {
            let sum = Sum::of(product(1.0, factors, (row, col), steps));
            let what = || format!("element ({row}, {col}) of L times U");
            Sum { value: old.at(order[row], col), ..sum }.expect(sum.value, self.is_double(), what)
        })
    }

    /// Applies the reflectors to some columns of R.
    fn qr(&self) -> Result<()> {
        let [old, new] = self.both("a");
        let ([rows, cols], reflectors) = (old.size(), new.triangle(false, true));
        for col in [0, cols / 2, cols - 1] {
            let mut column: Vec<_> =
                (0..rows).map(|row| new.triangle(true, false).at(row, col)).collect();
            for step in (0..rows.min(col + 1)).rev() {
                let along: Complex64 =
                    (step..rows).map(|it| reflectors.at(it, step).conj() * column[it]).sum();
                let scale = self.0.tau.get(step) * along;
                (step..rows).for_each(|row| column[row] -= scale * reflectors.at(row, step));
            }
            let norm = (0..rows).map(|row| old.at(row, col).norm_sqr()).sum::<f64>().sqrt();
            for (row, &found) in column.iter().enumerate() {
                let what = || format!("element ({row}, {col}) of Q times R");
                Sum::within(old.at(row, col), norm).expect(found, self.is_double(), what)?;
            }
        }
        Ok(())
    }
}

/// `value` is what the routine returned.
pub(crate) fn result(frame: &Frame, value: Complex64) -> Result<()> {
    let (check, job) = (Check(frame), frame.job);
    let (stem, alpha, beta) = (job.routine().stem, job.alpha.value(), job.beta.value());
    let old = |name| check.old(name);
    let new = |name| check.both(name)[1];
    let applied = |name| old(name).applied(job.trans[0]);
    let sided = |a, b| if job.left { [a, b] } else { [b, a] };
    let flip = if stem.starts_with('h') || stem == "gerc" { b'C' } else { b'T' };
    let [cos, sin] = ROTATION;
    match stem {
        "dot" | "dotu" | "dotc" | "nrm2" | "asum" | "amax" => check.value(stem, value),
        "scal" => check.combination("x", alpha, 0.0),
        "copy" => check.combination("y", 1.0, 0.0),
        "axpy" => check.combination("y", alpha, 1.0),
        "axpby" => check.combination("y", alpha, beta),
        "swap" => check.combination("x", 0.0, 1.0).and(check.combination("y", 1.0, 0.0)),
        "rot" => check.combination("x", cos, sin).and(check.combination("y", -sin, cos)),
        "trmv" | "tbmv" | "tpmv" => check.update("x", 1.0, &[[applied("a"), old("x")]], 0.0),
        "trsv" | "tbsv" | "tpsv" => check.solution("x", 1.0, [applied("a"), new("x")]),
        _ if stem.ends_with("mv") => check.update("y", alpha, &[[applied("a"), old("x")]], beta),
        "ger" | "geru" | "gerc" => {
            check.update("a", alpha, &[[old("x"), old("y").applied(flip)]], 1.0)
        }
        "syr" | "her" | "spr" | "hpr" => {
            check.update("a", alpha, &[[old("x"), old("x").applied(flip)]], 1.0)
        }
        "syr2" | "her2" | "spr2" | "hpr2" => {
            let pairs = [["x", "y"], ["y", "x"]].map(|[x, y]| [old(x), old(y).applied(flip)]);
            check.update("a", alpha, &pairs, 1.0)
        }
        "gemm" | "gemmt" | "gemmtr" => {
            check.update("c", alpha, &[[applied("a"), old("b").applied(job.trans[1])]], beta)
        }
        "symm" | "hemm" => check.update("c", alpha, &[sided(old("a"), old("b"))], beta),
        "syrk" | "herk" => {
            check.update("c", alpha, &[[applied("a"), applied("a").applied(flip)]], beta)
        }
        "syr2k" | "her2k" => {
            let pairs =
                [["a", "b"], ["b", "a"]].map(|[a, b]| [applied(a), applied(b).applied(flip)]);
            check.update("c", alpha, &pairs, beta)
        }
        "trmm" => check.update("b", alpha, &[sided(applied("a"), old("b"))], 0.0),
        "trsm" => check.solution("b", alpha, sided(applied("a"), new("b"))),
        "getrs" | "gesv" | "potrs" | "posv" => check.solution("b", 1.0, [applied("a"), new("b")]),
        "potrf" => {
            let lower =
                new("a").triangle(job.upper, false).applied(if job.upper { b'C' } else { b'N' });
            check.solution("a", 1.0, [lower, lower.applied(b'C')])
        }
        "getrf" => check.lu(),
        "geqrf" => check.qr(),
        _ => unreachable!("{stem} has operands, so it has a check"),
    }
}
