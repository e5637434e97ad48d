/* retick.h: the client of a retick game, as a C library. It is valid C11 and C++11.
 *
 * The game's `library` command builds the library, with the game's own Go rules inside. Its `bindings` command writes
 * game.h, which has the game's types. A frame is:
 *
 *     retick_set_input(client, GAME_INPUT_Input, &input, sizeof input);
 *     retick_update(client, &frame);
 *     for (const retick_record *r = retick_first(frame); r; r = retick_next(frame, r)) ...
 *
 * Errors   A function that can fail returns a retick_result. A null pointer, a false or closed handle, a short buffer and a
 *          wrong type are all errors, and leave the client as it was. No Go panic reaches the caller.
 * Threads  Any thread may call any function. Calls on one client take turns, and different clients run in parallel. The library
 *          has threads of its own for the network and for Go, but never calls you back. A frame is not protected, so do not
 *          read one while another thread updates or closes its client. The library does not work after a fork.
 * Memory   The library keeps no pointer that you give it, and you free nothing that it gives you. Only a frame and the error
 *          texts are its memory, and each says how long it lasts. Strings are UTF-8.
 * Signals  On Unix a call holds back the signals with which .NET and Mono stop a thread, until it returns. Go needs any other handler that
 *          is installed after the library is loaded to have SA_ONSTACK.
 * Loading  The library cannot be unloaded, and a process should load only one library that is written in Go.
 * Versions A later version only adds: functions, constants, kinds of record, and fields at the end of a struct. So pass over a
 *          record of a kind that you do not know, and give a switch a default.
 */
#ifndef RETICK_H
#define RETICK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RETICK_VERSION 1

/* The RETICK_VERSION that the library was built with. It serves programs built with that or an earlier one. */
uint32_t retick_version(void);

/* ---- Errors ---- */

typedef int32_t retick_result;
enum {
    RETICK_OK = 0,
    RETICK_BAD_ARGUMENT = 1,   /* a null pointer, a bad option, or a value that cannot be sent */
    RETICK_BAD_HANDLE = 2,     /* the client is closed, or never was one */
    RETICK_SHORT_BUFFER = 3,
    RETICK_WRONG_TYPE = 4,
    RETICK_NOT_FOUND = 5,      /* the entity does not exist or lacks the component, or the ray met nothing */
    RETICK_NOT_READY = 6,      /* the client is still connecting */
    RETICK_BUSY = 7,           /* too many commands at once; send this one again later */
    RETICK_STALE_BINDINGS = 8, /* game.h was written for other types than the library has */
    RETICK_DISCONNECTED = 9,   /* the client could not join, or its connection has ended */
    RETICK_PANIC = 10          /* the game's Go code or the engine's has panicked, which has ended the connection */
};

/* What went wrong in this thread's last call that failed, for people. It lasts until the next one fails. It may hold a server's
 * words, so show it as text, and never use it as a format. */
const char *retick_error_message(void);

/* After RETICK_DISCONNECTED, why in a word or two: "unreachable", "bad request", or a refusal such as "full", "outdated" or
 * "kicked". After any other error it is empty. */
const char *retick_error_reason(void);

/* ---- Values ---- */

/* The server's id of an entity. Zero is none. The low 32 bits are an index below 2^20, which no two live entities share. */
typedef uint64_t retick_entity;

/* One of the game's types in one role, such as GAME_COMPONENT_Body. */
typedef uint32_t retick_type;

/* Space is right-handed, with Y up, in metres. */
typedef struct retick_vec2 { float X, Y; } retick_vec2;
typedef struct retick_vec3 { float X, Y, Z; } retick_vec3;
typedef struct retick_quat { float X, Y, Z, W; } retick_quat;

/* A string in a game's type is a length and then its text. This fills one from a literal: {.Line = RETICK_TEXT("hello")}. */
#define RETICK_TEXT(literal) {sizeof(literal) - 1, literal}

/* ---- Connecting ---- */

/* A handle. Zero is none, and none is ever used twice. */
typedef uint64_t retick_client;

/* Zero it, and set the first two fields and either url or ticket. */
typedef struct retick_options {
    uint32_t version;    /* RETICK_VERSION */
    uint64_t bindings;   /* GAME_BINDINGS, from game.h */
    const char *url;     /* a server to join as a guest, such as "http://127.0.0.1:8080" */
    const char *ticket;  /* from your backend, as the JSON of a ticket.Ticket; it names the session, the player and the role */
    const char *name;    /* what a guest asks to be called */
    const char *session; /* what a guest joins; by default "main" */
    double rtt_ms;       /* these three add a simulated link, to try a bad network */
    double jitter_ms;
    double loss;         /* from 0 to 1 */
    bool spectate;       /* has a guest watch and not play */
} retick_options;

/* Starts to connect, and returns at once. retick_update tells how that goes. */
retick_result retick_connect(const retick_options *options, retick_client *client);

/* Leaves the session and frees the client. Call it once for each client, even if its connection has ended. */
retick_result retick_close(retick_client client);

/* ---- A frame ---- */

typedef uint32_t retick_status;
enum {
    RETICK_CONNECTING = 0, /* there is no world yet */
    RETICK_PLAYING = 1,
    RETICK_LOST = 2,       /* the world stands still, and the client reconnects by itself */
    RETICK_CLOSED = 3      /* this is the last frame, and the next update says why */
};

typedef struct retick_frame {
    uint32_t size;             /* in bytes, with the records */
    uint32_t first;            /* the offset of the first record */
    retick_status status;
    uint32_t player;
    uint32_t team;
    bool spectating;
    bool arrived;              /* the player's surroundings have all come, so a loading screen can go */
    retick_entity controlled;  /* what the inputs move; like the next two, it may not be in the world yet */
    retick_entity followed;    /* what a spectator follows */
    retick_entity viewpoint;   /* where to put the camera */
    double server_time_ms;     /* the session's clock now */
    double view_time_ms;       /* the time at which entities that are not predicted are drawn */
    double frame_time_ms;      /* since the last update */
    uint32_t tick_rate;
    uint32_t snapshot_every;   /* in ticks */
    uint32_t max_players;
} retick_frame;

/* A frame's records say what has changed since the last one, so an idle entity has none. A payload follows each record. */
typedef struct retick_record {
    uint32_t size; /* of the payload */
    uint16_t kind;
    uint16_t type; /* a retick_type, where the payload is a value or a component is removed */
    retick_entity entity;
} retick_record;

/* The kinds of record, with their payloads. */
enum {
    RETICK_VANISHED = 1,       /* none */
    RETICK_REPLACED = 2,       /* the retick_entity of a predicted spawn that this one takes over from; then that vanishes */
    RETICK_APPEARED = 3,       /* none; its state and all its components follow */
    RETICK_STATE = 4,          /* a retick_state; the entity may have changed, and its components follow */
    RETICK_COMPONENT = 5,      /* a value */
    RETICK_POSE = 6,           /* the start of a value with lists or maps, up to its position and the like; the rest is as it was */
    RETICK_REMOVED = 7,        /* none; the entity no longer has the component */
    RETICK_EVENT = 8,          /* a value, with no entity */
    RETICK_CUE = 9,            /* a value, to play at the entity */
    RETICK_CUE_CANCELLED = 10, /* the value of a cue that was predicted, and did not happen on the server */
    RETICK_CORRECTION = 11,    /* a retick_correction */
    RETICK_SHOT = 12,          /* a retick_shot, and then the weapon's name as a C string */
    RETICK_PARAM = 13,         /* a public parameter's key and value, as two C strings; only in the first frame of play */
    RETICK_LEVEL = 14,         /* the name of the level that has begun, as a C string */
    RETICK_NEXT_LEVEL = 15     /* the name of a level to load, as a C string */
};

typedef struct retick_state {
    uint32_t owner;              /* a player, or zero */
    uint32_t team;
    bool stale;                  /* it has had no update for too long to be carried on */
    bool predicted;              /* it is drawn ahead of the server */
    bool placed;                 /* it has a server_position */
    retick_vec3 server_position; /* where the newest snapshot has it; a 2D position is X and Z */
} retick_state;

/* A predicted entity turned out to be elsewhere. Its components already hold the smoothing of that. */
typedef struct retick_correction {
    float distance;
    bool teleport; /* the server made it jump */
} retick_correction;

/* The player has fired. The server has yet to say what it hit. */
typedef struct retick_shot { retick_vec3 from, move; } retick_shot;

/* Runs one frame: it takes in what has come, sends the inputs that are due, and brings the world to what is to be drawn now.
 * Call it for each picture, and at least once a tick, also while connecting and in menus. The frame lasts until the client's
 * next update or its close. An error of RETICK_STALE_BINDINGS, RETICK_DISCONNECTED or RETICK_PANIC is final. */
retick_result retick_update(retick_client client, const retick_frame **frame);

static inline const retick_record *retick_record_at(const retick_frame *frame, size_t offset) {
    return offset < frame->size ? (const retick_record *)(const void *)((const char *)frame + offset) : NULL;
}

/* The first record and the next, or NULL at the end. */
static inline const retick_record *retick_first(const retick_frame *frame) {
    return frame ? retick_record_at(frame, frame->first) : NULL;
}

static inline const retick_record *retick_next(const retick_frame *frame, const retick_record *record) {
    if (!frame || !record) return NULL;
    return retick_record_at(frame, (size_t)((const char *)(record + 1) - (const char *)frame) + ((record->size + 7u) & ~7u));
}

static inline const void *retick_payload(const retick_record *record) { return record ? record + 1 : NULL; }

/* ---- Playing. A size is the sizeof of the type's struct in game.h. ---- */

/* Sets the controls until they are set again. A number is brought into its field's range. */
retick_result retick_set_input(retick_client client, retick_type input, const void *value, size_t size);

/* Queues a reliable command. One with a number out of its range is not sent. */
retick_result retick_send(retick_client client, retick_type command, const void *value, size_t size);

/* Has a spectator follow a player, or with zero see everything. */
retick_result retick_follow(retick_client client, uint32_t player);

/* Has the server wait for this player before the next level begins. A program that needs time to load says true before the update
 * that follows a RETICK_NEXT_LEVEL, keeps updating, and says false once it can draw that level. */
retick_result retick_set_loading(retick_client client, bool loading);

/* ---- Asking about the last frame, for a program that keeps no world of its own ---- */

/* Reads one component of an entity. */
retick_result retick_get(retick_client client, retick_entity entity, retick_type component, void *value, size_t size);

/* Lists the entities that have a component, and their values unless values is NULL. Both arrays have room for capacity items.
 * It sets count even if that is too few, and then writes nothing else. With a capacity of zero, entities may be NULL. */
retick_result retick_query(retick_client client, retick_type component, retick_entity *entities, void *values, size_t size,
                           size_t capacity, size_t *count);

typedef struct retick_hit {
    retick_entity entity; /* zero for the level */
    retick_vec3 point, normal;
    float distance;
    char part[60];        /* the hitbox's name, cut to fit */
} retick_hit;

/* Finds the first thing on the way from a point along move, the controlled entity aside. */
retick_result retick_ray(retick_client client, const retick_vec3 *from, const retick_vec3 *move, retick_hit *hit);

/* The level's geometry: three corners for each triangle of a mesh, or the least and the greatest corner of each box. Capacity and
 * count are in corners, and work as in retick_query. */
retick_result retick_triangles(retick_client client, retick_vec3 *corners, size_t capacity, size_t *count);
retick_result retick_boxes(retick_client client, retick_vec3 *corners, size_t capacity, size_t *count);

/* Go's client.Stats explains each figure. The counts run from the start, and a loss is from 0 to 1. */
typedef struct retick_stats {
    double rtt_ms, jitter_ms, loss_down, loss_up;
    double bytes_down, bytes_up, packets_down, packets_up;
    double snapshots, full_snapshots, checksum_mismatches, dropped_packets, reconnects, resyncs;
    double corrections, unexplained_corrections;
    double view_delay_ms, buffer_depth, buffer_span_ms, input_slack_ms, pending_inputs;
    double predicted_entities, rollbacks, input_delay_ms, rate_limit, datagram_limit;
    double stalled_frames, late_inputs;
} retick_stats;

/* The size is sizeof(retick_stats). */
retick_result retick_get_stats(retick_client client, retick_stats *stats, size_t size);

#ifdef __cplusplus
}
#endif

#endif
