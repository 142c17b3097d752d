#include "shm/channel.h"

#include <glib.h>
#include <stdatomic.h>
#include <string.h>

/* The words of a status. */
enum {
    STATUS_LIFE,
    STATUS_PEER_LIFE,
    STATUS_READ,
    STATUS_GIVEN_BACK,
    STATUS_CLOSED,
};

enum {
    SLOT_DATA = SLOT_WORDS * sizeof(uint64_t),
    POLLS = 256,
    SLOTS_UNTOLD = RING_SLOTS / 4 /* at most; the rest is room enough for any frame */
};

static const uint64_t GOLDEN = 0x9e3779b97f4a7c15U;

static uint64_t stamp_of(const uint64_t *words, uint64_t key)
{
    uint64_t sum = 0, left = key ^ 0xbf58476d1ce4e5b9U, right = key ^ 0x94d049bb133111ebU;
    for (int i = 0; i < SLOT_WORDS; i += 2, left += GOLDEN) {
        unsigned __int128 product = (unsigned __int128)(words[i] ^ left) *
                                    (i + 1 < SLOT_WORDS ? words[i + 1] ^ right : right);
        sum += (uint64_t)(product >> 64) ^ (uint64_t)product;
    }
    return sum;
}

static uint64_t key_of(uint64_t writer, uint64_t reader, uint64_t slot)
{
    return writer + 3 * reader + slot * GOLDEN;
}

static void flush(const Channel *channel, const void *at, size_t bytes)
{
    if (!channel->is_coherent)
        channel->cache->flush(channel->cache, at, bytes);
}

static void fence(const Channel *channel)
{
    if (!channel->is_coherent)
        channel->cache->fence(channel->cache);
}

/* For a slot whose words may be seen in any order, or change while it is read. */
static void put_hashed(const Channel *channel, Slot *to, const uint64_t *words, uint64_t key)
{
    uint64_t stamp = stamp_of(words, key);
    if (!channel->is_coherent) {
        Slot slot = {.stamp = stamp};
        memcpy(slot.words, words, SLOT_DATA);
        channel->cache->stream(channel->cache, to, &slot, sizeof slot);
        return;
    }
    for (int i = 0; i < SLOT_WORDS; i++)
        atomic_store_explicit((_Atomic uint64_t *)&to->words[i], words[i], memory_order_relaxed);
    atomic_store_explicit((_Atomic uint64_t *)&to->stamp, stamp, memory_order_release);
}

static uint64_t load_stamp(const Slot *slot)
{
    return atomic_load_explicit((const _Atomic uint64_t *)&slot->stamp, memory_order_acquire);
}

/* What is checked is the copy, which the peer can no longer change. */
static bool get_hashed(const Channel *channel, const Slot *from, uint64_t *words, uint64_t key)
{
    flush(channel, from, sizeof *from);
    uint64_t stamp = load_stamp(from);
    for (int i = 0; i < SLOT_WORDS; i++)
        words[i] =
            atomic_load_explicit((const _Atomic uint64_t *)&from->words[i], memory_order_relaxed);
    return stamp == stamp_of(words, key);
}

static void tell_status(Channel *channel, bool closed)
{
    uint64_t words[SLOT_WORDS] = {channel->life, channel->peer_life, channel->read,
                                  channel->given_back, closed};
    put_hashed(channel, &channel->out->status, words, 0);
    fence(channel);
    channel->told = channel->read;
}

void channel_open(Channel *channel)
{
    tell_status(channel, false);
    channel_listen(channel);
}

void channel_close(Channel *channel)
{
    if (channel->state != PEER_REPLACED_US)
        tell_status(channel, true);
}

static void begin_with(Channel *channel, uint64_t peer_life)
{
    *channel = (Channel){channel->cache,
                         channel->is_coherent,
                         channel->buffer_bytes,
                         channel->out,
                         channel->in,
                         channel->life,
                         peer_life,
                         .being_filled = channel->being_filled,
                         .restarts = channel->restarts + (channel->state != PEER_UNMET)};
    tell_status(channel, false);
}

/* A peer is met once it names this life of ours: whatever lay in its lane before cannot. */
void channel_listen(Channel *channel)
{
    uint64_t status[SLOT_WORDS];
    if (!get_hashed(channel, &channel->in->status, status, 0) || channel->state == PEER_REPLACED_US)
        return;
    if (status[STATUS_LIFE] != channel->peer_life)
        begin_with(channel, status[STATUS_LIFE]);
    if (channel->state == PEER_FAULTY)
        return;
    if (status[STATUS_PEER_LIFE] != channel->life) {
        channel->state = channel->state == PEER_UNMET ? PEER_UNMET : PEER_REPLACED_US;
    } else if (status[STATUS_READ] < channel->consumed || status[STATUS_READ] > channel->written) {
        channel->state = PEER_FAULTY;
    } else {
        channel->state = status[STATUS_CLOSED] ? PEER_CLOSED : PEER_PRESENT;
        channel->consumed = status[STATUS_READ];
        channel->returned = status[STATUS_GIVEN_BACK];
    }
}

/* Or NO_BUFFER. */
static uint8_t free_buffer(const Channel *channel)
{
    for (unsigned buffer = 0; buffer < BUFFERS; buffer++)
        if (!((channel->lent ^ channel->returned) >> buffer & 1) &&
            buffer_at(channel, channel->out, buffer) != channel->being_filled)
            return (uint8_t)buffer;
    return NO_BUFFER;
}

static uint8_t filled_buffer(const Channel *channel)
{
    size_t offset = (size_t)(channel->being_filled - buffer_at(channel, channel->out, 0));
    return (uint8_t)(offset / channel->buffer_bytes);
}

char *channel_lend(Channel *channel)
{
    if (!channel->being_filled && channel->state == PEER_PRESENT &&
        free_buffer(channel) != NO_BUFFER)
        channel->being_filled = buffer_at(channel, channel->out, free_buffer(channel));
    return channel->being_filled;
}

static size_t slots_for(size_t bytes)
{
    return (sizeof(FrameHead) + bytes + SLOT_DATA - 1) / SLOT_DATA;
}

static bool has_room(const Channel *channel, size_t slots)
{
    return channel->state == PEER_PRESENT &&
           channel->written + slots - channel->consumed <= RING_SLOTS;
}

static Slot *next_out(const Channel *channel)
{
    return &channel->out->ring[channel->written % RING_SLOTS];
}

/* Where stores are seen in order, the key alone tells that the words before it are whole. */
static void stamp_in_order(Channel *channel)
{
    atomic_store_explicit((_Atomic uint64_t *)&next_out(channel)->stamp,
                          key_of(channel->life, channel->peer_life, channel->written),
                          memory_order_release);
    channel->written++;
}

static void write_slot(Channel *channel, const uint64_t *words)
{
    if (channel->is_coherent) {
        memcpy(next_out(channel)->words, words, SLOT_DATA);
        stamp_in_order(channel);
    } else {
        put_hashed(channel, next_out(channel), words,
                   key_of(channel->life, channel->peer_life, channel->written));
        channel->written++;
    }
}

/* All of it must be on the device before the slot that tells of it. */
G_GNUC_NO_INLINE static bool write_by_buffer(Channel *channel, const FrameHead *head,
                                             const void *data)
{
    bool is_filled = data == channel->being_filled;
    Frame frame;
    memset(frame.slots[0], 0, SLOT_DATA);
    frame.head = *head;
    frame.head.buffer = is_filled ? filled_buffer(channel) : free_buffer(channel);
    if (frame.head.buffer == NO_BUFFER || !has_room(channel, 1))
        return false;
    char *buffer = buffer_at(channel, channel->out, frame.head.buffer);
    if (is_filled) {
        flush(channel, buffer, head->bytes);
        channel->being_filled = NULL;
    } else if (channel->is_coherent) {
        memcpy(buffer, data, head->bytes);
    } else {
        channel->cache->stream(channel->cache, buffer, data, head->bytes);
        fence(channel);
    }
    channel->lent ^= 1U << frame.head.buffer;
    write_slot(channel, frame.slots[0]);
    fence(channel);
    return true;
}

G_GNUC_NO_INLINE static bool write_in_slots(Channel *channel, const FrameHead *head,
                                            const void *data)
{
    size_t slots = slots_for(head->bytes);
    if (!has_room(channel, slots))
        return false;
    Frame frame;
    memset(frame.slots[slots - 1], 0, SLOT_DATA);
    frame.head = *head;
    if (head->bytes)
        memcpy(frame.data, data, head->bytes);
    for (size_t i = 0; i < slots; i++)
        write_slot(channel, frame.slots[i]);
    fence(channel);
    return true;
}

bool channel_write(Channel *channel, const FrameHead *head, const void *data)
{
    if (head->bytes > FP_SMALL_MESSAGE_BYTES ||
        (channel->being_filled && data == channel->being_filled))
        return write_by_buffer(channel, head, data);
    if (!channel->is_coherent || !head->bytes || slots_for(head->bytes) > 1 ||
        !has_room(channel, 1))
        return write_in_slots(channel, head, data);
    char *slot = (char *)next_out(channel);
    memcpy(slot, head, sizeof *head);
    memcpy(slot + sizeof *head, data, head->bytes);
    stamp_in_order(channel);
    return true;
}

static inline bool read_slot(const Channel *channel, Frame *frame, uint64_t i)
{
    const Slot *slot = &channel->in->ring[(channel->read + i) % RING_SLOTS];
    uint64_t key = key_of(channel->peer_life, channel->life, channel->read + i);
    if (!channel->is_coherent)
        return get_hashed(channel, slot, frame->slots[i], key);
    if (load_stamp(slot) != key)
        return false;
    memcpy(frame->slots[i], slot->words, SLOT_DATA);
    atomic_signal_fence(memory_order_seq_cst); /* the compiler must not read the slot again */
    return true;
}

void channel_await(const Channel *channel)
{
    const Slot *next = &channel->in->ring[channel->read % RING_SLOTS];
    uint64_t key = key_of(channel->peer_life, channel->life, channel->read);
    for (int i = 0; channel->is_coherent && i < POLLS && load_stamp(next) != key; i++)
        __builtin_prefetch(next);
}

static bool is_sound(const Channel *channel, const FrameHead *head)
{
    if (head->buffer == NO_BUFFER)
        return head->kind < FRAME_KINDS && head->bytes <= FP_SMALL_MESSAGE_BYTES;
    return head->kind < FRAME_KINDS && head->buffer < BUFFERS &&
           head->bytes <= channel->buffer_bytes &&
           !((channel->taken ^ channel->given_back) >> head->buffer & 1);
}

bool channel_read(Channel *channel, Frame *frame)
{
    const FrameHead *head = &frame->head;
    if (channel->state >= PEER_REPLACED_US || !read_slot(channel, frame, 0))
        return false;
    /* An answer is likely, and winning its slot from the peer takes longer than making it. */
    if (channel->is_coherent) {
        __builtin_prefetch(next_out(channel), 1);
        __builtin_prefetch(&next_out(channel)->stamp, 1);
    }
    if (!is_sound(channel, head)) {
        channel->state = PEER_FAULTY;
        return false;
    }
    size_t slots = head->buffer == NO_BUFFER ? slots_for(head->bytes) : 1;
    for (size_t i = 1; i < slots; i++)
        if (!read_slot(channel, frame, i))
            return false;
    if (head->buffer != NO_BUFFER) {
        channel->taken ^= 1U << head->buffer;
        flush(channel, channel_data(channel, frame), head->bytes);
    }
    channel->state = channel->state == PEER_UNMET ? PEER_PRESENT : channel->state;
    channel->read += slots;
    if (channel->read - channel->told >= SLOTS_UNTOLD)
        tell_status(channel, false);
    return true;
}

void channel_release(Channel *channel, const FrameHead *head)
{
    if (head->buffer == NO_BUFFER || channel->state == PEER_REPLACED_US)
        return;
    channel->given_back ^= 1U << head->buffer;
    tell_status(channel, false);
}
