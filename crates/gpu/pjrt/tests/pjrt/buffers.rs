//! What a buffer says of itself, its life, and what is refused.

use crate::caller::*;
use crate::on_all_devices;

const F32: usize = 11;

#[test]
fn a_buffer_describes_itself() {
    let client = Client::new();
    let mut args = client.upload_args(0, (address(&[0f32; 6]), F32), &[2, 3], &[]);
    let (device, memory) = (client.devices[0], args[9]);
    // By its device, and with the layout spelled out.
    let layout = order_layout(&[1, 0]);
    args[8..].copy_from_slice(&[device, 0, address(&layout)]);
    let buffer = Buffer::upload(args).unwrap();
    let about = |what: &str| ask(&format!("Buffer_{what}"), buffer.0);
    assert_eq!(read::<i64>(&about("Dimensions")), [2, 3]);
    assert_eq!(read::<i64>(&about("UnpaddedDimensions")), [2, 3]);
    assert_eq!(about("DynamicDimensionIndices")[1], 0);
    let words = ["ElementType", "OnDeviceSizeInBytes", "Device", "Memory", "IsOnCpu", "IsDeleted"];
    assert_eq!(words.map(|it| about(it)[0]), [F32, 24, device, memory, 0, 0]);
    let layout = about("GetMemoryLayout");
    assert_eq!([layout[0], layout[2], layout[8], layout[9] as u32 as usize], [76, 56, 0, 0]);
    assert_eq!(read::<i64>(&layout[4..]), [1, 0]);
}

/// What the callback of a buffer's event is told.
fn on_ready(buffer: &Buffer) -> Outcome<()> {
    extern "C" fn callback(error: usize, told: &mut Option<usize>) {
        *told = Some(error);
    }
    let (event, mut told) = (one("Buffer_ReadyEvent", buffer.0), None::<usize>);
    let place = (&raw mut told).expose_provenance();
    call("Event_OnReady", &[event, callback as *const () as usize, place]).unwrap();
    let outcome = outcome(told.expect("the callback has run"));
    assert_eq!(wait(event).is_ok(), outcome.is_ok());
    outcome
}

#[test]
fn deleting_keeps_the_description_and_any_copy() {
    on_all_devices(&[], |client| {
        for (index, &device) in client.devices.iter().enumerate() {
            let buffer = client.upload_bytes(index, &[1, 2, 3], &[3]);
            let copy = buffer.copy_to(device).unwrap();
            on_ready(&buffer).unwrap();
            for _ in 0..2 {
                call("Buffer_Delete", &[buffer.0]).unwrap();
            }
            assert_eq!(one("Buffer_IsDeleted", buffer.0), 1);
            assert_eq!(read::<i64>(&ask("Buffer_Dimensions", buffer.0)), [3]);
            assert_fails(on_ready(&buffer), INVALID_ARGUMENT, "deleted");
            assert_fails(buffer.download_as(0), INVALID_ARGUMENT, "deleted");
            assert_fails(buffer.copy_to(device), INVALID_ARGUMENT, "deleted");
            assert_eq!(copy.download(), [1, 2, 3]);
        }
    });
}

#[test]
fn a_buffer_may_outlive_its_client() {
    on_all_devices(&[], |client| {
        let buffer = client.upload_bytes(client.devices.len() - 1, &[4, 5], &[2]);
        drop(client);
        assert_eq!(buffer.download(), [4, 5]);
    });
}

#[test]
fn bad_uploads_are_refused_by_name() {
    let (client, data) = (Client::new(), [0f32; 6]);
    let args = |element_type, dims: &[i64], strides: &[i64]| {
        client.upload_args(0, (address(&data), element_type), dims, strides)
    };
    let good_but = |field: usize, value| {
        let mut args = args(F32, &[2, 3], &[]);
        args[field] = value;
        args
    };
    let column_major = order_layout(&[0, 1]);
    for (args, code, words) in [
        (args(0, &[6], &[]), INVALID_ARGUMENT, "type is 0"),
        (args(23, &[], &[]), UNIMPLEMENTED, "type 23"),
        (args(34, &[6], &[]), UNIMPLEMENTED, "type 34"),
        (args(F32, &[2, -3], &[]), INVALID_ARGUMENT, "dims are [2, -3]"),
        (args(F32, &[2, 3], &[4]), INVALID_ARGUMENT, "1 byte_strides, but 2 dimensions"),
        (args(F32, &[2, 3], &[4, i64::MIN]), INVALID_ARGUMENT, "pass any address space"),
        (args(F32, &[1 << 31, 1 << 31], &[]), RESOURCE_EXHAUSTED, "more than an address space"),
        (args(F32, &[1 << 60], &[0]), RESOURCE_EXHAUSTED, "the host cannot allocate"),
        (good_but(1, 0), INVALID_ARGUMENT, "data is null"),
        (good_but(3, 0), INVALID_ARGUMENT, "dims is null"),
        (good_but(9, 0), INVALID_ARGUMENT, "device and memory are null"),
        (good_but(10, address(&column_major)), UNIMPLEMENTED, "must be row-major"),
    ] {
        assert_fails(Buffer::upload(args), code, words);
    }
}

#[test]
fn bad_downloads_are_refused_and_write_nothing() {
    let client = Client::new();
    let buffer = client.upload_bytes(0, &[1; 6], &[2, 3]);
    let row_major_but = |field: usize, value| {
        let mut layout = order_layout(&[1, 0]);
        layout[field] = value;
        layout
    };
    for (layout, code, words) in [
        (order_layout(&[1, 1]), INVALID_ARGUMENT, "minor_to_major is [1, 1]"),
        (order_layout(&[2, 1, 0]), INVALID_ARGUMENT, "each of 2 dimensions"),
        (row_major_but(8, 1), UNIMPLEMENTED, "tiles"),
        (row_major_but(9, 2), INVALID_ARGUMENT, "type is 2"),
        (strides_layout(&[3, -1]), UNIMPLEMENTED, "negative"),
        (strides_layout(&[4, 1]), INVALID_ARGUMENT, "dst_size is 6, but must be at least 7"),
    ] {
        let mut bytes = [0u8; 6];
        let args = [buffer.0, address(&layout), bytes.as_mut_ptr().expose_provenance(), 6];
        assert_fails(call("Buffer_ToHostBuffer", &args), code, words);
        assert_eq!(bytes, [0; 6]);
    }
}
