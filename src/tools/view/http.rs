//! Serves the page to whoever has its token, and to nobody else.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use tungstenite::WebSocket;
use tungstenite::protocol::{Role, WebSocketConfig};

use super::{SharedSession, client};
use crate::drawing::Texture;

const MOST_CONNECTIONS: usize = 128;
const LONGEST_HEAD: usize = 32 << 10;

macro_rules! files {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "style.css",
    "camera.js",
    "console.js",
    "datarefs.js",
    "displays.js",
    "dom.js",
    "geometry.js",
    "inspector.js",
    "link.js",
    "main.js",
    "memory.js",
    "navigation.js",
    "objects.js",
    "operate.js",
    "panels.js",
    "picking.js",
    "pointer.js",
    "row.js",
    "shaders.js",
    "stage.js",
    "systems.js",
    "textures.js",
    "toolbar.js",
    "trace.js",
    "vector.js"
];

const HEADERS: &str = "Cache-Control: no-store\r\nConnection: close\r\nReferrer-Policy: no-referrer\r\n\
    X-Content-Type-Options: nosniff\r\nCross-Origin-Resource-Policy: same-origin\r\n\
    Content-Security-Policy: default-src 'self'; img-src data:; frame-ancestors 'none'\r\n";

struct Admission {
    token: String,
    port: u16,
    session: SharedSession,
}

/// Answers on a thread of its own from now on. Returns the page's address.
pub(super) fn serve(listener: TcpListener, session: SharedSession) -> io::Result<String> {
    let mut random = [0; 16];
    getrandom::fill(&mut random).map_err(|error| io::Error::other(error.to_string()))?;
    let gate = Arc::new(Admission {
        token: format!("{:032x}", u128::from_le_bytes(random)),
        port: listener.local_addr()?.port(),
        session,
    });
    let url = format!("http://127.0.0.1:{}/{}/", gate.port, gate.token);
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // Each connection holds the gate, so its count is theirs.
            if Arc::strong_count(&gate) > MOST_CONNECTIONS {
                continue;
            }
            let gate = Arc::clone(&gate);
            std::thread::spawn(move || _ = gate.answer(stream));
        }
    });
    Ok(url)
}

fn respond(mut stream: TcpStream, status: &str, kind: &str, body: &[u8]) -> io::Result<()> {
    let head = format!(
        "HTTP/1.1 {status}\r\n{HEADERS}Content-Type: {kind}\r\nContent-Length: {}\r\n\r\n",
        body.len()
    );
    stream.write_all(head.as_bytes()).and_then(|()| stream.write_all(body))
}

fn read_head(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    stream.set_read_timeout(Some(Duration::from_secs(10)))?;
    let mut head = Vec::new();
    let mut chunk = [0; 2048];
    while memchr::memmem::find(&head, b"\r\n\r\n").is_none() {
        match stream.read(&mut chunk)? {
            count @ 1.. if head.len() < LONGEST_HEAD => head.extend(&chunk[..count]),
            _ => return Err(io::ErrorKind::InvalidData.into()),
        }
    }
    stream.set_read_timeout(None).map(|()| head)
}

impl Admission {
    /// What follows the token, if a request may have it. Another host's name means that a foreign
    /// site has pointed that name here, and another origin that its script is asking.
    fn admit<'a>(&self, path: &'a str, host: &str, origin: Option<&str>) -> Option<&'a str> {
        let (token, rest) = path.strip_prefix('/')?.split_once('/')?;
        // It takes as long wherever a wrong token differs.
        let difference = token.bytes().zip(self.token.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        let is_local =
            ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let is_own =
            origin.map_or(rest != "socket", |origin| origin.strip_prefix("http://") == Some(host));
        (difference == 0 && token.len() == self.token.len() && is_local && is_own).then_some(rest)
    }

    fn answer(&self, mut stream: TcpStream) -> Result<(), Box<dyn std::error::Error>> {
        const TEXT: &str = "text/plain; charset=utf-8";
        let head = read_head(&mut stream)?;
        let mut headers = [httparse::EMPTY_HEADER; 100];
        let mut request = httparse::Request::new(&mut headers);
        request.parse(&head)?;
        let header = |name: &str| {
            let found =
                request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
            found.map(|header| str::from_utf8(header.value).unwrap_or_default())
        };
        let path = request.path.unwrap_or_default().split('?').next().unwrap_or_default();
        let name = header("Host").and_then(|host| self.admit(path, host, header("Origin")));
        let (Some("GET"), Some(name)) = (request.method, name) else {
            let advice = b"Open the address that `objanim view` printed.";
            return Ok(respond(stream, "403 Forbidden", TEXT, advice)?);
        };
        if let ("socket", Some(key)) = (name, header("Sec-WebSocket-Key")) {
            let accept = tungstenite::handshake::derive_accept_key(key.as_bytes());
            write!(
                stream,
                "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: {accept}\r\n\r\n"
            )?;
            stream.set_nodelay(true)?;
            let config = WebSocketConfig::default().max_message_size(Some(4 << 20));
            let socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
            return client::converse(socket, &self.session);
        }
        // A texture is asked for by its number, so no path from a request ever reaches the disk.
        let (route, number) = name.split_once('/').unwrap_or_default();
        let encode = if route == "compressed" { Texture::compressed } else { Texture::portable };
        let texture = match (route, number.parse::<usize>()) {
            ("texture" | "compressed", Ok(number)) => {
                self.session.lock().loaded.drawing.textures.get(number).cloned()
            }
            _ => None,
        };
        let name = if name.is_empty() { "index.html" } else { name };
        let file = FILES.iter().find(|(known, _)| *known == name);
        Ok(match (file, texture.as_ref().map(encode)) {
            (Some((name, text)), _) => {
                let kind = name.rsplit('.').next().unwrap_or_default().replace("js", "javascript");
                respond(stream, "200 OK", &format!("text/{kind}; charset=utf-8"), text.as_bytes())
            }
            (_, Some(Ok((bytes, kind)))) => respond(stream, "200 OK", kind, &bytes),
            (_, Some(Err(error))) => {
                respond(stream, "422 Unprocessable Content", TEXT, error.message().as_bytes())
            }
            (None, None) => respond(stream, "404 Not Found", TEXT, b"There is no such file."),
        }?)
    }
}
