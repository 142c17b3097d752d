#include "shm/cache.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

static void copy_plainly(G_GNUC_UNUSED const Cache *cache, void *to, const void *from, size_t bytes)
{
    memcpy(to, from, bytes);
}

static void fence_plainly(G_GNUC_UNUSED const Cache *cache)
{
    atomic_thread_fence(memory_order_seq_cst);
}

static const Cache PORTABLE = {"C11 atomics, for coherent memory only", copy_plainly,
                               fence_plainly};

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>

static void flush_in_turn(G_GNUC_UNUSED const Cache *cache, const void *at, size_t bytes)
{
    const char *end = (const char *)at + bytes;
    for (const char *line = (const char *)at - (uintptr_t)at % LINE_BYTES; line < end;
         line += LINE_BYTES)
        _mm_clflush(line);
    _mm_mfence();
}

__attribute__((target("clflushopt"))) static void flush_together(G_GNUC_UNUSED const Cache *cache,
                                                                 const void *at, size_t bytes)
{
    const char *end = (const char *)at + bytes;
    for (const char *line = (const char *)at - (uintptr_t)at % LINE_BYTES; line < end;
         line += LINE_BYTES)
        _mm_clflushopt((void *)line);
    _mm_mfence();
}

/* Parts of lines, at either end, go through the cache and are flushed. */
static void stream(const Cache *cache, void *to, const void *from, size_t bytes)
{
    size_t head = MIN(bytes, -(uintptr_t)to % LINE_BYTES), tail = (bytes - head) % LINE_BYTES;
    for (size_t at = head; at < bytes - tail; at += LINE_BYTES) {
        const __m128i *source = (const void *)((const char *)from + at);
        __m128i *target = (void *)((char *)to + at);
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            _mm_stream_si128(target + i, _mm_loadu_si128(source + i));
    }
    if (head)
        cache->flush(cache, memcpy(to, from, head), head);
    if (tail)
        cache->flush(cache,
                     memcpy((char *)to + bytes - tail, (const char *)from + bytes - tail, tail),
                     tail);
}

static void fence(G_GNUC_UNUSED const Cache *cache)
{
    _mm_sfence();
}

const Cache *cache_for(bool portable)
{
    static const Cache OLDER = {"non-temporal stores and clflush", stream, fence, flush_in_turn},
                       NEWER = {"non-temporal stores and clflushopt", stream, fence,
                                flush_together};
    unsigned features = 0, unused = 0;
    __get_cpuid_count(7, 0, &unused, &features, &unused, &unused);
    return portable ? &PORTABLE : features & bit_CLFLUSHOPT ? &NEWER : &OLDER;
}

#else

const Cache *cache_for(G_GNUC_UNUSED bool portable)
{
    return &PORTABLE;
}

#endif
