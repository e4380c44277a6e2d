/* The system's scheduler. */
#ifndef TB_SCHEDULER_H
#define TB_SCHEDULER_H

/* Lets any thread that is waiting for the caller's core run first. */
void tb_yield_core(void);

#endif
