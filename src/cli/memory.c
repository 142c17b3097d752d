/* Running out of memory ends the program with a message and status 3. Left alone, GLib would trap,
 * the solvers would abort, and json-c would take a missing value for null. All of them allocate
 * through these functions, which stand in front of the C library's. */
#include <fleetplan/base.h>

#include <malloc.h>
#include <stdlib.h>
#include <unistd.h>

/* A sanitizer has its own allocator in this place. */
#if defined(__GLIBC__) && !defined(FLEETPLAN_SANITIZED)

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own names. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *memory);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Left alone, glibc comes to keep even the largest arrays in each thread's heap, and a search that
 * copies them leaves those heaps full of holes. */
__attribute__((constructor)) static void map_large_arrays(void)
{
    enum {
        LARGE = 4 << 20
    };
    mallopt(M_MMAP_THRESHOLD, LARGE);
    mallopt(M_TRIM_THRESHOLD, 2 * LARGE);
}

static void *or_exit(void *memory)
{
    static const char MESSAGE[] =
        "fleetplan: out of memory; allow more memory, or use fewer --threads or a smaller input\n";
    if (memory)
        return memory;
    if (isatty(STDERR_FILENO))
        (void)!write(STDERR_FILENO, "\r", 1);
    (void)!write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
    _exit(FP_ERROR_OTHER);
}

FP_API void *malloc(size_t size)
{
    return or_exit(__libc_malloc(size));
}

FP_API void *calloc(size_t count, size_t size)
{
    return or_exit(__libc_calloc(count, size));
}

FP_API void *realloc(void *memory, size_t size)
{
    void *moved = __libc_realloc(memory, size);
    return size ? or_exit(moved) : moved;
}

FP_API void *memalign(size_t alignment, size_t size)
{
    return or_exit(__libc_memalign(alignment, size));
}

FP_API void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

FP_API int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = memalign(alignment, size);
    return 0;
}

FP_API void free(void *memory)
{
    __libc_free(memory);
}

#endif
