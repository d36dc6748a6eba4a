/* Numbering the distinct keys of a column, by a hash table with linear probing. */
#include "kernel.h"
#include <stdlib.h>

enum { FIRST_BITS = 8, AHEAD = 16 };
typedef struct { int64_t key, count; } Slot; /* the count of distinct keys once this one came; 0 if empty */

/* Fibonacci hashing, twice over: once leaves some evenly spaced keys in a heap. */
INLINE size_t home_of(int64_t key, int bits) {
    const uint64_t golden = 0x9E3779B97F4A7C15u, mixed = (uint64_t)key * golden;
    return (size_t)((mixed ^ mixed >> 32) * golden >> (64 - bits));
}

/* The slot that holds the key, or else the empty one where it belongs. */
INLINE Slot *slot_of(Slot *slots, int bits, int64_t key) {
    size_t at = home_of(key, bits);
    while (slots[at].key != key && slots[at].count) at = (at + 1) & (((size_t)1 << bits) - 1);
    return slots + at;
}

/* The same keys in a table of twice the size; NULL if there is no memory. The old one is freed. */
static Slot *doubled(Slot *slots, int bits) {
    Slot *larger = calloc((size_t)2 << bits, sizeof(Slot));
    for (size_t at = 0; larger && at < (size_t)1 << bits; at++)
        if (slots[at].count) *slot_of(larger, bits + 1, slots[at].key) = slots[at];
    free(slots);
    return larger;
}

/* Returns the count of distinct keys, or -1 if there is no memory. */
static int64_t number_keys(int64_t *codes, int64_t *firsts, const int64_t *keys, Py_ssize_t rows) {
    int bits = FIRST_BITS;
    int64_t count = 0;
    Slot *slots = calloc((size_t)1 << bits, sizeof(Slot));
    for (Py_ssize_t row = 0; slots && row < rows; row++) {
        if (row + AHEAD < rows) PREFETCH(slots + home_of(keys[row + AHEAD], bits));
        Slot *slot = slot_of(slots, bits, keys[row]);
        if (slot->count) {
            codes[row] = slot->count - 1;
            continue;
        }
        *slot = (Slot){keys[row], count + 1};
        firsts[count] = row;
        codes[row] = count++;
        /* A second probe is a branch that the processor fails to foresee, so a table is sparse while it is small. */
        if (count * (bits < 16 ? 32 : 4) > (int64_t)1 << bits) slots = doubled(slots, bits++);
    }
    if (!slots) return -1;
    free(slots);
    return count;
}

PyObject *call_number_keys(PyObject *module, PyObject *arguments) {
    PyObject *given[3];
    if (!PyArg_ParseTuple(arguments, "OOO", given, given + 1, given + 2)) return NULL;
    Loans loans = {0};
    Py_ssize_t rows = -1;
    int64_t *codes = borrow(&loans, given[0], "lq", 1, &rows, WRITTEN);
    int64_t *firsts = borrow(&loans, given[1], "lq", 1, &rows, WRITTEN);
    const int64_t *keys = borrow(&loans, given[2], "lq", 1, &rows, NEEDED);
    int64_t count = 0;
    if (!loans.failed) {
        Py_BEGIN_ALLOW_THREADS
        count = number_keys(codes, firsts, keys, rows);
        Py_END_ALLOW_THREADS
    }
    if (count < 0) {
        PyErr_NoMemory();
        loans.failed = 1;
    }
    return repay(&loans, (double)count);
}
