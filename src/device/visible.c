/* Which of the machine's cards a process sees, and in which order: the rules of CUDA_VISIBLE_DEVICES. */
#include "device/internal.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { UUID_SIZE = 16 };

/* Cards differ in their first byte, so that a short prefix can name one. */
void card_uuid(int card, uint8_t uuid[UUID_SIZE]) {
    memset(uuid, 0, UUID_SIZE);
    uuid[0] = 0xD0 + card;
    memcpy(uuid + 1, "drywarp", sizeof "drywarp");
}

int card_bus(int card) {
    return card + 1;
}

static bool uuid_starts_with(int card, const char *text, size_t length) {
    uint8_t uuid[UUID_SIZE];
    char digits[2 * UUID_SIZE + 1];
    card_uuid(card, uuid);
    for (size_t i = 0; i < UUID_SIZE; i++)
        snprintf(digits + 2 * i, 3, "%02x", uuid[i]);
    const char *digit = digits;
    for (size_t i = 0; i < length; i++)
        if (text[i] != '-' && (text[i] | 0x20) != *digit++)
            return false;
    return digit > digits;
}

/* An entry is a number, or a prefix of exactly one card's UUID. -1 if it names no card. */
static int find_card(const char *entry, int card_count) {
    if (strncmp(entry, "GPU-", 4) != 0 && strncmp(entry, "MIG-", 4) != 0) {
        char *end = NULL;
        long number = strtol(entry, &end, 10);
        return end > entry && number >= 0 && number < card_count ? (int)number : -1;
    }
    int found = -1, matches = 0;
    for (int card = 0; card < card_count; card++)
        if (uuid_starts_with(card, entry + 4, strcspn(entry + 4, ","))) {
            found = card;
            matches++;
        }
    return matches == 1 ? found : -1;
}

Status cards_choose(const char *list, int card_count, int cards[MAX_DEVICES], int *count) {
    for (*count = 0; !list && *count < card_count; ++*count)
        cards[*count] = *count;
    uint32_t chosen = 0;
    /* The first entry that names no card ends the list. */
    for (int card = 0; list && (card = find_card(list, card_count)) >= 0;) {
        if (chosen >> card & 1)
            return STATUS_INVALID_DEVICE;
        chosen |= 1U << card;
        cards[(*count)++] = card;
        list = strchr(list, ',');
        if (list)
            list++;
    }
    return *count ? STATUS_OK : STATUS_NO_DEVICE;
}
