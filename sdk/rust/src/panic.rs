//! Tells the host why the guest is about to trap.

/// Has a panic write its message and place to descriptor 2, where the host looks for them.
#[cfg(target_family = "wasm")]
pub(crate) fn install_hook() {
    #[repr(C)]
    struct Buffer(*const u8, usize);

    // The host has this even for a target with no WASI.
    #[link(wasm_import_module = "wasi_snapshot_preview1")]
    unsafe extern "C" {
        fn fd_write(descriptor: i32, buffers: *const Buffer, count: usize, written: *mut usize) -> i32;
    }

    std::panic::set_hook(Box::new(|panic| {
        let payload = panic.payload();
        let message = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        // The place is first, because the host cuts a long reason short.
        let report = format!("panic: {place}: {}\n", message.unwrap_or("no message"));
        // SAFETY: the host reads one buffer, and writes one number.
        unsafe { fd_write(2, &Buffer(report.as_ptr(), report.len()), 1, &mut 0) };
    }));
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn install_hook() {}
