//! What the text of the scripts adds to the trace: where a dataref's value can go, and on what that depends.

use std::path::Path;
use std::sync::{Arc, PoisonError};

use indexmap::IndexMap;

use super::{Connections, NameUsage};
use crate::base::file;
use crate::base::text::SourceLine;
use crate::formats::lua::flow::{DataFlow, Outlet};

const SOURCES: [NameUsage; 3] = [NameUsage::Create, NameUsage::Find, NameUsage::Read];

impl Connections {
    fn flow(&self, path: &Arc<Path>) -> Arc<DataFlow> {
        let mut flows = self.flows.lock().unwrap_or_else(PoisonError::into_inner);
        let analyse = || {
            DataFlow::new(&self.tree(path, file::read_text(path).unwrap_or_default().into())).into()
        };
        Arc::clone(flows.entry(Arc::clone(path)).or_insert_with(analyse))
    }

    /// By script.
    fn lines_of(&self, key: &str, usages: &[NameUsage]) -> IndexMap<Arc<Path>, Vec<u32>> {
        let mut lines = IndexMap::<_, Vec<_>>::new();
        for at in usages.iter().flat_map(|&usage| self.trace.lines(key, usage)) {
            lines.entry(Arc::clone(&at.path)).or_default().push(at.line);
        }
        lines
    }

    /// The most that scripts can do with a dataref, and where. The callbacks of components count only in a script
    /// that was seen to read it, so a copy of a switch in a closed window does not.
    pub(crate) fn outlet(&self, name: &str) -> (Outlet, Option<SourceLine>) {
        let (readers, mut most) = (self.lines_of(name, &[NameUsage::Read]), (Outlet::None, None));
        for (path, lines) in self.lines_of(name, &SOURCES) {
            let (outlet, line) = self
                .flow(&path)
                .outlet(&lines, readers.contains_key(&path))
                .unwrap_or((Outlet::Other, lines[0]));
            if outlet > most.0 {
                most = (outlet, Some(SourceLine { path, line }));
            }
        }
        most
    }

    /// The lines that decide whether anything comes of a dataref or a command, each with the first line of its function.
    /// There is a list for each script, with the nearest first.
    pub(crate) fn conditions(&self, key: &str) -> Vec<Vec<[SourceLine; 2]>> {
        let is_command = key.starts_with("CMND=");
        let usages: [&[_]; 3] = if is_command {
            [&[], &[], &[NameUsage::Handle]]
        } else {
            [&SOURCES, &[NameUsage::Write], &[NameUsage::Handle]]
        };
        let by_usage = usages.map(|usages| self.lines_of(key, usages));
        let mut conditions = Vec::new();
        for path in self.lines_of(key, &usages.concat()).keys() {
            let [sources, writes, handlers] =
                by_usage.each_ref().map(|lines| lines.get(path).map_or(&[][..], Vec::as_slice));
            let lines = self.flow(path).conditions(sources, writes, handlers).into_iter();
            conditions.push(
                lines
                    .map(|(line, start)| {
                        [line, start].map(|line| SourceLine { path: Arc::clone(path), line })
                    })
                    .collect(),
            );
        }
        conditions
    }
}
