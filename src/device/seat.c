/* The seat that an idle worker lends to the program. */
#include "device/seat.h"
#include "device/internal.h"

#include <signal.h>

enum {
    /* Work that nobody waits for lacks one worker for at most twice this time. */
    UNUSED_NANOSECONDS = 1000000,
    LEAST_STACK = 1 << 20, /* for spilled values, and for LLVM when another form is needed */
};

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct {
    bool is_wanted, is_lent, is_taken, is_recalled;
    bool was_taken; /* since the worker last looked */
    bool worker_is_awaiting_leave;
} seat;

/* A coroutine's stack lies outside its thread's, and has no size that we could know. */
static bool has_stack(void) {
    static _Thread_local struct {
        bool is_known;
        void *bottom;
        size_t size;
    } stack;
    pthread_attr_t attributes;
    if (!stack.is_known && !pthread_getattr_np(pthread_self(), &attributes)) {
        pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
        pthread_attr_destroy(&attributes);
    }
    stack.is_known = true;
    uintptr_t left = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack.bottom;
    return left >= LEAST_STACK && left < stack.size;
}

bool seat_suits_thread(void) {
    sigset_t blocked;
    return !thread_is_ours() && has_stack() && !pthread_sigmask(SIG_BLOCK, NULL, &blocked) &&
           !sigismember(&blocked, SIGSEGV) && !sigismember(&blocked, SIGBUS);
}

bool seat_take(void) {
    bool is_lent = seat.is_lent && !seat.is_recalled;
    seat.is_wanted = true;
    if (!is_lent || seat.is_taken)
        return false;
    seat.is_taken = seat.was_taken = true;
    return true;
}

void seat_leave(void) {
    seat.is_taken = false;
    if (seat.worker_is_awaiting_leave)
        pthread_cond_signal(&changed);
}

bool seat_is_taken(void) {
    return seat.is_taken;
}

void seat_recall_worker(void) {
    if (!seat.is_lent || seat.is_taken || seat.is_recalled)
        return;
    seat.is_recalled = true;
    pthread_cond_signal(&changed);
}

bool seat_lend(pthread_mutex_t *lock) {
    if (!seat.is_wanted || seat.is_lent)
        return false;
    seat.is_lent = true;
    do {
        /* Looking again and again would only disturb a long kernel. */
        seat.worker_is_awaiting_leave = seat.is_taken && !seat.was_taken;
        while (seat.worker_is_awaiting_leave && seat.is_taken)
            pthread_cond_wait(&changed, lock);
        seat.worker_is_awaiting_leave = seat.was_taken = false;
        if (!seat.is_recalled)
            condition_wait_for(&changed, lock, UNUSED_NANOSECONDS);
    } while (!seat.is_recalled && (seat.is_taken || seat.was_taken));
    seat.is_wanted = seat.is_lent = seat.is_recalled = false;
    return true;
}
