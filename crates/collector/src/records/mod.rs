//! Turns a lane's messages into the log's JSON lines.
//!
//! A program can make a call every few hundred nanoseconds, for millions of records. So whatever
//! depends only on the site or the thread is formatted once, and a site keeps its latest arguments.

mod callers;
mod json;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::rc::Rc;

use callers::Callers;
use json::Json;
use vitrum_abi::{Signature, Symbol};

use crate::{Kind, Message};

/// What the lanes of a run share.
#[derive(Default)]
pub struct Catalog {
    signatures: HashMap<u32, Rc<Signature>>,
    callers: Callers,
    /// Records that have yet to be written.
    pub lines: Vec<u8>,
    pub calls: u64,
}

/// What one lane has said so far.
#[derive(Default)]
pub struct Transcript {
    epoch: u64,
    /// The members for the rank, and for the process and thread.
    rank: Vec<u8>,
    thread: Vec<u8>,
    /// Sites are numbered from zero within a lane.
    sites: Vec<Site>,
}

struct Site {
    signature: Rc<Signature>,
    library: Vec<u8>,
    /// The member for the caller.
    caller: Vec<u8>,
    /// The latest message, and the members that follow from it.
    latest: (Option<Kind>, Vec<u64>, Vec<u8>),
    members: Vec<u8>,
}

impl Transcript {
    /// Gives nothing if the message makes no sense.
    pub fn add(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        match message.kind {
            Kind::Thread => self.change_thread(message),
            Kind::Site => self.define_site(message, catalog),
            Kind::Line => self.pass_on(message, catalog),
            Kind::Call | Kind::Unfinished | Kind::Nonfinite => self.record(message, catalog),
        }
    }

    fn change_thread(&mut self, message: &Message) -> Option<()> {
        let &[pid, tid, rank, epoch] = message.words else { return None };
        self.epoch = epoch;
        (self.rank, self.thread) = Default::default();
        if let Some(rank) = rank.checked_sub(1) {
            Json(&mut self.rank).count("rank", rank);
        }
        Json(&mut self.thread).count("pid", pid).count("tid", tid);
        Some(())
    }

    fn define_site(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        let (&[symbol, offset], true) = (message.words, message.site as usize == self.sites.len())
        else {
            return None;
        };
        let signature = match catalog.signatures.get(&(symbol as u32)) {
            Some(known) => Rc::clone(known),
            None => Rc::new(Signature::new(&Symbol::find(symbol as u32)?)),
        };
        catalog.signatures.insert(symbol as u32, Rc::clone(&signature));
        let [library, module] = message.parts();
        let (module, mut caller) = (Path::new(OsStr::from_bytes(module)), Vec::new());
        if let Some(name) = module.file_name() {
            Json(&mut caller).object("caller", |caller| {
                caller.text("module", name.as_bytes());
                match catalog.callers.symbol(module, offset) {
                    Some(symbol) => caller.text("symbol", symbol.as_bytes()),
                    None => caller.text("offset", format!("{offset:#x}").as_bytes()),
                };
            });
        }
        self.sites.push(Site {
            signature,
            library: library.into(),
            caller,
            latest: Default::default(),
            members: Vec::new(),
        });
        Some(())
    }

    fn pass_on(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        let open = message.text.strip_suffix(b"}\n")?;
        let is_call = open.starts_with(br#"{"v":1,"event":"call""#);
        catalog.calls += u64::from(is_call);
        // The products inside vitrum's own routines come with their depth.
        let has_depth = || open.windows(8).any(|key| key == br#""depth":"#);
        let mut line = Json(&mut catalog.lines);
        line.raw(open);
        if is_call && message.timing.depth > 0 && !has_depth() {
            line.count("depth", message.timing.depth.into());
        }
        line.raw(&self.rank).raw(b"}\n");
        Some(())
    }

    fn record(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        let (site, timing) = (self.sites.get_mut(message.site as usize)?, message.timing);
        let (kind, words, text) = &site.latest;
        if (*kind, &words[..], &text[..]) != (Some(message.kind), message.words, message.text) {
            site.describe(message)?;
        }
        catalog.calls += u64::from(message.kind != Kind::Nonfinite);
        let mut line = Json(&mut catalog.lines);
        line.raw(&site.members);
        if message.kind != Kind::Nonfinite {
            line.count("threads", timing.threads.into());
        }
        if message.kind == Kind::Call {
            line.count("ns", timing.ns);
        }
        if timing.depth > 0 {
            line.count("depth", timing.depth.into());
        }
        line.count("timestamp_ns", self.epoch.wrapping_add(timing.start));
        line.raw(&site.caller).raw(&self.rank).raw(&self.thread).raw(b"}\n");
        Some(())
    }
}

impl Site {
    fn describe(&mut self, message: &Message) -> Option<()> {
        let args = self.signature.args(message.words)?;
        self.latest.0 = Some(message.kind);
        message.words.clone_into(&mut self.latest.1);
        message.text.clone_into(&mut self.latest.2);
        self.members.clear();
        let mut json = Json(&mut self.members);
        json.raw(br#"{"v":1"#).word(
            "event",
            match message.kind {
                Kind::Call => "call",
                Kind::Unfinished => "unfinished",
                _ => "nonfinite",
            },
        );
        json.word("routine", &self.signature.name);
        json.object("args", |json| args.for_each(|name, value| json.value(name, value)));
        if message.kind == Kind::Nonfinite {
            let [operand, stage, value] = message.parts();
            json.text("operand", operand).text("stage", stage).text("value", value);
        } else {
            if message.text.is_empty() {
                json.text("impl", &self.library).word("isa", "unknown");
            }
            let named = ["impl", "isa", "fpmath", "precision", "kernel"]
                .into_iter()
                .zip(message.parts::<5>());
            named
                .filter(|(_, part)| !part.is_empty())
                .for_each(|(key, part)| _ = json.text(key, part));
            json.word("device", "cpu");
            let cost = args.cost();
            cost.flops.map(|flops| json.count("flops", flops));
            cost.bytes.map(|bytes| json.count("bytes", bytes));
            if args.is_query() {
                json.raw(br#","query":true"#);
            }
        }
        if let Some(grid) = args.grid() {
            json.object("grid", |json| {
                json.count("rows", grid.rows.into()).count("cols", grid.cols.into());
                json.count("row", grid.row.into()).count("col", grid.col.into());
            });
        }
        Some(())
    }
}
