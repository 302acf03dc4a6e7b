//! Lua scripts in LuaJIT's dialect, and what can be read from one without running it.

pub(crate) mod declarations;
pub(crate) mod flow;
mod lexer;
mod parser;
pub(crate) mod runtime;
pub(crate) mod strings;
pub(crate) mod syntax;
pub(crate) mod types;
pub(crate) mod writes;

pub(crate) use lexer::code_lines;
