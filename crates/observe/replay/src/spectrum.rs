//! Checks eigenvalues and singular values that come without vectors, and least-squares solutions.

use anyhow::{Result, ensure};
use num_complex::Complex64;

use crate::Operands;
use crate::check::Sum;
use crate::matrix::Matrix;

fn squares(a: Matrix) -> f64 {
    let [rows, cols] = a.size();
    (0..cols).flat_map(|col| (0..rows).map(move |row| a.at(row, col).norm_sqr())).sum()
}

impl Operands<'_> {
    /// In rising order.
    fn values(&self) -> Result<Vec<f64>> {
        let is_singular = self.matrices("s").is_some();
        let [_, found] = self.both(if is_singular { "s" } else { "w" })?;
        let mut values: Vec<_> = (0..found.size()[0]).map(|at| found.at(at, 0).re).collect();
        if is_singular {
            values.reverse();
        }
        ensure!(values.is_sorted(), "wrong result: the values are out of order");
        Ok(values)
    }

    pub(crate) fn check_squares(&self) -> Result<()> {
        let (values, wanted) = (self.values()?, squares(self.both("a")?[0]));
        let found = values.iter().map(|it| it * it).sum::<f64>().into();
        let sum = Sum::within(wanted.into(), wanted * (values.len() as f64).sqrt());
        sum.expect(found, self.is_double(), || "the sum of the values' squares".into())
    }

    /// Each is a Rayleigh quotient, and so lies between the least and the greatest eigenvalue.
    pub(crate) fn check_quotients(&self) -> Result<()> {
        let (values, [a, _], [b, _]) = (self.values()?, self.both("a")?, self.both("b")?);
        let [least, most] = [values[0], values[values.len() - 1]];
        (0..values.len()).try_for_each(|at| {
            let quotient = a.at(at, at).re / b.at(at, at).re;
            let nearest = quotient.clamp(least, most).into();
            Sum::of([quotient.into()]).expect(nearest, self.is_double(), || {
                format!("the eigenvalue nearest to quotient {at}")
            })
        })
    }

    pub(crate) fn check_traces(&self) -> Result<()> {
        let [a, _] = self.both("a")?;
        let (n, size) = (a.size()[0], squares(a).sqrt());
        let values: Vec<_> = match self.matrices("wr").zip(self.matrices("wi")) {
            Some(([_, re], [_, im])) => {
                (0..n).map(|at| re.at(at, 0) + im.at(at, 0) * Complex64::I).collect()
            }
            None => self.both("w").map(|[_, w]| (0..n).map(|at| w.at(at, 0)).collect())?,
        };
        let places = (0..n).flat_map(|row| (0..n).map(move |col| (row, col)));
        let traces = [
            (0..n).map(|at| a.at(at, at)).sum(),
            places.map(|(row, col)| a.at(row, col) * a.at(col, row)).sum(),
        ];
        (1..).zip(traces).try_for_each(|(power, trace)| {
            let found = values.iter().map(|it| it.powi(power)).sum();
            let wanted = Sum::within(trace, size.powi(power) * (n as f64).sqrt());
            wanted.expect(found, self.is_double(), || {
                format!("the sum of the eigenvalues to the power {power}")
            })
        })
    }

    /// On the first right-hand side.
    pub(crate) fn check_least_squares(&self) -> Result<()> {
        let ([a, _], [b, x]) = (self.both("a")?, self.both("b")?);
        let [rows, cols] = a.size();
        let residual = |row| {
            (0..cols).map(|col| a.at(row, col) * x.at(col, 0)).sum::<Complex64>() - b.at(row, 0)
        };
        let (residual, size): (Vec<_>, _) = ((0..rows).map(residual).collect(), squares(a).sqrt());
        let zero =
            Sum::within(Complex64::ZERO, size * (size * squares(x).sqrt() + squares(b).sqrt()));
        (0..cols).try_for_each(|col| {
            let along = (0..rows).map(|row| a.at(row, col).conj() * residual[row]).sum();
            zero.expect(along, self.is_double(), || format!("the residual along column {col}"))
        })
    }
}
