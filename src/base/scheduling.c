#include "base/scheduling.h"

#include <linux/sched/types.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    SLICE_NS = 300000
};

void scheduling_ask_for_short_slices(void) {
    struct sched_attr attributes = {0};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.sched_runtime = SLICE_NS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}
