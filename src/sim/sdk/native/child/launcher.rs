//! The program of a plugin's process: `launcher LIBRARY LOCK`. All its work is in the library, since plugins link to that.

#![no_main]

mod loader;

use std::fs::File;

/// Rust's own `main` would catch a plugin's C++ exception, and so hide what that says.
#[unsafe(no_mangle)]
extern "C" fn main() -> i32 {
    let Err(error) = serve();
    eprintln!("{error}");
    1
}

fn serve() -> Result<std::convert::Infallible, Box<dyn std::error::Error>> {
    let [_, library, lock] =
        <[_; 3]>::try_from(Vec::from_iter(std::env::args())).map_err(|_| "objanim starts this")?;
    // objanim holds the lock for as long as it lives, so even a plugin that hangs does not outlive it.
    let lock_file = File::open(&lock)?;
    std::thread::spawn(move || {
        if lock_file.lock_shared().is_ok() {
            _ = std::path::Path::new(&lock).parent().map(std::fs::remove_dir_all);
            std::process::exit(0);
        }
    });
    let address = loader::LoadedLibrary::open(&library)?.address_of(b"objanim_serve");
    // SAFETY: that is its type in `library.rs`, and a null pointer is `None`.
    let serve = unsafe { std::mem::transmute::<usize, Option<extern "C" fn()>>(address) };
    serve.ok_or("the library is not objanim's")?();
    // objanim has gone, and the other thread is about to tidy up.
    loop {
        std::thread::park();
    }
}
