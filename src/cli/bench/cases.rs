//! The boards that `slided bench` solves.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::Bench;
use crate::{
    cli::{flags::Metric, source},
    puzzle::{Board, Goal, Grouping, Layout, Shape, scramble::Random, text},
    rpc,
};

pub struct Case {
    pub id: String,
    pub board: Board,
    pub goal: Goal,
    /// The published optimal length, which the answer must not contradict.
    pub optimal: Option<i32>,
}

pub fn read(bench: &Bench) -> Result<Vec<Case>> {
    let Ok(shape) = bench.source.parse::<Shape>() else {
        let mut cases = table(&source::read_text(Path::new(&bench.source))?, bench.effort.metric)
            .with_context(|| bench.source.clone())?;
        cases.truncate(bench.count.map_or(usize::MAX, |count| count as usize));
        return Ok(cases);
    };
    rpc::searchable("the size", shape)?;
    let (goal, mut random) = (rpc::goal(&bench.goal.message(), Some(shape))?, Random::new(bench.seed as u64));
    let case =
        |id: u32| Case { id: id.to_string(), board: random.uniform_for(&goal), goal: goal.clone(), optimal: None };
    Ok((1..=bench.count.unwrap_or(100)).map(case).collect())
}

fn goal(text: &str, grouping: Option<&str>, shape: Shape) -> Result<Goal> {
    let goal = Layout::named(text).map_or_else(|| text::read_goal(text, Some(shape)), |it| Ok(Goal::of(it, shape)))?;
    let Some(name) = grouping else { return Ok(goal) };
    ensure!(goal.groups().is_none(), "it has groups already, and a grouping too");
    let grouping = Grouping::named(name).with_context(|| format!("{name:?} is not a grouping"))?;
    Ok(Goal::with_grouping(goal.board().clone(), grouping))
}

/// Reads a TSV file, leaving out the boards that it marks as unsolvable.
fn table(text: &str, metric: Metric) -> Result<Vec<Case>> {
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').flexible(true).trim(csv::Trim::All).from_reader(text.as_bytes());
    let (header, mut cases) = (reader.headers()?.clone(), Vec::new());
    for row in reader.records() {
        let row = row?;
        let optional = |name: &str| {
            row.get(header.iter().position(|column| column.eq_ignore_ascii_case(name))?).filter(|cell| !cell.is_empty())
        };
        let required = |name: &str| optional(name).with_context(|| format!("it has no {name}"));
        let case = || -> Result<Case> {
            let shape = format!("{}x{}", required("width")?, required("height")?).parse()?;
            let optimal = optional(if matches!(metric, Metric::MultiTile) { "optimal_multi" } else { "optimal" });
            Ok(Case {
                id: optional("id").map_or_else(|| (cases.len() + 1).to_string(), str::to_owned),
                board: text::read_board(required("tiles")?, Some(shape)).context("tiles")?,
                goal: goal(optional("goal").unwrap_or("blank-last"), optional("grouping"), shape).context("goal")?,
                optimal: optimal.map(str::parse).transpose().context("optimal")?,
            })
        };
        if optional("optimal") != Some("unsolvable") && row.iter().any(|cell| !cell.is_empty()) {
            cases.push(case().with_context(|| format!("line {}", row.position().map_or(0, csv::Position::line)))?);
        }
    }
    ensure!(!cases.is_empty(), "it has no solvable board");
    Ok(cases)
}
