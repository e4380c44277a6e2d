/* A workaround for PoCL 3.1. When a command fails because of an event that it waited for, PoCL aborts the
 * process if that command has a successor and nobody holds its event. Any command can fail in this way, since
 * an in-order queue passes a failure on, so under PoCL the library holds each event until its command ends.
 */
#ifndef TB_HELD_EVENTS_H
#define TB_HELD_EVENTS_H

#include "runtime/device.h"

/* Takes a reference of its own, and releases earlier events whose commands have ended. */
void tb_event_hold(cl_event event);

/* Releases the events whose commands have ended. */
void tb_held_events_release(void);

#endif
