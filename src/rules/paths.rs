//! Paths that lead nowhere, or that a briefing's reader cannot follow.

use std::collections::HashSet;
use std::path::Path;

use foldhash::{HashMap, HashMapExt};

use super::path_fixes::NewPaths;
use super::{Context, Fix, Report, Rule, Scope};
use crate::checkpoint::{Checkpoint, DevServer, PathMention, is_absolute, link_target, placeholders};
use crate::formats::{Level, Role};
use crate::text::{Edit, count};
use crate::workspace::{Resolution, Resolver, path_in_text};

/// Each miss costs a search and a reading of its sentence.
const MAX_MISSES: usize = 5 * Report::LIMIT;

pub const MISSING_PATH: Rule = Rule {
    id: "missing-path",
    level: Level::Warning,
    levels: "warning; an error for a briefing's plan-ref; in a format that others own, info unless git shows that the path existed when the checkpoint was written",
    what: "A path does not exist: not from the root, not from the file's folder, and not as the tail of any file. Checked are text with a `/` and a known extension, local links, and a bare name that begins an item of a files section. A file or folder that existed when the checkpoint was written counts wherever it stands, also as a bare name, unless the words beside it say what became of it. Otherwise, left alone are paths that their item calls new, planned, deleted, removed or renamed, paths in a next or debt section, another machine's paths, an agent's own folders, examples, patterns that state a convention, what a build or a run makes, and what a sparse checkout leaves out. Several misses under one missing folder are one finding.",
    why: "The next session trusts it, and searches or recreates the file.",
    remedy: "Correct the path (the unsafe fix takes the file that git has seen it renamed to, or else a moved or misspelt one; it repairs all paths under a moved folder at once), or say what became of it: \"(deleted)\".",
    scope: Scope::Workspace,
    check: missing_path,
};

/// Whether a mention's own words, or its section, say that the file need not exist.
pub fn is_excused(checkpoint: &Checkpoint, mention: &PathMention) -> bool {
    matches!(mention.role, Some(Role::Next | Role::Debt)) || checkpoint.calls_absent(mention)
}

fn is_plan_ref(checkpoint: &Checkpoint, mention: &PathMention) -> bool {
    checkpoint.format.needs_absolute_paths && mention.role == Some(Role::Plans) && mention.leads
}

fn missing_path(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    let resolver = Resolver::new(context.workspace, context.file);
    let mut verdicts: HashMap<&str, bool> = HashMap::new();
    let mut groups: Vec<(Option<String>, Vec<&PathMention>)> = Vec::new();
    let is_gone = |mention: &PathMention| context.facts.gone_paths.contains(&mention.path);
    let mut possible = if context.facts.gone_paths.is_empty() { Vec::new() } else { checkpoint.possible_paths() };
    possible.retain(is_gone);
    let checked = checkpoint.mentions().paths.iter().chain(&possible).filter(|mention| {
        (!matches!(mention.role, Some(Role::Next | Role::Debt)) || is_gone(mention))
            && !checkpoint.is_private(mention.span.start)
            && !context.facts.paths_outside_cone.contains(&mention.path)
    });
    let mut misses = 0;
    for mention in checked {
        if is_plan_ref(checkpoint, mention) && is_absolute(&mention.path) {
            missing_plan_ref(context, &resolver, mention, report);
            continue;
        }
        let is_missing = *verdicts.entry(&mention.path).or_insert_with(|| {
            resolver.resolve(mention) == Resolution::Missing && (is_gone(mention) || !resolver.is_unbuilt(mention))
        });
        misses += usize::from(is_missing);
        if misses > MAX_MISSES {
            report.is_cut = true;
            break;
        }
        if !is_missing || context.has_placeholder(mention.span) || context.is_silenced(report, mention.span) {
            continue;
        }
        // A file that was there is not yet to come, whatever its section or its words suggest.
        let is_explained =
            if is_gone(mention) { checkpoint.calls_removed(mention.span) } else { is_excused(checkpoint, mention) };
        if is_explained {
            continue;
        }
        // Each renamed file has a fix of its own.
        let is_renamed = context.facts.new_paths.contains_key(&mention.path);
        let folder = if is_renamed { None } else { resolver.missing_top_folder(&mention.path) };
        let has_room = groups.len() <= Report::LIMIT;
        match groups.iter_mut().find(|(other, _)| folder.is_some() && *other == folder) {
            Some((_, members)) => members.push(mention),
            None if has_room => groups.push((folder, vec![mention])),
            None => break,
        }
    }
    // Below one missing folder, a few names are enough to tell where it went.
    let samples: Vec<&PathMention> = groups.iter().flat_map(|(_, members)| members.iter().take(5).copied()).collect();
    let new_paths = NewPaths::find(context, &resolver, &samples);
    for (folder, members) in groups {
        let Some(first) = members.first() else { continue };
        let path = checkpoint.quote(first.span);
        let others: HashSet<&String> =
            members.iter().map(|member| &member.path).filter(|other| **other != first.path).collect();
        let (remedy, fix) = new_paths.remedy(first);
        let message = match folder {
            Some(folder) if !others.is_empty() && checkpoint.shown(first.span) == checkpoint.raw(first.span) => {
                format!(
                    "`{path}` and {} under `{folder}` do not exist, nor does that folder; {remedy}",
                    count(others.len(), "more path")
                )
            }
            _ => format!("`{path}` does not exist; {remedy}"),
        };
        // Others' files speak of other repositories, of data and of ideas. There, only git's evidence makes it sure.
        let is_sure = !checkpoint.format.is_lenient || members.iter().any(|member| is_gone(member));
        report.add(first.span, message).at_level(if is_sure { Level::Warning } else { Level::Info }).with_fix(fix);
    }
}

fn missing_plan_ref(context: &Context, resolver: &Resolver, mention: &PathMention, report: &mut Report) {
    if !report.is_full()
        && !matches!(resolver.resolve(mention), Resolution::Found(_))
        && !context.has_placeholder(mention.span)
    {
        let (remedy, fix) = NewPaths::find(context, resolver, &[mention]).remedy(mention);
        report
            .add(
                mention.span,
                format!("The plan `{}` does not exist; {remedy}", context.checkpoint.quote(mention.span)),
            )
            .at_level(Level::Error)
            .with_fix(fix);
    }
}

pub const RELATIVE_PATH: Rule = Rule {
    id: "relative-path",
    level: Level::Warning,
    levels: "",
    what: "A briefing's plan-ref, or the path that begins one of its files items, is relative.",
    why: "A briefing lies outside its project, and its reader may start anywhere.",
    remedy: "Write the absolute path. In the briefing's own project the fix does that; it is safe where the file exists.",
    scope: Scope::Content,
    check: relative_path,
};

fn relative_path(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    if !checkpoint.format.needs_absolute_paths {
        return;
    }
    let resolver = Resolver::new(context.workspace, context.file);
    let is_relative = |mention: &&PathMention| {
        mention.leads && matches!(mention.role, Some(Role::Plans | Role::Files)) && !is_absolute(&mention.path)
    };
    for mention in checkpoint.mentions().paths.iter().filter(is_relative).take(Report::LIMIT + 1) {
        report
            .add(
                mention.span,
                format!(
                    "`{}` is relative, and a briefing is read from elsewhere; write the absolute path",
                    checkpoint.quote(mention.span)
                ),
            )
            .with_fix(absolute_fix(context, &resolver, mention));
    }
}

fn absolute_fix(context: &Context, resolver: &Resolver, mention: &PathMention) -> Option<Fix> {
    let saved_in = context.checkpoint.written_stamp().and_then(|(stamp, _)| stamp.worktree);
    // Another worktree's paths begin in that one, which may not be on this machine.
    if !context.file.knows_project || saved_in.is_some_and(|worktree| Path::new(&worktree) != context.file.root) {
        return None;
    }
    // Other readers of a briefing take its paths bare.
    let edit = |path: &Path| {
        let written = path_in_text(path);
        Edit::replace(mention.span, if mention.is_link { link_target(&written) } else { written })
    };
    let title = "Make the path absolute";
    Some(match resolver.resolve(mention) {
        Resolution::Found(path)
            if path.ends_with(mention.path.trim_start_matches("./")) && resolver.is_only_match(mention, &path) =>
        {
            Fix::safe(title, edit(&path))
        }
        _ => Fix::guess(title, edit(&resolver.expected(&mention.path))),
    })
}

pub const INVALID_DEV_SERVER: Rule = Rule {
    id: "invalid-dev-server",
    level: Level::Error,
    levels: "",
    what: "A line of `<dev-servers>` is not `port | cwd | command`, with ports from 1 to 65535 and an absolute folder.",
    why: "`resume --start-servers` cannot start it.",
    remedy: "Write it as `5173 | /srv/shop/web | npm run dev`, or let `checkpoint-lsp save` record it.",
    scope: Scope::Content,
    check: invalid_dev_server,
};

fn invalid_dev_server(context: &Context, report: &mut Report) {
    let checkpoint = context.checkpoint;
    for line in
        checkpoint.dev_server_lines().into_iter().filter(|line| !placeholders::is_only_placeholder(checkpoint, *line))
    {
        if !report.is_full()
            && let Err(cause) = DevServer::parse(checkpoint.raw(line))
        {
            report.add(line, format!("This is not `port | cwd | command`: {cause}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::rules::fixture::*;

    fn project() -> Project {
        [
            "src/auth/session.ts",
            "src/auth/token.ts",
            "app/[id]/(shop)/page.tsx",
            "docs/My Notes/a b.md",
            "build/out.js",
            "node_modules/dates/parse.js",
            "Cargo.toml",
        ]
        .into_iter()
        .fold(Project::new().with(".gitignore", "build/\ndist/\nnode_modules/\n"), |project, path| {
            project.with(path, "")
        })
    }

    #[test]
    fn paths_that_exist_in_any_spelling() {
        let project = project();
        for line in [
            "`src/auth/session.ts:12-40`, src/auth/token.ts:12,30-44. (src/auth/token.ts#L3) `src/auth/token.ts:refresh`",
            "`auth/session.ts`, `src\\auth\\token.ts`, ./src/auth/token.ts, **src/auth/token.ts**",
            "`src/**/*.ts`, `auth/*.ts`, `src/auth/{session,token}.ts`, `src/auth/token.{ts,tsx}`",
            "`app/[id]/(shop)/page.tsx`, app/[id]/(shop)/page.tsx",
            "`docs/My Notes/a b.md`, [notes](docs/My%20Notes/a%20b.md#top), [root](/Cargo.toml)",
            "`build/out.js`, `dates/parse.js` and $ROOT/src/auth/token.ts",
            "修正したsrc/auth/token.tsを確認",
        ] {
            project.check(".checkpoint", &session(line));
        }
    }

    #[test]
    fn what_only_looks_like_a_path() {
        let project = project();
        for line in [
            "CI/CD and/or feature/export-queue, `@scope/pkg`, `@/lib/a.ts`, /api/users, /gsd:plan, Next.js, React/Next.js",
            "https://example.com/a/b.md, example.com/a/b.md, `net/http.Client`, req/res.body, a.ts/b.ts, .ts/.tsx",
            "`node scripts/run.js`, `src/.../a.ts`, `path/to/file.ts`, `src/<name>.ts`, `logs/{port}.log`, gone.ts",
            "```\nsrc/gone.ts\n```",
            "`/Users/someone/shop/a.ts`, `C:\\shop\\a.ts`, `dist/app.js`",
            "- `src/gone.ts` (new)\n- Deleted `src/old.ts`\n- `src/a.ts` was renamed",
            "Removed:\n- `src/old.ts`",
            "- `src/a.ts` (missing) old helper\n- `src/b.ts` — merged into the worker\n- `src/c.ts`: dropped yesterday",
            "Forked from acme/next.js",
            "**Создать:**\n- `src/client.py`",
            "`notes/week-N-review.md`, and `runs/3f9a1c77-52be-4d0e-9b61-8a4c2e7d05f3.json`",
            "On `chore/upgrade-next.js`, for acme/shop.js#123",
            "It prints `Starting bin/shop.exe` once `src/.env` has the port.",
            "Write `src/report.json` when the run ends.",
            "Deliverable: one page at `docs/guide.html`",
            "See `docs/shot-01..09.png`. The token is in `src/local.toml`.",
        ] {
            project.check(".checkpoint", &session(line));
        }
        project.check(".checkpoint", &session("Export").replace("Add retries", "Write `src/retry.ts`"));
    }

    #[test]
    fn dead_paths_are_reported() {
        let project = project();
        for line in [
            "See `⟦missing-path|src/gone.ts⟧:12`.",
            "See (⟦missing-path|src/new/gone.ts⟧).",
            "[plan](⟦missing-path|gone.md⟧)",
            "- `⟦missing-path|src/a.ts⟧` — handles missing tokens\n- `⟦missing-path|src/b.ts⟧` — the delete button",
            "`⟦missing-path|src/*.rb⟧` and `⟦missing-path|src/auth/{token,gone}.ts⟧`",
            "⟦missing-path|$ROOT/src/gone.ts⟧",
            "`⟦missing-path|lib/a.ts⟧`, `lib/b.ts` and `lib/c/d.ts`",
            "`⟦missing-path|build/gone.js⟧`",
        ] {
            project.check(".checkpoint", &session(line));
        }
    }

    #[test]
    fn a_bare_name_counts_where_it_begins_a_files_item() {
        let text = context("Runs.").replace(
            "## Relevant Files\n\nNone",
            "## Relevant Files\n\n- `⟦missing-path|gone.rb⟧` — like other.rb\n- token.ts — rotation",
        );
        project().check(CONTEXT, &text);
    }

    #[test]
    fn the_moved_or_misspelt_file_is_offered() {
        for wrong in ["src/session.ts", "src/auth/sesion.ts"] {
            assert_eq!(
                project().check(".checkpoint", &session(&format!("`⟦missing-path|{wrong}⟧:3`"))),
                session("`src/auth/session.ts:3`")
            );
        }
    }

    #[test]
    fn one_fix_repairs_all_paths_under_a_moved_folder() {
        let project = project().with("src/auth/index.ts", "").with("src/db/index.ts", "");
        let text = session("`src/login/index.ts`, `src/login/token.ts:3`, `src/login/gone.ts`")
            .replace("Add retries", "Test `src/login/session.ts`");
        let fix = project.findings(".checkpoint", &text).remove(0).fix.unwrap();
        assert_eq!(fix.title, "Change all 3 paths under src/login/ to src/auth/");
        let crate::rules::FixAction::Edits(edits) = fix.action else { panic!() };
        assert_eq!(
            crate::text::apply_edits(&text, &edits),
            text.replace("login", "auth").replace("auth/gone", "login/gone")
        );
    }

    #[test]
    fn a_name_that_only_looks_alike_is_not_offered() {
        let findings = project().with("src/report.py", "").findings(".checkpoint", &session("`src/export.py`"));
        assert!(findings[0].fix.is_none());
    }

    #[test]
    fn a_briefing_needs_absolute_paths_that_exist() {
        let with_files = |files: &str| briefing("- a").replace("<files>\nNone", &format!("<files>\n{files}"));
        project().check(BRIEFING, &with_files("- $ROOT/src/auth — the module\n- $ROOT/docs/My Notes/a b.md\n- branch export/queue, see src/auth/token.ts"));
        project().check(
            BRIEFING,
            &with_files("- ⟦missing-path|$ROOT/src/gone⟧ — the module\n- `⟦relative-path|src/auth/token.ts⟧`"),
        );
        let with_plan = |plan: &str| briefing("- a").replace("Queue first, then retries.", plan);
        project().check(BRIEFING, &with_plan("https://example.com/issues/4"));
        let fixed = project().check(BRIEFING, &with_plan("⟦relative-path|Cargo.toml⟧"));
        assert!(fixed.contains("/my shop [é]/Cargo.toml<"), "{fixed}");
        let findings = project().findings(BRIEFING, &with_plan("/Users/someone/plan.md"));
        assert_eq!((findings[0].rule, findings[0].level.name()), ("missing-path", "error"));
    }

    #[test]
    fn dev_servers_have_three_parts() {
        let with_servers =
            |lines: &str| briefing("- a").replace("<dev-servers>\n", &format!("<dev-servers>\n{lines}\n"));
        for lines in ["None", "80, 443 | /srv/shop | serve | tee log", "- `5173 | /srv/shop | npm run dev`"] {
            check(BRIEFING, &with_servers(lines));
        }
        for line in ["5173 | web | npm run dev", "70000 | /srv/shop | serve", "npm run dev", "5173 | /srv/shop |"] {
            check(BRIEFING, &with_servers(&format!("⟦invalid-dev-server|{line}⟧")));
        }
    }
}
