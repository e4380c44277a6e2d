/* Preloaded into CLBlast's test programs, which ask PrecisionSupported<T>() before each precision. This
 * limits them to the letter in PEER_PRECISION, and has them try fp16 on devices where CLBlast itself cannot.
 */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#define SYMBOL(type) "_ZN7clblast18PrecisionSupportedI" type "EEbRKNS_6DeviceE"

static bool is_supported(char letter, const char *symbol, const void *device)
{
    const char *wanted = getenv("PEER_PRECISION");
    if (!wanted || *wanted != letter)
        return false;
    bool (*original)(const void *) = dlsym(RTLD_NEXT, symbol);
    return letter == 'H' || original(device);
}

#define REPLACE(name, letter, type)                                                                          \
    bool name(const void *device) __asm__(SYMBOL(type));                                                     \
    bool name(const void *device)                                                                            \
    {                                                                                                        \
        return is_supported(letter, SYMBOL(type), device);                                                   \
    }

REPLACE(has_half, 'H', "t")
REPLACE(has_single, 'S', "f")
REPLACE(has_double, 'D', "d")
REPLACE(has_complex, 'C', "St7complexIfE")
REPLACE(has_double_complex, 'Z', "St7complexIdE")
