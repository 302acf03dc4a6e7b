//! The JSON schemas of our TOML files. The tests make them from the types, and hold `docs/schemas` to that.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

/// Gives a type with a reader of its own the schema of any of some other types.
macro_rules! written_as {
    ($name:ident $(<$($parameter:ident),+>)?, $($form:ty),+) => {
        impl$(<$($parameter: schemars::JsonSchema),+>)? schemars::JsonSchema for $name$(<$($parameter),+>)? {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                [stringify!($name) $($(, &<$parameter>::schema_id())+)?].concat().into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let mut forms = vec![$(generator.subschema_for::<$form>()),+];
                if forms.len() == 1 { forms.remove(0) } else { schemars::json_schema!({ "anyOf": forms }) }
            }
        }
    };
}
pub(crate) use written_as;

/// TOML has no null, so a key that is optional is simply left out.
fn without_null(schema: &mut Schema) {
    for key in ["type", "anyOf", "enum"] {
        if let Some(forms) = schema.get_mut(key).and_then(|forms| forms.as_array_mut()) {
            forms.retain(|form| !form.is_null() && form != "null" && form["type"] != "null");
        }
    }
    if schema.get("default").is_some_and(serde_json::Value::is_null) {
        schema.remove("default");
    }
}

/// With `OBJANIM_RENEW` in the environment, it writes the file first.
pub(crate) fn assert_current<T: JsonSchema>(name: &str) {
    let settings = SchemaSettings::draft07()
        .with_transform(schemars::transform::RecursiveTransform(without_null));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.insert("title".into(), format!("objanim {name}").into());
    let path = format!("docs/schemas/{name}.json");
    let json = format!("{:#}\n", schema.as_value());
    if std::env::var_os("OBJANIM_RENEW").is_some() {
        std::fs::write(&path, &json).unwrap();
    }
    let saved = std::fs::read_to_string(&path).unwrap().replace('\r', "");
    assert!(saved == json, "{path} is out of date; run this test with OBJANIM_RENEW=1");
}
