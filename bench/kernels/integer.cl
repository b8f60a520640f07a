// integer.cu in OpenCL.

kernel void murmur_hash(global const uint *keys, global uint *hashes, int n, int words) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    uint hash = HASH_SEED;
    for (int word = 0; word < words; word++) {
        hash ^= rotate(keys[i * words + word] * 0xcc9e2d51, 15u) * 0x1b873593;
        hash = rotate(hash, 13u) * 5 + 0xe6546b64;
    }
    hash ^= 4 * words;
    hash = (hash ^ hash >> 16) * 0x85ebca6b;
    hash = (hash ^ hash >> 13) * 0xc2b2ae35;
    hashes[i] = hash ^ hash >> 16;
}

kernel void collatz(global const int *numbers, global int *counts, int n) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    ulong value = numbers[i];
    int count = 0;
    while (value != 1) {
        if (value % 2)
            value = 3 * value + 1;
        else
            value /= 2;
        count++;
    }
    counts[i] = count;
}
