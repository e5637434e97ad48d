/* .NET, Mono and Boehm's collector stop their threads with signals. When Go is loaded it moves every handler to the thread's alternate
 * stack, since a goroutine's is too small. But .NET's handler overflows that one, and a collector must find the thread's real stack.
 * So these signals keep their own stack, and never meet a goroutine's: Go's threads block them, and so does a thread while it calls Go. */
#ifndef _WIN32

#include "capi.h"

static sigset_t stoppers, loader_mask;
static bool was_on_own_stack[NSIG];

static bool stops_threads(int signal) {
#ifdef __linux__
    return signal >= SIGRTMIN || signal == SIGPWR || signal == SIGXCPU;
#else
    return signal == SIGUSR1;
#endif
}

void capi_hold_signals(sigset_t *before) { pthread_sigmask(SIG_BLOCK, &stoppers, before); }

/* Go's own constructor runs between these two, and its threads inherit the mask. */
__attribute__((constructor(101))) static void before_go(void) {
    sigemptyset(&stoppers);
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action;
        if (!stops_threads(signal) || sigaction(signal, NULL, &action) != 0) continue;
        sigaddset(&stoppers, signal);
        was_on_own_stack[signal] = !(action.sa_flags & SA_ONSTACK);
    }
    capi_hold_signals(&loader_mask);
}

__attribute__((constructor)) static void after_go(void) {
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action;
        if (!was_on_own_stack[signal] || sigaction(signal, NULL, &action) != 0 || !(action.sa_flags & SA_ONSTACK)) continue;
        action.sa_flags &= ~SA_ONSTACK;
        sigaction(signal, &action, NULL);
    }
    pthread_sigmask(SIG_SETMASK, &loader_mask, NULL);
}

#endif
