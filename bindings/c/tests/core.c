/* Objects, registries, poses and instances, and each way to misuse them. */

#include <pthread.h>
#include <string.h>

#include "check.h"

/* A lift that rises 2 m, with a door on it that turns 90 degrees and hides when it is open. */
static const char LIFT[] = "I\n800\nOBJ\n"
                           "VT 1 2 3 0 1 0 0.25 0.5\nIDX 0\nIDX 0\nIDX 0\nIDX 0\n"
                           "TRIS 1 3\n"
                           "ANIM_begin\n"
                           "ANIM_trans 0 0 0 0 2 0 0 1 acme/lift\n"
                           "TRIS 0 3\n"
                           "ANIM_rotate 0 1 0 0 90 0 1 acme/doors[1]\n"
                           "ANIM_hide 1 1 acme/doors[1]\n"
                           "ATTR_light_level 0 4 acme/lift\n"
                           "LIGHT_NAMED lamp 0 0 0\n"
                           "ANIM_end\n";

static ObjanimHandle object, registry, pose, instances;
static ObjanimSlot slots[2];

static void an_object_gives_its_tables_and_draws(void) {
    ObjanimObjectInfo info;
    ObjanimVertex vertex;
    ObjanimDraw draws[3];
    uint32_t indices[4] = {9, 9, 9, 9};
    OK(objanim_object_info(object, &info));
    CHECK(info.draws == 3 && info.vertices == 1 && info.indices == 4 && info.errors == 0);
    OK(objanim_object_vertices(object, &vertex, 1));
    CHECK(vertex.position[2] == 3 && vertex.normal[1] == 1 && vertex.uv[0] == 0.25);
    OK(objanim_object_indices(object, indices, 4));
    CHECK(indices[3] == 0);
    OK(objanim_object_draws(object, draws, 3));
    CHECK(draws[0].line == 9 && draws[0].first_index == 1 && draws[0].index_count == 3);
    CHECK(draws[2].line == 16 && draws[2].index_count == 0);
}

static void a_frame_follows_the_values_and_allocates_nothing(void) {
    ObjanimPosedDraw draws[3];
    float matrices[3][16], placement[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 70, 0, 0, 1};
    size_t changed[3], count, before = allocations;
    double value;

    OK(objanim_registry_set(registry, slots, (double[]){1.5, 1}, 2));
    OK(objanim_registry_get(registry, slots[0], &value));
    CHECK(value == 1.5);
    OK(objanim_pose_update(pose));
    OK(objanim_pose_matrices(pose, matrices[0], 3));
    CHECK(matrices[0][13] == 0 && matrices[1][13] == 3);
    NEAR(matrices[2][2], -1);
    OK(objanim_pose_draws(pose, draws, 3));
    CHECK(draws[1].visible && draws[1].light_level == -1);
    CHECK(!draws[2].visible && draws[2].light_level == 0.375);

    OK(objanim_registry_set(registry, &slots[1], (double[]){0.5}, 1));
    OK(objanim_pose_update(pose));
    OK(objanim_pose_changed_draws(pose, changed, 3, &count));
    CHECK(count == 1 && changed[0] == 2);

    OK(objanim_instances_place(instances, 18, placement));
    OK(objanim_instances_set(instances, slots[0], 17, (double[]){0, 0.25}, 2));
    OK(objanim_instances_update(instances));
    OK(objanim_instances_draws(instances, 18, draws, 3));
    CHECK(draws[1].matrix[12] == 70 && draws[1].matrix[13] == 0.5);
    OK(objanim_instances_draws(instances, 19, draws, 3));
    CHECK(draws[1].matrix[12] == 0 && draws[1].matrix[13] == 3);
    CHECK(before > 0 && allocations == before);
}

static void a_rig_plays_and_allocates_nothing(void) {
    static float joints[64][16], values[6 * 64];
    ObjanimHandle rig;
    const char **names;
    size_t hips, joint_count, name_count;
    OK(objanim_rig_open("objs/crew_walk.toml", &rig, NULL));
    OK(objanim_rig_joint_count(rig, &joint_count));
    OK(objanim_rig_joint_datarefs(rig, "acme/crew", &names, &name_count));
    CHECK(name_count == 6 * joint_count);
    CHECK(objanim_rig_find_joint(rig, "tail", &hips) == OBJANIM_INVALID);
    OK(objanim_rig_find_joint(rig, "hips", &hips));
    CHECK(objanim_rig_step(rig, NAN) == OBJANIM_BAD_ARGUMENT);

    size_t before = allocations;
    for (int frame = 0; frame < 100; frame++) {
        OK(objanim_rig_step(rig, frame / 30.0));
        OK(objanim_rig_matrices(rig, joints[0], 64));
        OK(objanim_rig_joint_values(rig, values, name_count));
        CHECK(joints[hips][13] > 0.9 && joints[hips][13] < 1);
    }
    CHECK(allocations == before);
    OK(objanim_free(rig));

    ObjanimHandle signals;
    ObjanimSlot signal;
    size_t state;
    OK(objanim_rig_open("objs/marshaller.toml", &rig, NULL));
    OK(objanim_rig_registry(rig, &signals));
    OK(objanim_registry_slot(signals, "marshaller/signal", &signal));
    OK(objanim_registry_set(signals, &signal, (double[]){1}, 1));
    OK(objanim_rig_step(rig, 0));
    OK(objanim_rig_state(rig, &state));
    CHECK(state == 2);
    OK(objanim_free(signals));
    OK(objanim_free(rig));
}

static void an_error_names_its_file_line_and_cause(void) {
    static const char BROKEN[] = "I\n800\nOBJ\nANIM_end\n";
    ObjanimError error;
    ObjanimHandle other = 0;
    CHECK(objanim_object_open("objs/gone.obj", &other, &error) == OBJANIM_IO_ERROR);
    CHECK(other == 0 && strcmp(error.path, "objs/gone.obj") == 0 && error.message[0]);
    CHECK(objanim_object_open("objs/palette.png", &other, NULL) == OBJANIM_INVALID);
    CHECK(objanim_rig_open("objs/yoke.obj", &other, &error) == OBJANIM_INVALID && strstr(error.message, "no rig"));
    CHECK(objanim_rig_open("objs/yoke.test.toml", &other, &error) == OBJANIM_INVALID && error.line > 0);

    char long_path[3001] = "";
    for (int letter = 0; letter < 1500; letter++) strcat(long_path, "\xC3\xA9");
    CHECK(objanim_object_open(long_path, &other, &error) == OBJANIM_IO_ERROR && strlen(error.path) == 1022);

    OK(objanim_object_parse(BROKEN, strlen(BROKEN), &other, NULL));
    OK(objanim_object_error(other, 0, &error));
    CHECK(error.line == 4 && strstr(error.message, "ANIM_begin"));
    CHECK(objanim_object_error(other, 1, &error) == OBJANIM_OUT_OF_RANGE);
    OK(objanim_free(other));
    CHECK(strstr(objanim_status_text(OBJANIM_BAD_HANDLE), "handle") && strstr(objanim_status_text(-1), "no status"));
}

static void misuse_is_an_error_and_changes_nothing(void) {
    ObjanimHandle other;
    ObjanimSlot stranger;
    ObjanimPosedDraw draws[3];
    float matrices[2][16] = {{NAN}};
    double value;
    OK(objanim_registry_new(&other));
    OK(objanim_registry_slot(other, "acme/lift", &stranger));
    CHECK(objanim_registry_set(registry, (ObjanimSlot[]){slots[0], stranger}, (double[]){9, 9}, 2) == OBJANIM_BAD_HANDLE);
    OK(objanim_registry_get(registry, slots[0], &value));
    CHECK(value == 1.5);
    CHECK(objanim_registry_get(registry, (ObjanimSlot){0}, &value) == OBJANIM_BAD_HANDLE);
    OK(objanim_free(other));
    OK(objanim_free(0));
    CHECK(objanim_free(other) == OBJANIM_BAD_HANDLE);
    CHECK(objanim_registry_slot(other, "a", &stranger) == OBJANIM_BAD_HANDLE);
    CHECK(objanim_pose_update(object) == OBJANIM_BAD_HANDLE);
    CHECK(objanim_rig_step(registry, 0) == OBJANIM_BAD_HANDLE);
    CHECK(objanim_pose_new(registry, object, &other) == OBJANIM_BAD_HANDLE);

    CHECK(objanim_pose_new(object, registry, NULL) == OBJANIM_BAD_ARGUMENT);
    CHECK(objanim_registry_slot(registry, NULL, &stranger) == OBJANIM_BAD_ARGUMENT);
    CHECK(objanim_registry_slot(registry, "\xFF", &stranger) == OBJANIM_BAD_ARGUMENT);
    CHECK(objanim_registry_set(registry, slots, &value, SIZE_MAX) == OBJANIM_BAD_ARGUMENT);
    CHECK(objanim_pose_matrices(pose, NULL, 3) == OBJANIM_BAD_ARGUMENT);
    CHECK(objanim_instances_place(instances, 0, matrices[0]) == OBJANIM_BAD_ARGUMENT);

    CHECK(objanim_pose_matrices(pose, matrices[0], 2) == OBJANIM_OUT_OF_RANGE && isnan(matrices[0][0]));
    CHECK(objanim_instances_place(instances, 20, matrices[1]) == OBJANIM_OUT_OF_RANGE);
    CHECK(objanim_instances_draws(instances, 20, draws, 3) == OBJANIM_OUT_OF_RANGE);
    CHECK(objanim_instances_set(instances, slots[0], SIZE_MAX, &value, 1) == OBJANIM_OUT_OF_RANGE);
    CHECK(objanim_instances_new(object, registry, SIZE_MAX, &other) == OBJANIM_OUT_OF_RANGE);
}

static void *update_until_freed(void *unused) {
    while (objanim_pose_update(pose) == OBJANIM_OK) sched_yield();
    return unused;
}

static void handles_can_be_freed_in_any_order_and_while_in_use(void) {
    pthread_t thread;
    OK(objanim_free(object));
    OK(objanim_free(registry));
    OK(objanim_instances_update(instances));
    OK(objanim_free(instances));
    CHECK(pthread_create(&thread, NULL, update_until_freed, NULL) == 0);
    sched_yield();
    OK(objanim_free(pose));
    pthread_join(thread, NULL);
}

int main(void) {
    OK(objanim_object_parse(LIFT, strlen(LIFT), &object, NULL));
    OK(objanim_registry_new(&registry));
    OK(objanim_registry_slot(registry, "acme/lift", &slots[0]));
    OK(objanim_registry_slot(registry, "acme/doors[1]", &slots[1]));
    OK(objanim_pose_new(object, registry, &pose));
    OK(objanim_instances_new(object, registry, 20, &instances));

    an_object_gives_its_tables_and_draws();
    a_frame_follows_the_values_and_allocates_nothing();
    a_rig_plays_and_allocates_nothing();
    an_error_names_its_file_line_and_cause();
    misuse_is_an_error_and_changes_nothing();
    handles_can_be_freed_in_any_order_and_while_in_use();
    return 0;
}
