#include "../native/retick.h"

/* cgo has no const. */
typedef const retick_options const_options;
typedef const retick_frame const_frame;
typedef const retick_vec3 const_vec3;

/* Go has no thread-local storage, so the last error is kept in C. */
void capi_set_error(const char *reason, size_t reason_size, const char *message, size_t message_size);
const char *capi_reason(void);
const char *capi_message(void);

#ifndef _WIN32
#include <pthread.h>
#include <signal.h>

/* Blocks the signals that must not reach Go code, and gives the mask to go back to. */
void capi_hold_signals(sigset_t *before);
#endif
