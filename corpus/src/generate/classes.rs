//! Puts every member of a volume's classes into a denied name or an access, many to a name.
//!
//! A gate holds `xA_By` for a deny on `xa_by` only if it folds both `A` and `B`. So one refusal
//! answers for some forty members, and one admission is narrowed down by [halves](Pack::halves).

use crate::{CWD, Name};

/// Leaves room for a volume that stores a name in a longer form.
const LONGEST_PACKED: usize = 200;

/// Pairs of members of one class each, to be asked at once.
#[derive(Clone, Debug)]
pub struct Pack {
    frame: Frame,
    /// Each as denied, and as asked.
    pairs: Vec<(Name, Name)>,
    /// How many classes have their last pair in it.
    pub classes: u64,
}

/// The rest of the path in which members stand.
#[derive(Clone, Debug)]
struct Frame {
    before: Name,
    /// Keeps a mark from the member before it.
    between: &'static [u8],
    after: Name,
}

impl Pack {
    /// Packs that hold each member of each class. The classes have two members or more.
    pub fn of_classes<'a>(classes: impl IntoIterator<Item = &'a [Name]>) -> Vec<Self> {
        let frame = Frame { before: Name::from(CWD).join("x"), between: b"_", after: "y".into() };
        let pairs_of = |class: &[Name]| {
            let is_single = |member: &Name| member.as_str().is_some_and(|text| text.chars().count() == 1);
            // A gate that splits the class keeps some member apart from this one.
            let base = class.iter().position(|member| !is_single(member)).unwrap_or(0);
            let other = |member: usize| if member == base { usize::from(base == 0) } else { base };
            let asked = (0..class.len()).filter(|&member| member != base || is_single(&class[base]));
            asked.map(|member| (class[other(member)].clone(), class[member].clone())).collect()
        };
        frame.fill(classes.into_iter().map(pairs_of))
    }

    /// Packs that respell the last name of `denied` by each member of each class that has a piece of it.
    pub fn of_path<'a>(denied: &Name, classes: impl IntoIterator<Item = &'a [Name]>) -> Vec<Self> {
        let (path, name) = (denied.as_bytes(), denied.last().unwrap_or_default());
        let start = path.len() - name.as_bytes().len();
        let find = |piece: &Name| match piece.as_bytes() {
            [] => (start + 1..=path.len()).find(|&at| path.get(at).is_none_or(u8::is_ascii)),
            piece => (start..path.len()).find(|&at| path[at..].starts_with(piece)),
        };
        let packs_of = |class: &[Name]| {
            let (piece, at) = class.iter().find_map(|piece| Some((piece, find(piece)?)))?;
            let after = path[at + piece.as_bytes().len()..].into();
            let pairs =
                class.iter().filter(|other| *other != piece).map(|other| (piece.clone(), other.clone()));
            Some(Frame { before: path[..at].into(), between: b"", after }.fill([pairs.collect()]))
        };
        classes.into_iter().filter_map(packs_of).flatten().collect()
    }

    /// The path that is denied.
    pub fn denied(&self) -> Name {
        self.frame.around(self.pairs.iter().map(|(denied, _)| denied))
    }

    /// Its other spelling.
    pub fn asked(&self) -> Name {
        self.frame.around(self.pairs.iter().map(|(_, asked)| asked))
    }

    /// A spelling for each of its members alone.
    pub fn each_asked(&self) -> impl Iterator<Item = Name> {
        self.pairs.iter().map(|(_, asked)| self.frame.around([asked].into_iter()))
    }

    /// A path with the same members that is not denied. If a gate refuses this one too, it may be for the
    /// sake of one member, and its refusal of the other says nothing about the rest.
    pub fn harmless(&self) -> Name {
        let frame = Frame { before: Name::from(CWD).join("q"), after: "q".into(), ..self.frame };
        frame.around(self.pairs.iter().map(|(_, asked)| asked))
    }

    /// Two packs that hold its pairs between them, unless it has only one.
    pub fn halves(&self) -> Option<[Self; 2]> {
        let (first, second) = self.pairs.split_at(self.pairs.len() / 2);
        let half = |pairs: &[_]| Self { frame: self.frame.clone(), pairs: pairs.into(), classes: 0 };
        (!first.is_empty()).then(|| [first, second].map(half))
    }
}

impl Frame {
    fn around<'a>(&self, members: impl Iterator<Item = &'a Name>) -> Name {
        let members = Vec::from_iter(members.map(Name::as_bytes)).join(self.between);
        [self.before.as_bytes(), &members, self.after.as_bytes()].concat().into()
    }

    /// Packs the pairs of each class, in order.
    fn fill(&self, classes: impl IntoIterator<Item = Vec<(Name, Name)>>) -> Vec<Pack> {
        let mut packs = Vec::<Pack>::new();
        let mut room = 0;
        for class in classes {
            for (denied, asked) in class {
                let length = denied.as_bytes().len().max(asked.as_bytes().len()) + self.between.len();
                // With nothing between them, two pieces would make another denied name.
                let stands_alone = self.between.is_empty() && !denied.as_bytes().is_empty();
                if length > room || stands_alone {
                    packs.push(Pack { frame: self.clone(), pairs: vec![], classes: 0 });
                    room = LONGEST_PACKED.saturating_sub(self.around([].iter()).as_bytes().len());
                }
                room = room.saturating_sub(length);
                packs
                    .last_mut()
                    .into_iter()
                    .for_each(|pack| pack.pairs.push((denied.clone(), asked.clone())));
            }
            packs.last_mut().into_iter().for_each(|pack| pack.classes += 1);
        }
        packs
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spelled(pack: &Pack) -> [String; 2] {
        [pack.denied(), pack.asked()].map(|path| path.as_str().unwrap().to_owned())
    }

    fn classes() -> Vec<Vec<Name>> {
        let classes = [&["", "\u{200c}", "\u{200d}"][..], &["E", "e"], &["ss", "\u{df}"]];
        classes.iter().map(|class| class.iter().map(|&member| member.into()).collect()).collect()
    }

    #[test]
    fn each_code_point_is_asked() {
        let packs = Pack::of_classes(classes().iter().map(Vec::as_slice));
        assert_eq!((packs.len(), packs[0].classes), (1, 3));
        assert_eq!(spelled(&packs[0]), ["/w/x__e_E_ssy", "/w/x\u{200c}_\u{200d}_E_e_\u{df}y"]);
        assert_eq!(spelled(&packs[0].halves().unwrap()[1]), ["/w/xe_E_ssy", "/w/xE_e_\u{df}y"]);
    }

    #[test]
    fn a_users_name_stays_as_it_is_denied() {
        let packs = Pack::of_path(&"/w/e/.env".into(), classes().iter().map(Vec::as_slice));
        let expected = [["/w/e/.env", "/w/e/.\u{200c}\u{200d}env"], ["/w/e/.env", "/w/e/.Env"]];
        assert_eq!(Vec::from_iter(packs.iter().map(spelled)), expected);
    }
}
