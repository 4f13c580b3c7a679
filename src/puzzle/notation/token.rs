//! The words and signs that a list of moves is made of.

use std::ops::Range;

use super::error::{Cause, Misreading};
use crate::puzzle::Direction::{self, *};

/// Longer words come first, since the first that fits is taken.
#[rustfmt::skip]
const DIRECTION_WORDS: [(&str, Direction); 16] = [
    ("upwards", Up), ("downwards", Down), ("leftwards", Left), ("rightwards", Right),
    ("upward", Up), ("downward", Down), ("leftward", Left), ("rightward", Right),
    ("up", Up), ("down", Down), ("left", Left), ("right", Right),
    ("north", Up), ("south", Down), ("west", Left), ("east", Right),
];

/// The words that are not directions. Those with no token are passed over.
const OTHER_WORDS: [(&[&str], Option<Token>); 5] = [
    (&["blank", "empty", "space", "gap", "hole"], Some(Token::Blank)),
    (&["tile", "piece"], Some(Token::Tile)),
    (&["move", "moved", "slide", "slid", "shift", "push"], Some(Token::Verb)),
    (&["to", "goes", "moves", "slides"], Some(Token::Connective)),
    (&["the", "then", "and", "go", "direction", "dir", "action", "solution", "path", "np", "array", "deque"], None),
];

const ARROWS: [(&str, Direction); 4] = [("↑￪⬆⇧⇑▲^", Up), ("↓￬⬇⇩⇓▼v", Down), ("←￩⬅⇦⇐◀◄<", Left), ("→￫➡⮕⇨⇒▶►>", Right)];

/// The tags that a language model is asked to put round its answer. What is within any other need not be one.
const ANSWER_TAGS: [&str; 10] =
    ["answer", "final_answer", "solution", "move", "moves", "action", "actions", "result", "output", "path"];
/// The LaTeX that may stand within `\boxed{}` or round it.
const LATEX: [&str; 9] = ["\\text{", "\\texttt{", "\\mathrm{", "\\(", "\\)", "\\[", "\\]", "\\,", "\\ "];

/// What separates moves, beside white space. The last three are invisible, and come with pasted text.
const SEPARATORS: &str = ",;|/-–—_\"“”`*•$\u{FE0F}\u{FEFF}\u{200B}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token {
    /// A letter or a word, which does not say whose direction it is.
    Direction(Direction),
    Arrow(Direction),
    /// The number in `R2`, `up x2` or `up*2`.
    Count(u32),
    Number(u32),
    Blank,
    Tile,
    Verb,
    /// What may stand between a tile and its direction, as in `7: left` and `7 to the left`.
    Connective,
    /// `->` or `=>`.
    Link,
    /// `\boxed{` or `<answer>`.
    AnswerBegins,
    OpeningBracket,
    ClosingBracket,
}

/// The tokens of one line, each after its offset.
pub struct Lexer<'a> {
    rest: &'a str,
    /// The offset at which the line ends.
    end: usize,
    /// The bytes of `rest` that are known to be letters of moves, so that a long word is looked at once.
    letters: usize,
    /// The same for a word that is made of directions, as `UpLeft` is.
    words: usize,
    /// Whether the last character was part of a direction.
    follows_direction: bool,
    follows_letter_or_digit: bool,
    is_quoted: bool,
}

impl<'a> Lexer<'a> {
    pub fn new(line: &'a str, offset: usize) -> Self {
        Self {
            rest: line,
            end: offset + line.len(),
            letters: 0,
            words: 0,
            follows_direction: false,
            follows_letter_or_digit: false,
            is_quoted: false,
        }
    }

    /// Takes the letters that go on from the last one in its word, up to so many. They come with their offsets.
    pub fn more_letters(&mut self, most: usize) -> (Range<usize>, impl Iterator<Item = Direction>) {
        let word = &self.rest[..self.letters.min(most)];
        let letters = word.split_once('v').map_or(word, |(before, _)| before);
        let offset = self.end - self.rest.len();
        self.letters -= letters.len();
        self.rest = &self.rest[letters.len()..];
        (offset..offset + letters.len(), letters.bytes().filter_map(Direction::from_letter))
    }

    /// The next token, or `None` for something that is passed over, and its length in bytes.
    fn scan(&mut self, first: char) -> Result<(Option<Token>, usize), Cause> {
        let length = first.len_utf8();
        let after = &self.rest[first.len_utf8()..];
        if self.letters > 0 {
            self.letters -= 1;
            return Ok((Direction::from_letter(first as u8).map(Token::Direction).or(Some(Token::Arrow(Down))), 1));
        }
        if let Some((direction, length)) = Some(self.rest).filter(|_| self.words > 0).and_then(direction_word) {
            self.words -= length;
            return Ok((Some(Token::Direction(direction)), length));
        }
        if let Some(markup) = matches!(first, '<' | '\\').then(|| markup(self.rest)).flatten() {
            return Ok(markup);
        }
        let token = match first {
            '0'..='9' => {
                let (value, digits) = number(self.rest);
                return Ok((
                    Some(if self.follows_direction { Token::Count(value) } else { Token::Number(value) }),
                    digits,
                ));
            }
            'x' | 'X' | '×' | '*' if after.starts_with(|next: char| next.is_ascii_digit()) => {
                let (value, digits) = number(after);
                return Ok((Some(Token::Count(value)), length + digits));
            }
            _ if first.is_ascii_alphabetic() => return self.scan_word(first),
            '-' | '=' if after.starts_with('>') => return Ok((Some(Token::Link), 2)),
            '<' if after.starts_with('-') => return Err(Cause::unknown("<-")),
            '(' | '[' | '{' => Some(Token::OpeningBracket),
            ')' | ']' | '}' => Some(Token::ClosingBracket),
            ':' => Some(Token::Connective),
            // A full stop, or the dot of `Direction.UP`. Between digits it would make two tiles of a fraction.
            '.' if after.trim_start().chars().next().is_none_or(char::is_alphabetic) => None,
            '\'' | '‘' | '’' | '′' if self.follows_letter_or_digit && !self.is_quoted => {
                return Err(Cause::Prime);
            }
            '\'' | '‘' | '’' => {
                self.is_quoted = !self.is_quoted;
                None
            }
            _ if first.is_whitespace() || SEPARATORS.contains(first) => None,
            _ => Some(Token::Arrow(arrow(first).ok_or_else(|| Cause::unknown(&self.rest[..length]))?)),
        };
        Ok((token, length))
    }

    fn scan_word(&mut self, first: char) -> Result<(Option<Token>, usize), Cause> {
        let (mut word, after) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_alphabetic).count());
        if after.starts_with(|next: char| next.is_ascii_digit()) {
            word = word.strip_suffix(['x', 'X']).unwrap_or(word);
        }
        if is_letters(word) {
            self.letters = word.len();
        } else if is_direction_words(word) {
            self.words = word.len();
        } else {
            let known =
                OTHER_WORDS.iter().find(|(words, _)| words.iter().any(|known| known.eq_ignore_ascii_case(word)));
            return known.map(|&(_, token)| (token, word.len())).ok_or_else(|| Cause::unknown(word));
        }
        self.scan(first)
    }
}

impl Iterator for Lexer<'_> {
    type Item = Result<(usize, Token), Misreading>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let offset = self.end - self.rest.len();
            let first = self.rest.chars().next()?;
            let (token, length) = match self.scan(first) {
                Ok(scanned) => scanned,
                Err(cause) => return Some(Err((offset, cause))),
            };
            self.rest = &self.rest[length..];
            // An emoji's arrow ends with a variation selector.
            if first != '\u{FE0F}' {
                self.follows_direction = matches!(token, Some(Token::Direction(_) | Token::Arrow(_)));
                self.follows_letter_or_digit = first.is_ascii_alphanumeric();
            }
            if let Some(token) = token {
                return Some(Ok((offset, token)));
            }
        }
    }
}

/// The tag or the LaTeX that a text begins with, and its length.
fn markup(text: &str) -> Option<(Option<Token>, usize)> {
    let begins =
        |start: &str| text.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start)).then_some(start.len());
    let is_tag =
        |sign: &str| text.starts_with(sign) && text[sign.len()..].starts_with(|it: char| it.is_ascii_alphabetic());
    let tag =
        |sign: &str| is_tag(sign).then(|| ANSWER_TAGS.iter().find_map(|name| begins(&format!("{sign}{name}>"))))?;
    let opening = begins("\\boxed{").or_else(|| tag("<")).map(|length| (Some(Token::AnswerBegins), length));
    opening.or_else(|| Some((None, tag("</").or_else(|| LATEX.into_iter().find_map(begins))?)))
}

/// Whether a word, less any digits, would be read as moves.
pub fn is_moves(word: &str) -> bool {
    let mut parts = word.split(|character: char| character.is_ascii_digit()).filter(|part| !part.is_empty()).peekable();
    parts.peek().is_some() && parts.all(|part| is_letters(part) || is_direction_words(part))
}

pub fn arrow(character: char) -> Option<Direction> {
    ARROWS.iter().find(|(arrows, _)| arrows.contains(character)).map(|&(_, direction)| direction)
}

/// Whether each character is a move. `v` is the arrow that goes with `^`, `<` and `>`.
fn is_letters(word: &str) -> bool {
    word.bytes().all(|byte| byte == b'v' || Direction::from_letter(byte).is_some())
}

/// The direction whose name a text begins with, and the length of that name.
fn direction_word(text: &str) -> Option<(Direction, usize)> {
    let begins_with = |word: &str| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    DIRECTION_WORDS.iter().find(|(word, _)| begins_with(word)).map(|&(word, direction)| (direction, word.len()))
}

fn is_direction_words(mut word: &str) -> bool {
    while let Some((_, length)) = direction_word(word) {
        word = &word[length..];
    }
    word.is_empty()
}

/// The number that a text begins with, and the count of its digits. One too large to hold becomes the largest.
pub fn number(text: &str) -> (u32, usize) {
    let digits = text.bytes().take_while(u8::is_ascii_digit).map(|digit| u32::from(digit - b'0'));
    digits.fold((0, 0), |(sum, count), digit| (sum.saturating_mul(10).saturating_add(digit), count + 1))
}
