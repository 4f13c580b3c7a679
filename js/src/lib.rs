//! The engine and its service as a WebAssembly module with no threads, for the npm package in `lib/`.
//!
//! This file has what the module exports, and `host` what it imports. The host writes a call's [`argument`]s into the
//! module's memory, [`start`]s it, and then calls [`run`] as often as that asks. Replies come during `run`. Only bytes
//! cross over, so no tool has to generate bindings.
#![cfg(target_family = "wasm")]
#![allow(unsafe_code)]

mod arrays;
mod calls;
mod host;
mod warm_up;

use std::{cell::RefCell, collections::HashMap, mem, panic, sync::mpsc, time::Duration};

use futures_util::TryStreamExt;
use slided::binding::{Driver, InProcess, Task};

struct Engine {
    service: InProcess,
    driver: Driver,
    /// Those of the next call.
    arguments: Vec<Vec<u8>>,
    /// The open calls, by the host's numbers. Dropping one cancels it.
    calls: HashMap<u32, Task<()>>,
    /// The numbers of the calls that have ended in the present turn.
    ended: (mpsc::Sender<u32>, mpsc::Receiver<u32>),
}

thread_local! {
    static ENGINE: RefCell<Engine> = {
        panic::set_hook(Box::new(|panic| host::panicked(&panic.to_string())));
        warm_up::run();
        let (service, driver) = InProcess::without_threads();
        Engine { service, driver, arguments: Vec::new(), calls: HashMap::new(), ended: mpsc::channel() }.into()
    };
}

/// Makes room for one more argument of the next call, and says where the host is to write its bytes.
#[unsafe(no_mangle)]
extern "C" fn argument(len: usize) -> *mut u8 {
    ENGINE.with_borrow_mut(|engine| {
        let mut bytes = vec![0; len];
        let place = bytes.as_mut_ptr();
        engine.arguments.push(bytes);
        place
    })
}

/// Begins a call, whose first argument is its name. The timeout acts as a gRPC deadline, and may be infinite.
#[unsafe(no_mangle)]
extern "C" fn start(id: u32, timeout_ms: f64) {
    ENGINE.with_borrow_mut(|engine| {
        let mut arguments = mem::take(&mut engine.arguments);
        let method = String::from_utf8_lossy(&arguments.remove(0)).into_owned();
        let replies = calls::open(&engine.service, method, arguments, duration(timeout_ms));
        let ended = engine.ended.0.clone();
        let call = async move {
            let send = |reply: Vec<u8>| {
                host::reply(id, &reply);
                async { Ok(()) }
            };
            host::end(id, replies.try_for_each(send).await);
            let _ = ended.send(id);
        };
        engine.calls.insert(id, engine.service.spawn(call));
    });
}

/// Drops a call, if it is still open. Nothing more is said of it.
#[unsafe(no_mangle)]
extern "C" fn cancel(id: u32) {
    ENGINE.with_borrow_mut(|engine| engine.calls.remove(&id));
}

/// Works for about a millisecond. Returns the milliseconds until it should be called again, which may be infinite.
#[unsafe(no_mangle)]
extern "C" fn run() -> f64 {
    ENGINE.with_borrow_mut(|engine| {
        let wait = engine.driver.run();
        engine.ended.1.try_iter().for_each(|id| drop(engine.calls.remove(&id)));
        if wait == Duration::MAX { f64::INFINITY } else { wait.as_secs_f64() * 1e3 }
    })
}

/// `None` for a time that is too long to count.
fn duration(milliseconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(milliseconds.max(0.0) / 1e3).ok()
}
