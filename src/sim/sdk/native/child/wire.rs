//! The messages between objanim and a plugin's process. Each is a list of byte strings, of which the first names it.
//!
//! | From objanim | Its parts | The answer |
//! |---|---|---|
//! | `load` | a path | `done`, with the cause if it failed |
//! | `find` | a name | `done`, with the address of that function of the SDK |
//! | `read`, `text` | an address, and for `read` a length | `done`, with the bytes |
//! | `write` | an address, and bytes | none |
//! | `keep` | bytes | `done`, with the address of a copy that stays |
//! | `call` | for each call: words, the symbol to call if the address is 0, and a buffer | for each, `done` with the result and the buffer, or `absent` |
//! | `return` | the result of a function of the SDK | none |
//!
//! A call's words are the address, a [`Prototype`], a bit for each argument that is an offset into the buffer, and the
//! arguments. Before its `done`, the process may send `sdk` with a name and words, and then obeys until `return`.

use std::io::{self, Read, Write};

/// How a callback takes its arguments and gives its result.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Prototype {
    Words,
    GetFloat,
    GetDouble,
    SetFloat,
    SetDouble,
    FlightLoop,
}

pub(crate) type WireMessage = Vec<Vec<u8>>;

/// The process prints this, and the name of a function that another thread than the main one has called.
pub(crate) const OTHER_THREAD: &str = "another thread than the main one calls ";

/// A plugin may well have overwritten the memory that a message is made in.
const LONGEST_PART: usize = 1 << 26;

pub(crate) fn send(pipe: &mut impl Write, parts: &[&[u8]]) -> io::Result<()> {
    pipe.write_all(&(parts.len() as u32).to_le_bytes())?;
    for part in parts {
        pipe.write_all(&(part.len() as u32).to_le_bytes())?;
        pipe.write_all(part)?;
    }
    Ok(())
}

pub(crate) fn receive(pipe: &mut impl Read) -> io::Result<WireMessage> {
    let mut parts = Vec::new();
    for _ in 0..length(pipe)? {
        let mut part = vec![0; length(pipe)?];
        pipe.read_exact(&mut part)?;
        parts.push(part);
    }
    Ok(parts)
}

fn length(pipe: &mut impl Read) -> io::Result<usize> {
    let mut bytes = [0; 4];
    pipe.read_exact(&mut bytes)?;
    let length = u32::from_le_bytes(bytes) as usize;
    if length <= LONGEST_PART { Ok(length) } else { Err(io::ErrorKind::InvalidData.into()) }
}

pub(crate) fn to_bytes(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub(crate) fn to_words(bytes: &[u8]) -> Vec<u64> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word)).collect()
}
