//! Where an operand's elements are in memory.

use super::classify;
use crate::signature::descriptor;
use crate::{Args, Form, Operand, Passed, Structure, Value};

/// One axis of a matrix that is dealt out to processes in blocks.
#[derive(Clone, Copy)]
struct Cyclic {
    /// The operand's first index in the whole matrix.
    first: usize,
    block: usize,
    /// How many processes along the axis this one is from the one that has the first block.
    distance: usize,
    processes: usize,
}

impl Cyclic {
    /// Where this process keeps the operand's `index`, if it does.
    fn local(&self, index: usize) -> Option<usize> {
        let (block, within) =
            ((self.first + index) / self.block, (self.first + index) % self.block);
        (block % self.processes == self.distance)
            .then_some(block / self.processes * self.block + within)
    }
}

/// An operand in column-major terms.
pub struct Storage {
    operand: Operand,
    start: *const u8,
    /// Elements between columns, or between those of a vector.
    stride: usize,
    /// How many matrices there are, and the elements between them.
    batch: (usize, usize),
    distributed: Option<[Cyclic; 2]>,
}

impl Storage {
    /// Gives nothing if the call describes the operand invalidly, in which case the routine will
    /// refuse it and its array may be of any size.
    ///
    /// # Safety
    /// These must be the arguments of the live call `passed`.
    pub unsafe fn new(args: &Args, passed: &Passed, operand: &Operand) -> Option<Self> {
        let (signature, name, mut operand) = (args.signature, operand.name, *operand);
        // SAFETY: passed on.
        let address = |prefix| signature.word_of(prefix, name).map(|at| unsafe { passed.word(at) });
        match args.get("", "layout") {
            Some(Value::Text("?")) => return None,
            Some(Value::Text("row")) if operand.form != Form::Vector => {
                operand.size.reverse();
                operand.reach.reverse();
            }
            _ => {}
        }
        let between = |stride: i64| Some((args.size("batch")?, usize::try_from(stride).ok()?));
        let mut this = Self {
            operand,
            start: address("")? as *const u8,
            stride: 1,
            batch: args.integer("stride", name).map_or(Some((1, 0)), between)?,
            distributed: None,
        };
        match (address("desc"), operand.form) {
            (Some(0), _) => return None,
            // SAFETY: passed on. A descriptor has nine integers.
            (Some(array), _) => this.distribute(args, |at| unsafe { passed.integer(array, at) })?,
            (None, Form::Vector) => {
                this.stride = args.integer("inc", name).map_or(1, |it| it.unsigned_abs() as usize)
            }
            (None, Form::Packed) => {}
            (None, _) => {
                let leading = usize::try_from(args.integer("ld", name)?).ok();
                this.stride = leading.filter(|&it| it >= operand.least_leading())?;
            }
        }
        Some(this)
    }

    fn distribute(&mut self, args: &Args, described: impl Fn(usize) -> i64) -> Option<()> {
        const DENSE_TYPE: i64 = 1;
        let (grid, name) = (args.grid().filter(|_| described(0) == DENSE_TYPE)?, self.operand.name);
        let size = |at| usize::try_from(described(at)).ok();
        // A vector is a row of its matrix if its increment is the number of rows.
        if self.operand.form == Form::Vector
            && args.integer("inc", name)? == described(descriptor::ROWS)
        {
            self.operand.size.reverse();
        }
        let axis = |axis: usize, prefix, place: u16, processes: u16| {
            let first = usize::try_from(args.integer(prefix, name)?).ok()?.checked_sub(1)?;
            let (place, processes) = (usize::from(place), usize::from(processes));
            let source = size(descriptor::SOURCE + axis).filter(|&it| it < processes)?;
            let block = size(descriptor::BLOCK + axis).filter(|&it| it > 0)?;
            let fits =
                first.checked_add(self.operand.size[axis])? <= size(descriptor::ROWS + axis)?;
            fits.then_some(Cyclic {
                first,
                block,
                distance: (place + processes - source) % processes,
                processes,
            })
        };
        let axes = [axis(0, "i", grid.row, grid.rows)?, axis(1, "j", grid.col, grid.cols)?];
        self.stride = size(descriptor::LEADING)?;
        let last = (0..self.operand.size[0]).rev().find_map(|row| axes[0].local(row));
        self.distributed = Some(axes);
        last.is_none_or(|row| row < self.stride).then_some(())
    }

    /// The index of an element in the array, if this process has it.
    #[inline]
    fn index(&self, row: usize, col: usize) -> Option<usize> {
        Some(match &self.distributed {
            Some([down, across]) => down.local(row)? + across.local(col)? * self.stride,
            None => self.operand.index(row, col, self.stride),
        })
    }

    /// Whether the first number that is not finite is NaN, if there is one.
    ///
    /// # Safety
    /// The array must be null, or as large as the call says.
    pub unsafe fn scan(&self) -> Option<bool> {
        // SAFETY: passed on.
        unsafe {
            match self.operand.element.real_bytes {
                _ if self.start.is_null() => None,
                2 => self.scan_as::<u16>(),
                4 => self.scan_as::<u32>(),
                _ => self.scan_as::<u64>(),
            }
        }
    }

    unsafe fn scan_as<Bits: Into<u64>>(&self) -> Option<bool> {
        let Operand { size: [_, cols], element, structure, .. } = self.operand;
        let mut columns =
            (0..self.batch.0).flat_map(|matrix| (0..cols).map(move |col| (matrix, col)));
        columns.find_map(|(matrix, col)| {
            self.operand.rows_of(col).find_map(|row| {
                let parts = match structure {
                    Structure::UnitDiagonal if row == col => 0,
                    Structure::Hermitian if row == col => 1,
                    _ => element.parts(),
                };
                let first = (matrix * self.batch.1 + self.index(row, col)?) * element.parts();
                (first..first + parts).find_map(|at| {
                    // SAFETY: passed on.
                    let bits = unsafe { self.start.cast::<Bits>().add(at).read_unaligned() };
                    classify(bits.into(), size_of::<Bits>())
                })
            })
        })
    }
}
