#include "capi.h"

typedef struct last_error {
    char reason[32], message[4096];
} last_error;

#ifdef _WIN32

static last_error *of_this_thread(void) {
    static _Thread_local last_error error;
    return &error;
}

#else

/* Go has the loader put all of the library's thread-local variables in a small reserve, and with this one it could not be loaded. */
#include <stdlib.h>

static pthread_key_t key;
static bool has_key;

__attribute__((constructor)) static void make_key(void) { has_key = pthread_key_create(&key, free) == 0; }

static last_error *of_this_thread(void) {
    if (!has_key) return NULL;
    if (!pthread_getspecific(key)) pthread_setspecific(key, calloc(1, sizeof(last_error)));
    return pthread_getspecific(key);
}

#endif

/* keep cuts a text that does not fit between two characters. */
static void keep(char *to, size_t room, const char *text, size_t size) {
    if (size >= room) {
        for (size = room - 1; size > 0 && (text[size] & 0xc0) == 0x80;) size--;
    }
    for (to[size] = 0; size > 0; size--) to[size - 1] = text[size - 1];
}

void capi_set_error(const char *reason, size_t reason_size, const char *message, size_t message_size) {
    last_error *error = of_this_thread();
    if (!error) return;
    keep(error->reason, sizeof error->reason, reason, reason_size);
    keep(error->message, sizeof error->message, message, message_size);
}

const char *capi_reason(void) {
    last_error *error = of_this_thread();
    return error ? error->reason : "";
}

const char *capi_message(void) {
    last_error *error = of_this_thread();
    return error ? error->message : "there is no memory for the message";
}
