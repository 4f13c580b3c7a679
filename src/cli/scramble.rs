//! `slided scramble`.

use clap::Args;

use super::{
    Failure, Outcome,
    client::Connection,
    flags::{Effort, Notation},
    goal::GoalFlags,
    output::{OutputFlags, Printer},
    wording,
};
use crate::{
    puzzle::{Board, Shape},
    rpc::proto,
};

/// Deal random solvable boards, one a line
#[derive(Args)]
#[command(after_help = "Examples:
  slided scramble 4x4
  slided scramble 3x3 --distance 20 --count 5 --seed 7
  slided scramble 3x3 --distance 14 --count 365 --seed 2027 --distinct
  slided scramble 4x4 --count 5 --notation tile-runs
  slided scramble 4x4 --count 100 | slided solve")]
pub struct Scramble {
    /// The width and height
    #[arg(value_name = "WxH")]
    size: Shape,
    #[command(flatten)]
    goal: GoalFlags,
    /// The number of boards
    #[arg(long, default_value = "1", value_name = "N", value_parser = clap::value_parser!(i32).range(1..=1_000_000))]
    count: i32,
    /// One seed gives the same boards on every machine and release [default: random]
    #[arg(long, allow_negative_numbers = true)]
    seed: Option<i64>,
    /// The exact optimal length
    #[arg(long, value_name = "N", conflicts_with_all = ["min_distance", "max_distance"])]
    distance: Option<i32>,
    /// The least optimal length
    #[arg(long, value_name = "N")]
    min_distance: Option<i32>,
    /// The greatest optimal length
    #[arg(long, value_name = "N")]
    max_distance: Option<i32>,
    /// Deal no board twice, and unrelated boards at each distance
    #[arg(long)]
    distinct: bool,
    /// Also give the moves that make each board from the goal, in a comment after it
    #[arg(long)]
    notation: Option<Notation>,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Scramble {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let request = proto::ScrambleRequest {
            width: self.size.width() as i32,
            height: self.size.height() as i32,
            goal: self.goal.message_of(self.size).map_err(Failure::BadInput)?,
            count: self.count,
            seed: self.seed,
            min_distance: self.distance.or(self.min_distance),
            max_distance: self.distance.or(self.max_distance),
            metric: self.effort.metric().into(),
            time_limit: self.effort.limit(),
            distinct: self.distinct,
            notation: self.notation.map_or(0, |notation| notation as i32),
        };
        let mut session = self.connection.open(self.effort.time_limit, 1).await?;
        let mut boards = session.client.scramble(request).await?.into_inner();
        let mut printer = Printer::new(&self.output, self.count as usize);
        let mut seed_is_known = self.seed.is_some() || self.output.json;
        while let Some(dealt) = boards.message().await? {
            if !std::mem::replace(&mut seed_is_known, true) {
                printer.progress.suspend(|| eprintln!("seed {}", dealt.seed()));
            }
            let tiles = dealt.board.as_ref().map_or(&[][..], |board| &board.tiles);
            let board = Board::with_repeats(Some(self.size), tiles).map_err(Failure::other)?;
            let distance = dealt
                .distance
                .map(|distance| {
                    format!(" # {}{}", wording::count(distance, "move"), wording::metric(self.effort.metric()))
                })
                .unwrap_or_default();
            let sign = if distance.is_empty() { " #" } else { ":" };
            let moves = if dealt.moves.is_empty() { String::new() } else { format!("{sign} {}", dealt.moves) };
            printer.result(Ok(dealt), |_| (Outcome::Yes, format!("{board}{distance}{moves}")))?;
        }
        Ok(printer.finish())
    }
}
