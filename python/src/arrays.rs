//! The calls on arrays. An array comes and goes as its bytes, in this machine's order, so NumPy is not linked.

use std::{fmt::Display, time::Duration};

use bytemuck::{NoUninit, Pod};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyByteArray, PyBytes},
};
use slided::{Error, Search, Solver, binding::InProcess};

use crate::{engine, failure, waiting};

#[pyclass(frozen, module = "_slided.native")]
pub struct Puzzle {
    puzzle: slided::Puzzle,
    #[pyo3(get)]
    width: usize,
    #[pyo3(get)]
    height: usize,
}

/// The bytes of some integers, NumPy's letter for their kind, and the size of each.
#[derive(FromPyObject)]
struct Integers<'py>(Bound<'py, PyBytes>, char, usize);

type Array<'py> = Bound<'py, PyByteArray>;

#[pymethods]
impl Puzzle {
    #[new]
    #[pyo3(signature = (request, cells))]
    fn new(request: &[u8], cells: Option<usize>) -> PyResult<Self> {
        let (puzzle, [width, height]) = InProcess::puzzle(request, cells).map_err(failure::raised)?;
        Ok(Self { puzzle, width, height })
    }

    fn distances<'py>(&self, py: Python<'py>, boards: Integers<'py>, time_limit: Option<f64>) -> PyResult<Array<'py>> {
        let distances =
            self.search(py, boards, |solver, tiles| solver.distances(&self.puzzle, tiles, limit(time_limit)))?;
        let numbers: Vec<i32> = distances.into_iter().map(|distance| distance.map_or(-1, u32::cast_signed)).collect();
        Ok(array(py, &numbers))
    }

    fn optimal_moves<'py>(
        &self,
        py: Python<'py>,
        boards: Integers<'py>,
        time_limit: Option<f64>,
    ) -> PyResult<Array<'py>> {
        let moves =
            self.search(py, boards, |solver, tiles| solver.optimal_moves(&self.puzzle, tiles, limit(time_limit)))?;
        Ok(array(py, moves.as_flattened()))
    }

    fn training_set<'py>(
        &self,
        py: Python<'py>,
        seed: i64,
        count: usize,
        min_distance: u32,
        max_distance: u32,
        time_limit: Option<f64>,
    ) -> PyResult<(Array<'py>, Array<'py>, Array<'py>)> {
        let solver = engine::current(py)?.service.solver();
        let distances = min_distance..=max_distance;
        let search = async {
            solver.training_set(&self.puzzle, seed.cast_unsigned(), count, distances, limit(time_limit)).await
        };
        let set = waiting::block_on(py, search)?.map_err(failure::raised)?;
        Ok((array(py, &set.boards), array(py, &set.distances), array(py, set.optimal_moves.as_flattened())))
    }
}

impl Puzzle {
    fn search<T: Send>(
        &self,
        py: Python<'_>,
        Integers(bytes, kind, size): Integers<'_>,
        start: impl FnOnce(&Solver, Vec<u32>) -> Search<T> + Send,
    ) -> PyResult<T> {
        let read = match (kind, size) {
            ('i', 1) => tiles::<i8>,
            ('i', 2) => tiles::<i16>,
            ('i', 4) => tiles::<i32>,
            ('i', 8) => tiles::<i64>,
            ('u', 1) => tiles::<u8>,
            ('u', 2) => tiles::<u16>,
            ('u', 4) => tiles::<u32>,
            ('u', 8) => tiles::<u64>,
            _ => return Err(PyTypeError::new_err("the array must be one of integers")),
        };
        let solver = engine::current(py)?.service.solver();
        let bytes = bytes.as_bytes();
        let search = async { start(solver, read(bytes, self.width * self.height)?).await };
        waiting::block_on(py, search)?.map_err(failure::raised)
    }
}

/// Whether the numbers make boards is for the library to say.
fn tiles<T: Pod + TryInto<u32> + Display>(bytes: &[u8], cells: usize) -> Result<Vec<u32>, Error> {
    let mut tiles = Vec::with_capacity(bytes.len() / size_of::<T>());
    for number in bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>) {
        let refusal = |_| Error::Invalid(format!("row {}: tile {number} is out of range", tiles.len() / cells));
        tiles.push(number.try_into().map_err(refusal)?);
    }
    Ok(tiles)
}

/// The seconds are not negative.
fn limit(seconds: Option<f64>) -> Duration {
    seconds
        .map_or(InProcess::DEFAULT_TIME_LIMIT, |seconds| Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX))
}

fn array<'py, T: NoUninit>(py: Python<'py>, values: &[T]) -> Array<'py> {
    PyByteArray::new(py, bytemuck::cast_slice(values))
}
