//! Reading and writing one file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use miette::{Diagnostic, IntoDiagnostic, Result, WrapErr};
use thiserror::Error;

use crate::source::{MAX_FILE_BYTES, Source};

#[derive(Debug, Diagnostic, Error)]
pub enum Unreadable {
    #[error("cannot read `{name}`")]
    Io { name: String, source: io::Error },
    #[error("`{name}` is larger than {} MB, the most that wfc reads", MAX_FILE_BYTES >> 20)]
    TooLarge { name: String },
    #[error("`{name}` is not UTF-8 text at line {line}")]
    #[diagnostic(help("save it as UTF-8"))]
    NotUtf8 { name: String, line: usize },
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Reads a file, or standard input for `-`.
pub fn read_source(path: &Path) -> Result<Source, Unreadable> {
    if is_standard_input(path) {
        return read_standard_input("<stdin>");
    }
    let name = path.to_string_lossy().into_owned();
    match File::open(path) {
        Ok(file) => {
            let size = file.metadata().map_or(0, |metadata| metadata.len());
            read_all(name, file, size)
        }
        Err(source) => Err(Unreadable::Io { name, source }),
    }
}

pub fn read_standard_input(name: &str) -> Result<Source, Unreadable> {
    read_all(name.into(), io::stdin().lock(), 0)
}

fn read_all(name: String, reader: impl Read, known_size: u64) -> Result<Source, Unreadable> {
    let most = MAX_FILE_BYTES as u64;
    if known_size > most {
        return Err(Unreadable::TooLarge { name });
    }
    let mut bytes = Vec::with_capacity(known_size as usize + 1);
    match reader.take(most + 1).read_to_end(&mut bytes) {
        Err(source) => Err(Unreadable::Io { name, source }),
        Ok(size) if size > MAX_FILE_BYTES => Err(Unreadable::TooLarge { name }),
        Ok(_) => match String::from_utf8(bytes) {
            Ok(text) => Ok(Source::new(name, text)),
            Err(why) => {
                let before = &why.as_bytes()[..why.utf8_error().valid_up_to()];
                Err(Unreadable::NotUtf8 { name, line: memchr::memchr_iter(b'\n', before).count() + 1 })
            }
        },
    }
}

/// The bytes to write for `source`: its text, after the byte order mark that its file had.
pub fn as_saved(source: &Source, text: &str) -> String {
    if source.had_byte_order_mark() { format!("\u{feff}{text}") } else { text.into() }
}

/// Creates or replaces a file so that no reader sees it half written.
///
/// A symbolic link stays a link and the file keeps its permissions; a read-only file is refused.
pub fn replace(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    write_and_rename(path, bytes.as_ref())
        .into_diagnostic()
        .wrap_err_with(|| format!("cannot write `{}`", path.display()))
}

fn write_and_rename(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    match &old {
        // A device, a pipe or a link to nothing yet must not be swapped for a file.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        None if path.is_symlink() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        _ => {}
    }
    let target = canonical(path);
    let create = |path: &Path| File::create_new(path);
    let mut new = tempfile::Builder::new().prefix(".wfc-").make_in(folder_of(&target), create)?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; for anyone else the new file is their own.
            fchown(new.as_file(), Some(old.uid()), Some(old.gid())).ok();
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(bytes)?;
    new.as_file().sync_data()?;
    new.persist(target)?;
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// An absolute path, with links resolved if it exists.
pub fn canonical(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.into())
}

/// The same, but a link to the file itself stays: a file is known by the name that it was found under.
pub fn in_canonical_folder(path: &Path) -> PathBuf {
    canonical(folder_of(path)).join(path.file_name().unwrap_or_default())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

/// The way to a canonical path from the working directory.
pub fn from_here(to: &Path) -> String {
    relative(&canonical(".".as_ref()), to)
}

/// The way from one canonical path to another, with `/` on every system.
pub fn relative(from: &Path, to: &Path) -> String {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    let steps = up.chain(to.components().skip(shared)).map(|step| step.as_os_str().to_string_lossy());
    steps.collect::<Vec<_>>().join("/")
}
