//! Decides which set a subject gets next, and which sets give way to it. It only weighs figures: it has no lock, no
//! clock and no file.
//!
//! This is the ski rental problem. The searching that is still to come is taken to be a multiple of what has been done,
//! and the best set is the one for which getting it and then doing that searching take the least time together.
//!
//! Times are in seconds on one core. *Work* is searching, measured by the time that it would take with no tables.

#[cfg(test)]
mod tests;

use itertools::Itertools;

use crate::{engine::pool::BuildShare, tables::Origin};

/// The seconds that a node takes.
pub const NODE_SECONDS: f64 = 50e-9;
/// Builds of more seconds than this go one at a time, and take less of the workers' time from searches.
pub const LONG_BUILD: f64 = 2.0;
/// A long build gets half of the workers' time if it takes less than this many times the searching so far.
const URGENT_BUILD_FACTOR: f64 = 2.0;
/// A set that takes less than this share of the best one's time is got first, to search with meanwhile.
const STOPGAP_SHARE: f64 = 0.125;
/// A large set takes gigabytes, so it is built unasked only if that takes at most this many times the searching so far.
const LARGE_BUILD_FACTOR: f64 = 10.0;
/// Later processes are expected to gain this many times what earlier ones would have.
const HISTORY_FACTOR: f64 = 2.0;

/// The work to come is a multiple of the work so far. In a long-lived process that is so much for each search, within
/// a range: a shape that has been asked for a few hundred times is part of its daily work.
const MULTIPLE_PER_SEARCH: usize = 4;
const LONG_LIVED_MULTIPLES: (usize, usize) = (8, 1000);
/// Otherwise it follows the boards that are expected. The first few may be unlike the rest, so they count for only so much.
const SHORT_LIVED_MULTIPLES: (usize, usize) = (2, 32);
/// Users make up goals with groups freely, and few come back.
const MOST_MULTIPLE_WITH_GROUPS: usize = 8;

/// A set gives way once it has gone unused for this many times as long as it took to get, so that a mix of shapes that
/// does not fit settles and is not rebuilt in turn. But no set keeps another waiting for longer than so many seconds.
const IDLE_FACTOR: f64 = 10.0;
const LONGEST_WAIT: f64 = 30.0;

/// How a subject has been used.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    pub searches: usize,
    pub work: f64,
    /// The boards that callers have said are still to come.
    pub boards_left: usize,
    pub long_lived: bool,
    pub has_groups: bool,
    /// That of the set in use, or 1.
    pub speedup: f64,
    /// Whoever asks for a smaller set by name does not want a faster one built.
    pub most_speedup: f64,
}

/// A set that a subject could have.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub speedup: f64,
    /// Where its file lies, if it has one. Otherwise it has to be built.
    pub saved: Option<Origin>,
    /// Whether a caller is waiting for it, and whether a user named it.
    pub wanted: Option<Origin>,
    pub build_seconds: f64,
    pub load_seconds: f64,
    /// The most memory that getting it takes.
    pub bytes: usize,
    pub is_large: bool,
    /// The seconds that it would have saved earlier processes.
    pub earlier_saving: f64,
}

/// The bytes of the sets that no one asked for, and of all together.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    pub unasked: usize,
    pub all: usize,
}

/// A set in memory, of any subject and kind.
#[derive(Clone, Copy, Debug)]
pub struct Resident {
    pub bytes: usize,
    pub origin: Origin,
    pub seconds_to_get: f64,
    pub idle_seconds: f64,
    /// Whether a search holds it, so that evicting it would free nothing.
    pub is_in_use: bool,
    /// Whether it has to stay: it was prepared, or its subject is being updated.
    pub is_pinned: bool,
    /// Whether it is the set that the candidates would replace.
    pub is_replaced: bool,
}

#[derive(Clone, Debug)]
pub struct Resources {
    pub budget: Budget,
    pub residents: Vec<Resident>,
    /// The bytes of the sets that are on their way in or out.
    pub other_bytes: usize,
    pub has_long_build: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Decision {
    /// Places among the candidates, and among the residents.
    pub get: usize,
    pub evict: Vec<usize>,
    pub share: BuildShare,
}

/// What to do next for a subject, if anything.
pub fn decide(demand: &Demand, candidates: &[Candidate], resources: &Resources) -> Option<Decision> {
    let is_possible =
        |candidate: &Candidate| is_allowed(candidate, demand, resources) && resources.room_for(candidate).is_some();
    let possible = candidates.iter().enumerate().filter(|(_, candidate)| is_possible(candidate)).collect_vec();

    // Even before any search, a set that costs nothing is better than none.
    let work = demand.work_to_come() + f64::EPSILON;
    let total = |candidate: &Candidate| charged_seconds(candidate, demand) + work / candidate.speedup;
    let best = possible.iter().min_by(|(_, a), (_, b)| total(a).total_cmp(&total(b)))?;
    if total(best.1) >= work / demand.speedup {
        return None;
    }

    let stopgap = |(_, target): &&(usize, &Candidate)| {
        let quicker = possible.iter().filter(|(_, candidate)| candidate.is_stopgap_for(target));
        quicker.max_by(|(_, a), (_, b)| a.speedup.total_cmp(&b.speedup))
    };
    let &(get, first) = std::iter::successors(Some(best), stopgap).last()?;
    Some(Decision { get, evict: resources.room_for(first)?, share: build_share(first, demand) })
}

/// Whether a set has gone unused for so long that its memory is given back, though nothing else needs it.
pub fn has_expired(resident: &Resident, idle_seconds: f64) -> bool {
    resident.origin == Origin::Automatic && resident.can_go() && resident.idle_seconds >= idle_seconds
}

/// The seconds by which some work would have ended sooner if each candidate had been saved before.
pub fn savings(candidates: &[Candidate], work: f64) -> impl Iterator<Item = f64> {
    let taken = candidates.iter().map(|candidate| candidate.seconds() + work / candidate.speedup).fold(work, f64::min);
    candidates.iter().map(move |candidate| taken - (candidate.load_seconds + work / candidate.speedup))
}

fn is_allowed(candidate: &Candidate, demand: &Demand, resources: &Resources) -> bool {
    let is_declined = candidate.origin() == Origin::Automatic && candidate.speedup > demand.most_speedup;
    let is_too_soon = candidate.is_large && candidate.build_seconds > LARGE_BUILD_FACTOR * demand.seconds_searched();
    let must_queue = resources.has_long_build && candidate.build_seconds > LONG_BUILD;
    let may_build = !is_too_soon && !must_queue;
    candidate.speedup > demand.speedup
        && (candidate.wanted.is_some() || (!is_declined && (candidate.saved.is_some() || may_build)))
}

/// The time that counts against a candidate. One that is wanted anyway counts for nothing, and so does one that a user
/// has built for a long-lived process.
fn charged_seconds(candidate: &Candidate, demand: &Demand) -> f64 {
    if candidate.wanted.is_some() || (demand.long_lived && candidate.origin() == Origin::Requested) {
        return 0.0;
    }
    (candidate.seconds() - HISTORY_FACTOR * candidate.earlier_saving).max(candidate.load_seconds)
}

/// Searches give up more of their time to a build that they will gain from themselves.
fn build_share(candidate: &Candidate, demand: &Demand) -> BuildShare {
    let is_short = candidate.seconds() < LONG_BUILD;
    if is_short && (!demand.long_lived || demand.has_groups) {
        BuildShare::Most
    } else if is_short || demand.has_groups || candidate.seconds() < URGENT_BUILD_FACTOR * demand.seconds_searched() {
        BuildShare::Half
    } else {
        BuildShare::Fifth
    }
}

impl Demand {
    fn work_to_come(&self) -> f64 {
        let (multiple, (least, most)) = if self.long_lived {
            (MULTIPLE_PER_SEARCH * self.searches, LONG_LIVED_MULTIPLES)
        } else {
            (self.boards_left / self.searches.max(1) + 1, SHORT_LIVED_MULTIPLES)
        };
        let most = if self.has_groups { MOST_MULTIPLE_WITH_GROUPS } else { most };
        self.work * multiple.clamp(least, most) as f64
    }

    /// The time of the work so far, with the set in use.
    fn seconds_searched(&self) -> f64 {
        self.work / self.speedup
    }
}

impl Candidate {
    /// The time that getting it takes.
    pub fn seconds(&self) -> f64 {
        if self.saved.is_some() { self.load_seconds } else { self.build_seconds }
    }

    pub fn origin(&self) -> Origin {
        if [self.saved, self.wanted].contains(&Some(Origin::Requested)) { Origin::Requested } else { Origin::Automatic }
    }

    fn is_stopgap_for(&self, target: &Self) -> bool {
        self.seconds() < STOPGAP_SHARE * target.seconds() && self.speedup < target.speedup
    }
}

impl Resident {
    fn can_go(&self) -> bool {
        !self.is_in_use && !self.is_pinned
    }

    pub fn is_idle(&self) -> bool {
        self.can_go() && self.idle_seconds >= (IDLE_FACTOR * self.seconds_to_get).min(LONGEST_WAIT)
    }

    /// Only for a set that is wanted does one go before it is idle, or before its replacement is ready.
    fn gives_way_to(&self, candidate: &Candidate) -> bool {
        match candidate.wanted {
            Some(_) => self.can_go() || (self.is_replaced && !self.is_in_use),
            None => self.is_idle(),
        }
    }
}

impl Resources {
    /// The residents that must go to make room for a candidate, least recently used first, if that can be done.
    fn room_for(&self, candidate: &Candidate) -> Option<Vec<usize>> {
        let bytes_of =
            |origin| self.residents.iter().filter(|set| set.origin == origin).map(|set| set.bytes).sum::<usize>();
        let unasked = bytes_of(Origin::Automatic) + self.other_bytes + candidate.bytes;
        let mut excess = (unasked + bytes_of(Origin::Requested)).saturating_sub(self.budget.all);
        let mut unasked_excess = match candidate.origin() {
            Origin::Automatic => unasked.saturating_sub(self.budget.unasked),
            Origin::Requested => 0,
        };
        let willing = self.residents.iter().enumerate().filter(|(_, resident)| resident.gives_way_to(candidate));
        let mut evicted = Vec::new();
        for (place, resident) in willing.sorted_by(|(_, a), (_, b)| b.idle_seconds.total_cmp(&a.idle_seconds)) {
            // A requested set makes no room within the bound on the others.
            let unasked_bytes = if resident.origin == Origin::Automatic { resident.bytes } else { 0 };
            if excess > 0 || unasked_excess.min(unasked_bytes) > 0 {
                excess = excess.saturating_sub(resident.bytes);
                unasked_excess = unasked_excess.saturating_sub(unasked_bytes);
                evicted.push(place);
            }
        }
        (excess == 0 && unasked_excess == 0).then_some(evicted)
    }
}
