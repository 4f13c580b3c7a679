//! When a call arrived, and when it must be answered.

use std::time::Duration;

use super::{
    Fault,
    limit::{Limit, LimitSource},
};
use crate::platform::Instant;

const MIN_MARGIN: Duration = Duration::from_millis(25);
const MAX_MARGIN: Duration = Duration::from_millis(250);

/// The part of a gRPC deadline that is kept for sending: a fifth, within the bounds, and never more than half.
fn margin(timeout: Duration) -> Duration {
    (timeout / 5).clamp(MIN_MARGIN, MAX_MARGIN).min(timeout / 2)
}

/// The longest time that a service gives to a call.
#[derive(Clone, Copy)]
pub struct MaxTime {
    pub time: Duration,
    pub source: LimitSource,
    /// What a call gets that has no limit and no default of its own, if that is less.
    pub default: Option<Duration>,
}

#[derive(Clone, Copy)]
pub struct Timing {
    arrival: Instant,
    max_time: MaxTime,
    /// The client's deadline, less the margin.
    client: Option<Instant>,
}

impl Timing {
    /// `timeout` is the time from the arrival to the client's deadline.
    pub fn new(arrival: Instant, timeout: Option<Duration>, max_time: MaxTime) -> Self {
        let client = timeout.and_then(|timeout| arrival.checked_add(timeout - margin(timeout)));
        Self { arrival, max_time, client }
    }

    /// The timing of a batch's item that is read now.
    pub fn for_item(self) -> Self {
        Self { arrival: Instant::now(), ..self }
    }

    /// Keeps more of the client's deadline for sending.
    pub fn reserving(self, sending: impl FnOnce() -> Duration) -> Self {
        Self { client: self.client.map(|deadline| deadline.checked_sub(sending()).unwrap_or(self.arrival)), ..self }
    }

    /// The limit in force, given a request's `time_limit` and the call's default for it.
    pub fn limit(self, given: Option<pbjson_types::Duration>, default: Option<Duration>) -> Result<Limit, Fault> {
        let given = given.map(|pbjson_types::Duration { seconds, nanos }| {
            match (u64::try_from(seconds), u32::try_from(nanos)) {
                (Ok(seconds), Ok(nanos @ ..1_000_000_000)) => {
                    Ok((Duration::new(seconds, nanos), LimitSource::TimeLimit))
                }
                _ => Err(Fault::invalid("time_limit", "it is negative or malformed")),
            }
        });
        let limits = [
            given.transpose()?.or(default.or(self.max_time.default).map(|time| (time, LimitSource::Default))),
            Some((self.max_time.time, self.max_time.source)),
            self.client.map(|client| (client.saturating_duration_since(self.arrival), LimitSource::GrpcDeadline)),
        ];
        let (time, source) = limits.into_iter().flatten().min_by_key(|&(time, _)| time).expect("there is a maximum");
        Ok(Limit { arrival: self.arrival, time, source, latest: self.client })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_of_the_limits_is_in_force_and_is_named() {
        use LimitSource::*;
        let millis = |timeout: Option<u64>, given: Option<u64>, default: Option<u64>| {
            let max_time = super::MaxTime { time: Duration::from_secs(60), source: MaxTime, default: None };
            let timing = Timing::new(Instant::now(), timeout.map(Duration::from_millis), max_time);
            let given = given.map(|given| Duration::from_millis(given).into());
            let limit = timing.limit(given, default.map(Duration::from_millis)).unwrap();
            (limit.time.as_millis(), limit.source)
        };
        assert_eq!(millis(None, None, None), (60_000, MaxTime));
        assert_eq!(millis(None, Some(90_000), Some(100)), (60_000, MaxTime));
        assert_eq!(millis(None, None, Some(100)), (100, Default));
        assert_eq!(millis(Some(9000), Some(700), Some(100)), (700, TimeLimit));
        let shortened = [20, 500, 9000].map(|timeout| millis(Some(timeout), Some(30_000), None));
        assert_eq!(shortened, [10, 400, 8750].map(|time| (time, GrpcDeadline)));
    }

    #[test]
    fn a_services_default_gives_way_to_a_calls_own_and_to_any_limit_that_is_asked_for() {
        let default = Some(Duration::from_secs(60));
        let max_time = MaxTime { time: Duration::from_secs(9000), source: LimitSource::MaxTime, default };
        let seconds = |given: Option<u64>, default: Option<u64>| {
            let given = given.map(|given| Duration::from_secs(given).into());
            let limit = Timing::new(Instant::now(), None, max_time).limit(given, default.map(Duration::from_secs));
            limit.unwrap().time.as_secs()
        };
        assert_eq!([seconds(None, None), seconds(None, Some(1)), seconds(Some(3600), None)], [60, 1, 3600]);
    }
}
