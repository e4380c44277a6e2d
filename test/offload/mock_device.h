/* What a test sees and sets of the mock device, through dlsym(library, "mock"). */
#ifndef TB_TEST_MOCK_DEVICE_H
#define TB_TEST_MOCK_DEVICE_H

#include "test/offload/level3_call.h"

typedef struct {
    size_t steps_until_failure; /* a step is an allocation, a flush, or enqueuing or running a command */
    size_t launches, events, uploaded_bytes, bytes, most_bytes;
} mock_device;

#endif
