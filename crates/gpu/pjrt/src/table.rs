//! `PJRT_Api`: every slot in the header's order, with its answer if the plugin has one.
//!
//! `=` gives a function from the slot's inputs to its outputs. `=>` gives the one output of a slot
//! whose input is one object, and its type must be the header's.

use std::ffi::{c_int, c_void};
use std::sync::Arc;

use vitrum_service::Result;

use crate::boundary::failure::Failure;
use crate::boundary::{Handle, Header, Lent, enter, refuse};
use crate::layout::Layout;
use crate::objects::buffer::Buffer;
use crate::objects::client::{self, Client};
use crate::objects::device::{self, Attribute, Device};
use crate::objects::event::{self, Event};
use crate::objects::{destroy, transfer};

#[repr(C)]
pub struct Api {
    header: Header,
    version: Version,
    error_destroy: unsafe extern "C" fn(*mut c_void),
    error_message: unsafe extern "C" fn(*mut c_void),
    /// No slot may be null: callers seldom check.
    slots: [unsafe extern "C" fn(*mut c_void) -> *mut Failure; 136],
}

#[repr(C)]
struct Version {
    header: Header,
    major: c_int,
    minor: c_int,
}

/// Has the rules of [`enter`], for a slot that cannot return its error.
unsafe fn enter_void<I, O>(name: &str, args: *mut c_void, body: fn(&mut I) -> Result<O>) {
    // SAFETY: the caller's promise, and a failure is a new box.
    unsafe {
        let failure = enter(name, args, body);
        if !failure.is_null() {
            drop(Box::from_raw(failure));
        }
    }
}

unsafe extern "C" fn error_destroy(args: *mut c_void) {
    // SAFETY: the function's input has the layout of this slot's arguments.
    unsafe { enter_void("PJRT_Error_Destroy", args, destroy::<Failure>) }
}

unsafe extern "C" fn error_message(args: *mut c_void) {
    let message = |error: &mut Handle<Failure>| Ok(Lent::<u8>::new(&error.get("error")?.message));
    // SAFETY: as above.
    unsafe { enter_void("PJRT_Error_Message", args, message) }
}

macro_rules! slots {
    ($($name:ident $(= $body:expr)? $(=> |$object:ident: &$type:ident| $output:expr)?,)*) => {
        [$(slots!(@one concat!("PJRT_", stringify!($name)) $(, $body)? $(,
            |it: &mut Handle<$type>| it.get(stringify!($object)).map(|$object| $output)
        )?)),*]
    };
    (@one $name:expr) => {{
        extern "C" fn slot(_: *mut c_void) -> *mut Failure {
            refuse($name)
        }
        slot
    }};
    (@one $name:expr, $body:expr) => {{
        unsafe extern "C" fn slot(args: *mut c_void) -> *mut Failure {
            #[allow(unused_variables, reason = "its name is for the message that it is null")]
            let body = $body;
            // SAFETY: the function's input and output have the layout of this slot's arguments.
            unsafe { enter($name, args, body) }
        }
        slot
    }};
}

pub static API: Api = Api {
    header: Header::new(size_of::<Api>()),
    version: Version { header: Header::new(size_of::<Version>()), major: 0, minor: 115 },
    error_destroy,
    error_message,
    slots: slots! {
        Error_GetCode => |error: &Failure| error.code,
        Plugin_Initialize = |_: &mut ()| Ok(()),
        Plugin_Attributes = |_: &mut ()| Ok(Lent::<Attribute>::new(&[])),
        Event_Destroy = destroy::<Event>,
        Event_IsReady => |event: &Event| true,
        Event_Error = event::outcome,
        Event_Await = event::outcome,
        Event_OnReady = event::on_ready,
        Client_Create = client::create,
        Client_Destroy = destroy::<Client>,
        Client_PlatformName => |client: &Client| Lent::new("vitrum"),
        Client_ProcessIndex => |client: &Client| client.process.index as c_int,
        Client_PlatformVersion => |client: &Client| Lent::new(&client.version),
        Client_Devices => |client: &Client| Lent::new(&client.pointers),
        Client_AddressableDevices => |client: &Client| Lent::new(&client.pointers),
        Client_LookupDevice = client::lookup,
        Client_LookupAddressableDevice = client::lookup_addressable,
        Client_AddressableMemories => |client: &Client| Lent::new(&client.pointers),
        Client_Compile,
        Client_DefaultDeviceAssignment,
        Client_BufferFromHostBuffer = transfer::upload,
        DeviceDescription_Id => |device: &Device| device.id(),
        DeviceDescription_ProcessIndex => |device: &Device|
            device.description.process_index as c_int,
        DeviceDescription_Attributes = device::description_attributes,
        DeviceDescription_Kind => |device: &Device| Lent::new(&device.description.kind),
        DeviceDescription_DebugString => |device: &Device| Lent::new(&device.debug_string),
        DeviceDescription_ToString => |device: &Device| Lent::new(&device.user_string),
        Device_GetDescription => |device: &Device| device.alone[0],
        Device_IsAddressable => |device: &Device| true,
        Device_LocalHardwareId => |device: &Device| device.local_id(),
        Device_AddressableMemories => |device: &Device| Lent::new(&device.alone),
        Device_DefaultMemory => |device: &Device| device.alone[0],
        Device_MemoryStats,
        Memory_Id => |device: &Device| device.id(),
        // JAX's word for a device's own memory.
        Memory_Kind => |memory: &Device| Lent::new("device"),
        Memory_DebugString => |device: &Device| Lent::new(&device.debug_string),
        Memory_ToString => |device: &Device| Lent::new(&device.user_string),
        Memory_AddressableByDevices => |device: &Device| Lent::new(&device.alone),
        Executable_Destroy,
        Executable_Name,
        Executable_NumReplicas,
        Executable_NumPartitions,
        Executable_NumOutputs,
        Executable_SizeOfGeneratedCodeInBytes,
        Executable_GetCostAnalysis,
        Executable_OutputMemoryKinds,
        Executable_OptimizedProgram,
        Executable_Serialize,
        LoadedExecutable_Destroy,
        LoadedExecutable_GetExecutable,
        LoadedExecutable_AddressableDevices,
        LoadedExecutable_Delete,
        LoadedExecutable_IsDeleted,
        LoadedExecutable_Execute,
        Executable_DeserializeAndLoad,
        LoadedExecutable_Fingerprint,
        Buffer_Destroy = destroy::<Buffer>,
        Buffer_ElementType => |buffer: &Buffer| buffer.shape.element_type,
        Buffer_Dimensions => |buffer: &Buffer| Lent::new(&buffer.shape.dims),
        Buffer_UnpaddedDimensions => |buffer: &Buffer| Lent::new(&buffer.shape.dims),
        Buffer_DynamicDimensionIndices => |buffer: &Buffer| Lent::<usize>::new(&[]),
        Buffer_GetMemoryLayout => |buffer: &Buffer| Layout::on_device(&buffer.shape),
        Buffer_OnDeviceSizeInBytes => |buffer: &Buffer| buffer.shape.bytes,
        Buffer_Device => |buffer: &Buffer| Arc::as_ptr(&buffer.device),
        Buffer_Memory => |buffer: &Buffer| Arc::as_ptr(&buffer.device),
        Buffer_Delete => |buffer: &Buffer| buffer.delete(),
        Buffer_IsDeleted => |buffer: &Buffer| buffer.storage().is_err(),
        Buffer_CopyToDevice = transfer::copy,
        Buffer_ToHostBuffer = transfer::download,
        // False even on the CPU. JAX takes true as leave to read the memory in place, with no
        // download.
        Buffer_IsOnCpu => |buffer: &Buffer| false,
        Buffer_ReadyEvent => |buffer: &Buffer| Event::ready(buffer.storage().map(drop)),
        Buffer_UnsafePointer,
        Buffer_IncreaseExternalReferenceCount,
        Buffer_DecreaseExternalReferenceCount,
        Buffer_OpaqueDeviceMemoryDataPointer,
        CopyToDeviceStream_Destroy,
        CopyToDeviceStream_AddChunk,
        CopyToDeviceStream_TotalBytes,
        CopyToDeviceStream_GranuleSize,
        CopyToDeviceStream_CurrentBytes,
        TopologyDescription_Create,
        TopologyDescription_Destroy,
        TopologyDescription_PlatformName,
        TopologyDescription_PlatformVersion,
        TopologyDescription_GetDeviceDescriptions,
        TopologyDescription_Serialize,
        TopologyDescription_Attributes,
        Compile,
        Executable_OutputElementTypes,
        Executable_OutputDimensions,
        Buffer_CopyToMemory = transfer::copy,
        Client_CreateViewOfDeviceBuffer,
        Executable_Fingerprint,
        Client_TopologyDescription,
        Executable_GetCompiledMemoryStats,
        Memory_Kind_Id => |memory: &Device| 0 as c_int,
        ExecuteContext_Create,
        ExecuteContext_Destroy,
        Buffer_CopyRawToHost,
        AsyncHostToDeviceTransferManager_Destroy,
        AsyncHostToDeviceTransferManager_TransferData,
        Client_CreateBuffersForAsyncHostToDevice,
        AsyncHostToDeviceTransferManager_RetrieveBuffer,
        AsyncHostToDeviceTransferManager_Device,
        AsyncHostToDeviceTransferManager_BufferCount,
        AsyncHostToDeviceTransferManager_BufferSize,
        AsyncHostToDeviceTransferManager_SetBufferError,
        AsyncHostToDeviceTransferManager_AddMetadata,
        Client_DmaMap,
        Client_DmaUnmap,
        Client_CreateUninitializedBuffer,
        // Nothing here depends on other processes, but a distributed job aborts if this fails.
        Client_UpdateGlobalProcessInfo => |client: &Client| (),
        TopologyDescription_Deserialize,
        Client_CreateAliasBuffer,
        Client_FulfillAliasBuffer,
        LoadedExecutable_GetDeviceAssignment,
        Client_CreateErrorBuffer,
        AsyncHostToDeviceTransferManager_TransferLiteral,
        Buffer_CopyRawToHostFuture,
        Device_PoisonExecution,
        Device_CreateAsyncTrackingEvent,
        AsyncTrackingEvent_Destroy,
        Executable_GetCompileOptions,
        Buffer_DonateWithControlDependency,
        Event_Create,
        Event_Set,
        Device_GetAttributes = device::attributes,
        Client_Load,
        LoadedExecutable_AddressableDeviceLogicalIds,
        Buffer_Bitcast,
        // No error has a payload, so the visitor is never called.
        Error_ForEachPayload => |error: &Failure| (),
        TopologyDescription_Fingerprint,
        Executable_ParameterMemoryKinds,
        Device_ClearMemoryStats,
        TopologyDescription_MakeCanonicalShapeForMemorySpace,
        TopologyDescription_GetMemorySpaceKindIds,
    },
};
