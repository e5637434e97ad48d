/* Stops its thread with a signal all the time, as .NET's collector may, and checks that the handler runs on that thread's own stack. */
#define LAST_ERROR "not asked for, since this program is not linked to the library"
#include "play.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { STACK_SIZE = 1 << 20, SIGNALS = 2000 };

static atomic_uintptr_t stack_top;
static atomic_int handled, astray;

static void handle(int signal) {
    astray += stack_top - (uintptr_t)&signal > STACK_SIZE;
    handled++;
}

static void *pester(void *thread) {
    while (handled < SIGNALS) {
        pthread_kill(*(pthread_t *)thread, SIGRTMIN);
        nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
    }
    return NULL;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    stack_top = (uintptr_t)&argc;
    sigaction(SIGRTMIN, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_RESTART}, NULL);
    /* Like a runtime, it has its handler before it loads the library. */
    void *library = dlopen(argv[2], RTLD_NOW);
    CHECK(library);
    retick_result (*connect)(const retick_options *, retick_client *), (*update)(retick_client, const retick_frame **);
    *(void **)&connect = dlsym(library, "retick_connect");
    *(void **)&update = dlsym(library, "retick_update");

    retick_client client;
    const retick_frame *frame;
    retick_options options = options_for(argv[1]);
    OK(connect(&options, &client));
    do OK(update(client, &frame)); while (frame->status == RETICK_CONNECTING);
    pthread_t self = pthread_self(), other;
    CHECK(pthread_create(&other, NULL, pester, &self) == 0);
    while (handled < SIGNALS) OK(update(client, &frame));
    CHECK(astray == 0);
    return 0;
}
