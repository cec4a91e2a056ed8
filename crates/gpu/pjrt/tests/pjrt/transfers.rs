//! Arrays on their way to, from and between devices.

use fastrand::Rng;
use serde_json::json;
use vitrum_testkit::{Guarded, records};

use crate::caller::*;
use crate::on_all_devices;

/// The bytes in each `PJRT_Buffer_Type`, or 0 for the two that have none.
fn size_of_type(element_type: usize) -> usize {
    const FIRST: [usize; 16] = [0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 2, 8, 16];
    FIRST.get(element_type).copied().unwrap_or((element_type != 23).into())
}

/// Each element's offset, in row-major order.
fn offsets(dims: &[i64], strides: &[i64]) -> Vec<i64> {
    dims.iter().zip(strides).fold(vec![0], |outer, (&len, &stride)| {
        outer.iter().flat_map(|start| (0..len).map(move |index| start + index * stride)).collect()
    })
}

/// The dimensions in a random order from the fastest, and strides for that with some gaps.
fn random_layout(rng: &mut Rng, dims: &[i64], size: usize, gaps: bool) -> (Vec<i64>, Vec<i64>) {
    let mut order: Vec<_> = (0..dims.len() as i64).rev().collect();
    if rng.bool() {
        rng.shuffle(&mut order);
    }
    let (mut strides, mut stride) = (vec![0; dims.len()], size as i64);
    for &axis in &order {
        stride += if gaps && rng.u8(..4) == 0 { rng.i64(1..9) } else { 0 };
        strides[axis as usize] = stride;
        stride *= dims[axis as usize];
    }
    (order, strides)
}

#[test]
fn any_type_shape_and_strides_survive_the_round_trip() {
    on_all_devices(&[], |client| {
        let mut rng = Rng::with_seed(7);
        let types = (0..34).filter(|&it| size_of_type(it) > 0);
        for element_type in types.cycle().take(32 * 20) {
            let (size, rank) = (size_of_type(element_type), rng.usize(..5));
            let dims: Vec<_> = (0..rank).map(|_| rng.i64(0..[1, 700, 40, 12, 6][rank])).collect();
            let (_, mut strides) = random_layout(&mut rng, &dims, size, true);
            strides.iter_mut().for_each(|it| *it *= rng.choice([1, 1, 1, 1, -1, -1, 0]).unwrap());
            let case = format!("type {element_type}, dims {dims:?}, strides {strides:?}");

            let from = offsets(&dims, &strides);
            let lowest = from.iter().copied().min().unwrap_or(0);
            let span = from.iter().max().map_or(0, |highest| (highest - lowest) as usize + size);
            let mut host = Guarded::new(span, 0, rng.bool());
            rng.fill(&mut host);
            let element = |&offset: &i64| &host[(offset - lowest) as usize..][..size];
            let expected: Vec<u8> = from.iter().flat_map(element).copied().collect();

            let [first, second] = [0; 2].map(|_| rng.usize(..client.devices.len()));
            let data = (address(&host) + lowest.unsigned_abs() as usize, element_type);
            let buffer = Buffer::upload(client.upload_args(first, data, &dims, &strides)).unwrap();
            drop(host);
            assert_eq!(buffer.download(), expected, "{case}");
            let copy = buffer.copy_to(client.devices[second]).unwrap();
            assert_eq!(one("Buffer_Device", copy.0), client.devices[second]);
            assert_eq!(one("Buffer_ElementType", copy.0), element_type);

            let gaps = rng.bool();
            let (order, strides) = random_layout(&mut rng, &dims, size, gaps);
            let layout = if gaps { strides_layout(&strides) } else { order_layout(&order) };
            let to = offsets(&dims, &strides);
            let mut scattered = vec![0xee; to.iter().max().map_or(0, |&it| it as usize + size)];
            for (&offset, element) in to.iter().zip(expected.chunks(size)) {
                scattered[offset as usize..][..size].copy_from_slice(element);
            }
            assert_eq!(
                copy.download_as(address(&layout)).unwrap(),
                scattered,
                "{case} {strides:?}"
            );
        }
    });
}

#[test]
fn scalars_and_empty_arrays() {
    on_all_devices(&[], |client| {
        for device in 0..client.devices.len() {
            assert_eq!(client.upload_bytes(device, &[9], &[]).download(), [9]);
            // The other dimensions of an empty array may be anything, and its data null.
            let args = client.upload_args(device, (0, 15), &[i64::MAX, 0, i64::MAX], &[]);
            let empty = Buffer::upload(args).unwrap().copy_to(client.devices[0]).unwrap();
            assert_eq!(one("Buffer_OnDeviceSizeInBytes", empty.0), 0);
            wait(call("Buffer_ToHostBuffer", &[empty.0]).unwrap()[4]).unwrap();
        }
    });
}

#[test]
fn threads_share_a_client_and_a_buffer_that_one_deletes() {
    on_all_devices(&[], |client| {
        let (count, bytes) = (client.devices.len(), [7; 1000]);
        let shared = client.upload_bytes(count - 1, &bytes, &[1000]);
        let work = |thread: usize| {
            for round in 0..40 {
                let (own, target) = ([thread as u8, round as u8], (thread + round) % count);
                let buffer = client.upload_bytes(thread % count, &own, &[2]);
                assert_eq!(buffer.copy_to(client.devices[target]).unwrap().download(), own);
                match shared.copy_to(client.devices[target]) {
                    Ok(copy) => assert_eq!(copy.download(), bytes),
                    failed => assert_fails(failed, INVALID_ARGUMENT, "deleted"),
                }
                if (thread, round) == (0, 30) {
                    call("Buffer_Delete", &[shared.0]).unwrap();
                }
            }
        };
        std::thread::scope(|scope| (0..6).for_each(|it| _ = scope.spawn(move || work(it))));
    });
}

#[test]
fn each_transfer_and_error_is_logged_once() {
    let variables = [("VITRUM_VERBOSE", "all"), ("VITRUM_VERBOSE_FORMAT", "json")];
    let child = on_all_devices(&variables, |client| {
        let buffer = client.upload_bytes(0, &[0; 6], &[2, 3]);
        let memory = one("Device_DefaultMemory", *client.devices.last().unwrap());
        let copy = Buffer(call("Buffer_CopyToMemory", &[buffer.0, memory]).unwrap()[2]);
        copy.download_as(address(&order_layout(&[0, 1]))).unwrap();
        buffer.copy_to(0).unwrap_err();
        call_sized(34, 16, &[]).unwrap_err();
        println!("last is {}", vitrum_gpu::devices().last().unwrap());
    });
    let Some(child) = child else { return };
    let last = child.stdout.lines().find_map(|line| line.strip_prefix("last is ")).unwrap();
    let calls = records(&child.stdout, "call");
    let calls: Vec<_> =
        calls.iter().map(|it| json!([it["routine"], it["device"], it["bytes"]])).collect();
    let expected = json!([["upload", "cpu", 6], ["transfer", last, 6], ["download", last, 6]]);
    assert_eq!(json!(calls), expected);
    let [error] = &records(&child.stdout, "error")[..] else { panic!("{}", child.stdout) };
    assert_eq!(error["routine"], "PJRT_Buffer_CopyToDevice");
}
