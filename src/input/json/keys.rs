//! Which key of an object holds its board. The objects within it are opened, so `{"a": {"b": 1}}` has the key `a.b`.

use std::borrow::Cow;

use csv::StringRecord;
use itertools::Itertools;

use crate::{
    input::{
        error::Cause,
        names::{self, Role},
        options::Options,
        roles::{Field, Roles},
    },
    puzzle::text::{
        line::FEWEST_CELLS,
        message::{self, MAX_DEPTH, Object},
    },
};

/// The most keys of one object that are tried as its board. Each try looks at every key.
const MAX_TRIED: usize = 64;

/// The values that are set in an object, by their paths.
pub struct Keys<'a> {
    pub paths: StringRecord,
    values: Vec<&'a str>,
}

impl<'a> Keys<'a> {
    pub fn of(object: &Object<'a>) -> Self {
        let mut keys = Self { paths: StringRecord::new(), values: Vec::new() };
        keys.add(object, "", 1);
        keys
    }

    fn add(&mut self, object: &Object<'a>, parent: &str, depth: usize) {
        for &(ref key, value) in &object.0 {
            let path = if parent.is_empty() { Cow::Borrowed(&**key) } else { format!("{parent}.{key}").into() };
            // A goal's message stays whole.
            let opens = value.starts_with('{') && depth < MAX_DEPTH && !Role::of(key).is_some_and(Role::is_goal);
            match opens.then(|| Object::parse(value)).flatten() {
                Some(inner) => self.add(&inner, &path, depth + 1),
                None => {
                    self.paths.push_field(&path);
                    self.values.push(value);
                }
            }
        }
    }

    /// A 0 is a tile among numbered keys, and is otherwise a field that is not set.
    pub fn cell(&self, at: usize) -> Cow<'a, str> {
        let is_tile = self.paths[at].ends_with(char::is_numeric);
        if message::is_set(self.values[at]) || is_tile { message::contents(self.values[at]) } else { "".into() }
    }

    fn parent(&self, at: usize) -> &str {
        self.paths[at].rfind('.').map_or("", |dot| &self.paths[at][..=dot])
    }

    fn role(&self, at: usize) -> Option<Role> {
        let key = &self.paths[at][self.parent(at).len()..];
        match Role::of(key) {
            Some(Role::Height) if self.values[at].starts_with('[') => Some(Role::Board),
            None if key.eq_ignore_ascii_case("text") => Some(Role::Board),
            role => role,
        }
    }

    /// The path of a goal in an inner object, which says nothing of what it is the goal of.
    pub fn inner_goal(&self) -> Option<&str> {
        let is_inner_goal =
            |&at: &usize| !self.parent(at).is_empty() && self.role(at) == Some(Role::Goal) && !self.cell(at).is_empty();
        (0..self.paths.len()).find(is_inner_goal).map(|at| &self.paths[at])
    }

    /// The roles beside a board, or beside a list of boards. A size or a goal in another branch is not its own.
    pub fn roles_beside(&self, board: Field, is_scramble: bool, options: &Options) -> Roles {
        let home = self.parent(board.columns[0]);
        let is_anywhere = |role: &Role| matches!(role, Role::Groups | Role::Metric | Role::End);
        let role = |at| self.role(at).filter(|role| is_anywhere(role) || home.starts_with(self.parent(at)));
        Roles::new(&self.paths, &Field::all(&self.paths, role), board, is_scramble, options)
    }

    /// The roles by the options, by the name of a board's key, or else by the one value that is a board.
    pub fn roles(&self, is_board: impl Fn(&Roles) -> bool, options: &Options) -> Result<Roles, Cause> {
        if let Some(told) = Roles::told(&self.paths, options) {
            // The key may hold a message, which has been opened.
            let within = options.board_columns.as_ref().map(|key| format!("{key}.")).unwrap_or_default();
            let is_within = |field: &Field| self.paths[field.columns[0]].starts_with(&within) && !within.is_empty();
            return match told {
                Ok((board, is_scramble)) => Ok(self.roles_beside(board, is_scramble, options)),
                Err(cause) => self.find(is_within, is_board, options).or(Err(cause)),
            };
        }
        self.find(|_| true, is_board, options)
    }

    fn find(
        &self,
        may_be: impl Fn(&Field) -> bool,
        is_board: impl Fn(&Roles) -> bool,
        options: &Options,
    ) -> Result<Roles, Cause> {
        let cells = |at| self.cell(at);
        let fields = Field::all(&self.paths, |at| self.role(at)).into_iter().filter(may_be).collect_vec();
        let digits = |field: &Field| field.text(&cells).matches(char::is_numeric).count();
        let beside = |field: &Field| self.roles_beside(field.clone(), false, options);
        let rank = |field: &&Field| (self.parent(field.columns[0]).matches('.').count(), field.role);
        let named = fields.iter().filter(|field| field.role.is_some_and(Role::is_board) && digits(field) > 0);
        let named = named.sorted_by_key(rank).collect_vec();
        // With no name for it, `2031` is a figure. An index counts up as a board may.
        let is_figure =
            |field: &&Field| field.text(&cells).len() <= FEWEST_CELLS || names::is_index(&self.paths[field.columns[0]]);
        let unnamed =
            fields.iter().filter(|field| matches!(field.role, None | Some(Role::Scramble)) && !is_figure(field));
        // A bad board under a board's name is not made good by another key. A puzzle's number is no such board.
        let is_meant = |field: &&Field| digits(field) + 1 >= FEWEST_CELLS;
        let mut found = named.iter().copied().take(MAX_TRIED).filter(|field| is_board(&beside(field))).collect_vec();
        if found.is_empty() && !named.iter().any(is_meant) {
            found = unnamed.filter(is_meant).take(MAX_TRIED).filter(|field| is_board(&beside(field))).take(2).collect();
        }
        let scramble = fields.iter().find(|field| field.role == Some(Role::Scramble));
        match (&found[..], scramble) {
            ([first, second, ..], _) if rank(first) == rank(second) && first.text(&cells) != second.text(&cells) => {
                Err(Cause::WhichColumn(first.name(&self.paths), second.name(&self.paths)))
            }
            ([first, ..], _) => Ok(beside(first)),
            ([], Some(moves)) if named.is_empty() => Ok(self.roles_beside(moves.clone(), true, options)),
            ([], _) => {
                let is_named = |field: &&Field| field.role.is_some_and(Role::is_board);
                let meant = named.iter().copied().find(is_meant).or(fields.iter().find(is_named));
                meant.map(beside).ok_or(Cause::NoBoardKey)
            }
        }
    }
}
