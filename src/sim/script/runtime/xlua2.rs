//! An XLua 2.0 script as a guest of the SDK.
//!
//! It differs from C as XLua's own bindings do. A flag is a boolean, NULL is `nil`, and a struct or an array is a table.
//! Outputs are not passed but returned, in one table if there are several. Only an array is filled where it is.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use mlua::{Lua, MultiValue, Result, Table, Value};

use super::Caller;
use crate::base::text;
use crate::formats::lua::runtime::names_in;
use crate::formats::sdk::{CType, SdkParameter, Signature};
use crate::sim::World;
use crate::sim::script::call::{self, Callback, Natives};
use crate::sim::script::sandbox::LuaName;
use crate::sim::sdk::{self, Guest, GuestPaths, Invocation, LONGEST_ARRAY, SdkCall, SdkValue};

#[derive(Clone)]
struct ScriptGuest {
    module: usize,
    /// Each callback and refcon by the number that the SDK knows it by, and each of those numbers by its value.
    references: Table,
    numbers: Table,
}

/// Gives the module the SDK, and returns its place among the SDK's plugins.
pub(super) fn define(
    natives: Natives<'_>,
    caller: Caller,
    world: &mut World,
    (name, file): (&str, &Path),
) -> Result<usize> {
    let Natives { lua, table } = natives;
    let guest = ScriptGuest {
        module: caller.module,
        references: lua.create_table()?,
        numbers: lua.create_table()?,
    };
    table.set("references", [&guest.references, &guest.numbers])?;
    table.set("names", names_in("xlua2"))?;
    let home = &world.scripts.files.home;
    let runtime = &world.scripts.runtimes[caller.runtime].name;
    let paths = GuestPaths {
        xplane: String::new(),
        plugin: format!("{home}/plugins/{runtime}/lin_x64/{runtime}.xpl"),
        aircraft: format!(
            "{home}/{}",
            world.scene.path().file_name().unwrap_or_default().display()
        ),
    };
    let plugin =
        sdk::add(world, &format!("{runtime}/{name}"), file, paths, Arc::new(guest.clone()));
    let globals = Natives { lua, table: &lua.globals() };
    for signature in Signature::of_scripts() {
        let guest = guest.clone();
        globals.define(signature.name, move |lua, world, given| {
            guest.call_sdk(lua, world, (signature, plugin), given)
        })?;
    }
    Ok(plugin)
}

fn wrong_type(wanted: &str, value: &Value) -> mlua::Error {
    mlua::Error::runtime(format!("the SDK needs {wanted} here, not {}", value.type_name()))
}

impl ScriptGuest {
    fn call_sdk(
        &self,
        lua: &Lua,
        world: &mut World,
        (signature, plugin): (&'static Signature, usize),
        given: MultiValue,
    ) -> Result<MultiValue> {
        let mut given = given.into_iter();
        let mut arguments = Vec::new();
        let mut array = None;
        // What a pretended function takes is not known well enough to be checked.
        let is_real = signature.section != "pretended";
        for parameter in &signature.parameters {
            arguments.push(match (&parameter.ty, parameter.is_output) {
                (CType::Array(..), true) if is_real => {
                    array = given.next().and_then(|value| value.as_table().cloned());
                    SdkValue::Word(array.is_some().into())
                }
                (ty, false) if is_real => {
                    let place = arguments.len() + 1;
                    let blame = |error| match error {
                        mlua::Error::RuntimeError(cause) => mlua::Error::runtime(format!(
                            "argument {place} of `{}`: {cause}",
                            signature.name
                        )),
                        other => other,
                    };
                    self.to_sdk(lua, ty, given.next().unwrap_or(Value::Nil)).map_err(blame)?
                }
                _ => SdkValue::Word(1),
            });
        }
        let call = SdkCall { signature, arguments, plugin, line: &|world| world.running_line(lua) };
        let answer = call.answer(world).map_err(mlua::Error::runtime)?;
        let mut answer = answer.iter();
        let mut results = MultiValue::new();
        let mut outputs = Vec::new();
        if let Some((result, value)) =
            signature.result.as_ref().and_then(|result| Some((result, answer.next()?)))
        {
            results.push_back(self.to_lua(lua, &result.ty, value)?);
        }
        for (SdkParameter { name, ty, .. }, value) in signature.outputs().zip(answer) {
            match (ty, &array) {
                (CType::Array(element, _), Some(array)) => self.fill(lua, array, element, value)?,
                (CType::Array(..), None) => {}
                _ => outputs.push((*name, self.to_lua(lua, ty, value)?)),
            }
        }
        results.extend(match outputs.len() {
            0 | 1 => outputs.pop().map(|(_, only)| only),
            _ => Some(Value::Table(lua.create_table_from(outputs)?)),
        });
        Ok(results)
    }

    fn fill(&self, lua: &Lua, array: &Table, element: &CType, values: &SdkValue) -> Result<()> {
        array.clear()?;
        values.list().iter().try_for_each(|value| array.raw_push(self.to_lua(lua, element, value)?))
    }

    fn to_sdk(&self, lua: &Lua, ty: &CType, value: Value) -> Result<SdkValue> {
        Ok(match (ty, value) {
            (CType::Handle | CType::Reference, Value::Nil) => SdkValue::NULL,
            (CType::Handle, Value::LightUserData(handle)) => SdkValue::Word(handle.0.addr() as u64),
            // The parameter of a message is a number.
            (CType::Handle, value) => SdkValue::Word(value.as_u64().unwrap_or(0)),
            (CType::Reference, value) => {
                if let Some(known) = self.numbers.raw_get::<Option<u64>>(&value)? {
                    return Ok(SdkValue::Word(known));
                }
                self.references.raw_push(&value)?;
                self.numbers.raw_set(value, self.references.raw_len())?;
                SdkValue::Word(self.references.raw_len() as u64)
            }
            (CType::Flag, Value::Boolean(flag)) => flag.into(),
            (CType::Flag, value) => return Err(wrong_type("true or false", &value)),
            (CType::Text, Value::String(text)) if text.as_bytes().contains(&b'\n') => {
                SdkValue::Text(text::decode(&text.as_bytes()).into())
            }
            (CType::Text, value) => SdkValue::Text(lua.unpack::<LuaName>(value)?.0),
            (CType::Struct(fields), Value::Table(table)) => {
                let field = |field: &SdkParameter| match table.raw_get(field.name)? {
                    Value::Nil => Ok(SdkValue::NULL),
                    value => self.to_sdk(lua, &field.ty, value),
                };
                SdkValue::List(fields.iter().map(field).collect::<Result<_>>()?)
            }
            (CType::Array(..) | CType::Texts, Value::Table(table)) => {
                let element =
                    if let CType::Array(element, _) = ty { element } else { &CType::Text };
                let values = table.sequence_values().take(LONGEST_ARRAY);
                SdkValue::List(
                    values.map(|value| self.to_sdk(lua, element, value?)).collect::<Result<_>>()?,
                )
            }
            (CType::Struct(_) | CType::Array(..) | CType::Texts, value) => {
                return Err(wrong_type("a table", &value));
            }
            (_, value) => {
                let number = lua
                    .coerce_number(value.clone())?
                    .ok_or_else(|| wrong_type("a number", &value))?;
                if matches!(ty, CType::Float) { f64::from(number as f32) } else { number }.into()
            }
        })
    }

    fn to_lua(&self, lua: &Lua, ty: &CType, value: &SdkValue) -> Result<Value> {
        Ok(match ty {
            CType::Handle | CType::Reference if value.word() == 0 => Value::Nil,
            CType::Handle => Value::LightUserData(mlua::LightUserData(
                std::ptr::without_provenance_mut(value.word() as usize),
            )),
            CType::Reference => self.references.raw_get(value.word())?,
            CType::Flag => Value::Boolean(value.is_true()),
            CType::Text => Value::String(lua.create_string(value.text())?),
            CType::Array(..) if *value == SdkValue::NULL => Value::Nil,
            CType::Array(element, _) => {
                let array = lua.create_table()?;
                self.fill(lua, &array, element, value)?;
                Value::Table(array)
            }
            CType::Struct(fields) => {
                let table = lua.create_table()?;
                for (field, value) in
                    fields.iter().zip(value.list()).filter(|(field, _)| field.name != "structSize")
                {
                    table.raw_set(field.name, self.to_lua(lua, &field.ty, value)?)?;
                }
                Value::Table(table)
            }
            CType::Float => Value::Number((value.number() as f32).into()),
            CType::Int => Value::Number(value.int().into()),
            _ => Value::Number(value.number()),
        })
    }

    fn invoke_one(
        &self,
        world: &mut World,
        Invocation { function, signature, arguments, .. }: &Invocation,
    ) -> Option<Vec<SdkValue>> {
        let lua = world.scripts.interpreters[self.module].lua.clone()?;
        let is_global = *function == 0;
        let function = if is_global {
            lua.globals().raw_get(signature.name)
        } else {
            self.references.raw_get(*function)
        };
        // A script need not have any of its `XPlugin` functions.
        let Ok(function) = function else { return is_global.then(|| vec![true.into()]) };
        let mut given = Vec::new();
        for (parameter, value) in signature.parameters.iter().zip(arguments) {
            given.push(match (&parameter.ty, parameter.is_output) {
                (CType::Text, true) => continue,
                (CType::Handle, _) if is_global => Value::Number(value.word() as f64),
                (ty, _) => self.to_lua(&lua, ty, value).ok()?,
            });
        }
        let array = given
            .get(1)
            .and_then(Value::as_table)
            .cloned()
            .filter(|_| signature.outputs().count() > 0);
        let result: Value = call::call(
            world,
            &Callback { module: self.module, function },
            MultiValue::from_vec(given),
        )?;
        let mut answer =
            Vec::from_iter(signature.result.iter().map(|parameter| match parameter.ty {
                CType::Flag if is_global => (result == Value::Boolean(true)).into(),
                CType::Flag => (!matches!(result, Value::Nil | Value::Boolean(false))).into(),
                _ => self.to_sdk(&lua, &parameter.ty, result.clone()).unwrap_or(0.0.into()),
            }));
        if let Some(array) = array {
            let elements = 1..=arguments[1].list().len();
            answer.push(elements.map(|index| array.raw_get(index).unwrap_or(0.0)).collect());
        }
        Some(answer)
    }
}

impl Guest for ScriptGuest {
    fn invoke(
        &self,
        world: &mut World,
        _: usize,
        calls: &[Invocation],
    ) -> Vec<Option<Vec<SdkValue>>> {
        calls.iter().map(|call| self.invoke_one(world, call)).collect()
    }

    fn has_ended(&self, world: &World) -> bool {
        world.scripts.interpreters[self.module].lua.is_none()
    }

    fn locate(&self, world: &World, path: &str) -> Option<PathBuf> {
        world.scripts.files.on_disk(path)
    }
}
