//! The ways to open a file.

/// How [`Gate::open_with`](crate::Gate::open_with) opens a file. The fields mean what they do in [`std::fs::OpenOptions`].
///
/// ```
/// let log = respell_gate::OpenOptions { append: true, create: true, ..Default::default() };
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the standard library describes each")]
pub struct OpenOptions {
    pub read: bool,
    pub write: bool,
    pub append: bool,
    pub truncate: bool,
    pub create: bool,
    pub create_new: bool,
}

impl OpenOptions {
    pub(crate) fn writes(self) -> bool {
        self.write || self.append
    }
}
