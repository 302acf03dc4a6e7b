//! What a mixer refuses.

/// Why a [`Mixer`](super::Mixer) did nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the message beside each variant explains it")]
pub enum MixError {
    #[error("there is no such layer")]
    NoSuchLayer,
    #[error("there is no such sequence; they are numbered from 1")]
    NoSuchSequence,
    #[error("the character has no skeleton for that view")]
    NoSuchView,
    #[error("the clip or pose is for another skeleton")]
    OtherSkeleton,
    #[error("the layer is active already")]
    Active,
    #[error("the layer is not active")]
    Inactive,
    #[error("a range must be finite, and must not end before it starts")]
    BadRange,
    #[error("the two clips share no `morph:` text key to keep in step by")]
    NoSharedKey,
    #[error("the two clips have their `morph:` text keys in different orders")]
    KeysOutOfOrder,
    #[error("layers cannot follow each other's time in a circle")]
    Circle,
}

impl From<MixError> for crate::Error {
    fn from(error: MixError) -> Self {
        Self::invalid(error.to_string())
    }
}
