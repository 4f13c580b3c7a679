//! Bearer tokens.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use http::{HeaderMap, header::AUTHORIZATION};
use subtle::{Choice, ConstantTimeEq};

use super::reload::{self, Reloaded};

/// The tokens that open the service. It has no `Debug`, so that none can reach a log.
pub struct Tokens(Vec<String>);

impl Tokens {
    /// Reads one token a line, leaving out empty lines and those that start with `#`.
    pub fn read(path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim));
        let mut tokens = Vec::new();
        for (number, token) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
            let printable = token.bytes().all(|byte| byte.is_ascii_graphic());
            ensure!(printable, "line {number} of {}: a token is printable ASCII with no spaces", path.display());
            tokens.push(token.to_owned());
        }
        ensure!(!tokens.is_empty(), "{} holds no token", path.display());
        Ok(Self(tokens))
    }

    /// The same, following the file as it changes.
    pub fn reloaded(path: PathBuf) -> Result<Reloaded<Self>> {
        reload::start("tokens", vec![path.clone()], move || Self::read(&path))
    }

    /// The one that a client sends.
    pub fn first(&self) -> &str {
        &self.0[0]
    }

    /// Compares with every token, in a time that depends on their lengths alone.
    pub fn admit(&self, headers: &HeaderMap) -> bool {
        let credentials = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let Some((_, given)) = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
            return false;
        };
        self.0
            .iter()
            .fold(Choice::from(0), |found, token| found | token.as_bytes().ct_eq(given.trim().as_bytes()))
            .into()
    }
}
