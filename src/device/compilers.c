/* The threads that compile kernels. They start when they are needed, up to one for each worker. */
#include "device/compilers.h"
#include "device/internal.h"
#include "device/scheduler.h"

#include <stdlib.h>
#include <unistd.h>

/* Each pending task holds a kernel's LLVM IR in memory. */
enum { PENDING_PER_THREAD = 4 };

typedef struct Task {
    void (*function)(void *argument);
    void *argument;
    CompileUrgency urgency;
    STAILQ_ENTRY(Task) link;
} Task;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t task_added = PTHREAD_COND_INITIALIZER, task_done = PTHREAD_COND_INITIALIZER;
static STAILQ_HEAD(, Task) queue = STAILQ_HEAD_INITIALIZER(queue);
static unsigned thread_count, pending_count;
static bool is_stopped;

static void perform(Task *task) {
    task->function(task->argument);
    output_release();
    scheduler_end_task();
    free(task);
}

static void compiler_main(void) {
    pthread_mutex_lock(&lock);
    for (;;) {
        while (STAILQ_EMPTY(&queue))
            pthread_cond_wait(&task_added, &lock);
        Task *task = STAILQ_FIRST(&queue);
        STAILQ_REMOVE_HEAD(&queue, link);
        pthread_mutex_unlock(&lock);
        perform(task);
        pthread_mutex_lock(&lock);
        pending_count--;
        pthread_cond_broadcast(&task_done);
    }
}

static bool hand_over(Task *task) {
    while (task->urgency == COMPILE_FOR_LAUNCH &&
           pending_count >= PENDING_PER_THREAD * scheduler_worker_count())
        pthread_cond_wait(&task_done, &lock);
    if (is_stopped)
        return false;
    if (pending_count >= thread_count && thread_count < scheduler_worker_count())
        thread_count += thread_start("drywarp-compile", compiler_main);
    if (!thread_count)
        return false;
    STAILQ_INSERT_TAIL(&queue, task, link);
    pending_count++;
    pthread_cond_signal(&task_added);
    return true;
}

void compilers_run(void (*function)(void *argument), void *argument, CompileUrgency urgency) {
    Task *task = heap_allocate(sizeof *task);
    *task = (Task){function, argument, urgency};
    scheduler_begin_compiling();
    output_hold();
    /* A random schedule must not depend on when a kernel gets ready. */
    bool is_done_here = schedule_is_random;
    pthread_mutex_lock(&lock);
    is_done_here = is_done_here || !hand_over(task);
    pthread_mutex_unlock(&lock);
    if (is_done_here)
        perform(task);
}

static void wait_for_tasks(bool stops) {
    pthread_mutex_lock(&lock);
    is_stopped |= stops;
    while (pending_count)
        pthread_cond_wait(&task_done, &lock);
    pthread_mutex_unlock(&lock);
}

void compilers_stop(void) {
    wait_for_tasks(true);
}

/* From the C++ runtime, whose header is not C. */
int __cxa_thread_atexit(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;

static void end_thread(void *unused) {
    (void)unused;
    /* The child of a fork has none of our threads. The main thread ends only with the process. */
    if (!devices_status())
        wait_for_tasks(gettid() == getpid());
}

/* LLVM registers exit handlers as it goes, which destroy what a compiler is using, so no handler of ours can
 * be sure to come first. The destructors of a thread do. */
void compilers_join_at_exit(void) {
    static _Thread_local bool is_registered;
    if (!is_registered)
        __cxa_thread_atexit(end_thread, NULL, &__dso_handle);
    is_registered = true;
}
