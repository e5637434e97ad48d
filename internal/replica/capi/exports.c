/* The functions of retick.h. Each passes its arguments on to Go. */
#include "_cgo_export.h"

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#define CALL_GO(call) return call
#else
#define EXPORT
#define CALL_GO(call) \
    sigset_t mask; \
    capi_hold_signals(&mask); \
    retick_result result = call; \
    pthread_sigmask(SIG_SETMASK, &mask, NULL); \
    return result
#endif

EXPORT uint32_t retick_version(void) { return RETICK_VERSION; }

EXPORT const char *retick_error_message(void) { return capi_message(); }

EXPORT const char *retick_error_reason(void) { return capi_reason(); }

EXPORT retick_result retick_connect(const retick_options *options, retick_client *client) { CALL_GO(capiConnect(options, client)); }

EXPORT retick_result retick_close(retick_client client) { CALL_GO(capiClose(client)); }

EXPORT retick_result retick_update(retick_client client, const retick_frame **frame) { CALL_GO(capiUpdate(client, frame)); }

EXPORT retick_result retick_set_input(retick_client client, retick_type input, const void *value, size_t size) {
    CALL_GO(capiSetInput(client, input, (void *)value, size));
}

EXPORT retick_result retick_send(retick_client client, retick_type command, const void *value, size_t size) {
    CALL_GO(capiSend(client, command, (void *)value, size));
}

EXPORT retick_result retick_follow(retick_client client, uint32_t player) { CALL_GO(capiFollow(client, player)); }

EXPORT retick_result retick_set_loading(retick_client client, bool loading) { CALL_GO(capiSetLoading(client, loading)); }

EXPORT retick_result retick_get(retick_client client, retick_entity entity, retick_type component, void *value, size_t size) {
    CALL_GO(capiGet(client, entity, component, value, size));
}

EXPORT retick_result retick_query(retick_client client, retick_type component, retick_entity *entities, void *values, size_t size,
                                  size_t capacity, size_t *count) {
    CALL_GO(capiQuery(client, component, entities, values, size, capacity, count));
}

EXPORT retick_result retick_ray(retick_client client, const retick_vec3 *from, const retick_vec3 *move, retick_hit *hit) {
    CALL_GO(capiRay(client, from, move, hit));
}

EXPORT retick_result retick_triangles(retick_client client, retick_vec3 *corners, size_t capacity, size_t *count) {
    CALL_GO(capiTriangles(client, corners, capacity, count));
}

EXPORT retick_result retick_boxes(retick_client client, retick_vec3 *corners, size_t capacity, size_t *count) {
    CALL_GO(capiBoxes(client, corners, capacity, count));
}

EXPORT retick_result retick_get_stats(retick_client client, retick_stats *stats, size_t size) { CALL_GO(capiStats(client, stats, size)); }
