//! Checks a result against the equations in its routine's entry.

use anyhow::{Context, Result, bail};
use num_complex::Complex64;

use crate::Operands;
use crate::check::{SAMPLES, Sum, sample};
use crate::matrix::Matrix;

/// A scalar times a product of matrices, or else times the identity.
struct Term<'a> {
    scale: Complex64,
    factors: Vec<Matrix<'a>>,
}

/// Adds one element of a product to `sum`, term by term.
fn element(scale: Complex64, factors: &[Matrix], row: usize, col: usize, sum: Sum) -> Sum {
    match factors {
        [] => sum.and([if row == col { scale } else { Complex64::ZERO }]),
        [only] => sum.and([scale * only.at(row, col)]),
        [rest @ .., last] if last.is_diagonal => match col < last.size()[0] {
            true => element(scale * last.at(col, col), rest, row, col, sum),
            false => sum,
        },
        [first, rest @ ..] => sum.and((0..first.size()[1]).map(|step| {
            scale
                * first.at(row, step)
                * element(Complex64::ONE, rest, step, col, Sum::default()).value()
        })),
    }
}

impl Operands<'_> {
    /// Compares the two sides at their corners, and at some elements chosen at random.
    pub(crate) fn satisfy(&self, equation: &str) -> Result<()> {
        let (left, right) = equation.split_once(" = ").context("an equation has two sides")?;
        let sides = [self.terms(left)?, self.terms(right)?];
        let factors = &sides[0][0].factors;
        let size = [(factors.first(), 0), (factors.last(), 1)]
            .map(|(factor, axis)| factor.map_or(1, |it| it.size()[axis]));
        sample(size, SAMPLES).try_for_each(|(row, col)| {
            // A routine that fills one triangle says nothing of the other.
            let is_mirrored = matches!(&factors[..], [only] if only.is_mirrored(row, col));
            let (row, col) = if is_mirrored { (col, row) } else { (row, col) };
            let [found, wanted] = sides.each_ref().map(|terms| {
                let add = |sum, term: &Term| element(term.scale, &term.factors, row, col, sum);
                terms.iter().fold(Sum::default(), add)
            });
            let what = || format!("element ({row}, {col}) of the left side of {equation}");
            wanted.expect_sum(found, self.is_double(), what)
        })
    }

    fn terms(&self, side: &str) -> Result<Vec<Term<'_>>> {
        let mut terms = vec![Term { scale: Complex64::ONE, factors: Vec::new() }];
        for word in side.split(' ') {
            let last = terms.len() - 1;
            match (word, self.factor(word)) {
                ("+", _) => terms.push(Term { scale: Complex64::ONE, factors: Vec::new() }),
                ("-", _) => terms.push(Term { scale: -Complex64::ONE, factors: Vec::new() }),
                ("I", _) => {}
                ("result", _) => terms[last].scale *= self.result.get(0),
                (_, Some(matrix)) => terms[last].factors.push(matrix),
                _ if self.job.standard().routine.has(word) => {
                    terms[last].scale *= self.job.scalar(word)
                }
                _ => bail!("its entry's equation has the unknown factor {word}"),
            }
        }
        Ok(terms)
    }

    fn factor(&self, word: &str) -> Option<Matrix<'_>> {
        if let Some((word, trans)) = word.split_once('^') {
            return Some(self.factor(word)?.applied(if trans == "H" { b'C' } else { b'T' }));
        }
        if let Some(word) = word.strip_prefix("diag(") {
            return Some(self.factor(word.strip_suffix(')')?)?.diagonal());
        }
        if let Some(word) = word.strip_prefix("tri(") {
            return Some(self.factor(word.strip_suffix(')')?)?.stored());
        }
        let [before, after] = self.matrices(&word.to_lowercase())?;
        Some(if word.starts_with(char::is_uppercase) { after } else { before })
    }
}
