//! Finds the columns that hold a table's boards, from its first rows.

use std::{cell::OnceCell, ops::Range, sync::Arc};

use csv::StringRecord;
use itertools::Itertools;

use super::{
    header::{Header, Kind},
    sample::{self, Sample},
};
use crate::{
    input::{
        dialect::Dialect,
        error::{Cause, Error},
        names::{Role, select},
        options::Options,
        record::Given,
        roles::{Field, Roles},
        source::Source,
        table::{CsvRow, CsvRows, TableDialect, filled},
    },
    puzzle::{
        Board, Shape,
        notation::{self, Notation::TileDirection},
        text::{
            self, Rules,
            grid::{misplaced, needs_size},
            line::FEWEST_CELLS,
            word::Mark,
        },
    },
};

/// In order of preference.
pub const DELIMITERS: [u8; 5] = *b"\t;,| ";
/// The most columns on either side of a run that are tried as more of its tiles.
const MAX_EXTENSION: usize = 32;
/// The most fields that are looked for, since two are enough to refuse.
const MAX_FOUND: usize = 8;
/// The most lines that are read in search of a table's first rows, which may follow comments.
const MAX_HEAD_LINES: usize = 100_000;
/// The rows in which a field with no role must have a board, to be tried as the board's.
const QUICK_TEST_ROWS: usize = 4;

/// The head of a file, cut at one delimiter.
pub struct TableHead<'a> {
    delimiter: u8,
    header: Header,
    names: Arc<StringRecord>,
    /// Made when they are needed, since a large board on one line is a table of very many columns.
    fields: OnceCell<Vec<Field>>,
    /// The titles and the header too.
    rows: Vec<CsvRow>,
    options: &'a Options,
}

impl<'a> TableHead<'a> {
    pub fn read(source: &Source, delimiter: u8, options: &'a Options) -> Result<Option<Self>, Error> {
        let rows = CsvRows::new(source.text()?, delimiter, true).take(MAX_HEAD_LINES).map_while(Result::ok);
        let rows = sample::head(rows.filter(|row| !row.is_comment), |row| row.cells.as_slice().len());
        if rows.is_empty() {
            return Ok(None);
        }
        let mut header = Header::find(&rows, delimiter, options);
        let names = Arc::new(std::mem::take(&mut header.names));
        // Below a header, the last columns may be empty in all of these rows.
        let has_empty_columns =
            header.kind == Kind::Sure && rows[header.skipped - 1..].iter().all(|row| row.cells.len() > 1);
        let is_table = header.width > 1 || has_empty_columns || options.names_columns();
        let table = Self { delimiter, header, names, fields: OnceCell::new(), rows, options };
        Ok((is_table || table.fields().iter().any(is_scramble)).then_some(table))
    }

    fn fields(&self) -> &[Field] {
        self.fields.get_or_init(|| match self.header.kind {
            Kind::None => (0..self.names.len()).map(|at| Field::unnamed([at])).collect(),
            _ => Field::all(&self.names, |at| Role::of(&self.names[at])),
        })
    }

    pub fn has_header(&self) -> bool {
        self.header.kind != Kind::None
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn columns(&self) -> usize {
        self.names.len()
    }

    /// Whether some column holds words in every row, so that the rows cannot be a board's.
    pub fn has_words(&self) -> bool {
        let is_words = |cell: &str| cell.contains(char::is_alphabetic) && mark(cell).is_none();
        (0..self.header.width).any(|at| self.data().all(|row| row.get(at).is_some_and(is_words)))
    }

    /// Whether the first column is given as that of the scrambles, and the others could be more of their moves.
    pub fn may_cut_scrambles(&self) -> bool {
        let is_first = self.options.scramble_column.as_ref().is_some_and(|column| column.trim() == "1");
        if !is_first || self.has_header() || self.header.width < 2 {
            return false;
        }
        let parse =
            |text: &str| notation::parse(self.options.notation, text).or_else(|_| notation::parse(TileDirection, text));
        let mut of_moves = self.data().filter(|row| filled(row) > 1 && parse(&row.iter().join(" ")).is_ok());
        let begins_with_one_step = |row: &&StringRecord| parse(&row[0]).is_ok_and(|script| script.len() == 1);
        match self.delimiter {
            b'\t' => false,
            b' ' => of_moves.next().is_some(),
            // `RD,UL` is a scramble and its answer.
            _ => 2 * of_moves.filter(begins_with_one_step).count() > self.data().count(),
        }
    }

    fn data(&self) -> impl Iterator<Item = &StringRecord> + Clone {
        self.rows.iter().skip(self.header.skipped).map(|row| &row.cells)
    }

    fn sample(&self, board: Field, is_scramble: bool) -> Sample {
        let dialect = TableDialect {
            delimiter: self.delimiter,
            has_header: self.has_header(),
            skipped: self.header.skipped,
            names: self.names.clone(),
            width: self.header.width,
            has_comment_rows: self.options.header != Some(true)
                && !(self.has_header() && self.data().all(|row| row[0].starts_with('#'))),
            is_found_by_cells: !self.has_header() && self.options.board_columns.is_none(),
            roles: Roles::new(&self.names, self.fields(), board, is_scramble, self.options),
        };
        let boards = self.data().map(|row| dialect.read(row, &Given::default(), self.options).0).collect_vec();
        let mut sample = Sample { has_goals: dialect.roles.has_goal(), ..Sample::new(Dialect::Table(dialect.into())) };
        boards.into_iter().for_each(|board| sample.add(board.map_err(Error::from)));
        sample
    }

    /// The reading in which each row is a board with a tile in each column, if there are as many columns.
    pub fn whole_rows(&self) -> Option<Sample> {
        let width = self.header.width;
        let has_labels = self.data().any(|row| row[0].contains([':', '=']));
        let has_width = text::size::fits(width, self.options.size);
        (has_width && !has_labels).then(|| self.sample(Field::unnamed(0..width), false))
    }

    /// The one reading in which most rows have a board, if there is any.
    pub fn reading(&self) -> Result<Option<Sample>, Error> {
        if let Some(list) = &self.options.goal_column {
            select(&self.names, list).map_err(|cause| cause.within("--goal-column"))?;
        }
        let found = match Roles::told(&self.names, self.options).transpose()? {
            Some((board, is_scramble)) => Some(self.sample(board, is_scramble)),
            None => self.find()?,
        };
        if let Some(Sample { dialect: Dialect::Table(dialect), .. }) = &found
            && self.header.kind == Kind::CountsUp
        {
            let header = &self.rows[self.header.skipped - 1];
            if dialect.read(&header.cells, &Given::default(), self.options).0.is_ok() {
                return Err(Cause::WhichHeader.at(header.line));
            }
        }
        Ok(found)
    }

    /// The reading by a column that the header names as the board's, however many of its rows are bad.
    pub fn named_reading(&self) -> Option<Sample> {
        let has_digits = |field: &&Field| {
            let digits = |row: &StringRecord| text_in(row, field).matches(char::is_numeric).count();
            self.data().any(|row| digits(row) + 1 >= FEWEST_CELLS)
        };
        let named = self.fields().iter().filter(|field| field.role.is_some_and(Role::is_board)).filter(has_digits);
        let board = named.min_by_key(|field| field.role).map(|field| self.sample(field.clone(), false));
        board.or_else(|| self.fields().iter().find(|it| is_scramble(it)).map(|field| self.sample(field.clone(), true)))
    }

    fn find(&self) -> Result<Option<Sample>, Error> {
        let goal =
            self.options.goal_column.as_ref().and_then(|list| select(&self.names, list).ok()).unwrap_or_default();
        let may_be_board = |field: &Field| {
            field.role.is_none_or(|role| role.is_board() || role == Role::Scramble) && !goal.contains(&field.columns[0])
        };
        let try_as_board = |field: Field| {
            let sample = self.may_hold_boards(&field).then(|| self.sample(field.clone(), false))?;
            let is_large = sample.boards.iter().any(|board| board.shape().cells() >= FEWEST_CELLS);
            (sample.is_mostly_good() && (is_large || field.role.is_some())).then_some((field, sample))
        };
        let fields = self.fields().iter().filter(|field| may_be_board(field)).cloned();
        let mut found = fields.filter_map(try_as_board).take(MAX_FOUND).collect_vec();
        let is_named = |(field, _): &(Field, Sample)| field.role.is_some_and(Role::is_board);
        // Another column does not stand in for one that is named as the board and has bad ones.
        if let Some(named) = self.named_reading().filter(|_| !found.iter().any(is_named))
            && (named.is_mostly_good() || !is_scrambles(&named))
            && !named.boards.is_empty()
        {
            return Ok(Some(named));
        }
        let mut is_taken = vec![false; self.names.len()];
        let has_role = |field: &&Field| field.role.is_some_and(|role| !role.is_board());
        let taken = found.iter().map(|(field, _)| field).chain(self.fields().iter().filter(has_role));
        taken.flat_map(|field| &field.columns).chain(&goal).for_each(|&at| is_taken[at] = true);
        found.extend(self.list().filter(|list| !is_taken[list.start]).map(Field::unnamed).and_then(try_as_board));
        for (stretch, run) in self.runs(&is_taken) {
            let Some(valid) = try_as_board(Field::unnamed(run.clone())) else { continue };
            self.check_is_whole(&stretch, &run)?;
            found.push(valid);
            if found.len() >= MAX_FOUND {
                break;
            }
        }
        // A name counts first. The reader refuses any other board of the same size that it finds beside that.
        let rank = |(field, _): &(Field, Sample)| field.role.filter(|role| role.is_board()).unwrap_or(Role::Scramble);
        let mut best = found.into_iter().min_set_by_key(rank).into_iter();
        let Some((field, sample)) = best.next() else { return Ok(None) };
        match best.find(|(_, other)| !other.agrees_with(&sample)) {
            Some((other, _)) => Err(Cause::WhichColumn(self.name(&field), self.name(&other)).into()),
            None => Ok(Some(sample)),
        }
    }

    fn name(&self, field: &Field) -> String {
        match field.columns[..] {
            _ if self.has_header() => field.name(&self.names),
            [first, .., last] => format!("{}:{}", first + 1, last + 1),
            _ => (field.columns[0] + 1).to_string(),
        }
    }

    /// A quick test, for tables with very many columns. With no name above it, `1023` is a figure.
    fn may_hold_boards(&self, field: &Field) -> bool {
        let shortest = FEWEST_CELLS + usize::from(!self.has_header());
        let has_size = self.fields().len() > field.columns.len() && self.has_header();
        let may_be_board = |row: &StringRecord| {
            if !has_size && has_tile_out_of_range(row, field) {
                return false;
            }
            let text = text_in(row, field);
            let rules = Rules { numbering: text::Numbering::Repeated, ..self.options.rules() };
            let board = || text::read(&text, self.options.rules()).or_else(|_| text::read(&text, rules));
            let needs_size = |error: text::TextError| has_size && matches!(error.cause, text::Cause::NeedsSize { .. });
            text.trim().len() >= shortest && board().map(|_: Board| true).unwrap_or_else(needs_size)
        };
        field.role.is_some() || self.data().take(QUICK_TEST_ROWS).any(may_be_board)
    }

    /// The columns that the delimiter has cut a list into, such as `[1, 2, 3, 0]`, if there are others beside them.
    fn list(&self) -> Option<Range<usize>> {
        let row = self.data().next()?;
        let with = |sign: char| row.iter().positions(move |cell| cell.contains(sign));
        let (first, last) =
            with('[').next().zip(with(']').last()).or_else(|| with('(').last().zip(with(')').next()))?;
        Some(first..last + 1).filter(|list| list.len() > 1 && list.len() < self.header.width)
    }

    /// The runs of columns that could be a board's tiles, each with the stretch of figures that it lies in.
    ///
    /// Without a size, a run is the largest square that its stretch can make. A smaller one could be part of a board
    /// with a mistake in it.
    fn runs(&self, is_taken: &[bool]) -> Vec<(Range<usize>, Range<usize>)> {
        let is_figures = |at: usize| {
            let is_figure = |row: &&StringRecord| row.get(at).is_none_or(|cell| mark(cell).is_some());
            !is_taken[at] && 2 * self.data().filter(is_figure).count() > self.data().count()
        };
        let cells = self.options.size.map(Shape::cells);
        // A last column that is mostly the blank may be mostly empty.
        let width = (self.header.width + 1).min(self.names.len());
        let stretches = (0..width).chunk_by(|&at| is_figures(at));
        let stretches = stretches.into_iter().filter(|(are_figures, _)| *are_figures);
        let stretches = stretches.filter_map(|(_, columns)| columns.minmax().into_option()).collect_vec();
        let runs_in = |(first, last): (usize, usize)| {
            let stretch = first..last + 1;
            let length = cells.unwrap_or(stretch.len().isqrt().pow(2));
            let starts = first..(stretch.end + 1).saturating_sub(length);
            starts.filter(move |_| length >= FEWEST_CELLS).map(move |at| (stretch.clone(), at..at + length))
        };
        stretches.into_iter().flat_map(runs_in).collect()
    }

    /// Refuses a run of tiles that its neighbours make into a larger board, which is not square.
    fn check_is_whole(&self, stretch: &Range<usize>, run: &Range<usize>) -> Result<(), Error> {
        let starts = run.start.saturating_sub(MAX_EXTENSION).max(stretch.start)..=run.start;
        let ends = run.end..=(run.end + MAX_EXTENSION).min(stretch.end).min(self.header.width).max(run.end);
        let has_each_tile_once = |columns: &Range<usize>| {
            let marks = |row: &StringRecord| columns.clone().map(|at| mark(row.get(at)?)).collect::<Option<Vec<_>>>();
            self.data().all(|row| marks(row).is_some_and(|marks| misplaced(&marks) == 0))
        };
        let larger = starts.cartesian_product(ends).map(|(start, end)| start..end).filter(|columns| columns != run);
        match larger.filter(has_each_tile_once).max_by_key(Range::len) {
            Some(columns) if self.options.size.is_none() => Err(needs_size(columns.len()).at(self.first_line()).into()),
            Some(columns) => {
                Err(Cause::WhichColumn(self.name(&Field::unnamed(run.clone())), self.name(&Field::unnamed(columns)))
                    .into())
            }
            None => Ok(()),
        }
    }

    fn first_line(&self) -> usize {
        self.rows.get(self.header.skipped).map_or(1, |row| row.line)
    }
}

fn text_in(row: &StringRecord, field: &Field) -> String {
    field.text(&|at| row.get(at).unwrap_or_default().into()).into_owned()
}

/// Whether a field is a run of plain numbers, of which one is too high. A large board's rows have very many such runs.
fn has_tile_out_of_range(row: &StringRecord, field: &Field) -> bool {
    let cells = field.columns.len();
    let number = |at: usize| row.get(at)?.trim_start_matches(' ').parse::<u32>().ok();
    let highest = || field.columns.iter().try_fold(0, |highest: u32, &at| Some(highest.max(number(at)?)));
    cells >= FEWEST_CELLS && highest().is_some_and(|highest| highest as usize > cells)
}

/// A cell as a tile. An empty one is the blank.
fn mark(cell: &str) -> Option<Mark> {
    let cell = text::fold::normalise(cell);
    let cell = cell.trim_matches(|c: char| c.is_whitespace() || "\"'".contains(c));
    Some(if cell.is_empty() { Mark::Blank } else { Mark::of(cell) }).filter(|mark| mark.tile().is_some())
}

fn is_scramble(field: &Field) -> bool {
    field.role == Some(Role::Scramble)
}

fn is_scrambles(sample: &Sample) -> bool {
    matches!(&sample.dialect, Dialect::Table(dialect) if dialect.roles.is_scramble)
}
