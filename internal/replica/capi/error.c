#include "capi.h"

#include <stdlib.h>

typedef struct last_error {
    char reason[32], message[4096];
} last_error;

/* _Thread_local will not do. On Linux, Go has all of the library's thread-local variables put in a reserve that is too small for this
 * one, and MinGW would make the library need a DLL of its own. */
#ifdef _WIN32

#include <windows.h>

static DWORD key;

static void WINAPI release(void *error) { free(error); }

static bool make_key(void) { return (key = FlsAlloc(release)) != FLS_OUT_OF_INDEXES; }
#define GET FlsGetValue
#define SET FlsSetValue

#else

static pthread_key_t key;

static bool make_key(void) { return pthread_key_create(&key, free) == 0; }
#define GET pthread_getspecific
#define SET pthread_setspecific

#endif

static bool has_key;

__attribute__((constructor)) static void on_load(void) { has_key = make_key(); }

static last_error *of_this_thread(void) {
    if (!has_key) return NULL;
    if (!GET(key)) SET(key, calloc(1, sizeof(last_error)));
    return GET(key);
}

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
