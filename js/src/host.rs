//! What the module tells its host. The engine also asks it for the time and for randomness, in `src/platform/host.rs`.

use serde_json::json;
use slided::binding::Failure;

mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        pub safe fn reply(id: u32, bytes: *const u8, len: usize);
        pub safe fn end(id: u32, bytes: *const u8, len: usize);
        pub safe fn panicked(bytes: *const u8, len: usize);
    }
}

pub fn reply(id: u32, reply: &[u8]) {
    imports::reply(id, reply.as_ptr(), reply.len());
}

/// A failure goes as JSON, and success as no bytes.
pub fn end(id: u32, outcome: Result<(), Failure>) {
    let as_json = |Failure { code, reason, message, facts }| {
        json!({ "code": code as i32, "reason": reason, "message": message, "facts": facts }).to_string()
    };
    let text = outcome.err().map(as_json).unwrap_or_default();
    imports::end(id, text.as_ptr(), text.len());
}

/// A trap follows, after which the host must start a new instance.
pub fn panicked(message: &str) {
    imports::panicked(message.as_ptr(), message.len());
}
