//! The boards that `slided bench` solves.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use itertools::Itertools;

use super::Bench;
use crate::{
    cli::{Failure, source},
    input::{Input, Options, Row},
    puzzle::{Board, Goal, Metric, Shape, scramble::Random},
    rpc,
};

const DEFAULT_COUNT: u32 = 100;

pub struct Case {
    pub id: String,
    pub board: Board,
    pub goal: Goal,
    /// The published optimal length, which the answer must not contradict.
    pub optimal: Option<i32>,
}

pub fn read(bench: &Bench) -> Result<Vec<Case>, Failure> {
    match bench.source.parse() {
        Ok(shape) => uniform(bench, shape).map_err(Failure::BadInput),
        Err(_) => of_file(bench),
    }
}

fn uniform(bench: &Bench, shape: Shape) -> Result<Vec<Case>> {
    rpc::searchable("the size", shape)?;
    let goal = rpc::goal(&bench.goal.message_of(shape)?, Some(shape))?;
    let mut random = Random::new(bench.seed as u64);
    let case =
        |id: u32| Case { id: id.to_string(), board: random.uniform_for(&goal), goal: goal.clone(), optimal: None };
    Ok((1..=bench.count.unwrap_or(DEFAULT_COUNT)).map(case).collect())
}

/// Leaves out the boards that the file marks as unsolvable.
fn of_file(bench: &Bench) -> Result<Vec<Case>, Failure> {
    let source = source::open(Path::new(&bench.source), None).map_err(Failure::BadInput)?;
    let input = Input::open(source, Options { metric: Some(bench.effort.metric()), ..bench.goal.options() })?;
    input.census(|_| Ok(()))?;
    let refuse = |error: anyhow::Error| Failure::BadInput(error.context(bench.source.clone()));
    let mut cases = Vec::new();
    for row in input.rows()?.filter_ok(|row| !row.has_no_board()) {
        cases.extend(case(bench, &row?, cases.len() + 1).map_err(refuse)?);
    }
    cases.truncate(bench.count.map_or(usize::MAX, |count| count as usize));
    if cases.is_empty() { Err(refuse(anyhow!("it has no solvable board"))) } else { Ok(cases) }
}

fn case(bench: &Bench, row: &Row, number: usize) -> Result<Option<Case>> {
    let record = &row.record;
    let (board, goal) = row.puzzle().map_err(Clone::clone)?;
    let goal = goal.resolve(Some(board.shape())).with_context(|| format!("the goal at line {}", record.line))?;
    // What the file says of a board holds for the goal that the file gives.
    let is_own_goal = row.own_goal().as_ref() == Some(&goal);
    let listed = |column| record.named(column).filter(|_| is_own_goal).map(|cell| cell.trim().to_owned());
    if listed("optimal").is_some_and(|length| length == "unsolvable") {
        return Ok(None);
    }
    let column = if bench.effort.metric() == Metric::MultiTile { "optimal_multi" } else { "optimal" };
    // In the output of `solve`, that column says whether a length is proven.
    let optimal = listed(column).filter(|cell| cell.parse::<bool>().is_err());
    Ok(Some(Case {
        id: record.named("id").map_or_else(|| number.to_string(), |id| id.trim().to_owned()),
        board: board.clone(),
        goal,
        optimal: optimal
            .map(|length| length.parse())
            .transpose()
            .with_context(|| format!("line {}: {column}", record.line))?,
    }))
}
