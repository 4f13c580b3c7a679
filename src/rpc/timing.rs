//! When a call arrived, and when it must be answered.

use std::time::{Duration, Instant};

use tonic::Request;

use super::Fault;

/// The part of a gRPC deadline that is kept for sending: a fifth, within these bounds, and never
/// more than half.
const MARGINS: (Duration, Duration) = (Duration::from_millis(25), Duration::from_millis(250));

/// When a request's headers came, which may be long before its message has.
#[derive(Clone, Copy)]
pub struct Arrival(pub Instant);

#[derive(Clone, Copy)]
pub struct Timing {
    arrival: Instant,
    max_time: Duration,
    /// The client's deadline, less the margin.
    client: Option<Instant>,
}

impl Timing {
    pub fn of<T>(request: &Request<T>, max_time: Duration) -> Self {
        let arrival = request.extensions().get().map_or_else(Instant::now, |&Arrival(at)| at);
        let timeout = request.metadata().get("grpc-timeout").and_then(|value| grpc_timeout(value.to_str().ok()?));
        let usable = |timeout: Duration| timeout - (timeout / 5).clamp(MARGINS.0, MARGINS.1).min(timeout / 2);
        Self { arrival, max_time, client: timeout.and_then(|timeout| arrival.checked_add(usable(timeout))) }
    }

    /// The timing of a batch's item that is taken up now.
    pub fn for_item(self) -> Self {
        Self { arrival: Instant::now(), ..self }
    }

    /// Keeps more of the client's deadline for sending.
    pub fn reserving(self, sending: impl FnOnce() -> Duration) -> Self {
        Self { client: self.client.map(|deadline| deadline.checked_sub(sending()).unwrap_or(self.arrival)), ..self }
    }

    /// The deadline in force, given a request's `time_limit` and the call's default for it.
    pub fn deadline(self, limit: Option<pbjson_types::Duration>, default: Option<Duration>) -> Result<Instant, Fault> {
        let given = limit.map(|pbjson_types::Duration { seconds, nanos }| {
            match (u64::try_from(seconds), u32::try_from(nanos)) {
                (Ok(seconds), Ok(nanos @ ..1_000_000_000)) => Ok(Duration::new(seconds, nanos)),
                _ => Err(Fault::invalid("time_limit", "it is negative or malformed")),
            }
        });
        let own = self.arrival + given.transpose()?.or(default).map_or(self.max_time, |limit| limit.min(self.max_time));
        Ok(self.client.map_or(own, |client| client.min(own)))
    }

    pub fn elapsed(self) -> pbjson_types::Duration {
        self.arrival.elapsed().into()
    }
}

/// Reads the `grpc-timeout` header: up to eight digits and a unit.
fn grpc_timeout(header: &str) -> Option<Duration> {
    let (count, unit) = header.split_at_checked(header.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    unit.checked_mul(count.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_of_the_three_limits_is_in_force() {
        let millis = |timeout: Option<u64>, limit: Option<u64>| {
            let mut request = Request::new(());
            timeout.inspect(|&timeout| request.set_timeout(Duration::from_millis(timeout)));
            let timing = Timing::of(&request, Duration::from_secs(60));
            let deadline = timing.deadline(limit.map(|limit| Duration::from_millis(limit).into()), None);
            (deadline.unwrap() - timing.arrival).as_millis()
        };
        assert_eq!(
            [millis(None, None), millis(None, Some(90_000)), millis(Some(9000), Some(70))],
            [60_000, 60_000, 70]
        );
        assert_eq!([20, 500, 9000].map(|timeout| millis(Some(timeout), Some(30_000))), [10, 400, 8750]);
    }
}
