/* What a worker process and its parent say to each other. Both run the same executable:
 *
 *     COMMAND --worker PLATFORM DEVICE PARENT */
#ifndef TB_PROTOCOL_H
#define TB_PROTOCOL_H

#include "tuning/trial/job.h"

#define TB_WORKER_FLAG "--worker"

typedef enum {
    TB_WORK_TRIAL,
    TB_WORK_BUILD,
    TB_WORK_WARM_UP /* builds the kernels that make test data, which the first trial would wait for */
} tb_work;

typedef struct {
    tb_job job;        /* its pointers mean nothing to the worker */
    size_t op, family; /* indices in the lists of operations and of its families */
    tb_work work;
} tb_work_request;

/* A worker announces each step, which restarts the parent's timeout and shows where a crash happened. */
typedef enum {
    TB_STEP_STARTING,
    TB_STEP_WAITING, /* for the device, without a deadline */
    TB_STEP_SETTING_UP,
    TB_STEP_BUILDING,
    TB_STEP_RUNNING,
    TB_STEP_DONE /* with an outcome; the first tells whether the worker could start */
} tb_step;

typedef struct {
    tb_step step;
    tb_outcome outcome;
} tb_reply;

#endif
