//! Keeps the headers of standard routines equal to what the table of routines makes of the exported names.

use std::fmt::Write;
use std::path::Path;

use libloading::Library;
use vitrum_routines::{Interface, Kind, Returns, Routine};
use vitrum_testkit::library;

const NOTE: &str =
    "Generated from the table of routines. To update: UPDATE_HEADERS=1 cargo test -p vitrum-capi";

/// The C names of an integer and of the two complex types.
type Types = [&'static str; 3];

fn exported() -> impl Iterator<Item = Routine> {
    // SAFETY: it is this project's library, and only addresses are taken.
    let library = unsafe { Library::new(library()) }.unwrap();
    Routine::all().filter(move |it| {
        // SAFETY: as above.
        unsafe { library.get::<*const u8>(format!("scipy_{}_", it.name()).as_bytes()) }.is_ok()
    })
}

fn real(routine: &Routine) -> &'static str {
    if routine.element().is_double() { "double" } else { "float" }
}

/// The type of an argument's value or elements, and whether the routine only reads them.
fn describe(
    routine: &Routine,
    name: &str,
    kind: Kind,
    [integer, single, double]: Types,
) -> (&'static str, bool) {
    let (element, stem) = (routine.element(), routine.stem);
    let own = if !element.is_complex {
        real(routine)
    } else if element.is_double() {
        double
    } else {
        single
    };
    let of = match (kind, name) {
        (Kind::Letter, _) => "char",
        (Kind::Integer | Kind::Info, _) => integer,
        (Kind::Real, _) => real(routine),
        (
            _,
            "ipiv" | "jpvt" | "iwork" | "bwork" | "m" | "rank" | "isuppz" | "ifail" | "sdim"
            | "ilo" | "ihi",
        ) => integer,
        (_, "rwork" | "rcond" | "scale" | "abnrm" | "rconde" | "rcondv") => real(routine),
        (_, "w" | "s") if routine.interface == Interface::Lapack && !stem.starts_with("gee") => {
            real(routine)
        }
        (_, "work") if stem.starts_with("lan") => real(routine),
        (_, "c") if stem == "rotg" => real(routine),
        _ => own,
    };
    let operands = routine.sample_entry().unwrap().operands;
    let mut parts = operands.iter().filter(|it| it.name == name).peekable();
    let is_input = match (kind, name) {
        (Kind::Info, _) => false,
        (Kind::Opaque, "ipiv") => !stem.ends_with("trf") && !stem.ends_with("sv"),
        (Kind::Opaque, "a") if stem == "lacpy" || stem.ends_with("mlq") => true,
        (Kind::Opaque, "tau") if stem.starts_with("or") || stem.starts_with("un") => true,
        (Kind::Opaque, _) => {
            parts.peek().is_some() && parts.all(|it| it.is_read && !it.is_written && !it.is_spoiled)
        }
        _ => true,
    };
    (of, is_input)
}

/// One parameter. Only LAPACKE passes scalars by value.
fn parameter(
    routine: &Routine,
    (name, kind): (&str, Kind),
    types: Types,
    by_value: bool,
) -> String {
    let (of, is_input) = describe(routine, name, kind, types);
    match (name, kind) {
        ("select", _) => {
            let letter = routine.name()[..1].to_uppercase();
            format!(
                "LAPACK_{letter}_SELECT{} select",
                if routine.element().is_complex { 1 } else { 2 }
            )
        }
        (_, kind) if by_value && kind != Kind::Opaque => format!("{of} {name}"),
        _ => format!("{}{of} *{name}", if is_input { "const " } else { "" }),
    }
}

fn check(header: &str, prologue: &str, body: &str) {
    let guard = format!(
        "VITRUM_{}",
        header.trim_start_matches("vitrum_").replace(['/', '.'], "_").to_uppercase()
    );
    let text = format!(
        "/* {NOTE} */\n#ifndef {guard}\n#define {guard}\n\n{prologue}\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\n\
         {body}\n#ifdef __cplusplus\n}}\n#endif\n\n#endif\n"
    );
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../include").join(header);
    if std::env::var_os("UPDATE_HEADERS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "run this test with UPDATE_HEADERS=1");
}

const LAPACKE_TYPES: &str = "#ifdef __cplusplus
#include <complex>
#define VITRUM_COMPLEX(real) std::complex<real>
#else
#define VITRUM_COMPLEX(real) real _Complex
#endif

#ifndef lapack_int
#define lapack_int int
#endif
#ifndef lapack_logical
#define lapack_logical lapack_int
#endif
#ifndef lapack_complex_float
#define lapack_complex_float VITRUM_COMPLEX(float)
#endif
#ifndef lapack_complex_double
#define lapack_complex_double VITRUM_COMPLEX(double)
#endif

#ifndef LAPACK_ROW_MAJOR
#define LAPACK_ROW_MAJOR 101
#define LAPACK_COL_MAJOR 102
#define LAPACK_WORK_MEMORY_ERROR -1010
#define LAPACK_TRANSPOSE_MEMORY_ERROR -1011
#endif
";

const LAPACKE_START: &str =
    "typedef lapack_logical (*LAPACK_S_SELECT2)(const float *, const float *);
typedef lapack_logical (*LAPACK_D_SELECT2)(const double *, const double *);
typedef lapack_logical (*LAPACK_C_SELECT1)(const lapack_complex_float *);
typedef lapack_logical (*LAPACK_Z_SELECT1)(const lapack_complex_double *);

void LAPACKE_set_nancheck(int flag);
int LAPACKE_get_nancheck(void);

";

#[test]
fn the_lapacke_header_is_current() {
    let (mut body, types) =
        (LAPACKE_START.to_owned(), ["lapack_int", "lapack_complex_float", "lapack_complex_double"]);
    for routine in exported().filter(|it| it.interface == Interface::Lapack) {
        let returns =
            if routine.returns() == Returns::Nothing { "lapack_int" } else { real(&routine) };
        for suffix in ["", "_work"] {
            let passed = routine
                .parameters()
                .filter(|it| it.0 != "info" && !(suffix.is_empty() && it.0.ends_with("work")));
            let mut list: Vec<_> = passed.map(|it| parameter(&routine, it, types, true)).collect();
            list.extend(
                (routine.stem == "gesvd" && suffix.is_empty())
                    .then(|| format!("{} *superb", real(&routine))),
            );
            writeln!(
                body,
                "{returns} LAPACKE_{}{suffix}(int layout, {});",
                routine.name(),
                list.join(", ")
            )
            .unwrap();
        }
    }
    check("vitrum_lapacke.h", LAPACKE_TYPES, &body);
}

#[test]
fn the_header_of_onemkls_fortran_names_is_current() {
    let (mut body, types) = (String::new(), ["MKL_INT", "MKL_Complex8", "MKL_Complex16"]);
    // oneMKL passes these otherwise, or lacks them.
    let others = ["dotu", "dotc", "bgemm", "gemm_bf16bf16f32", "gemm_batch", "omatcopy", "gemmtr"];
    for routine in
        exported().filter(|it| it.interface != Interface::Untraced && !others.contains(&it.stem))
    {
        let returns = match routine.returns() {
            Returns::Index => "MKL_INT",
            Returns::Single => "float",
            Returns::Double => "double",
            _ => "void",
        };
        let list: Vec<_> =
            routine.parameters().map(|it| parameter(&routine, it, types, false)).collect();
        let (name, upper) = (routine.name(), routine.name().to_uppercase());
        writeln!(
            body,
            "{returns} {name}_({});\n#define {name} {name}_\n#define {upper} {name}_",
            list.join(", ")
        )
        .unwrap();
    }
    check("compat/mkl_fortran_names.h", "/* mkl.h includes this, after the types. */\n", &body);
}
