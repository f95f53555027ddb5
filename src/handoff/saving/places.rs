//! Where a format keeps its files, and what a new one is called.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{TimeDelta, TimeZone};

use crate::checkpoint::FileName;
use crate::formats::{self, Base, DOCS, Format, Storage, Update, fill_in};
use crate::handoff::{Destination, Project};
use crate::syntax::date::DateTime;
use crate::workspace::slug::{self, refuse_path};
use crate::workspace::{Error, Result, file_name, project_name};

/// Of one task, as far as a gap among their numbers is looked for.
const MAX_FILES_A_MINUTE: usize = 100;

pub fn storage_of(format: &Format) -> Result<&Storage> {
    format.storage.as_ref().ok_or_else(|| {
        if format.template.is_some() {
            return Error::Refused(format!(
                "`{}` cannot be written: none of its `files` has a fixed folder and a name with at most one `*`",
                format.id
            ));
        }
        let written = formats::built_in().iter().filter(|format| format.storage.is_some());
        let ids: Vec<&str> = written.map(|format| format.id.as_str()).collect();
        Error::Refused(format!("`{}` is read but not written; `save` writes {}", format.id, ids.join(", ")))
    })
}

/// The folder for a format's new files, and the one that no write may leave. A briefing may be `filed_under` another name.
pub fn folder_for(project: &Project, format: &Format, filed_under: Option<&str>) -> Result<(PathBuf, PathBuf)> {
    let (workspace, storage) = (project.workspace, storage_of(format)?);
    filed_under.map_or(Ok(()), |name| refuse_path("project", name))?;
    let (mut folder, bound) = match storage.base {
        Base::Project => (project.root.clone(), project.root.clone()),
        Base::MainWorktree => {
            let root = workspace.shared_docs_root(&project.root);
            (root.clone(), root)
        }
        Base::Handoffs => {
            let Some(handoffs) = workspace.environment.handoffs.clone() else {
                return Err(Error::Refused("there is no folder for briefings; set HANDOFFS or HOME".into()));
            };
            let name = filed_under.filter(|name| !matches!(name.trim(), "" | "."));
            (handoffs.join(name.map_or_else(|| project_name(&project.root), str::to_owned)), handoffs)
        }
    };
    for part in &storage.folder {
        if part == DOCS {
            folder.extend(workspace.config(&project.root)?.docs());
        } else {
            folder.push(part);
        }
    }
    Ok((folder, bound))
}

/// The first file in `folder` named `slug`, `slug-2` and so on that is free, or that `may_take` accepts.
pub fn named_file(
    project: &Project,
    format: &Arc<Format>,
    (folder, bound): (PathBuf, PathBuf),
    (slug, mut time): (&str, DateTime),
    may_take: impl Fn(&Path) -> bool,
) -> Result<Destination> {
    let storage = storage_of(format)?;
    // Where only names tell the order, a file must come after the newest, whatever the clocks said.
    if format.is_series
        && !format.is_chain()
        && time == project.now
        && let Some(newest) = project.workspace.history(&bound, &folder, format).newest().and_then(|newest| newest.time)
        && let Some(next) = time.timezone().from_local_datetime(&(newest + TimeDelta::seconds(1))).single()
    {
        time = time.max(next);
    }
    let is_usable =
        |path: &PathBuf| !storage.name.contains("{topic}") || path.symlink_metadata().is_err() || may_take(path);
    let paths = || slug::numbered(slug).map(|name| path_of(format, storage, &folder, &name, time));
    let mut first = 0;
    if format.is_chain() {
        // A pulled file comes without those before it, whose names are taken all the same.
        let history = project.workspace.history(&bound, &folder, format);
        let names = paths().take(MAX_FILES_A_MINUTE).enumerate();
        first = names.filter(|(_, path)| history.member(file_name(path)).is_some()).last().map_or(0, |(last, _)| last);
    }
    let path = paths().skip(first).find(is_usable);
    let path = path.ok_or_else(|| Error::file("write in", &folder, "no name is free"))?;
    Ok(Destination { location: project.workspace.locate_as(&path, Arc::clone(format)), bound })
}

/// `HANDOFF-topic.md` beside `HANDOFF.md`, if a file of such a name is read in that format.
pub fn file_beside(project: &Project, single: &Destination, format: &Arc<Format>, slug: &str) -> Option<Destination> {
    let stem = single.location.file_name().strip_suffix(".md")?;
    let name = format!("{stem}-{slug}");
    let path = slug::numbered(&name)
        .map(|name| single.folder().join(name + ".md"))
        .find(|path| path.symlink_metadata().is_err())?;
    let is_read = project.workspace.locate(&path).formats().any(|read| read.id == format.id);
    is_read.then(|| Destination {
        location: project.workspace.locate_as(&path, Arc::clone(format)),
        bound: single.bound.clone(),
    })
}

/// In the format's usual folder.
pub fn unused_file(project: &Project, format: &Arc<Format>, slug: &str, time: DateTime) -> Result<Destination> {
    named_file(project, format, folder_for(project, format, None)?, (slug, time), |_| false)
}

fn path_of(format: &Format, storage: &Storage, folder: &Path, slug: &str, time: DateTime) -> PathBuf {
    if storage.update == Update::SameTopic
        && let Some(name) = file_of_topic(format, folder, slug)
    {
        return folder.join(name);
    }
    let named = FileName::parse(slug, format);
    let begins_with_date =
        named.time.is_some() && slug.starts_with(|c: char| c.is_ascii_digit()) && !named.slug.is_empty();
    let part = |pattern| time.format(pattern).to_string();
    let values = [
        ("date", &*part("%Y-%m-%d")),
        ("hour", &part("%H")),
        ("minute", &part("%M")),
        ("second", &part("%S")),
        ("topic", if begins_with_date { &named.slug } else { slug }),
    ];
    folder.join(fill_in(&storage.name, &values))
}

fn file_of_topic(format: &Format, folder: &Path, slug: &str) -> Option<String> {
    let has_topic = |name: &String| {
        let name = FileName::parse(name, format);
        [name.stem, name.slug].iter().any(|known| slug::words(known).join("-") == slug)
    };
    let names = std::fs::read_dir(folder).ok()?.flatten().filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| name.ends_with(".md") && !formats::is_skipped_name(name)).filter(has_topic).max()
}
