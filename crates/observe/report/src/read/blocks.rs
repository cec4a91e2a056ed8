//! Turns a file, however it was saved, into blocks of whole lines.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

/// Small enough to stay in a core's cache while it is parsed.
const BLOCK_BYTES: usize = 512 << 10;
/// No record comes near this, and a program's own output seldom does.
const LONGEST_LINE: usize = 8 << 20;

const GZIP: &[u8] = b"\x1f\x8b";
const OTHER_ARCHIVES: [(&[u8], &str); 4] = [
    (b"PK\x03\x04", "unzip -p"),
    (b"\xfd7zXZ\0", "xzcat"),
    (b"\x28\xb5\x2f\xfd", "zstdcat"),
    (b"BZh91AY", "bzcat"),
];

pub(super) struct Blocks<'a> {
    text: Box<dyn Read + 'a>,
    /// The start of a line that the last block did not finish.
    carried: Vec<u8>,
    ended: bool,
    /// The file is compressed, and stops before its end.
    pub is_cut_short: bool,
}

/// Why there is no next block.
pub(super) enum Stop {
    LongLine,
    Failed(io::Error),
}

impl Stop {
    /// `line` is the number of the first line that was not read.
    pub fn error(self, line: u64) -> io::Error {
        match self {
            Self::Failed(error) => error,
            Self::LongLine => io::Error::other(format!(
                "line {line} is longer than {} MiB, which no record is. If this is a log, \
                 `cut -b -65536` shortens its lines",
                LONGEST_LINE >> 20
            )),
        }
    }
}

impl<'a> Blocks<'a> {
    pub fn open(mut file: impl Read + 'a) -> io::Result<Self> {
        let mut start = Vec::new();
        file.by_ref().take(8).read_to_end(&mut start)?;
        if let Some((_, tool)) = OTHER_ARCHIVES.iter().find(|(magic, _)| start.starts_with(magic)) {
            let message = format!("it is compressed, but not by gzip: pipe it in with `{tool}`");
            return Err(io::Error::other(message));
        }
        let is_gzip = start.starts_with(GZIP);
        let file = Cursor::new(start).chain(file);
        let bytes: Box<dyn Read> =
            if is_gzip { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        Ok(Self { text: Box::new(text), carried: Vec::new(), ended: false, is_cut_short: false })
    }

    /// The next lines, in `block`'s memory. Only the file's last block can lack a line end.
    pub fn next(&mut self, mut block: Vec<u8>) -> Result<Option<Vec<u8>>, Stop> {
        block.clear();
        block.append(&mut self.carried);
        while !self.ended {
            let searched = block.len();
            block.reserve(BLOCK_BYTES);
            match self.text.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut block) {
                Ok(count) => self.ended = count < BLOCK_BYTES,
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                    (self.ended, self.is_cut_short) = (true, true);
                }
                Err(error) => return Err(Stop::Failed(error)),
            }
            let fresh = &block[searched..];
            if searched + memchr::memchr2(b'\n', b'\r', fresh).unwrap_or(fresh.len()) > LONGEST_LINE
            {
                return Err(Stop::LongLine);
            }
            // Progress bars and old Macs end lines with a carriage return alone.
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', fresh).filter(|_| !self.ended) {
                let end = searched + last + 1;
                let end = before_primitive(&block[..end]).unwrap_or(end);
                self.carried.extend(block.drain(end..));
                break;
            }
        }
        Ok((!block.is_empty()).then_some(block))
    }
}

/// Where the last line starts, if it is one of oneDNN's primitives. A partition's line may follow,
/// and is read by that.
fn before_primitive(lines: &[u8]) -> Option<usize> {
    let start = memchr::memrchr(b'\n', lines.trim_ascii_end())? + 1;
    let is_short = lines.len() - start < BLOCK_BYTES / 8;
    (is_short && memchr::memmem::find(&lines[start..], b",primitive,exec,").is_some())
        .then_some(start)
}
