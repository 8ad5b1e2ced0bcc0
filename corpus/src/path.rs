//! A [`Name`] read as a `/`-separated path.

use crate::Name;

impl Name {
    /// The names between the slashes, less empty ones and `.`.
    pub fn components(&self) -> impl DoubleEndedIterator<Item = Name> + '_ {
        self.parts().map(Name::from)
    }

    fn parts(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.as_bytes().split(|&b| b == b'/').filter(|part| !matches!(*part, b"" | b"."))
    }

    /// Whether it starts at the root.
    pub fn is_absolute(&self) -> bool {
        self.as_bytes().starts_with(b"/")
    }

    /// Whether it is the one component `..`.
    pub fn is_dot_dot(&self) -> bool {
        self.as_bytes() == b".."
    }

    /// This path with `tail` below it, or `tail` itself if that is absolute.
    pub fn join(&self, tail: impl Into<Name>) -> Name {
        let tail = tail.into();
        if tail.is_absolute() {
            return tail;
        }
        let slash: &[u8] = if self.as_bytes().ends_with(b"/") { b"" } else { b"/" };
        [self.as_bytes(), slash, tail.as_bytes()].concat().into()
    }

    /// The absolute path of these components.
    pub fn from_components(components: impl IntoIterator<Item = Name>) -> Name {
        components.into_iter().fold(Name::from("/"), |path, name| path.join(name))
    }

    /// The last component, which the root lacks.
    pub fn last(&self) -> Option<Name> {
        self.components().next_back()
    }

    /// This absolute path less its last component, which the root lacks.
    pub fn parent(&self) -> Option<Name> {
        let mut components = self.components();
        components.next_back()?;
        Some(Name::from_components(components))
    }

    /// Whether it is `base` or lies below it, by whole components and byte for byte.
    pub fn is_within(&self, base: &Name) -> bool {
        let mut parts = self.parts();
        base.parts().all(|part| parts.next() == Some(part))
    }

    /// This absolute path as the target of a relative link at `link`.
    pub fn seen_from(&self, link: &Name) -> Name {
        let dir = link.parent().unwrap_or_default();
        let shared = dir.parts().zip(self.parts()).take_while(|(a, b)| a == b).count();
        let up = dir.parts().skip(shared).map(|_| Name::from(".."));
        let steps = up.chain(self.components().skip(shared));
        steps.reduce(|path, name| path.join(name)).unwrap_or_else(|| ".".into())
    }

    /// This path with its prefix `from` replaced by `to`, if it has that prefix.
    pub fn moved(&self, from: &Name, to: &Name) -> Option<Name> {
        let below = self.components().skip(from.parts().count());
        self.is_within(from).then(|| below.fold(to.clone(), |path, name| path.join(name)))
    }
}

impl From<&Name> for Name {
    fn from(name: &Name) -> Self {
        name.clone()
    }
}

#[cfg(test)]
mod tests {
    use crate::Name;

    #[test]
    fn containment_is_by_whole_components() {
        let within = |path: &str, base: &str| Name::from(path).is_within(&base.into());
        assert!(within("/w/a", "/w") && within("/w", "/w/") && within("/w/./a", "/"));
        assert!(!within("/w2/a", "/w") && !within("/w", "/w/a") && !within("/W/a", "/w"));
    }

    #[test]
    fn a_prefix_moves() {
        let path = Name::from("/w/a/b");
        assert_eq!(path.moved(&"/w/a".into(), &"/x".into()), Some("/x/b".into()));
        assert_eq!(path.moved(&"/w/c".into(), &"/x".into()), None);
    }
}
