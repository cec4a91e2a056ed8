//! CUTLASS's layout, with every digit that a value needs.

use std::fmt::{Display, Formatter, LowerExp, Result};

use super::{Dump, Dumps, Fault, Kind, Value};

const WARP: usize = 32;

impl Display for Dumps {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        self.errors.iter().try_for_each(|error| writeln!(f, "dump: {error}"))?;
        // The blocks' fragments from one call share their banners.
        let same_call = |a: &Dump, b: &Dump| {
            a.sequence == b.sequence && (a.kind, b.kind) == (Kind::Fragment, Kind::Fragment)
        };
        for call in self.dumps.chunk_by(same_call) {
            match call[0].kind {
                Kind::Fragment => writeln!(f, "\n{:*^59}\n", "Dumping the fragments"),
                Kind::Shmem => {
                    writeln!(
                        f,
                        "\n********Dumping the shared memory of TB {}*******\n",
                        call[0].block
                    )
                }
            }?;
            call.iter().try_for_each(|dump| lines(f, dump))?;
            writeln!(f, "\n{:*^59}\n", "")?;
        }
        match self.lost {
            0 => Ok(()),
            lost => writeln!(f, "dump: {lost} records did not fit; raise dump_bytes, or dump less"),
        }
    }
}

fn lines(f: &mut Formatter<'_>, dump: &Dump) -> Result {
    for line in &dump.lines {
        if dump.kind == Kind::Fragment {
            write!(f, "TB{} W{} T{}: ", dump.block, line.index / WARP, line.index % WARP)?;
        }
        line.values.iter().try_for_each(|value| write!(f, "{value} "))?;
        writeln!(f)?;
    }
    Ok(())
}

/// The shortest digits that read back as the same value.
impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        fn real(
            f: &mut Formatter<'_>,
            value: impl Display + LowerExp + Copy + Into<f64>,
        ) -> Result {
            let size = value.into().abs();
            let plain = size == 0.0 || (1e-5..1e16).contains(&size);
            if plain { Display::fmt(&value, f) } else { LowerExp::fmt(&value, f) }
        }
        match *self {
            Self::Int(value) => Display::fmt(&value, f),
            Self::Uint(value) => Display::fmt(&value, f),
            Self::F32(value) => real(f, value),
            Self::F64(value) => real(f, value),
        }
    }
}

impl Display for Fault {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::N(value, most) => write!(f, "N is {value}, but must be from 0 to {most}"),
            Self::M(value, most) => write!(f, "M is {value}, but must be from 0 to {most}"),
            Self::S(value, most) => write!(f, "S is {value}, but must be from 1 to {most}"),
            Self::Pointer => write!(f, "ptr is null"),
            Self::Size(value) => write!(f, "size is {value}, but must be at least 1"),
        }
    }
}
