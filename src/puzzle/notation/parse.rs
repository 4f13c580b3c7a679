//! From text to a [`Script`].
//!
//! Much of what people write could mean two things: a number may be a tile, a count or a place in the list, and an
//! arrow may be a move or only separate two. So all the moves of a text must have one [`MoveForm`], and a text in which
//! that does not settle the matter is refused.

use super::{
    MAX_MOVES, Notation, NotationError,
    error::{Cause, Misreading},
    line::{self, Label, MovesLine},
    script::{Instruction, Script},
    token::{self, Lexer, Token},
};
use crate::puzzle::Direction;

/// Reads a text's syntax. The notation says what a bare direction or number means.
pub fn parse(notation: Notation, text: &str) -> Result<Script, NotationError> {
    let parse = |arrows_are_links| Parser::new(notation, arrows_are_links).parse(text);
    // `Up → Left → Down` has three moves.
    let parsed = parse(false).or_else(|misreading| match text.contains(['→', '￫', '>']) {
        true => parse(true).or(Err(misreading)),
        false => Err(misreading),
    });
    parsed.map_err(|misreading| NotationError::locate(text, misreading))
}

/// What a move says.
#[derive(Clone, Copy, PartialEq, Eq)]
enum MoveForm {
    /// `left`
    Direction,
    /// `blank left`
    BlankAndDirection,
    /// `tile 7 left`, or `tile left`
    TileAndDirection,
    /// `7`
    Tile,
}

/// What has been named to move, while its direction may yet follow.
#[derive(Clone, Copy)]
enum Mover {
    Blank,
    SomeTile,
    Tile(u32),
    /// A number with a connective after it, or within a second pair of brackets. It needs a direction.
    Doubtful(u32),
}

struct Parser {
    notation: Notation,
    /// Whether an arrow to the right stands between each move and the next.
    arrows_are_links: bool,
    script: Script,
    /// The steps, with their counts.
    moves: usize,
    form: Option<MoveForm>,
    has_arrows: Option<bool>,
    /// With its offset.
    mover: Option<(usize, Mover)>,
    previous: Option<Token>,
    links: usize,
    has_later_brackets: bool,
    /// The steps before the last `\boxed{` or `<answer>`.
    steps_before_answer: Option<usize>,
}

impl Parser {
    fn new(notation: Notation, arrows_are_links: bool) -> Self {
        Self {
            notation,
            arrows_are_links,
            script: Script { has_clicks: notation == Notation::Clicks, ..Script::default() },
            moves: 0,
            form: None,
            has_arrows: None,
            mover: None,
            previous: None,
            links: 0,
            has_later_brackets: false,
            steps_before_answer: None,
        }
    }

    fn parse(mut self, text: &str) -> Result<Script, Misreading> {
        let mut lines = line::lines(text).peekable();
        // Judges of programming contests ask for the number of moves on a line before them.
        let is_total =
            |line: &MovesLine<'_>| line.label.is_none() && line.body.trim().bytes().all(|byte| byte.is_ascii_digit());
        let total = lines.next_if(|line| !self.notation.names_tiles() && is_total(line));
        let mut has_list = false;
        let mut figure = None;
        let mut figures = 0;
        for line in lines {
            match line.label {
                Some(Label::Figure) => (figure, figures) = (figure.or(Some(line)), figures + 1),
                Some(Label::List) if has_list || self.moves > 0 => return Err((line.offset, Cause::SecondList)),
                _ => {
                    has_list |= line.label == Some(Label::List);
                    self.line(&line)?;
                }
            }
        }

        // With no other label, a figure may have been meant as a tile.
        match figure.filter(|_| !has_list) {
            Some(line) if self.moves == 0 && figures == 1 => self.line(&line)?,
            Some(line) if self.moves == 0 || self.form == Some(MoveForm::Tile) => {
                return Err((line.offset, Cause::NotPlainlyATile));
            }
            _ => {}
        }
        match total.map(|line| (line.offset, token::number(line.body.trim()).0)) {
            Some((offset, announced)) if announced as usize != self.moves => {
                let wrong = Cause::WrongTotal { announced, found: self.moves };
                Err((offset, if self.moves == 0 { Cause::StrayNumber } else { wrong }))
            }
            _ if self.arrows_are_links && self.links + 1 != self.script.steps.len() => Err((0, Cause::MixedArrows)),
            _ => Ok(self.script),
        }
    }

    fn line(&mut self, line: &MovesLine<'_>) -> Result<(), Misreading> {
        self.previous = None;
        let mut lexer = Lexer::new(line.body, line.offset);
        while let Some((offset, token)) = lexer.next().transpose()? {
            self.token(offset, token)?;
            self.previous = Some(token);
            if matches!(token, Token::Direction(_)) && self.form == Some(MoveForm::Direction) {
                self.rest_of_word(&mut lexer);
            }
        }
        self.end_mover()
    }

    /// A short cut for what programs write. Once a letter has passed as a move, so would the others of its word.
    fn rest_of_word(&mut self, lexer: &mut Lexer<'_>) {
        let (offsets, named) = lexer.more_letters(MAX_MOVES - self.moves);
        let run = |named| Instruction::Run { blank_direction: self.notation.orient(named), count: 1 };
        self.moves += offsets.len();
        self.script.steps.reserve(offsets.len());
        self.script.steps.extend(named.map(run));
        self.script.offsets.extend(offsets);
    }

    fn token(&mut self, offset: usize, token: Token) -> Result<(), Misreading> {
        let here = |cause| (offset, cause);
        match (token, self.mover) {
            (Token::Arrow(Direction::Right), _) if self.arrows_are_links => self.link(offset)?,
            (Token::Link, _) => self.link(offset)?,
            (Token::Direction(direction), _) => self.direction(offset, direction, false).map_err(here)?,
            (Token::Arrow(direction), _) => self.direction(offset, direction, true).map_err(here)?,
            (Token::Count(count), _) => self.count(count).map_err(here)?,
            (Token::Number(tile), _) => {
                self.script.has_bare_numbers |= !matches!(self.previous, Some(Token::Tile | Token::Verb));
                self.begin_mover(
                    offset,
                    if self.has_later_brackets { Mover::Doubtful(tile) } else { Mover::Tile(tile) },
                )?;
            }
            // `the empty space`, `the blank tile`
            (Token::Blank | Token::Tile, Some((_, Mover::Blank))) => {}
            (Token::Blank, _) => self.begin_mover(offset, Mover::Blank)?,
            (Token::Tile, _) => self.begin_mover(offset, Mover::SomeTile)?,
            (Token::Connective, Some((offset, Mover::Tile(tile)))) => {
                self.mover = Some((offset, Mover::Doubtful(tile)))
            }
            (Token::AnswerBegins, _) => self.begin_answer(offset)?,
            (Token::OpeningBracket, mover) => self.has_later_brackets |= mover.is_some() || self.moves > 0,
            (Token::Connective | Token::Verb | Token::ClosingBracket, _) => {}
        }
        Ok(())
    }

    /// An answer has all the moves, unless each move is an answer of its own. Otherwise it may repeat those before it.
    fn begin_answer(&mut self, offset: usize) -> Result<(), Misreading> {
        self.end_mover()?;
        let steps = self.script.steps.len();
        let most = self.steps_before_answer.replace(steps).map_or(0, |before| before + 1);
        (steps <= most).then_some(()).ok_or((offset, Cause::SecondAnswer))
    }

    fn begin_mover(&mut self, offset: usize, mover: Mover) -> Result<(), Misreading> {
        self.end_mover()?;
        self.mover = Some((offset, mover));
        Ok(())
    }

    /// Takes a mover that no direction has followed.
    fn end_mover(&mut self) -> Result<(), Misreading> {
        let Some((offset, mover)) = self.mover.take() else { return Ok(()) };
        let outcome = match mover {
            Mover::SomeTile => Ok(()),
            Mover::Blank => Err(Cause::BlankGoesNowhere),
            _ if !self.notation.names_tiles() => Err(Cause::StrayNumber),
            Mover::Doubtful(_) => Err(Cause::NotPlainlyATile),
            Mover::Tile(tile) => self.push(offset, MoveForm::Tile, Instruction::Tile { tile, blank_direction: None }),
        };
        outcome.map_err(|cause| (offset, cause))
    }

    fn direction(&mut self, offset: usize, named: Direction, is_arrow: bool) -> Result<(), Cause> {
        if *self.has_arrows.get_or_insert(is_arrow) != is_arrow || (is_arrow && self.arrows_are_links) {
            return Err(Cause::MixedArrows);
        }
        let run = |blank_direction| Instruction::Run { blank_direction, count: 1 };
        let offset = self.mover.map_or(offset, |(start, _)| start);
        match self.mover.take().map(|(_, mover)| mover) {
            None if self.notation.names_tiles() => Err(Cause::DirectionAmongTiles),
            None => self.push(offset, MoveForm::Direction, run(self.notation.orient(named))),
            Some(Mover::Blank | Mover::Tile(0) | Mover::Doubtful(0)) => {
                self.push(offset, MoveForm::BlankAndDirection, run(named))
            }
            Some(Mover::SomeTile) => self.push(offset, MoveForm::TileAndDirection, run(named.opposite())),
            Some(Mover::Tile(tile) | Mover::Doubtful(tile)) => self.push(
                offset,
                MoveForm::TileAndDirection,
                Instruction::Tile { tile, blank_direction: Some(named.opposite()) },
            ),
        }
    }

    fn count(&mut self, given: u32) -> Result<(), Cause> {
        let (Some(Token::Direction(_) | Token::Arrow(_)), Some(Instruction::Run { count, .. })) =
            (self.previous, self.script.steps.last_mut())
        else {
            return Err(Cause::StrayCount);
        };
        *count = given;
        self.add_moves(given.checked_sub(1).ok_or(Cause::ZeroCount)? as usize)
    }

    fn link(&mut self, offset: usize) -> Result<(), Misreading> {
        // In `7 -> left` it is a connective.
        if let (false, Some((offset, Mover::Tile(tile)))) = (self.notation.names_tiles(), self.mover) {
            self.mover = Some((offset, Mover::Doubtful(tile)));
            return Ok(());
        }
        self.end_mover()?;
        self.links += 1;
        let steps = self.script.steps.len();
        let follows_move = if self.arrows_are_links { steps == self.links } else { steps >= self.links };
        follows_move.then_some(()).ok_or((offset, Cause::StrayLink))
    }

    fn push(&mut self, offset: usize, form: MoveForm, step: Instruction) -> Result<(), Cause> {
        if *self.form.get_or_insert(form) != form {
            return Err(Cause::MixedForms);
        }
        self.add_moves(1)?;
        self.script.steps.push(step);
        self.script.offsets.push(offset);
        Ok(())
    }

    fn add_moves(&mut self, count: usize) -> Result<(), Cause> {
        self.moves = self.moves.saturating_add(count);
        if self.moves <= MAX_MOVES { Ok(()) } else { Err(Cause::TooMany) }
    }
}
