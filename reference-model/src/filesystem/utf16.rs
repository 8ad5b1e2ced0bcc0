//! How the drivers of UTF-16 formats read bytes that are not quite UTF-8.

/// Whether it is UTF-8 but for surrogates, which Windows and ntfs-3g take.
pub fn is_wtf8(name: &[u8]) -> bool {
    let mut rest = name;
    while let Err(error) = str::from_utf8(rest) {
        match &rest[error.valid_up_to()..] {
            [0xed, 0xa0..=0xbf, 0x80..=0xbf, after @ ..] => rest = after,
            _ => return false,
        }
    }
    true
}

/// The WTF-8 of what a FUSE driver holds of a name. They refuse no surrogates, and libexfat no
/// overlong form and no value beyond Unicode, of which it keeps twenty bits.
pub fn leniently_decoded(name: &[u8]) -> Option<Vec<u8>> {
    let (mut utf16, mut rest) = (Vec::new(), name);
    while let Some(&lead) = rest.first() {
        let ones = lead.leading_ones();
        (ones != 1 && ones <= 6).then_some(())?;
        let (sequence, after) = rest.split_at_checked(ones.max(1) as usize)?;
        let append = |value, &byte: &u8| is_continuation(byte).then_some(value << 6 | u32::from(byte & 0x3f));
        let value = sequence[1..].iter().try_fold(u32::from(lead & (0x7f >> ones)), append)?;
        match value.checked_sub(0x1_0000) {
            None => utf16.push(value as u16),
            Some(bits) => {
                utf16.extend([0xd800 | (bits >> 10 & 0x3ff) as u16, 0xdc00 | (bits & 0x3ff) as u16])
            }
        }
        rest = after;
    }
    let mut bytes = Vec::with_capacity(name.len());
    for decoded in char::decode_utf16(utf16) {
        match decoded.map_err(|error| error.unpaired_surrogate()) {
            Ok(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(unit) => bytes.extend([0xed, 0x80 | (unit >> 6 & 0x3f) as u8, 0x80 | (unit & 0x3f) as u8]),
        }
    }
    Some(bytes)
}

/// Whether Linux's `utf8_to_utf32` meets the end of the name before it finds the first bad byte bad.
pub fn is_cut_short(name: &[u8]) -> bool {
    let Err(error) = str::from_utf8(name) else { return false };
    let bad = &name[error.valid_up_to()..];
    let wanted = match bad[0].leading_ones() {
        ones @ 2..=6 => ones as usize,
        _ => 7,
    };
    bad.len() < wanted && bad[1..].iter().copied().all(is_continuation)
}

/// How many UTF-16 units WTF-8 takes.
pub fn length(name: &[u8]) -> usize {
    name.iter().map(|&byte| usize::from(!is_continuation(byte)) + usize::from(byte >= 0xf0)).sum()
}

fn is_continuation(byte: u8) -> bool {
    byte >> 6 == 0b10
}
