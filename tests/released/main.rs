//! A program written against release 0.2.0. It uses every public item and trait implementation of
//! that release, and must go on compiling as it is.

#![allow(clippy::type_complexity, reason = "the types spell out the released signatures")]

use std::{
    error, fmt,
    hash::Hash,
    io,
    ops::RangeInclusive,
    panic::{RefUnwindSafe, UnwindSafe},
    str::FromStr,
    time::Duration,
};

use slided::{
    Board, Direction, Error, Goal, Grouping, Metric, Progress, Puzzle, Quality, Search, Solution, Solvability, Solver,
    Verification,
};

const _: fn(usize, usize, &[u32]) -> Result<Board, Error> = Board::new;
const _: fn(&str) -> Result<Board, Error> = Board::from_str;
const _: fn(&Board) -> usize = Board::width;
const _: fn(&Board) -> usize = Board::height;
const _: fn(&Board) -> &[u32] = Board::tiles;
const _: fn(&Board, &[Direction]) -> Option<Board> = Board::after;
const _: fn(Direction) -> char = Direction::letter;

const _: fn(usize, usize) -> Result<Puzzle, Error> = Puzzle::new;
const _: fn(&Board) -> Puzzle = Puzzle::of;
const _: fn(Puzzle, Goal) -> Result<Puzzle, Error> = Puzzle::with_goal;
const _: fn(Puzzle, Grouping) -> Puzzle = Puzzle::with_grouping;
const _: fn(Puzzle, &[u32]) -> Result<Puzzle, Error> = Puzzle::with_groups;
const _: fn(Puzzle, Metric) -> Puzzle = Puzzle::with_metric;
const _: fn(&Puzzle, &Board) -> Result<Solvability, Error> = Puzzle::check;
const _: fn(&Puzzle, &Board, &[Direction]) -> Result<Verification, Error> = Puzzle::verify;
const _: fn(&Puzzle, u64) -> Board = Puzzle::shuffle;

const _: fn() -> io::Result<Solver> = Solver::new;
const _: fn(&Solver, &str, Duration) -> Result<Solution, Error> = Solver::solve;
const _: fn(usize) -> io::Result<Solver> = Solver::with_workers;
const _: fn(&Solver, &Puzzle, &Board, Quality, Duration) -> Search<Solution> = Solver::start;
const _: fn(&Solver, &Puzzle, &Board, &[Direction], &[Direction], Duration) -> Search = Solver::hint;
const _: fn(&Solver, &Puzzle, u64, RangeInclusive<u32>, Duration) -> Search<Board> = Solver::scramble;
const _: fn(Search) -> Result<Solution, Error> = Search::wait;
const _: fn(Search<Board>) -> Result<Board, Error> = Search::wait;
const _: fn(&Search) -> Option<Progress> = Search::progress;
const _: fn(&Solution) -> bool = Solution::is_optimal;
const _: fn(&Solution) -> Vec<Direction> = Solution::directions;
#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = slided::main;

const _: fn(Progress) -> (usize, Option<usize>, u64, Option<Duration>) =
    |Progress { lower_bound, best_length, nodes, proof_time_left, .. }| {
        (lower_bound, best_length, nodes, proof_time_left)
    };

const fn crosses_threads<T: Send + Sync + Unpin + 'static>() {}
const fn is_plain_data<T: Clone + fmt::Debug + UnwindSafe + RefUnwindSafe + Send + Sync + Unpin + 'static>() {}
const fn is_comparable<T: Eq>() {}
const fn is_key<T: Eq + Hash>() {}
const fn is_copied<T: Copy>() {}
const fn is_error<T: error::Error>() {}
const fn is_future<F: Future<Output = Result<T, Error>> + Send + Unpin + 'static, T>() {}

const _: () = {
    crosses_threads::<Solver>();
    is_future::<Search, Solution>();
    is_future::<Search<Board>, Board>();
    is_error::<Error>();

    is_plain_data::<Board>();
    is_plain_data::<Direction>();
    is_plain_data::<Error>();
    is_plain_data::<Goal>();
    is_plain_data::<Grouping>();
    is_plain_data::<Metric>();
    is_plain_data::<Progress>();
    is_plain_data::<Puzzle>();
    is_plain_data::<Quality>();
    is_plain_data::<Solution>();
    is_plain_data::<Solvability>();
    is_plain_data::<Verification>();

    is_comparable::<Goal>();
    is_comparable::<Progress>();
    is_comparable::<Puzzle>();
    is_comparable::<Solution>();
    is_comparable::<Solvability>();
    is_comparable::<Verification>();

    is_key::<Board>();
    is_key::<Direction>();
    is_key::<Grouping>();
    is_key::<Metric>();
    is_key::<Quality>();

    is_copied::<Direction>();
    is_copied::<Grouping>();
    is_copied::<Metric>();
    is_copied::<Progress>();
    is_copied::<Quality>();
};

const LIMIT: Duration = Duration::from_secs(60);
/// Its one optimal solution slides two tiles to the left.
const NEAR: &str = "1 2 3/4 5 6/0 7 8";

fn solve(board: &str) -> Result<Solution, Error> {
    Solver::new().expect("threads can be started").solve(board, LIMIT)
}

#[test]
fn a_solution_has_the_tiles_directions_and_a_bound() {
    let solution = solve(NEAR).unwrap();
    assert!(solution.is_optimal());
    assert_eq!(solution.directions(), [Direction::Left; 2]);
    let Solution { moves, lower_bound, length, .. } = solution;
    let fields: (String, usize, usize) = (moves, lower_bound, length);
    assert_eq!(fields, ("LL".to_owned(), 2, 2));
}

#[test]
fn a_board_is_written_as_it_is_read() {
    let board: Board = NEAR.parse().unwrap();
    assert_eq!(board.to_string(), NEAR);
    assert_eq!(board, Board::new(3, 3, &[1, 2, 3, 4, 5, 6, 0, 7, 8]).unwrap());
}

#[test]
fn there_are_just_four_directions() {
    for direction in [Direction::Up, Direction::Down, Direction::Left, Direction::Right] {
        let letter = match direction {
            Direction::Up => 'U',
            Direction::Down => 'D',
            Direction::Left => 'L',
            Direction::Right => 'R',
        };
        assert_eq!(direction.letter(), letter);
    }
}

#[test]
fn the_defaults_are_the_usual_puzzle() {
    assert_eq!(Goal::default(), Goal::BlankLast);
    assert_eq!(Metric::default(), Metric::SingleTile);
    assert_eq!(Quality::default(), Quality::Best);
}

#[test]
fn a_puzzle_checks_and_verifies() {
    let puzzle = Puzzle::new(3, 3).unwrap().with_metric(Metric::MultiTile);
    let Solvability { is_solvable, explanation, repair, .. } = puzzle.check(&NEAR.parse().unwrap()).unwrap();
    let fields: (bool, String, Option<[u32; 2]>) = (is_solvable, explanation, repair);
    assert!(matches!(fields, (true, _, None)));

    let verification = puzzle.verify(&NEAR.parse().unwrap(), &[Direction::Left; 3]).unwrap();
    let Verification { is_solved, illegal_move, board, length, .. } = verification;
    let fields: (bool, Option<usize>, Board, usize) = (is_solved, illegal_move, board, length);
    assert_eq!(fields, (false, Some(2), "1 2 3/4 5 6/7 8 0".parse().unwrap(), 1));
}

#[test]
fn each_goal_grouping_and_quality_can_be_solved() {
    let solver = Solver::with_workers(1).unwrap();
    let usual = Puzzle::new(3, 3).unwrap();
    let goals = [Goal::BlankLast, Goal::BlankFirst, Goal::Spiral, Goal::Snake, Goal::Board(NEAR.parse().unwrap())];
    let groupings =
        [Grouping::Rows, Grouping::Fringe, Grouping::SplitFringe, Grouping::Diagonals, Grouping::Checkerboard];
    for (goal, grouping) in goals.into_iter().zip(groupings) {
        let puzzle = usual.clone().with_goal(goal).unwrap().with_grouping(grouping);
        let board = puzzle.shuffle(1);
        for quality in [Quality::First, Quality::Best, Quality::Optimal] {
            let solution = solver.start(&puzzle, &board, quality, LIMIT).wait().unwrap();
            assert!(puzzle.verify(&board, &solution.directions()).unwrap().is_solved);
        }
    }
}

#[test]
fn each_fault_has_its_variant() {
    assert!(matches!(solve("1 2 3/4 5"), Err(Error::Invalid(_))));
    assert!(matches!(solve("1 2 3/4 5 6/8 7 0"), Err(Error::Unsolvable(_))));
}

/// The variant held a `String`. CHANGELOG.md has the step for programs that do more than display it.
#[test]
fn a_time_out_shows_its_message() {
    let puzzle = Puzzle::new(9, 9).unwrap();
    match Solver::new().unwrap().start(&puzzle, &puzzle.shuffle(1), Quality::Optimal, Duration::ZERO).wait() {
        Err(Error::TimeRanOut(message)) => assert!(format!("{message}").starts_with("time ran out")),
        other => panic!("{other:?}"),
    }
}

#[test]
fn each_variant_shows_its_message() {
    let variants: [fn(String) -> Error; 3] = [Error::Invalid, Error::Unsolvable, Error::Failed];
    for variant in variants {
        assert_eq!(variant("the cause".to_owned()).to_string(), "the cause");
    }
}
