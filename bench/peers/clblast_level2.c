/* CLBlast's level 2. */
#include "bench/peers/peers.h"
#include "tuning/race/clblast.h"

#define NAME(routine) "CLBlast@" routine
#define CALL(types, ...)                                                                                     \
    tb_check_code(((int (*)(int, UNWRAP types, TB_CLBLAST_QUEUE_TYPES))call->function)(                      \
                      d->a.layout, __VA_ARGS__, TB_CLBLAST_QUEUE(call)),                                     \
                  "CLBlast")
#define BY_TYPE(BODY) TB_CLBLAST_BY_TYPE(call, BODY)
#define BY_REAL_TYPE REAL_BY_VALUE
#define SIZE size_t
#define ARRAY_TYPES cl_mem, size_t
#define ARRAY(i, member) d->member.buffer, d->member.offset
#define UPLO d->a.uplo
#define TRANS d->a.trans
#define DIAG d->a.diag
#define HAS_EVERY_SOLVE false

#include "bench/peers/level2_adaptors.h"

TB_REGISTER_ADAPTORS(tb_clblast, adaptors)
