//! A caller that shares no struct with the plugin. It builds arguments as words, with the slots and
//! sizes that a C compiler finds in version 0.115 of `pjrt_c_api.h`.

use vitrum_testkit::Guarded;

/// A slot's place in the table, its name, and the size of its arguments.
#[rustfmt::skip]
pub const IMPLEMENTED: [(usize, &str, usize); 55] = [
    (2, "Error_GetCode", 28), (3, "Plugin_Initialize", 16), (4, "Plugin_Attributes", 32),
    (5, "Event_Destroy", 24), (6, "Event_IsReady", 25), (7, "Event_Error", 24),
    (8, "Event_Await", 24), (9, "Event_OnReady", 40), (10, "Client_Create", 88),
    (11, "Client_Destroy", 24), (12, "Client_PlatformName", 40), (13, "Client_ProcessIndex", 28),
    (14, "Client_PlatformVersion", 40), (15, "Client_Devices", 40),
    (16, "Client_AddressableDevices", 40), (17, "Client_LookupDevice", 40),
    (18, "Client_LookupAddressableDevice", 40), (19, "Client_AddressableMemories", 40),
    (22, "Client_BufferFromHostBuffer", 120), (23, "DeviceDescription_Id", 28),
    (24, "DeviceDescription_ProcessIndex", 28), (25, "DeviceDescription_Attributes", 40),
    (26, "DeviceDescription_Kind", 40), (27, "DeviceDescription_DebugString", 40),
    (28, "DeviceDescription_ToString", 40), (29, "Device_GetDescription", 32),
    (30, "Device_IsAddressable", 25), (31, "Device_LocalHardwareId", 28),
    (32, "Device_AddressableMemories", 40), (33, "Device_DefaultMemory", 32),
    (35, "Memory_Id", 28), (36, "Memory_Kind", 40), (37, "Memory_DebugString", 40),
    (38, "Memory_ToString", 40), (39, "Memory_AddressableByDevices", 40),
    (58, "Buffer_Destroy", 24), (59, "Buffer_ElementType", 28), (60, "Buffer_Dimensions", 40),
    (61, "Buffer_UnpaddedDimensions", 40), (62, "Buffer_DynamicDimensionIndices", 40),
    (63, "Buffer_GetMemoryLayout", 104), (64, "Buffer_OnDeviceSizeInBytes", 32),
    (65, "Buffer_Device", 32), (66, "Buffer_Memory", 32), (67, "Buffer_Delete", 24),
    (68, "Buffer_IsDeleted", 25), (69, "Buffer_CopyToDevice", 40), (70, "Buffer_ToHostBuffer", 56),
    (71, "Buffer_IsOnCpu", 25), (72, "Buffer_ReadyEvent", 32), (92, "Buffer_CopyToMemory", 40),
    (97, "Memory_Kind_Id", 28), (113, "Client_UpdateGlobalProcessInfo", 40),
    (128, "Device_GetAttributes", 56), (132, "Error_ForEachPayload", 40),
];

pub const INVALID_ARGUMENT: usize = 3;
pub const RESOURCE_EXHAUSTED: usize = 8;
pub const UNIMPLEMENTED: usize = 12;

/// An error's code and message.
pub type Outcome<T> = Result<T, (usize, String)>;

pub fn address<T>(items: &[T]) -> usize {
    items.as_ptr().expose_provenance()
}

/// Copies what the plugin has lent: an address and a count.
pub fn read<T: Copy>(list: &[usize]) -> Vec<T> {
    // SAFETY: each test names the type that the header does, while the owner lives.
    unsafe { std::slice::from_raw_parts(list[0] as *const T, list[1]) }.to_vec()
}

pub fn text(list: &[usize]) -> String {
    String::from_utf8(read(list)).unwrap()
}

/// The whole `PJRT_Api`.
pub fn table() -> Vec<usize> {
    let api = vitrum_pjrt::GetPjrtApi().expose_provenance();
    read(&[api, read::<usize>(&[api, 1])[0] / 8])
}

/// Calls a C function of up to four words. Both ABIs ignore those that it does not take.
pub fn invoke(function: usize, words: &[usize]) -> usize {
    let [a, b, c, d] = std::array::from_fn(|index| words.get(index).copied().unwrap_or(0));
    type Function = unsafe extern "C" fn(usize, usize, usize, usize) -> usize;
    // SAFETY: each test passes what the header asks for.
    unsafe { std::mem::transmute::<usize, Function>(function)(a, b, c, d) }
}

pub fn slot(index: usize) -> usize {
    table()[5 + index]
}

/// Reads an error, and destroys it.
pub fn outcome(error: usize) -> Outcome<()> {
    if error == 0 {
        return Ok(());
    }
    let mut args = [40, 0, error, 0, 0];
    invoke(slot(1), &[args.as_mut_ptr().expose_provenance()]);
    let read = (one("Error_GetCode", error), text(&args[3..]));
    call("Error_ForEachPayload", &[error]).unwrap();
    invoke(slot(0), &[address(&[24, 0, error])]);
    Err(read)
}

/// Calls a slot with a struct of `size` bytes that ends at a guard page, and returns its fields.
pub fn call_sized(index: usize, size: usize, inputs: &[usize]) -> Outcome<Vec<usize>> {
    let mut args = Guarded::new(size.div_ceil(8).max(1), 0, true);
    let words = [size, 0].into_iter().chain(inputs.iter().copied());
    args.iter_mut().zip(words).for_each(|(field, word)| *field = word);
    outcome(invoke(slot(index), &[args.as_mut_ptr().expose_provenance()]))?;
    Ok(args[2..].to_vec())
}

pub fn call(name: &str, inputs: &[usize]) -> Outcome<Vec<usize>> {
    let (index, _, size) = IMPLEMENTED.into_iter().find(|it| it.1 == name).unwrap();
    call_sized(index, size, inputs)
}

/// The outputs of a slot whose one input is an object.
pub fn ask(name: &str, object: usize) -> Vec<usize> {
    call(name, &[object]).unwrap()[1..].to_vec()
}

pub fn one(name: &str, object: usize) -> usize {
    ask(name, object)[0]
}

#[track_caller]
pub fn assert_fails<T: std::fmt::Debug>(outcome: Outcome<T>, code: usize, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.0 == code && error.1.contains(words), "{error:?}");
}

/// A `PJRT_NamedValue`.
pub type Named = [usize; 7];

pub fn integer_option(name: &'static str, value: i64) -> Named {
    [56, 0, address(name.as_bytes()), name.len(), 1, value as usize, 1]
}

pub fn text_option(name: &'static str, value: &'static str) -> Named {
    [56, 0, address(name.as_bytes()), name.len(), 0, address(value.as_bytes()), value.len()]
}

#[derive(Debug)]
pub struct Client {
    pub handle: usize,
    pub devices: Vec<usize>,
}

impl Client {
    pub fn with(options: &[Named]) -> Outcome<Self> {
        call("Plugin_Initialize", &[])?;
        let handle = call("Client_Create", &[address(options), options.len()])?[6];
        Ok(Self { handle, devices: read(&ask("Client_Devices", handle)) })
    }

    pub fn new() -> Self {
        Self::with(&[]).unwrap()
    }

    /// The inputs of `Client_BufferFromHostBuffer`, naming a device's memory as JAX does.
    pub fn upload_args(
        &self,
        device: usize,
        (data, element_type): (usize, usize),
        dims: &[i64],
        strides: &[i64],
    ) -> [usize; 11] {
        let memory = one("Device_DefaultMemory", self.devices[device]);
        let [rank, count] = [dims.len(), strides.len()];
        let [dims, strides] = [dims, strides].map(address);
        [self.handle, data, element_type, dims, rank, strides, count, 0, 0, memory, 0]
    }

    pub fn upload_bytes(&self, device: usize, bytes: &[u8], dims: &[i64]) -> Buffer {
        const U8: usize = 6;
        Buffer::upload(self.upload_args(device, (address(bytes), U8), dims, &[])).unwrap()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        call("Client_Destroy", &[self.handle]).unwrap();
    }
}

/// Waits for an event, and destroys it.
pub fn wait(event: usize) -> Outcome<()> {
    let outcome = call("Event_Await", &[event]).map(drop);
    assert_eq!(one("Event_IsReady", event), 1);
    assert_eq!(call("Event_Error", &[event]).is_ok(), outcome.is_ok());
    call("Event_Destroy", &[event]).unwrap();
    outcome
}

#[derive(Debug)]
pub struct Buffer(pub usize);

impl Buffer {
    pub fn upload(args: [usize; 11]) -> Outcome<Self> {
        let fields = call("Client_BufferFromHostBuffer", &args)?;
        wait(fields[11]).map(|()| Self(fields[12]))
    }

    /// Asks for the size, and then fills that many bytes before a guard page.
    pub fn download_as(&self, layout: usize) -> Outcome<Vec<u8>> {
        let asked = call("Buffer_ToHostBuffer", &[self.0, layout])?;
        call("Event_Destroy", &[asked[4]])?;
        let mut bytes = Guarded::new(asked[3], 0xee, true);
        let to = bytes.as_mut_ptr().expose_provenance();
        wait(call("Buffer_ToHostBuffer", &[self.0, layout, to, bytes.len()])?[4])?;
        Ok(bytes.to_vec())
    }

    pub fn download(&self) -> Vec<u8> {
        self.download_as(0).unwrap()
    }

    pub fn copy_to(&self, device: usize) -> Outcome<Self> {
        call("Buffer_CopyToDevice", &[self.0, device]).map(|fields| Self(fields[2]))
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        call("Buffer_Destroy", &[self.0]).unwrap();
    }
}

/// A `PJRT_Buffer_MemoryLayout`, with its sizes unset as XLA leaves them.
pub fn order_layout(minor_to_major: &[i64]) -> [usize; 10] {
    [0, 0, 0, 0, address(minor_to_major), minor_to_major.len(), 0, 0, 0, 0]
}

pub fn strides_layout(strides: &[i64]) -> [usize; 10] {
    [0, 0, 0, 0, address(strides), strides.len(), 0, 0, 0, 1]
}
