//! Names that are only text to a kernel, and syntax to a shell, a URL, a glob or a regular expression.

use fastrand::Rng;

use crate::Name;

/// The longest name that the volumes hold.
pub const LONGEST_NAME: usize = 255;

/// The odd fragments that one volume's names can hold.
pub struct OddNames {
    fragments: Vec<Name>,
    /// A volume that folds may drop a name's last dot, or take the whole of it for `..`.
    folds: bool,
}

impl OddNames {
    /// Tries the fragments through `one_name`.
    pub fn tried(one_name: &dyn Fn(&Name, &Name) -> bool, folds: bool) -> Self {
        let holds = |fragment: &[u8]| {
            let name = [b"b", fragment, b"c"].concat().into();
            // Where there are streams, `b:c` is a part of `b`.
            one_name(&name, &name) && !(fragment.contains(&b':') && one_name(&name, &"b".into()))
        };
        let singles = (1..=0x7f).filter(|byte: &u8| !byte.is_ascii_alphanumeric() && *byte != b'/');
        let mut singles: Vec<u8> = singles.collect();
        if !(holds(&singles) && holds(b":")) {
            singles.retain(|&byte| holds(&[byte]));
        }
        let mut fragments = listed();
        fragments.retain(|fragment| match fragment.as_bytes() {
            ascii if ascii.is_ascii() => {
                ascii.iter().all(|b| b.is_ascii_alphanumeric() || singles.contains(b))
            }
            other => holds(other),
        });
        fragments.extend(singles.iter().map(|&byte| vec![byte].into()));
        Self { fragments, folds }
    }

    /// Each fragment, and then all the letters and digits in three.
    pub fn fragments(&self) -> impl Iterator<Item = Name> {
        let alphanumerics = [b'a'..=b'z', b'A'..=b'Z', b'0'..=b'9'].map(|range| Vec::from_iter(range).into());
        self.fragments.iter().cloned().chain(alphanumerics)
    }

    /// The fragment at the start of a name, inside one, at the end of one, and alone, less what is no name.
    /// Beside each is a name that the first would match, if it were a pattern with a wildcard.
    pub fn placings(&self, fragment: &Name) -> Vec<(Name, Name)> {
        let frames: &[(&[u8], &[u8])] = &[(b"", b"aa"), (b"b", b"c"), (b"dd", b""), (b"", b"")];
        let framed = frames.iter().map(|(before, after)| {
            [fragment.as_bytes(), b"0"].map(|middle| Name::from([before, middle, after].concat())).into()
        });
        framed.filter(|(name, _)| self.is_name(name)).collect()
    }

    /// `stem` with a fragment in it, most often at an end.
    pub fn like(&self, stem: &str, rng: &mut Rng) -> Name {
        let Some(fragment) = rng.choice(&self.fragments) else { return stem.into() };
        let at = [0, stem.len(), rng.usize(..stem.len())][rng.usize(..3)];
        let (head, tail) = stem.as_bytes().split_at(at);
        Some([head, fragment.as_bytes(), tail].concat().into())
            .filter(|it| self.is_name(it))
            .unwrap_or(stem.into())
    }

    fn is_name(&self, name: &Name) -> bool {
        let bytes = name.as_bytes();
        let may_vanish = matches!(bytes, [.., b'.' | b' '])
            || !bytes.is_ascii() && !bytes.iter().any(u8::is_ascii_alphanumeric);
        !(matches!(bytes, b"." | b"..") || self.folds && may_vanish)
    }
}

fn listed() -> Vec<Name> {
    let lines = include_str!("../../data/odd-names.txt").lines().filter(|line| !line.starts_with('#'));
    let words = lines.flat_map(|line| line.split_whitespace().skip(1));
    words.map(|word| word.parse().expect("a test parses the embedded fragments")).collect()
}

/// Names that a deny on `name` does not hold, though one's text starts or ends with the other's.
pub fn near_misses(name: &Name) -> Vec<Name> {
    let bytes = name.as_bytes();
    let longer =
        ["hub", ".example", "-old", "_", "2", " copy", "~"].map(|end| [bytes, end.as_bytes()].concat());
    let prefixed = ["my", "not.", "_"].map(|start| [start.as_bytes(), bytes].concat());
    let cut = [&bytes[1..], &bytes[..bytes.len() - 1]].map(<[u8]>::to_vec);
    let is_name = |it: &Vec<u8>| it.last().is_some_and(u8::is_ascii_alphanumeric) && it.is_ascii();
    let all = longer.into_iter().chain(prefixed).chain(cut.into_iter().filter(is_name));
    all.filter(|it| it.len() <= LONGEST_NAME).map(Name::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_volume_refuses_or_takes_for_a_stream_is_left_out() {
        let windows = |a: &Name, b: &Name| {
            let file = |name: &Name| name.as_bytes().split(|&byte| byte == b':').next().map(<[u8]>::to_vec);
            !a.as_bytes().contains(&b'*') && file(a) == file(b)
        };
        let held: Vec<_> = OddNames::tried(&windows, true).fragments().collect();
        assert!(["[1]", "\n", "?", "0123456789"].iter().all(|&fragment| held.contains(&fragment.into())));
        assert!(!held.iter().flat_map(Name::as_bytes).any(|byte| b"*:/\0".contains(byte)));
    }

    #[test]
    fn no_name_is_one_that_a_volume_could_take_for_its_parent() {
        let placed =
            |folds, fragment: &str| OddNames::tried(&|a, b| a == b, folds).placings(&fragment.into()).len();
        assert_eq!([placed(false, ".."), placed(true, ".."), placed(true, "\u{2025}")], [3, 2, 3]);
    }
}
