//! A short name for some bytes.

/// FNV-1a. Names made from it must stay the same across releases, which the standard hasher does not promise.
pub(super) fn checksum(bytes: &[u8]) -> u64 {
    let step = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x0100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}

pub fn fingerprint(bytes: &[u8]) -> String {
    format!("{:016x}", checksum(bytes))
}

/// For where a person sees it.
pub fn short_fingerprint(bytes: &[u8]) -> String {
    let hash = checksum(bytes);
    format!("{:08x}", (hash ^ (hash >> 32)) as u32)
}
