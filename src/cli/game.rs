//! `slided hint`, `scramble`, `verify` and `render`.

use clap::Args;
use itertools::Itertools;

use super::{
    Failure, Outcome,
    client::Connection,
    flags::{Effort, Goal, Notation},
    input::Input,
    output::{self, Output, Printer},
};
use crate::{
    puzzle::{Board, Shape},
    rpc::proto,
};

/// Give the next move
#[derive(Args)]
#[command(after_help = "Examples:
  slided hint '8 1 3/4 0 2/7 6 5' --rate-moves
  slided hint '1 2 3/4 0 6/7 5 8' --plan LL --played D")]
pub struct Hint {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// The plan of an earlier hint, so that the new one is never worse
    #[arg(long, value_name = "MOVES")]
    plan: Option<String>,
    /// The moves made since that hint
    #[arg(long, value_name = "MOVES", requires = "plan")]
    played: Option<String>,
    /// Also give the distance after each legal move
    #[arg(long)]
    rate_moves: bool,
    #[command(flatten)]
    effort: Effort,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Hint {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.boards()?;
        let (mut client, mut printer) =
            (self.connection.open(self.effort.time_limit).await?, Printer::new(&self.output, boards.len()));
        for board in boards.iter().map(proto::Board::from) {
            let picture = if printer.is_brief() { String::new() } else { output::draw(&board) };
            let request = proto::HintRequest {
                board: Some(board),
                goal: self.goal.message(),
                metric: self.effort.metric.into(),
                time_limit: self.effort.limit(),
                notation: self.notation as i32,
                plan: self.plan.clone().unwrap_or_default(),
                played: self.played.clone().unwrap_or_default(),
                rate_moves: self.rate_moves,
            };
            printer.result(unary(client.hint(request).await), |hint| (Outcome::Yes, picture + &self.describe(hint)))?;
        }
        printer.finish()
    }

    fn describe(&self, hint: &proto::HintResponse) -> String {
        let (Some(made), Some(plan)) = (&hint.r#move, &hint.summary) else { return "The board is solved.".to_owned() };
        let (next, left, convention) = (output::tile_move(made), output::verdict(plan), self.notation.convention());
        let rating = |rated: &proto::RatedMove| {
            let made = rated.r#move.as_ref().map(output::tile_move).unwrap_or_default();
            let least =
                if rated.lower_bound == rated.length { String::new() } else { format!("{} to ", rated.lower_bound()) };
            format!("\n  {made} leaves {least}{}", output::moves(rated.length()))
        };
        format!(
            "Move {next}. To go: {left}. Plan ({convention}): {}{}",
            plan.moves,
            hint.rated_moves.iter().map(rating).join("")
        )
    }
}

fn unary<T>(reply: Result<tonic::Response<T>, tonic::Status>) -> Result<T, Failure> {
    Ok(reply?.into_inner())
}

/// Deal random solvable boards, one a line
#[derive(Args)]
#[command(after_help = "Examples:
  slided scramble 4x4
  slided scramble 3x3 --distance 20 --count 5 --seed 7
  slided scramble 4x4 --count 100 | slided solve")]
pub struct Scramble {
    /// The width and height
    #[arg(value_name = "WxH")]
    size: Shape,
    #[command(flatten)]
    goal: Goal,
    /// The number of boards
    #[arg(long, default_value = "1", value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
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
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Scramble {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let request = proto::ScrambleRequest {
            width: self.size.width() as i32,
            height: self.size.height() as i32,
            goal: self.goal.message(),
            count: self.count,
            seed: self.seed,
            min_distance: self.distance.or(self.min_distance),
            max_distance: self.distance.or(self.max_distance),
            metric: self.effort.metric.into(),
            time_limit: self.effort.limit(),
        };
        let mut boards = self.connection.open(self.effort.time_limit).await?.scramble(request).await?.into_inner();
        let mut printer = Printer::new(&self.output, self.count as usize);
        let mut seed_is_known = self.seed.is_some() || self.output.json;
        while let Some(dealt) = boards.message().await? {
            if !std::mem::replace(&mut seed_is_known, true) {
                printer.progress.suspend(|| eprintln!("seed {}", dealt.seed()));
            }
            let tiles = dealt.board.as_ref().map_or(&[][..], |board| &board.tiles);
            let board = Board::new(Some(self.size), tiles).map_err(Failure::other)?;
            let distance = dealt.distance.map(|distance| format!(" # {}", output::moves(distance))).unwrap_or_default();
            printer.result(Ok(dealt), |_| (Outcome::Yes, format!("{board}{distance}")))?;
        }
        printer.finish()
    }
}

/// Replay moves, and grade them
#[derive(Args)]
#[command(after_help = "Examples:
  slided verify '1 2 3/4 5 6/0 7 8' --moves LL
  slided verify '1 2 3/4 5 6/0 7 8' --moves 'L D U L' --grade")]
pub struct Verify {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    goal: Goal,
    /// The moves to replay
    #[arg(long)]
    moves: String,
    /// How moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// Also find the best solution and the mistakes
    #[arg(long)]
    grade: bool,
    #[command(flatten)]
    effort: Effort,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Verify {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.boards()?;
        let (mut client, mut printer) =
            (self.connection.open(self.effort.time_limit).await?, Printer::new(&self.output, boards.len()));
        for board in &boards {
            let request = proto::VerifyRequest {
                board: Some(board.into()),
                goal: self.goal.message(),
                moves: self.moves.clone(),
                notation: self.notation as i32,
                metric: self.effort.metric.into(),
                grade: self.grade,
                time_limit: self.effort.limit(),
            };
            printer.result(unary(client.verify(request).await), |report| {
                (Outcome::yes_if(report.verdict() == proto::Verdict::Solved), self.describe(report))
            })?;
        }
        printer.finish()
    }

    fn describe(&self, report: &proto::VerifyResponse) -> String {
        let (length, convention) = (output::moves(report.length()), self.notation.convention());
        let reached = report.board.as_ref().map(output::draw).unwrap_or_default();
        let mut lines = vec![match report.verdict() {
            proto::Verdict::Solved => format!("Solved in {length} ({convention})."),
            proto::Verdict::IllegalMove => {
                format!("{reached}Move {} ({convention}) cannot be made from here.", report.illegal_move())
            }
            _ => format!("{reached}Not solved: this is the board after {length} ({convention})."),
        }];
        if report.solves_if_reversed() {
            let other = if self.notation == Notation::BlankDirection { "tile-direction" } else { "blank-direction" };
            lines.push(format!("The same letters solve it under the other convention: try --notation {other}."));
        }
        if let Some(best) = &report.best {
            lines.push(format!("Best found: {}: {}", output::verdict(best), best.moves));
            lines.extend(report.excess.map(|excess| format!("Over the optimum by {}.", output::moves(excess))));
            let mistakes =
                if report.mistakes.is_empty() { "none".to_owned() } else { report.mistakes.iter().join(", ") };
            lines.push(format!("Moves proven to lead away from the goal: {mistakes}."));
        }
        lines.join("\n")
    }
}

/// Draw a board as SVG, animated along some moves
#[derive(Args)]
#[command(after_help = "Examples:
  slided render '8 6 7/2 5 4/3 0 1' > board.svg
  slided render '1 2 3/4 5 6/0 7 8' --moves LL --tile-color '#fd8' > solution.svg")]
pub struct Render {
    #[command(flatten)]
    input: Input,
    /// Moves to animate
    #[arg(long, conflicts_with = "solve")]
    moves: Option<String>,
    /// How the moves are written
    #[arg(long, default_value = "tile-direction")]
    notation: Notation,
    /// Animate the best solution found in a second
    #[arg(long, conflicts_with = "notation")]
    solve: bool,
    #[command(flatten)]
    goal: Goal,
    /// The side of a tile in pixels [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    tile_size: Option<i32>,
    /// #rgb or #rrggbb [default: #069]
    #[arg(long, value_name = "COLOR")]
    board_color: Option<String>,
    /// #rgb or #rrggbb [default: #FFA]
    #[arg(long, value_name = "COLOR")]
    tile_color: Option<String>,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    connection: Connection,
}

impl Render {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let boards = self.input.boards()?;
        if boards.len() > 1 && !self.output.json {
            return Err(Failure::bad_input(anyhow::anyhow!(
                "there are {} boards, and a picture shows one; --json takes many",
                boards.len()
            )));
        }
        let (mut client, mut printer) = (self.connection.open(None).await?, Printer::new(&self.output, boards.len()));
        for board in boards.iter().map(|board| Some(proto::Board::from(board))) {
            let picture = async {
                let mut moves = self.moves.clone().unwrap_or_default();
                if self.solve {
                    let time_limit = Some(std::time::Duration::from_secs(1).into());
                    let request = proto::HintRequest {
                        board: board.clone(),
                        goal: self.goal.message(),
                        time_limit,
                        ..Default::default()
                    };
                    moves = unary(client.hint(request).await)?.summary.unwrap_or_default().moves;
                }
                let request = proto::RenderRequest {
                    board,
                    moves,
                    notation: self.notation as i32,
                    tile_size: self.tile_size.unwrap_or_default(),
                    board_color: self.board_color.clone().unwrap_or_default(),
                    tile_color: self.tile_color.clone().unwrap_or_default(),
                };
                unary(client.render(request).await)
            };
            printer.result(picture.await, |picture| (Outcome::Yes, picture.svg.trim_end().to_owned()))?;
        }
        printer.finish()
    }
}
