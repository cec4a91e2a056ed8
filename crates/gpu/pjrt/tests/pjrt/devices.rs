//! Descriptions, memories and a client's options.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::caller::*;
use crate::on_all_devices;

fn attributes(list: &[usize]) -> BTreeMap<String, String> {
    let show = |value: Named| {
        assert_eq!(value[0], 56);
        let shown = match (value[4] as u32, value[6]) {
            (0, _) => text(&value[5..]),
            (1, 1) => value[5].to_string(),
            other => panic!("{other:?}"),
        };
        (text(&value[2..]), shown)
    };
    read(list).into_iter().map(show).collect()
}

#[test]
fn each_device_is_described_as_its_process_owns_it() {
    on_all_devices(&[], |_| {
        let options = [integer_option("num_nodes", 5), integer_option("node_id", 3)];
        let client = Client::with(&options).unwrap();
        assert_eq!(one("Client_ProcessIndex", client.handle), 3);
        call("Client_UpdateGlobalProcessInfo", &[client.handle]).unwrap();
        assert_eq!(client.devices.len(), vitrum_gpu::devices().len());
        assert_eq!(read::<usize>(&ask("Client_AddressableDevices", client.handle)), client.devices);
        for (index, &device) in client.devices.iter().enumerate() {
            let (id, expected) = (3 * 2048 + index, vitrum_gpu::devices()[index].description());
            let description = one("Device_GetDescription", device);
            let about = |what: &str| ask(&format!("DeviceDescription_{what}"), description);
            assert_eq!([about("Id"), about("ProcessIndex")], [[id], [3]]);
            assert_eq!(text(&about("Kind")), expected.kind);
            assert_eq!(text(&about("ToString")), expected.user_string());
            assert_eq!(text(&about("DebugString")), expected.in_process(3).debug_string());

            let [count, start] = about("Attributes")[..] else { unreachable!() };
            let found = attributes(&[start, count]);
            for (name, value) in &expected.attributes {
                assert_eq!(found[*name], value.to_string());
            }
            assert_eq!((&found["name"], &*found["process_count"]), (&expected.name, "5"));
            let own = ask("Device_GetAttributes", device);
            assert_eq!(attributes(&own), found);
            invoke(own[3], &[own[2]]);

            assert_eq!(one("Device_IsAddressable", device), 1);
            assert_eq!(one("Device_LocalHardwareId", device), index);
            for (lookup, key) in [("LookupDevice", id), ("LookupAddressableDevice", index)] {
                let found = call(&format!("Client_{lookup}"), &[client.handle, key]).unwrap();
                assert_eq!(found[2], device);
            }
        }
        let foreign = call("Client_LookupDevice", &[client.handle, 0]);
        assert_fails(foreign, INVALID_ARGUMENT, "id is 0, but must be one of [6144");
    });
}

#[test]
fn each_device_has_one_memory() {
    on_all_devices(&[], |client| {
        assert!(text(&ask("Client_PlatformVersion", client.handle)).starts_with("vitrum 0."));
        assert_eq!(call("Plugin_Attributes", &[1, 1]).unwrap()[1], 0);
        let memories: Vec<usize> = read(&ask("Client_AddressableMemories", client.handle));
        assert_eq!(memories.len(), client.devices.len());
        for (index, (&memory, &device)) in memories.iter().zip(&client.devices).enumerate() {
            assert_eq!(one("Device_DefaultMemory", device), memory);
            assert_eq!(read::<usize>(&ask("Device_AddressableMemories", device)), [memory]);
            assert_eq!(read::<usize>(&ask("Memory_AddressableByDevices", memory)), [device]);
            assert_eq!([one("Memory_Id", memory), one("Memory_Kind_Id", memory)], [index, 0]);
            assert_eq!(text(&ask("Memory_Kind", memory)), "device");
            for string in ["Memory_ToString", "Memory_DebugString"] {
                assert!(
                    text(&ask(string, memory)).starts_with(vitrum_gpu::devices()[index].name())
                );
            }
        }
    });
}

#[test]
fn a_memory_keeps_the_callers_data_until_it_is_replaced_or_destroyed() {
    static DESTROYED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn destroy(data: usize) {
        DESTROYED.fetch_add(data, Relaxed);
    }
    let client = Client::new();
    let memory = one("Device_DefaultMemory", client.devices[0]);
    let [40, 0, 8, get, set] = read::<usize>(&[read(&[memory, 1])[0], 5])[..] else { panic!() };
    for (key, data) in [(1, 1), (2, 20), (1, 300)] {
        invoke(set, &[memory, key, data, destroy as *const () as usize]);
    }
    assert_eq!([1, 2, 3].map(|key| invoke(get, &[memory, key])), [300, 20, 0]);
    assert_eq!(DESTROYED.load(Relaxed), 1);
    drop(client);
    assert_eq!(DESTROYED.load(Relaxed), 321);
}

#[test]
fn options_are_integers_or_text_and_others_are_passed_over() {
    let first_id = |options: &[Named]| {
        let client = Client::with(options)?;
        Ok(one("DeviceDescription_Id", one("Device_GetDescription", client.devices[0])))
    };
    let (index, count) = (|it| integer_option("node_id", it), |it| integer_option("num_nodes", it));
    assert_eq!(first_id(&[text_option("allocator", "bfc"), count(2)]), Ok(0));
    assert_eq!(first_id(&[text_option("node_id", " 2"), text_option("num_nodes", "3")]), Ok(4096));
    assert_eq!(first_id(&[index((1 << 20) - 1)]), Ok((1 << 31) - 2048));
    let mut float = index(0);
    float[4] = 3;
    for (options, words) in [
        (&[index(2), count(2)][..], "node_id is 2, but must be below num_nodes, which is 2"),
        (&[index(-1)], "node_id is -1, but must be an integer from 0 to 1048575"),
        (&[index(1 << 20)], "node_id is 1048576"),
        (&[count(0)], "num_nodes is 0"),
        (&[text_option("num_nodes", "many")], "num_nodes is \"many\""),
        (&[float], "node_id is neither"),
    ] {
        assert_fails(first_id(options), INVALID_ARGUMENT, words);
    }
}
