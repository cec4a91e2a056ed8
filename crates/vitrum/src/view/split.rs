//! Cuts a view into parts that can be used at the same time, on different threads too.

use super::{MatMut, MatRef};

macro_rules! splits {
    ($($view:ident)*) => {$(
        impl<T> $view<'_, T> {
            /// The rows before `row`, and the rest.
            ///
            /// # Panics
            /// If `row` is more than the number of rows.
            #[inline]
            #[track_caller]
            pub fn split_at_row(self, row: usize) -> (Self, Self) {
                self.0.split_rows(row).map(Self).into()
            }

            /// The columns before `col`, and the rest.
            ///
            /// # Panics
            /// If `col` is more than the number of columns.
            #[inline]
            #[track_caller]
            pub fn split_at_col(self, col: usize) -> (Self, Self) {
                self.0.split_cols(col).map(Self).into()
            }

            /// Blocks of `rows` rows each. The last may have fewer.
            ///
            /// # Panics
            /// If `rows` is 0.
            #[track_caller]
            pub fn row_chunks(self, rows: usize) -> impl ExactSizeIterator<Item = Self> {
                assert!(rows > 0, "the size of a chunk is 0, but must be at least 1");
                let (count, mut rest) = (self.rows().div_ceil(rows), Some(self));
                (0..count).map(move |_| {
                    let whole = rest.take().expect("each step leaves the rest");
                    let rows = rows.min(whole.rows());
                    let (chunk, later) = whole.split_at_row(rows);
                    rest = Some(later);
                    chunk
                })
            }

            /// Blocks of `cols` columns each. The last may have fewer.
            ///
            /// # Panics
            /// If `cols` is 0.
            #[track_caller]
            pub fn col_chunks(self, cols: usize) -> impl ExactSizeIterator<Item = Self> {
                self.t().row_chunks(cols).map(Self::t)
            }
        }
    )*};
}
splits!(MatRef MatMut);
