//! The table, struct sizes, null pointers and errors.

use crate::caller::*;

#[test]
fn the_table_has_its_version_and_no_null_slot() {
    let table = table();
    assert_eq!(table[..5], [1144, 0, 24, 0, 115 << 32]);
    assert!(table[5..].len() == 138 && !table[5..].contains(&0));
}

#[test]
fn every_other_slot_is_unimplemented_and_says_what_to_do() {
    for index in (2..138).filter(|index| IMPLEMENTED.iter().all(|it| it.0 != *index)) {
        assert_fails(call_sized(index, 16, &[]), UNIMPLEMENTED, "numpy.asarray");
    }
    assert_fails(call_sized(20, 64, &[]), UNIMPLEMENTED, "PJRT_Client_Compile: ");
    assert_fails(call_sized(137, 40, &[]), UNIMPLEMENTED, "_GetMemorySpaceKindIds: ");
}

#[test]
fn a_struct_without_the_fields_in_use_is_refused_and_not_overrun() {
    for (index, name, whole) in IMPLEMENTED {
        let needed = match name {
            "Client_Create" => 72,
            "Error_ForEachPayload" | "Client_UpdateGlobalProcessInfo" => 24,
            _ => whole,
        };
        for size in [0, 8, needed - 1] {
            let words =
                format!("PJRT_{name}: struct_size is {size}, but must be at least {needed}");
            assert_fails(call_sized(index, size, &[]), INVALID_ARGUMENT, &words);
        }
    }
}

#[test]
fn older_and_newer_callers_are_served() {
    // From before the key-value store had its third callback.
    let client = call_sized(10, 72, &[]).unwrap()[6];
    let later = usize::MAX;
    let mut understated = [24, 0, later, later];
    assert_eq!(invoke(slot(4), &[understated.as_mut_ptr().expose_provenance()]), 0);
    assert_eq!(understated[3], 0);
    let fields = call_sized(12, 56, &[client, 0, 0, later, later]).unwrap();
    assert_eq!((&*text(&fields[1..]), &fields[3..]), ("vitrum", &[later; 2][..]));
    // A later field may start in what is padding today.
    assert_eq!(call_sized(13, 32, &[client, later]).unwrap()[1], later << 32);
    call("Client_Destroy", &[client]).unwrap();
}

#[test]
fn null_is_an_error_but_may_be_destroyed() {
    for (index, name, _) in IMPLEMENTED {
        assert_fails(outcome(invoke(slot(index), &[0])), INVALID_ARGUMENT, "arguments are null");
        if name.ends_with("_Destroy") {
            call(name, &[0]).unwrap();
        } else if !name.starts_with("Plugin_") && name != "Client_Create" {
            assert_fails(call(name, &[]), INVALID_ARGUMENT, " is null");
        }
    }
    for void in [0, 1] {
        invoke(slot(void), &[0]);
        let mut args = [40usize, 0, 0, 7, 7];
        invoke(slot(void), &[args.as_mut_ptr().expose_provenance()]);
        assert_eq!(args, [40, 0, 0, 7, 7]);
    }
    assert_fails(call("Client_Create", &[0, 2]), INVALID_ARGUMENT, "null, but its count is 2");
}

#[test]
fn an_error_has_methods_of_its_own() {
    let error = invoke(slot(20), &[0]);
    let methods: Vec<usize> = read(&[read(&[error, 1])[0], 7]);
    assert_eq!(methods[..3], [56, 8, 0]);
    let mut message = [0usize; 2];
    let at = message.as_mut_ptr().expose_provenance();
    invoke(methods[4], &[error, at, at + 8]);
    assert!(text(&message).starts_with("PJRT_Client_Compile: "));
    assert_eq!(invoke(methods[5], &[error]) as u32 as usize, UNIMPLEMENTED);
    invoke(methods[6], &[error]);
    invoke(methods[3], &[error]);
}
