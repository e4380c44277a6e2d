/* Child processes that run this same executable, and exchange whole messages with their parent. */
#ifndef TB_CHILD_PROCESS_H
#define TB_CHILD_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tuneblas.h>

enum {
    TB_MAX_CHILD_ARGUMENTS = 8,
    TB_MAX_CHILDREN = 512,
    TB_MAX_MESSAGE_BYTES = 1 << 16,
    TB_CHILD_END_BYTES = 64
};

/* Starts zeroed. */
typedef struct {
    intptr_t id; /* 0 unless it has been started and not yet stopped */
    intptr_t channel;
} tb_child;

/* Both lists end with NULL. The child gets the arguments and then one more, for tb_child_attach().
 * `variables` are "NAME=VALUE", and override the parent's. The child does not get the terminal's Ctrl-C. What
 * it prints goes to the parent's stderr, or nowhere. */
clblas_status tb_child_start(tb_child *child, const char *const *arguments, const char *const *variables,
                             bool shows_output);

/* Kills the child and whatever it has started, without waiting. */
void tb_child_kill(const tb_child *child);

/* Kills it and waits. `how` may be NULL, and gets words such as "Segmentation fault" or "exit status 1". */
void tb_child_stop(tb_child *child, char how[TB_CHILD_END_BYTES]);

/* A message to a child that has died is lost. */
void tb_child_send(const tb_child *child, const void *message, size_t bytes);

typedef enum { TB_CHILD_MESSAGE, TB_CHILD_SILENT, TB_CHILD_GONE } tb_child_event;

/* Does not wait. The message may be shorter than `bytes`. */
tb_child_event tb_child_receive(const tb_child *child, void *message, size_t bytes);

/* Waits until one of the running children has a message or dies, or the time passes. False if a signal came.
 */
bool tb_children_wait(const tb_child *children, size_t count, double seconds);

/* The rest is for the child. It first passes its last argument here, and from then on dies with its parent
 * and leaves neither a core dump nor a crash dialog. */
void tb_child_attach(const char *last_argument);

/* These end the process if the parent is gone. Receiving waits. */
void tb_parent_send(const void *message, size_t bytes);
void tb_parent_receive(void *message, size_t bytes);

#endif
