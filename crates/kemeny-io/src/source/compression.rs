//! Compressed files and zip archives.

use std::io::{BufRead, Cursor, Read};

use zip::ZipArchive;

use super::read_all;
use crate::{Error, Result};

/// The bytes that a stream holds, with any gzip, bzip2, xz or zstd undone.
pub(super) fn undone(mut raw: Box<dyn BufRead + Send>) -> Result<Box<dyn Read + Send>> {
    Ok(match raw.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(raw)),
        [b'B', b'Z', b'h', _, b'1', b'A', b'Y', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(raw)),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Box::new(lzma_rust2::XzReader::new(raw, true)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(zstd::Decoder::with_buffer(raw)?),
        _ => raw,
    })
}

/// The one file in a zip archive. Nothing if this is no archive, or is a workbook or NumPy's, which have their readers.
pub(super) fn lone_member(mut raw: Box<dyn BufRead + Send>) -> Result<Option<Vec<u8>>> {
    if !raw.fill_buf()?.starts_with(b"PK\x03\x04") {
        return Ok(None);
    }
    let damaged = |error| Error::new(format!("the archive is damaged: {error}"));
    let mut archive = ZipArchive::new(Cursor::new(read_all(raw)?)).map_err(damaged)?;
    let mut names: Vec<String> = archive.file_names().flatten().map(String::from).collect();
    names.retain(|name| !name.ends_with('/') && !name.starts_with("__MACOSX/") && !name.ends_with(".DS_Store"));
    let is_workbook = names.iter().any(|name| ["[Content_Types].xml", "mimetype"].contains(&name.as_str()));
    if is_workbook || names.iter().all(|name| name.ends_with(".npy")) {
        return Ok(None);
    }
    let [name] = &names[..] else {
        let shown = crate::error::listed(&names);
        return Err(Error::new(format!("the archive has {} files ({shown}); unpack the ones to read", names.len())));
    };
    read_all(archive.by_name(name).map_err(damaged)?).map(Some)
}
