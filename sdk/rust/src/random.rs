use crate::host;

/// Draws a random number. In a workflow it comes from the run's seed and replays, so make secret
/// keys in an activity.
pub fn random() -> u64 {
    let mut bytes = [0; 8];
    fill_random(&mut bytes);
    u64::from_le_bytes(bytes)
}

/// Fills `bytes` from the same source as [`random`], say to seed another generator.
pub fn fill_random(bytes: &mut [u8]) {
    // SAFETY: the host writes only within the slice.
    unsafe { host::random(bytes.as_mut_ptr(), bytes.len()) }
}
