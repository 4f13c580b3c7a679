//! Which columns of a table, or keys of an object, give what. Both are read through these.

use std::{borrow::Cow, collections::HashMap};

use csv::StringRecord;
use itertools::Itertools;

use super::{
    error::{Cause, Error},
    goal::GoalSpec,
    names::{self, Role, select},
    options::Options,
    record::Given,
    scramble::scrambled,
};
use crate::puzzle::{
    Board, Layout, Shape,
    text::{
        self,
        line::{self, FEWEST_CELLS},
        quote, size,
        word::{Mark, words},
    },
};

const TILES_OF_3X3: usize = 8;

/// The text of a row's or an object's cell, by its place.
pub(super) type Cells<'a> = &'a dyn Fn(usize) -> Cow<'a, str>;

/// One column, or several that share a name and have a tile each, as `t0` to `t15` do.
#[derive(Clone, PartialEq)]
pub(super) struct Field {
    pub columns: Vec<usize>,
    pub role: Option<Role>,
}

impl Field {
    /// The fields of some columns. Those of one name are taken in the order of their numbers.
    pub fn all(names: &StringRecord, role: impl Fn(usize) -> Option<Role>) -> Vec<Self> {
        let stem = |at: usize| names[at].trim().to_lowercase().replace(char::is_numeric, "");
        let numbered = (0..names.len()).filter(|&at| names[at].contains(char::is_numeric));
        let mut families: HashMap<_, _> = numbered.into_group_map_by(|&at| stem(at));
        families.retain(|_, columns| columns.len() >= FEWEST_CELLS);
        let number = |&at: &usize| names[at].trim_matches(|c: char| !c.is_numeric()).parse::<u32>().ok();
        let field = |at: usize| {
            let columns = match families.get(&stem(at)).filter(|_| names[at].contains(char::is_numeric)) {
                Some(family) if family[0] == at => family.iter().copied().sorted_by_key(number).collect(),
                Some(_) => return None,
                None => vec![at],
            };
            Some(Self { columns, role: role(at) })
        };
        (0..names.len()).filter_map(field).collect()
    }

    pub fn unnamed(columns: impl IntoIterator<Item = usize>) -> Self {
        Self { columns: columns.into_iter().collect(), role: None }
    }

    /// Its cells, joined by commas.
    pub fn text<'a>(&self, cells: Cells<'a>) -> Cow<'a, str> {
        match self.columns[..] {
            [at] => cells(at),
            _ => {
                let mut text = String::with_capacity(3 * self.columns.len());
                text.extend(self.columns.iter().flat_map(|&at| [",".into(), cells(at)]).skip(1));
                text.into()
            }
        }
    }

    /// Its name as a flag takes it.
    pub fn name(&self, names: &StringRecord) -> String {
        match self.columns[..] {
            [first, .., last] => quote(&format!("{}:{}", &names[first], &names[last])),
            _ => quote(&names[self.columns[0]]),
        }
    }
}

/// A field with no role, which must not hold a board or a goal that would then be passed over.
#[derive(Clone)]
struct Other {
    field: Field,
    name: String,
    sounds_like_goal: bool,
    may_name_layout: bool,
}

#[derive(Clone)]
pub(super) struct Roles {
    pub board: Field,
    /// Whether that holds moves.
    pub is_scramble: bool,
    /// The surest first.
    goals: Vec<Field>,
    width: Option<usize>,
    height: Option<usize>,
    size: Option<usize>,
    groups: Vec<usize>,
    metric: Option<usize>,
    others: Vec<Other>,
    are_pairs: bool,
}

impl Roles {
    /// The board's field that the options name, and whether it holds moves.
    pub fn told(names: &StringRecord, options: &Options) -> Option<Result<(Field, bool), Cause>> {
        let named = |list: &String, flag| select(names, list).map(Field::unnamed).map_err(|it: Cause| it.within(flag));
        let boards = options.board_columns.as_ref().map(|list| Ok((named(list, "--board-columns")?, false)));
        boards.or_else(|| options.scramble_column.as_ref().map(|list| Ok((named(list, "--scramble-column")?, true))))
    }

    /// The roles of the fields beside a board's. A goal's column that the options name may be missing.
    pub fn new(names: &StringRecord, fields: &[Field], board: Field, is_scramble: bool, options: &Options) -> Self {
        let mut is_taken = vec![false; names.len()];
        let told = options.goal_column.as_ref().and_then(|list| select(names, list).ok());
        board.columns.iter().chain(told.iter().flatten()).for_each(|&at| is_taken[at] = true);
        let rest = fields.iter().filter(|field| !is_taken[field.columns[0]]).collect_vec();
        let columns = |role| rest.iter().filter(move |field| field.role == Some(role)).map(|field| field.columns[0]);
        let goals = match &options.goal_column {
            Some(_) => told.map(|columns| Field { columns, role: Some(Role::Goal) }).into_iter().collect(),
            None => {
                let goals = rest.iter().filter(|field| field.role.is_some_and(Role::is_goal));
                goals.map(|&field| field.clone()).sorted_by_key(|field| field.role).collect()
            }
        };
        let other = |&field: &&Field| {
            let name = &names[field.columns[0]];
            let sounds_like_goal = field.role == Some(Role::End) || names::mentions_goal(name);
            let may_name_layout = sounds_like_goal || names::words(name).any(|word| word == "layout");
            let is_settled = options.goal.is_some()
                || options.goal_column.is_some()
                || (options.board_columns.is_some() && !sounds_like_goal);
            (!is_settled).then(|| Other {
                field: field.clone(),
                name: field.name(names),
                sounds_like_goal,
                may_name_layout,
            })
        };
        // A lone `height` or `rows` is more likely a figure of the user's own.
        let sides = columns(Role::Width).next().zip(columns(Role::Height).next());
        Self {
            width: sides.map(|(width, _)| width),
            height: sides.map(|(_, height)| height),
            size: columns(Role::Size).next(),
            groups: columns(Role::Groups).collect(),
            metric: columns(Role::Metric).next(),
            others: rest.iter().filter_map(other).collect(),
            board,
            is_scramble,
            goals,
            are_pairs: options.pairs,
        }
    }

    pub fn has_goal(&self) -> bool {
        !self.goals.is_empty()
    }

    /// The size that a row states, which must agree with any that is `known`.
    pub fn size(&self, cells: Cells, known: Option<Shape>) -> Result<Option<Shape>, Cause> {
        let [width, height, size] = [self.width, self.height, self.size].map(|at| at.and_then(|at| filled(cells, at)));
        Ok(size::of_fields(width.as_deref(), height.as_deref(), size.as_deref(), known)?)
    }

    pub fn given(&self, cells: Cells) -> Given {
        let goal = |field: &Field| Some(field.text(cells)).filter(|text| is_goal(field.role, text));
        Given {
            goal: self.goals.iter().find_map(goal).map(|text| text.trim().to_owned()),
            groups: self.groups.iter().filter_map(|&at| filled(cells, at)).map(Cow::into_owned).collect(),
            metric: self.metric.and_then(|at| filled(cells, at)).map(Cow::into_owned),
        }
    }

    /// A row's board. `known` is a size from outside the row.
    pub fn board(&self, cells: Cells, given: &Given, known: Option<Shape>, options: &Options) -> Result<Board, Cause> {
        let text = self.board.text(cells);
        let size = self.size(cells, known);
        if !text.contains(|c: char| c.is_numeric() || (self.is_scramble && !c.is_whitespace())) {
            return Err(Cause::NO_BOARD);
        } else if self.is_scramble {
            let own = || given.goal.as_deref().map_or(Ok(GoalSpec::default()), str::parse);
            let goal = options.goal.clone().map_or_else(own, Ok).map_err(|error: Error| error.cause)?;
            return scrambled(&goal, size?, options.notation, &text)
                .map_err(|error| error.cause.within("the scramble"));
        }
        let size = size?;
        if text.trim() == "0" && size.is_none() {
            return Err(text::Cause::Lone(quote(&text)).into());
        }
        given.board(&text, size, options)
    }

    /// Refuses a row that has a second board or a layout's name with no role, or is itself called a goal. A copy of its
    /// goal is harmless, and so is one of its board that cannot be meant as a goal.
    pub fn check_others(&self, cells: Cells, board: &Board, given: &Given) -> Result<(), Cause> {
        let shape = board.shape();
        for Other { field, name, sounds_like_goal, may_name_layout } in &self.others {
            let text = field.text(cells);
            let label = text.trim_matches([' ', '(', ')']);
            if !self.are_pairs && label.starts_with(['g', 'G']) && Role::of(label) == Some(Role::Goal) {
                return Err(Cause::GoalRow);
            }
            let other = match may_name_layout.then(|| Layout::named(&text)).flatten() {
                Some(layout) => Some(layout.board(shape)),
                None if has_digits_for(&text, shape) => text::read_board(&text, Some(shape)).ok(),
                None => None,
            };
            let is_copy =
                |other: &Board| (other == board && !sounds_like_goal) || Some(text.trim()) == given.goal.as_deref();
            let Some(other) = other.filter(|other| !is_copy(other)) else { continue };
            let goal = given.goal.as_deref().map_or(Ok(GoalSpec::default()), str::parse);
            if !goal.and_then(|goal| goal.resolve(Some(shape))).is_ok_and(|goal| *goal.board() == other) {
                return Err(Cause::OtherBoard(name.clone()));
            }
        }
        Ok(())
    }
}

fn filled<'a>(cells: Cells<'a>, at: usize) -> Option<Cow<'a, str>> {
    Some(cells(at)).filter(|text| !text.trim().is_empty())
}

/// A quick test that a text has each digit that a board of some shape has.
fn has_digits_for(text: &str, shape: Shape) -> bool {
    let digits = text.bytes().filter(u8::is_ascii_digit).fold(0_u16, |seen, digit| seen | 1 << (digit - b'0'));
    let needed = (1 << shape.cells().min(10)) - 2;
    shape.cells() >= FEWEST_CELLS && (digits & needed == needed || !text.is_ascii())
}

/// Whether a value under a goal's name is a goal, and not a figure or a remark.
fn is_goal(role: Option<Role>, value: &str) -> bool {
    let value = value.trim();
    let cells = value.matches(|c: char| c.is_ascii_digit() || "?*".contains(c)).count();
    let has_no_words = || {
        let mut others = words(value).filter(|word| word.mark == Mark::Other);
        others.all(|word| line::tiles_in(word) > 0 || word.text.contains(['?', '*']))
    };
    match value.parse::<f64>() {
        // A number is a goal if it has a digit for each tile of 3x3, or is a smaller board.
        Ok(_) => {
            !value.contains('.')
                && (cells >= TILES_OF_3X3 || (cells >= FEWEST_CELLS && text::read_board(value, None).is_ok()))
        }
        Err(_) if role == Some(Role::Goal) => words(value).next().is_some(),
        Err(_) => Layout::named(value).is_some() || (cells + 1 >= FEWEST_CELLS && has_no_words()),
    }
}
