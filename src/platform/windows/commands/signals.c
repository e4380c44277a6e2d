#include "platform/commands/signals.h"

#include "platform/mutex.h"
#include "platform/windows/commands/wake_event.h"

#include <signal.h>
#include <stdatomic.h>

static atomic_int interrupt;
static HANDLE wake_event;

static void make_wake_event(void)
{
    wake_event =
        CreateEventW(&(SECURITY_ATTRIBUTES){sizeof(SECURITY_ATTRIBUTES), NULL, TRUE}, FALSE, FALSE, NULL);
}

HANDLE tb_wake_event(void)
{
    static tb_once once = TB_ONCE_INITIALIZER;
    tb_call_once(&once, make_wake_event);
    return wake_event;
}

/* This runs in a thread of its own. When the window is being closed, the process ends as soon as it returns,
 * and otherwise gets five seconds. */
static BOOL WINAPI note_interrupt(DWORD event)
{
    bool is_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    interrupt = is_key ? SIGINT : SIGTERM;
    SetEvent(tb_wake_event());
    if (!is_key)
        Sleep(INFINITE);
    return TRUE;
}

void tb_catch_interrupts(void)
{
    SetConsoleCtrlHandler(note_interrupt, TRUE);
}

/* On Windows it is an error anyway. */
void tb_outlive_closed_pipes(void) {}

int tb_interrupt(void)
{
    return interrupt;
}
