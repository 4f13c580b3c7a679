//! The boards that `slided bench` solves.

use std::path::Path;

use anyhow::{Context, Result, anyhow};

use super::Bench;
use crate::{
    cli::{
        Failure,
        flags::Metric,
        goal::GoalFlags,
        rows::{Boards, Row},
        source::Source,
    },
    puzzle::{Board, Goal, Shape, scramble::Random, text::Options},
    rpc,
};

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
    let (goal, mut random) = (rpc::goal(&bench.goal.message(), Some(shape))?, Random::new(bench.seed as u64));
    let case =
        |id: u32| Case { id: id.to_string(), board: random.uniform_for(&goal), goal: goal.clone(), optimal: None };
    Ok((1..=bench.count.unwrap_or(100)).map(case).collect())
}

/// Leaves out the boards that the file marks as unsolvable.
fn of_file(bench: &Bench) -> Result<Vec<Case>, Failure> {
    let source = Source::open(Path::new(&bench.source), None).map_err(Failure::BadInput)?;
    let (boards, mut cases) = (Boards::new(source, Options::default(), bench.goal.clone()), Vec::new());
    for row in boards.checked()?.0 {
        let row = row?;
        if row.record.named("optimal").is_none_or(|length| length.trim() != "unsolvable") {
            let case = case(bench, &row, cases.len() + 1).with_context(|| format!("line {}", row.record.line));
            cases.push(case.map_err(|error| boards.refuse(error))?);
        }
    }
    cases.truncate(bench.count.map_or(usize::MAX, |count| count as usize));
    if cases.is_empty() { Err(boards.refuse(anyhow!("it has no solvable board"))) } else { Ok(cases) }
}

fn case(bench: &Bench, Row { record, .. }: &Row, number: usize) -> Result<Case> {
    let (board, goal) = (record.board.clone()?, bench.goal.message_for(record).map_err(anyhow::Error::msg)?);
    let column = if matches!(bench.effort.metric, Metric::MultiTile) { "optimal_multi" } else { "optimal" };
    // A length in the file is for the goal that the file gives.
    let is_own_goal = GoalFlags::default().message_for(record).as_ref() == Ok(&goal);
    let optimal = record.named(column).filter(|_| is_own_goal);
    Ok(Case {
        id: record.named("id").map_or_else(|| number.to_string(), |id| id.trim().to_owned()),
        goal: rpc::goal(&Some(goal), Some(board.shape()))?,
        optimal: optimal.map(|length| length.trim().parse()).transpose().context(column)?,
        board,
    })
}
