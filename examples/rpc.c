/* A request and its reply between two processes, through a file that stands in for an MPD.
 *
 *     touch /dev/shm/mpd
 *     ./rpc pair.csv b /dev/shm/mpd &
 *     ./rpc pair.csv a /dev/shm/mpd "hello there" */
#include <fleetplan/messaging.h>

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static bool answer_once(fp_endpoint *endpoint, fp_error *error)
{
    fp_message request;
    char reply[FP_SMALL_MESSAGE_BYTES];
    if (!fp_endpoint_receive(endpoint, &request, error))
        return false;
    size_t bytes = request.bytes < sizeof reply ? request.bytes : sizeof reply;
    for (size_t i = 0; i < bytes; i++)
        reply[i] = (char)toupper(((const unsigned char *)request.data)[i]);
    return fp_endpoint_reply(endpoint, &request, reply, bytes, error);
}

static bool ask(fp_endpoint *endpoint, int32_t server, const char *text, fp_error *error)
{
    fp_message reply;
    return fp_endpoint_call(endpoint, server, text, strlen(text), &reply, error) &&
           printf("%.*s\n", (int)reply.bytes, (const char *)reply.data) > 0;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        (void)fputs("usage: rpc WIRING SERVER DEVICE [TEXT]\n", stderr);
        return 2;
    }
    fp_error error = {0};
    fp_wiring *wiring = NULL;
    fp_endpoint *endpoint = NULL;
    fp_endpoint_options options = FP_ENDPOINT_OPTIONS_INIT;
    options.server = argv[2];
    options.devices = (const char *[]){argv[3], NULL};
    bool ok = fp_wiring_load(&wiring, argv[1], &error) &&
              fp_endpoint_open(&endpoint, wiring, &options, &error) &&
              (argc > 4 ? ask(endpoint, 1, argv[4], &error) : answer_once(endpoint, &error));
    if (!ok)
        (void)fprintf(stderr, "rpc: %s\n", error.message);
    fp_endpoint_free(endpoint);
    fp_wiring_free(wiring);
    return !ok;
}
