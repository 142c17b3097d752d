/* The protocol for devices with no coherence, on hosts that each cache the whole device for ever.
 * A line reaches the device, or is read from it again, only by a flush. Streamed words arrive one
 * by one, in any order, and some only at the fence. To show that this bites, each of those steps is
 * then left out in turn. */
#include "shm/team.h"

#include <sched.h>

typedef enum {
    FAULT_NONE,
    FAULT_NO_WRITE_BACK,
    FAULT_NO_SLOT_FLUSH,
    FAULT_NO_BUFFER_FLUSH,
    FAULT_NO_FENCE,
    FAULT_NO_FENCE_AFTER_BUFFER,
    FAULTS
} Fault;

typedef struct {
    Cache cache; /* first, so that a Cache is a Host */
    const Team *team;
    Id server;
    Fault fault;
    uint64_t *device, *view, *clean; /* the last is the view as it was before any store */
    size_t bytes;
    GArray *pending; /* streamed words, by their index */
    bool streamed_a_buffer, succeeded;
    Random random;
} Host;

static GMutex bus;

static void *view(const Cache *cache, void *mapping, size_t bytes)
{
    Host *host = (Host *)cache;
    host->device = mapping;
    host->bytes = bytes;
    host->clean = g_malloc0(bytes);
    return host->view = memset(aligned_alloc(4096, bytes), 0, bytes);
}

static void drain(Host *host, guint words)
{
    for (GArray *pending = host->pending; words-- && pending->len;) {
        guint pick = (guint)random_below(&host->random, (int32_t)pending->len);
        size_t word = g_array_index(pending, size_t, pick);
        g_array_remove_index_fast(pending, pick);
        g_mutex_lock(&bus);
        host->device[word] = host->view[word];
        g_mutex_unlock(&bus);
        if (pending->len < SLOT_WORDS && !random_below(&host->random, 40))
            sched_yield();
    }
}

static void stream(const Cache *cache, void *to, const void *from, size_t bytes)
{
    Host *host = (Host *)cache;
    size_t offset = (size_t)((char *)memcpy(to, from, bytes) - (char *)host->view);
    g_assert(offset + bytes <= host->bytes);
    memcpy((char *)host->clean + offset, from, bytes);
    /* A later slot overtakes a buffer that no fence has finished. */
    GArray *earlier = host->pending;
    host->pending = ARRAY_OF(size_t);
    for (size_t word = offset / 8; word < (offset + bytes + 7) / 8; word++)
        APPEND(host->pending, word);
    bool overtakes = host->streamed_a_buffer;
    drain(host,
          overtakes ? G_MAXUINT : (guint)random_below(&host->random, (int32_t)host->pending->len));
    if (overtakes)
        g_usleep(1000);
    g_array_append_vals(host->pending, earlier->data, earlier->len);
    g_array_unref(earlier);
    host->streamed_a_buffer = bytes > sizeof(Slot);
}

static void fence(const Cache *cache)
{
    Host *host = (Host *)cache;
    if (host->fault == FAULT_NO_FENCE ||
        (host->fault == FAULT_NO_FENCE_AFTER_BUFFER && host->streamed_a_buffer))
        return;
    drain(host, G_MAXUINT);
    host->streamed_a_buffer = false;
}

static void flush(const Cache *cache, const void *at, size_t bytes)
{
    Host *host = (Host *)cache;
    size_t offset = (size_t)((const char *)at - (char *)host->view);
    g_mutex_lock(&bus);
    for (size_t word = offset / LINE_BYTES * 8; word * 8 < offset + bytes; word += 8) {
        bool is_dirty = memcmp(host->view + word, host->clean + word, LINE_BYTES) != 0;
        if (host->fault == (is_dirty                ? FAULT_NO_WRITE_BACK
                            : bytes == sizeof(Slot) ? FAULT_NO_SLOT_FLUSH
                                                    : FAULT_NO_BUFFER_FLUSH))
            continue;
        if (is_dirty)
            memcpy(host->device + word, host->view + word, LINE_BYTES);
        memcpy(host->clean + word, memcpy(host->view + word, host->device + word, LINE_BYTES),
               LINE_BYTES);
    }
    g_mutex_unlock(&bus);
}

enum {
    MESSAGES = 3 * RING_SLOTS
};

/* Server 0 sends to 2, which answers each. Server 1 forwards until both have thanked it. */
static bool play(fp_endpoint *endpoint, fp_error *error)
{
    fp_message message;
    Id self = endpoint->self;
    if (self == 1) {
        double timeout = endpoint->timeout_s;
        for (int thanks = 0; thanks < 2;) {
            uint64_t before = endpoint->neighbours->channel.read;
            thanks += fp_endpoint_receive(endpoint, &message, error);
            if (timeout < 1 && endpoint->neighbours->channel.read == before)
                return thanks == 2;
        }
        return true;
    }
    bool ok = true;
    for (uint64_t i = 0; ok && i < MESSAGES; i++)
        ok = (self || send_number(endpoint, 2, i, error)) &&
             fp_endpoint_receive(endpoint, &message, error) &&
             is_message(&message, self ? i : ~i) && (!self || send_number(endpoint, 0, ~i, error));
    return fp_endpoint_send(endpoint, 1, NULL, 0, error) && ok;
}

static gpointer run_host(gpointer data)
{
    Host *host = data;
    fp_error error;
    g_autoptr(fp_endpoint) endpoint = join(host->team, host->server, &host->cache, &error);
    host->succeeded = endpoint && play(endpoint, &error);
    return NULL;
}

static bool works_with(Fault fault)
{
    g_auto(Team) team = team_new(LINE, FP_COHERENCE_NONE, fault ? 0.5 : 60);
    team.options.overwrite = 1;
    Host hosts[3];
    GThread *threads[3];
    for (Id s = 0; s < 3; s++) {
        hosts[s] = (Host){{"a model", stream, fence, flush, view},
                          &team,
                          s,
                          fault,
                          .pending = ARRAY_OF(size_t),
                          .random = random_stream(fault, (uint64_t)s)};
        threads[s] = g_thread_new(NULL, run_host, &hosts[s]);
    }
    bool works = true;
    for (Id s = 0; s < 3; s++) {
        g_thread_join(threads[s]);
        works &= hosts[s].succeeded;
        free(hosts[s].view);
        g_free(hosts[s].clean);
        g_array_unref(hosts[s].pending);
    }
    return works;
}

TEST(every_message_gets_through)
{
    assert_true(works_with(FAULT_NONE));
}

TEST(a_missing_flush_or_fence_is_caught)
{
    for (Fault fault = FAULT_NONE + 1; fault < FAULTS; fault++)
        assert_int_equal(works_with(fault) ? fault : FAULT_NONE, FAULT_NONE);
}

RUN_TESTS(cmocka_unit_test(every_message_gets_through),
          cmocka_unit_test(a_missing_flush_or_fence_is_caught))
