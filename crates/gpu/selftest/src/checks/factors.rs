//! LU, Cholesky, and their solves.

use std::time::Duration;

use anyhow::{Result, ensure};
use vitrum_gpu::{Buffer, DataType, Matrix, Triangle};

use crate::reference::{self, Plain};
use crate::stored::{Stored, tolerance};
use crate::subject::Subject;

struct Factors<'a> {
    subject: &'a Subject,
    data_type: DataType,
    info: Buffer,
    pivots: Buffer,
}

/// Well conditioned, with one pivot in each column that no rounding can bring into doubt.
fn shuffled(rows: usize, cols: usize) -> Plain {
    let mut order: Vec<_> = (0..rows).collect();
    fastrand::shuffle(&mut order);
    let large = |row: usize, col| if order[row] == col { rows as f64 } else { 0.0 };
    Plain::from_fn(rows, cols, |row, col| reference::random() + large(row, col))
}

fn positive_definite(order: usize) -> Plain {
    let half = Plain::random(order, order);
    let diagonal = |row, col| if row == col { order as f64 } else { 0.0 };
    Plain::from_fn(order, order, |row, col| {
        half[[row, col]] + half[[col, row]] + diagonal(row, col)
    })
}

fn lower(matrix: &Plain, above: f64) -> Plain {
    Plain::from_fn(
        matrix.rows,
        matrix.cols,
        |row, col| if row >= col { matrix[[row, col]] } else { above },
    )
}

impl Factors<'_> {
    fn store(&self, matrix: Plain, row_major: bool) -> Result<Stored> {
        // So that a call which leaves it alone is caught.
        self.subject.queue.write(&self.info, 0, &[-77])?;
        Stored::new(&self.subject.queue, self.data_type, row_major, vec![matrix])
    }

    fn expect_info(&self, wanted: usize) -> Result<()> {
        let info = self.subject.queue.download::<i32>(&self.info)?[0];
        ensure!(info == wanted as i32, "info is {info}, and not {wanted}");
        Ok(())
    }

    fn lu(&self, [rows, cols]: [usize; 2]) -> Result<(f64, Duration)> {
        let (queue, a) = (&self.subject.queue, self.store(shuffled(rows, cols), false)?);
        let time = self.subject.time(|| queue.lu(a.view(), &self.pivots, &self.info))?;
        let (factors, pivots) = a.members[0].clone().lu();
        self.expect_info(0)?;
        ensure!(queue.download::<i32>(&self.pivots)?.starts_with(&pivots), "the pivots differ");
        Ok((reference::error(&a.download(queue)?, &factors.values), time))
    }

    /// Solves for a right-hand side whose solution is known.
    fn solve(
        &self,
        a: &Plain,
        solve: impl FnOnce(Matrix) -> vitrum_gpu::Result<()>,
    ) -> Result<(f64, Duration)> {
        let x = Plain::random(a.rows, 3);
        let b = self.store(a.times(&x), false)?;
        let time = self.subject.time(|| solve(b.view()))?;
        Ok((reference::error(&b.download(&self.subject.queue)?, &x.values), time))
    }

    fn lu_solve(&self, transposed: bool) -> Result<(f64, Duration)> {
        let Subject { queue, order, .. } = self.subject;
        let a = self.store(shuffled(*order, *order), false)?;
        queue.lu(a.view(), &self.pivots, &self.info)?;
        match transposed {
            false => self.solve(&a.members[0], |b| queue.lu_solve(a.view(), &self.pivots, b)),
            true => {
                self.solve(&a.members[0].t(), |b| queue.lu_solve(a.view().t(), &self.pivots, b))
            }
        }
    }

    fn cholesky(
        &self,
        (triangle, row_major): (Triangle, bool),
        solves: bool,
    ) -> Result<(f64, Duration)> {
        let (queue, whole) = (&self.subject.queue, positive_definite(self.subject.order));
        let turned = |matrix: Plain| if triangle == Triangle::Lower { matrix } else { matrix.t() };
        // Any use of the other triangle spoils the result, and any change to it shows.
        const OTHER: f64 = -65536.0;
        let a = self.store(turned(lower(&whole, OTHER)), row_major)?;
        let time = self.subject.time(|| queue.cholesky(triangle, a.view(), &self.info))?;
        self.expect_info(0)?;
        if solves {
            return self.solve(&whole, |b| queue.cholesky_solve(triangle, a.view(), b));
        }
        let got = turned(Plain { values: a.download(queue)?, ..whole });
        ensure!(got.values == lower(&got, OTHER).values, "the other triangle was written to");
        Ok((
            reference::error(&lower(&got, 0.0).values, &lower(&whole.cholesky(), 0.0).values),
            time,
        ))
    }

    fn breakdowns(&self) -> Result<String> {
        let (queue, order) = (&self.subject.queue, self.subject.order);
        let (mut singular, mut indefinite, bad) =
            (shuffled(order, order), positive_definite(order), order - 2);
        (0..order).for_each(|row| singular[[row, bad]] = 0.0);
        indefinite[[bad, bad]] = -1.0;
        queue.lu(self.store(singular, false)?.view(), &self.pivots, &self.info)?;
        self.expect_info(bad + 1)?;
        queue.cholesky(Triangle::Lower, self.store(indefinite, false)?.view(), &self.info)?;
        self.expect_info(bad + 1)?;
        Ok("info names the column".into())
    }
}

pub fn check(subject: &Subject) {
    let n = subject.order;
    let triangles = [(Triangle::Lower, false), (Triangle::Upper, false), (Triangle::Lower, true)];
    for data_type in [DataType::F32, DataType::F64] {
        let (shape, within) = (&format!("{n}x{n}"), tolerance(data_type));
        let check = |name: &str, body: &dyn Fn(&Factors) -> Result<String>| {
            subject.check(&format!("{name} {data_type}"), || {
                subject.needs(data_type)?;
                let [info, pivots] = [1, n].map(|len| subject.queue.zeros(DataType::I32, len));
                body(&Factors { subject, data_type, info: info?, pivots: pivots? })
            });
        };
        let sizes = [[n, n], [n, n / 3], [n / 3, n], [0, n]];
        check("lu", &|it| subject.cases(shape, within, &sizes, |size| it.lu(size)));
        check("lu solve", &|it| {
            subject.cases(shape, within, &[false, true], |case| it.lu_solve(case))
        });
        for (name, solves) in [("cholesky", false), ("cholesky solve", true)] {
            check(name, &|it| {
                subject.cases(shape, within, &triangles, |case| it.cholesky(case, solves))
            });
        }
        check("singular and indefinite", &|it| it.breakdowns());
    }
}
