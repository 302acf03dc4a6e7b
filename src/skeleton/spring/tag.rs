//! Picks chains by their tags.

/// Picks chains by tags such as `Hair.Front`. The default picks all.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Filter {
    tags: Vec<String>,
    is_exact: bool,
}

impl Filter {
    /// Chains that have one of these tags or one below it: `Hair` picks `Hair.Front`. No tags
    /// pick all.
    pub fn under(tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { tags: tags.into_iter().map(Into::into).collect(), is_exact: false }
    }

    /// Chains that have one of these very tags.
    pub fn exactly(tags: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { is_exact: true, ..Self::under(tags) }
    }

    /// Whether it picks a chain with this tag.
    pub fn picks(&self, tag: &str) -> bool {
        let mut rests = self.tags.iter().filter_map(|wanted| tag.strip_prefix(wanted));
        self.tags.is_empty()
            || rests.any(|rest| rest.is_empty() || !self.is_exact && rest.starts_with('.'))
    }
}
