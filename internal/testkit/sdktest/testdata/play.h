/* What the tests in C share. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "game.h"

#ifndef LAST_ERROR
#define LAST_ERROR retick_error_message()
#endif

#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define OK(call) CHECK((call) == RETICK_OK)

static inline void fail(int line, const char *condition) {
    printf("line %d: %s\nthe last error: %s\n", line, condition, LAST_ERROR);
    exit(1);
}

static inline void rest(void) { nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL); }

static inline retick_options options_for(const char *url) {
    return (retick_options){.version = RETICK_VERSION, .bindings = GAME_BINDINGS, .url = url};
}
