//! One product on guarded memory, and the plain reference that every kernel must agree with.

use vitrum_base::{Execution, Matrix, Target};
use vitrum_blas::{Gemm, Product};
use vitrum_testkit::Guarded;

/// How an operand lies in memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    pub by_rows: bool,
    /// Elements skipped after each element, and after each line.
    pub gaps: (usize, usize),
    pub reversed: (bool, bool),
    /// Against the guard page after it, or the one before.
    pub at_end: bool,
}

pub struct Operand<T: 'static> {
    memory: Guarded<T>,
    pub matrix: Matrix<T>,
    size: (usize, usize),
}

impl<T: Gemm> Operand<T> {
    /// The gaps hold NaN, so that a kernel that uses one spoils its result.
    fn new(size: (usize, usize), layout: Layout, mut value: impl FnMut() -> T) -> Self {
        let (inner, outer) = if layout.by_rows { (size.1, size.0) } else { size };
        let step = 1 + layout.gaps.0;
        let leading = inner * step + layout.gaps.1;
        let span = |count: usize, stride: usize| count.saturating_sub(1) * stride;
        let length = span(inner, step) + span(outer, leading) + usize::from(inner * outer > 0);
        let mut memory = Guarded::new(length, T::nan(), layout.at_end);

        let (row_stride, col_stride) = (step as isize, leading as isize);
        let mut matrix = Matrix { start: memory.as_mut_ptr(), row_stride, col_stride };
        if layout.reversed.0 {
            matrix = Matrix { row_stride: -row_stride, ..matrix.from(span(inner, 1), 0) };
        }
        if layout.reversed.1 {
            matrix = Matrix { col_stride: -col_stride, ..matrix.from(0, span(outer, 1)) };
        }
        let matrix = if layout.by_rows { matrix.transposed() } else { matrix };
        let mut operand = Self { memory, matrix, size };
        operand.places().for_each(|(row, col)| operand.set(row, col, value()));
        operand
    }

    fn places(&self) -> impl Iterator<Item = (usize, usize)> + use<T> {
        let (rows, cols) = self.size;
        (0..rows).flat_map(move |row| (0..cols).map(move |col| (row, col)))
    }

    fn index(&self, row: usize, col: usize) -> usize {
        (self.matrix.at(row, col).addr() - self.memory.as_ptr().addr()) / size_of::<T>()
    }

    pub fn set(&mut self, row: usize, col: usize, value: T) {
        let index = self.index(row, col);
        self.memory[index] = value;
    }

    /// The elements, row by row.
    pub fn values(&self) -> Vec<f64> {
        self.places()
            .map(|(row, col)| self.memory[self.index(row, col)].to_f64().unwrap())
            .collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Case {
    pub sizes: [usize; 3],
    pub layouts: [Layout; 3],
    pub alpha: f64,
    pub beta: f64,
    pub seed: u64,
}

pub struct Operands<T: 'static> {
    pub a: Operand<T>,
    pub b: Operand<T>,
    pub c: Operand<T>,
    case: Case,
}

impl Case {
    pub fn dense(sizes: [usize; 3], by_rows: [bool; 3]) -> Self {
        let layouts = by_rows.map(|by_rows| Layout { by_rows, at_end: true, ..Layout::default() });
        Self { sizes, layouts, alpha: 0.75, beta: -1.5, seed: 1 }
    }

    /// What a zero alpha or beta excuses the product from reading holds NaN.
    pub fn operands<T: Gemm>(self, value: impl Fn(&mut fastrand::Rng) -> f64) -> Operands<T> {
        let ([m, n, k], mut random) = (self.sizes, fastrand::Rng::with_seed(self.seed));
        let mut operand = |size, layout, factor: f64| {
            let mut next = || if factor == 0.0 { f64::NAN } else { value(&mut random) };
            Operand::new(size, layout, || T::from(next()).unwrap())
        };
        Operands {
            a: operand((m, k), self.layouts[0], self.alpha),
            b: operand((k, n), self.layouts[1], self.alpha),
            c: operand((m, n), self.layouts[2], self.beta),
            case: self,
        }
    }

    /// Small integers make every sum exact in any order, so the comparison needs no tolerance.
    pub fn check<T: Gemm>(self, target: &Target, threads: usize) -> Execution {
        self.operands::<T>(|random| random.i8(-7..=7).into()).check(target, threads)
    }
}

impl<T: Gemm> Operands<T> {
    pub fn multiply(&mut self, target: &Target, threads: usize) -> Execution {
        let scalars = [self.case.alpha, self.case.beta].map(|it| T::from(it).unwrap());
        let matrices = [self.a.matrix, self.b.matrix, self.c.matrix];
        let product = Product::new(self.case.sizes, scalars, matrices);
        // SAFETY: each operand has memory of its own, laid out for its size.
        unsafe { T::gemm(&target.with_threads(threads), &product) }
    }

    pub fn reference(&self) -> Vec<f64> {
        let Case { sizes: [_, n, k], alpha, beta, .. } = self.case;
        let (a, b, c) = (self.a.values(), self.b.values(), self.c.values());
        let element = |(row, col): (usize, usize)| {
            let sum: f64 = (0..k).map(|step| a[row * k + step] * b[step * n + col]).sum();
            let old = if beta == 0.0 { 0.0 } else { beta * c[row * n + col] };
            if alpha == 0.0 { old } else { alpha * sum + old }
        };
        self.c.places().map(element).collect()
    }

    pub fn check(&mut self, target: &Target, threads: usize) -> Execution {
        let expected = self.reference();
        let execution = self.multiply(target, threads);
        self.compare(expected, target, execution)
    }

    /// It leaves C full of NaN.
    pub fn compare(
        &mut self,
        expected: Vec<f64>,
        target: &Target,
        execution: Execution,
    ) -> Execution {
        let context = || format!("{} {:?} on {target:?}: {execution:?}", T::PREFIX, self.case);
        for (index, (got, want)) in self.c.values().into_iter().zip(expected).enumerate() {
            let same = got == want || (got.is_nan() && want.is_nan());
            assert!(same, "element {index} is {got}, not {want}, in {}", context());
        }
        self.c.places().for_each(|(row, col)| self.c.set(row, col, T::nan()));
        assert!(self.c.memory.iter().all(|it| it.is_nan()), "a gap was written in {}", context());
        execution
    }
}
