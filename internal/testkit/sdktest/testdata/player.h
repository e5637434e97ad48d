/* One client of the game sampler, and ways to wait for its news. */
#include "play.h"

#define SEND(name, ...) retick_send(client, GAME_COMMAND_##name, __VA_ARGS__, sizeof(game_##name))
#define STICK(...) OK(retick_set_input(client, GAME_INPUT_Stick, &(game_Stick){__VA_ARGS__}, sizeof(game_Stick)))

static retick_client client;
static const retick_frame *frame;

static void update(void) {
    rest();
    OK(retick_update(client, &frame));
}

static const retick_record *find(unsigned kind, unsigned type) {
    const retick_record *r = retick_first(frame);
    while (r && (r->kind != kind || r->type != type)) r = retick_next(frame, r);
    return r;
}

static const retick_record *await(unsigned kind, unsigned type) {
    do update(); while (!find(kind, type));
    return find(kind, type);
}
