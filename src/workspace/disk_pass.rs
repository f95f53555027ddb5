//! Asks the system about each path only once during one piece of work, such as the check after a keystroke.

use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::io::ErrorKind;
use std::marker::PhantomData;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use foldhash::HashMap;

/// When a file or folder was last changed, and its size.
pub(super) type Version = (Option<SystemTime>, u64);

thread_local! {
    static KNOWN: RefCell<Option<HashMap<OsString, Result<Version, ErrorKind>>>> = const { RefCell::new(None) };
    static NUMBER: Cell<Option<u64>> = const { Cell::new(None) };
}
static PASSES: AtomicU64 = AtomicU64::new(0);

/// Tells this thread's pass from all others.
pub(super) fn number() -> Option<u64> {
    NUMBER.get()
}

/// While this lives, its thread sees each path as it was when first asked about. So that thread must write no file.
pub struct DiskPass {
    is_outermost: bool,
    _stays_on_its_thread: PhantomData<*const ()>,
}

impl DiskPass {
    pub fn begin() -> Self {
        let is_outermost = KNOWN.with_borrow(Option::is_none);
        if is_outermost {
            KNOWN.set(Some(HashMap::default()));
            NUMBER.set(Some(PASSES.fetch_add(1, Ordering::Relaxed)));
        }
        Self { is_outermost, _stays_on_its_thread: PhantomData }
    }
}

impl Drop for DiskPass {
    fn drop(&mut self) {
        if self.is_outermost {
            KNOWN.set(None);
            NUMBER.set(None);
        }
    }
}

/// Follows symbolic links.
pub(super) fn version(path: &Path) -> Result<Version, ErrorKind> {
    let ask = || match path.metadata() {
        Ok(metadata) => Ok((metadata.modified().ok(), metadata.len())),
        Err(error) => Err(error.kind()),
    };
    KNOWN.with_borrow_mut(|known| {
        let Some(known) = known else { return ask() };
        if let Some(answer) = known.get(path.as_os_str()) {
            return *answer;
        }
        *known.entry(path.into()).or_insert(ask())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_kept_until_the_outermost_pass_ends() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.rs");
        let pass = DiskPass::begin();
        assert_eq!(version(&path), Err(ErrorKind::NotFound));
        std::fs::write(&path, "abc").unwrap();
        drop(DiskPass::begin());
        assert_eq!(version(&path), Err(ErrorKind::NotFound));
        drop(pass);
        assert_eq!(version(&path).unwrap().1, 3);
    }
}
