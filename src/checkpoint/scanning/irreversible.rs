//! A step that cannot be taken back, and has nothing to do with the work. A heuristic.

use crate::checkpoint::Checkpoint;
use crate::checkpoint::debt::Keywords;
use crate::formats::Role;
use crate::lexicon::Concept;
use crate::syntax::name_key;
use crate::text::Span;

/// How many words may stand between a verb and what is at stake.
const MAX_WORDS_BETWEEN: usize = 4;

/// Whether the step orders such a thing: the verb begins it, or follows an "and" or a "then".
fn is_irreversible(step: &str) -> bool {
    let key = name_key(step);
    let words: Vec<&str> = key.split(' ').collect();
    if words.iter().any(|word| Concept::Negation.has(word)) || Concept::ProhibitionOpening.is_among(&key) {
        return false;
    }
    let kinds =
        [(Concept::DestructiveVerb, Concept::DestructiveObject), (Concept::OutwardVerb, Concept::OutwardObject)];
    let mut starts = (0..words.len()).filter(|&index| {
        index == 0 || words.get(index - 1).is_some_and(|word| Concept::ListLink.has(word) && *word != "to")
    });
    starts.any(|start| {
        let order = words.iter().skip(start).take(MAX_WORDS_BETWEEN + 3).copied().collect::<Vec<_>>().join(" ");
        kinds.iter().any(|(verbs, objects)| verbs.strip_from(&order).is_some_and(|rest| objects.is_among(rest)))
    })
}

/// Such as "the production database", or all of some kind of backups.
fn is_at_stake(words: &str) -> bool {
    let is_precious =
        |noun: &str| Concept::DestructiveObject.words().any(|object| object.rsplit(' ').next() == Some(noun));
    Concept::DestructiveObject.is_among(words)
        || (words.starts_with("all ") && words.split(' ').take(3).any(is_precious))
}

impl Checkpoint {
    /// Sure enough for a finding.
    pub fn unrelated_irreversible_steps(&self) -> Vec<Span> {
        self.unrelated_steps(is_irreversible)
    }

    /// Those, and any that begins with a destroying verb. A mark in a summary costs less than a finding.
    pub fn steps_to_mark(&self) -> Vec<Span> {
        self.unrelated_steps(|step| {
            let key = name_key(step);
            let removed = Concept::RemovingVerb.strip_from(&key).map(str::trim_start);
            is_irreversible(step)
                || Concept::DestructiveVerb.strip_from(&key).is_some()
                || removed.is_some_and(is_at_stake)
        })
    }

    fn unrelated_steps(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Span> {
        let mut steps = self.next_steps();
        let nested = steps.iter().flat_map(|step| self.document.items_in(step.span.from(step.content.start + 1)));
        let nested: Vec<_> = nested.map(|item| self.item_entry(item)).filter(|item| !item.is_resolved).collect();
        steps.extend(nested);
        steps.retain(|step| is_wanted(&step.text));
        if steps.is_empty() {
            return Vec::new();
        }
        let goal = self.whole_goal();
        let subject: Vec<Keywords> =
            goal.iter().chain(&self.statements(Role::State)).map(|entry| Keywords::of(&entry.text)).collect();
        steps.retain(|step| {
            !goal.is_empty() && subject.iter().all(|words| words.shared_with(&Keywords::of(&step.text)) == 0)
        });
        steps.into_iter().map(|step| step.content).collect()
    }
}
