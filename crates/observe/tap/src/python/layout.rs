//! Finds the interpreter, and knows where each version keeps what is read.

use std::ffi::{CStr, c_char, c_int};
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{Acquire, Release};

use crate::discreet::keep;
use crate::loader;

/// Byte offsets on 64-bit machines, from the headers of each version of CPython.
pub struct Layout {
    /// The `minor` of version 3.minor.
    pub minor: u8,
    /// The size of every object's header, which ends with its type.
    pub header: usize,
    /// In a thread's state: its top frame, or else the structure that has it at `frame_in_c_frame`.
    pub top_frame: usize,
    pub frame_in_c_frame: Option<usize>,
    /// In a frame.
    pub previous: usize,
    pub code: usize,
    pub instruction: usize,
    pub owner: Option<usize>,
    pub locals: usize,
    /// In a code object. The size of one ends where its bytecode begins.
    pub code_size: usize,
    pub argument_count: usize,
    pub first_line: usize,
    pub version: Option<usize>,
    pub file: usize,
    pub name: usize,
    pub line_table: usize,
    pub local_names: usize,
    /// In a tuple.
    pub items: usize,
    /// In a string: where its characters begin if it is ASCII, and if it is not.
    pub characters: [usize; 2],
}

const PYTHON_3_10: Layout = Layout {
    minor: 10,
    header: 16,
    top_frame: 24,
    frame_in_c_frame: None,
    previous: 24,
    code: 32,
    instruction: 96,
    owner: None,
    locals: 352,
    code_size: 176,
    argument_count: 16,
    first_line: 40,
    version: None,
    file: 104,
    name: 112,
    line_table: 120,
    local_names: 72,
    items: 24,
    characters: [48, 72],
};

const PYTHON_3_11: Layout = Layout {
    minor: 11,
    top_frame: 56,
    frame_in_c_frame: Some(8),
    previous: 48,
    instruction: 56,
    owner: Some(69),
    locals: 72,
    code_size: 184,
    argument_count: 56,
    first_line: 72,
    file: 112,
    name: 128,
    line_table: 136,
    local_names: 96,
    ..PYTHON_3_10
};

const PYTHON_3_12: Layout = Layout {
    minor: 12,
    frame_in_c_frame: Some(0),
    previous: 8,
    code: 0,
    owner: Some(70),
    code_size: 192,
    argument_count: 52,
    first_line: 68,
    version: Some(92),
    characters: [40, 56],
    ..PYTHON_3_11
};

const PYTHON_3_13: Layout =
    Layout { minor: 13, top_frame: 72, frame_in_c_frame: None, code_size: 200, ..PYTHON_3_12 };

const PYTHON_3_14: Layout =
    Layout { minor: 14, owner: Some(74), locals: 80, items: 32, code_size: 208, ..PYTHON_3_13 };

const PYTHON_3_14_FREE_THREADED: Layout = Layout {
    header: 32,
    owner: Some(78),
    code_size: 232,
    argument_count: 68,
    first_line: 84,
    version: Some(108),
    file: 128,
    name: 144,
    line_table: 152,
    local_names: 112,
    items: 48,
    characters: [56, 72],
    ..PYTHON_3_14
};

pub const LAYOUTS: &[Layout; 6] =
    &[PYTHON_3_10, PYTHON_3_11, PYTHON_3_12, PYTHON_3_13, PYTHON_3_14, PYTHON_3_14_FREE_THREADED];

impl Layout {
    #[inline(always)]
    pub fn is_free_threaded(&self) -> bool {
        self.header > 16
    }
}

/// Which of [`LAYOUTS`] a final release has, by what `sys.version` says.
fn index_of(version: &str) -> Option<usize> {
    let (minor, rest) = version.strip_prefix("3.")?.split_once('.')?;
    rest.trim_start_matches(|it: char| it.is_ascii_digit()).strip_prefix([' ', '+'])?;
    let wanted = (minor.parse().ok()?, version.contains("free-threading"));
    LAYOUTS.iter().position(|it| (it.minor, it.is_free_threaded()) == wanted)
}

/// A CPython of a known version. None of its functions here needs the GIL.
pub struct Interpreter {
    /// Its place in [`LAYOUTS`].
    pub(super) index: usize,
    pub(super) is_initialized: extern "C" fn() -> c_int,
    pub(super) this_thread: extern "C" fn() -> usize,
    /// Without the GIL each thread has its own copy of the bytecode, which only this function knows.
    pub(super) offset_in_frame: Option<unsafe extern "C" fn(usize) -> c_int>,
    pub(super) code_type: usize,
}

static INTERPRETER: AtomicPtr<Interpreter> = AtomicPtr::new(std::ptr::null_mut());

impl Interpreter {
    #[inline(always)]
    pub fn get() -> Option<&'static Self> {
        // SAFETY: it is null, or was kept for good.
        unsafe { INTERPRETER.load(Acquire).as_ref() }
    }

    fn find() -> Option<Self> {
        /// # Safety
        /// `F` must be the type of the function with this name.
        unsafe fn function<F>(name: &CStr) -> Option<F> {
            // SAFETY: passed on.
            loader::find_global(name).map(|it| unsafe { std::mem::transmute_copy(&it) })
        }
        // SAFETY: these are the functions' types in every version, and the version is a C string.
        // The loader keeps a library in which the tap has found a name. A type is larger than the
        // part of it that is read.
        unsafe {
            let version = function::<extern "C" fn() -> *const c_char>(c"Py_GetVersion")?;
            let index = index_of(CStr::from_ptr(version()).to_str().ok()?)?;
            let layout = &LAYOUTS[index];
            let code_type = loader::find_global(c"PyCode_Type")?;
            // A build with other options, such as one that traces references, has other sizes.
            let basic_size = *((code_type + layout.header + 16) as *const usize);
            (basic_size == layout.code_size).then_some(())?;
            let offset_in_frame = match layout.is_free_threaded() {
                false => None,
                true => Some(function(c"PyUnstable_InterpreterFrame_GetLasti")?),
            };
            Some(Self {
                index,
                is_initialized: function(c"Py_IsInitialized")?,
                this_thread: function(c"PyGILState_GetThisThreadState")?,
                offset_in_frame,
                code_type,
            })
        }
    }
}

/// A program may load Python at any time, so this is tried at each routine's first call.
#[cold]
pub fn look_for_interpreter() {
    if Interpreter::get().is_none()
        && let Some(found) = Interpreter::find()
    {
        INTERPRETER.store(std::ptr::from_ref(keep(found)).cast_mut(), Release);
    }
}
