/* Environment variables, and the folders that the system gives each user. */
#ifndef TB_ENVIRONMENT_H
#define TB_ENVIRONMENT_H

#include "platform/folders.h"

/* The variable that a user's folders are found from, for messages. */
#ifdef _WIN32
#define TB_HOME_VARIABLE "LOCALAPPDATA"
#else
#define TB_HOME_VARIABLE "HOME"
#endif

/* NULL if it is not set, or if the program runs with more rights than the user who set it. */
const char *tb_environment_get(const char *name);

typedef enum { TB_USER_DATA, TB_USER_CACHE } tb_user_folder_kind;

/* Our folder under XDG_DATA_HOME or XDG_CACHE_HOME, on every system. As XDG's rule has it, a relative path
 * there is ignored. Otherwise it is where the system expects it. False if that is not known. */
bool tb_user_folder(tb_user_folder_kind kind, char path[TB_PATH_BYTES]);

/* $TMPDIR, else the system's own. */
const char *tb_temporary_folder(void);

#endif
