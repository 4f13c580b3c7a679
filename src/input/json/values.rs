//! The values at the top of a JSON file, one after another or in an array, without holding more than one.

use std::{io::Read, mem};

use serde_json::value::RawValue;

use crate::{
    input::{
        MAX_RECORD_BYTES,
        error::{Cause, Error},
    },
    puzzle::text::{self, message},
};

const READ_BYTES: usize = 1 << 16;

/// An object or a string.
pub struct TopValue {
    pub line: usize,
    /// Its text. A malformed line is kept as it is.
    pub text: String,
    pub fault: Option<Cause>,
    /// Whether the file has nothing else.
    pub is_alone: bool,
}

pub struct TopValues<R> {
    /// Until it ends.
    source: Option<R>,
    buffer: Vec<u8>,
    /// How much of the buffer has been read, and the line that this is.
    at: usize,
    line: usize,
    open_arrays: isize,
    is_first: bool,
}

impl<R: Read> TopValues<R> {
    pub fn new(source: R) -> Self {
        Self { source: Some(source), buffer: Vec::new(), at: 0, line: 1, open_arrays: 0, is_first: true }
    }

    fn rest(&self) -> &[u8] {
        &self.buffer[self.at..]
    }

    fn advance(&mut self, bytes: usize) {
        self.line += self.rest()[..bytes].iter().filter(|&&byte| byte == b'\n').count();
        self.at += bytes;
    }

    /// Doubles what is at hand. Returns whether the text had not yet ended.
    fn read_more(&mut self) -> Result<bool, Error> {
        let Some(source) = &mut self.source else { return Ok(false) };
        self.buffer.drain(..mem::take(&mut self.at));
        if self.buffer.len() > MAX_RECORD_BYTES {
            return Err(Cause::TooLong.at(self.line));
        }
        let wanted = self.buffer.len().min(MAX_RECORD_BYTES - self.buffer.len()).max(READ_BYTES);
        if source.take(wanted as u64).read_to_end(&mut self.buffer)? == 0 {
            self.source = None;
        }
        Ok(true)
    }

    /// Goes to the next value, or to the end.
    fn skip_between(&mut self) -> Result<(), Error> {
        let skipped = loop {
            let skipped = message::preamble(self.rest());
            if skipped + READ_BYTES / 2 < self.rest().len() || !self.read_more()? {
                break skipped;
            }
        };
        let count = |sign| self.rest()[..skipped].iter().filter(|&&byte| byte == sign).count() as isize;
        self.open_arrays += count(b'[') - count(b']');
        self.advance(skipped);
        Ok(())
    }

    pub fn next(&mut self) -> Result<Option<TopValue>, Error> {
        self.skip_between()?;
        let line = self.line;
        let may_be_alone = mem::take(&mut self.is_first) && self.open_arrays == 0;
        let error = loop {
            let rest = self.rest();
            match rest.first() {
                None if self.open_arrays > 0 => return Err(text::Cause::Unclosed.at(1).into()),
                None => return Ok(None),
                Some(b'{') => {}
                Some(b'"') if self.open_arrays > 0 => {}
                Some(_) => break Cause::NoObject.at(line),
            }
            match serde_json::Deserializer::from_slice(rest).into_iter::<&RawValue>().next().expect("there is text") {
                Ok(value) => {
                    let text = value.get().to_owned();
                    self.advance(text.len());
                    if may_be_alone {
                        self.skip_between()?;
                    }
                    return Ok(Some(TopValue {
                        line,
                        text,
                        fault: None,
                        is_alone: may_be_alone && self.rest().is_empty(),
                    }));
                }
                Err(error) if error.is_eof() && self.source.is_some() => _ = self.read_more()?,
                Err(error) => break message::malformed(&error, line).into(),
            }
        };
        // Where each object has a line, a bad one spoils no other.
        let rest = self.rest();
        let bad = rest.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let next = rest[bad.len()..].trim_ascii_start().first();
        if self.open_arrays > 0 || next.map_or(self.source.is_some(), |&next| next != b'{') {
            return Err(error);
        }
        let text = String::from_utf8_lossy(bad).trim_end().to_owned();
        self.advance(bad.len());
        Ok(Some(TopValue { line, text, fault: Some(error.cause), is_alone: false }))
    }
}
