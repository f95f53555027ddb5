//! New text, sorted by the section that it is for.

use super::{Body, ContentField};
use crate::formats::{Format, Role};
use crate::syntax::name_key;
use std::collections::HashMap;

/// The new text of one section.
#[derive(Clone, Debug)]
pub struct Part {
    /// Its index among the format's sections, if it is one of them.
    pub spec: Option<usize>,
    pub name: String,
    /// Each with which of the section's names it came under: a file may have both halves of a section.
    pub pieces: Vec<(usize, Body)>,
}

impl Part {
    pub fn role(&self, format: &Format) -> Option<Role> {
        format.sections.get(self.spec?)?.role
    }
}

#[derive(Clone, Default)]
pub struct Parts {
    /// The index of each section, by its place in the format or else its name.
    positions: HashMap<(Option<usize>, String), usize>,
    pub sections: Vec<Part>,
    /// Those that `save` does not set itself.
    pub fields: Vec<ContentField>,
    pub title: Option<String>,
    /// The first line of the goal.
    pub goal: Option<String>,
    /// The caller's text before its first section, and its title, where they have no place of their own.
    pub opening: Vec<String>,
}

/// The same for two headings that name one section. `C++` is not `C#`, and a heading may be nothing but an emoji.
pub fn name_identity(name: &str) -> String {
    let key = name_key(name);
    let marks: String = name.chars().filter(|c| key.is_empty() || "+#".contains(*c)).collect();
    key + &marks
}

impl Parts {
    pub fn has(&self, spec: usize) -> bool {
        self.positions.contains_key(&(Some(spec), String::new()))
    }

    pub fn of_role(&self, format: &Format, role: Role) -> Option<&Part> {
        let (index, _) = format.section_for(role)?;
        self.sections.iter().find(|part| part.spec == Some(index))
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|field| name_key(&field.name) == name).map(|field| field.value.as_str())
    }

    pub fn add(&mut self, spec: Option<usize>, name: &str, piece: (usize, Body), on_top: bool) {
        let key = (spec, if spec.is_some() { String::new() } else { name_identity(name) });
        let position = *self.positions.entry(key).or_insert(self.sections.len());
        match self.sections.get_mut(position) {
            Some(part) if on_top => part.pieces.insert(0, piece),
            Some(part) => part.pieces.push(piece),
            None => self.sections.push(Part { spec, name: name.to_owned(), pieces: vec![piece] }),
        }
    }

    pub fn add_role(&mut self, format: &Format, role: Role, body: Body, on_top: bool) {
        if let Some((index, spec)) = format.section_for(role) {
            self.add(Some(index), &spec.name, (0, body), on_top);
        }
    }

    /// In a new file that has no goal, the opening is the goal. Otherwise it must not replace one, and
    /// goes to the notes, of which this gives a warning.
    pub fn place_opening(&mut self, format: &Format, is_new_file: bool) -> Option<String> {
        let is_notes = |part: &Part| part.spec == format.section_for(Role::Notes).map(|(index, _)| index);
        let is_all_there_is = self.sections.iter().all(is_notes) && !self.opening.is_empty() && !is_new_file;
        for text in std::mem::take(&mut self.opening) {
            let is_goal = is_new_file && self.of_role(format, Role::Goal).is_none();
            self.add_role(format, if is_goal { Role::Goal } else { Role::Notes }, Body::Markdown(text), false);
        }
        is_all_there_is.then(|| "text outside any section was added to the notes".to_owned())
    }
}
