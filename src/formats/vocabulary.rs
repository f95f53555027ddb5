//! The names that people commonly give to each role, as `name_key`s with the most telling first.

use super::{FieldKind, FieldSpec, Role, SectionSpec, Standing};

pub const NEXT_STEPS: &str = "immediate next steps, immediate next step, next steps, next step, next action, next actions, next, \
    next up, up next, whats next, what is next, what next, what to do next, next session, next tasks, next task, resume here, \
    start here, action items, remaining work, remaining, remaining tasks, work remaining, whats left, what remains, todo, todos, to do, \
    still to do, not done, not yet done, whats not done, pending, pending work, pending tasks, open tasks, open items, open work, \
    open threads, outstanding, follow ups, follow up, upcoming, próximos passos, próximos pasos, siguientes pasos, prochaines étapes, \
    nächste schritte, prossimi passi, volgende stappen, следующие шаги, что дальше, 下一步, 下一步计划, 下一步建议, 后续步骤, 待办, 待办事项, 次のステップ, \
    次にやること, 次のアクション, 残タスク, 다음 단계, 다음 작업, 남은 작업, * next steps *, * next step *, * next actions *, * next action *, \
    * next task *, * next tasks *, * next priorities *, * next work *, * do next *, * action items *, * remaining work *, remaining *, \
    whats next *, whats left *, * next session *, * pick up *, * needs to be done *, * left to do *, * to resume, resume instructions, \
    * to continue, future work, * need to do, work plan, next * steps, * to be built, * next up *, * 下一步 *, * 次のステップ *, in progress, now";

const COMMON: &[(&str, Role, &str)] = &[
    ("Next steps", Role::Next, NEXT_STEPS),
    (
        "Goal",
        Role::Goal,
        "goals, objective, objectives, mission, current goal, session goal, current task, active task, task, tasks, current focus, \
        current work focus, session focus, focus, current work, active work, working on, original task, project intent, purpose, \
        tl dr, tldr, summary, session summary, executive summary, objetivo, objectif, ziel, цель, 目标, 当前目标, 当前任务, 目的, 目標, 목표, \
        what this is, what this project is, what this project does, * goal, * objective, current * focus, * were working on, * were doing, * was doing",
    ),
    (
        "Current state",
        Role::State,
        "state, current status, status, where we are, where things stand, where we left off, overview, context, situation, estado, \
        estado actual, estado atual, aktueller stand, текущее состояние, 当前状态, 現在の状態, 現状, 현재 상태, current state *, current status *, \
        project status, project state, final status, * overview",
    ),
    (
        "Completed",
        Role::Done,
        "done, completed work, work completed, work done, progress, current progress, accomplished, accomplishments, changes, \
        changes made, recent changes, recent work, 已完成, 完了, what was done *, whats done, whats been done, what we did, \
        what was accomplished *, what was built, what was completed *, completed *",
    ),
    (
        "Blockers",
        Role::Blocked,
        "blocked, blocker, blocked on, blocked by, current blockers, known blockers, blockers *",
    ),
    ("Decisions", Role::Decisions, "decision log, decisions log, * decisions, * decisions made, decisions *"),
    (
        "Technical debt",
        Role::Debt,
        "tech debt, debt, known issues, known bugs, known limitations, open issues, deferred items, future enhancements, * technical debt *",
    ),
    (
        "Files",
        Role::Files,
        "key files, relevant files, important files, critical files, files modified, modified files, files changed, changed files, \
        files touched, files created, working set, artifacts, key files *, files to review *, files to read *",
    ),
    ("Plans", Role::Plans, "active plans, active plan"),
    ("Tests", Role::Tests, "testing, test status, test results, verification, validation"),
    ("Notes", Role::Notes, "other notes, gotchas, learnings, open questions"),
];

/// Names that only hint at a role: a roadmap will do for next steps where a file has none.
const HINTS: &[(&str, Role, &str)] = &[
    (
        "Further work",
        Role::Next,
        "* first action *, * first task *, * first steps *, * task queue *, * work queue *, current queue, * to fix, priority order, * next, * next phase *, * next milestone *, \
        * next sprint *, * next priority *, * next move *, * next slice *, * still open *, * unfinished *, \
        * incomplete *, * not yet *, * not done *, * not started *, * not implemented *, * not built *, * built yet *, * left to *, \
        * follow ups *, * followups *, * follow up *, * todo *, * todos *, * to do *, * pending *, * outstanding *, * remaining *, \
        * open items *, * open tasks *, * ongoing *, * in progress *, * in flight *, * priorities, * backlog *, whats needed, \
        whats missing, * upcoming *, * roadmap *, * planned *, future *, * future improvements *, * future work *, * gaps, \
        * siguiente paso *, * siguientes pasos *, * próximo paso *, * próximos pasos *, * pendiente *, * pendientes *, \
        * próximo passo *, * próximos passos *, * pendências *, * pendentes *, * o que falta *, * prochaine étape *, \
        * prochaines étapes *, * à faire *, * nächste schritte *, * nächster schritt *, * offene punkte *, * prossimi passi *, \
        * da fare *, * następne kroki *, * sonraki adımlar *, * tiếp theo *, * langkah selanjutnya *, * langkah berikutnya *, \
        * следующие шаги *, * следующий шаг *, * осталось *, * наступні кроки *, * 未完成 *, * 待办 *, * 待辦 *, * 待完成 *, * 后续 *, \
        * 後續 *, * 接下来 *, * 进行中 *, * 残り *, * 残課題 *, * 次の *, * 次回 *, * 今後 *, * 다음 *, * 남은 *, * 할 일 *",
    ),
    (
        "Subject",
        Role::State,
        "goal *, * goals *, * objectives *, * focus, what * is, * summary, * snapshot, about, background, introduction, problem, \
        where we are *, where things stand *, * left off *, immediate context, * current state *, * current status *, * status, \
        * state, * objetivo *, qué es *, o que é *, * resumen *, * resumo *, estado *, contexto *, * résumé *, * contexte *, état *, \
        * überblick *, * zusammenfassung *, * obiettivo *, * mục tiêu *, * tổng quan *, * tujuan *, * ringkasan *, * amaç *, * özet *, \
        * цель *, * текущий фокус *, * текущее состояние *, * статус *, * 目标 *, * 目標 *, * 概述 *, * 概览 *, * 简介 *, * 是什么 *, * 一句话 *, \
        * 焦点 *, * 现状 *, * フォーカス *, * 概要 *, * 目的 *, * 목표 *, * 개요 *, * 요약 *",
    ),
];

pub fn fallback_sections() -> impl Iterator<Item = SectionSpec> {
    HINTS.iter().map(|&(name, role, aliases)| SectionSpec {
        is_fallback: true,
        ..SectionSpec::new(name, role, Standing::Extra).or(aliases)
    })
}

pub fn common_sections() -> impl Iterator<Item = SectionSpec> {
    COMMON.iter().map(|&(name, role, aliases)| SectionSpec::new(name, role, Standing::Extra).or(aliases))
}

pub fn common_fields() -> [FieldSpec; 4] {
    [
        FieldSpec::new("updated", FieldKind::Updated, None)
            .or("last updated, last update, date, timestamp, created, generated, session date"),
        FieldSpec::new("status", FieldKind::Status(&[]), None),
        FieldSpec::new("branch", FieldKind::Branch, None).or("git branch, current branch"),
        FieldSpec::new("agent", FieldKind::Agent, None).or("author"),
    ]
}

/// A word of a title that says what kind of file this is, and nothing about the work.
pub fn is_generic_word(word: &str) -> bool {
    const WORDS: &str = "handoff hand off handover session work checkpoint continuity ledger active context project document notes note \
        summary status developer development agent ai claude codex chatgpt for the next on this to of machine md am pm utc";
    WORDS.split(' ').any(|generic| generic == word)
        || word.starts_with(|c: char| c.is_ascii_digit())
        || word.parse::<chrono::Month>().is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::name_key;

    #[test]
    fn every_name_is_spelt_as_a_key() {
        for name in COMMON.iter().chain(HINTS).flat_map(|(_, _, names)| names.split(',')) {
            let words = name.split_whitespace().filter(|word| *word != "*").collect::<Vec<_>>().join(" ");
            assert_eq!(name_key(&words), words);
        }
    }
}
