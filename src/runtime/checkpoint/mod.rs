//! A run's journal as a file, to which one process at a time appends.

mod format;
mod withheld;

use std::fs::{File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::time::Duration;

pub use format::{Contents, Entry, Place, Start, is_marked, read};
pub use withheld::Withheld;

/// A written entry outlives the process at once, and a power cut after this long.
const SYNC_EVERY: Duration = Duration::from_secs(1);
const OPENING_BYTES: u64 = 4096;

#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    file: File,
    /// Tells the thread that syncs that there is something new.
    written: SyncSender<()>,
}

impl Checkpoint {
    /// Fails with [`ErrorKind::AlreadyExists`] where a file with any content is in the way.
    pub fn create(path: &Path, start: &Start, entries: &[Entry]) -> io::Result<Self> {
        let mut bytes = format::opening(start);
        entries.iter().for_each(|entry| format::push_line(&mut bytes, entry));
        // The file appears whole or not at all, and only its owner can read it.
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        lock(draft.as_file())?;
        draft.write_all(&bytes)?;
        let is_empty = path.symlink_metadata().is_ok_and(|there| there.is_file() && there.len() == 0);
        let file = if is_empty { draft.persist(path)? } else { draft.persist_noclobber(path)? };
        Self::new(path, file)
    }

    /// Reads a checkpoint, and readies it for more entries.
    pub fn open(path: &Path) -> io::Result<(Self, Contents)> {
        let mut file = OpenOptions::new().read(true).write(true).open(path)?;
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is not a file"));
        }
        lock(&file)?;
        let mut bytes = Vec::new();
        // A large file of another kind is refused by its start.
        (&file).take(OPENING_BYTES).read_to_end(&mut bytes)?;
        if is_marked(&bytes) {
            file.read_to_end(&mut bytes)?;
        }
        let contents = read(&bytes).map_err(io::Error::other)?;
        file.set_len(contents.whole_bytes as u64)?;
        file.seek(SeekFrom::End(0))?;
        if !bytes[..contents.whole_bytes].ends_with(b"\n") {
            file.write_all(b"\n")?;
        }
        Ok((Self::new(path, file)?, contents))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn append(&mut self, entry: &Entry) -> io::Result<()> {
        let mut line = Vec::new();
        format::push_line(&mut line, entry);
        self.file.write_all(&line)?;
        _ = self.written.try_send(());
        Ok(())
    }

    /// Waits until all of it is on the disk.
    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    fn new(path: &Path, file: File) -> io::Result<Self> {
        let (written, news) = mpsc::sync_channel(1);
        // A handle of its own, since a clone would keep the lock. The last `sync` reports any failure.
        let synced = OpenOptions::new().append(true).open(path)?;
        std::thread::spawn(move || {
            while news.recv().is_ok() && synced.sync_data().is_ok() {
                std::thread::sleep(SYNC_EVERY);
            }
        });
        Ok(Self { path: path.into(), file, written })
    }
}

fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::new(ErrorKind::ResourceBusy, "another `wfc` is running it"))
        }
        // Some network file systems have no locks.
        Ok(()) | Err(TryLockError::Error(_)) => Ok(()),
    }
}
