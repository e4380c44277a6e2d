/* What ends a command's wait for its children. */
#ifndef TB_WAKE_EVENT_H
#define TB_WAKE_EVENT_H

#include "platform/windows/win32.h"

/* An event that is set by Ctrl-C, by a child that has sent a message, and when a child ends. One event serves
 * all children, since a wait takes only 64 handles. Children inherit it. */
HANDLE tb_wake_event(void);

#endif
