mod checkpoint;
mod formats;
mod rules;
mod syntax;
mod text;
mod workspace;
