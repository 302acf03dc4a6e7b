/* An X-Plane plugin that plays a blended character: a crew member who speeds up and slows down
 * beside the user's aircraft. The tests run it with `objanim run --native`, but it has never run in X-Plane.
 *
 * Copy crew_walk.toml and crew.glb into the plugin's folder, and bake the object there:
 *
 *     objanim export crew_walk.toml -o crew.obj --joint-datarefs acme/crew
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <XPLMDataAccess.h>
#include <XPLMInstance.h>
#include <XPLMPlugin.h>
#include <XPLMProcessing.h>
#include <XPLMScenery.h>
#include <XPLMUtilities.h>

#include <objanim.h>

static ObjanimHandle rig, registry;
static ObjanimSlot speed;
static size_t count;
static float *values;
static XPLMDataRef *datarefs, aircraft_position[3];
static XPLMObjectRef object;
static XPLMInstanceRef instance;

/* The binary lies in a folder for its system, such as crew/lin_x64. */
static const char *own_file(const char *name) {
    static char path[1024];
    XPLMGetPluginInfo(XPLMGetMyID(), NULL, path, NULL, NULL);
    XPLMExtractFileAndPath(path);
    XPLMExtractFileAndPath(path);
    return strcat(strcat(path, XPLMGetDirectorySeparator()), name);
}

static float read_zero(void *refcon) {
    (void)refcon;
    return 0;
}

static float play_frame(float since_call, float since_loop, int counter, void *refcon) {
    (void)since_call, (void)since_loop, (void)counter, (void)refcon;
    double time = XPLMGetElapsedTime();
    double metres_a_second = 1.5 - 1.5 * cos(time);
    objanim_registry_set(registry, &speed, &metres_a_second, 1);
    objanim_rig_step(rig, time);

    XPLMDrawInfo_t place = {.structSize = sizeof place};
    place.x = (float)XPLMGetDatad(aircraft_position[0]) + 5;
    place.y = (float)XPLMGetDatad(aircraft_position[1]);
    place.z = (float)XPLMGetDatad(aircraft_position[2]);
    if (objanim_rig_joint_values(rig, values, count) == OBJANIM_OK)
        XPLMInstanceSetPosition(instance, &place, values);
    return -1; /* Again at the next frame. */
}

PLUGIN_API int XPluginStart(char *name, char *signature, char *description) {
    strcpy(name, "Crew");
    strcpy(signature, "acme.crew");
    strcpy(description, "A character that objanim blends");
    XPLMEnableFeature("XPLM_USE_NATIVE_PATHS", 1);
    return 1;
}

PLUGIN_API void XPluginDisable(void) {
    XPLMUnregisterFlightLoopCallback(play_frame, NULL);
    if (instance) XPLMDestroyInstance(instance);
    if (object) XPLMUnloadObject(object);
    for (size_t index = 0; datarefs && index < count; index++)
        if (datarefs[index]) XPLMUnregisterDataAccessor(datarefs[index]);
    free(datarefs);
    free(values);
    objanim_free(registry);
    objanim_free(rig);
    instance = NULL, object = NULL, datarefs = NULL, values = NULL, registry = rig = 0;
}

static int give_up(const char *path, unsigned line, const char *cause) {
    char text[2200];
    snprintf(text, sizeof text, "crew: %s:%u: %s\n", path, line, cause);
    XPLMDebugString(text);
    XPluginDisable();
    return 0;
}

PLUGIN_API int XPluginEnable(void) {
    ObjanimError error = {0};
    if (objanim_rig_open(own_file("crew_walk.toml"), &rig, &error) != OBJANIM_OK)
        return give_up(error.path, error.line, error.message);
    const char **names;
    objanim_rig_registry(rig, &registry);
    objanim_registry_slot(registry, "crew/speed", &speed);
    objanim_rig_joint_datarefs(rig, "acme/crew", &names, &count);
    values = calloc(count, sizeof *values);
    datarefs = calloc(count, sizeof *datarefs);
    if (!values || !datarefs) return give_up(own_file(""), 0, "there is no memory left");

    /* The values come with the instance, but the names must exist before the object loads. */
    for (size_t index = 0; index < count; index++)
        datarefs[index] = XPLMRegisterDataAccessor(names[index], xplmType_Float, 0, NULL, NULL, read_zero, NULL,
                                                   NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
    object = XPLMLoadObject(own_file("crew.obj"));
    if (!object) return give_up(own_file("crew.obj"), 0, "X-Plane cannot load this object");
    instance = XPLMCreateInstance(object, names);

    aircraft_position[0] = XPLMFindDataRef("sim/flightmodel/position/local_x");
    aircraft_position[1] = XPLMFindDataRef("sim/flightmodel/position/local_y");
    aircraft_position[2] = XPLMFindDataRef("sim/flightmodel/position/local_z");
    XPLMRegisterFlightLoopCallback(play_frame, -1, NULL);
    return 1;
}

PLUGIN_API void XPluginStop(void) {}

PLUGIN_API void XPluginReceiveMessage(XPLMPluginID sender, int message, void *parameter) {
    (void)sender, (void)message, (void)parameter;
}
