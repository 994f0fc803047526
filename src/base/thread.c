#include "base/thread.h"

#include <string.h>

#include "base/digest.h"
#include "base/free_lists.h"

static void *run_thread(void *context) {
    Thread *thread = context;
    stop_set_flag(&thread->is_stopping);
    thread->work(thread->context);
    free_lists_release();
    digest_release();
    return NULL;
}

bool thread_start(Thread *thread, void (*work)(void *context), void *context, Error *error) {
    *thread = (Thread){work, context};
    int code = pthread_create(&thread->id, NULL, run_thread, thread);
    if (code)
        thread->work = NULL;
    return !code || error_failed(error, "could not start a thread: %s", strerror(code));
}

void thread_stop(Thread *thread) {
    if (!thread->work)
        return;
    thread->is_stopping = true;
    pthread_join(thread->id, NULL);
    thread->work = NULL;
}
