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
    /// Blank values are left out.
    pub fn add_values(&mut self, role: Role, values: &[String]) {
        let given = values.iter().filter(|value| !value.trim_matches(is_blank).is_empty());
        let values: Vec<String> = given.map(|value| value.replace('\0', "\u{fffd}")).collect();
        let Some(first) = values.first() else { return };
        if role == Role::Goal {
            self.goal = first.trim_matches(is_blank).split(['\n', '\r']).next().map(str::to_owned);
        }
        self.sections.push(ContentSection::of_role(role, Body::Values(values)));
    }
}
