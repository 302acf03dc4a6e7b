/* The C tests' checks. The tests are linked with --wrap for each allocator, so that those are counted. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <objanim.h>

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define OK(call) CHECK((call) == OBJANIM_OK)
#define NEAR(found, expected) CHECK(fabs((found) - (expected)) < 1e-4)

/* Of this thread. Those that have loaded an object may still allocate while they end. */
static _Thread_local size_t allocations;

#define COUNTED(type, name, parameters, arguments) \
    type __real_##name parameters; \
    type __wrap_##name parameters { \
        allocations++; \
        return __real_##name arguments; \
    }

COUNTED(void *, malloc, (size_t size), (size))
COUNTED(void *, calloc, (size_t count, size_t size), (count, size))
COUNTED(void *, realloc, (void *old, size_t size), (old, size))
COUNTED(int, posix_memalign, (void **result, size_t alignment, size_t size), (result, alignment, size))
