//! The interface of X-Plane's plugin SDK, as `functions.txt` gives it.

use std::sync::LazyLock;

use indexmap::IndexMap;

#[derive(Debug)]
pub(crate) struct Signature {
    pub(crate) name: &'static str,
    /// The heading that it stands under.
    pub(crate) section: &'static str,
    pub(crate) parameters: Vec<SdkParameter>,
    pub(crate) result: Option<SdkParameter>,
}

/// A parameter, a result, or a field of a struct.
#[derive(Debug)]
pub(crate) struct SdkParameter {
    pub(crate) name: &'static str,
    pub(crate) ty: CType,
    pub(crate) is_output: bool,
    /// What it is if the function gives no answer for it.
    pub(crate) usual: &'static str,
}

#[derive(Debug)]
pub(crate) enum CType {
    Byte,
    Int,
    Flag,
    Float,
    Double,
    Handle,
    /// A callback or a refcon.
    Reference,
    Text,
    Texts,
    /// With the place of the parameter that gives its length.
    Array(Box<CType>, usize),
    Struct(Vec<SdkParameter>),
}

static SIGNATURES: LazyLock<IndexMap<&str, Signature>> = LazyLock::new(|| {
    let mut signatures = IndexMap::new();
    let mut section = "";
    for line in include_str!("functions.txt").lines().filter(|line| !line.starts_with('#')) {
        let Some((names, types)) = line.split_once(" :") else {
            section = line.strip_prefix('[').map_or(section, |rest| rest.trim_end_matches(']'));
            continue;
        };
        let (parameters, result) = types.split_once("->").unwrap_or((types, ""));
        for name in names.split(' ') {
            let parameters = parameters.split_whitespace().map(SdkParameter::parse).collect();
            let result = result.split_whitespace().next().map(SdkParameter::parse);
            signatures.insert(name, Signature { name, section, parameters, result });
        }
    }
    signatures
});

impl Signature {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        SIGNATURES.get(name)
    }

    /// The functions that an XLua 2.0 script has.
    pub(crate) fn of_scripts() -> impl Iterator<Item = &'static Self> {
        SIGNATURES.values().filter(|function| function.is_for_scripts())
    }

    pub(crate) fn is_for_scripts(&self) -> bool {
        self.name.starts_with("XPLM") && !["callbacks", "memory"].contains(&self.section)
    }

    pub(crate) fn outputs(&self) -> impl Iterator<Item = &SdkParameter> {
        self.parameters.iter().filter(|parameter| parameter.is_output)
    }
}

impl SdkParameter {
    fn parse(word: &'static str) -> Self {
        let is_output = word.starts_with('>');
        let word = word.trim_start_matches('>');
        if let Some(fields) = word.strip_prefix('{') {
            let fields = fields.trim_end_matches('}').split(',').map(Self::parse).collect();
            return Self { name: "", ty: CType::Struct(fields), is_output, usual: "" };
        }
        let (name, word) = word.split_once(':').unwrap_or(("", word));
        let (ty, usual) = word.split_once('=').unwrap_or((word, ""));
        Self { name, ty: CType::parse(ty), is_output, usual }
    }
}

impl CType {
    fn parse(word: &str) -> Self {
        if let Some((element, length)) = word.trim_start_matches('[').split_once(']') {
            return Self::Array(Self::parse(element).into(), length.parse().unwrap_or(0));
        }
        match word {
            "y" => Self::Byte,
            "i" => Self::Int,
            "b" => Self::Flag,
            "f" => Self::Float,
            "d" => Self::Double,
            "r" => Self::Reference,
            "s" => Self::Text,
            "S" => Self::Texts,
            _ => Self::Handle,
        }
    }
}
