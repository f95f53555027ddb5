//! The neutral model.

use crate::formats::Role;
use crate::text::is_blank;

#[derive(Clone, Debug, Default)]
pub struct Content {
    /// A title that tells something about the work.
    pub title: Option<String>,
    /// The first line of the goal, by which a file is named.
    pub goal: Option<String>,
    pub fields: Vec<ContentField>,
    /// Markdown that stands in no section.
    pub loose: Vec<String>,
    pub sections: Vec<ContentSection>,
}

#[derive(Clone, Debug)]
pub struct ContentField {
    pub name: String,
    pub value: String,
    /// Its lines, if they are valid YAML. A list or a number stays one.
    pub yaml: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ContentSection {
    /// Its heading or tag; empty for values.
    pub name: String,
    pub role: Option<Role>,
    pub body: Body,
    pub is_tag: bool,
    /// The rest of a section, behind one that was nested in it.
    pub is_continued: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Markdown(String),
    /// Plain texts, which stay text whatever they look like.
    Values(Vec<String>),
}

impl ContentSection {
    pub fn of_role(role: Role, body: Body) -> Self {
        Self { name: String::new(), role: Some(role), body, is_tag: false, is_continued: false }
    }
}

impl Content {
    /// Whether there are headings at most.
    pub fn is_empty(&self) -> bool {
        let is_blank = |section: &ContentSection| matches!(&section.body, Body::Markdown(text) if text.is_empty());
        self.fields.is_empty() && self.loose.is_empty() && self.sections.iter().all(is_blank)
    }

    /// The goal's whole text, if one is given.
    pub fn goal_text(&self) -> Option<String> {
        let goals = self.sections.iter().rev().filter(|section| section.role == Some(Role::Goal));
        let texts = goals.map(|section| match &section.body {
            Body::Markdown(text) => text.clone(),
            Body::Values(values) => values.join("\n\n"),
        });
        texts.into_iter().find(|text| !text.is_empty())
    }

    pub fn add_values(&mut self, role: Role, values: Vec<String>) {
        let Some(first) = values.first() else { return };
        if role == Role::Goal {
            self.goal = first.trim_matches(is_blank).split(['\n', '\r']).next().map(str::to_owned);
        }
        self.sections.push(ContentSection::of_role(role, Body::Values(values)));
    }
}
