//! `loopc lsp`: a language server on standard input and output.
//!
//! The checker runs after each burst of changes, and answers come from its index. Whatever needs the optimizer waits its
//! turn on a second thread, so that typing never does.

mod document;
#[cfg(test)]
mod tests;
mod text;

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, RequestId, Response};
use serde_json::{Value, json};

use crate::config::options::Options;
use crate::driver::pipeline;
use document::Document;
use text::Text;

/// The protocol's number for changes that send the whole text.
const WHOLE_TEXTS: u8 = 1;

/// A request that needs the optimizer.
struct Job {
    id: RequestId,
    is_outdated: Arc<AtomicBool>,
    answer: Box<dyn FnOnce(&Options) -> Value + Send>,
}

#[derive(Default)]
struct Open {
    /// A text that is still to be checked.
    pending: Option<String>,
    version: Value,
    document: Option<Document>,
    is_outdated: Arc<AtomicBool>,
}

struct Server<'a> {
    connection: &'a Connection,
    open: BTreeMap<String, Open>,
    /// `None` once the client has asked for the end.
    jobs: Option<mpsc::Sender<Job>>,
}

/// Gives whether the client asked for the end before it left.
pub fn run(options: &Options) -> Result<bool, String> {
    let (connection, threads) = Connection::stdio();
    let is_orderly = serve(&connection, options)?;
    drop(connection);
    threads.join().map_err(|error| format!("cannot talk to the editor: {error}"))?;
    Ok(is_orderly)
}

fn serve(connection: &Connection, options: &Options) -> Result<bool, String> {
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": WHOLE_TEXTS, "save": true },
        "hoverProvider": true,
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "inlayHintProvider": true,
    });
    let about = json!({ "name": "loopc", "version": env!("CARGO_PKG_VERSION") });
    let greeted = connection.initialize_start().and_then(|(id, _)| {
        connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": about }))
    });
    greeted.map_err(|error| format!("the editor did not begin as the protocol asks: {error}"))?;
    let (jobs, queue) = mpsc::channel::<Job>();
    Ok(thread::scope(|scope| {
        scope.spawn(|| {
            pipeline::with_large_stack(|| {
                for Job { id, is_outdated, answer } in queue {
                    let response = match is_outdated.load(Ordering::Relaxed) {
                        true => Response::new_err(id, ErrorCode::ContentModified as i32, "the text has changed".into()),
                        false => guarded(id, |id| Some(Response::new_ok(id, answer(options)))).expect("it answers"),
                    };
                    _ = connection.sender.send(response.into());
                }
            })
        });
        Server { connection, open: BTreeMap::new(), jobs: Some(jobs) }.listen()
    }))
}

/// A fault in loopc costs the editor one answer, and not its server.
fn guarded(id: RequestId, answer: impl FnOnce(RequestId) -> Option<Response>) -> Option<Response> {
    panic::catch_unwind(AssertUnwindSafe(|| answer(id.clone()))).unwrap_or_else(|_| {
        Some(Response::new_err(id, ErrorCode::InternalError as i32, "an internal error in loopc".into()))
    })
}

impl Server<'_> {
    fn listen(mut self) -> bool {
        loop {
            let message = self.connection.receiver.try_recv().or_else(|_| {
                self.check_pending();
                self.connection.receiver.recv()
            });
            match message {
                Ok(Message::Request(Request { id, method, params })) => {
                    self.check_pending();
                    guarded(id, |id| self.answer(id, &method, &params)).into_iter().for_each(|it| self.send(it));
                }
                Ok(Message::Notification(Notification { method, params })) if method != "exit" => {
                    self.note(&method, &params)
                }
                Ok(Message::Response(_)) => {}
                _ => return self.jobs.is_none(),
            }
        }
    }

    /// An editor that has gone is noticed on the next read.
    fn send(&self, message: impl Into<Message>) {
        _ = self.connection.sender.send(message.into());
    }

    fn publish(&self, uri: &str, version: &Value, diagnostics: Value) {
        let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
        version.as_i64().into_iter().for_each(|version| params["version"] = version.into());
        self.send(Notification::new("textDocument/publishDiagnostics".into(), params));
    }

    fn note(&mut self, method: &str, params: &Value) {
        let about = &params["textDocument"];
        let Some(uri) = about["uri"].as_str() else { return };
        match method {
            "textDocument/didOpen" => {
                let (pending, version) = (about["text"].as_str().map(String::from), about["version"].clone());
                self.open.insert(uri.into(), Open { pending, version, ..Open::default() });
            }
            "textDocument/didChange" if let Some(open) = self.open.get_mut(uri) => {
                open.version = about["version"].clone();
                params["contentChanges"].as_array().into_iter().flatten().for_each(|change| open.change(change));
            }
            // The others may use the file.
            "textDocument/didSave" => {
                self.open
                    .iter_mut()
                    .filter(|(other, _)| *other != uri)
                    .for_each(|(_, open)| open.pending = Some(open.text()));
            }
            "textDocument/didClose" if self.open.remove(uri).is_some() => self.publish(uri, &Value::Null, json!([])),
            _ => {}
        }
    }

    fn check_pending(&mut self) {
        let mut checked = Vec::new();
        for (uri, open) in &mut self.open {
            let Some(text) = open.pending.take() else { continue };
            std::mem::take(&mut open.is_outdated).store(true, Ordering::Relaxed);
            let earlier = open.document.take();
            open.document = panic::catch_unwind(AssertUnwindSafe(|| Document::new(uri, text, earlier.as_ref()))).ok();
            let diagnostics = open.document.as_ref().map_or(json!([]), |document| document.now.diagnostics());
            checked.push((uri.clone(), open.version.clone(), diagnostics));
        }
        checked.into_iter().for_each(|(uri, version, diagnostics)| self.publish(&uri, &version, diagnostics));
    }

    /// `None` where the second thread will answer.
    fn answer(&mut self, id: RequestId, method: &str, params: &Value) -> Option<Response> {
        let refuse = |id, code: ErrorCode, why: &str| Some(Response::new_err(id, code as i32, why.into()));
        let Some(jobs) = &self.jobs else {
            return refuse(id, ErrorCode::InvalidRequest, "the server is shutting down");
        };
        let open = params["textDocument"]["uri"].as_str().and_then(|uri| self.open.get(uri));
        let document = open.and_then(|open| open.document.clone());
        let offset = |position: &Value| document.as_ref()?.now.text.offset(position);
        let (at, range) = (offset(&params["position"]), ["start", "end"].map(|end| offset(&params["range"][end])));
        let later = |id, answer| {
            let is_outdated = open.map(|open| open.is_outdated.clone()).unwrap_or_default();
            jobs.send(Job { id, is_outdated, answer })
                .err()
                .and_then(|lost| refuse(lost.0.id, ErrorCode::InternalError, "no optimizer"))
        };
        let result = match (method.strip_prefix("textDocument/").unwrap_or(method), document, at) {
            ("shutdown", ..) => {
                self.jobs = None;
                None
            }
            ("hover", Some(document), Some(at)) => match document.loop_at(at) {
                Some(keyword) => {
                    return later(id, Box::new(move |options| document.hover_on_loop(keyword, options).into()));
                }
                None => document.hover(at),
            },
            ("definition", Some(document), Some(at)) => document.definition(at),
            ("formatting", Some(document), _) => document.formatting(),
            ("inlayHint", Some(document), _) => {
                let range = [range[0].unwrap_or(0), range[1].unwrap_or(usize::MAX)];
                return later(id, Box::new(move |options| document.hints(range, options)));
            }
            ("hover" | "definition" | "formatting" | "inlayHint", ..) => None,
            _ => return refuse(id, ErrorCode::MethodNotFound, &format!("loopc does not answer `{method}`")),
        };
        Some(Response::new_ok(id, result))
    }
}

impl Open {
    fn text(&mut self) -> String {
        self.pending.take().or_else(|| Some(self.document.as_ref()?.now.text.string.clone())).unwrap_or_default()
    }

    /// Some clients send a part of the text, whatever the server has asked for.
    fn change(&mut self, change: &Value) {
        let Some(new) = change["text"].as_str() else { return };
        if change["range"].is_null() {
            return self.pending = Some(new.into());
        }
        let mut text = Text::new(self.text());
        if let [Some(start), Some(end)] = ["start", "end"].map(|end| text.offset(&change["range"][end])) {
            text.string.replace_range(start..end.max(start), new);
        }
        self.pending = Some(text.string);
    }
}
