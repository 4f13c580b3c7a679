//! Checks and solves sliding-tile puzzles.

mod puzzle;
