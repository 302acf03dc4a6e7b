/* Runs the example plugin under a stand-in simulator, which evaluates the baked object with the floats
 * that it is handed. Each draw must then be where its joint is in a second copy of the rig. */

#include <string.h>

#include "check.h"
#include "sdk.h"

#define MOST 1024

int XPluginEnable(void);
void XPluginDisable(void);

static ObjanimHandle object, registry, pose;
static ObjanimSlot slots[MOST];
static size_t slot_count, registered;
static XPLMFlightLoop_f flight_loop;
static float now;

XPLMDataRef XPLMFindDataRef(const char *name) { return (void *)name; }
double XPLMGetDatad(XPLMDataRef) { return 0; }
float XPLMGetElapsedTime(void) { return now; }
void XPLMDebugString(const char *text) { fputs(text, stderr); }
void XPLMRegisterFlightLoopCallback(XPLMFlightLoop_f loop, float, void *) { flight_loop = loop; }
void XPLMUnregisterFlightLoopCallback(XPLMFlightLoop_f, void *) { flight_loop = NULL; }
void XPLMUnregisterDataAccessor(XPLMDataRef) { registered--; }
void XPLMUnloadObject(XPLMObjectRef) { OK(objanim_free(object)); }

XPLMDataRef XPLMRegisterDataAccessor(const char *, int, int, void *, void *, float (*)(void *), void *, void *, void *,
                                     void *, void *, void *, void *, void *, void *, void *, void *) {
    registered++;
    return &registered;
}

XPLMObjectRef XPLMLoadObject(const char *path) {
    CHECK(registered > 0);
    return objanim_object_open(path, &object, NULL) == OBJANIM_OK ? &object : NULL;
}

XPLMInstanceRef XPLMCreateInstance(XPLMObjectRef, const char **names) {
    OK(objanim_registry_new(&registry));
    for (slot_count = 0; names[slot_count]; slot_count++) {
        CHECK(slot_count < MOST);
        OK(objanim_registry_slot(registry, names[slot_count], &slots[slot_count]));
    }
    OK(objanim_pose_new(object, registry, &pose));
    return &pose;
}

void XPLMDestroyInstance(XPLMInstanceRef) {
    OK(objanim_free(pose));
    OK(objanim_free(registry));
}

void XPLMInstanceSetPosition(XPLMInstanceRef, const XPLMDrawInfo_t *, const float *floats) {
    double values[MOST];
    for (size_t index = 0; index < slot_count; index++) values[index] = floats[index];
    OK(objanim_registry_set(registry, slots, values, slot_count));
    OK(objanim_pose_update(pose));
}

/* Reads from the object's text which joint each `TRIS` hangs on, and returns how many there are. */
static size_t read_joints_of_draws(size_t *joints) {
    FILE *file = fopen("Resources/plugins/crew/crew.obj", "r");
    char line[256];
    size_t count = 0, joint = MOST;
    while (fgets(line, sizeof line, file)) {
        const char *name = strstr(line, "acme/crew/joint");
        if (name) sscanf(name, "acme/crew/joint%zu", &joint);
        if (strstr(line, "TRIS")) joints[count++] = joint;
    }
    fclose(file);
    return count;
}

int main(void) {
    static float drawn[MOST][16], joints[MOST][16];
    size_t joint_of[MOST], draws = read_joints_of_draws(joint_of), joint_count, shin;
    ObjanimHandle twin, twin_registry;
    ObjanimSlot speed;
    OK(objanim_rig_open("Resources/plugins/crew/crew_walk.toml", &twin, NULL));
    OK(objanim_rig_registry(twin, &twin_registry));
    OK(objanim_registry_slot(twin_registry, "crew/speed", &speed));
    OK(objanim_rig_joint_count(twin, &joint_count));
    OK(objanim_rig_find_joint(twin, "shin.L", &shin));
    CHECK(objanim_rig_find_joint(twin, "tail", &shin) == OBJANIM_INVALID);
    CHECK(objanim_rig_step(twin, NAN) == OBJANIM_BAD_ARGUMENT);

    CHECK(XPluginEnable() && draws >= 10 && slot_count == 6 * joint_count && registered == slot_count);
    size_t before = allocations;
    float least = INFINITY, most = -INFINITY;
    for (int frame = 0; frame < 100; frame++) {
        now = frame / 30.0f;
        flight_loop(0, 0, frame, NULL);
        OK(objanim_registry_set(twin_registry, &speed, (double[]){1.5 - 1.5 * cos(now)}, 1));
        OK(objanim_rig_step(twin, now));
        OK(objanim_rig_matrices(twin, joints[0], MOST));
        OK(objanim_pose_matrices(pose, drawn[0], MOST));
        for (size_t draw = 0; draw < draws; draw++)
            for (int entry = 0; entry < 16; entry++) NEAR(drawn[draw][entry], joints[joint_of[draw]][entry]);
        least = fminf(least, joints[shin][14]);
        most = fmaxf(most, joints[shin][14]);
    }
    CHECK(most - least > 0.2);
    CHECK(before > 0 && allocations == before);

    XPluginDisable();
    CHECK(registered == 0 && !flight_loop);
    OK(objanim_free(twin_registry));
    OK(objanim_free(twin));
    return 0;
}
