//! What a misspelt word was meant to be.

/// The candidate that is a slip or two away from `word`, if any is.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let slips = (word.chars().count() / 4).clamp(1, 3);
    let close = candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= slips * 2 && candidate.len() < 256);
    let distances = close.map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate));
    distances
        .filter(|(distance, _)| *distance <= slips)
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}
