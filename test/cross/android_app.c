/* Prints the cache folder as an Android app would find it. Android sets AT_SECURE in every app. */
#include "platform/environment.h"

#include <stdio.h>
#include <sys/auxv.h>

unsigned long getauxval(unsigned long type)
{
    return type == AT_SECURE;
}

int main(void)
{
    char folder[TB_PATH_BYTES];
    return !tb_user_folder(TB_USER_CACHE, folder) || puts(folder) < 0;
}
