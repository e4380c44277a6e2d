/* Mutexes, and calls that are made once. */
#ifndef TB_MUTEX_H
#define TB_MUTEX_H

#ifdef _WIN32
/* SRWLOCK and INIT_ONCE are each one pointer. Spelling them out keeps the macros of windows.h away. */
typedef void *tb_mutex, *tb_once;
#define TB_MUTEX_INITIALIZER 0
#define TB_ONCE_INITIALIZER 0
#else
#include <pthread.h>
typedef pthread_mutex_t tb_mutex;
typedef pthread_once_t tb_once;
#define TB_MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#define TB_ONCE_INITIALIZER PTHREAD_ONCE_INIT
#endif

void tb_mutex_init(tb_mutex *mutex);
void tb_mutex_destroy(tb_mutex *mutex);

/* A thread must not lock a mutex that it holds. */
void tb_mutex_lock(tb_mutex *mutex);
void tb_mutex_unlock(tb_mutex *mutex);

/* Every caller waits until the first one's call of `work` has returned. */
void tb_call_once(tb_once *once, void (*work)(void));

#endif
