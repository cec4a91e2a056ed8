//! A thread's lane, with what it has told the command so far.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{SystemTime, UNIX_EPOCH};

use vitrum_channel::{Entry, Hub, Kind, Message, Tally, Wishes, Writer};
use vitrum_routines::mix;
use vitrum_service::linux::{monotonic_ns, thread_id};
use vitrum_service::log::tap::Describe;

use super::frames::Frame;
use super::sampling::Index;
use crate::binding::Binding;
use crate::loader::{Object, objects};
use crate::python::{self, ByStamp, Location, MAX_REMEMBERED, Stamp};
use crate::redirect::EPOCH;
use crate::run::RUN;

pub struct Lane {
    pub hub: &'static Hub,
    pub writer: Writer<'static>,
    pub index: Index,
    /// Their numbers, by return address, binding and epoch, and by the place in Python.
    sites: BTreeMap<((usize, usize, u64), Location), u32>,
    /// The same, by what can be had without working that place out.
    stamps: ByStamp<u32>,
    /// Their numbers and threads, by code and by the copy of vitrum.
    methods: BTreeMap<(u64, usize), (u16, u32)>,
}

impl Lane {
    /// # Safety
    /// As [`Writer::new`].
    #[cold]
    pub unsafe fn new(hub: &'static Hub) -> io::Result<Self> {
        let (index, (sites, stamps, methods)) =
            (Index::new().ok_or(io::ErrorKind::OutOfMemory)?, Default::default());
        // SAFETY: passed on.
        Ok(Self { hub, writer: unsafe { Writer::new(hub) }?, index, sites, stamps, methods })
    }

    #[cold]
    pub fn begin_thread(&mut self) {
        let since_1970 = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let epoch = (since_1970.as_nanos() as u64).wrapping_sub(monotonic_ns());
        let rank = RUN.rank.map_or(0, |rank| u64::from(rank) + 1);
        let words = [std::process::id().into(), thread_id().into(), rank, epoch];
        self.writer.append(&Message { words: &words, ..Message::new(Kind::Thread) });
    }

    /// The number by which the command knows a place that calls a routine. A call that came through
    /// the tap has a binding and a return address.
    pub fn site(&mut self, call: Option<(&Binding, usize)>, python: Stamp) -> u32 {
        let (binding, return_address) = (call.map(|it| it.0), call.map_or(0, |it| it.1));
        let native = (
            return_address,
            binding.map_or(0, |it| std::ptr::from_ref(it).addr()),
            EPOCH.load(Relaxed),
        );
        let stamp = [native.0 as u64, native.1 as u64, native.2, 0].into_iter().fold(python, mix);
        if let Some(&known) = self.stamps.get(&stamp) {
            return known;
        }
        let location = if python == 0 { Location::default() } else { python::locate() };
        let next = self.sites.len() as u32;
        let number = *self.sites.entry((native, location)).or_insert_with_key(|(_, location)| {
            let caller = binding.and_then(|_| objects::containing(return_address));
            let (module, bias) = caller.map(|it| (full_path(&it), it.bias)).unwrap_or_default();
            let offset = return_address.wrapping_sub(bias) as u64;
            let symbol = binding.map_or(u64::MAX, |it| it.symbol.into());
            let words = &[symbol, offset, location.line.into(), monotonic_ns()];
            let Location { file, function, library_file, library_function, .. } = location;
            let names = [file, function, library_file, library_function].map(String::as_bytes);
            let library = binding.map(|it| full_path(&it.library.object)).unwrap_or_default();
            let paths: [&[u8]; 2] = [&library, &module];
            let text = &[&paths[..], &names].concat().join(&0);
            self.writer.append(&Message { site: next, words, text, ..Message::new(Kind::Site) });
            next
        });
        if self.stamps.len() > MAX_REMEMBERED {
            self.stamps.clear();
        }
        self.stamps.insert(stamp, number);
        number
    }

    /// The method and the threads that the code on a receipt stands for, as a tally has them.
    pub fn method(&mut self, code: u64, describe: Describe) -> (u16, u32) {
        let next = self.methods.len() as u16 + 1;
        *self.methods.entry((code, describe as usize)).or_insert_with(|| {
            let execution = describe(code);
            let text = &execution.method.map(|part| part.get()).join(&0);
            self.writer.append(&Message { text, ..Message::new(Kind::Method) });
            (next, execution.threads as u32)
        })
    }

    /// Puts a call in flight, in the entry of its like if `can_join` and there is one.
    pub fn take_off(&mut self, call: &Message, can_join: bool) -> (Entry, usize) {
        let place = self.index.claim(call.tally.fingerprint, &self.writer);
        let known = self.index[place].entry;
        if can_join && self.writer.is_open(known) {
            self.writer.take_off(known);
            return (known, place);
        }
        let tally = Tally { is_flying: true, ..call.tally };
        (self.writer.append(&Message { tally, ..*call }).unwrap_or_default(), place)
    }

    /// Hands the command what it should have by now.
    pub fn settle(&mut self, frames: &mut [Frame]) {
        if self.writer.is_crowded() || self.hub.wishes().has(Wishes::LOG) {
            self.writer.seal(frames.iter_mut().map(|frame| &mut frame.entry));
        }
    }
}

/// The command reads the file from another folder.
pub fn full_path(object: &Object) -> Vec<u8> {
    let path = match object.path.to_bytes() {
        b"" => std::env::current_exe(),
        path => std::path::absolute(OsStr::from_bytes(path)),
    };
    path.unwrap_or_default().into_os_string().into_vec()
}
