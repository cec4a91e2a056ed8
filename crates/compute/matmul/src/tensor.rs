//! The type, sizes and strides of an operand.

use std::cmp::Reverse;

use vitrum_service::{Result, require};

use crate::DataType;
use crate::engine::{Operand, Problem};

/// The most dimensions of a tensor.
pub const MAX_DIMS: usize = Problem::MAX_AXES + 2;

/// An operand's type and layout. Its last two dimensions are a matrix, and any before them a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tensor {
    pub(crate) data_type: DataType,
    pub(crate) dims: Vec<usize>,
    pub(crate) strides: Vec<usize>,
}

impl Tensor {
    /// A row-major tensor with no gaps. It needs 2 to 6 dimensions.
    pub fn new(data_type: DataType, dims: &[usize]) -> Self {
        let inner =
            |at: usize| dims[at + 1..].iter().fold(1, |all, &it| it.max(1).saturating_mul(all));
        Self::strided(data_type, dims, &(0..dims.len()).map(inner).collect::<Vec<_>>())
    }

    /// The same, but with each matrix stored by columns. Weights that are kept as one row for each
    /// output, as in PyTorch's linear layers, are `k` by `n` in this layout.
    pub fn column_major(data_type: DataType, dims: &[usize]) -> Self {
        let mut tensor = Self::new(data_type, dims);
        if let ([.., rows, _], [.., row_stride, col_stride]) = (dims, &mut tensor.strides[..]) {
            (*row_stride, *col_stride) = (1, *rows);
        }
        tensor
    }

    /// A tensor with a stride, in elements, for each dimension.
    pub fn strided(data_type: DataType, dims: &[usize], strides: &[usize]) -> Self {
        Self { data_type, dims: dims.to_vec(), strides: strides.to_vec() }
    }

    pub(crate) fn check(&self, name: &str) -> Result<()> {
        let (rank, strides) = (self.dims.len(), self.strides.len());
        let is_allowed = (2..=MAX_DIMS).contains(&rank);
        require!(is_allowed, "{name} has {rank} dimensions, but must have 2 to {MAX_DIMS}");
        require!(strides == rank, "{name} has {strides} strides, but {rank} dimensions");
        let fits = |elements: usize| elements <= isize::MAX as usize / 4;
        let count = self.dims.iter().fold(1, |all, &it| it.max(1).saturating_mul(all));
        let all_fit = fits(count) && fits(self.span()) && self.strides.iter().all(|&it| fits(it));
        require!(all_fit, "{name} is {}, which is too large to address", self.sizes());
        Ok(())
    }

    /// Taken in ascending order, each stride must pass all that the smaller ones reach.
    pub(crate) fn check_distinct(&self, name: &str) -> Result<()> {
        let mut reach = 1;
        for at in self.order().into_iter().rev().filter(|&at| self.dims[at] > 1 && self.span() > 0)
        {
            require!(
                self.strides[at] >= reach,
                "{name} is {} with strides {:?}, but its elements must not overlap",
                self.sizes(),
                self.strides
            );
            reach += (self.dims[at] - 1) * self.strides[at];
        }
        Ok(())
    }

    /// The dimensions, from the outermost in memory.
    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.dims.len()).collect();
        order.sort_by_key(|&at| Reverse(self.strides[at]));
        order
    }

    /// Elements from the first to just past the last.
    pub(crate) fn span(&self) -> usize {
        let reach =
            |(&dim, &stride): (&usize, &usize)| Some(dim.checked_sub(1)?.saturating_mul(stride));
        let mut reaches = self.dims.iter().zip(&self.strides).map(reach);
        reaches.try_fold(1, |all, reach| Some(reach?.saturating_add(all))).unwrap_or(0)
    }

    /// The size and stride of the dimension that is `back` before the last. Those that a tensor
    /// lacks have size 1.
    pub(crate) fn axis(&self, back: usize) -> (usize, usize) {
        self.dims.len().checked_sub(back + 1).map_or((1, 0), |at| (self.dims[at], self.strides[at]))
    }

    /// The same tensor with dimensions of size 1 before the others.
    pub(crate) fn with_rank(&self, rank: usize) -> Self {
        let missing = rank - self.dims.len();
        let outermost = self.strides.iter().copied().max().unwrap_or(0);
        let dims = [vec![1; missing], self.dims.clone()].concat();
        Self { dims, strides: [vec![outermost; missing], self.strides.clone()].concat(), ..*self }
    }

    pub(crate) fn matrix(&self) -> Operand {
        let ((cols, col_stride), (_, row_stride)) = (self.axis(0), self.axis(1));
        let col_stride = if cols > 1 { col_stride as isize } else { 1 };
        Operand { data_type: self.data_type, row_stride: row_stride as isize, col_stride }
    }

    /// Such as `2x128x64`.
    pub(crate) fn sizes(&self) -> String {
        self.dims.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
    }

    /// oneDNN's name for the order in memory, such as `acb`.
    pub(crate) fn tag(&self) -> String {
        self.order().into_iter().map(|at| char::from(b'a' + at as u8)).collect()
    }
}
