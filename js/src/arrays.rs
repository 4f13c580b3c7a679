//! The calls on arrays, which go straight to the library. An array comes and goes as its bytes.
//!
//! Each takes a ScrambleRequest, for its size, goal and metric, and [`Options`] as JSON.

use std::{fmt::Display, time::Duration};

use bytemuck::{NoUninit, pod_collect_to_vec};
use futures_util::{StreamExt, TryFutureExt, stream};
use prost::Message;
use serde::Deserialize;
use slided::{
    Puzzle, Search,
    binding::{Code, Failure, InProcess, Replies, proto::ScrambleRequest},
};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Options {
    /// Those of a board, which give the size if nothing else does.
    cells: Option<usize>,
    time_limit_ms: Option<f64>,
}

/// The reply has an `i32` for each board.
pub fn distances(service: &InProcess, request: &[u8], options: &[u8], tiles: &[u8]) -> Result<Replies, Failure> {
    let (puzzle, time_limit) = read(request, options)?;
    let search = service.solver().distances(&puzzle, pod_collect_to_vec::<u8, u32>(tiles), time_limit);
    Ok(replies(search, |distances| {
        let numbers: Vec<i32> = distances.into_iter().map(|distance| distance.map_or(-1, u32::cast_signed)).collect();
        [bytes(&numbers)]
    }))
}

/// The reply has four bytes for each board.
pub fn optimal_moves(service: &InProcess, request: &[u8], options: &[u8], tiles: &[u8]) -> Result<Replies, Failure> {
    let (puzzle, time_limit) = read(request, options)?;
    let search = service.solver().optimal_moves(&puzzle, pod_collect_to_vec::<u8, u32>(tiles), time_limit);
    Ok(replies(search, |moves| [bytes(moves.as_flattened())]))
}

/// The request also has the seed, the count and the distances. The replies are the boards, their distances and their
/// optimal moves.
pub fn training_set(service: &InProcess, request: &[u8], options: &[u8]) -> Result<Replies, Failure> {
    let (puzzle, time_limit) = read(request, options)?;
    let request = ScrambleRequest::decode(request).map_err(invalid)?;
    let natural = |name, number: i32| u32::try_from(number).map_err(|_| invalid(format_args!("{name} is negative")));
    let count = natural("count", request.count)? as usize;
    let distances = natural("min_distance", request.min_distance())?..=natural("max_distance", request.max_distance())?;
    let search = service.solver().training_set(&puzzle, request.seed().cast_unsigned(), count, distances, time_limit);
    Ok(replies(search, |set| [bytes(&set.boards), bytes(&set.distances), bytes(set.optimal_moves.as_flattened())]))
}

fn read(request: &[u8], options: &[u8]) -> Result<(Puzzle, Duration), Failure> {
    let Options { cells, time_limit_ms } = serde_json::from_slice(options).map_err(invalid)?;
    let time_limit = match time_limit_ms {
        Some(milliseconds) if milliseconds < 0.0 => return Err(invalid("time_limit is negative")),
        Some(milliseconds) => crate::duration(milliseconds).unwrap_or(Duration::MAX),
        None => InProcess::DEFAULT_TIME_LIMIT,
    };
    Ok((InProcess::puzzle(request, cells)?.0, time_limit))
}

fn replies<T: Send + 'static, const N: usize>(search: Search<T>, arrays: fn(T) -> [Vec<u8>; N]) -> Replies {
    search.map_ok(move |answer| stream::iter(arrays(answer).map(Ok))).err_into().try_flatten_stream().boxed()
}

fn bytes<T: NoUninit>(values: &[T]) -> Vec<u8> {
    bytemuck::cast_slice(values).to_vec()
}

fn invalid(cause: impl Display) -> Failure {
    Failure::new(Code::InvalidArgument, cause)
}
