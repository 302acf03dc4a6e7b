/* The plugin that the tests run. It declares the few functions of the SDK that it calls. */

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifndef GAIN
#define GAIN 2
#endif

typedef struct { int size; float x, y, z, pitch, heading, roll; } DrawInfo;
typedef struct { int size; float x, y, z, normal[3], velocity[3]; int is_wet; } ProbeInfo;

void *XPLMFindDataRef(const char *), *XPLMCreateCommand(const char *, const char *), *XPLMLoadObject(const char *);
void *XPLMRegisterDataAccessor(const char *, int, int, void *, void *, void *, void *, void *, void *, void *, void *,
                               void *, void *, void *, void *, void *, void *);
void *XPLMCreateInstance(void *, const char **), *XPLMCreateProbe(int);
float XPLMGetDataf(void *);
int XPLMProbeTerrainXYZ(void *, float, float, float, ProbeInfo *);
void XPLMRegisterCommandHandler(void *, void *, int, void *), XPLMRegisterFlightLoopCallback(void *, float, void *);
void XPLMInstanceSetPosition(void *, DrawInfo *, float *), XPLMDebugString(const char *);
void XPLMWorldToLocal(double, double, double, double *, double *, double *);
void XPLMSpeakString(const char *), XPLMOfTheFuture(void);

static float knob;
static int presses, ticks, levels[3];

static float get_knob(void *refcon) { return knob * *(int *)refcon; }
static void set_knob(void *, float value) { knob = value; }
static int get_int(void *refcon) { return *(int *)refcon; }
static float get_east(void *) { return XPLMGetDataf(XPLMFindDataRef("sim/graphics/animation/draw_object_x")); }

static int get_levels(void *, int *values, int offset, int count) {
    if (!values) return 3;
    int given = 0;
    for (; given < count && offset + given < 3; given++) values[given] = levels[offset + given];
    return given;
}

static void set_levels(void *, int *values, int offset, int count) {
    for (int index = 0; index < count; index++) levels[offset + index] = values[index] + 10;
}

static float tick(float, float, int, void *) {
    ticks++;
    return 0.5f;
}

static void place_crate(void) {
    double x, y, z;
    XPLMWorldToLocal(45.5, -73.499, 0, &x, &y, &z);
    ProbeInfo ground = {.size = sizeof ground};
    XPLMProbeTerrainXYZ(XPLMCreateProbe(0), x, y, z, &ground);
    void *crate = XPLMCreateInstance(XPLMLoadObject("crate.obj"), (const char *[]){"acme/knob", NULL});
    XPLMInstanceSetPosition(crate, &(DrawInfo){.x = ground.x, .y = ground.y, .z = ground.z}, (float[]){3});
}

static int handle(void *, int phase, const char *command) {
    if (phase != 0) return 1;
    switch (command[5]) {
    case 'p': presses++; XPLMSpeakString("Pressed"); break;
    case 'c': XPLMFindDataRef((const char *)8); break;
    case 'm': XPLMOfTheFuture(); break;
    case 'q': exit(3);
    case 'h': for (;;) sleep(1);
    }
    return 1;
}

static void publish_float(const char *name, void *getter, void *setter, void *refcon) {
    XPLMRegisterDataAccessor(name, 2, setter != NULL, 0, 0, getter, setter, 0, 0, 0, 0, 0, 0, 0, 0, refcon, 0);
}

int XPluginStart(char *name, char *, char *) {
    static int one = 1, gain = GAIN;
    sprintf(name, "Acme");
    printf("process %d\n", getpid());
    publish_float("acme/knob", get_knob, set_knob, &one);
    publish_float("acme/needle", get_knob, NULL, &gain);
    publish_float("acme/east", get_east, NULL, NULL);
    XPLMRegisterDataAccessor("acme/presses", 1, 0, get_int, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, &presses, 0);
    XPLMRegisterDataAccessor("acme/ticks", 1, 0, get_int, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, &ticks, 0);
    XPLMRegisterDataAccessor("acme/levels", 16, 1, 0, 0, 0, 0, 0, 0, get_levels, set_levels, 0, 0, 0, 0, 0, 0);
    static char *commands[] = {"acme/press", "acme/crash", "acme/missing", "acme/quit", "acme/hang"};
    for (int index = 0; index < 5; index++)
        XPLMRegisterCommandHandler(XPLMCreateCommand(commands[index], ""), handle, 1, commands[index]);
    XPLMRegisterFlightLoopCallback(tick, 0.5f, NULL);
    return 1;
}

int XPluginEnable(void) {
    if (access("crate.obj", R_OK) == 0) place_crate();
    return 1;
}

void XPluginStop(void) {
    XPLMDebugString("stop");
    XPLMDebugString("ped\n");
}
