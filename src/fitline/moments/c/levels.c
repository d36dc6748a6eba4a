/* Totals of the rows at each x of each line, in order: a radix sort from the top, that joins equal keys. */
#include "kernel.h"

enum { MOST_BITS = 10, FEW = 24, HASH_BITS = 17 };
static const uint64_t FIBONACCI = 0x9E3779B97F4A7C15;
enum { BY_LINE, BY_X, KEYS };

typedef struct { uint64_t key[KEYS]; int64_t rows; double w, w_r; } Level;
typedef struct {
    Level *room, *spare;
    int64_t *lines, *rows;
    double *x, *w, *w_r;
    Py_ssize_t count, joined, next[1 << MOST_BITS];
} Job;

/* An integer that sorts as the float does. */
INLINE uint64_t key_of(double x) {
    uint64_t bits;
    x += 0.0; /* so that -0 is 0 */
    memcpy(&bits, &x, sizeof x);
    return bits >> 63 ? ~bits : bits | 1ULL << 63;
}

INLINE double float_of(uint64_t key) {
    const uint64_t bits = key >> 63 ? key ^ 1ULL << 63 : ~key;
    double x;
    memcpy(&x, &bits, sizeof x);
    return x;
}

INLINE int comes_before(const Level *a, const Level *b) {
    return a->key[BY_LINE] != b->key[BY_LINE] ? a->key[BY_LINE] < b->key[BY_LINE] : a->key[BY_X] < b->key[BY_X];
}

/* Add a level to another, if it has the same keys. */
INLINE int joins(Level *level, Level new) {
    if (level->key[BY_X] != new.key[BY_X] || level->key[BY_LINE] != new.key[BY_LINE]) return 0;
    level->rows += new.rows, level->w += new.w, level->w_r += new.w_r;
    return 1;
}

/* Append these levels in order to the start of the room, which never reaches those that still wait. */
static void sort(Job *job, Level *levels, Level *spare, Py_ssize_t n, int by) {
    if (n <= FEW || by == KEYS) {
        for (Py_ssize_t i = 1, at; by < KEYS && i < n; i++) {
            const Level own = levels[i];
            for (at = i; at && comes_before(&own, levels + at - 1); at--) levels[at] = levels[at - 1];
            levels[at] = own;
        }
        for (Py_ssize_t i = 0; i < n; i++)
            if (!job->joined || !joins(job->room + job->joined - 1, levels[i])) job->room[job->joined++] = levels[i];
        return;
    }
    uint64_t least = UINT64_MAX, most = 0;
    for (Py_ssize_t i = 0; i < n; i++) least = LEAST(levels[i].key[by], least), most = MOST(levels[i].key[by], most);
    if (least == most) {
        sort(job, levels, spare, n, by + 1);
        return;
    }
    int shift = 0;
    while ((most - least) >> shift >= (uint64_t)LEAST(n, 1 << MOST_BITS)) shift++;
#define BUCKET(level) (((level).key[by] - least) >> shift)
    const int buckets = (int)((most - least) >> shift) + 1;
    memset(job->next, 0, buckets * sizeof *job->next);
    for (Py_ssize_t i = 0; i < n; i++) job->next[BUCKET(levels[i])]++;
    for (Py_ssize_t bucket = 0, start = 0; bucket < buckets; bucket++) {
        const Py_ssize_t size = job->next[bucket];
        job->next[bucket] = start, start += size;
    }
    for (Py_ssize_t i = 0; i < n; i++) spare[job->next[BUCKET(levels[i])]++] = levels[i];
    for (Py_ssize_t start = 0, end; start < n; start = end) {
        for (end = start + 1; end < n && BUCKET(spare[end]) == BUCKET(spare[start]);) end++;
        sort(job, spare + start, levels + start, end - start, by);
    }
}

/* Join neighbours where they lie, for as long as they are in order. Returns how many were. */
static Py_ssize_t join_in_order(Job *job) {
    int64_t *lines = job->lines, *rows = job->rows;
    double *x = job->x, *w = job->w, *w_r = job->w_r;
    Py_ssize_t last = 0, i = 1;
    for (; i < job->count; i++) {
        if (lines[i] == lines[last] && x[i] == x[last]) rows[last] += rows[i], w[last] += w[i], w_r[last] += w_r[i];
        else if (lines[i] == lines[last] ? x[i] < x[last] : lines[i] < lines[last]) break;
        else last++, lines[last] = lines[i], x[last] = x[i], rows[last] = rows[i], w[last] = w[i], w_r[last] = w_r[i];
    }
    job->joined = last + 1;
    return i;
}

INLINE Level level_at(const Job *job, Py_ssize_t i) {
    return (Level){{job->lines[i], key_of(job->x[i])}, job->rows[i], job->w[i], job->w_r[i]};
}

/* Put the levels from `first` on in the room, after the n there, and return how many it then has.
 * A hash table of the latest joins most of those that repeat often, which spares sorting them. */
static Py_ssize_t collect(Job *job, Py_ssize_t first, Py_ssize_t n) {
    struct { uint64_t hash; Py_ssize_t at; } *latest = (void *)job->spare; /* which the sort needs only later */
    int bits = 1;
    while (bits < HASH_BITS && 1 << bits <= job->count) bits++;
    memset(latest, 0, sizeof *latest << bits);
    for (Py_ssize_t i = first; i < job->count; i++) {
        const Level own = level_at(job, i);
        const uint64_t mixed = (own.key[BY_X] ^ own.key[BY_X] >> 32) * FIBONACCI + own.key[BY_LINE];
        const uint64_t hash = (mixed ^ mixed >> 32) * FIBONACCI, slot = hash >> (64 - bits);
        if (latest[slot].hash == hash && joins(job->room + latest[slot].at, own)) continue;
        latest[slot].hash = hash, latest[slot].at = n;
        job->room[n++] = own;
    }
    return n;
}

static void join_levels_fastest(Job *job) {
    if (!job->count) return;
    const Py_ssize_t in_order = join_in_order(job);
    if (in_order == job->count) return;
    for (Py_ssize_t i = 0; i < job->joined; i++) job->room[i] = level_at(job, i);
    const Py_ssize_t n = collect(job, in_order, job->joined);
    job->joined = 0;
    sort(job, job->room, job->spare, n, BY_LINE);
    for (Py_ssize_t i = 0; i < job->joined; i++) {
        const Level own = job->room[i];
        job->lines[i] = own.key[BY_LINE], job->x[i] = float_of(own.key[BY_X]);
        job->rows[i] = own.rows, job->w[i] = own.w, job->w_r[i] = own.w_r;
    }
}

PyObject *call_join_levels(PyObject *module, PyObject *arguments) {
    PyObject *room, *lines, *x, *rows, *w, *w_r;
    if (!PyArg_ParseTuple(arguments, "OOOOOO", &room, &lines, &x, &rows, &w, &w_r)) return NULL;
    Loans loans = {0};
    Job job = {.count = -1};
    job.room = borrow(&loans, room, "d", 2 * FIELDS_OF(Level), &job.count, WRITTEN);
    job.spare = job.room ? job.room + job.count : NULL;
    job.lines = borrow(&loans, lines, "lq", 1, &job.count, WRITTEN);
    job.x = borrow(&loans, x, "d", 1, &job.count, WRITTEN);
    job.rows = borrow(&loans, rows, "lq", 1, &job.count, WRITTEN);
    job.w = borrow(&loans, w, "d", 1, &job.count, WRITTEN);
    job.w_r = borrow(&loans, w_r, "d", 1, &job.count, WRITTEN);
    RUN(loans, join_levels, job)
    return repay(&loans, (double)job.joined);
}
