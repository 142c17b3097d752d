/* Sends one message of a given length from server 0 to server 1, and checks what arrives.
 * Usage: one_message WIRING DEVICE BYTES. Exits with 2 if it is refused. */
#include <fleetplan/messaging.h>

#include <glib.h>
#include <stdio.h>
#include <string.h>

static bool open_server(fp_endpoint **endpoint, const fp_wiring *wiring, const char *server,
                        const char *device, size_t bytes, fp_error *error)
{
    fp_endpoint_options options = FP_ENDPOINT_OPTIONS_INIT;
    options.server = server;
    options.devices = (const char *[]){device, NULL};
    options.buffer_bytes = (int64_t)bytes;
    return fp_endpoint_open(endpoint, wiring, &options, error);
}

typedef struct {
    fp_endpoint *endpoint;
    fp_message message;
    fp_error error;
} Receiver;

static gpointer receive(gpointer data)
{
    Receiver *receiver = data;
    if (!fp_endpoint_receive(receiver->endpoint, &receiver->message, &receiver->error))
        g_error("one_message: %s", receiver->error.message);
    return NULL;
}

static void send_and_compare(fp_endpoint *sender, Receiver *receiver, size_t bytes)
{
    g_autofree unsigned char *sent = g_malloc(bytes);
    for (size_t i = 0; i < bytes; i++)
        sent[i] = (unsigned char)(i % 251);
    fp_error error = {0};
    GThread *thread = g_thread_new("receiver", receive, receiver);
    if (!fp_endpoint_send(sender, 1, sent, bytes, &error))
        g_error("one_message: %s", error.message);
    g_thread_join(thread);
    if (receiver->message.bytes != bytes || memcmp(receiver->message.data, sent, bytes) != 0)
        g_error("one_message: what arrived is not what was sent");
}

int main(int argc, char **argv)
{
    if (argc != 4)
        g_error("usage: one_message WIRING DEVICE BYTES");
    size_t bytes = g_ascii_strtoull(argv[3], NULL, 10);
    fp_error error = {0};
    fp_wiring *wiring = NULL;
    fp_endpoint *sender = NULL;
    Receiver receiver = {0};
    bool ok = fp_wiring_load(&wiring, argv[1], &error) &&
              open_server(&sender, wiring, "0", argv[2], bytes, &error) &&
              open_server(&receiver.endpoint, wiring, "1", argv[2], bytes, &error);
    if (ok)
        send_and_compare(sender, &receiver, bytes);
    else
        (void)fprintf(stderr, "one_message: %s\n", error.message);
    fp_endpoint_free(receiver.endpoint);
    fp_endpoint_free(sender);
    fp_wiring_free(wiring);
    return ok ? 0 : 2;
}
