#include "platform/mutex.h"

void tb_mutex_init(tb_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

void tb_mutex_destroy(tb_mutex *mutex)
{
    pthread_mutex_destroy(mutex);
}

void tb_mutex_lock(tb_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

void tb_mutex_unlock(tb_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

void tb_call_once(tb_once *once, void (*work)(void))
{
    pthread_once(once, work);
}
