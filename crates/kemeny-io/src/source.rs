//! Where bytes come from.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use crate::{Error, Result};

/// How much of a file its format and encoding are told from.
const HEAD_BYTES: u64 = 1 << 20;

/// A file or a stream, which can be read more than once. Gzip is undone.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    origin: Origin,
}

#[derive(Debug, Clone)]
enum Origin {
    /// With its length and time when it was opened.
    File(PathBuf, Stamp),
    Memory(Arc<[u8]>),
}

type Stamp = (u64, Option<std::time::SystemTime>);

fn stamp(path: &Path) -> Result<Stamp> {
    Ok(path.metadata().map(|about| (about.len(), about.modified().ok()))?)
}

impl Source {
    /// A file, or standard input for `-`. What cannot be read twice, such as a pipe, is held in memory.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let origin = || match path {
            _ if path == "-" => Ok(Origin::Memory(read_all(std::io::stdin())?.into())),
            _ if path.metadata()?.is_file() => Ok(Origin::File(std::path::absolute(path)?, stamp(path)?)),
            _ => Ok(Origin::Memory(read_all(File::open(path)?)?.into())),
        };
        Ok(Self { origin: origin().map_err(|error: Error| error.in_file(&name))?, name })
    }

    /// Contents at hand, with a name for messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), origin: Origin::Memory(bytes.into().into()) }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn reader(&self) -> Result<Box<dyn Read + Send>> {
        let mut raw: Box<dyn BufRead + Send> = match &self.origin {
            Origin::File(path, opened) if stamp(path)? != *opened => {
                return Err(Error::new("the file has changed since it was opened"));
            }
            Origin::File(path, _) => Box::new(BufReader::new(File::open(path)?)),
            Origin::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
        };
        Ok(if raw.fill_buf()?.starts_with(b"\x1f\x8b") { Box::new(MultiGzDecoder::new(raw)) } else { raw })
    }

    /// The file, if the contents are in one.
    #[cfg(feature = "parquet")]
    pub(crate) fn file(&self) -> Result<Option<File>> {
        Ok(if let Origin::File(path, _) = &self.origin { Some(File::open(path)?) } else { None })
    }

    /// The first bytes, by which a format is known.
    pub fn head(&self) -> Result<Vec<u8>> {
        read_all(self.reader()?.take(HEAD_BYTES))
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        read_all(self.reader()?)
    }

    /// The contents as UTF-8.
    pub(crate) fn text_reader(&self) -> Result<Box<dyn Read + Send>> {
        let head = self.head()?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&head[..head.len().min(Encoding::ascii_valid_up_to(&head) + (1 << 14))], false);
        let encoding = Some(detector.guess(None, Utf8Detection::Allow)).filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(decoder.encoding(encoding).bom_override(true).strip_bom(true).build(self.reader()?)))
    }

    /// The whole file as text.
    pub fn text(&self) -> Result<String> {
        as_text(read_all(self.text_reader()?)?, 1)
    }
}

/// `first_line` is the number of the line that the bytes begin on.
pub(crate) fn as_text(bytes: Vec<u8>, first_line: usize) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let line = first_line + line_ends(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        Error::at(line, "the text is not UTF-8 here, as it is above; save the whole file as UTF-8")
    })
}

pub(crate) fn line_ends(bytes: &[u8]) -> usize {
    memchr::memchr_iter(b'\n', bytes).count()
}

/// Reads to the end, or until memory would run out.
pub(crate) fn read_all(mut reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    loop {
        let step = bytes.len().max(1 << 24);
        kemeny::memory::require(2.0 * bytes.len() as f64, || "reading the file".into())?;
        if reader.by_ref().take(step as u64).read_to_end(&mut bytes)? < step {
            return Ok(bytes);
        }
    }
}
