//! Finds a file's dialect. Each that it could be in is tried on its head, and those that read it best must agree.
//!
//! A reading that leaves out what another explains is not one of them. So the order is: a table whose header names its
//! columns; lines that are boards and nothing else; and last, boards beside figures that nothing names.

mod header;
mod lines;
mod sample;
mod table;

use itertools::Itertools;

use self::{sample::Sample, table::TableHead};
use super::{
    dialect::Dialect,
    error::{Cause, Error},
    json::JsonDialect,
    lines::{Figure, LinesDialect},
    names,
    options::Options,
    source::Source,
};
use crate::puzzle::text::{self, fold::normalise, message};

pub(super) fn dialect(source: &Source, options: &Options) -> Result<Dialect, Error> {
    source.check_is_text()?;
    let head = source.head(sample::BYTES as u64)?;
    let folded = normalise(&head);
    let json = |is_pasted| Sample::of(Dialect::Json(JsonDialect { is_pasted }), source, options);
    if message::begins(&folded) {
        let may_be_pasted = !head.is_ascii() && head.len() < sample::BYTES / 2;
        let is_pasted = may_be_pasted && !json(false)?.is_clean() && json(true)?.is_clean();
        return Ok(Dialect::Json(JsonDialect { is_pasted }));
    }
    let mentions_goal = folded.lines().filter(|line| line.contains(char::is_alphabetic)).any(names::mentions_goal);
    let detector = Detector { source, options, lines: lines::candidates(&folded), mentions_goal };
    // The quotes and commas of an array of strings would pass for a table's. The strings are boards, or one's rows.
    if folded.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with(['"', '\''])) {
        let whole = detector.lines(detector.lines.iter().copied())?;
        let best = agreed(whole.into_iter().chain([json(false)?]))?;
        return Ok(best.map_or(Dialect::Lines(LinesDialect::default()), |sample| sample.dialect));
    }
    let is_used = |delimiter: &u8| head.as_bytes().contains(delimiter) || *delimiter == table::DELIMITERS[0];
    let tables =
        table::DELIMITERS.into_iter().filter(is_used).map(|delimiter| TableHead::read(source, delimiter, options));
    let tables: Vec<_> = tables.flatten_ok().try_collect()?;
    if options.names_columns() { told(&tables) } else { detector.find(&tables) }.map(|sample| sample.dialect)
}

/// The reading of a file that the options say is a table.
fn told(tables: &[TableHead]) -> Result<Sample, Error> {
    // A line's first move is a legal scramble too. Spaces that may stand between moves never make columns.
    let (cutting, tables): (Vec<_>, Vec<_>) = tables.iter().partition(|table| table.may_cut_scrambles());
    if let Some(table) = cutting.iter().find(|table| table.delimiter() != b' ') {
        return Err(Cause::MovesOrColumns(table.delimiter().into()).into());
    }
    let mut readings = tables.into_iter().map(|table| (table, table.reading())).collect_vec();
    // Where no reading is good, the delimiter that gives a header and the most columns has the true refusal.
    readings.sort_by_key(|(table, _)| (!table.has_header(), table.delimiter() == b' ', usize::MAX - table.columns()));
    let good = readings.iter().filter_map(|(_, reading)| reading.clone().ok().flatten()).filter(Sample::is_mostly_good);
    if let Some(sample) = good.min_by_key(Sample::faults) {
        return Ok(sample);
    }
    let (table, reading) = readings.into_iter().next().ok_or(Cause::NO_BOARD)?;
    Ok(reading?.or_else(|| table.named_reading()).ok_or(Cause::NoBoardColumn)?)
}

struct Detector<'a> {
    source: &'a Source,
    options: &'a Options,
    lines: Vec<LinesDialect>,
    /// Whether any line of the head does, which may be past those of a sample.
    mentions_goal: bool,
}

impl Detector<'_> {
    fn lines(&self, dialects: impl Iterator<Item = LinesDialect>) -> Result<Vec<Sample>, Error> {
        dialects.map(|dialect| Sample::of_lines(dialect, self.source, self.options)).collect()
    }

    fn find(&self, tables: &[TableHead]) -> Result<Sample, Error> {
        let whole = self.lines(self.lines.iter().copied())?;
        let default = whole[0].clone();
        let (headed, bare): (Vec<_>, Vec<_>) = tables.iter().partition(|table| table.has_header());
        let (spaced, delimited): (Vec<_>, Vec<_>) = headed.iter().copied().partition(|table| table.delimiter() == b' ');
        if let Some(sample) = agreed(readings(&delimited)?)? {
            return Ok(sample);
        }
        // Spaces separate the words of any title, so one is a header only above a faultless table that has no labels.
        let has_labels = self.mentions_goal && whole.iter().any(Sample::is_clean);
        if !has_labels && let Some(sample) = readings(&spaced)?.into_iter().find(Sample::is_clean) {
            return Ok(sample);
        }
        let headed = if has_labels { delimited } else { headed };

        let best = agreed(whole.iter().cloned());
        let is_clean = whole.iter().any(Sample::is_clean);
        if let Some(named) = headed.iter().find_map(|table| table.named_reading())
            && (!is_clean || !named.boards.is_empty())
        {
            return Ok(named);
        } else if is_clean || default.has_no_spare_numbers {
            return Ok(self.with_columns(best?.unwrap_or(default), &bare));
        }

        let (spaced, delimited): (Vec<_>, Vec<_>) = bare.iter().partition(|table| table.delimiter() == b' ');
        let has_other_columns =
            |sample: &Sample| matches!(&sample.dialect, Dialect::Table(it) if it.has_other_columns());
        let mut samples = whole.clone();
        // A table has no labels, so it would solve a goal as one more board.
        let before = self.lines(lines::with_figure(&self.lines, Figure::Before))?;
        let may_be_table = !whole.iter().chain(&before).any(|sample| self.has_goals(sample) && sample.is_mostly_good());
        if may_be_table {
            samples.extend(readings(&delimited)?.into_iter().filter(has_other_columns));
        }
        samples.extend(before);
        if may_be_table {
            samples.extend(readings(&spaced)?.into_iter().filter(has_other_columns));
        }
        samples.extend(self.lines(lines::with_figure(&self.lines, Figure::After))?);
        match agreed(samples)? {
            Some(sample) => Ok(self.with_columns(sample, &bare)),
            None if headed.iter().any(|table| table.delimiter() != b' ' && table.has_words()) => {
                Err(Cause::NoBoardColumn.into())
            }
            None => Ok(default),
        }
    }

    fn has_goals(&self, sample: &Sample) -> bool {
        sample.has_goals || (self.mentions_goal && sample.is_clean())
    }

    /// A reading as lines, or a table that gives the same boards and keeps the file's columns for a data set.
    fn with_columns(&self, sample: Sample, tables: &[&TableHead]) -> Sample {
        if self.has_goals(&sample) || !matches!(sample.dialect, Dialect::Lines(LinesDialect { has_count: false, .. })) {
            return sample;
        }
        let delimited = tables.iter().filter(|table| table.delimiter() != b' ');
        let mut readings =
            delimited.flat_map(|table| table.reading().ok().flatten().into_iter().chain(table.whole_rows()));
        readings.find(|table| table.is_mostly_good() && table.agrees_with(&sample)).unwrap_or(sample)
    }
}

fn readings(tables: &[&TableHead]) -> Result<Vec<Sample>, Error> {
    tables.iter().map(|table| table.reading()).flatten_ok().collect()
}

/// The first of the samples with the fewest faults, if any is mostly good. It is refused unless they all agree.
fn agreed(samples: impl IntoIterator<Item = Sample>) -> Result<Option<Sample>, Error> {
    let mut best = samples.into_iter().filter(Sample::is_mostly_good).min_set_by_key(Sample::faults).into_iter();
    let Some(first) = best.next() else { return Ok(None) };
    let Some(other) = best.find(|other| !other.agrees_with(&first)) else { return Ok(Some(first)) };
    Err(Error::from(match (&first.dialect, &other.dialect) {
        (Dialect::Lines(one), Dialect::Lines(other)) if one.hash_is_blank != other.hash_is_blank => {
            text::Cause::WhichHash.into()
        }
        (Dialect::Lines(one), Dialect::Lines(other)) if one.figure == other.figure => Cause::WhichHeading,
        _ => Cause::WhichFigure,
    }))
}
