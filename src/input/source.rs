//! Text that can be read more than once: from a file, from a pipe or from a string.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Cursor, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::error::{Cause, Error, FileError};

/// What is kept in memory of a pipe: room for a million 4x4 boards.
const MAX_HELD_BYTES: usize = 64 << 20;
/// How much of a file is looked at for signs of a wrong encoding.
const ENCODING_HEAD_BYTES: u64 = 1 << 16;

const UNPACK: &str = "unpack it first";
const SAVE_TABLE: &str = "save it as CSV, as with pandas' to_csv";
/// The files that people bring in place of text: their first bytes, what they are, and what to do.
const OTHER_FORMATS: [(&[u8], &str, &str); 12] = [
    (b"\x1F\x8B", "a gzip file", "unpack it with gunzip, or pipe it in with gzip -dc"),
    (b"\x28\xB5\x2F\xFD", "a zstd file", UNPACK),
    (b"\xFD7zXZ\0", "an xz file", UNPACK),
    (b"BZh91AY", "a bzip2 file", UNPACK),
    (b"PK\x03\x04", "a workbook or another ZIP archive", "save the sheet or the array as CSV, or unpack the archive"),
    (b"\xD0\xCF\x11\xE0", "a workbook", "save the sheet as CSV"),
    (b"PAR1", "a Parquet file", SAVE_TABLE),
    (b"ARROW1", "an Arrow or Feather file", SAVE_TABLE),
    (b"\x89HDF", "an HDF5 file", SAVE_TABLE),
    (b"SQLite format 3\0", "an SQLite database", "export the table as CSV"),
    (b"\x93NUMPY", "a NumPy array", "save it as CSV with a board in each row, as with numpy.savetxt"),
    (b"\x89PNG", "a picture", "type the board, like 1 2 3/4 5 6/7 8 0"),
];

#[derive(Clone)]
pub struct Source {
    /// The name for messages.
    path: Option<PathBuf>,
    /// The contents, unless they can be read from the path again.
    held: Option<Arc<[u8]>>,
    encoding: Option<&'static Encoding>,
}

impl From<&str> for Source {
    fn from(text: &str) -> Self {
        Self { path: None, held: Some(text.as_bytes().into()), encoding: None }
    }
}

impl Source {
    /// A file or a named pipe. The encoding is that of one with no byte-order mark, and is UTF-8 by default.
    pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        let held = if fs::metadata(path)?.is_file() { None } else { Some(hold(File::open(path)?)?.into()) };
        Ok(Self { path: Some(path.to_owned()), held, encoding })
    }

    /// Reads a pipe to its end.
    #[cfg(any(test, feature = "cli"))]
    pub fn of_pipe(pipe: impl Read, encoding: Option<&'static Encoding>) -> io::Result<Self> {
        Ok(Self { path: None, held: Some(hold(pipe)?.into()), encoding })
    }

    #[cfg(any(test, feature = "cli"))]
    pub fn has_named_encoding(&self) -> bool {
        self.encoding.is_some()
    }

    fn bytes(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(match (&self.held, &self.path) {
            (Some(bytes), _) => Box::new(Cursor::new(bytes.clone())),
            (None, path) => Box::new(File::open(path.as_ref().expect("a source that is not held has a path"))?),
        })
    }

    /// The text from its beginning, in UTF-8. What cannot be decoded becomes U+FFFD.
    pub(super) fn text(&self) -> io::Result<impl BufRead + Send + use<>> {
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(self.encoding.unwrap_or(UTF_8))).bom_override(true);
        Ok(BufReader::new(decoder.build(self.bytes()?)))
    }

    /// The beginning of the text, up to so many bytes.
    pub(super) fn head(&self, bytes: u64) -> io::Result<String> {
        let mut head = Vec::new();
        self.text()?.take(bytes).read_to_end(&mut head)?;
        Ok(head.utf8_chunks().next().map(|chunk| chunk.valid().to_owned()).unwrap_or_default())
    }

    /// The whole text, which may be no longer than a pipe's.
    pub fn whole_text(&self) -> Result<String, FileError> {
        let read = || {
            self.check_is_text()?;
            Ok(String::from_utf8(hold(self.text()?)?).expect("the decoder gives UTF-8"))
        };
        read().map_err(|error| self.explain(error))
    }

    pub(super) fn check_is_text(&self) -> Result<(), Error> {
        let mut start = Vec::new();
        self.bytes()?.take(16).read_to_end(&mut start)?;
        match OTHER_FORMATS.into_iter().find(|(signature, ..)| start.starts_with(signature)) {
            Some((_, kind, advice)) => Err(Cause::NotText { kind, advice }.into()),
            None => Ok(()),
        }
    }

    /// Says which file an error is in, and whether its encoding may be the cause.
    pub fn explain(&self, error: Error) -> FileError {
        let head = self.head(ENCODING_HEAD_BYTES).unwrap_or_default();
        let is_garbled = match error.cause {
            Cause::NotText { .. } => false,
            #[cfg(any(test, feature = "cli"))]
            Cause::Garbled(_) => true,
            _ => Self::is_garbled(&head),
        };
        FileError { path: self.path.clone(), error: error.into(), advice: is_garbled.then(|| self.advice(&head)) }
    }

    /// What to say where some text [is garbled](Self::is_garbled).
    fn advice(&self, head: &str) -> String {
        let name = self.encoding.unwrap_or(UTF_8).name();
        let example = if head.contains('\0') { "utf-16le" } else { "windows-1252" };
        format!("This is not {name} text; if it is text, give its encoding, as in --encoding {example}")
    }

    /// Whether a text shows that it was decoded by the wrong encoding.
    pub fn is_garbled(text: &str) -> bool {
        text.contains('\0') || (!text.is_ascii() && text.contains(char::REPLACEMENT_CHARACTER))
    }
}

fn hold(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_HELD_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    let too_large = || format!("it is larger than {} MiB, which only a --file of boards may be", MAX_HELD_BYTES >> 20);
    if bytes.len() <= MAX_HELD_BYTES { Ok(bytes) } else { Err(io::Error::other(too_large())) }
}
