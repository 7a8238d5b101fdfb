//! Finds the numbers that JSON lacks, which `serde_json` writes as null.

use std::fmt::{self, Display};

use serde::ser::{self, Serialize, Serializer};

/// A NaN or an infinity, and the fields that lead to it.
#[derive(Debug)]
pub(crate) struct Found {
    fields: Vec<String>,
    reason: String,
}

type Outcome = Result<(), Found>;

pub(crate) fn check<T: Serialize + ?Sized>(value: &T) -> Outcome {
    value.serialize(Search::default())
}

fn check_field<T: Serialize + ?Sized>(name: &str, value: &T) -> Outcome {
    check(value).map_err(|mut found| {
        found.fields.insert(0, name.to_owned());
        found
    })
}

impl Display for Found {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.fields.is_empty() {
            write!(f, "field {}: ", self.fields.join("."))?;
        }
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Found {}

impl ser::Error for Found {
    fn custom<T: Display>(reason: T) -> Self {
        Self { fields: Vec::new(), reason: reason.to_string() }
    }
}

#[derive(Default)]
struct Search {
    /// In a map, the key whose value comes next.
    key: String,
}

macro_rules! scalars {
    ($($method:ident($($parameter:ty),*))*) => {
        $(fn $method(self, $(_: $parameter),*) -> Outcome { Ok(()) })*
    };
}

macro_rules! wrappers {
    ($($method:ident($($parameter:ty),*))*) => {
        $(fn $method<T: Serialize + ?Sized>(self, $(_: $parameter,)* value: &T) -> Outcome { check(value) })*
    };
}

macro_rules! containers {
    ($($method:ident($($parameter:ty),*) -> $container:ident)*) => {
        $(
            type $container = Self;
            fn $method(self, $(_: $parameter),*) -> Result<Self, Found> { Ok(self) }
        )*
    };
}

impl Serializer for Search {
    type Ok = ();
    type Error = Found;

    fn serialize_f32(self, number: f32) -> Outcome {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Outcome {
        if number.is_finite() { Ok(()) } else { Err(ser::Error::custom(format_args!("JSON has no {number}"))) }
    }

    scalars! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&str) serialize_unit_variant(&str, u32, &str)
    }

    wrappers! { serialize_some() serialize_newtype_struct(&str) serialize_newtype_variant(&str, u32, &str) }

    containers! {
        serialize_seq(Option<usize>) -> SerializeSeq
        serialize_tuple(usize) -> SerializeTuple
        serialize_tuple_struct(&str, usize) -> SerializeTupleStruct
        serialize_tuple_variant(&str, u32, &str, usize) -> SerializeTupleVariant
        serialize_map(Option<usize>) -> SerializeMap
        serialize_struct(&str, usize) -> SerializeStruct
        serialize_struct_variant(&str, u32, &str, usize) -> SerializeStructVariant
    }
}

macro_rules! members {
    ($($container:ident::$method:ident($($name:ident)?) => $check:ident)*) => {
        $(impl ser::$container for Search {
            type Ok = ();
            type Error = Found;
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: &str,)? value: &T) -> Outcome {
                $check($($name,)? value)
            }
            fn end(self) -> Outcome { Ok(()) }
        })*
    };
}

members! {
    SerializeSeq::serialize_element() => check
    SerializeTuple::serialize_element() => check
    SerializeTupleStruct::serialize_field() => check
    SerializeTupleVariant::serialize_field() => check
    SerializeStruct::serialize_field(name) => check_field
    SerializeStructVariant::serialize_field(name) => check_field
}

impl ser::SerializeMap for Search {
    type Ok = ();
    type Error = Found;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        self.key = serde_json::to_string(key).unwrap_or_default();
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        check_field(self.key.trim_matches('"'), value)
    }

    fn end(self) -> Outcome {
        Ok(())
    }
}
