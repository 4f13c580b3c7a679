//! Divides parts so finely that a kill never costs more than a minute.
//!
//! Parts are planned to be far shorter than that, but on another machine, and by a forecast of their mean.

use std::time::Duration;

use crate::search::exact::prefixes::Subpart;

/// The time limit of each search.
pub const LONGEST_SEARCH: Duration = Duration::from_secs(50);
/// Subparts are halved after a search that takes more than the first fraction of its limit, and doubled after one that
/// takes less than the second. The gap is wide because parts differ several times in size.
const TOO_SLOW: f64 = 1.0 / 2.0;
const TOO_FAST: f64 = 1.0 / 16.0;
/// A search that runs out of time is divided into this many. A time-out wastes a whole limit, so it is more than two.
const PIECES_AFTER_TIME_OUT: u32 = 4;

/// Chooses the size of each search by the times of those before it.
pub struct SubpartSizer {
    /// The subparts of a part.
    count: u32,
    /// The time that a search gets, which a daemon may have cut short.
    limit: Duration,
}

impl Default for SubpartSizer {
    fn default() -> Self {
        Self { count: 1, limit: LONGEST_SEARCH }
    }
}

impl SubpartSizer {
    /// What to search next of an open subpart: all of it, or its first piece.
    pub fn first_of(&self, open: Subpart) -> Subpart {
        Subpart { count: open.count.max(self.count), ..open }
    }

    pub fn note_finished(&mut self, searched: Subpart, time: Duration) {
        if time > self.limit.mul_f64(TOO_SLOW) {
            self.count = (2 * searched.count).min(Subpart::MAX_COUNT);
        } else if time < self.limit.mul_f64(TOO_FAST) {
            self.count = self.count.div_ceil(2);
        }
    }

    /// Takes note of a search that ran out of time, and returns whether a smaller one can be tried.
    pub fn note_unfinished(&mut self, searched: Subpart, time: Duration) -> bool {
        self.count = searched.count.saturating_mul(PIECES_AFTER_TIME_OUT).min(Subpart::MAX_COUNT);
        self.limit = time;
        self.count > searched.count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_shrink_until_they_fit_their_limit_and_grow_again_when_they_are_brief() {
        for limit in [LONGEST_SEARCH, Duration::from_secs(2)] {
            let mut sizer = SubpartSizer::default();
            let mut time_outs = |part_time: Duration| {
                let outcomes = (0..20).map(|_| {
                    let searched = sizer.first_of(Subpart::WHOLE);
                    match part_time / searched.count {
                        time if time > limit => return sizer.note_unfinished(searched, limit),
                        time => sizer.note_finished(searched, time),
                    }
                    false
                });
                (outcomes.filter(|&has_timed_out| has_timed_out).count(), sizer.count)
            };
            assert_eq!(
                [time_outs(limit / 4), time_outs(40 * limit), time_outs(limit / 20)],
                [(0, 1), (3, 128), (0, 1)]
            );
        }
    }

    #[test]
    fn a_limit_that_no_search_can_keep_ends_the_proof() {
        let mut sizer = SubpartSizer::default();
        let tries = (0..100).take_while(|_| sizer.note_unfinished(sizer.first_of(Subpart::WHOLE), Duration::ZERO));
        assert_eq!(tries.count(), 15);
    }
}
