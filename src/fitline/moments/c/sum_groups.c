/* The careful loop: each row is added to its group's totals, shifted exactly by the group's first row.
 * Rows of one group that lie side by side are summed a vector at a time, and any others one by one.
 */
#include "kernel.h"

enum { BATCH = 128 }; /* the terms of a batch of rows all stay in the nearest cache */
enum { FEWEST_ALIKE = 6, MOST_ALIKE = 256 }; /* so many rows of one group are a batch of their own */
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

/* Whether the loop can take a row. One that it cannot is counted: as skipped, or as left to the caller. */
INLINE int is_summed(double x, double y, double w, Totals *totals, Py_ssize_t *awkward) {
    if (is_ordinary(x) && is_ordinary(y) && is_ordinary(w) && w > 0) return 1;
    if (isnan(x) || isnan(y) || isnan(w) || w == 0) totals->skipped++;
    else ++*awkward;
    return 0;
}

/* A batch of any groups, a row at a time. */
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
    for (int i = 0; unusual && i < n; i++)
        if (home[i] != &nowhere && !is_summed(x[i], y[i], weighted ? w[i] : 1.0, home[i], &job->awkward)) home[i] = &nowhere;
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
    for (int i = 0; i < n; i++) {
        if (i % LANES == 0) { /* the next batch comes from memory meanwhile */
            PREFETCH((uintptr_t)(x + i) + 2 * sizeof dx.high);
            PREFETCH((uintptr_t)(y + i) + 2 * sizeof dx.high);
            PREFETCH((uintptr_t)group + i * sizeof *group + 2 * sizeof dx.high);
        }
        add_row(home[i], &dx, &dy, weighted ? &wx : &dx, weighted ? &wy : &dy, weighted ? w[i] : 1.0, i, weighted);
    }
}

/* (high, low) += (term, term_low). Over one batch, low stays small enough without being carried into high. */
INLINE void add_term(double *high, double *low, double term, double term_low) {
    double lost;
    *high = two_sum(*high, term, &lost);
    *low += lost + term_low;
}

INLINE void add_product(double *high, double *low, double a, double a_low, double b, double b_low) {
    add_term(high, low, a * b, fma(a, b_low, fma(a_low, b, fma(a, b, -(a * b)))));
}

/* The sums of some rows of one group, in lanes. */
typedef struct { double high[SUMS][ACROSS], low[SUMS][ACROSS], x_min[ACROSS], x_max[ACROSS]; } Lanes;
enum { OF_X, OF_Y, OF_W, OF_X_LOW, OF_Y_LOW, COLUMNS };

/* A vector of rows, of which the first `used` count. Plain ones have no weights and no low parts. */
INLINE void add_vector(Lanes *restrict sums, const Totals *totals, const double *const *rows, Py_ssize_t first,
                       const int used, const int plain) {
    EACH_ACROSS {
        const Py_ssize_t i = first + k;
        const double x = rows[OF_X][i];
        double dx_low, dy_low, dx = two_sum(x, -totals->x_shift, &dx_low), dy = two_sum(rows[OF_Y][i], -totals->y_shift, &dy_low);
        if (!plain) {
            dx = two_sum(dx, dx_low + (rows[OF_X_LOW][i] - totals->x_shift_low), &dx_low);
            dy = two_sum(dy, dy_low + (rows[OF_Y_LOW][i] - totals->y_shift_low), &dy_low);
        }
        const double w = (plain ? 1.0 : rows[OF_W][i]) * (used < ACROSS && k >= used ? 0.0 : 1.0);
        const int as_is = plain && used == ACROSS;
        const double wx = w * dx, wx_low = as_is ? dx_low : fma(w, dx_low, fma(w, dx, -wx));
        const double wy = w * dy, wy_low = as_is ? dy_low : fma(w, dy_low, fma(w, dy, -wy));
        if (!plain) add_term(&sums->high[W][k], &sums->low[W][k], w, 0);
        add_term(&sums->high[X][k], &sums->low[X][k], wx, wx_low);
        add_term(&sums->high[Y][k], &sums->low[Y][k], wy, wy_low);
        add_product(&sums->high[XX][k], &sums->low[XX][k], dx, dx_low, wx, wx_low);
        add_product(&sums->high[XY][k], &sums->low[XY][k], dx, dx_low, wy, wy_low);
        add_product(&sums->high[YY][k], &sums->low[YY][k], dy, dy_low, wy, wy_low);
        sums->x_min[k] = LEAST(x, sums->x_min[k]), sums->x_max[k] = MOST(x, sums->x_max[k]);
    }
}

INLINE void add_vectors(Totals *restrict totals, const double *const *rows, int n, const int plain) {
    ALIGNED Lanes sums;
    EACH_ACROSS {
        UNROLLED for (int sum = 0; sum < SUMS; sum++) sums.high[sum][k] = sums.low[sum][k] = 0;
        sums.x_min[k] = totals->x_min, sums.x_max[k] = totals->x_max;
    }
    Py_ssize_t first = 0;
    for (; first + ACROSS <= n; first += ACROSS) add_vector(&sums, totals, rows, first, ACROSS, plain);
    if (first < n) {
        double ends[COLUMNS][ACROSS];
        for (int c = 0; c < (plain ? OF_W : COLUMNS); c++)
            for (int k = 0; k < ACROSS; k++) ends[c][k] = rows[c][LEAST(first + k, n - 1)];
        const double *const last[] = {ends[0], ends[1], ends[2], ends[3], ends[4]};
        add_vector(&sums, totals, last, 0, (int)(n - first), plain);
    }
    ALIGNED double high[ACROSS][LANES], low[ACROSS][LANES]; /* now a lane is a sum */
    UNROLLED for (int part = 0; part < ACROSS; part++) {
        UNROLLED for (int sum = 0; sum < LANES; sum++) {
            high[part][sum] = !part && (sum == ROWS || (plain && sum == W)) ? n : sum < SUMS ? sums.high[sum][part] : 0;
            low[part][sum] = sum < SUMS ? sums.low[sum][part] : 0;
        }
        totals->x_min = LEAST(sums.x_min[part], totals->x_min), totals->x_max = MOST(sums.x_max[part], totals->x_max);
    }
    EACH_LANE {
        double sum = totals->high[k], sum_low = totals->low[k];
        UNROLLED for (int part = 0; part < ACROSS; part++) add_term(&sum, &sum_low, high[part][k], low[part][k]);
        totals->high[k] = two_sum(sum, sum_low, &totals->low[k]);
    }
}

/* A batch that is all of one group. */
INLINE void add_alike(Job *job, Totals *totals, Py_ssize_t start, int n) {
    const double *given[COLUMNS] = {job->x, job->y, job->w, job->x_low, job->y_low}, *rows[COLUMNS];
    double buffers[COLUMNS][MOST_ALIKE];
    const int plain = !job->w && !job->x_low && !job->y_low && !totals->x_shift_low && !totals->y_shift_low;
    const int columns = plain ? OF_W : COLUMNS;
    for (int c = 0; c < COLUMNS; c++) rows[c] = given[c] ? given[c] + start : buffers[c];
    for (int c = OF_W; c < columns; c++)
        for (int i = 0; !given[c] && i < n; i++) buffers[c][i] = c == OF_W;
    const double *x = rows[OF_X], *y = rows[OF_Y], *w = rows[OF_W];
    int64_t unusual = 0;
    for (int i = 0; i < n; i++) unusual |= !(is_ordinary(x[i]) & is_ordinary(y[i]));
    for (int i = 0; job->w && i < n; i++) unusual |= !(is_ordinary(w[i]) & (w[i] > 0));
    if (unusual) {
        int kept = 0;
        for (int i = 0; i < n; i++) {
            if (!is_summed(x[i], y[i], plain ? 1.0 : w[i], totals, &job->awkward)) continue;
            for (int c = 0; c < columns; c++) buffers[c][kept] = rows[c][i];
            kept++;
        }
        for (int c = 0; c < COLUMNS; c++) rows[c] = buffers[c];
        if (!(n = kept)) return;
    }
    if (isnan(totals->x_shift)) {
        totals->x_shift = rows[OF_X][0], totals->x_shift_low = plain ? 0.0 : rows[OF_X_LOW][0];
        totals->y_shift = rows[OF_Y][0], totals->y_shift_low = plain ? 0.0 : rows[OF_Y_LOW][0];
    }
    if (plain) add_vectors(totals, rows, n, 1);
    else add_vectors(totals, rows, n, 0);
}

/* Rows with a value that is not ordinary are left to the caller, who is told how many there are. */
INLINE void sum_groups(Job *job) {
    for (Py_ssize_t start = 0, n; start < job->count; start += n) {
        const int64_t *group = job->group ? job->group + start : NULL;
        const int most = (int)LEAST(job->count - start, MOST_ALIKE);
        const uint64_t own = group ? group[0] : 0;
        n = group ? rows_alike(group, most) : most;
        if (n < FEWEST_ALIKE) {
            while (n < LEAST(most, BATCH) && (n + FEWEST_ALIKE > most || group[n] != group[n + FEWEST_ALIKE - 1])) n++;
            if (job->w) add_batch(job, start, (int)n, 1); /* constant arguments give each case a loop of its own */
            else add_batch(job, start, (int)n, 0);
        } else if (own < (uint64_t)job->groups) {
            for (int at = 0; at < FIELDS_OF(Totals); at += LANES) PREFETCH((double *)(job->table + own + 1) + at);
            add_alike(job, job->table + own, start, (int)n);
        }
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
