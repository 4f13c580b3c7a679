//! The calls by name: the service's, and those that a package has beside them.

use std::time::Duration;

use futures_util::{StreamExt, TryFutureExt, future, stream};
use slided::binding::{InProcess, Replies};

use crate::arrays;

pub fn open(service: &InProcess, method: String, arguments: Vec<Vec<u8>>, timeout: Option<Duration>) -> Replies {
    let opened = match (method.as_str(), &arguments[..]) {
        // The text of `--groups`, for which the reply is a Goal.
        ("ReadGroups", [text]) => Ok(stream::iter([InProcess::groups(&String::from_utf8_lossy(text))]).boxed()),
        ("Distances", [request, options, tiles]) => arrays::distances(service, request, options, tiles),
        ("OptimalMoves", [request, options, tiles]) => arrays::optimal_moves(service, request, options, tiles),
        ("TrainingSet", [request, options]) => arrays::training_set(service, request, options),
        _ => Ok(service.call(method, arguments, timeout)),
    };
    future::ready(opened).try_flatten_stream().boxed()
}
