//! Many volumes in few words.

use respell_corpus::VolumeId;

const WIDTH: usize = 96;

/// The ids on as few lines as they fit, with a glob for each family of ZFS datasets that is there whole.
pub fn lines(ids: &[VolumeId]) -> Vec<String> {
    let families = ["zfs-*", "zfs-sensitive-*", "zfs-insensitive-*", "zfs-mixed-*"];
    let is_in = |id: VolumeId, family: &str| id.as_str().starts_with(family.trim_end_matches('*'));
    let is_whole =
        |family: &&str| VolumeId::all().filter(|&id| is_in(id, family)).all(|id| ids.contains(&id));
    let whole: Vec<_> = families.into_iter().filter(is_whole).collect();
    let word = |&id: &VolumeId| whole.iter().copied().find(|family| is_in(id, family)).unwrap_or(id.as_str());
    let mut words: Vec<_> = ids.iter().map(word).collect();
    words.dedup();
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            Some(line) if line.len() + word.len() < WIDTH => *line += &format!(" {word}"),
            _ => lines.push(word.into()),
        }
    }
    lines
}
