/* The slopes of all pairs of rows, counted and selected without listing them.
 *
 * Two rows change places in the order of y - b x just as b passes their slope. So a merge sort from one b to another
 * counts the slopes in between, and can sample or list them. A sample says where to cut next.
 */
#include "kernel.h"
#include <float.h>
#include <stdlib.h>

enum { MOST_RANKS = 8, SHORT_RUN = 24, DEEPEST = 100 };
typedef struct { double key, x, y; } Row;
typedef struct { double slope; int closed; } Cut; /* closed: a slope equal to it has been passed */
typedef struct {
    const int64_t *edges; /* of the line's cells; only rows of one cell make a pair */
    int64_t cells, count;
    Row *spare;
    Cut cut;
    int64_t passed, next_pick; /* pairs so far, and the next that the sample takes */
    double *sample, gap;
    int64_t sampled, room;
    uint64_t random;
    const int64_t *rank, *last_rank; /* those still to find, rising */
    double *found;
} Sweep;

/* A whole number from 0 up to, but not including, `end`. */
INLINE int64_t draw(Sweep *s, double end) {
    s->random = s->random * 6364136223846793005u + 1442695040888963407u;
    return (int64_t)((double)(int64_t)(s->random >> 16) * 0x1p-48 * end);
}

WITH_FMA static int wins_tie(const Row *a, const Row *b, Cut cut) {
    if (a->x == b->x) return a->y < b->y;
    double dx_low, dy_low;
    const double dx = two_sum(a->x, -b->x, &dx_low), dy = two_sum(a->y, -b->y, &dy_low);
    const double above = fma(-cut.slope, dx, dy) + (dy_low - cut.slope * dx_low);
    return above != 0 ? above < 0 : (dx > 0) == cut.closed;
}

/* A key is rounded only once, so keys that differ are in the true order. */
INLINE int precedes(const Row *a, const Row *b, Cut cut) { return a->key == b->key ? wins_tie(a, b, cut) : a->key < b->key; }

/* Samples the pairs of `row` with the `count` that it has just overtaken, which are the last of those passed. */
static void pick(Sweep *s, const Row *row, const Row *overtaken, int64_t count, int64_t passed) {
    while (s->next_pick < passed) {
        const Row *other = overtaken + (s->next_pick - (passed - count));
        s->sample[s->sampled++] = (row->y - other->y) / (row->x - other->x) + 0.0;
        s->next_pick += s->gap > 1 ? 1 + draw(s, s->gap) : 1;
        if (s->sampled == s->room) s->next_pick = INT64_MAX;
    }
}

static void sort(Sweep *s, Row *rows, int64_t count) {
    const Cut cut = s->cut;
    if (count <= SHORT_RUN) {
        for (int64_t i = 1, at; i < count; i++) {
            const Row row = rows[i];
            for (at = i; at && precedes(&row, rows + at - 1, cut); at--) rows[at] = rows[at - 1];
            rows[at] = row;
            if ((s->passed += i - at) > s->next_pick) pick(s, &row, rows + at + 1, i - at, s->passed);
        }
        return;
    }
    Row *right = rows + count / 2, *const end = rows + count, *out = right;
    sort(s, rows, count / 2);
    sort(s, right, end - right);
    while (out > rows && precedes(right, out - 1, cut)) out--; /* the rows before stay where they are */
    const Row *left = memcpy(s->spare, out, (right - out) * sizeof(Row)), *const left_end = left + (right - out);
    int64_t passed = s->passed;
    while (left < left_end && right < end) {
        const int64_t overtakes = precedes(right, left, cut);
        passed += (left_end - left) & -overtakes;
        if (passed > s->next_pick) pick(s, right, left, left_end - left, passed);
        const Row *const either[2] = {left, right}; /* a branch here would be mispredicted half the time */
        *out++ = *either[overtakes];
        right += overtakes, left += 1 - overtakes;
    }
    memcpy(out, left, (left_end - left) * sizeof(Row));
    s->passed = passed;
}

/* Puts the rows in order at a later cut. Samples one in `step` of the slopes passed, or none if that is 0. */
WITH_FMA static void advance(Sweep *s, Row *rows, Cut cut, double step) {
    for (int64_t i = 0; i < s->count; i++)
        rows[i].key = isinf(cut.slope) ? (cut.slope < 0 ? rows[i].x : -rows[i].x) : fma(-cut.slope, rows[i].x, rows[i].y);
    s->cut = cut, s->sampled = 0, s->gap = 2 * step - 1, s->next_pick = step ? s->passed : INT64_MAX;
    for (int64_t c = 0; c < s->cells; c++) sort(s, rows + (s->edges[c] - s->edges[0]), s->edges[c + 1] - s->edges[c]);
}

/* Moves the values below the pivot (or up to it) to the front, and counts them. */
INLINE int64_t partition(double *values, int64_t count, double pivot, int up_to) {
    int64_t front = 0;
    for (int64_t i = 0; i < count; i++) {
        const double value = values[i];
        values[i] = values[front], values[front] = value;
        front += up_to ? !(value > pivot) : value < pivot;
    }
    return front;
}

/* The sample's value of this rank. Ranks must be asked in rising order: `*done` values are already set aside. */
static double ranked(Sweep *s, int64_t rank, int64_t *done) {
    double *values = s->sample;
    for (int64_t end = s->sampled; rank >= *done;) {
        const double pivot = values[*done + draw(s, (double)(end - *done))];
        const int64_t below = partition(values + *done, end - *done, pivot, 0);
        if (rank < *done + below) end = *done + below;
        else *done += below ? below : partition(values + *done, end - *done, pivot, 1);
    }
    return values[rank];
}

INLINE int is_before(Cut a, Cut b) { return a.slope < b.slope || (a.slope == b.slope && a.closed < b.closed); }
INLINE int wants_below(const Sweep *s, int64_t passed) { return s->rank < s->last_rank && *s->rank < passed; }
INLINE double step_for(const Sweep *s, double slopes) { return slopes < s->room ? slopes > 0 : slopes / (2 * s->count + 64); }

/* Takes the rows from `low` to `high`, and finds each wanted rank on the way. Returns 0 if memory ran out.
 * About `expected` slopes lie between, of the `outer` that they were cut from; 0 means that none should be wanted. */
static int settle(Sweep *s, Row *rows, Cut low, Cut high, double expected, double outer, int depth) {
    const size_t size = s->count * sizeof(Row);
    const int64_t before = s->passed;
    Row *at_low = malloc(size);
    if (!at_low) return 0;
    memcpy(at_low, rows, size);
    advance(s, rows, high, step_for(s, expected));
    const int64_t after = s->passed, inside = after - before;
    if (wants_below(s, after) && s->sampled < inside && (s->sampled == s->room || s->sampled < s->count / 8 + 16)) {
        s->passed = before;
        advance(s, memcpy(rows, at_low, size), high, step_for(s, (double)inside));
    }

    const double share = (double)s->sampled / inside, last = (double)s->sampled - 1;
    const int alike = isfinite(high.slope) && high.slope - low.slope <= 5 * DBL_EPSILON * fabs(high.slope);
    int64_t done = 0;
    if (s->sampled == inside || alike || depth == DEEPEST)
        for (; wants_below(s, after); s->rank++) *s->found++ = ranked(s, (int64_t)LEAST((*s->rank - before) * share, last), &done);

    /* Cut on both sides of where the sample puts each rank. If ties defeated that last time, cut out one value. */
    const double margin = inside > outer / 2 ? 0 : 1.05 * sqrt(last);
    struct { Cut cut; double expected; } pieces[2 * MOST_RANKS + 1];
    int count = 0, ok = 1;
    for (const int64_t *rank = s->rank; rank < s->last_rank && *rank < after; rank++) {
        const double from = (*rank - before) * share - margin;
        while (rank + 1 < s->last_rank && rank[1] < after && (rank[1] - *rank) * share < 2 * margin) rank++;
        const double to = (*rank - before) * share + margin;
        const double a = from < 0 ? low.slope : ranked(s, (int64_t)LEAST(from, last), &done);
        const double b = to >= last + 1 ? high.slope : ranked(s, (int64_t)to, &done);
        pieces[count].cut = (Cut){a - 2 * DBL_EPSILON * fabs(a), 0}, pieces[count++].expected = 0; /* past its rounding */
        pieces[count].cut = (Cut){b + 2 * DBL_EPSILON * fabs(b), 1}, pieces[count++].expected = (to - from + 1) / share;
    }
    pieces[count].cut = high, pieces[count++].expected = 0;
    s->passed = before;
    for (int p = 0; ok && p < count && wants_below(s, after); p++) {
        const Cut cut = is_before(high, pieces[p].cut) ? high : pieces[p].cut;
        if (!is_before(low, cut)) continue;
        ok = settle(s, at_low, low, cut, pieces[p].expected, (double)inside, depth + 1);
        low = cut;
    }
    s->passed = after;
    free(at_low);
    return ok;
}

typedef struct { const double *x, *y; const int64_t *edges, *firsts; Py_ssize_t count, edge_count, first_count; } Table;
static const Cut FIRST = {-INFINITY, 0}, LAST = {INFINITY, 1};

static Table borrow_table(Loans *loans, PyObject **given) {
    Table t = {.count = -1, .edge_count = -1, .first_count = -1};
    t.x = borrow(loans, given[0], "d", 1, &t.count, NEEDED);
    t.y = borrow(loans, given[1], "d", 1, &t.count, NEEDED);
    t.edges = borrow(loans, given[2], "lq", 1, &t.edge_count, NEEDED);
    t.firsts = borrow(loans, given[3], "lq", 1, &t.first_count, NEEDED);
    return t;
}

/* A line's rows before any slope is passed, followed by room to sort them; NULL if memory ran out. */
static Row *begin(Sweep *s, const Table *t, Py_ssize_t line) {
    *s = (Sweep){.edges = t->edges + t->firsts[line], .cells = t->firsts[line + 1] - t->firsts[line]};
    s->count = s->edges[s->cells] - s->edges[0];
    Row *rows = malloc((s->count + s->count / 2 + 1) * sizeof(Row));
    if (!rows) return NULL;
    for (int64_t i = 0; i < s->count; i++) rows[i] = (Row){0, t->x[s->edges[0] + i], t->y[s->edges[0] + i]};
    s->spare = rows + s->count;
    advance(s, rows, FIRST, 0);
    s->passed = 0;
    return rows;
}

static PyObject *finish(Loans *loans, int ok) {
    if (!ok && !loans->failed) loans->failed = !PyErr_NoMemory();
    return repay(loans, 0);
}

PyObject *call_count_slopes(PyObject *module, PyObject *arguments) {
    PyObject *out, *given[4];
    Cut cut;
    if (!PyArg_ParseTuple(arguments, "OOOOOdp", &out, given, given + 1, given + 2, given + 3, &cut.slope, &cut.closed)) return NULL;
    Loans loans = {0};
    const Table table = borrow_table(&loans, given);
    Py_ssize_t lines = table.first_count - 1;
    int64_t *counts = borrow(&loans, out, "lq", 1, &lines, WRITTEN);
    int ok = !loans.failed;
    Py_BEGIN_ALLOW_THREADS
    for (Py_ssize_t line = 0; ok && line < lines; line++) {
        Sweep s;
        Row *rows = begin(&s, &table, line);
        if ((ok = rows != NULL)) advance(&s, rows, cut, 0);
        counts[line] = s.passed;
        free(rows);
    }
    Py_END_ALLOW_THREADS
    return finish(&loans, ok);
}

PyObject *call_select_slopes(PyObject *module, PyObject *arguments) {
    PyObject *out, *wanted, *given[4];
    int each;
    if (!PyArg_ParseTuple(arguments, "OOiOOOO", &out, &wanted, &each, given, given + 1, given + 2, given + 3)) return NULL;
    if (each < 1 || each > MOST_RANKS) return PyErr_Format(PyExc_ValueError, "expected 1 to %d ranks", MOST_RANKS);
    Loans loans = {0};
    const Table table = borrow_table(&loans, given);
    Py_ssize_t lines = table.first_count - 1;
    double *found = borrow(&loans, out, "d", each, &lines, WRITTEN);
    const int64_t *ranks = borrow(&loans, wanted, "lq", each, &lines, NEEDED);
    int ok = !loans.failed;
    Py_BEGIN_ALLOW_THREADS
    for (Py_ssize_t line = 0; ok && line < lines; line++) {
        Sweep s;
        Row *rows = begin(&s, &table, line);
        s.rank = ranks + line * each, s.last_rank = s.rank + each, s.found = found + line * each;
        s.sample = malloc((s.room = 8 * s.count + 512) * sizeof(double));
        double pairs = 0;
        for (int64_t c = 0; c < s.cells; c++) pairs += pow((double)(s.edges[c + 1] - s.edges[c]), 2) / 2;
        ok = rows && s.sample && settle(&s, rows, FIRST, LAST, pairs, INFINITY, 0);
        free(rows), free(s.sample);
    }
    Py_END_ALLOW_THREADS
    return finish(&loans, ok);
}
