//! The service for a program in this process, which hands over the bytes of its requests and gets those of the replies.
//!
//! Bindings to other languages are made from this. It needs no socket and no async runtime: whoever wants a call's
//! replies polls them.

use std::{sync::Arc, time::Duration};

use futures_util::{
    Stream, StreamExt, TryFutureExt, TryStreamExt, future,
    stream::{self, BoxStream},
};
use prost::Message;

use super::{
    fault::{BEST_LENGTH, BEST_MOVES, Code, Failure, Fault, LOWER_BOUND, PROOF_TIME_LEFT, whole_seconds},
    limit::LimitSource,
    proto, reply, request,
    service::Service,
    timing::{MaxTime, Timing},
};
use crate::{
    engine::PendingTables,
    library::{self, Puzzle, Settings, Solver},
    platform::{Driver, Runtime, Task},
    puzzle::{Board, Shape, text::GroupText},
};

/// The longest time limit, which keeps every deadline within the clock's range.
const MAX_TIME: Duration = Duration::from_secs(365 * 24 * 3600);

/// The encoded replies of a call, up to its failure. Dropping them cancels it.
pub type Replies = BoxStream<'static, Result<Vec<u8>, Failure>>;

/// An engine, with the service's calls and the library's.
pub struct InProcess {
    service: Arc<Service>,
    solver: Solver,
}

impl InProcess {
    /// The time limit of a search for a proof, unless it is given one.
    pub const DEFAULT_TIME_LIMIT: Duration = Service::LOCAL_TIME_LIMIT;

    /// A service with the engine of a solver.
    pub fn new(solver: Solver) -> Self {
        let max_time =
            MaxTime { time: MAX_TIME, source: LimitSource::MaxTime, default: Some(Self::DEFAULT_TIME_LIMIT) };
        let service = Service { engine: solver.engine.clone(), max_time, pending_tables: PendingTables::Ignore };
        Self { service: Arc::new(service), solver }
    }

    /// A service that starts no thread and opens no file. It works only while its driver is run.
    pub fn without_threads() -> (Self, Driver) {
        let (runtime, driver) = Runtime::without_threads();
        let settings = Settings { workers: 1, table_dir: None, ..Settings::default() };
        (Self::new(Solver::on(runtime, settings).expect("only starting a thread can fail")), driver)
    }

    /// Runs a future beside the calls, until it ends or the result is dropped.
    pub fn spawn(&self, future: impl Future<Output = ()> + Send + 'static) -> Task<()> {
        self.service.engine.runtime().spawn(future)
    }

    /// For calls on arrays, which have no messages.
    pub fn solver(&self) -> &Solver {
        &self.solver
    }

    /// Makes the call that the schema names `method`. A `timeout` has the effect of a gRPC deadline.
    ///
    /// It begins when it is first polled. If it has one reply, it then runs whether or not it is polled again.
    pub fn call(&self, method: String, requests: Vec<Vec<u8>>, timeout: Option<Duration>) -> Replies {
        let service = self.service.clone();
        let engine = service.engine.clone();
        let timing = Timing::new(engine.runtime().now(), timeout, service.max_time);
        let opened = async move {
            let opening = engine.spawn(async move { Ok(open(&service, &method, requests, timing).await) });
            opening.await?
        };
        opened.try_flatten_stream().map_err(|fault| Failure::from(&fault)).boxed()
    }

    /// The puzzle of a ScrambleRequest's size, goal and metric, with its width and height, for any boards of so many
    /// cells. If the request has no size, that is its goal board's, or else that of a square of those cells.
    pub fn puzzle(request: &[u8], cells: Option<usize>) -> Result<(Puzzle, [usize; 2]), Failure> {
        let read = || {
            let proto::ScrambleRequest { width, height, goal, metric, .. } = decode(request)?;
            let has_board = matches!(goal, Some(proto::Goal { kind: Some(proto::goal::Kind::Board(_)), .. }));
            let shape = match request::shape("", width, height)? {
                None if !has_board => Some(square(cells.unwrap_or(0))?),
                shape => shape,
            };
            let goal = request::goal(&goal, shape)?;
            if let Some(cells) = cells.filter(|&cells| cells != goal.shape().cells()) {
                let cause = format!("each has {cells} cells, and the goal is {}", goal.shape());
                return Err(Fault::invalid("boards", cause));
            }
            let size = [goal.shape().width(), goal.shape().height()];
            Ok((Puzzle::of_parts(goal, request::metric(metric)?), size))
        };
        read().map_err(|fault: Fault| Failure::from(&fault))
    }

    /// The Goal message, encoded, that has the groups of a text as the command's `--groups` reads it.
    pub fn groups(text: &str) -> Result<Vec<u8>, Failure> {
        let groups: GroupText = text.parse().map_err(|cause| Failure::from(&Fault::invalid("goal.groups", cause)))?;
        Ok(proto::Goal::from(&groups).encode_to_vec())
    }
}

fn square(cells: usize) -> Result<Shape, Fault> {
    Board::square(cells).map_err(|cause| Fault::invalid("boards", cause))
}

async fn open(
    service: &Service,
    method: &str,
    requests: Vec<Vec<u8>>,
    timing: Timing,
) -> Result<BoxStream<'static, Result<Vec<u8>, Fault>>, Fault> {
    Ok(match method {
        "Check" => single(service.check(only(&requests)?, timing).await?),
        "Solve" => encoded(service.solve(only(&requests)?, timing).await?),
        "CheckBatch" => encoded(service.check_batch(items(requests))),
        "SolveBatch" => encoded(service.solve_batch(items(requests), timing)),
        "ListSolutions" => encoded(service.list_solutions(only(&requests)?, timing).await?),
        "SearchPart" => encoded(service.search_part(only(&requests)?, timing).await?),
        "Hint" => single(service.hint(only(&requests)?, timing).await?),
        "Scramble" => encoded(service.scramble(only(&requests)?, timing).await?),
        "Verify" => single(service.verify(only(&requests)?, timing).await?),
        "ConvertMoves" => single(service.convert_moves(only(&requests)?, timing).await?),
        "Render" => single(service.render(only(&requests)?, timing).await?),
        "GetInfo" => single(service.get_info(only(&requests)?)),
        _ => return Err(Fault::invalid("method", "the service has no such call")),
    })
}

fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, Fault> {
    request::check_size(bytes.len())?;
    M::decode(bytes).map_err(|cause| Fault::invalid("request", cause))
}

fn only<M: Message + Default>(requests: &[Vec<u8>]) -> Result<M, Fault> {
    match requests {
        [request] => decode(request),
        _ => Err(Fault::invalid("request", "this call takes exactly one")),
    }
}

fn items<M: Message + Default>(requests: Vec<Vec<u8>>) -> impl Stream<Item = Result<M, Fault>> {
    stream::iter(requests).map(|request| decode(&request))
}

fn single(reply: impl Message + 'static) -> BoxStream<'static, Result<Vec<u8>, Fault>> {
    encoded(stream::once(future::ok(reply)))
}

fn encoded<M: Message>(
    replies: impl Stream<Item = Result<M, Fault>> + Send + 'static,
) -> BoxStream<'static, Result<Vec<u8>, Fault>> {
    replies.map_ok(|reply| reply.encode_to_vec()).boxed()
}

impl From<library::Error> for Failure {
    fn from(error: library::Error) -> Self {
        let message = error.to_string();
        let failure = |code: Code| Self::new(code, message);
        match error {
            library::Error::Invalid(_) => failure(Code::InvalidArgument),
            library::Error::Unsolvable(_) => failure(Code::FailedPrecondition),
            library::Error::Failed(_) => failure(Code::Internal),
            library::Error::TimeRanOut(library::TimeOut { lower_bound, best, proof_time_left, .. }) => {
                failure(Code::DeadlineExceeded).with_facts([
                    (LOWER_BOUND, lower_bound.map(|bound| bound.to_string())),
                    (BEST_LENGTH, best.as_ref().map(|best| best.length.to_string())),
                    (BEST_MOVES, best.map(|best| best.moves).filter(|moves| moves.len() <= reply::MAX_BEST_BYTES)),
                    (PROOF_TIME_LEFT, proof_time_left.map(whole_seconds)),
                ])
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::platform::block_on;

    fn replies<R: Message + Default>(
        method: &str,
        requests: &[impl Message],
        timeout: Option<Duration>,
    ) -> Result<Vec<R>, Failure> {
        let service =
            InProcess::new(Solver::with_settings(Settings { table_dir: None, ..Settings::default() }).unwrap());
        let replies = service.call(method.to_owned(), requests.iter().map(Message::encode_to_vec).collect(), timeout);
        block_on(replies.map_ok(|reply| R::decode(&*reply).unwrap()).try_collect())
    }

    fn solve(text: &str) -> proto::SolveRequest {
        let board = Some(proto::Board { text: text.to_owned(), ..Default::default() });
        proto::SolveRequest { board, quality: proto::Quality::Optimal.into(), ..Default::default() }
    }

    #[test]
    fn every_call_of_the_schema_is_there() {
        let schema = include_str!("../../proto/slided/v1/solver.proto");
        let methods: Vec<_> =
            schema.lines().filter_map(|line| line.strip_prefix("  rpc ")?.split('(').next()).collect();
        let is_unknown = |method| replies::<()>(method, &[()], None).is_err_and(|it| it.message.starts_with("method"));
        assert!(methods.contains(&"Solve") && is_unknown("Dissolve"));
        assert!(!methods.into_iter().any(is_unknown));
    }

    #[test]
    fn a_batch_is_answered_with_no_async_runtime() {
        let item = |text| proto::SolveBatchRequest { id: String::new(), request: Some(solve(text)) };
        let replies: Vec<proto::SolveBatchResponse> =
            replies("SolveBatch", &[item("8 6 7/2 5 4/3 0 1")], None).unwrap();
        let [proto::SolveBatchResponse { result: Some(proto::solve_batch_response::Result::Summary(summary)), .. }] =
            &replies[..]
        else {
            panic!("{replies:?}")
        };
        assert_eq!(summary.length, Some(31));
    }

    #[test]
    fn with_no_threads_tables_are_built_between_searches_and_deadlines_are_kept() {
        let (service, mut driver) = InProcess::without_threads();
        let mut summary = |request: proto::SolveRequest, timeout| {
            let replies = service.call("Solve".to_owned(), vec![request.encode_to_vec()], timeout);
            let replies: Vec<_> = driver.block_on(replies.try_collect())?;
            match proto::SolveResponse::decode(&**replies.last().unwrap()).unwrap().event {
                Some(proto::solve_response::Event::Summary(summary)) => Ok::<_, Failure>(summary),
                other => panic!("{other:?}"),
            }
        };
        // The first of Korf's hundred boards, turned so that the blank's home is last.
        let korf = solve("13 6 8 12/15 14 0 10/11 7 4 5/9 1 3 2");
        assert_eq!(summary(korf, None).unwrap().length, Some(57));
        let hopeless = solve(&Puzzle::new(30, 30).unwrap().shuffle(1).to_string());
        assert_eq!(summary(hopeless, Some(Duration::from_millis(50))).unwrap_err().reason, "TIME_RAN_OUT");
        assert!(service.service.engine.tables().bytes() > 0);
    }

    #[test]
    fn a_refusal_of_moves_has_their_place_among_its_facts() {
        let board = proto::Board { text: "1 2/3 0".to_owned(), ..Default::default() };
        for (moves, place) in [("R // first\n D D", ["2", "4"]), ("R?", ["1", "2"])] {
            let request = proto::ConvertMovesRequest {
                moves: moves.to_owned(),
                board: Some(board.clone()),
                ..Default::default()
            };
            let failure = replies::<()>("ConvertMoves", &[request], None).unwrap_err();
            assert_eq!(["line", "character"].map(|key| &*failure.facts[key]), place);
        }
    }

    #[test]
    fn a_timeout_ends_a_search_with_its_bounds() {
        let hopeless = solve(&Puzzle::new(9, 9).unwrap().shuffle(1).to_string());
        let failure = replies::<()>("Solve", &[hopeless], Some(Duration::from_millis(50))).unwrap_err();
        assert_eq!((failure.reason, &*failure.facts["limit_source"]), ("TIME_RAN_OUT", "grpc_deadline"));
        assert!(failure.facts.contains_key(LOWER_BOUND));
    }
}
