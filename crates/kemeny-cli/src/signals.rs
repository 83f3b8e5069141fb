//! Removing unfinished files when the process is told to end.

/// Ends the process as a shell reports an end by this signal.
fn end(signal: i32) -> ! {
    kemeny_io::discard_drafts();
    std::process::exit(128 + signal)
}

/// Watches for each signal that would end the process. One that is ignored, as SIGHUP is under nohup, stays so.
#[cfg(unix)]
pub fn watch() -> std::io::Result<()> {
    let mut signals = signal_hook::iterator::Signals::new([0; 0])?;
    let handle = signals.handle();
    // The thread comes first, since a signal that is caught with no thread to act on it would be lost.
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            end(signal);
        }
    })?;
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
        if has_default_action(signal) {
            handle.add_signal(signal)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn has_default_action(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_DFL
    }
}

/// Watches for Ctrl-C.
#[cfg(not(unix))]
pub fn watch() -> std::io::Result<()> {
    const SIGINT: i32 = 2;
    ctrlc::try_set_handler(|| end(SIGINT)).map_err(std::io::Error::other)
}
