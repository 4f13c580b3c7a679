//! Pictures of boards, still or animated.
//!
//! The drawing is in units of its own, which the `viewBox` scales to the tile size. Each tile that
//! moves has one SMIL animation that lists only its own moves, so the size grows with tiles plus moves,
//! and it plays inside an `<img>`, where no script would. Only numbers and parsed colours are written:
//! no text from a client can become markup.

use std::{fmt, ops::RangeInclusive, str::FromStr};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Board, Goal, Move, Moves, Shape};

/// The sides that a tile may have, in pixels.
pub const TILE_SIZES: RangeInclusive<u32> = 8..=1000;

/// The most moves in one animation. It keeps a 100x100 picture within a 4 MB reply, and plays for over an hour.
pub const MAX_ANIMATED_MOVES: usize = 15_000;

// Lengths, in drawing units.
const CELL: usize = 100;
const TILE: usize = 92;
const CORNER: usize = 14;
const BORDER: usize = 6;

// Times, in milliseconds.
const MOVE: usize = 300;
/// The time within a move for which the tile is under way.
const SLIDE: usize = 220;
/// How long the first and the last position are shown before the animation goes on.
const REST: usize = 1200;

/// An sRGB colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color([u8; 3]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a colour is written #rgb or #rrggbb in hexadecimal digits, such as #069")]
pub struct ColorError;

impl Color {
    /// Black or white, whichever contrasts more with this colour. It is never under the 4.5:1 that WCAG asks for.
    fn ink(self) -> Self {
        let [red, green, blue] = self.0.map(|channel| match f64::from(channel) / 255.0 {
            dark @ ..=0.04045 => dark / 12.92,
            light => ((light + 0.055) / 1.055).powf(2.4),
        });
        let luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue;
        let against_black = (luminance + 0.05) / 0.05;
        let against_white = 1.05 / (luminance + 0.05);
        Self([if against_black >= against_white { 0 } else { 255 }; 3])
    }

    /// One of a series of hues that take the same ink as this colour. Each is far from those just before it.
    fn variant(self, number: usize) -> Self {
        const GOLDEN_ANGLE: f64 = 2.399_963;
        /// Each channel stays this near to a middle value, which is light under black ink and dark under white.
        const SWING: f64 = 50.0;
        let middle = if self.ink() == Self([0; 3]) { 205.0 } else { 65.0 };
        let phase = |channel: f64| GOLDEN_ANGLE * number as f64 - channel * std::f64::consts::TAU / 3.0;
        Self([0.0, 1.0, 2.0].map(|channel| (middle + SWING * phase(channel).cos()) as u8))
    }
}

impl FromStr for Color {
    type Err = ColorError;

    fn from_str(text: &str) -> Result<Self, ColorError> {
        let digits = text.strip_prefix('#').ok_or(ColorError)?.chars().take(7);
        let digits: Option<Vec<u8>> = digits.map(|digit| Some(digit.to_digit(16)? as u8)).collect();
        match digits.as_deref() {
            Some(&[r, g, b]) => Ok(Self([r, g, b].map(|digit| digit * 0x11))),
            Some(&[r1, r0, g1, g0, b1, b0]) => Ok(Self([r1 << 4 | r0, g1 << 4 | g0, b1 << 4 | b0])),
            _ => Err(ColorError),
        }
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:02x}", self.0.iter().format(""))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Style {
    /// The distance from one tile to the next, in pixels: one of [`TILE_SIZES`].
    pub tile_size: u32,
    pub board_color: Color,
    pub tile_color: Color,
}

impl Default for Style {
    fn default() -> Self {
        Self { tile_size: 50, board_color: Color([0x00, 0x66, 0x99]), tile_color: Color([0xFF, 0xFF, 0xAA]) }
    }
}

/// Draws a board that plays `moves` over and over. They must be legal, and at most [`MAX_ANIMATED_MOVES`].
/// Each of the goal's groups that has several tiles gets a colour of its own.
pub fn render(board: &Board, goal: &Goal, moves: &Moves, style: &Style) -> String {
    let mut now = board.clone();
    let mut slides = vec![Vec::new(); board.tiles().len()];
    for (index, way) in moves.iter().enumerate() {
        let Some(Move { from, to, .. }) = now.slide(way) else { break };
        slides[now.tiles()[to] as usize].push(Slide { start: REST + index * MOVE, from, to });
    }
    let groups = goal.groups_by_tile();
    let shared: FxHashMap<_, _> = groups[1..].iter().sorted().duplicates().zip(0..).collect();
    let color = |group| shared.get(group).map_or(style.tile_color, |&number| style.tile_color.variant(number));
    let colors = groups.iter().map(color).collect();
    Picture { board, style, slides, colors, duration: 2 * REST + moves.len() * MOVE }.to_string()
}

struct Picture<'a> {
    board: &'a Board,
    style: &'a Style,
    /// Both are indexed by tile.
    slides: Vec<Vec<Slide>>,
    colors: Vec<Color>,
    duration: usize,
}

/// When a tile sets off, and between which cells.
#[derive(Clone, Copy)]
struct Slide {
    start: usize,
    from: usize,
    to: usize,
}

impl fmt::Display for Picture<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = self.board.shape();
        let Style { tile_size, board_color, tile_color } = *self.style;
        let [width, height] = [shape.width(), shape.height()].map(|side| side * CELL + 2 * BORDER);
        let pixels = |units: usize| (units * tile_size as usize + CELL / 2) / CELL;
        // The origin is the middle of the first cell.
        let margin = CELL / 2 + BORDER;
        let half = TILE / 2;
        let font_size = font_size(shape);
        write!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}""#, pixels(width), pixels(height))?;
        writeln!(f, r#" viewBox="-{margin} -{margin} {width} {height}" role="img" aria-label="A {shape} puzzle">"#)?;
        write!(f, r#"<rect x="-{margin}" y="-{margin}" width="{width}" height="{height}""#)?;
        writeln!(f, r#" rx="{}" fill="{board_color}"/>"#, CORNER + margin - half)?;
        write!(f, r#"<g font-family="Helvetica,Arial,sans-serif" font-size="{font_size}" font-weight="bold""#)?;
        writeln!(f, r#" text-anchor="middle" fill="{}">"#, tile_color.ink())?;
        // Digits are about 0.72 em tall. Not every viewer knows `dominant-baseline`.
        let baseline = font_size * 36 / 100;
        for (cell, &tile) in self.board.tiles().iter().enumerate().filter(|&(_, &tile)| tile != 0) {
            let color = self.colors[tile as usize];
            let label = self.board.label(tile);
            write!(f, r#"<g transform="translate({})">"#, self.place(cell))?;
            write!(
                f,
                r#"<rect x="-{half}" y="-{half}" width="{TILE}" height="{TILE}" rx="{CORNER}" fill="{color}"/>"#
            )?;
            write!(f, r#"<text y="{baseline}">{label}</text>"#)?;
            self.animate(f, &self.slides[tile as usize])?;
            writeln!(f, "</g>")?;
        }
        writeln!(f, "</g>\n</svg>")
    }
}

impl Picture<'_> {
    fn place(&self, cell: usize) -> impl fmt::Display {
        let (x, y) = self.board.shape().xy(cell);
        fmt::from_fn(move |f| write!(f, "{} {}", x * CELL, y * CELL))
    }

    fn animate(&self, f: &mut fmt::Formatter<'_>, slides: &[Slide]) -> fmt::Result {
        let (Some(first), Some(last)) = (slides.first(), slides.last()) else { return Ok(()) };
        let cells = slides.iter().flat_map(|slide| [slide.from, slide.to]);
        let times = slides.iter().flat_map(|slide| [slide.start, slide.start + SLIDE]);
        write!(f, r#"<animateTransform attributeName="transform" type="translate" dur="{}ms""#, self.duration)?;
        write!(
            f,
            r#" repeatCount="indefinite" values="{}" keyTimes="0;{:.6};1"/>"#,
            itertools::chain!([first.from], cells, [last.to]).map(|cell| self.place(cell)).format(";"),
            times.map(|time| time as f64 / self.duration as f64).format(";"),
        )
    }
}

/// One size for all numbers, at which the longest fits its tile even in a wide font of 0.7 em a digit.
fn font_size(shape: Shape) -> usize {
    let digits = (shape.cells() - 1).max(1).ilog10() as usize + 1;
    (CELL * 120 / 100 / digits).min(CELL / 2)
}

#[cfg(test)]
mod tests {
    use roxmltree::{Document, Node};

    use super::*;
    use crate::puzzle::{Direction, Layout, layout::snake, scramble::Random};

    fn numbers(text: &str) -> Vec<f64> {
        text.split([' ', ';', '(', ')']).filter_map(|number| number.parse().ok()).collect()
    }

    /// Where a tile's group is after some milliseconds, as a viewer would work it out.
    fn position(group: Node, time: usize) -> [f64; 2] {
        let Some(animation) = group.children().find(|node| node.has_tag_name("animateTransform")) else {
            return numbers(group.attribute("transform").unwrap()).try_into().unwrap();
        };
        let [values, times] = ["values", "keyTimes"].map(|name| numbers(animation.attribute(name).unwrap()));
        assert!(times.is_sorted_by(|a, b| a < b) && values.len() == 2 * times.len());
        let now = time as f64 / animation.attribute("dur").unwrap().trim_end_matches("ms").parse::<f64>().unwrap();
        let key = times.partition_point(|&time| time <= now) - 1;
        let part = (now - times[key]) / (times[key + 1] - times[key]);
        [0, 1].map(|axis| values[2 * key + axis] + part * (values[2 * key + 2 + axis] - values[2 * key + axis]))
    }

    fn shown(svg: &Document, shape: Shape, time: usize) -> Board {
        let mut tiles = vec![0_u32; shape.cells()];
        for text in svg.descendants().filter(|node| node.has_tag_name("text")) {
            let [x, y] = position(text.parent().unwrap(), time).map(|units| units / CELL as f64);
            assert!(x.fract() == 0.0 && y.fract() == 0.0, "a tile is between cells");
            tiles[shape.cell(x as usize, y as usize)] = text.text().unwrap().parse().unwrap();
        }
        Board::new(Some(shape), &tiles).unwrap()
    }

    #[test]
    fn between_moves_the_picture_shows_the_board_as_played() {
        let mut random = Random::new(1);
        for shape in [(1, 1), (4, 1), (1, 3), (5, 2), (3, 7)].map(|(width, height)| Shape::of(width, height)) {
            let start = random.uniform(&Layout::BlankLast.board(shape));
            let mut end = start.clone();
            let tried = (0..60).map(|_| Direction::from_bits(random.below(4)));
            let moves: Moves = tried.filter(|&way| end.slide(way).is_some()).collect();
            let svg = render(&start, &start.clone().into(), &moves, &Style::default());
            let svg = Document::parse(&svg).unwrap();
            for played in 0..=moves.len() {
                let time = REST + played * MOVE - (MOVE - SLIDE) / 2;
                assert_eq!(Some(shown(&svg, shape, time)), start.after(moves.iter().take(played)));
            }
        }
    }

    #[test]
    fn a_still_picture_has_the_size_and_colours_of_its_style() {
        let style =
            Style { tile_size: 100, board_color: "#aBc".parse().unwrap(), tile_color: "#01020F".parse().unwrap() };
        let goal = Goal::of(Layout::Snake, Shape::of(4, 2));
        let svg = render(goal.board(), &goal, &Moves::default(), &style);
        assert!(svg.contains(r#"width="412" height="212" viewBox"#) && !svg.contains("animate"));
        assert!(["#aabbcc", "#01020f", "#ffffff"].iter().all(|color| svg.contains(color)));
    }

    #[test]
    fn only_hexadecimal_colours_are_accepted() {
        for text in ["", "red", "069", "#", "#06", "#0699", "#0066999", "#+69", "#06g", "#06é", "#069\"/><script>"] {
            assert_eq!(text.parse::<Color>(), Err(ColorError), "{text}");
        }
        assert_eq!("#069".parse(), Ok(Style::default().board_color));
        assert_eq!("#FFFFAA".parse(), Ok(Style::default().tile_color));
    }

    #[test]
    fn numbers_are_white_on_dark_tiles_and_black_on_light_ones() {
        let ink = |tile: &str| tile.parse::<Color>().unwrap().ink().to_string();
        assert!(["#000", "#00f", "#069", "#747474"].iter().all(|tile| ink(tile) == "#ffffff"));
        assert!(["#fff", "#0f0", "#f00", "#777777"].iter().all(|tile| ink(tile) == "#000000"));
    }

    #[test]
    fn the_largest_picture_fits_in_a_reply() {
        // Every tile moves, and the moves that remain are made where coordinates are longest.
        let shape = Shape::of(100, 100);
        let way = |(from, to)| shape.neighbours(from).find(|&(_, cell)| cell == to).unwrap().0;
        let route = snake(shape, 0).tuple_windows().map(way);
        let detour = [Direction::Right; 50].into_iter().chain([Direction::Up, Direction::Down].into_iter().cycle());
        let moves: Moves = route.chain(detour).take(MAX_ANIMATED_MOVES).collect();
        let board = Layout::BlankFirst.board(shape);
        let svg =
            render(&board, &board.clone().into(), &moves, &Style { tile_size: *TILE_SIZES.end(), ..Style::default() });
        assert_eq!(svg.matches("<animateTransform").count(), shape.cells() - 1);
        assert!(board.after(moves.iter()).is_some() && svg.len() < 3_900_000, "{} bytes", svg.len());
    }
}
