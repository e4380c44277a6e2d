#include <tuneblas.h>

#define TEXT(number) #number
#define VERSION_TEXT(major, minor, patch) TEXT(major) "." TEXT(minor) "." TEXT(patch)

const char *clblas_version(void)
{
    return VERSION_TEXT(TUNEBLAS_VERSION_MAJOR, TUNEBLAS_VERSION_MINOR, TUNEBLAS_VERSION_PATCH);
}
