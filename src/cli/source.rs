//! Text that can be read more than once: from a file, from standard input or from the arguments.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Cursor, IsTerminal, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use same_file::Handle;

/// What is kept in memory of a pipe: room for a million 4x4 boards.
const MAX_HELD_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Source {
    /// With `-` for standard input. Arguments have none.
    path: Option<PathBuf>,
    /// The contents, unless they can be read from the path again.
    bytes: Option<Bytes>,
    pub encoding: Option<&'static Encoding>,
}

impl From<String> for Source {
    fn from(text: String) -> Self {
        Self { path: None, bytes: Some(text.into()), encoding: None }
    }
}

impl Source {
    /// A file, or standard input for `-`.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Self> {
        let bytes = || match path == "-" {
            true => {
                if io::stdin().is_terminal() {
                    eprintln!("Type the input, then Ctrl-D:");
                }
                hold(io::stdin()).map(Some)
            }
            false if fs::metadata(path)?.is_file() => Ok(None),
            false => hold(File::open(path)?).map(Some),
        };
        let bytes = bytes().with_context(|| cannot_read(path))?;
        Ok(Self { path: Some(path.to_owned()), bytes: bytes.map(Bytes::from), encoding })
    }

    /// The text from its beginning, in UTF-8. What cannot be decoded becomes U+FFFD.
    pub fn text(&self) -> Result<impl BufRead + Send + use<>> {
        let path = self.path.as_deref().unwrap_or(Path::new(""));
        let bytes: Box<dyn Read + Send> = match &self.bytes {
            Some(bytes) => Box::new(Cursor::new(bytes.clone())),
            None => Box::new(File::open(path).with_context(|| cannot_read(path))?),
        };
        let encoding = self.encoding.unwrap_or(UTF_8);
        Ok(BufReader::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).build(bytes)))
    }

    /// Says which file an error is in, and whether its encoding may be the cause.
    pub fn explain(&self, error: impl Into<anyhow::Error>) -> anyhow::Error {
        let mut head = Vec::new();
        let is_read = self.text().is_ok_and(|text| text.take(1 << 16).read_until(0, &mut head).is_ok());
        let mut error = error.into();
        if is_read && head.utf8_chunks().any(|chunk| is_garbled(chunk.valid())) {
            error = anyhow::anyhow!("{error:#}. {}", self.advice());
        }
        match self.path.as_ref().filter(|&path| path != "-") {
            Some(path) => error.context(path.display().to_string()),
            None => error,
        }
    }

    /// What to say where some text [`is_garbled`].
    pub fn advice(&self) -> String {
        let name = self.encoding.unwrap_or(UTF_8).name();
        format!("This is not {name} text; if it is text, give its encoding, as in --encoding windows-1252")
    }

    /// Whether this is read from the file at a path, under any name.
    pub fn is_at(&self, other: &Path) -> bool {
        let own = self.path.as_ref().and_then(|path| match &self.bytes {
            _ if path == "-" => Handle::stdin().ok(),
            None => Handle::from_path(path).ok(),
            Some(_) => None,
        });
        other.is_file() && own.is_some() && own == Handle::from_path(other).ok()
    }
}

/// Whether a text shows that it was decoded by the wrong encoding.
pub fn is_garbled(text: &str) -> bool {
    text.contains('\0') || (!text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER))
}

/// The whole text of a file, or of standard input for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let text = hold(Source::open(path, None)?.text()?).with_context(|| cannot_read(path))?;
    Ok(String::from_utf8(text)?)
}

fn hold(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_HELD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() <= MAX_HELD_BYTES,
        "it is larger than {} MiB, which only a --file of boards may be",
        MAX_HELD_BYTES >> 20
    );
    Ok(bytes)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", if path == "-" { Path::new("standard input") } else { path }.display())
}
