//! Parsed objects.

use std::ffi::c_char;
use std::sync::Arc;

use objanim::obj8::DrawKind;
use objanim::{Object, Severity};

use crate::handle::{self, ObjanimHandle};
use crate::pointer::{fill, output, slice, text};
use crate::status::ObjanimStatus::OBJANIM_OUT_OF_RANGE;
use crate::status::{ObjanimError, ObjanimStatus, guard, load};

/// The sizes of an object.
#[repr(C)]
pub struct ObjanimObjectInfo {
    /// Its lines that draw or place something, such as `TRIS` or a light, in all LODs.
    pub draws: usize,
    /// The rows of its vertex table.
    pub vertices: usize,
    /// The rows of its index table.
    pub indices: usize,
    /// The errors in its syntax or structure. It can be evaluated all the same.
    pub errors: usize,
}

/// A `VT` row.
#[repr(C)]
pub struct ObjanimVertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    /// From the texture's bottom left corner.
    pub uv: [f32; 2],
}

/// What one draw of an object draws.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct ObjanimDraw {
    /// In the file, counted from 1.
    pub line: u32,
    /// Counted from 0.
    pub lod: u32,
    /// The run of the index table that holds its triangles, which wind clockwise. The count is 0
    /// for any other line than `TRIS`.
    pub first_index: u32,
    pub index_count: u32,
}

/// Reads an OBJ8 file. `error` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_open(
    path: *const c_char,
    object: *mut ObjanimHandle,
    error: *mut ObjanimError,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let path = text(path)?;
        let object = output(object)?;
        object.write(handle::insert(Arc::new(load(error, || Object::open(path))?)));
        Ok(())
    })
}

/// Reads an OBJ8 file from memory. `error` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_parse(
    bytes: *const c_char,
    size: usize,
    object: *mut ObjanimHandle,
    error: *mut ObjanimError,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let bytes = slice(bytes.cast::<u8>(), size)?;
        let object = output(object)?;
        object.write(handle::insert(Arc::new(load(error, || Object::parse(bytes))?)));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_info(
    object: ObjanimHandle,
    info: *mut ObjanimObjectInfo,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        output(info)?.write(ObjanimObjectInfo {
            draws: object.draws().count(),
            vertices: object.vertices().len(),
            indices: object.indices().len(),
            errors: errors(&object).count(),
        });
        Ok(())
    })
}

/// One of the errors that `objanim_object_info` counts. Its path is empty.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_error(
    object: ObjanimHandle,
    index: usize,
    error: *mut ObjanimError,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        let fault = errors(&object).nth(index).ok_or(OBJANIM_OUT_OF_RANGE)?;
        output(error)?.write(ObjanimError::new("", fault.line, &fault.message));
        Ok(())
    })
}

/// Copies the vertex table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_vertices(
    object: ObjanimHandle,
    vertices: *mut ObjanimVertex,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        let rows = object.vertices().iter().map(|vertex| ObjanimVertex {
            position: vertex.position.into(),
            normal: vertex.normal.into(),
            uv: vertex.uv.into(),
        });
        fill((vertices, capacity), rows.len(), rows)
    })
}

/// Copies the index table.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_indices(
    object: ObjanimHandle,
    indices: *mut u32,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        fill((indices, capacity), object.indices().len(), object.indices().iter().copied())
    })
}

/// Describes every draw, in the order in which a pose has them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn objanim_object_draws(
    object: ObjanimHandle,
    draws: *mut ObjanimDraw,
    capacity: usize,
) -> ObjanimStatus {
    // SAFETY: The header says what the pointers must be.
    guard(|| unsafe {
        let object = handle::get::<Object>(object)?;
        let described = object.draws().map(|draw| {
            let count = if draw.kind() == DrawKind::Tris { draw.indices().len() } else { 0 };
            ObjanimDraw {
                line: draw.statement().line(),
                lod: draw.lod() as u32,
                first_index: if count > 0 { draw.statement().number(0) as u32 } else { 0 },
                index_count: count as u32,
            }
        });
        fill((draws, capacity), object.draws().count(), described)
    })
}

fn errors(object: &Object) -> impl Iterator<Item = &objanim::obj8::Fault> {
    object.faults().iter().filter(|fault| fault.kind.severity() == Severity::Error)
}
