//! Checks a factorization by multiplying its factors out.

use anyhow::{Result, ensure};
use num_complex::Complex64;

use crate::Operands;
use crate::check::{SAMPLES, Sum, sample};

impl Operands<'_> {
    /// The first pivots, or numbers of columns, counted from 0 and each with whether it was negated.
    fn pivots(&self, count: usize, bound: usize) -> Result<Vec<(usize, bool)>> {
        // None is zero, and 32-bit integers do not reach the last of these words.
        let narrow: &[i32] = bytemuck::cast_slice(&self.pivots);
        let is_wide = count > 1 && self.pivots[count - 1] != 0;
        let pivot =
            |step: usize| if is_wide { self.pivots[step] as i64 } else { narrow[step].into() };
        let checked = |(step, pivot): (usize, i64)| {
            let place = pivot.unsigned_abs() as usize;
            ensure!((1..=bound).contains(&place), "wrong result: pivot {step} is {pivot}");
            Ok((place - 1, pivot < 0))
        };
        (0..count).map(pivot).enumerate().map(checked).collect()
    }

    pub(crate) fn check_lu(&self) -> Result<()> {
        let [old, new] = self.both("a")?;
        let ([rows, cols], [lower, upper]) = (old.size(), new.factors());
        let (steps, mut order) = (rows.min(cols), Vec::from_iter(0..rows));
        self.pivots(steps, rows)?
            .into_iter()
            .enumerate()
            .for_each(|(step, (row, _))| order.swap(step, row));
        sample(old.size(), SAMPLES).try_for_each(|(row, col)| {
            let found = Sum::of((0..steps).map(|step| lower.at(row, step) * upper.at(step, col)));
            let what = || format!("element ({row}, {col}) of L times U");
            Sum::of([old.at(order[row], col)]).expect_sum(found, self.is_double(), what)
        })
    }

    /// Multiplies a vector by the factors. An upper triangle's are a lower one's with both axes reversed.
    pub(crate) fn check_ldl(&self) -> Result<()> {
        let [old, new] = self.both("a")?;
        let (n, is_upper) = (old.size()[0], self.job.option("uplo") == b'U');
        let place = |at: usize| if is_upper { n - 1 - at } else { at };
        let (pivots, factor) = (self.pivots(n, n)?, |row, col| new.at(place(row), place(col)));
        let mut blocks = vec![];
        while let Some(first) =
            Some(blocks.last().map_or(0, |(rows, _): &(std::ops::Range<usize>, _)| rows.end))
                .filter(|&it| it < n)
        {
            let (other, is_pair) = pivots[place(first)];
            blocks.push((first..n.min(first + 1 + usize::from(is_pair)), place(other)));
        }
        let given: Vec<Complex64> = (0..n).map(|at| (at as f64).cos().into()).collect();
        let mut x = given.clone();
        for (rows, other) in blocks.clone() {
            x.swap(rows.end - 1, other);
            rows.clone().for_each(|row| {
                x[row] = x[row] + (rows.end..n).map(|at| factor(row, at) * x[at]).sum::<Complex64>()
            });
        }
        for (rows, other) in blocks.into_iter().rev() {
            let scaled: Vec<Complex64> = rows
                .clone()
                .map(|row| rows.clone().map(|at| factor(row, at) * x[at]).sum())
                .collect();
            x[rows.clone()].copy_from_slice(&scaled);
            rows.clone().zip(scaled).for_each(|(col, it)| {
                (rows.end..n).for_each(|row| x[row] += factor(row, col) * it)
            });
            x.swap(rows.end - 1, other);
        }
        (0..n).try_for_each(|row| {
            let wanted = Sum::of((0..n).map(|col| old.at(place(row), place(col)) * given[col]));
            wanted
                .and([1.0.into(), (-1.0).into()])
                .expect(x[row], self.is_double(), || format!("element {row} of L D L^H x"))
        })
    }

    /// Applies the reflectors to some columns of R. LQ is the QR of the adjoint.
    pub(crate) fn check_qr(&self) -> Result<()> {
        let ([old, new], [_, tau], routine) =
            (self.both("a")?, self.both("tau")?, self.job.standard().routine);
        let [old, new] =
            [old, new].map(|it| it.applied(if routine.stem == "gelqf" { b'C' } else { b'N' }));
        let [rows, cols] = old.size();
        let reflector = |row, step| if row == step { Complex64::ONE } else { new.at(row, step) };
        let order = routine.has("jpvt").then(|| self.pivots(cols, cols)).transpose()?;
        for col in [0, cols / 2, cols - 1] {
            let mut column: Vec<_> = (0..rows)
                .map(|row| if row <= col { new.at(row, col) } else { Complex64::ZERO })
                .collect();
            for step in (0..rows.min(col + 1)).rev() {
                let along: Complex64 =
                    (step..rows).map(|it| reflector(it, step).conj() * column[it]).sum();
                let scale = tau.at(step, 0) * along;
                (step..rows).for_each(|row| column[row] -= scale * reflector(row, step));
            }
            let from = order.as_ref().map_or(col, |order| order[col].0);
            let norm = (0..rows).map(|row| old.at(row, from).norm_sqr()).sum::<f64>().sqrt();
            for (row, &found) in column.iter().enumerate() {
                let what = || format!("element ({row}, {col}) of Q times R");
                Sum::within(old.at(row, from), norm).expect(found, self.is_double(), what)?;
            }
        }
        Ok(())
    }
}
