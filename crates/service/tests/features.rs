//! `.ci/run` runs this with the cargo features off too.

use vitrum_service::*;

#[test]
fn a_setter_is_unimplemented_only_without_its_feature() {
    let expected = |built_in| if built_in { Ok(()) } else { Err(Status::Unimplemented) };
    let hints = set_cpu_isa_hints(IsaHints::PreferYmm).map_err(|error| error.status());
    let cap = set_max_cpu_isa(Some(Isa::Baseline)).map_err(|error| error.status());
    assert_eq!(hints, expected(cfg!(feature = "cpu-isa-hints")));
    assert_eq!(cap, expected(cfg!(feature = "max-cpu-isa")));
}
