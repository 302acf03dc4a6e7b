//! The SDK as a compiled plugin links to it. It knows nothing of what the functions mean. It passes their arguments to
//! objanim, which reads and writes the plugin's memory through it.
//!
//! Every address comes from the plugin, and is trusted as X-Plane would trust it. A bad one crashes only this process.

#![allow(non_snake_case, reason = "the names are the SDK's")]

mod loader;
mod wire;

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Write};
use std::mem::transmute;
use std::sync::Once;

use loader::LoadedLibrary;
use wire::{Prototype, WireMessage};

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

thread_local! {
    /// Only the main thread has them, as only that may call the SDK.
    static PIPES: RefCell<Option<(BufReader<File>, BufWriter<File>)>> = const { RefCell::new(None) };
    static PLUGIN: Cell<Option<LoadedLibrary>> = const { Cell::new(None) };
}

unsafe extern "C" {
    #[cfg_attr(windows, link_name = "_dup2")]
    safe fn dup2(from: i32, to: i32) -> i32;
    #[cfg(unix)]
    safe static stdout: usize;
    #[cfg(unix)]
    fn setlinebuf(stream: usize);
}

/// A value as it is passed in a register.
trait Bits {
    fn bits(self) -> u64;
    fn of(bits: u64) -> Self;
}

impl Bits for u64 {
    fn bits(self) -> u64 {
        self
    }

    fn of(bits: u64) -> Self {
        bits
    }
}

impl Bits for f32 {
    fn bits(self) -> u64 {
        self.to_bits().into()
    }

    fn of(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }
}

impl Bits for f64 {
    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn of(bits: u64) -> Self {
        Self::from_bits(bits)
    }
}

fn take_pipes() -> io::Result<(BufReader<File>, BufWriter<File>)> {
    #[cfg(unix)]
    let [input, output] = {
        use std::os::fd::AsFd;
        [io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?]
    };
    #[cfg(windows)]
    let [input, output] = {
        use std::os::windows::io::AsHandle;
        [
            io::stdin().as_handle().try_clone_to_owned()?,
            io::stdout().as_handle().try_clone_to_owned()?,
        ]
    };
    // What the plugin prints or reads must not come between the messages.
    dup2(2, 1);
    dup2(2, 0);
    // SAFETY: it is C's own stream. Lines that wait in it would be lost when the process is ended.
    #[cfg(unix)]
    unsafe {
        setlinebuf(stdout);
    }
    Ok((BufReader::new(input.into()), BufWriter::new(output.into())))
}

#[unsafe(no_mangle)]
extern "C" fn objanim_serve() {
    PIPES.set(take_pipes().ok());
    _ = obey();
}

fn send(parts: &[&[u8]]) -> io::Result<()> {
    PIPES.with_borrow_mut(|pipes| {
        let (_, output) = pipes.as_mut().ok_or(io::ErrorKind::NotConnected)?;
        wire::send(output, parts).and_then(|()| output.flush())
    })
}

fn receive() -> io::Result<WireMessage> {
    PIPES.with_borrow_mut(|pipes| {
        wire::receive(&mut pipes.as_mut().ok_or(io::ErrorKind::NotConnected)?.0)
    })
}

fn text_at<'a>(address: u64) -> &'a [u8] {
    // SAFETY: see the head of this file.
    unsafe { CStr::from_ptr(address as *const c_char).to_bytes() }
}

/// On another thread every function gives 0, but many plugins write to the log from there.
fn forward(name: &str, words: &[u64]) -> u64 {
    let result = send(&[b"sdk", name.as_bytes(), &wire::to_bytes(words)]).and_then(|()| obey());
    if result.is_err() && name == "XPLMDebugString" {
        _ = io::stderr().write_all(text_at(words[0]));
    } else if result.is_err() {
        static TOLD: Once = Once::new();
        TOLD.call_once(|| _ = writeln!(io::stderr(), "{}{name}", wire::OTHER_THREAD));
    }
    result.unwrap_or(0)
}

/// Does as objanim says, until that gives the result of a function of the SDK.
fn obey() -> io::Result<u64> {
    loop {
        let mut message = receive()?;
        let [order, parts @ ..] = &mut message[..] else { continue };
        let word = |place: usize| wire::to_words(&parts[0])[place];
        match &order[..] {
            b"return" => return Ok(word(0)),
            b"load" => {
                let loaded = LoadedLibrary::open(&String::from_utf8_lossy(&parts[0]));
                PLUGIN.set(loaded.clone().ok());
                send(&[b"done", loaded.err().unwrap_or_default().as_bytes()])?;
            }
            b"find" => {
                let own = LoadedLibrary::open(&std::env::args().nth(1).unwrap_or_default());
                send(&[b"done", &own.map_or(0, |own| own.address_of(&parts[0])).to_le_bytes()])?;
            }
            b"text" => send(&[b"done", text_at(word(0))])?,
            b"read" => {
                // SAFETY: see the head of this file. The copy makes a bad address a crash rather than a failed write.
                let bytes =
                    unsafe { std::slice::from_raw_parts(word(0) as *const u8, word(1) as usize) }
                        .to_vec();
                send(&[b"done", &bytes])?;
            }
            // SAFETY: see the head of this file.
            b"write" => unsafe {
                (word(0) as *mut u8).copy_from(parts[1].as_ptr(), parts[1].len())
            },
            b"keep" => send(&[b"done", &parts[0].clone().leak().as_ptr().addr().to_le_bytes()])?,
            _ => {
                for [words, symbol, buffer] in parts.as_chunks_mut().0 {
                    match call(&wire::to_words(words), symbol, buffer) {
                        Some(result) => send(&[b"done", &result.to_le_bytes(), buffer])?,
                        None => send(&[b"absent"])?,
                    }
                }
            }
        }
    }
}

fn call(words: &[u64], symbol: &[u8], buffer: &mut [u8]) -> Option<u64> {
    let &[address, prototype, offsets, ref arguments @ ..] = words else { return None };
    let address = if address == 0 { PLUGIN.get()?.address_of(symbol) } else { address as usize };
    if address == 0 {
        return None;
    }
    let start = buffer.as_mut_ptr() as u64;
    let [a, b, c, d] = std::array::from_fn(|place| {
        arguments.get(place).unwrap_or(&0) + (offsets >> place & 1) * start
    });
    let is = |wanted: Prototype| prototype == wanted as u64;
    // SAFETY: the plugin gave this address for a callback of this prototype. In C, words that it does not take are
    // ignored, and a result that it does not give is only a register's contents.
    unsafe {
        Some(if is(Prototype::Words) {
            transmute::<usize, extern "C" fn(u64, u64, u64, u64) -> u64>(address)(a, b, c, d)
        } else if is(Prototype::GetFloat) {
            transmute::<usize, extern "C" fn(u64) -> f32>(address)(a).bits()
        } else if is(Prototype::GetDouble) {
            transmute::<usize, extern "C" fn(u64) -> f64>(address)(a).bits()
        } else if is(Prototype::SetFloat) {
            transmute::<usize, extern "C" fn(u64, f32) -> u64>(address)(a, Bits::of(b))
        } else if is(Prototype::SetDouble) {
            transmute::<usize, extern "C" fn(u64, f64) -> u64>(address)(a, Bits::of(b))
        } else if is(Prototype::FlightLoop) {
            let flight_loop = transmute::<usize, extern "C" fn(f32, f32, u64, u64) -> f32>(address);
            flight_loop(Bits::of(a), Bits::of(b), c, d).bits()
        } else {
            return None;
        })
    }
}
