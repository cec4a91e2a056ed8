//! Reads this thread's frames and their code. A `Frame` or a `Code` is valid during one call.

use std::ffi::CStr;

use vitrum_routines::{factor, mix};

use super::layout::{Interpreter, LAYOUTS, Layout};
use super::line_table;

/// The owners from this one up mark frames that the interpreter has made for itself.
const FIRST_INTERNAL_OWNER: u8 = 3;
/// Names are cut at this length, so that a site's message has room for all of them.
const MAX_CHARACTERS: usize = 2048;

#[derive(Clone, Copy)]
pub struct Frame {
    python: &'static Interpreter,
    address: usize,
    pub code: Code,
}

#[derive(Clone, Copy)]
pub struct Code {
    layout: &'static Layout,
    address: usize,
}

/// # Safety
/// There must be a `T` at this offset from the address.
#[inline(always)]
unsafe fn field<T>(address: usize, offset: usize) -> T {
    // SAFETY: passed on.
    unsafe { ((address + offset) as *const T).read_unaligned() }
}

/// From 3.14 a reference in a frame has flags in its low bits.
fn untagged(reference: usize) -> usize {
    reference & !3
}

impl Interpreter {
    /// This thread's frames, from the innermost.
    pub fn frames(&'static self) -> impl Iterator<Item = Frame> {
        // SAFETY: it is this interpreter's layout.
        unsafe { self.frames_by(&LAYOUTS[self.index], false) }
    }

    /// The same, and quicker where the layout is a constant.
    ///
    /// # Safety
    /// The layout must be this interpreter's, and no other thread may claim to be the main one.
    #[inline(always)]
    pub unsafe fn frames_by(
        &'static self,
        layout: &'static Layout,
        is_main_thread: bool,
    ) -> impl Iterator<Item = Frame> {
        let mut next = self.top_frame(layout, is_main_thread).unwrap_or(0);
        std::iter::from_fn(
            #[inline(always)]
            move || {
                while next != 0 {
                    // SAFETY: a frame of this thread, whose code is an object unless the frame is the
                    // interpreter's own.
                    unsafe {
                        let address = next;
                        next = field(address, layout.previous);
                        let owner = layout.owner.map_or(0, |at| field::<u8>(address, at));
                        let code = untagged(field(address, layout.code));
                        if owner < FIRST_INTERNAL_OWNER
                            && field::<usize>(code, layout.header - 8) == self.code_type
                        {
                            let code = Code { layout, address: code };
                            return Some(Frame { python: self, address, code });
                        }
                    }
                }
                None
            },
        )
    }

    /// At exit, Python says that it is no longer initialized, and then frees the states of daemon
    /// threads, but not their frames. So what was read of a state is trusted only if Python was
    /// still initialized afterwards. The main thread is the one that exits, and need not ask.
    #[inline(always)]
    fn top_frame(&self, layout: &Layout, is_main_thread: bool) -> Option<usize> {
        let trusted = |address: usize| {
            (address != 0 && (is_main_thread || (self.is_initialized)() != 0)).then_some(address)
        };
        let state = trusted((self.this_thread)())?;
        // SAFETY: each address is in the state, or on this thread's stack.
        let follow = |address: usize, offset: usize| unsafe {
            trusted(((address + offset) as *const usize).read_volatile())
        };
        let top = follow(state, layout.top_frame)?;
        layout.frame_in_c_frame.map_or(Some(top), |offset| follow(top, offset))
    }
}

impl Frame {
    /// The place of its instruction in the bytecode, unless it has not begun.
    #[inline(always)]
    pub fn offset(self) -> Option<usize> {
        let layout = self.code.layout;
        // SAFETY: the frame is live, and has the layout.
        unsafe {
            if layout.is_free_threaded() {
                self.python.offset_in_frame?(self.address).try_into().ok()
            } else if layout.minor == 10 {
                usize::try_from(field::<i32>(self.address, layout.instruction))
                    .ok()
                    .map(|it| 2 * it)
            } else {
                let bytecode = self.code.address + layout.code_size;
                field::<usize>(self.address, layout.instruction).checked_sub(bytecode)
            }
        }
    }

    pub fn line(self) -> Option<u32> {
        let code = self.code;
        let find =
            if code.layout.minor == 10 { line_table::in_pairs } else { line_table::in_entries };
        let line = i64::from(code.first_line()) + find(code.line_table(), self.offset()?)?;
        line.try_into().ok().filter(|&line| line > 0)
    }

    /// The addresses of its first argument and of that one's type.
    #[inline(always)]
    fn first_argument(self) -> Option<(usize, usize)> {
        let layout = self.code.layout;
        // SAFETY: a function with an argument has a first local, which is null or an object that
        // the frame keeps alive.
        unsafe {
            (field::<i32>(self.code.address, layout.argument_count) > 0).then_some(())?;
            let object =
                Some(untagged(field(self.address, layout.locals))).filter(|&it| it != 0)?;
            Some((object, field(object, layout.header - 8)))
        }
    }

    /// Stands for the type of its first argument.
    #[inline(always)]
    pub fn type_stamp(self) -> u64 {
        self.first_argument().map_or(0, |(_, its_type)| its_type as u64)
    }

    fn type_name(self) -> Option<String> {
        let (_, its_type) = self.first_argument()?;
        // SAFETY: a type's name follows its size.
        let name = unsafe { CStr::from_ptr(field(its_type, self.code.layout.header + 8)) };
        Some(name.to_string_lossy().chars().take(MAX_CHARACTERS).collect())
    }

    /// The class of its `self`, which may have inherited the method.
    pub fn class(self) -> Option<String> {
        // A variable that a closure shares is wrapped in a cell.
        let (class, layout) = (self.type_name().filter(|it| it != "cell")?, self.code.layout);
        // SAFETY: the code has an argument, and so a first name in its tuple of them.
        let name = unsafe { field(field(self.code.address, layout.local_names), layout.items) };
        // SAFETY: it is a `str`, which the code keeps alive.
        (unsafe { self.code.characters(name) }.0 == b"self").then_some(class)
    }

    /// The `ndim` of its first argument, if that is an array of NumPy's.
    pub fn dimensions_of_first_argument(self) -> Option<i32> {
        let (array, _) = self
            .first_argument()
            .filter(|_| self.type_name().as_deref() == Some("numpy.ndarray"))?;
        // SAFETY: an array's `ndim` follows the address of its data.
        Some(unsafe { field(array, self.code.layout.header + 8) })
    }
}

impl Code {
    #[inline(always)]
    fn first_line(self) -> i32 {
        // SAFETY: the code is live, and has the layout.
        unsafe { field(self.address, self.layout.first_line) }
    }

    #[inline(always)]
    fn line_table(&self) -> &[u8] {
        // SAFETY: it is a `bytes`, which has its length, its hash and then its contents.
        unsafe {
            let (table, header) = (field(self.address, self.layout.line_table), self.layout.header);
            std::slice::from_raw_parts((table + header + 16) as *const u8, field(table, header))
        }
    }

    /// The characters of the string at this offset.
    #[inline(always)]
    fn string(&self, offset: usize) -> (&[u8], usize) {
        // SAFETY: the code is live, and has a `str` there.
        unsafe { self.characters(field(self.address, offset)) }
    }

    /// The bytes of a string, and how many each character takes. An instance of a subclass of `str`
    /// keeps them elsewhere, and gives none.
    ///
    /// # Safety
    /// It must be a `str` that the code keeps alive.
    #[inline(always)]
    unsafe fn characters(&self, string: usize) -> (&[u8], usize) {
        let Layout { header, characters, .. } = *self.layout;
        // SAFETY: a `str` has its length, its hash and then its flags. The characters
        // of a compact one follow it.
        unsafe {
            // Without the GIL, the flags for interning have a byte of their own.
            let flags = field::<u32>(string, header + 16)
                >> if self.layout.is_free_threaded() { 8 } else { 2 };
            let (width, is_compact, is_ascii) =
                (flags as usize & 7, flags & 8 != 0, flags & 16 != 0);
            let length = if is_compact { width * field::<usize>(string, header) } else { 0 };
            let start = string + characters[usize::from(!is_ascii)];
            (std::slice::from_raw_parts(start as *const u8, length), width.max(1))
        }
    }

    fn text(self, offset: usize) -> String {
        let (bytes, width) = self.string(offset);
        let character = |bytes: &[u8]| {
            let number = bytes.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
            char::from_u32(number).filter(|&it| it != '\0').unwrap_or(char::REPLACEMENT_CHARACTER)
        };
        bytes.chunks(width).take(MAX_CHARACTERS).map(character).collect()
    }

    pub fn file(self) -> String {
        self.text(self.layout.file)
    }

    /// From 3.11 this has its class too.
    pub fn name(self) -> String {
        self.text(self.layout.name)
    }

    /// Tells it from other code. Its address is not enough, since that of freed code is used again.
    /// From 3.12 each code object has a number, and before that its first line has to do.
    #[inline(always)]
    pub fn stamp(self) -> u64 {
        let Layout { version, first_line, file, .. } = *self.layout;
        // SAFETY: the code is live, and has the layout.
        let (number, file): (u32, u64) = unsafe {
            (field(self.address, version.unwrap_or(first_line)), field(self.address, file))
        };
        let own =
            (self.address as u64 ^ u64::from(number).rotate_right(24)).wrapping_mul(factor(103));
        own.wrapping_add(file.wrapping_mul(factor(104)))
    }

    /// Before 3.12, this tells it from freed code that had the same stamp, as the statements of a
    /// notebook do. Those differ in the start of their line tables, or the end of their files' names.
    /// Code from a string may differ anywhere.
    #[inline(always)]
    pub fn contents_stamp(self, is_from_string: bool) -> u64 {
        const FACTORS: [u64; 4] = [factor(105), factor(106), factor(107), factor(108)];
        if self.layout.version.is_some() {
            return 0;
        }
        let (table, (name, _)) = (self.line_table(), self.string(self.layout.file));
        match (table.first_chunk::<16>(), name.last_chunk::<16>()) {
            (Some(start), Some(end)) if !is_from_string => {
                let words = start.as_chunks().0.iter().chain(end.as_chunks().0);
                let terms = words
                    .zip(FACTORS)
                    .map(|(&word, factor)| u64::from_le_bytes(word).wrapping_mul(factor));
                terms.fold(table.len() as u64, u64::wrapping_add)
            }
            _ => mix(digest(table), digest(name)),
        }
    }
}

fn digest(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let end = match bytes.last_chunk() {
        _ if rest.is_empty() => 0,
        Some(&last) => u64::from_le_bytes(last),
        None => rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    words.iter().fold(end, |digest, &word| mix(digest, u64::from_le_bytes(word)))
}
