//! Whether a checkpoint's step is ticked off in a plan that it names.

use std::sync::Arc;

use crate::checkpoint::debt::Keywords;
use crate::checkpoint::{plan_number, step_title};
use crate::text::Span;
use crate::workspace::{File, Plan, PlanDetails, Workspace};

const MAX_PLANS: usize = 20;

pub struct PlanTicks<'a>(Vec<(&'a Plan, Arc<PlanDetails>)>);

impl Workspace {
    pub fn plan_ticks<'a>(&self, file: &File, named: &'a [(Span, Plan)]) -> PlanTicks<'a> {
        let public = named.iter().filter(|(span, _)| !file.checkpoint.is_private(span.start));
        let mut plans: Vec<&Plan> = public.map(|(_, plan)| plan).collect();
        plans.sort_unstable_by_key(|plan| plan.path.as_os_str());
        plans.dedup_by_key(|plan| plan.path.as_os_str());
        let mut plans: Vec<_> = plans.into_iter().take(MAX_PLANS).map(|plan| (plan, self.plan_details(plan))).collect();
        if !plans.iter().any(|(_, details)| details.steps.iter().any(|step| step.is_ticked)) {
            plans.clear();
        }
        PlanTicks(plans)
    }
}

impl PlanTicks<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The plan, and the line in it counted from zero. A step that a plan also has unticked is open.
    pub fn of(&self, step: &str) -> Option<(&Plan, usize)> {
        if self.is_empty() {
            return None;
        }
        let is_id = |word: &&str| plan_number(word.trim_start_matches(['(', '`', '['])).is_some();
        let words: Vec<&str> = step.split(' ').filter(|word| !is_id(word)).collect();
        let keywords = Keywords::of(step_title(&words.join(" ")));
        // The two must say the same: "Test the worker" is not done because "Worker" is.
        let same = self.0.iter().flat_map(|(plan, details)| {
            let steps = details.statements().covering(&keywords).filter(|(_, step)| step.is_covered_by(&keywords));
            steps.filter_map(move |(index, _)| Some((*plan, details.steps.get(index)?)))
        });
        let (plan, step) = same.min_by_key(|(_, step)| step.is_ticked)?;
        step.is_ticked.then_some((plan, step.line))
    }
}
