//! Folds all the names of a usual path at once, since no fold crosses a separator.

use wide::u8x16;

use super::prefilter::SLACK;
use crate::key::deny::REWRITTEN_LEAD;
use crate::key::fold::fold;

const LANES: usize = 16;

/// Writes the keys of a path's names between slashes, with [`SLACK`] after them, and gives their length.
///
/// `None` if the path is long, or a name in it needs more than the collision key: it is empty, has a
/// stream, a stand-in or padding, or folds to something with a separator.
#[inline(always)]
pub fn folded(path: &[u8], buffer: &mut [u8; 256]) -> Option<usize> {
    let end = 1 + fold(path, &mut buffer[1..]).ok()?;
    buffer[0] = b'/';
    let mut last = [0; LANES + 1 + SLACK];
    last[0] = b'/';
    *buffer.get_mut(end..)?.first_chunk_mut()? = last;

    let (mut odd, mut slashes) = (u8x16::ZERO, u8x16::ZERO);
    for at in (0..=end).step_by(LANES) {
        let lanes = |at: usize| Some(u8x16::from_array(*buffer[at..].first_chunk()?));
        let (these, next) = (lanes(at)?, lanes(at + 1)?);
        let is = |byte| these.simd_eq(u8x16::splat(byte));
        let ends_name = next.simd_eq(u8x16::splat(b'/'));
        odd |= is(b':') | is(b'"') | is(b'\\') | (is(b'.') | is(b' ') | is(b'/')) & ends_name;
        slashes -= is(b'/');
    }
    let is_as_typed = || {
        let slashes = slashes.to_array().into_iter().fold(0, u8::wrapping_add);
        count(path, REWRITTEN_LEAD) == 0 && count(path, b'/') + 2 == slashes.into()
    };
    (odd.to_bitmask() == 0 && (path.is_ascii() || is_as_typed())).then_some(end + 1)
}

#[inline(always)]
fn count(text: &[u8], byte: u8) -> u32 {
    let found = |lanes: &[u8; LANES]| u8x16::from_array(*lanes).simd_eq(u8x16::splat(byte)).to_bitmask();
    let Some(last) = text.last_chunk() else { return text.iter().map(|&it| u32::from(it == byte)).sum() };
    let (whole, rest) = text.as_chunks();
    whole.iter().map(found).chain([found(last) >> (LANES - rest.len())]).map(u32::count_ones).sum()
}
