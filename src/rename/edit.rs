//! Finds the names in an object's bytes, and replaces them without touching any other byte.

use std::ops::Range;

use crate::dataref::Name;
use crate::obj8::Kind;
use crate::text::{self, Encoding, LineCursor};
use crate::{Error, Object};

/// A dataref or a command in an object.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Use {
    pub(super) line: u32,
    /// Without `CMND=`.
    pub(super) name: String,
    pub(super) is_command: bool,
    /// In the file as [`text::to_utf8`] gives it.
    bytes: Range<usize>,
}

/// In every branch of every `IF`.
pub(super) fn uses(file: &[u8]) -> Result<Vec<Use>, Error> {
    let (object, narrow) = (Object::parse(file)?, text::to_utf8(file));
    let (mut cursor, mut uses) = (LineCursor::new(&narrow), Vec::new());
    for statement in object.statements() {
        for (position, argument) in statement
            .arguments()
            .enumerate()
            .filter(|it| matches!(it.1.kind, Kind::Dataref | Kind::NumberOrDataref | Kind::Command))
        {
            let Some(written) = argument.value.text().filter(|it| Name::parse(it) != Name::Absent)
            else {
                continue;
            };
            // The keyword is the first word, and each argument is one more.
            let mut words = cursor
                .text_of(statement.line())
                .split(|it| crate::obj8::is_blank(*it))
                .filter(|it| !it.is_empty());
            let word = words
                .nth(position + 1)
                .and_then(|it| it.split(|it| *it == b'#').next())
                .filter(|it| text::string(it) == written);
            let word = word.ok_or_else(|| {
                Error::invalid("cannot tell where the name is in this line")
                    .at_line(statement.line())
            })?;
            let (name, start) = (
                written.strip_prefix("CMND=").unwrap_or(written),
                word.as_ptr().addr() - narrow.as_ptr().addr(),
            );
            let bytes = start + written.len() - name.len()..start + word.len();
            uses.push(Use {
                line: statement.line(),
                name: name.into(),
                is_command: argument.kind == Kind::Command || name != written,
                bytes,
            });
        }
    }
    Ok(uses)
}

/// The file with some uses given new names, in its own encoding.
pub(super) fn replaced(file: &[u8], changes: &[(Use, String)]) -> Result<Vec<u8>, Error> {
    let ((encoding, mark), narrow) = (Encoding::sniff(file), text::to_utf8(file));
    let encoded = |text: &[u8]| -> Vec<u8> {
        let units = || str::from_utf8(text).unwrap_or_default().encode_utf16();
        match encoding {
            Encoding::Bytes => [&file[..mark], text].concat(),
            Encoding::Utf16Le => {
                file[..mark].iter().copied().chain(units().flat_map(u16::to_le_bytes)).collect()
            }
            Encoding::Utf16Be => {
                file[..mark].iter().copied().chain(units().flat_map(u16::to_be_bytes)).collect()
            }
        }
    };
    if encoding != Encoding::Bytes && encoded(&narrow) != file {
        return Err(Error::invalid("its UTF-16 is broken, so it cannot be changed safely"));
    }
    let (mut result, mut done, is_latin1) =
        (Vec::with_capacity(narrow.len()), 0, str::from_utf8(&narrow).is_err());
    for (Use { bytes, .. }, name) in changes {
        let latin1: Option<Vec<u8>> =
            name.chars().map(|it| u8::try_from(it).ok().filter(|_| is_latin1)).collect();
        result.extend(&narrow[done..bytes.start]);
        result.extend(latin1.as_deref().unwrap_or(name.as_bytes()));
        done = bytes.end;
    }
    result.extend(&narrow[done..]);
    Ok(encoded(&result))
}
