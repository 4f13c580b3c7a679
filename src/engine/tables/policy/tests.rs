//! The policy as tables of cases.

use super::*;
use crate::tables::{Recipe, Subject};

const SMALL: usize = 0;
const MEDIUM: usize = 1;
const FULL: usize = 2;

/// Everything that a decision depends on.
struct Case {
    demand: Demand,
    candidates: Vec<Candidate>,
    resources: Resources,
}

fn candidate(speedup: f64, build_seconds: f64, bytes: usize) -> Candidate {
    let load_seconds = build_seconds / 20.0;
    Candidate {
        speedup,
        saved: None,
        wanted: None,
        build_seconds,
        load_seconds,
        bytes,
        is_large: false,
        earlier_saving: 0.0,
    }
}

/// An unasked set that took a second to get.
fn resident(bytes: usize, idle_seconds: f64) -> Resident {
    let origin = Origin::Automatic;
    Resident {
        bytes,
        origin,
        seconds_to_get: 1.0,
        idle_seconds,
        is_in_use: false,
        is_pinned: false,
        is_replaced: false,
    }
}

impl Case {
    /// One search in a short-lived process, with no tables and room for any.
    fn after(work: f64) -> Self {
        let most_speedup = f64::INFINITY;
        Self {
            demand: Demand {
                searches: 1,
                work,
                boards_left: 0,
                long_lived: false,
                has_groups: false,
                speedup: 1.0,
                most_speedup,
            },
            candidates: vec![candidate(10.0, 0.1, 10), candidate(100.0, 1.0, 100), candidate(1000.0, 20.0, 900)],
            resources: Resources {
                budget: Budget { unasked: 1000, all: 2000 },
                residents: Vec::new(),
                other_bytes: 0,
                has_long_build: false,
            },
        }
    }

    /// The same with the medium set in use.
    fn with_medium_after(work: f64) -> Self {
        Self::after(work).and(|case| case.demand.speedup = 100.0)
    }

    fn and(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    fn decide(&self) -> Option<Decision> {
        decide(&self.demand, &self.candidates, &self.resources)
    }
}

#[test]
fn the_next_set_follows_the_work_to_come() {
    let serving = |case: &mut Case| case.demand = Demand { long_lived: true, searches: 300, ..case.demand };
    let saved = |origin| move |case: &mut Case| case.candidates[FULL].saved = Some(origin);
    let cases = [
        ("no work gets nothing", Case::after(0.0), None),
        ("too little gets nothing", Case::after(0.05), None),
        ("a little gets the smallest", Case::after(0.06), Some(SMALL)),
        ("boards to come multiply it", Case::after(0.01).and(|case| case.demand.boards_left = 100), Some(SMALL)),
        ("but by no more than 32", Case::after(0.003).and(|case| case.demand.boards_left = 1 << 20), None),
        ("a long build comes after a stopgap", Case::after(1e6), Some(SMALL)),
        ("and that after the next", Case::after(1e6).and(|case| case.demand.speedup = 10.0), Some(MEDIUM)),
        ("and then itself", Case::with_medium_after(1e6), Some(FULL)),
        ("nothing beats the fastest", Case::after(1e9).and(|case| case.demand.speedup = 1000.0), None),
        ("a short run does not build the full set", Case::with_medium_after(100.0), None),
        ("a server does", Case::with_medium_after(100.0).and(serving), Some(FULL)),
        (
            "unless the goal has groups",
            Case::with_medium_after(100.0).and(serving).and(|case| case.demand.has_groups = true),
            None,
        ),
        ("a short run loads it", Case::with_medium_after(100.0).and(saved(Origin::Automatic)), Some(FULL)),
        (
            "or builds it for later runs",
            Case::with_medium_after(100.0).and(|case| case.candidates[FULL].earlier_saving = 10.0),
            Some(FULL),
        ),
        (
            "a server loads a requested file at once",
            Case::with_medium_after(0.0).and(serving).and(saved(Origin::Requested)),
            Some(FULL),
        ),
        ("but no other file", Case::with_medium_after(0.0).and(serving).and(saved(Origin::Automatic)), None),
        (
            "a wanted set needs no work",
            Case::with_medium_after(0.0).and(|case| case.candidates[FULL].wanted = Some(Origin::Automatic)),
            Some(FULL),
        ),
        (
            "nothing above a prepared set is built",
            Case::with_medium_after(1e6).and(|case| case.demand.most_speedup = 100.0),
            None,
        ),
        (
            "a large set waits for real searching",
            Case::with_medium_after(100.0).and(serving).and(|case| case.candidates[FULL].is_large = true),
            None,
        ),
        (
            "long builds go one at a time",
            Case::with_medium_after(1e6).and(|case| case.resources.has_long_build = true),
            None,
        ),
        (
            "what does not fit is passed over",
            Case::with_medium_after(1e6).and(|case| case.resources.budget.unasked = 899),
            None,
        ),
    ];
    for (name, case, expected) in cases {
        assert_eq!(case.decide().map(|decision| decision.get), expected, "{name}");
    }
}

#[test]
fn idle_sets_give_way_to_one_that_needs_900_of_1000_bytes() {
    let requested = |resident| Resident { origin: Origin::Requested, ..resident };
    let slow = |resident| Resident { seconds_to_get: 100.0, ..resident };
    let busy = resident(500, 0.0);
    let unasked = None;
    let awaited = Some(Origin::Automatic);
    let named = Some(Origin::Requested);
    let cases = [
        ("none goes while there is room", unasked, vec![resident(100, 99.0)], Some(vec![])),
        ("the least recently used goes first", unasked, vec![resident(100, 20.0), resident(100, 50.0)], Some(vec![1])),
        ("as many go as must", unasked, vec![resident(200, 20.0), resident(100, 50.0)], Some(vec![1, 0])),
        ("one that was just used stays", unasked, vec![resident(500, 9.0)], None),
        ("none goes in vain", unasked, vec![resident(100, 50.0), busy], None),
        ("one that was slow to get stays longer", unasked, vec![slow(resident(500, 29.0))], None),
        ("but only for half a minute", unasked, vec![slow(resident(500, 30.0))], Some(vec![0])),
        ("one that a search holds stays", awaited, vec![Resident { is_in_use: true, ..resident(500, 99.0) }], None),
        ("a prepared one stays", awaited, vec![Resident { is_pinned: true, ..resident(500, 99.0) }], None),
        ("a wanted set does not wait", awaited, vec![busy], Some(vec![0])),
        (
            "and may replace its own",
            awaited,
            vec![Resident { is_pinned: true, is_replaced: true, ..busy }],
            Some(vec![0]),
        ),
        ("a named set has the larger budget", named, vec![busy], Some(vec![])),
        ("a requested set leaves the others theirs", unasked, vec![requested(resident(1100, 0.0))], Some(vec![])),
        ("and does not go for it", unasked, vec![requested(resident(500, 99.0)), resident(500, 20.0)], Some(vec![1])),
        ("but goes when all are too many", unasked, vec![requested(resident(1101, 99.0))], Some(vec![0])),
    ];
    for (name, wanted, residents, expected) in cases {
        let case = Case::with_medium_after(1e6).and(|case| {
            case.candidates[FULL].wanted = wanted;
            case.resources.residents = residents;
        });
        assert_eq!(case.decide().map(|decision| decision.evict), expected, "{name}");
    }
}

#[test]
fn searches_give_more_of_their_time_to_a_build_that_they_will_gain_from() {
    let serving = |case: &mut Case| case.demand = Demand { long_lived: true, searches: 300, ..case.demand };
    let cases = [
        (Case::after(1.0), BuildShare::Most),
        (Case::after(1.0).and(serving), BuildShare::Half),
        (Case::with_medium_after(1e6), BuildShare::Half),
        (Case::with_medium_after(100.0).and(serving), BuildShare::Fifth),
    ];
    for (case, share) in cases {
        assert_eq!(case.decide().unwrap().share, share, "{:?}", case.demand);
    }
}

#[test]
fn only_unasked_sets_that_nothing_holds_expire() {
    let old = resident(1, 300.0);
    let cases = [
        (old, true),
        (resident(1, 299.0), false),
        (Resident { origin: Origin::Requested, ..old }, false),
        (Resident { is_in_use: true, ..old }, false),
        (Resident { is_pinned: true, ..old }, false),
    ];
    for (resident, expected) in cases {
        assert_eq!(has_expired(&resident, 300.0), expected, "{resident:?}");
    }
}

#[test]
fn growing_work_gets_each_4x4_set_in_turn() {
    let costs =
        Recipe::all(&Subject::named("4x4-home-0-0-single-tile").unwrap()).into_iter().map(|recipe| recipe.costs());
    let mut case = Case::after(1e-4);
    case.candidates = costs.map(|costs| candidate(costs.speedup, costs.build_seconds, 0)).collect();
    let mut got = Vec::new();
    while case.demand.work < 1e9 {
        if let Some(Decision { get, .. }) = case.decide() {
            case.demand.speedup = case.candidates[get].speedup;
            got.push(get);
        }
        case.demand.work *= 1.25;
    }
    assert_eq!(got, (0..case.candidates.len()).collect_vec());
}
