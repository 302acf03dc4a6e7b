/* objanim: X-Plane OBJ8 objects and characters, evaluated each frame.
 *
 * Every function returns a status, and writes its results only if that is OBJANIM_OK. A handle that
 * was freed, or is of another kind, gives OBJANIM_BAD_HANDLE. A pointer must be null or valid for
 * the count that comes with it, and a string is UTF-8 and ends in a zero. Any thread may call any
 * function. Only those that open, make or name something allocate memory.
 *
 * A matrix is 16 floats, column by column, and takes column vectors. Lengths are metres, with +X
 * right, +Y up and +Z aft.
 */

#ifndef OBJANIM_H
#define OBJANIM_H

/* Generated from bindings/c/src by `OBJANIM_WRITE_HEADER=1 cargo test -p objanim-c`. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call ended.
typedef enum {
  OBJANIM_OK = 0,
  // The handle or the slot was freed, was never made, or belongs to something else.
  OBJANIM_BAD_HANDLE = 1,
  // A pointer is null, a string is not UTF-8, or a number is not finite.
  OBJANIM_BAD_ARGUMENT = 2,
  // An index is past the end, a buffer is too small, or a count is over its limit.
  OBJANIM_OUT_OF_RANGE = 3,
  // A file cannot be read.
  OBJANIM_IO_ERROR = 4,
  // A file is not what it should be, or a name is unknown.
  OBJANIM_INVALID = 5,
  // A fault in objanim itself. Free the handles that the call was given.
  OBJANIM_PANIC = 6,
} ObjanimStatus;

// Names an object, a registry, a pose, instances or a rig. It is never 0, and never used twice.
typedef uint64_t ObjanimHandle;

// One number in one registry: a dataref, an element of an array, or a command's state.
typedef struct {
  uint32_t registry;
  uint32_t index;
} ObjanimSlot;

// Where one draw is.
typedef struct {
  float matrix[16];
  // Its `ATTR_light_level` from 0 to 1, or -1 where the simulator chooses.
  float light_level;
  // The show and hide flag alone, whatever its LOD.
  bool visible;
} ObjanimPosedDraw;

// What is wrong with a file. Text that is too long is cut short.
typedef struct {
  // Counted from 1, or 0 if it is about the whole file.
  uint32_t line;
  // It may be empty.
  char path[1024];
  char message[1024];
} ObjanimError;

// The sizes of an object.
typedef struct {
  // Its lines that draw or place something, such as `TRIS` or a light, in all LODs.
  size_t draws;
  // The rows of its vertex table.
  size_t vertices;
  // The rows of its index table.
  size_t indices;
  // The errors in its syntax or structure. It can be evaluated all the same.
  size_t errors;
} ObjanimObjectInfo;

// A `VT` row.
typedef struct {
  float position[3];
  float normal[3];
  // From the texture's bottom left corner.
  float uv[2];
} ObjanimVertex;

// What one draw of an object draws.
typedef struct {
  // In the file, counted from 1.
  uint32_t line;
  // Counted from 0.
  uint32_t lod;
  // The run of the index table that holds its triangles, which wind clockwise. The count is 0
  // for any other line than `TRIS`.
  uint32_t first_index;
  uint32_t index_count;
} ObjanimDraw;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Frees a handle of any kind. What was made from it goes on working, so the order does not matter.
// Freeing 0 does nothing.
ObjanimStatus objanim_free(ObjanimHandle handle);

// Makes copies of an object at the origin. Each follows the registry where it has no value of its own.
ObjanimStatus objanim_instances_new(ObjanimHandle object,
                                    ObjanimHandle registry,
                                    size_t count,
                                    ObjanimHandle *instances);

// Puts an instance in the world with a matrix, from the next update on.
ObjanimStatus objanim_instances_place(ObjanimHandle instances,
                                      size_t instance,
                                      const float *matrix);

// Gives `count` instances, from `first` on, their own values for a slot, from the next update on.
ObjanimStatus objanim_instances_set(ObjanimHandle instances,
                                    ObjanimSlot slot,
                                    size_t first,
                                    const double *values,
                                    size_t count);

// Evaluates the instances whose values or placements have changed.
ObjanimStatus objanim_instances_update(ObjanimHandle instances);

// Copies every draw of one instance, with its placement in each matrix.
ObjanimStatus objanim_instances_draws(ObjanimHandle instances,
                                      size_t instance,
                                      ObjanimPosedDraw *draws,
                                      size_t capacity);

// Reads an OBJ8 file. `error` may be null.
ObjanimStatus objanim_object_open(const char *path, ObjanimHandle *object, ObjanimError *error);

// Reads an OBJ8 file from memory. `error` may be null.
ObjanimStatus objanim_object_parse(const char *bytes,
                                   size_t size,
                                   ObjanimHandle *object,
                                   ObjanimError *error);

ObjanimStatus objanim_object_info(ObjanimHandle object, ObjanimObjectInfo *info);

// One of the errors that `objanim_object_info` counts. Its path is empty.
ObjanimStatus objanim_object_error(ObjanimHandle object, size_t index, ObjanimError *error);

// Copies the vertex table.
ObjanimStatus objanim_object_vertices(ObjanimHandle object,
                                      ObjanimVertex *vertices,
                                      size_t capacity);

// Copies the index table.
ObjanimStatus objanim_object_indices(ObjanimHandle object, uint32_t *indices, size_t capacity);

// Describes every draw, in the order in which a pose has them.
ObjanimStatus objanim_object_draws(ObjanimHandle object, ObjanimDraw *draws, size_t capacity);

// Makes a pose of an object, at a registry's present values.
ObjanimStatus objanim_pose_new(ObjanimHandle object, ObjanimHandle registry, ObjanimHandle *pose);

// Evaluates a pose at its registry's present values.
ObjanimStatus objanim_pose_update(ObjanimHandle pose);

// Copies the matrix of every draw. `capacity` counts matrices.
ObjanimStatus objanim_pose_matrices(ObjanimHandle pose, float *matrices, size_t capacity);

// Copies the matrix, the light level and the visibility of every draw.
ObjanimStatus objanim_pose_draws(ObjanimHandle pose, ObjanimPosedDraw *draws, size_t capacity);

// Lists the draws that depend on a value that the last update found changed, in rising order.
ObjanimStatus objanim_pose_changed_draws(ObjanimHandle pose,
                                         size_t *draws,
                                         size_t capacity,
                                         size_t *count);

// Makes a registry, in which every name reads 0 until it is set.
ObjanimStatus objanim_registry_new(ObjanimHandle *registry);

// Looks up `name`, `name[index]` or `CMND=name`. Do that once, and keep the slot.
ObjanimStatus objanim_registry_slot(ObjanimHandle registry, const char *name, ObjanimSlot *slot);

// Sets `count` slots, or none if one is not this registry's. A value that is not finite reads 0.
ObjanimStatus objanim_registry_set(ObjanimHandle registry,
                                   const ObjanimSlot *slots,
                                   const double *values,
                                   size_t count);

ObjanimStatus objanim_registry_get(ObjanimHandle registry, ObjanimSlot slot, double *value);

// Reads a rig's `.toml`, or a glTF model. `error` may be null.
ObjanimStatus objanim_rig_open(const char *path, ObjanimHandle *rig, ObjanimError *error);

// Makes a handle for the registry from which a rig reads its datarefs, and in which it publishes.
ObjanimStatus objanim_rig_registry(ObjanimHandle rig, ObjanimHandle *registry);

// Plays a rig on to a time in seconds, with its registry's present values.
ObjanimStatus objanim_rig_step(ObjanimHandle rig, double time);

ObjanimStatus objanim_rig_joint_count(ObjanimHandle rig, size_t *count);

// Finds the number of the joint that has a name.
ObjanimStatus objanim_rig_find_joint(ObjanimHandle rig, const char *name, size_t *joint);

// Gives the number of the state that a rig is in, counted from 1, or 0 if it has no states.
ObjanimStatus objanim_rig_state(ObjanimHandle rig, size_t *number);

// Copies the matrix of every joint, from its own space to the scene's. `capacity` counts matrices.
ObjanimStatus objanim_rig_matrices(ObjanimHandle rig, float *matrices, size_t capacity);

// Gives the datarefs of the object that `objanim export --joint-datarefs PREFIX` bakes from this
// rig, as `XPLMCreateInstance` takes them: a list that ends in a null. It lasts until the rig is freed.
ObjanimStatus objanim_rig_joint_datarefs(ObjanimHandle rig,
                                         const char *prefix,
                                         const char ***names,
                                         size_t *count);

// Fills the floats that `XPLMInstanceSetPosition` takes: one for each of those datarefs.
ObjanimStatus objanim_rig_joint_values(ObjanimHandle rig, float *values, size_t capacity);

// A status in words. The text is never freed.
const char *objanim_status_text(int32_t status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* OBJANIM_H */
