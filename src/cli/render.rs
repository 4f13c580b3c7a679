//! `slided render`.

use std::time::Duration;

use clap::Args;

use super::{
    Failure, Outcome,
    client::{Connection, unary},
    flags::Notation,
    goal::GoalFlags,
    input::InputFlags,
    output::{OutputFlags, Printer},
};
use crate::{puzzle::Metric, rpc::proto};

/// How long `--solve` searches.
const SOLVE_TIME: Duration = Duration::from_secs(1);

/// Draw a board as SVG, animated along some moves
#[derive(Args)]
#[command(after_help = "Examples:
  slided render '8 6 7/2 5 4/3 0 1' > board.svg
  slided render '1 2 3/4 5 6/0 7 8' --moves LL --tile-color '#fd8' > solution.svg")]
pub struct Render {
    #[command(flatten)]
    input: InputFlags,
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
    goal: GoalFlags,
    /// The side of a tile in pixels [default: 50]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..))]
    tile_size: Option<i32>,
    /// The colour of the board, as #rgb or #rrggbb, in place of #069
    #[arg(long, value_name = "COLOR")]
    board_color: Option<String>,
    /// The colour of the tiles, in place of #FFA
    #[arg(long, value_name = "COLOR")]
    tile_color: Option<String>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    connection: Connection,
}

impl Render {
    pub async fn run(self) -> Result<Outcome, Failure> {
        let (rows, census) = self.input.open(&self.goal, self.notation, Some(Metric::SingleTile))?.checked()?;
        let boards = census.boards();
        if boards > 1 && !self.output.json {
            return Err(Failure::bad_input(anyhow::anyhow!(
                "there are {boards} boards, and a picture shows one; --json takes many"
            )));
        }
        let mut session = self.connection.open(None, boards).await?;
        let mut printer = Printer::new(&self.output, boards);
        for row in rows {
            let row = row?;
            let picture = async {
                let (board, goal) = row.puzzle()?;
                let mut moves = self.moves.clone().unwrap_or_default();
                if self.solve {
                    let request = proto::HintRequest {
                        board: board.clone(),
                        goal: goal.clone(),
                        time_limit: Some(SOLVE_TIME.into()),
                        ..Default::default()
                    };
                    moves = unary(session.client.hint(request).await)?.summary.unwrap_or_default().moves;
                }
                let request = proto::RenderRequest {
                    board,
                    goal,
                    moves,
                    notation: self.notation as i32,
                    tile_size: self.tile_size.unwrap_or_default(),
                    board_color: self.board_color.clone().unwrap_or_default(),
                    tile_color: self.tile_color.clone().unwrap_or_default(),
                };
                unary(session.client.render(request).await)
            };
            printer.result(picture.await, |picture| (Outcome::Yes, picture.svg.trim_end().to_owned()))?;
        }
        Ok(printer.finish())
    }
}
