//! The language server: it takes an editor's messages, and asks `check` and `rename`.
//!
//! Each aircraft or pack is read once, and again whenever a file is saved. In between, every reader sees the texts
//! that the editor has open in place of their files. Findings are worked out only when no message waits, so quick
//! typing is checked once.

mod document;
mod findings;
mod names;
mod uses;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use self::document::{OpenFile, Position};
use super::check::{Config, OpenPackage};
use crate::base::file::{self, has_extension};
use crate::project::XPlane;
use crate::{Error, ErrorKind};

#[derive(Default)]
struct LanguageServer {
    xplane: Option<PathBuf>,
    /// By their URIs. The one that was changed last is the last.
    documents: IndexMap<String, OpenFile>,
    packages: HashMap<(PathBuf, usize), Result<OpenPackage, Error>>,
    /// The scripts that have been edited since their packages read them.
    edited_scripts: Vec<PathBuf>,
    /// What the user is to be shown beside the answer to the present request.
    warning: Option<String>,
}

/// Serves the editor on the standard input and output until it says to exit, or goes away.
pub(crate) fn serve(xplane: Option<PathBuf>) -> Result<(), Error> {
    let (connection, threads) = Connection::stdio();
    let served = LanguageServer { xplane, ..Default::default() }.run(&connection);
    served.map_err(|error| {
        Error::new(ErrorKind::Io, format!("the editor was not understood: {error}"))
    })?;
    drop(connection);
    Ok(threads.join()?)
}

impl LanguageServer {
    fn run(&mut self, connection: &Connection) -> Result<(), Box<dyn std::error::Error>> {
        let (id, client) = connection.initialize_start()?;
        let capabilities = json!({
            "textDocumentSync": { "openClose": true, "change": 2, "save": true },
            "codeActionProvider": { "codeActionKinds": ["quickfix"] },
            "completionProvider": { "triggerCharacters": ["/"] },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": { "prepareProvider": true },
        });
        let server = json!({ "name": "objanim", "version": env!("CARGO_PKG_VERSION") });
        connection
            .initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": server }))?;
        if client["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"]
            == true
        {
            let watchers = json!({ "watchers": [{ "globPattern": "**/*.{acf,bmp,dds,json,lua,obj,png,snd,toml,txt,xml}" }] });
            let watch = json!({ "id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": watchers });
            let request = Request::new(
                0.into(),
                "client/registerCapability".into(),
                json!({ "registrations": [watch] }),
            );
            connection.sender.send(request.into())?;
        }
        let publish = |uri: &str, diagnostics: Value| {
            let params = json!({ "uri": uri, "diagnostics": diagnostics });
            connection
                .sender
                .send(Notification::new("textDocument/publishDiagnostics".into(), params).into())
        };
        for message in &connection.receiver {
            match message {
                Message::Request(request) if connection.handle_shutdown(&request)? => break,
                Message::Request(request) => {
                    connection.sender.send(self.respond(request).into())?;
                    if let Some(message) = self.warning.take() {
                        const WARNING: u8 = 2;
                        let params = json!({ "type": WARNING, "message": message });
                        connection
                            .sender
                            .send(Notification::new("window/showMessage".into(), params).into())?;
                    }
                }
                Message::Notification(Notification { method, params }) => {
                    if let Some(closed) = self.take_note(&method, &params) {
                        publish(&closed, json!([]))?;
                    }
                }
                Message::Response(_) => {}
            }
            while connection.receiver.is_empty()
                && let Some(uri) = self
                    .documents
                    .iter()
                    .rfind(|(_, document)| !document.is_published)
                    .map(|(uri, _)| uri.clone())
            {
                self.check(&uri);
                self.documents[&uri].is_published = true;
                publish(&uri, findings::diagnostics(&self.documents[&uri]))?;
            }
        }
        Ok(())
    }

    /// Returns the URI of a document that has been closed.
    fn take_note(&mut self, method: &str, params: &Value) -> Option<String> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        match method {
            "textDocument/didOpen" => {
                let document = OpenFile::open(uri, params["textDocument"]["text"].as_str()?)?;
                self.take_in(uri, document);
            }
            "textDocument/didChange" => {
                let mut document = self.documents.shift_remove(uri)?;
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    document.change(&change["range"], change["text"].as_str().unwrap_or_default());
                }
                self.take_in(uri, document);
            }
            "textDocument/didClose" => {
                file::unsaved::set(&self.documents.shift_remove(uri)?.path, None);
                self.forget_packages();
                return Some(uri.into());
            }
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => self.forget_packages(),
            _ => {}
        }
        None
    }

    /// A script publishes names, so a change to one bears on every document.
    fn take_in(&mut self, uri: &str, mut document: OpenFile) {
        file::unsaved::set(&document.path, Some(document.text.clone()));
        document.forget_findings();
        if has_extension(&document.path, "lua") {
            self.edited_scripts.retain(|path| *path != document.path);
            self.edited_scripts.push(document.path.clone());
            self.documents.values_mut().for_each(OpenFile::forget_findings);
        }
        self.documents.insert(uri.into(), document);
    }

    fn forget_packages(&mut self) {
        self.packages.clear();
        self.documents.values_mut().for_each(OpenFile::forget_findings);
    }

    fn package(&mut self, path: &Path) -> Result<&OpenPackage, Error> {
        for script in std::mem::take(&mut self.edited_scripts) {
            if let Some(Ok(package)) = self.packages.get_mut(&OpenPackage::place_of(&script)) {
                package.reread_script(&script);
            }
        }
        let package = match self.packages.entry(OpenPackage::place_of(path)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let package = Config::discover(&new.key().0).and_then(|mut config| {
                    // An installation has every name, and their descriptions.
                    let saved = config.xplane.take_if(|folder| XPlane::is_saved(folder));
                    config.xplane =
                        self.xplane.clone().or(config.xplane).or_else(XPlane::installed).or(saved);
                    OpenPackage::new(new.key(), config)
                });
                new.insert(package)
            }
        };
        package.as_ref().map_err(Error::clone)
    }

    /// Brings the findings of a document up to date.
    fn check(&mut self, uri: &str) {
        if self.documents[uri].findings.is_none() {
            let path = self.documents[uri].path.clone();
            let findings = self.package(&path).map(|package| package.findings(&path));
            self.documents[uri].findings = Some(findings);
        }
    }

    fn respond(&mut self, Request { id, method, params }: Request) -> Response {
        match self.answer(method.trim_start_matches("textDocument/"), &params) {
            Ok(Some(result)) => Response::new_ok(id, result),
            Ok(None) => Response::new_err(
                id,
                ErrorCode::MethodNotFound as i32,
                format!("objanim has no {method}"),
            ),
            Err(error) => Response::new_err(id, ErrorCode::RequestFailed as i32, error.to_string()),
        }
    }

    /// It gives nothing for a method that it does not know.
    fn answer(&mut self, method: &str, params: &Value) -> Result<Option<Value>, Error> {
        const METHODS: [&str; 7] = [
            "codeAction",
            "completion",
            "hover",
            "definition",
            "references",
            "prepareRename",
            "rename",
        ];
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let Some(document) = self.documents.get(uri).filter(|_| METHODS.contains(&method)) else {
            return Ok(METHODS.contains(&method).then_some(Value::Null));
        };
        if method == "codeAction" {
            self.check(uri);
            return Ok(Some(findings::fixes(uri, &self.documents[uri], &params["range"])));
        }
        let path = document.path.clone();
        let word = document.word_at(Position::of(&params["position"]));
        if method != "completion" && !word.name.contains('/') {
            return Ok(Some(Value::Null));
        }
        let (root, depth) = OpenPackage::place_of(&path);
        // A file that is in no package may lie in the home folder.
        let extent = if depth == 0 { &path } else { &root };
        Ok(Some(match method {
            "completion" => names::completions(self.package(&path)?, &word),
            "hover" => names::description(self.package(&path)?, &word, &root),
            "definition" => {
                let origin = self.package(&path)?.origin(&word.name).cloned();
                origin.map_or(Value::Null, |origin| {
                    uses::definition(&origin, &word.name, &self.documents)
                })
            }
            "references" => uses::references(extent, &word.name, &self.documents)?,
            "prepareRename" => word.range,
            _ => {
                let names = [&word.name, params["newName"].as_str().unwrap_or_default()];
                let (edits, warning) = uses::renaming(extent, names, &self.documents)?;
                self.warning = warning;
                edits
            }
        }))
    }
}
