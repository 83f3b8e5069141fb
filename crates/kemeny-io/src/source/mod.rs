//! Where a table or a text comes from.

mod compression;

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::quoted;
use crate::{Error, Result};

/// How much of a file its encoding and its kind of text are told from.
const OPENING_BYTES: u64 = 1 << 20;
/// The longest signature of a binary format.
const SIGNATURE_BYTES: u64 = 8;

/// How the bytes of a text stand for its letters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Encoding(&'static encoding_rs::Encoding);

impl std::str::FromStr for Encoding {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        encoding_rs::Encoding::for_label_no_replacement(name.as_bytes()).map(Self).ok_or_else(|| {
            Error::new(format!("an encoding is like utf-8, utf-16, latin1, cp1251 or shift_jis, not {}", quoted(name)))
        })
    }
}

/// A file, a folder of Parquet files, a stream or a frame. It can be read more than once, and compression is undone.
#[derive(Debug, Clone)]
pub struct Source {
    name: String,
    pub(crate) origin: Origin,
    /// As it was given, or as it is found when text is first read.
    encoding: Arc<OnceLock<Encoding>>,
}

#[derive(Debug, Clone)]
pub(crate) enum Origin {
    /// With its length and time when it was opened.
    File(PathBuf, Stamp),
    Memory(Arc<[u8]>),
    Folder(#[cfg_attr(not(feature = "parquet"), expect(dead_code))] PathBuf),
    #[cfg(feature = "arrow")]
    Frame(Arc<[arrow_array::RecordBatch]>),
}

type Stamp = (u64, Option<std::time::SystemTime>);

fn stamp(path: &Path) -> Result<Stamp> {
    Ok(path.metadata().map(|about| (about.len(), about.modified().ok()))?)
}

impl Origin {
    fn of(path: &Path) -> Result<Self> {
        let origin = if path == "-" {
            Self::Memory(read_all(std::io::stdin())?.into())
        } else if path.is_dir() {
            return Ok(Self::Folder(path.into()));
        } else if path.is_file() {
            Self::File(std::path::absolute(path)?, stamp(path)?)
        } else {
            Self::Memory(read_all(File::open(path)?)?.into())
        };
        let member = compression::lone_member(origin.raw()?)?;
        Ok(member.map_or(origin, |bytes| Self::Memory(bytes.into())))
    }

    fn raw(&self) -> Result<Box<dyn BufRead + Send>> {
        match self {
            Self::File(path, opened) if stamp(path)? != *opened => {
                Err(Error::new("the file has changed since it was opened"))
            }
            Self::File(path, _) => Ok(Box::new(BufReader::new(File::open(path)?))),
            Self::Memory(bytes) => Ok(Box::new(Cursor::new(bytes.clone()))),
            _ => Ok(Box::new(std::io::empty())),
        }
    }
}

impl Source {
    fn new(name: String, origin: Origin) -> Self {
        Self { name, origin, encoding: Arc::default() }
    }

    /// A file or a folder, or standard input for `-`. A pipe and the file in a zip archive are held in memory.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
        let origin = Origin::of(path).map_err(|error| error.in_file(&name))?;
        Ok(Self::new(name, origin))
    }

    /// Contents at hand, with a name for messages.
    pub fn from_bytes(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(name.into(), Origin::Memory(bytes.into().into()))
    }

    /// A table in Arrow's record batches, with a name for messages. Its header counts as line 1.
    #[cfg(feature = "arrow")]
    pub fn from_batches(name: impl Into<String>, batches: Vec<arrow_array::RecordBatch>) -> Self {
        Self::new(name.into(), Origin::Frame(batches.into()))
    }

    /// The same source, whose text is in this encoding if one is given.
    pub fn encoded(&self, encoding: Option<Encoding>) -> Self {
        match encoding {
            Some(encoding) => Self { encoding: Arc::new(encoding.into()), ..self.clone() },
            None => self.clone(),
        }
    }

    /// The name that messages use.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn reader(&self) -> Result<Box<dyn Read + Send>> {
        compression::undone(self.origin.raw()?)
    }

    /// The first bytes, by which a binary format is known.
    pub(crate) fn signature(&self) -> Result<Vec<u8>> {
        read_all(self.reader()?.take(SIGNATURE_BYTES))
    }

    pub(crate) fn is_workbook(&self) -> Result<bool> {
        let signature = self.signature()?;
        Ok(signature.starts_with(b"PK\x03\x04") || signature.starts_with(b"\xd0\xcf\x11\xe0"))
    }

    /// Whether it is Parquet or a frame, whose columns have names and types.
    pub(crate) fn is_typed(&self) -> Result<bool> {
        Ok(!matches!(self.origin, Origin::File(..) | Origin::Memory(_)) || self.signature()?.starts_with(b"PAR1"))
    }

    /// Whether it is in none of the binary formats.
    pub(crate) fn is_text(&self) -> Result<bool> {
        Ok(!self.is_workbook()? && !self.is_typed()? && !self.signature()?.starts_with(b"\x93NUMPY"))
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        read_all(self.reader()?)
    }

    fn encoding(&self) -> Result<&'static encoding_rs::Encoding> {
        if let Some(known) = self.encoding.get() {
            return Ok(known.0);
        }
        let bytes = read_all(self.reader()?.take(OPENING_BYTES))?;
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, false);
        let guess = detector.guess(None, Utf8Detection::Allow);
        let encoding = encoding_rs::Encoding::for_bom(&bytes).map_or(guess, |(marked, _)| marked);
        Ok(self.encoding.get_or_init(|| Encoding(encoding)).0)
    }

    /// The name of the text's encoding, unless it is UTF-8.
    pub(crate) fn unusual_encoding(&self) -> Result<Option<&'static str>> {
        let encoding = self.encoding()?;
        Ok((encoding != UTF_8).then(|| encoding.name()))
    }

    /// The contents as UTF-8. Text that is UTF-8 already is passed on unchecked, for [`as_text`] to check.
    pub(crate) fn text_reader(&self) -> Result<Box<dyn Read + Send>> {
        let encoding = Some(self.encoding()?).filter(|&encoding| encoding != UTF_8);
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(decoder.encoding(encoding).strip_bom(true).build(self.reader()?)))
    }

    /// The beginning of the text, by which its kind is known. A binary format has none.
    pub fn opening(&self) -> Result<String> {
        if !self.is_text()? {
            return Ok(String::new());
        }
        Ok(String::from_utf8_lossy(&read_all(self.text_reader()?.take(OPENING_BYTES))?).into_owned())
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
        Error::at(line, "the text is not UTF-8 here; name its encoding, as in `encoding=latin1`")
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
