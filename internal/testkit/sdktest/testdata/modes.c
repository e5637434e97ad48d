/* Plays the game sampler in one of the sync modes, and waits for each kind of news. */
#include "player.h"

static float own_x(void) {
    game_Transform mine;
    while (retick_get(client, frame->controlled, GAME_COMPONENT_Transform, &mine, sizeof mine) != RETICK_OK) update();
    return mine.Position.X;
}

int main(int argc, char **argv) {
    CHECK(argc == 3);
    retick_options options = options_for(argv[1]);
    options.rtt_ms = 100;
    OK(retick_connect(&options, &client));
    do update(); while (!frame->arrived);

    STICK(.DX = 1, .Honk = true);
    CHECK(await(RETICK_CUE, GAME_CUE_Honk)->entity == frame->controlled);
    STICK(.DX = 1);
    while (own_x() < 0.5f) update();
    await(RETICK_COMPONENT, GAME_COMPONENT_Velocity);

    OK(SEND(Sample, &(game_Sample){.Small = 7, .Spin.W = 1}));
    CHECK(((const game_Sample *)retick_payload(await(RETICK_EVENT, GAME_EVENT_Sample)))->Small == 7);
    OK(SEND(Paint, &(game_Paint){.Index = 300, .Tile = 9}));
    while (((const game_Raft *)retick_payload(await(RETICK_COMPONENT, GAME_COMPONENT_Raft)))->Deck.items[300] != 9) {}
    OK(SEND(Travel, &(game_Travel){RETICK_TEXT("cellar")}));
    CHECK(strcmp(retick_payload(await(RETICK_LEVEL, 0)), "cellar") == 0);

    retick_stats stats;
    OK(retick_get_stats(client, &stats, sizeof stats));
    CHECK(stats.checksum_mismatches == 0);
    CHECK(strcmp(argv[2], "lockstep") == 0 ? stats.predicted_entities == 0 && stats.input_delay_ms >= 100 : stats.predicted_entities > 1);
    OK(retick_close(client));
    return 0;
}
