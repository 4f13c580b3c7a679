//! GetInfo.

use std::time::Duration;

use super::{proto, reply, request};
use crate::{
    engine::{Engine, MAX_GRADED_MOVES, TableInfo, TableKind, TableState},
    platform::memory::{self, Purpose},
    puzzle::{Position, Shape, Space, notation, svg},
};

pub fn info(engine: &Engine, max_time: Duration) -> proto::GetInfoResponse {
    let settings = engine.settings();
    proto::GetInfoResponse {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        workers: settings.workers as i32,
        limits: Some(proto::Limits {
            max_check_side: Shape::MAX_SIDE as i32,
            max_side: Position::MAX_SIDE as i32,
            max_time: Some(max_time.into()),
            max_jobs: settings.max_jobs as i32,
            cache_mb: Some((settings.cache_bytes >> 20) as i32),
            max_request_bytes: request::MAX_REQUEST_BYTES as i32,
            max_moves: notation::MAX_MOVES as i32,
            max_graded_moves: MAX_GRADED_MOVES as i32,
            max_animated_moves: svg::MAX_ANIMATED_MOVES as i32,
            max_count: request::MAX_COUNT,
        }),
        table_sets: engine.tables().inventory().into_iter().map(Into::into).collect(),
        memory: Some(proto::Memory {
            limit_mb: mebibytes(memory::limit()),
            resident_mb: memory::resident().map(mebibytes),
            tables_mb: Some(mebibytes(Purpose::Tables.bytes())),
            automata_mb: Some(mebibytes(Purpose::Automata.bytes())),
            searches_mb: Some(mebibytes(Purpose::Searches.bytes())),
            beams_mb: Some(mebibytes(Purpose::Beams.bytes())),
            cache_mb: Some(mebibytes(engine.cache_bytes())),
            code_mb: Some(mebibytes(memory::code())).filter(|&size| size > 0),
        }),
    }
}

fn mebibytes(bytes: usize) -> i32 {
    bytes.div_ceil(1 << 20).try_into().unwrap_or(i32::MAX)
}

impl From<TableInfo> for proto::TableSet {
    fn from(TableInfo { subject, kind, state, bytes }: TableInfo) -> Self {
        let Space { shape, home } = subject.space;
        let kind = match kind {
            TableKind::Quick => proto::TableKind::Quick,
            TableKind::Full => proto::TableKind::Full,
            TableKind::Groups => proto::TableKind::Groups,
        };
        let state = match state {
            TableState::OnDisk => proto::TableState::OnDisk,
            TableState::Building => proto::TableState::Building,
            TableState::Loading => proto::TableState::Loading,
            TableState::Ready => proto::TableState::Ready,
        };
        Self {
            width: shape.width() as i32,
            height: shape.height() as i32,
            blank_home: subject.groups.is_none().then(|| reply::cell(shape, home)),
            metric: proto::Metric::from(subject.metric).into(),
            kind: kind.into(),
            state: state.into(),
            size_mb: bytes.div_ceil(1 << 20) as i32,
        }
    }
}
