//! What stands where a pulled file is to be.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use bstr::{BString, ByteSlice, ByteVec};

/// The files on the disk, ignored ones too, that stand at `path` or where one of its folders is to be. If a file
/// `is_written` there, so do those below it.
pub(super) fn in_the_way(root: &Path, path: &BString, is_written: bool) -> Vec<BString> {
    let folders = path.find_iter("/").filter_map(|end| path.get(..end));
    for name in folders.chain([path.as_slice()]) {
        match root.join(name.to_path_lossy()).symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => {}
            Ok(_) => return vec![name.into()],
            Err(_) => return Vec::new(),
        }
    }
    if !is_written {
        return Vec::new();
    }
    let below = ignore::WalkBuilder::new(root.join(path.to_path_lossy())).standard_filters(false).build().flatten();
    let files = below.filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()));
    let name = |path: &Path| {
        let name = Vec::from_path_lossy(path.strip_prefix(root).ok()?).into_owned();
        Some(BString::from(if cfg!(windows) { name.replace("\\", "/") } else { name }))
    };
    files.filter_map(|entry| name(entry.path())).collect()
}

/// Whether one of `others` is `path`, a folder of it, or lies below it.
pub(super) fn collides(path: &BString, others: &BTreeSet<BString>) -> bool {
    let folder = BString::from([path.as_slice(), b"/"].concat());
    let mut folders = path.find_iter("/").filter_map(|end| path.get(..end));
    others.contains(path)
        || folders.any(|name| others.contains(&BString::from(name)))
        || others
            .range::<BString, _>((Bound::Included(&folder), Bound::Unbounded))
            .next()
            .is_some_and(|next| next.starts_with(&folder))
}
