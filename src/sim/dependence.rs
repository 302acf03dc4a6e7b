//! What the text of the scripts adds to the trace: where a dataref's value can go, and on what that depends.

use std::path::Path;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::{Connections, NameUsage};
use crate::base::lock;
use crate::base::text::SourceLine;
use crate::formats::lua::flow::{DataFlow, Outlet};

const SOURCES: [NameUsage; 3] = [NameUsage::Create, NameUsage::Find, NameUsage::Read];

impl Connections {
    fn flow(&self, path: &Arc<Path>) -> Arc<DataFlow> {
        let mut flows = lock(&self.flows);
        let analyse = || DataFlow::new(&self.trees.open(path)).into();
        Arc::clone(flows.entry(Arc::clone(path)).or_insert_with(analyse))
    }

    /// By script.
    pub(crate) fn lines_of(
        &self,
        keys: &[String],
        usages: &[NameUsage],
    ) -> IndexMap<Arc<Path>, Vec<u32>> {
        let mut lines = IndexMap::<_, Vec<_>>::new();
        for key in keys {
            let usages = usages
                .iter()
                .filter(|&&usage| usage == NameUsage::Handle || !key.starts_with("CMND="));
            for at in usages.flat_map(|&usage| self.trace.lines(key, usage)) {
                lines.entry(Arc::clone(&at.path)).or_default().push(at.line);
            }
        }
        lines
    }

    /// The most that scripts can do with some commands and datarefs, other than change those, and where. The callbacks of
    /// components count only in a script that was seen to read one, so a copy of a switch in a closed window does not.
    pub(crate) fn outlet(&self, keys: &[String]) -> (Outlet, Option<SourceLine>) {
        let [readers, sources, handlers] = [&[NameUsage::Read][..], &SOURCES, &[NameUsage::Handle]]
            .map(|usages| self.lines_of(keys, usages));
        let mut most = (Outlet::None, None);
        for path in IndexSet::<_>::from_iter(handlers.keys().chain(sources.keys())) {
            let [lines, starts] =
                [&sources, &handlers].map(|lines| lines.get(path).map_or(&[][..], Vec::as_slice));
            let found = match self.trace.opaque.contains(path) {
                true => starts.iter().chain(lines).next().map(|&line| (Outlet::Other, line)),
                false => self.flow(path).outlet(lines, starts, keys, readers.contains_key(path)),
            };
            if let Some((outlet, line)) = found.filter(|&(outlet, _)| outlet > most.0) {
                most = (outlet, Some(SourceLine { path: Arc::clone(path), line }));
            }
        }
        most
    }

    /// The lines that decide whether anything comes of some datarefs and commands, each with the first line of its function.
    /// There is a list for each script, with the nearest first.
    pub(crate) fn conditions(&self, keys: &[String]) -> Vec<Vec<[SourceLine; 2]>> {
        let usages = [&SOURCES[..], &[NameUsage::Write], &[NameUsage::Handle]];
        let by_usage = usages.map(|usages| self.lines_of(keys, usages));
        let mut conditions = Vec::new();
        let paths = self.lines_of(keys, &usages.concat());
        for path in paths.keys().filter(|&path| !self.trace.opaque.contains(path)) {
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
