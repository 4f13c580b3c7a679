//! The reader, through [`Input`].

mod boards;
mod dialects;
mod files;
mod goals;
mod json;
mod tables;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::puzzle::{Board, Layout, Metric, Shape, scramble::Random, text::read_board};

const EIGHT: &str = "4 1 3/7 0 5/8 2 6";
const ELEVEN: &str = "2 6 3 4/1 10 0 7/5 9 11 8";
const FIFTEEN: &str = "2 6 3 4/1 10 0 7/5 9 11 8/13 14 15 12";
const SOLVED: &str = "1 2 3/4 5 6/7 8 0";

fn open(text: &str, options: &Options) -> Result<Input, FileError> {
    Input::open(text.into(), options.clone())
}

fn first(text: &str) -> Record {
    open(text, &Options::default()).unwrap().rows().unwrap().next().unwrap().unwrap().record
}

fn notes(text: &str) -> String {
    open(text, &Options::default()).unwrap().check().unwrap().notes().join("; ")
}

fn with_goal(goal: &str) -> Options {
    Options { goal: Some(goal.parse().unwrap()), ..Options::default() }
}

/// Each text is refused whole, with a message that has some words.
#[track_caller]
fn all_name(words: &str, texts: &[&str]) {
    let outcomes = texts.iter().map(|text| (text, problems(text, &Options::default())));
    let wrong = outcomes.filter(|(_, outcome)| !outcome.contains(words) || outcome.contains(" & ")).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn columns(board: &str, goal: Option<&str>) -> Options {
    Options { board_columns: Some(board.into()), goal_column: goal.map(Into::into), ..Options::default() }
}

/// The rows that a command would answer, unless it would refuse the file.
fn checked(text: &str, options: &Options) -> Result<Vec<Row>, FileError> {
    let input = open(text, options)?;
    input.check()?;
    input.rows()?.filter_ok(|row| !row.has_no_board()).collect()
}

fn read_boards(text: &str, size: Option<Shape>) -> Result<Vec<Board>, FileError> {
    let rows = checked(text, &Options { size, ..Options::default() })?;
    Ok(rows.into_iter().map(|row| row.record.board.unwrap()).collect())
}

/// The boards of a text, or its refusal.
fn outcome(text: &str, size: Option<Shape>) -> String {
    read_boards(text, size).map_or_else(|error| error.to_string(), |boards| boards.iter().join(" & "))
}

/// One board must read the same in a file and in a call.
#[track_caller]
fn all_read_as(expected: &[&str], texts: &[&str]) {
    let alone = |text| read_board(text, None).map_or_else(|error| format!("alone: {error}"), |board| board.to_string());
    let in_calls = texts.iter().filter(|_| expected.len() == 1).map(|text| (text, alone(text)));
    let outcomes = texts.iter().map(|text| (text, outcome(text, None))).chain(in_calls);
    let wrong = outcomes.filter(|(_, outcome)| *outcome != expected.join(" & ")).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// Each text is refused as a file for a cause, and in a call too.
#[track_caller]
fn all_refused(cases: &[(&str, &str)]) {
    let outcomes = cases.iter().map(|&(text, cause)| (text, cause, outcome(text, None), read_board(text, None).ok()));
    let wrong = outcomes.filter(|(_, cause, outcome, alone)| !outcome.contains(cause) || alone.is_some()).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A row as its board, with any goal and metric but the usual ones.
fn describe(row: &Row) -> String {
    let described = row.puzzle().map_err(Clone::clone).and_then(|(board, goal)| {
        let metric = if row.metric == Metric::MultiTile { " (multi-tile)" } else { "" };
        Ok(match goal {
            _ if *goal == GoalSpec::default() => format!("{board}{metric}"),
            GoalSpec { form: GoalForm::Layout(_), .. } => format!("{board} -> {goal}{metric}"),
            _ => format!("{board} -> {}{metric}", goal.resolve(Some(board.shape()))?),
        })
    });
    described.unwrap_or_else(|error| error.to_string())
}

/// What a data set would get: each row or its own refusal, unless the whole file is refused.
fn problems(text: &str, options: &Options) -> String {
    let mut rows = Vec::new();
    let add = |row: &Row| {
        rows.push(describe(row));
        Ok(())
    };
    open(text, options).and_then(|input| input.census(add)).map_or_else(|error| error.to_string(), |_| rows.join(" & "))
}

#[track_caller]
fn all_give(expected: &str, options: &Options, texts: &[&str]) {
    let outcomes = texts.iter().map(|text| (text, problems(text, options)));
    let wrong = outcomes.filter(|(_, outcome)| outcome != expected).collect_vec();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

fn seeded() -> ProptestConfig {
    ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn board_of(width: usize, height: usize, seed: u64) -> Board {
    Random::new(seed).uniform(&Layout::BlankLast.board(Shape::of(width, height)))
}

fn boards(sides: std::ops::Range<usize>) -> impl Strategy<Value = Board> {
    (sides.clone(), sides, any::<u64>()).prop_map(|(width, height, seed)| board_of(width, height, seed))
}
