/* The careful loop: each row is added to its group's totals, shifted exactly by the group's first row. */
#include "kernel.h"

enum { BATCH = 128, TURNS = 4 }; /* the terms of a batch of rows all stay in the nearest cache */
enum { CACHED_GROUPS = 2048 }; /* the totals of more must be fetched ahead */

typedef struct {
    Totals *table;
    const double *x, *y, *w, *x_low, *y_low;
    const int64_t *group;
    Py_ssize_t groups, count, awkward;
} Job;
typedef struct { double high[BATCH], low[BATCH]; } Pairs;

/* (value + value_low) - (shift + shift_low), where `shifted` comes holding the shifts. */
INLINE void subtract(Pairs *restrict shifted, const double *value, const double *value_low, int count) {
    for (int i = 0; i < count; i++) {
        double lost, high = two_sum(value[i], -shifted->high[i], &lost);
        lost += (value_low ? value_low[i] : 0.0) - shifted->low[i];
        shifted->high[i] = two_sum(high, lost, &shifted->low[i]);
    }
}

/* A row's terms are one product of two vectors, (1, x, y, x, x, y, 1) and (w, w, w, wx, wy, wy, 1).
 * Multiplying by 0 or 1 is exact, and builds those more quickly than moving values into lanes. */
INLINE void add_row(Totals *restrict totals, const Pairs *dx, const Pairs *dy, const Pairs *wx, const Pairs *wy,
                    double w, int i, const int weighted) {
    static const double ALIGNED a_1[] = {1, 0, 0, 0, 0, 0, 1, 0}, a_x[] = {0, 1, 0, 1, 1, 0, 0, 0},
                                a_y[] = {0, 0, 1, 0, 0, 1, 0, 0}, b_1[] = {0, 0, 0, 0, 0, 0, 1, 0},
                                b_w[] = {1, 1, 1, 0, 0, 0, 0, 0}, b_x[] = {0, 0, 0, 1, 0, 0, 0, 0},
                                b_y[] = {0, 0, 0, 0, 1, 1, 0, 0};
    EACH_LANE {
        double a = fma(a_x[k], dx->high[i], fma(a_y[k], dy->high[i], a_1[k]));
        double b = fma(b_x[k], wx->high[i], fma(b_y[k], wy->high[i], fma(b_w[k], weighted ? w : 1.0, b_1[k])));
        double a_low = fma(a_x[k], dx->low[i], a_y[k] * dy->low[i]), b_low = fma(b_x[k], wx->low[i], b_y[k] * wy->low[i]);
        double term = a * b;
        add_pair(&totals->high[k], &totals->low[k], term, fma(a, b_low, fma(a_low, b, fma(a, b, -term))));
    }
}

INLINE void weigh(Pairs *restrict product, const double *w, const Pairs *values, int count) {
    for (int i = 0; i < count; i++) {
        product->high[i] = w[i] * values->high[i];
        product->low[i] = fma(w[i], values->low[i], fma(w[i], values->high[i], -product->high[i]));
    }
}

INLINE void add_batch(Job *job, Py_ssize_t start, const int n, const int weighted) {
    const double *x = job->x + start, *y = job->y + start, *w = weighted ? job->w + start : NULL;
    const double *x_low = job->x_low ? job->x_low + start : NULL, *y_low = job->y_low ? job->y_low + start : NULL;
    const int64_t *group = job->group ? job->group + start : NULL;
    const uint64_t groups = job->groups;
    Totals nowhere = {0}, *table = job->table, *home[BATCH] = {NULL};
    Pairs dx, dy, wx, wy;
    double unusual = 0;
    _Pragma("omp simd reduction(+:unusual)")
    for (int i = 0; i < n; i++)
        unusual += is_ordinary(x[i]) & is_ordinary(y[i]) & (!weighted || is_ordinary(w[i]) & (w[i] > 0)) ? 0.0 : 1.0;
    for (int i = 0; i < n; i++) {
        uint64_t position = group ? group[i] : 0;
        home[i] = position < groups ? table + position : &nowhere;
    }
    if (groups > CACHED_GROUPS)
        for (int i = 0; i < n; i++) PREFETCH(&home[i]->x_shift);
    for (int i = 0; unusual && i < n; i++) {
        double weight = weighted ? w[i] : 1.0;
        if (isnan(x[i]) || isnan(y[i]) || isnan(weight) || weight == 0) home[i]->skipped++;
        else if (is_ordinary(x[i]) && is_ordinary(y[i]) && is_ordinary(weight) && weight > 0) continue;
        else job->awkward += home[i] != &nowhere;
        home[i] = &nowhere;
    }
    for (int i = 0; i < n; i++) {
        Totals *totals = home[i];
        if (groups > CACHED_GROUPS) {
            PREFETCH(totals->high);
            PREFETCH(totals->low);
        }
        if (isnan(totals->x_shift)) {
            totals->x_shift = x[i];
            totals->y_shift = y[i];
            totals->x_shift_low = x_low ? x_low[i] : 0.0;
            totals->y_shift_low = y_low ? y_low[i] : 0.0;
        }
        totals->x_min = LEAST(x[i], totals->x_min);
        totals->x_max = MOST(x[i], totals->x_max);
        dx.high[i] = totals->x_shift;
        dy.high[i] = totals->y_shift;
        dx.low[i] = totals->x_shift_low;
        dy.low[i] = totals->y_shift_low;
    }
    subtract(&dx, x, x_low, n);
    subtract(&dy, y, y_low, n);
    if (weighted) {
        weigh(&wx, w, &dx, n);
        weigh(&wy, w, &dy, n);
    }
    /* Each row of one group would wait for the last, so a batch of them takes turns among spare totals. */
    Totals *only = home[0], spare[TURNS];
    for (int i = 1; only && i < n; i++) only = home[i] == only ? only : NULL;
    if (only) memset(spare, 0, sizeof spare);
    for (int i = 0; only && i < n; i++) home[i] = &spare[i % TURNS];
    for (int i = 0; i < n; i++) {
        if (i % LANES == 0) { /* the next batch comes from memory meanwhile */
            PREFETCH((uintptr_t)(x + i) + 2 * sizeof dx.high);
            PREFETCH((uintptr_t)(y + i) + 2 * sizeof dx.high);
            PREFETCH((uintptr_t)group + i * sizeof *group + 2 * sizeof dx.high);
        }
        add_row(home[i], &dx, &dy, weighted ? &wx : &dx, weighted ? &wy : &dy, weighted ? w[i] : 1.0, i, weighted);
    }
    for (int turn = 0; only && turn < TURNS; turn++)
        EACH_LANE add_pair(&only->high[k], &only->low[k], spare[turn].high[k], spare[turn].low[k]);
}

/* Rows with a value that is not ordinary are left to the caller, who is told how many there are. */
INLINE void sum_groups(Job *job) {
    for (Py_ssize_t start = 0; start < job->count; start += BATCH) {
        const int n = (int)LEAST(job->count - start, BATCH);
        if (job->w) add_batch(job, start, n, 1); /* constant arguments give each case a loop of its own */
        else add_batch(job, start, n, 0);
    }
}
FOR_EACH_CPU(sum_groups, Job)

PyObject *call_sum_groups(PyObject *module, PyObject *arguments) {
    PyObject *table, *x, *y, *w, *x_low, *y_low, *group;
    if (!PyArg_ParseTuple(arguments, "OOOOOOO", &table, &x, &y, &w, &x_low, &y_low, &group)) return NULL;
    Loans loans = {0};
    Job job = {.groups = -1, .count = -1};
    job.table = borrow(&loans, table, "d", FIELDS_OF(Totals), &job.groups, WRITTEN);
    job.x = borrow(&loans, x, "d", 1, &job.count, NEEDED);
    job.y = borrow(&loans, y, "d", 1, &job.count, NEEDED);
    job.w = borrow(&loans, w, "d", 1, &job.count, OPTIONAL);
    job.x_low = borrow(&loans, x_low, "d", 1, &job.count, OPTIONAL);
    job.y_low = borrow(&loans, y_low, "d", 1, &job.count, OPTIONAL);
    job.group = borrow(&loans, group, "lq", 1, &job.count, OPTIONAL);
    RUN(loans, sum_groups, job)
    return repay(&loans, (double)job.awkward);
}
