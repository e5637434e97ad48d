/* Uses all of retick.h on the game sampler, rightly and wrongly. */
#include "player.h"

#include <math.h>
#include <pthread.h>

#define FAILS(call, code, words) CHECK((call) == (code) && strstr(retick_error_message(), words))

static const char *url;

static retick_result ending_of(retick_options options) {
    retick_result result;
    OK(retick_connect(&options, &client));
    while ((result = retick_update(client, &frame)) == RETICK_OK) rest();
    CHECK(frame == NULL && retick_update(client, &frame) == result);
    OK(retick_close(client));
    return result;
}

static void bad_options(void) {
    retick_options good = options_for(url), bad;
    FAILS(retick_connect(NULL, &client), RETICK_BAD_ARGUMENT, "null");
    FAILS(retick_connect(&good, NULL), RETICK_BAD_ARGUMENT, "null");
#define REFUSED(change, words) bad = good, change, FAILS(retick_connect(&bad, &client), RETICK_BAD_ARGUMENT, words), CHECK(client == 0)
    REFUSED(bad.version = 0, "RETICK_VERSION");
    REFUSED(bad.version++, "build the library again");
    REFUSED(bad.bindings = 0, "GAME_BINDINGS");
    REFUSED(bad.url = NULL, "URL");
    REFUSED(bad.ticket = "{}", "not both");
    REFUSED((bad.url = NULL, bad.ticket = "secret"), "JSON");
    REFUSED(bad.rtt_ms = NAN, "round trip");
    REFUSED(bad.loss = 2, "loss");

    bad = good, bad.bindings++;
    FAILS(ending_of(bad), RETICK_STALE_BINDINGS, "stale");
    bad = good, bad.url = "ftp://127.0.0.1";
    FAILS(ending_of(bad), RETICK_DISCONNECTED, "http://HOST:PORT");
    CHECK(strcmp(retick_error_reason(), "bad request") == 0);
}

static void bad_handle(retick_client false_one) {
    game_Stick stick = {0};
    retick_vec3 v = {0};
    size_t count;
    const retick_frame *none;
    retick_result results[] = {
        retick_close(false_one), retick_update(false_one, &none), retick_follow(false_one, 1), retick_set_loading(false_one, true),
        retick_set_input(false_one, GAME_INPUT_Stick, &stick, sizeof stick), retick_send(false_one, 0, &stick, 1),
        retick_get(false_one, 1, 0, &stick, 1), retick_query(false_one, 0, NULL, NULL, 1, 0, &count),
        retick_ray(false_one, &v, &v, &(retick_hit){0}), retick_triangles(false_one, &v, 1, &count), retick_boxes(false_one, &v, 1, &count),
        retick_get_stats(false_one, &(retick_stats){0}, sizeof(retick_stats)),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++) FAILS(results[i], RETICK_BAD_HANDLE, "not an open client");
    CHECK(!none && !retick_first(none) && !retick_next(none, NULL) && !retick_payload(NULL));
}

static void join(retick_options options) {
    OK(retick_connect(&options, &client));
    FAILS(retick_follow(client, 0), RETICK_NOT_READY, "connecting");
    do update(); while (frame->status == RETICK_CONNECTING);
}

static void first_frame(void) {
    const char *param = retick_payload(find(RETICK_PARAM, 0));
    CHECK(param && strcmp(param, "movers") == 0 && strcmp(param + sizeof "movers", "3") == 0);
    CHECK(strcmp(retick_payload(find(RETICK_LEVEL, 0)), "shore") == 0);
    CHECK(frame->first == sizeof *frame && frame->status == RETICK_PLAYING && frame->player > 0 && !frame->spectating);
    CHECK(frame->tick_rate == 20 && frame->snapshot_every == 1 && frame->max_players == 200 && frame->server_time_ms > frame->view_time_ms);
    game_Transform mine;
    while (!frame->arrived || retick_get(client, frame->controlled, GAME_COMPONENT_Transform, &mine, sizeof mine) != RETICK_OK) update();
    CHECK(frame->viewpoint == frame->controlled);
}

static void bad_arguments(void) {
    game_Stick stick = {0};
    game_Transform places[8];
    retick_entity entities[8];
    retick_vec3 v = {0};
    size_t count;
    retick_result nulls[] = {
        retick_update(client, NULL), retick_set_input(client, GAME_INPUT_Stick, NULL, sizeof stick), SEND(Toggle, NULL),
        retick_get(client, frame->controlled, GAME_COMPONENT_Transform, NULL, sizeof *places),
        retick_query(client, GAME_COMPONENT_Transform, NULL, places, sizeof *places, 8, &count),
        retick_query(client, GAME_COMPONENT_Transform, entities, places, sizeof *places, 8, NULL),
        retick_ray(client, NULL, &v, &(retick_hit){0}), retick_ray(client, &v, NULL, &(retick_hit){0}), retick_ray(client, &v, &v, NULL),
        retick_triangles(client, NULL, 3, &count), retick_boxes(client, &v, 1, NULL), retick_get_stats(client, NULL, sizeof(retick_stats)),
    };
    for (size_t i = 0; i < sizeof nulls / sizeof *nulls; i++) FAILS(nulls[i], RETICK_BAD_ARGUMENT, "null pointer");

    FAILS(retick_set_input(client, GAME_INPUT_Stick, &stick, sizeof stick - 1), RETICK_SHORT_BUFFER, "Stick takes 4 bytes");
    FAILS(retick_set_input(client, GAME_INPUT_Stick, places, SIZE_MAX), RETICK_WRONG_TYPE, "something else");
    FAILS(retick_set_input(client, GAME_COMMAND_Toggle, &stick, 1), RETICK_WRONG_TYPE, "is the command Toggle");
    FAILS(retick_send(client, UINT32_MAX, &stick, 1), RETICK_WRONG_TYPE, "no type");
    FAILS(retick_get(client, frame->controlled, GAME_COMPONENT_Transform, places, 4), RETICK_SHORT_BUFFER, "Transform");
    FAILS(retick_get(client, frame->controlled, GAME_COMPONENT_Lamp, places, sizeof(game_Lamp)), RETICK_NOT_FOUND, "no such entity");
    FAILS(retick_get(client, UINT64_MAX, GAME_COMPONENT_Transform, places, sizeof *places), RETICK_NOT_FOUND, "no such entity");
    FAILS(retick_query(client, GAME_COMPONENT_Transform, entities, places, SIZE_MAX, SIZE_MAX, &count), RETICK_WRONG_TYPE, "something else");
    FAILS(retick_query(client, GAME_COMPONENT_Velocity, entities, NULL, sizeof(game_Velocity), 2, &count), RETICK_SHORT_BUFFER, "room for 2");
    CHECK(count == 3);
    FAILS(retick_get_stats(client, &(retick_stats){0}, 8), RETICK_SHORT_BUFFER, "retick_stats");
    FAILS(SEND(Sample, &(game_Sample){.Small = 10}), RETICK_BAD_ARGUMENT, "Sample.Small is out of its range");
    FAILS(SEND(Sample, &(game_Sample){.Fine = NAN}), RETICK_BAD_ARGUMENT, "not finite");
    FAILS(SEND(Sample, &(game_Sample){.Short.Second.length = UINT32_MAX}), RETICK_BAD_ARGUMENT, "Sample.Short.Second has a length");
    v.X = NAN;
    FAILS(retick_ray(client, &v, &v, &(retick_hit){0}), RETICK_NOT_FOUND, "ray");
}

static void values_come_back(void) {
    game_Sample sent = {
        .On = true, .Small = -9, .Big = INT64_MIN + 1, .Wide = UINT32_MAX, .Fine = 1.5, .Turn = -1.5707964f, .Spin = {0, 0, 0, 1},
        .Who = frame->controlled, .Text = RETICK_TEXT("h\xc3\xa9llo"), .Grid[1][2].N = 65535, .Short = {RETICK_TEXT("a"), RETICK_TEXT("bc")},
        .Long.Second = RETICK_TEXT("123456789"), .class_ = 1, .Sample = 2, .Equals = 3,
    };
    OK(SEND(Sample, &sent));
    const retick_record *r = await(RETICK_EVENT, GAME_EVENT_Sample);
    const game_Sample *got = retick_payload(r);
    CHECK(r->size == sizeof sent && got->On && got->Small == -9 && got->Big == sent.Big && got->Wide == UINT32_MAX && got->Fine == 1.5);
    CHECK(got->Turn == sent.Turn && got->Spin.W == 1 && got->Who == frame->controlled && got->Grid[1][2].N == 65535 && got->Grid[1][1].N == 0);
    CHECK(got->Text.length == 6 && strcmp(got->Text.text, "h\xc3\xa9llo") == 0 && strcmp(got->Short.Second.text, "bc") == 0);
    CHECK(strcmp(got->Long.Second.text, "123456789") == 0 && got->class_ == 1 && got->Sample == 2 && got->Equals == 3);
}

static void news(void) {
    OK(SEND(Toggle, &(game_Toggle){0}));
    CHECK(((const game_Lamp *)retick_payload(await(RETICK_COMPONENT, GAME_COMPONENT_Lamp)))->Watts == 60);
    OK(SEND(Toggle, &(game_Toggle){0}));
    CHECK(await(RETICK_REMOVED, GAME_COMPONENT_Lamp)->entity == frame->controlled);

    STICK(.Honk = true);
    const retick_record *honk = await(RETICK_CUE, GAME_CUE_Honk);
    CHECK(honk->entity == frame->controlled && ((const game_Honk *)retick_payload(honk))->Pitch == 7);
    STICK(0);
    update();
    for (const retick_record *r = retick_first(frame); r; r = retick_next(frame, r)) {
        const retick_state *state = retick_payload(r);
        bool mine = r->entity == frame->controlled;
        if (r->kind == RETICK_STATE) CHECK(state->predicted == mine && (!mine || (state->owner == frame->player && state->placed)));
    }
}

static void questions(void) {
    retick_entity entities[3];
    game_Velocity velocities[3], one;
    size_t count;
    OK(retick_query(client, GAME_COMPONENT_Velocity, entities, velocities, sizeof one, 3, &count));
    OK(retick_get(client, entities[2], GAME_COMPONENT_Velocity, &one, sizeof one));
    CHECK(count == 3 && memcmp(&one, &velocities[2], sizeof one) == 0 && fabsf(hypotf(one.Linear.X, one.Linear.Z) - 3) < 0.1f);

    retick_hit hit;
    OK(retick_ray(client, &(retick_vec3){0, 3, -5}, &(retick_vec3){0, -10, 0}, &hit));
    CHECK(hit.entity == 0 && fabsf(hit.distance - 4) < 0.01f && hit.normal.Y > 0.99f && hit.point.Z == -5 && sizeof hit == 96);
    retick_vec3 corners[3];
    FAILS(retick_triangles(client, NULL, 0, &count), RETICK_SHORT_BUFFER, "3 corners");
    OK(retick_triangles(client, corners, count, &count));
    CHECK(corners[0].X == -9 && corners[1].Z == 9);
    OK(retick_boxes(client, NULL, 0, &count));
    CHECK(count == 0);

    retick_stats stats;
    OK(retick_get_stats(client, &stats, sizeof stats));
    CHECK(stats.snapshots > 0 && stats.bytes_down > stats.packets_down && stats.predicted_entities == 1 && stats.checksum_mismatches == 0);
}

static bool follows(const retick_record *r, unsigned kind, retick_entity entity) {
    while (r && (r->kind != kind || r->entity != entity)) r = retick_next(frame, r);
    return r != NULL;
}

static void predictions(void) {
    STICK(.Fire = true);
    const retick_shot *shot = retick_payload(await(RETICK_SHOT, 0));
    CHECK(shot->from.Y == 1 && shot->move.Z < 0 && strcmp((const char *)(shot + 1), "rocket") == 0);
    STICK(0);
    const retick_record *replaced = await(RETICK_REPLACED, 0);
    CHECK(follows(replaced, RETICK_VANISHED, *(const retick_entity *)retick_payload(replaced)));
    CHECK(follows(replaced, RETICK_APPEARED, replaced->entity));

    OK(SEND(Leap, &(game_Leap){0}));
    const retick_correction *correction = retick_payload(await(RETICK_CORRECTION, 0));
    CHECK(correction->distance == 2 && correction->teleport);
}

static void collections_come_back(void) {
    static game_Order sent = {
        .Units = {2, {7, UINT64_MAX}}, .Path = {1, {{1.5f, -2}}}, .Rows = {2, {{0, {0}}, {3, {1, 2, -3}}}}, .Items = {1, {{RETICK_TEXT("rope"), -5}}},
        .Stock = {2, {{RETICK_TEXT("tar"), 1}, {RETICK_TEXT("oil"), 2}}}, .Seen = {3, {{256, {0}}, {-1, {0}}, {2, {0}}}}, .Pair = {0.25, 8},
    };
    memset(sent.Note.text, 'n', sent.Note.length = 900);
    OK(SEND(Order, &sent));
    const game_Order *got = retick_payload(await(RETICK_EVENT, GAME_EVENT_Order));
    CHECK(got->Units.count == 2 && got->Units.items[1] == UINT64_MAX && got->Path.count == 1 && got->Path.items[0].Y == -2 && got->Pair[1] == 8);
    CHECK(got->Rows.count == 2 && got->Rows.items[0].count == 0 && got->Rows.items[1].items[2] == -3 && strlen(got->Note.text) == 900);
    CHECK(strcmp(got->Items.items[0].Name.text, "rope") == 0 && got->Items.items[0].Count == -5);
    CHECK(got->Stock.count == 2 && strcmp(got->Stock.items[0].key.text, "oil") == 0 && got->Stock.items[0].value == 2);
    CHECK(got->Seen.count == 3 && got->Seen.items[0].key == -1 && got->Seen.items[1].key == 2 && got->Seen.items[2].key == 256);
    sent.Rows.items[1].count = 4;
    FAILS(SEND(Order, &sent), RETICK_BAD_ARGUMENT, "Order.Rows[1] has a length of 4");
}

static void a_large_component_comes_whole_only_when_it_changes(void) {
    static game_Raft raft;
    const retick_record *pose = await(RETICK_POSE, GAME_COMPONENT_Raft);
    OK(retick_get(client, pose->entity, GAME_COMPONENT_Raft, &raft, sizeof raft));
    CHECK(pose->size == sizeof raft.At && memcmp(retick_payload(pose), &raft, pose->size) == 0 && raft.Deck.count == 65536);
    OK(SEND(Paint, &(game_Paint){.Index = 65535, .Tile = 9}));
    CHECK(((const game_Raft *)retick_payload(await(RETICK_COMPONENT, GAME_COMPONENT_Raft)))->Deck.items[65535] == 9);
}

static void the_server_waits_for_a_level_to_load(void) {
    OK(SEND(Travel, &(game_Travel){RETICK_TEXT("cellar")}));
    CHECK(strcmp(retick_payload(await(RETICK_NEXT_LEVEL, 0)), "cellar") == 0);
    OK(retick_set_loading(client, true));
    for (double until = frame->server_time_ms + 500; frame->server_time_ms < until; update()) CHECK(!find(RETICK_LEVEL, 0));
    OK(retick_set_loading(client, false));
    CHECK(strcmp(retick_payload(await(RETICK_LEVEL, 0)), "cellar") == 0);
    retick_vec3 corners[2];
    size_t count;
    OK(retick_boxes(client, corners, 2, &count));
    CHECK(count == 2 && corners[0].Y == -3 && corners[1].Z == 4);
}

static void too_many_commands(void) {
    retick_result result;
    while ((result = SEND(Toggle, &(game_Toggle){0})) == RETICK_OK) {}
    FAILS(result, RETICK_BUSY, "later");
}

/* Each thread has an error of its own, and the one that is left sees the client close under it. */
static void *meddle(void *type) {
    char words[32];
    retick_result result;
    snprintf(words, sizeof words, "no type %u;", *(unsigned *)type);
    while ((result = retick_send(client, *(unsigned *)type, words, 1)) != RETICK_BAD_HANDLE) FAILS(result, RETICK_WRONG_TYPE, words);
    return NULL;
}

static void close_among_threads(void) {
    pthread_t threads[2];
    unsigned types[2] = {1001, 1002};
    for (int i = 0; i < 2; i++) CHECK(pthread_create(&threads[i], NULL, meddle, &types[i]) == 0);
    for (int i = 0; i < 40; i++) update();
    OK(retick_close(client));
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void a_panic_ends_one_client(void) {
    retick_result result;
    retick_options options = options_for(url);
    options.session = "crash";
    join(options);
    first_frame();
    STICK(.Crash = true);
    while ((result = retick_update(client, &frame)) == RETICK_OK) rest();
    FAILS(result, RETICK_PANIC, "sampler.go");
    FAILS(retick_follow(client, 0), RETICK_PANIC, "nil pointer");
    OK(retick_close(client));
}

static void a_second_use_of_a_ticket_replaces_the_first(retick_options options) {
    join(options);
    retick_client second;
    OK(retick_connect(&options, &second));
    while (frame->status != RETICK_CLOSED) update();
    FAILS(SEND(Toggle, &(game_Toggle){0}), RETICK_DISCONNECTED, "replaced");
    FAILS(retick_update(client, &frame), RETICK_DISCONNECTED, "replaced");
    CHECK(strcmp(retick_error_reason(), "replaced") == 0);
    OK(retick_close(client));
    OK(retick_close(second));
}

int main(int argc, char **argv) {
    CHECK(argc == 3 && retick_version() == RETICK_VERSION && *retick_error_message() == 0);
    url = argv[1];
    retick_options with_ticket = options_for(NULL);
    with_ticket.ticket = argv[2];
    a_second_use_of_a_ticket_replaces_the_first(with_ticket);
    bad_options();
    a_panic_ends_one_client();

    join(options_for(url));
    first_frame();
    values_come_back();
    bad_arguments();
    news();
    questions();
    predictions();
    collections_come_back();
    a_large_component_comes_whole_only_when_it_changes();
    the_server_waits_for_a_level_to_load();
    too_many_commands();
    close_among_threads();
    retick_client false_ones[] = {client, 0, 1, client + 1, UINT64_MAX};
    for (size_t i = 0; i < 5; i++) bad_handle(false_ones[i]);
    puts("All is well.");
    return 0;
}
