/* Totals of the rows at each x of each line, in order: a radix sort from the top, that joins equal keys. */
#include "kernel.h"

enum { MOST_BITS = 10, FEW = 24 };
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

/* Add a level after the first `count`, or to the last of those if it has the same keys. */
INLINE void append(Level *levels, Py_ssize_t *count, Level new) {
    Level *last = levels + MOST(*count, 1) - 1;
    if (*count && last->key[BY_X] == new.key[BY_X] && last->key[BY_LINE] == new.key[BY_LINE])
        last->rows += new.rows, last->w += new.w, last->w_r += new.w_r;
    else levels[(*count)++] = new;
}

/* Append these levels in order to the start of the room, which never reaches those that still wait. */
static void sort(Job *job, Level *levels, Level *spare, Py_ssize_t n, int by) {
    if (n <= FEW || by == KEYS) {
        for (Py_ssize_t i = 1, at; by < KEYS && i < n; i++) {
            const Level own = levels[i];
            for (at = i; at && comes_before(&own, levels + at - 1); at--) levels[at] = levels[at - 1];
            levels[at] = own;
        }
        for (Py_ssize_t i = 0; i < n; i++) append(job->room, &job->joined, levels[i]);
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

static void join_levels_fastest(Job *job) {
    Py_ssize_t n = 0;
    int in_order = 1;
    for (Py_ssize_t i = 0; i < job->count; i++) {
        const Level own = {{job->lines[i], key_of(job->x[i])}, job->rows[i], job->w[i], job->w_r[i]};
        if (in_order && n) in_order = !comes_before(&own, job->room + n - 1);
        append(job->room, &n, own);
    }
    if (in_order) job->joined = n;
    else sort(job, job->room, job->spare, n, BY_LINE);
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
