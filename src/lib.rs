mod checkpoint;
mod formats;
mod syntax;
mod text;
