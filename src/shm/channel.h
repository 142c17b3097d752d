/* Two lanes between two servers, one each way. Nothing here waits.
 *
 * A lane has one writer, and nothing in it is ever read, changed and written back. Each slot ends
 * in a stamp, made from its place in the stream and both servers' present lives, and with no
 * coherence from its words too. A slot that is old or torn therefore reads as one that has not come
 * yet, and no lane ever needs clearing. */
#pragma once

#include <fleetplan/messaging.h>

#include "shm/cache.h"

enum {
    SLOT_WORDS = 15, /* before its stamp */
    RING_SLOTS = 512,
    BUFFERS = 4, /* of a lane */
    NO_BUFFER = 0xff,
};

/* Two lines, which processors fetch together. */
typedef struct {
    uint64_t words[SLOT_WORDS], stamp;
} Slot;

/* Its buffers follow it. */
typedef struct {
    Slot status;
    char unused[4096 - sizeof(Slot)];
    Slot ring[RING_SLOTS];
} Lane;

typedef enum {
    FRAME_MESSAGE,
    FRAME_REPLY,
    FRAME_GATHER,
    FRAME_KINDS
} FrameKind;

typedef struct {
    uint16_t from, to;
    uint8_t kind, buffer;
    uint16_t hops; /* so far */
    uint32_t bytes, tag;
} FrameHead;

typedef union {
    struct {
        FrameHead head;
        char data[FP_SMALL_MESSAGE_BYTES]; /* unless it is in a buffer */
    };
    uint64_t slots[(sizeof(FrameHead) + FP_SMALL_MESSAGE_BYTES) / 8 / SLOT_WORDS + 1][SLOT_WORDS];
} Frame;

typedef enum {
    PEER_UNMET,
    PEER_PRESENT,
    PEER_CLOSED,
    PEER_REPLACED_US, /* it now talks to another process with this server's name */
    PEER_FAULTY,
} PeerState;

typedef struct {
    const Cache *cache;
    bool is_coherent;
    size_t buffer_bytes;
    Lane *out;
    const Lane *in;

    uint64_t life, peer_life; /* random numbers, new with every start */
    PeerState state;
    uint32_t restarts; /* of the peer, since it was first met */

    uint64_t written, consumed; /* slots out, and those of them that the peer has read */
    uint64_t read, told;        /* slots in, and those of them that the peer was told of */
    /* A bit for each buffer. It is free while the writer's and the reader's agree. */
    uint64_t lent, returned;    /* ours */
    uint64_t taken, given_back; /* the peer's */
    char *being_filled;
} Channel;

static inline size_t lane_bytes(size_t buffer_bytes)
{
    return sizeof(Lane) + BUFFERS * buffer_bytes;
}

/* `channel` has its first six members. */
void channel_open(Channel *channel);
void channel_close(Channel *channel);

/* Reads the peer's status, and begins anew with a peer that has. */
void channel_listen(Channel *channel);

/* A buffer for the user to fill, or NULL if none is free yet. It is the same until it is written.
 */
char *channel_lend(Channel *channel);

/* False if there is no room yet. `data` is copied, unless it is that buffer. The head names none.
 */
bool channel_write(Channel *channel, const FrameHead *head, const void *data);

/* Polls for a few hundred nanoseconds, or until a frame begins to come. */
void channel_await(const Channel *channel);

/* False if no whole frame has come. */
bool channel_read(Channel *channel, Frame *frame);

static inline char *buffer_at(const Channel *channel, const Lane *lane, unsigned buffer)
{
    return (char *)(lane + 1) + buffer * channel->buffer_bytes;
}

static inline const char *channel_data(const Channel *channel, const Frame *frame)
{
    return frame->head.buffer == NO_BUFFER ? frame->data
                                           : buffer_at(channel, channel->in, frame->head.buffer);
}

/* Of the peer's. */
static inline int channel_buffers_held(const Channel *channel)
{
    return __builtin_popcountll(channel->taken ^ channel->given_back);
}

/* Lets the peer have the frame's buffer again, if it has one. */
void channel_release(Channel *channel, const FrameHead *head);
