#include "platform/mutex.h"

#include "platform/windows/win32.h"

_Static_assert(sizeof(tb_mutex) == sizeof(SRWLOCK) && sizeof(tb_once) == sizeof(INIT_ONCE),
               "one pointer each");

void tb_mutex_init(tb_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)mutex);
}

void tb_mutex_destroy(tb_mutex *mutex)
{
    (void)mutex;
}

void tb_mutex_lock(tb_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void tb_mutex_unlock(tb_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

/* What is set up once lasts as long as the process, so from then on FreeLibrary() leaves our DLL loaded. */
void tb_call_once(tb_once *once, void (*work)(void))
{
    BOOL is_first = FALSE;
    HMODULE module;
    if (!InitOnceBeginInitialize((INIT_ONCE *)once, 0, &is_first, NULL) || !is_first)
        return;
    work();
    InitOnceComplete((INIT_ONCE *)once, 0, NULL);
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)once, &module);
}
