#include "platform/commands/signals.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

void tb_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART}, hangup;
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaction(SIGHUP, &action, NULL);
    /* A file size limit is then an error like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

void tb_outlive_closed_pipes(void)
{
    signal(SIGPIPE, SIG_IGN);
}

int tb_interrupt(void)
{
    return interrupt;
}
