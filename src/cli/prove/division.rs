//! Divides parts so finely that a kill never costs more than a minute.
//!
//! Parts are planned to be far shorter than that, but on another machine, and by a forecast of their mean.

use std::time::Duration;

use crate::search::exact::prefixes::Subpart;

/// The time limit of each search.
pub const LONGEST_SEARCH: Duration = Duration::from_secs(50);

pub struct Division {
    /// The subparts of a part.
    count: u32,
    /// The time that a search gets, which a daemon may have cut short.
    limit: Duration,
}

impl Default for Division {
    fn default() -> Self {
        Self { count: 1, limit: LONGEST_SEARCH }
    }
}

impl Division {
    /// What to search next of an open subpart: all of it, or its first piece.
    pub fn first_of(&self, open: Subpart) -> Subpart {
        Subpart { count: open.count.max(self.count), ..open }
    }

    /// Keeps searches between a sixteenth and a half of their limit.
    pub fn note_finished(&mut self, searched: Subpart, time: Duration) {
        if time > self.limit / 2 {
            self.count = (2 * searched.count).min(Subpart::MAX_COUNT);
        } else if time < self.limit / 16 {
            self.count = self.count.div_ceil(2);
        }
    }

    /// Takes note of a search that ran out of time, and returns whether a smaller one can be tried.
    pub fn note_unfinished(&mut self, searched: Subpart, time: Duration) -> bool {
        (self.count, self.limit) = (searched.count.saturating_mul(4).min(Subpart::MAX_COUNT), time);
        self.count > searched.count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_shrink_until_they_fit_their_limit_and_grow_again_when_they_are_brief() {
        for limit in [LONGEST_SEARCH, Duration::from_secs(2)] {
            let mut division = Division::default();
            let mut time_outs = |part_time: Duration| {
                let outcomes = (0..20).map(|_| {
                    let searched = division.first_of(Subpart::WHOLE);
                    match part_time / searched.count {
                        time if time > limit => return division.note_unfinished(searched, limit),
                        time => division.note_finished(searched, time),
                    }
                    false
                });
                (outcomes.filter(|&has_timed_out| has_timed_out).count(), division.count)
            };
            assert_eq!(
                [time_outs(limit / 4), time_outs(40 * limit), time_outs(limit / 20)],
                [(0, 1), (3, 128), (0, 1)]
            );
        }
    }

    #[test]
    fn a_limit_that_no_search_can_keep_ends_the_proof() {
        let mut division = Division::default();
        let tries =
            (0..100).take_while(|_| division.note_unfinished(division.first_of(Subpart::WHOLE), Duration::ZERO));
        assert_eq!(tries.count(), 15);
    }
}
