/* Two processes on two cores take turns at our round trip and at its yardsticks, and then at an
 * all-gather and at memcpy. Prints a JSON line of seconds for each round. */
#include <fleetplan/fleetplan.h>

#include <glib.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ROUNDS = 15,
    TRIPS = 50000,
    SOCKET_TRIPS = 3000,
    LINES = 512, /* as far apart as our frames: where a line lies changes its latency */
    PART_BYTES = 256 << 20
};

typedef struct {
    _Alignas(128) _Atomic uint64_t value;
} Flag;

typedef struct {
    int side; /* 0 asks, and 1 answers */
    Flag *flags;
    uint64_t count;
    int socket;
    fp_endpoint *endpoint;
    char *parts;
    fp_error error;
} Player;

static void require(bool ok, const Player *player)
{
    if (!ok)
        g_error("messaging: %s", player->error.message);
}

static void ping_pong(Player *player)
{
    uint64_t count = ++player->count;
    Flag *there = &player->flags[count % LINES], *back = there + LINES;
    if (!player->side)
        atomic_store_explicit(&there->value, count, memory_order_release);
    while (atomic_load_explicit(player->side ? &there->value : &back->value,
                                memory_order_acquire) != count)
        continue;
    if (player->side)
        atomic_store_explicit(&back->value, count, memory_order_release);
}

static void socket_trip(Player *player)
{
    char bytes[64] = {0};
    for (int turn = 0; turn < 2; turn++)
        require((turn == player->side ? write(player->socket, bytes, sizeof bytes)
                                      : read(player->socket, bytes, sizeof bytes)) == sizeof bytes,
                player);
}

static void our_trip(Player *player)
{
    static const char BYTES[64] = "a request";
    fp_message message;
    require(player->side ? fp_endpoint_receive(player->endpoint, &message, &player->error) &&
                               fp_endpoint_reply(player->endpoint, &message, message.data,
                                                 message.bytes, &player->error)
                         : fp_endpoint_call(player->endpoint, 1, BYTES, sizeof BYTES, &message,
                                            &player->error),
            player);
}

static void gather(Player *player)
{
    require(fp_endpoint_all_gather(player->endpoint, (int32_t[]){0, 1}, 2, player->parts,
                                   PART_BYTES, &player->error),
            player);
}

static void add_up(void *sum, const fp_message *piece, G_GNUC_UNUSED size_t offset)
{
    const uint64_t *words = piece->data;
    uint64_t total = 0;
#pragma omp simd reduction(+ : total)
    for (size_t i = 0; i < piece->bytes / sizeof *words; i++)
        total += words[i];
    *(uint64_t *)sum += total;
}

static void gather_in_place(Player *player)
{
    uint64_t sum = 0;
    require(fp_endpoint_all_gather_in_place(player->endpoint, (int32_t[]){0, 1}, 2,
                                            player->parts + (size_t)player->side * PART_BYTES,
                                            PART_BYTES, add_up, &sum, &player->error) &&
                sum == UINT64_C(0x0101010101010101) * (PART_BYTES / sizeof sum),
            player);
}

static void copy(Player *player)
{
    memcpy(player->parts + (size_t)!player->side * PART_BYTES,
           player->parts + (size_t)player->side * PART_BYTES, PART_BYTES);
}

static const struct {
    const char *key;
    void (*step)(Player *);
    int times;
} STEPS[] = {{"line", ping_pong, TRIPS},
             {"ours", our_trip, TRIPS},
             {"socket", socket_trip, SOCKET_TRIPS},
             {"gather", gather, 1},
             {"in_place", gather_in_place, 1},
             {"memcpy", copy, 1}};

static double seconds_each(Player *player, void (*step)(Player *), int times)
{
    ping_pong(player);
    gint64 start = g_get_monotonic_time();
    for (int i = 0; i < times; i++)
        step(player);
    ping_pong(player);
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC / times;
}

static void take_core(int number)
{
    cpu_set_t allowed, one;
    sched_getaffinity(0, sizeof allowed, &allowed);
    if (CPU_COUNT(&allowed) < 2)
        g_error("messaging: this needs two cores");
    CPU_ZERO(&one);
    for (size_t cpu = 0; !CPU_COUNT(&one); cpu++)
        if (CPU_ISSET(cpu, &allowed) && !number--)
            CPU_SET(cpu, &one);
    sched_setaffinity(0, sizeof one, &one);
}

int main(int argc, char **argv)
{
    Player player = {.flags = mmap(NULL, 2 * sizeof(Flag) * LINES, PROT_READ | PROT_WRITE,
                                   MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    int sockets[2];
    fp_wiring *wiring = NULL;
    require(argc == 3 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 &&
                fp_wiring_load(&wiring, argv[1], &player.error),
            &player);
    g_autofree char *device = g_strdup_printf("/proc/self/fd/%d", memfd_create("bench", 0));
    player.side = fork() == 0;
    player.socket = sockets[player.side];
    take_core(player.side);
    fp_endpoint_options options = FP_ENDPOINT_OPTIONS_INIT;
    options.server = fp_wiring_server(wiring, player.side);
    options.devices = (const char *[]){device, NULL};
    options.coherence = strcmp(argv[2], "kept") == 0 ? FP_COHERENCE_KEPT : FP_COHERENCE_NONE;
    require(fp_endpoint_open(&player.endpoint, wiring, &options, &player.error), &player);
    player.parts = memset(g_aligned_alloc(2, PART_BYTES, 4096), 1, 2 * (size_t)PART_BYTES);

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
            double seconds = seconds_each(&player, STEPS[i].step, STEPS[i].times);
            if (!player.side)
                printf("%s\"%s\": %g, ", i ? "" : "{", STEPS[i].key, seconds);
        }
        if (!player.side)
            printf("\"bytes\": %d}\n", PART_BYTES);
    }
    wait(NULL);
    fp_endpoint_free(player.endpoint);
    fp_wiring_free(wiring);
    return 0;
}
