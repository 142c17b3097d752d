/* A mapped device or file, under a header that says whose it is and how it is laid out. */
#pragma once

#include "base/error.h"
#include "shm/cache.h"

typedef struct {
    void *mapping;
    size_t mapped;
    char *body; /* behind the header; aligned to a page */
} Device;

typedef struct {
    uint64_t bytes;  /* of the body */
    uint64_t layout; /* a hash of all that its users must agree on */
    const Cache *cache;
    bool overwrite;
} Claim;

/* It takes a device that is blank or has this very header, and any other only to overwrite it. */
bool device_open(Device *device, const char *path, Claim claim, fp_error *error);
void device_close(Device *device);

bool is_character_device(const char *path);
