/* Coins from C. It runs to the nearest coin, cheers when it has one, and says what it sees. docs/drawing/c.md builds it. */
#define _POSIX_C_SOURCE 200809L
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "game.h"

enum { MAX_COINS = 64 };

static retick_client client;
static bool moved, cheered, heard;

static void check(retick_result result) {
    if (result == RETICK_OK) return;
    fprintf(stderr, "%s\n", retick_error_message());
    retick_close(client);
    exit(1);
}

/* steer asks about the world as it is now. */
static void steer(retick_entity me) {
    game_Body mine, body;
    if (retick_get(client, me, GAME_COMPONENT_Body, &mine, sizeof mine) != RETICK_OK) return;
    retick_entity coins[MAX_COINS];
    size_t count;
    check(retick_query(client, GAME_COMPONENT_Coin, coins, NULL, sizeof(game_Coin), MAX_COINS, &count));
    game_Input input = {0, 0};
    float nearest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        check(retick_get(client, coins[i], GAME_COMPONENT_Body, &body, sizeof body));
        float x = body.At.X - mine.At.X, y = body.At.Y - mine.At.Y, distance = hypotf(x, y);
        if (distance > 0 && distance < nearest) {
            nearest = distance;
            input = (game_Input){x / distance, y / distance};
        }
    }
    check(retick_set_input(client, GAME_INPUT_Input, &input, sizeof input));
}

/* watch goes through what has changed. An engine would make, move and free its sprites here. */
static void watch(const retick_frame *frame) {
    const retick_state *state = NULL; /* of the entity that the records are about */
    bool appeared = false;
    for (const retick_record *r = retick_first(frame); r; r = retick_next(frame, r)) {
        bool mine = r->entity == frame->controlled;
        if (r->kind == RETICK_APPEARED) {
            appeared = true;
        } else if (r->kind == RETICK_STATE) {
            state = retick_payload(r);
            if (appeared && state->owner && !mine) printf("I see player %" PRIu32 ".\n", state->owner);
            appeared = false;
        } else if (r->kind == RETICK_COMPONENT && r->type == GAME_COMPONENT_Body && mine && !moved) {
            const game_Body *body = retick_payload(r);
            float from_start = hypotf(body->At.X, body->At.Y), on_server = hypotf(state->server_position.X, state->server_position.Z);
            if ((moved = from_start > 0.01f)) printf("I have run %.2f m, and the server has seen %.2f m.\n", from_start, on_server);
        } else if (r->kind == RETICK_COMPONENT && r->type == GAME_COMPONENT_Score && mine && moved && !cheered) {
            const game_Score *score = retick_payload(r);
            if ((cheered = score->Coins > 0)) check(retick_send(client, GAME_COMMAND_Cheer, &(game_Cheer){0}, sizeof(game_Cheer)));
        } else if (r->kind == RETICK_EVENT && r->type == GAME_EVENT_Cheered) {
            const game_Cheered *event = retick_payload(r);
            if (event->Player == frame->player) heard = true;
            printf("Player %" PRIu32 " cheers.\n", event->Player);
        }
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s http://127.0.0.1:8080 [SIMULATED_RTT_MS]\n", argv[0]);
        return 2;
    }
    retick_options options = {.version = RETICK_VERSION, .bindings = GAME_BINDINGS, .url = argv[1], .rtt_ms = argc > 2 ? atof(argv[2]) : 0};
    check(retick_connect(&options, &client));
    const retick_frame *frame;
    do {
        nanosleep(&(struct timespec){.tv_nsec = 16000000}, NULL);
        check(retick_update(client, &frame));
        watch(frame);
        steer(frame->controlled);
    } while (!heard);

    retick_stats stats;
    check(retick_get_stats(client, &stats, sizeof stats));
    printf("I am player %" PRIu32 ". The round trip is %.0f ms, and there were %.0f corrections.\n", frame->player, stats.rtt_ms, stats.corrections);
    check(retick_close(client));
    return 0;
}
