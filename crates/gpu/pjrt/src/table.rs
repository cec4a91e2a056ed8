//! `PJRT_Api`: every slot in the header's order, with its function if the plugin has one.

use std::ffi::{c_int, c_void};

use vitrum_service::Result;

use crate::boundary::failure::{self, Failure};
use crate::boundary::{Header, enter, refuse};
use crate::objects::buffer::{self, Buffer};
use crate::objects::client::{self, Client};
use crate::objects::event::{self, Event};
use crate::objects::{destroy, device, memory, transfer};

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
    // SAFETY: as above.
    unsafe { enter_void("PJRT_Error_Message", args, failure::message) }
}

macro_rules! slots {
    ($($name:ident $(= $body:expr)?,)*) => {
        [$(slots!(@one concat!("PJRT_", stringify!($name)) $(, $body)?)),*]
    };
    (@one $name:expr) => {{
        extern "C" fn slot(_: *mut c_void) -> *mut Failure {
            refuse($name)
        }
        slot
    }};
    (@one $name:expr, $body:expr) => {{
        unsafe extern "C" fn slot(args: *mut c_void) -> *mut Failure {
            // SAFETY: the function's input and output have the layout of this slot's arguments.
            unsafe { enter($name, args, $body) }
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
        Error_GetCode = failure::code,
        Plugin_Initialize = client::initialize_plugin,
        Plugin_Attributes = client::plugin_attributes,
        Event_Destroy = destroy::<Event>,
        Event_IsReady = event::is_ready,
        Event_Error = event::outcome,
        Event_Await = event::outcome,
        Event_OnReady = event::on_ready,
        Client_Create = client::create,
        Client_Destroy = destroy::<Client>,
        Client_PlatformName = client::platform_name,
        Client_ProcessIndex = client::process_index,
        Client_PlatformVersion = client::platform_version,
        Client_Devices = client::devices,
        Client_AddressableDevices = client::devices,
        Client_LookupDevice = client::lookup,
        Client_LookupAddressableDevice = client::lookup_addressable,
        Client_AddressableMemories = client::devices,
        Client_Compile,
        Client_DefaultDeviceAssignment,
        Client_BufferFromHostBuffer = transfer::upload,
        DeviceDescription_Id = device::id,
        DeviceDescription_ProcessIndex = device::process_index,
        DeviceDescription_Attributes = device::description_attributes,
        DeviceDescription_Kind = device::kind,
        DeviceDescription_DebugString = device::debug_string,
        DeviceDescription_ToString = device::user_string,
        Device_GetDescription = device::itself,
        Device_IsAddressable = device::is_addressable,
        Device_LocalHardwareId = device::local_hardware_id,
        Device_AddressableMemories = device::alone,
        Device_DefaultMemory = device::itself,
        Device_MemoryStats,
        Memory_Id = device::id,
        Memory_Kind = memory::kind,
        Memory_DebugString = device::debug_string,
        Memory_ToString = device::user_string,
        Memory_AddressableByDevices = device::alone,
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
        Buffer_ElementType = buffer::element_type,
        Buffer_Dimensions = buffer::dimensions,
        Buffer_UnpaddedDimensions = buffer::dimensions,
        Buffer_DynamicDimensionIndices = buffer::dynamic_dimensions,
        Buffer_GetMemoryLayout = buffer::layout,
        Buffer_OnDeviceSizeInBytes = buffer::size_in_bytes,
        Buffer_Device = buffer::device,
        Buffer_Memory = buffer::device,
        Buffer_Delete = buffer::delete,
        Buffer_IsDeleted = buffer::is_deleted,
        Buffer_CopyToDevice = transfer::copy,
        Buffer_ToHostBuffer = transfer::download,
        Buffer_IsOnCpu = buffer::is_on_cpu,
        Buffer_ReadyEvent = buffer::ready_event,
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
        Memory_Kind_Id = memory::kind_id,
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
        Client_UpdateGlobalProcessInfo = client::hear_of_other_processes,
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
        Error_ForEachPayload = failure::for_each_payload,
        TopologyDescription_Fingerprint,
        Executable_ParameterMemoryKinds,
        Device_ClearMemoryStats,
        TopologyDescription_MakeCanonicalShapeForMemorySpace,
        TopologyDescription_GetMemorySpaceKindIds,
    },
};
