//! The record of how an output is made, which is kept beside it as JSON. `docs/files.md` has the format.

use std::{
    io::{self, BufRead, BufReader, Read},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use xxhash_rust::xxh3::Xxh3;

use super::{manifest_1, settings::Settings};

const FORMAT: u32 = 2;
/// The length of the shortest beginning of an output that has a checksum. Each of the others is twice the last.
const FIRST_CHECKSUM_BYTES: u64 = 64;

/// Where an unfinished run puts its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Writes {
    #[default]
    Output,
    /// In the partial file, which is to replace an older output.
    Replacement,
    /// In the partial file, which is a copy of the output with some rows answered again.
    Retries,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub settings: Settings,
    /// The least that any row has had which ran out of time, unless it is not known.
    time_limit_seconds: Option<f64>,
    #[serde(default)]
    pub writes: Writes,
    /// Of a finished output: the lengths of some of its beginnings and of the whole, each with its XXH3.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    checksums: Vec<(u64, String)>,
}

impl Manifest {
    pub fn new(settings: Settings, time_limit: Option<Duration>) -> Self {
        let time_limit_seconds = time_limit.map(|limit| limit.as_secs_f64());
        Self { format: FORMAT, settings, time_limit_seconds, writes: Writes::Output, checksums: Vec::new() }
    }

    pub fn parse(text: &[u8]) -> Result<Self, String> {
        let value: Value = serde_json::from_slice(text).map_err(|error| error.to_string())?;
        match value.get("format") {
            None => {
                manifest_1::settings(&value).map(|settings| Self::new(settings, None)).ok_or("it has no format".into())
            }
            Some(format) if *format == FORMAT => serde_json::from_value(value).map_err(|error| error.to_string()),
            Some(_) => Err("a later release of slided wrote it".to_owned()),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::json!(self).to_string() + "\n"
    }

    /// Whether rows that ran out of time might not under another limit.
    pub fn gave_less_time_than(&self, time_limit: Option<Duration>) -> bool {
        self.time_limit_seconds.zip(time_limit).is_none_or(|(old, new)| old < new.as_secs_f64())
    }

    pub fn unfinished(&self, writes: Writes) -> Self {
        Self { writes, checksums: Vec::new(), ..self.clone() }
    }

    /// The record of a whole output, of so many bytes.
    pub fn finished(&self, output: impl Read, bytes: u64) -> io::Result<Self> {
        let doubling = std::iter::successors(Some(FIRST_CHECKSUM_BYTES), |length| Some(2 * length));
        let lengths = doubling.take_while(|&length| length < bytes).chain([bytes]);
        Ok(Self { writes: Writes::Output, checksums: checksums(output, lengths)?, ..self.clone() })
    }

    /// Whether a file of so many bytes is the finished output, or that with its end cut off.
    pub fn describes(&self, output: impl Read, bytes: u64) -> io::Result<bool> {
        let known = self.checksums.iter().take_while(|(length, _)| *length <= bytes);
        let is_longer = self.checksums.last().is_none_or(|(whole, _)| bytes > *whole);
        Ok(!is_longer && checksums(output, known.clone().map(|(length, _)| *length))?.iter().eq(known))
    }
}

fn checksums(file: impl Read, lengths: impl Iterator<Item = u64>) -> io::Result<Vec<(u64, String)>> {
    let mut file = BufReader::with_capacity(1 << 16, file).take(0);
    let mut hasher = Xxh3::new();
    let mut position = 0;
    let checksum = |length: u64| {
        file.set_limit(length - std::mem::replace(&mut position, length));
        while let bytes @ [_, ..] = file.fill_buf()? {
            hasher.update(bytes);
            let count = bytes.len();
            file.consume(count);
        }
        Ok((length, format!("{:016x}", hasher.digest())))
    };
    lengths.map(checksum).collect()
}
