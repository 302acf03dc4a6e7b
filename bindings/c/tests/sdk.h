/* As much of X-Plane's SDK as the example calls. `plugin.c` stands in for the simulator behind it. */

#ifndef SDK_H
#define SDK_H

#define PLUGIN_API

typedef int XPLMPluginID;
typedef void *XPLMDataRef, *XPLMObjectRef, *XPLMInstanceRef;
typedef float (*XPLMFlightLoop_f)(float, float, int, void *);
typedef struct {
    int structSize;
    float x, y, z, pitch, heading, roll;
} XPLMDrawInfo_t;
enum { xplmType_Float = 2 };

XPLMDataRef XPLMFindDataRef(const char *);
double XPLMGetDatad(XPLMDataRef);
XPLMDataRef XPLMRegisterDataAccessor(const char *, int, int, void *, void *, float (*)(void *), void *, void *, void *,
                                     void *, void *, void *, void *, void *, void *, void *, void *);
void XPLMUnregisterDataAccessor(XPLMDataRef);
XPLMObjectRef XPLMLoadObject(const char *);
void XPLMUnloadObject(XPLMObjectRef);
XPLMInstanceRef XPLMCreateInstance(XPLMObjectRef, const char **);
void XPLMDestroyInstance(XPLMInstanceRef);
void XPLMInstanceSetPosition(XPLMInstanceRef, const XPLMDrawInfo_t *, const float *);
void XPLMRegisterFlightLoopCallback(XPLMFlightLoop_f, float, void *);
void XPLMUnregisterFlightLoopCallback(XPLMFlightLoop_f, void *);
float XPLMGetElapsedTime(void);
void XPLMDebugString(const char *);

#endif
