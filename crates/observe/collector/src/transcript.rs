//! What one lane has defined so far, which gives meaning to its calls.

use std::rc::Rc;

use vitrum_channel::{BATCH_SIZES, Message};
use vitrum_report::Calls;
use vitrum_service::log::{Method, Operation, Value};

use crate::catalog::{Catalog, Site, text};

/// Sites and methods are numbered in the order of their definitions.
#[derive(Default)]
pub struct Transcript {
    pub thread: Thread,
    sites: Vec<Rc<Site>>,
    methods: Vec<Rc<[String; 5]>>,
}

#[derive(Clone, Copy, Default)]
pub struct Thread {
    /// No two of a run have the same, as they may the ids.
    pub serial: u64,
    pub pid: u32,
    pub tid: u32,
    pub rank: Option<u64>,
    /// The time since 1970 at which its clock read zero.
    pub epoch: u64,
}

/// All that a message refers to.
pub struct Context {
    pub thread: Thread,
    pub site: Rc<Site>,
    method: Option<Rc<[String; 5]>>,
}

impl Transcript {
    /// Each of these gives nothing if the message makes no sense.
    pub fn change_thread(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        let &[pid, tid, rank, epoch] = message.words else { return None };
        catalog.threads += 1;
        let (serial, rank) = (catalog.threads, rank.checked_sub(1));
        self.thread = Thread { serial, pid: pid as u32, tid: tid as u32, rank, epoch };
        Some(())
    }

    pub fn define_site(&mut self, message: &Message, catalog: &mut Catalog) -> Option<()> {
        (message.site as usize == self.sites.len()).then_some(())?;
        self.sites.push(catalog.site(message, self.thread.epoch)?.into());
        Some(())
    }

    pub fn define_method(&mut self, message: &Message) -> Option<()> {
        self.methods.push(message.parts().map(text).into());
        Some(())
    }

    pub fn site(&self, message: &Message) -> Option<&Rc<Site>> {
        self.sites.get(message.site as usize)
    }

    pub fn context(&self, message: &Message) -> Option<Context> {
        let site = Rc::clone(self.site(message)?);
        let method = match usize::from(message.tally.method).checked_sub(1) {
            Some(number) => Some(Rc::clone(self.methods.get(number)?)),
            None => None,
        };
        Some(Context { thread: self.thread, site, method })
    }
}

impl Context {
    /// Lends `look` the typed record of a message's calls.
    pub fn describe<R>(&self, message: &Message, look: impl FnOnce(&Calls) -> R) -> Option<R> {
        let (tally, Thread { pid, tid, rank, epoch, .. }) = (message.tally, self.thread);
        let site = &*self.site;
        let with = |operation: &Operation, is_query, grid| {
            look(&Calls {
                operation,
                is_query,
                grid,
                count: tally.count,
                ns: [tally.ps, tally.least_ps, tally.most_ps].map(|ps| ps as f64 / 1e3),
                threads: tally.threads,
                caller: &site.caller,
                traits: &tally.traits.names(),
                span_ns: [tally.first, tally.last].map(|it| epoch.wrapping_add(it)),
                pid,
                tid,
                rank,
                start_ns: (tally.start != 0).then(|| epoch.wrapping_add(tally.start)),
            })
        };
        let method: Option<Method> =
            self.method.as_ref().map(|it| it.each_ref().map(String::as_str));
        let Some(signature) = &site.signature else {
            let mut args = Vec::new();
            let operation = Operation::decode(message.text, &mut args)?;
            if let ("onednn", [(_, Value::Text(fields))]) = (operation.routine, operation.args) {
                return vitrum_report::with_primitive(fields, |it| with(it, false, None));
            }
            return Some(with(
                &Operation { method: method.unwrap_or(operation.method), ..operation },
                false,
                None,
            ));
        };
        let method = method.unwrap_or([&site.library, "unknown", "", "", ""]);
        let args = signature.args(message.words)?;
        let grid = args.grid().map(Into::into);
        Some(args.describe(method, |operation| match &message.words[signature.record_words..] {
            [] => with(operation, args.is_query(), grid),
            batch => {
                let known = BATCH_SIZES.into_iter().zip(batch).filter(|(_, size)| **size != 0);
                let sizes = known.map(|(name, &size)| (name, Value::Int(size as i64)));
                let args: Vec<_> = operation.args.iter().copied().chain(sizes).collect();
                with(&Operation { args: &args, ..*operation }, false, grid)
            }
        }))
    }
}
