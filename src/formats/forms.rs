//! Values that a TOML file may write in more than one form.
//!
//! Unlike serde's untagged enums, these keep the error of the form that was written.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A number or a string, a list, or a table.
pub(crate) enum WrittenForm<P, L, T> {
    Plain(P),
    List(L),
    Table(T),
}

/// A plain value, or a table or a list in its place.
#[derive(Debug, Clone)]
pub(crate) enum PlainOr<P, T> {
    Plain(P),
    Other(T),
}

/// One value, or a list of them.
pub(crate) enum OneOrList<T> {
    One(T),
    List(Vec<T>),
}

struct FormVisitor<P, L, T>(PhantomData<(P, L, T)>);

impl<'de, P: Deserialize<'de>, L: Deserialize<'de>, T: Deserialize<'de>> Visitor<'de>
    for FormVisitor<P, L, T>
{
    type Value = WrittenForm<P, L, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, a string, a list or a table")
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Self::Value, E> {
        P::deserialize(number.into_deserializer()).map(WrittenForm::Plain)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Self::Value, E> {
        self.visit_f64(number as f64)
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Self::Value, E> {
        P::deserialize(number.into_deserializer()).map(WrittenForm::Plain)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        P::deserialize(text.into_deserializer()).map(WrittenForm::Plain)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        L::deserialize(SeqAccessDeserializer::new(list)).map(WrittenForm::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(WrittenForm::Table)
    }
}

impl<'de, P: Deserialize<'de>, L: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de>
    for WrittenForm<P, L, T>
{
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_any(FormVisitor(PhantomData))
    }
}

impl<'de, P: Deserialize<'de>, T: Deserialize<'de>> Deserialize<'de> for PlainOr<P, T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(match WrittenForm::deserialize(from)? {
            WrittenForm::Plain(plain) => Self::Plain(plain),
            WrittenForm::List(other) | WrittenForm::Table(other) => Self::Other(other),
        })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrList<T> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(match WrittenForm::deserialize(from)? {
            WrittenForm::Plain(one) | WrittenForm::Table(one) => Self::One(one),
            WrittenForm::List(list) => Self::List(list),
        })
    }
}

impl<T> OneOrList<T> {
    pub(crate) fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::List(list) => list,
        }
    }
}

#[cfg(test)]
super::schema::written_as!(PlainOr<P, T>, P, T);
#[cfg(test)]
super::schema::written_as!(OneOrList<T>, T, Vec<T>);
