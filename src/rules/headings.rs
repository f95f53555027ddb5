//! Links to a heading that the document does not have.

use std::cell::LazyCell;

use super::{Context, Report, Rule, Scope};
use crate::checkpoint::Checkpoint;
use crate::formats::Level;
use crate::syntax::InlineKind;
use crate::text::Span;
use crate::workspace::{Resolution, Resolver, anchor_key, anchors_in};

pub const MISSING_HEADING: Rule = Rule {
    id: "missing-heading",
    level: Level::Warning,
    levels: "",
    what: "A path such as `docs/plan.md#rollout`, or a link to `#rollout`, names a heading that its Markdown file does not have. Case and punctuation do not count, and an `id` or `name` in the file's HTML will do. `#L12` is a line.",
    why: "The plan has been rearranged since, and the next session reads the wrong part of it.",
    remedy: "Name the heading as it is now.",
    scope: Scope::Workspace,
    check: missing_heading,
};

fn missing_heading(context: &Context, report: &mut Report) {
    let (checkpoint, file) = (context.checkpoint, context.file);
    let resolver = Resolver::new(context.workspace, file);
    let into_markdown =
        checkpoint.mentions().paths.iter().filter(|mention| mention.line.is_none() && mention.path.ends_with(".md"));
    let with_fragment = into_markdown.filter_map(|mention| Some((mention, checkpoint.fragment_of(mention)?)));
    for (mention, fragment) in with_fragment.take(Report::LIMIT + 1) {
        let Resolution::Found(path) = resolver.resolve(mention) else { continue };
        let anchors = context.workspace.anchors(&file.root, &path);
        let Some(anchors) = anchors.as_ref().as_ref().filter(|_| resolver.is_only_match(mention, &path)) else {
            continue;
        };
        if !names_any(checkpoint.raw(fragment), anchors) {
            let (path, heading) = (checkpoint.quote(mention.span), checkpoint.quote(fragment));
            report.add(fragment, format!("`{path}` has no heading `{heading}`; name it as it is now"));
        }
    }
    let own_anchors = LazyCell::new(|| anchors_in(&checkpoint.text));
    for fragment in links_within(checkpoint).take(Report::LIMIT + 1) {
        if !names_any(checkpoint.raw(fragment), &own_anchors) {
            report.add(
                fragment,
                format!("this file has no heading `{}`; name it as it is now", checkpoint.quote(fragment)),
            );
        }
    }
}

/// The names in links such as `[risks](#risks)`. Not so a ticket's or a line's number, or a route.
fn links_within(checkpoint: &Checkpoint) -> impl Iterator<Item = Span> {
    let inlines = checkpoint.document.inlines_in(checkpoint.own_text()).iter();
    let links = inlines.filter(|inline| matches!(inline.kind, InlineKind::Link { .. }));
    links.filter_map(|link| {
        let name = checkpoint.raw(link.inner).strip_prefix('#')?;
        let is_heading = name.contains(|c: char| c.is_alphabetic() && c != 'L') && !name.contains('/');
        is_heading.then(|| link.inner.from(link.inner.start + 1))
    })
}

fn names_any(fragment: &str, anchors: &[String]) -> bool {
    let written = percent_encoding::percent_decode_str(fragment).decode_utf8_lossy();
    let wanted = anchor_key(&written);
    // People shorten a long heading, or leave out its number; and the second "Usage" is `usage-1`.
    let repeated =
        written.rsplit_once('-').filter(|(_, count)| count.len() == 1 && count != &"0" && count.parse::<u8>().is_ok());
    let is_repeat =
        repeated.is_some_and(|(name, _)| anchors.iter().filter(|anchor| **anchor == anchor_key(name)).count() > 1);
    // A browser knows `#top` by itself.
    is_repeat || wanted == "top" || anchors.iter().any(|anchor| anchor.contains(&wanted))
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    #[test]
    fn a_heading_must_be_in_its_document() {
        let plan =
            "# Plan\n\n## 2. Roll-out (EU)\n\n## Größe\n\n## Größe\n\n<a id=\"risks\"></a>\n\n```\n# cleanup\n```\n";
        let project = Project::new().with("docs/plan.md", plan);
        for line in [
            "[a](docs/plan.md#2-roll-out-eu), docs/plan.md#roll-out, `docs/plan.md#risks`, docs/plan.md#L3",
            "[a](#open-threads), [b](#⟦missing-heading|risks⟧), [c](#12), [d](#), [e](#/cart), [f](#L3-L4)",
            "[a](docs/plan.md#gr%C3%B6%C3%9Fe-1)",
            "[a](docs/plan.md#⟦missing-heading|cleanup⟧), `docs/plan.md#⟦missing-heading|plan-2⟧`",
        ] {
            project.check(".checkpoint", &session(line));
        }
    }
}
