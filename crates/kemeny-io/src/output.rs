//! Writing a file whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::{Error, Result};

/// Hands `write` a stream that becomes the file only if all goes well. A name that ends in `.gz` is compressed.
pub fn write_file(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let fill = |file: &File| -> Result<()> {
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz")) {
            let mut stream = BufWriter::new(GzEncoder::new(file, Compression::fast()));
            write(&mut stream)?;
            stream.into_inner().map_err(|error| error.into_error())?.finish()?;
            return Ok(());
        }
        let mut stream = BufWriter::with_capacity(1 << 16, file);
        write(&mut stream)?;
        Ok(stream.flush()?)
    };
    replace(path, fill).map_err(|error| error.in_file(path.display()))
}

/// Writes text to a file whose name must have one of these extensions.
pub fn write_text(path: &Path, extensions: &[&str], text: &str) -> Result<()> {
    if !extensions.contains(&&*extension(path)) {
        return Err(Error::new(format!("the name must end in .{}", extensions[0])).in_file(path.display()));
    }
    write_file(path, |out| Ok(out.write_all(text.as_bytes())?))
}

/// Fails if writing `output` would replace one of the `inputs`.
pub fn check_apart<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    let Some(written) = output.canonicalize().ok().filter(|path| path.is_file()) else { return Ok(()) };
    if inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == written)) {
        return Err(
            Error::new("this is an input too, and would be written over; give another name").in_file(output.display())
        );
    }
    Ok(())
}

/// The files that are being written.
fn drafts() -> MutexGuard<'static, Vec<PathBuf>> {
    static DRAFTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the files that are still being written, for a process that is about to end. Any later writing of a
/// file waits for ever, so that it cannot leave a new draft.
pub fn discard_drafts() {
    let drafts = drafts();
    for draft in drafts.iter() {
        _ = std::fs::remove_file(draft);
    }
    std::mem::forget(drafts);
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let existing = path.metadata().ok();
    // A pipe or a device must not be renamed over.
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return fill(&File::options().write(true).open(path)?);
    }
    let path = path.canonicalize().unwrap_or(path.into());
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(Error::new(format!("there is no folder '{}'", folder.display())));
    }
    // The draft is on the list for as long as it exists.
    let mut listed = drafts();
    let draft = tempfile::Builder::new().prefix(".kemeny").make_in(folder, |name| File::create_new(name))?;
    let name = draft.path().to_owned();
    listed.push(name.clone());
    drop(listed);
    let finish = || -> Result<()> {
        if let Some(existing) = existing {
            draft.as_file().set_permissions(existing.permissions())?;
        }
        fill(draft.as_file())?;
        draft.persist(&path).map_err(|error| error.error)?;
        Ok(())
    };
    let outcome = finish();
    drafts().retain(|other| *other != name);
    outcome
}

/// The extension that says what a file holds, in lower case and without any `.gz`.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.trim_end_matches(".gz").rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}
