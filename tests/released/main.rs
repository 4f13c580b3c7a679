//! A program written against release 0.1.0. It uses every public item and trait implementation of
//! that release, and must go on compiling as it is.

use std::{
    error, fmt, io,
    panic::{RefUnwindSafe, UnwindSafe},
    time::Duration,
};

use slided::{Error, Solution, Solver};

const _: fn() -> io::Result<Solver> = Solver::new;
const _: fn(&Solver, &str, Duration) -> Result<Solution, Error> = Solver::solve;
const _: fn(&Solution) -> bool = Solution::is_optimal;
#[cfg(feature = "cli")]
const _: fn() -> std::process::ExitCode = slided::main;

const fn crosses_threads<T: Send + Sync + Unpin + 'static>() {}
const fn is_plain_data<T: Clone + fmt::Debug + UnwindSafe + RefUnwindSafe>() {}
const fn is_comparable<T: Eq>() {}
const fn is_error<T: error::Error>() {}

const _: () = {
    crosses_threads::<Solver>();
    crosses_threads::<Solution>();
    crosses_threads::<Error>();
    is_plain_data::<Solution>();
    is_plain_data::<Error>();
    is_comparable::<Solution>();
    is_error::<Error>();
};

fn solve(board: &str) -> Result<Solution, Error> {
    Solver::new().expect("threads can be started").solve(board, Duration::from_secs(60))
}

#[test]
fn a_solution_has_the_tiles_directions_and_a_bound() {
    let solution = solve("1 2 3/4 5 6/0 7 8").unwrap();
    assert!(solution.is_optimal());
    let Solution { moves, lower_bound, .. } = solution;
    let fields: (String, usize) = (moves, lower_bound);
    assert_eq!(fields, ("LL".to_owned(), 2));
}

#[test]
fn each_fault_has_its_variant() {
    assert!(matches!(solve("1 2 3/4 5"), Err(Error::Invalid(_))));
    assert!(matches!(solve("1 2 3/4 5 6/8 7 0"), Err(Error::Unsolvable(_))));
}

#[test]
fn each_variant_shows_its_message() {
    let variants: [fn(String) -> Error; 3] = [Error::Invalid, Error::Unsolvable, Error::Failed];
    for variant in variants {
        assert_eq!(variant("the cause".to_owned()).to_string(), "the cause");
    }
}
