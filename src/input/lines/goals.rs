//! Gives each start its goal. If the first goal comes before the first start, each is for the starts after it, and
//! otherwise for those before it.

use std::{collections::VecDeque, io::BufRead, mem, sync::Arc};

use csv::StringRecord;

use super::boards::{Boards, Event, Item};
use crate::input::{
    error::{Cause, Error},
    options::Options,
    record::{Container, Given, Record},
};

/// The text of the starts that are held back, in case their goal follows.
const MAX_HELD_BYTES: usize = 1 << 17;
/// What a refused start counts for in that. Its goal may yet let it repeat tiles, so it is held too, but not for long.
const REFUSED_BYTES: usize = MAX_HELD_BYTES / 2;

/// A goal that came before its starts.
struct Leading {
    text: String,
    /// Until a start follows. If none does, it is a start itself.
    unused: Option<Item>,
}

pub struct WithGoals<R> {
    /// Until they end.
    boards: Option<Boards<R>>,
    has_goal_option: bool,
    are_pairs: bool,
    names: Arc<StringRecord>,
    starts: usize,
    leading: Option<Leading>,
    has_trailing_goal: bool,
    has_starts_without_goal: bool,
    /// The refusal for starts that get no goal, and how many there must be for it.
    doubt: Option<(Error, usize)>,
    held: Vec<Item>,
    held_bytes: usize,
    ready: VecDeque<Result<Record, Error>>,
}

impl<R: BufRead> WithGoals<R> {
    pub fn new(boards: Boards<R>, options: &Options) -> Self {
        Self {
            boards: Some(boards),
            has_goal_option: options.goal.is_some(),
            are_pairs: options.pairs,
            names: Arc::new(["name", "board", "goal"].into_iter().collect()),
            starts: 0,
            leading: None,
            has_trailing_goal: false,
            has_starts_without_goal: false,
            doubt: None,
            held: Vec::new(),
            held_bytes: 0,
            ready: VecDeque::new(),
        }
    }

    fn take(&mut self, event: Event) -> Result<(), Error> {
        match event {
            Event::Board(item) if item.is_goal => self.take_goal(item.line, item.text.clone(), Some(item)),
            Event::Board(item) => self.take_start(item),
            Event::Layout(..) if self.are_pairs => Ok(()),
            Event::Layout(line, layout) => self.take_goal(line, layout.name().to_owned(), None),
            Event::Doubt { .. } if self.has_goal_option || self.are_pairs => Ok(()),
            Event::Doubt { error, needs_second_board } => {
                self.doubt.get_or_insert((error, 1 + usize::from(needs_second_board)));
                Ok(())
            }
        }
    }

    fn take_goal(&mut self, line: usize, text: String, item: Option<Item>) -> Result<(), Error> {
        if self.leading.is_some() || self.starts == 0 {
            return self.replace_leading(Some(Leading { text, unused: item }));
        } else if self.held.is_empty() || self.has_starts_without_goal {
            return Err(Cause::WhichGoal.at(line));
        }
        self.has_trailing_goal = true;
        self.held_bytes = 0;
        self.release(Some(&text))
    }

    fn replace_leading(&mut self, leading: Option<Leading>) -> Result<(), Error> {
        match mem::replace(&mut self.leading, leading).and_then(|goal| goal.unused) {
            // After starts that had goals before them, this one may as well be meant for those.
            Some(unused) if self.starts > 0 || self.leading.is_some() => Err(Cause::WhichGoal.at(unused.line)),
            Some(unused) => {
                self.starts += 1;
                self.held.push(unused);
                self.release(None)
            }
            None => Ok(()),
        }
    }

    fn take_start(&mut self, item: Item) -> Result<(), Error> {
        self.held_bytes += item.text.len() + if item.board.is_ok() { 0 } else { REFUSED_BYTES };
        self.starts += 1;
        if let Some(leading) = &mut self.leading {
            leading.unused = None;
            let goal = leading.text.clone();
            self.held.push(item);
            return self.release(Some(&goal));
        } else if self.held_bytes > MAX_HELD_BYTES && !self.held.is_empty() {
            self.has_starts_without_goal = true;
            self.release(None)?;
        }
        self.held.push(item);
        Ok(())
    }

    fn release(&mut self, goal: Option<&str>) -> Result<(), Error> {
        if let Some((error, _)) = self.doubt.as_ref().filter(|(_, starts)| goal.is_none() && self.starts >= *starts) {
            return Err(error.clone());
        }
        for Item { line, name, text, size, board, .. } in self.held.drain(..) {
            let given = Given { goal: goal.map(str::to_owned), ..Given::default() };
            let board = board.or_else(|error| given.with_repeats(&text, size).ok_or(error));
            let fields = [&name, &text, goal.unwrap_or_default()];
            let mut values = StringRecord::with_capacity(fields.iter().map(|it| it.len()).sum(), fields.len());
            values.extend(fields);
            let names = self.names.clone();
            self.ready.push_back(Ok(Record { container: Container::Lines, line, names, values, board, given }));
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<(), Error> {
        self.replace_leading(None)?;
        match self.held.first() {
            Some(item) if self.has_trailing_goal => Err(Cause::WhichGoal.at(item.line)),
            Some(_) => self.release(None),
            None => Ok(()),
        }
    }
}

impl<R: BufRead> Iterator for WithGoals<R> {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ready.is_empty() {
            let outcome = match self.boards.as_mut()?.next() {
                Some(event) => event.and_then(|event| self.take(event)),
                None => {
                    self.boards = None;
                    self.finish()
                }
            };
            if let Err(error) = outcome {
                // A bad board before it is the first fault, and may be its cause.
                self.held.retain(|item| item.board.is_err() && !self.has_trailing_goal);
                self.doubt = None;
                self.release(None).expect("there is no doubt");
                self.ready.push_back(Err(error));
                self.boards = None;
            }
        }
        self.ready.pop_front()
    }
}
