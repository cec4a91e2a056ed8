//! The first stage, which makes a row of each column, with its tables.

use num_complex::Complex;
use vitrum_base::Target;
use vitrum_service::Result;

use super::convolution::Convolution;
use super::real_leaf::{self, RealRader};
use super::recipe::{Leaf, Recipe};
use super::stage::ButterflyTables;
use crate::Direction;
use crate::kernels::{Leaves, MatrixLeaves, Unit};
use crate::table::Table;
use crate::units::Precision;

pub(super) enum First<T> {
    Identity,
    Butterflies { leaves: Leaves, _tables: ButterflyTables<T> },
    Convolutions(Box<Convolution<T>>),
    RealMatrix { leaves: MatrixLeaves, _roots: Table<Complex<T>> },
    RealRader(Box<RealRader<T>>),
    RealBluestein(Box<Convolution<T>>),
}

impl<T: Precision> First<T> {
    pub fn new(
        recipe: &Recipe,
        places: &Table<usize>,
        direction: Direction,
        target: &Target,
    ) -> Result<Self> {
        let (len, lanes, columns) = (recipe.leaf_len, recipe.unit.lanes, places.len());
        match &recipe.leaf {
            Leaf::Identity => Ok(Self::Identity),
            Leaf::Butterfly(kernels) => {
                let tables = ButterflyTables::new(len, direction)?;
                let (entry, step, element) = match recipe.is_real {
                    true => (kernels.paired_leaves, 2 * lanes, size_of::<T>()),
                    false => (kernels.leaves, lanes, size_of::<Complex<T>>()),
                };
                let leaves = Leaves {
                    entry: entry.expect("the recipe chose it as a leaf"),
                    constants: tables.constants(),
                    stride: columns * element,
                    first: 0,
                    end: columns,
                    step,
                    last: columns - step,
                    places: places.address(),
                };
                Ok(Self::Butterflies { leaves, _tables: tables })
            }
            Leaf::Matrix => {
                let roots = real_leaf::matrix(len, recipe.row_len())?;
                let leaves = MatrixLeaves {
                    len,
                    stride: columns * size_of::<T>(),
                    first: 0,
                    end: columns,
                    vectors: recipe.row_len() / lanes,
                    roots: roots.address().cast(),
                    places: places.address(),
                };
                Ok(Self::RealMatrix { leaves, _roots: roots })
            }
            Leaf::Rader(inner) if recipe.is_real => {
                RealRader::new(len, inner, target).map(Self::RealRader)
            }
            Leaf::Rader(inner) => {
                Convolution::rader(inner, direction, target).map(Box::new).map(Self::Convolutions)
            }
            Leaf::Bluestein(inner) => {
                let kind = if recipe.is_real { Self::RealBluestein } else { Self::Convolutions };
                Convolution::bluestein([len, recipe.bins()], inner, direction, target)
                    .map(Box::new)
                    .map(kind)
            }
        }
    }

    /// The unit of its convolution, and the scratch that this needs.
    pub fn convolution(&self) -> Option<(&'static Unit, usize)> {
        match self {
            Self::Convolutions(it) | Self::RealBluestein(it) => Some((it.unit, it.scratch_bytes())),
            Self::RealRader(it) => Some((it.unit, it.scratch_bytes())),
            _ => None,
        }
    }
}
