/* Whole rows of the table of moments: adding them, and finding each one's best line. All in pairs of doubles. */
#include "kernel.h"

typedef struct { double high, low; } Pair;

INLINE Pair pair(double high, double low) {
    Pair sum;
    sum.high = two_sum(high, low, &sum.low);
    return sum;
}

INLINE Pair plus(Pair a, Pair b) {
    Pair highs = pair(a.high, b.high), lows = pair(a.low, b.low), sum = pair(highs.high, highs.low + lows.high);
    return pair(sum.high, sum.low + lows.low);
}

INLINE Pair minus(Pair a, Pair b) { return plus(a, (Pair){-b.high, -b.low}); }

INLINE Pair times(Pair a, Pair b) {
    double high = a.high * b.high;
    return pair(high, fma(a.high, b.low, fma(a.low, b.high, fma(a.high, b.high, -high))));
}

INLINE Pair over(Pair a, Pair b) {
    double high = a.high / b.high;
    return pair(high, (fma(-high, b.high, a.high) + fma(-high, b.low, a.low)) / b.high);
}

INLINE Pair sum_of(const Totals *totals, int sum) { return (Pair){totals->high[sum], totals->low[sum]}; }
INLINE Pair x_shift(const Totals *totals) { return (Pair){totals->x_shift, totals->x_shift_low}; }
INLINE Pair y_shift(const Totals *totals) { return (Pair){totals->y_shift, totals->y_shift_low}; }

/* The same rows, measured from other shifts. */
INLINE void move(Totals *t, Pair to_x, Pair to_y) {
    Pair a = minus(x_shift(t), to_x), b = minus(y_shift(t), to_y), x = sum_of(t, X), y = sum_of(t, Y), moved[SUMS];
    moved[X] = plus(x, times(a, sum_of(t, W)));
    moved[Y] = plus(y, times(b, sum_of(t, W)));
    moved[XX] = plus(sum_of(t, XX), times(a, plus(x, moved[X])));
    moved[XY] = plus(sum_of(t, XY), plus(times(a, moved[Y]), times(b, x)));
    moved[YY] = plus(sum_of(t, YY), times(b, plus(y, moved[Y])));
    for (int sum = X; sum < SUMS; sum++) t->high[sum] = moved[sum].high, t->low[sum] = moved[sum].low;
    t->x_shift = to_x.high, t->x_shift_low = to_x.low, t->y_shift = to_y.high, t->y_shift_low = to_y.low;
}

/* ---- Adding ---- */

typedef struct { Totals *table; const Totals *more; const int64_t *homes; Py_ssize_t lines, count; } Merging;

/* The heavier part's shifts are kept, and then moved to the means if they lie far from those. */
INLINE void merge(Merging *job) {
    for (Py_ssize_t i = 0; i < job->count; i++) {
        if ((uint64_t)job->homes[i] >= (uint64_t)job->lines) continue;
        Totals *home = job->table + job->homes[i], light = job->more[i];
        if (light.high[W] > home->high[W]) light = *home, *home = job->more[i];
        home->skipped += light.skipped;
        home->x_min = LEAST(light.x_min, home->x_min);
        home->x_max = MOST(light.x_max, home->x_max);
        if (!light.high[ROWS]) continue;
        move(&light, x_shift(home), y_shift(home));
        EACH_LANE add_pair(&home->high[k], &home->low[k], light.high[k], light.low[k]);
        const double *sums = home->high, mean_x = sums[X] / sums[W], mean_y = sums[Y] / sums[W];
        if (mean_x * sums[X] > 0.999 * sums[XX] || mean_y * sums[Y] > 0.999 * sums[YY])
            move(home, plus(x_shift(home), (Pair){mean_x, 0}), plus(y_shift(home), (Pair){mean_y, 0}));
    }
}
FOR_EACH_CPU(merge, Merging)

PyObject *call_merge(PyObject *module, PyObject *arguments) {
    PyObject *table, *more, *homes;
    if (!PyArg_ParseTuple(arguments, "OOO", &table, &more, &homes)) return NULL;
    Loans loans = {0};
    Merging job = {.lines = -1, .count = -1};
    job.table = borrow(&loans, table, "d", FIELDS_OF(Totals), &job.lines, WRITTEN);
    job.more = borrow(&loans, more, "d", FIELDS_OF(Totals), &job.count, NEEDED);
    job.homes = borrow(&loans, homes, "lq", 1, &job.count, NEEDED);
    RUN(loans, merge, job)
    return repay(&loans, 0);
}

/* ---- Solving ---- */

/* The fields of BestLines in best_lines.py. Each is a row of the result, with a column for each line. */
enum { ROOT_WEIGHT, MEAN_X, MEAN_X_LOW, MEAN_Y, MEAN_Y_LOW, SD_X, SD_Y, SLOPE, SLOPE_LOW, INTERCEPT, SCATTER, COST,
       R_SQUARED, FIGURES };
typedef struct { const Totals *table; double *figures; const Pair *point; double x_ticks, y_ticks; Py_ssize_t lines; } Solving;

/* What is left of a difference this much smaller than its terms is their rounding, and the truth is likely 0. */
INLINE Pair unless_noise(Pair value, double scale) { return fabs(value.high) <= 1e-28 * scale ? (Pair){0, 0} : value; }

INLINE void solve(Solving *job) {
    const Pair x_ticks = {job->x_ticks, 0}, y_ticks = {job->y_ticks, 0}, ticks = over(x_ticks, y_ticks);
    for (Py_ssize_t line = 0; line < job->lines; line++) {
        Totals t = job->table[line];
        if (job->point) move(&t, job->point[0], job->point[1]);
        Pair w = sum_of(&t, W), x = over(sum_of(&t, X), w), y = over(sum_of(&t, Y), w);
        if (job->point) x = y = (Pair){0, 0}; /* the point takes the place of the means */
        Pair var_x = minus(over(sum_of(&t, XX), w), times(x, x)), var_y = minus(over(sum_of(&t, YY), w), times(y, y));
        double sd_x = sqrt(MOST(0.0, var_x.high)), sd_y = sqrt(MOST(0.0, var_y.high));
        Pair cov = unless_noise(minus(over(sum_of(&t, XY), w), times(x, y)), sd_x * sd_y);
        Pair mean_x = plus(x_shift(&t), x), mean_y = plus(y_shift(&t), y);

        Pair slope = over(cov, var_x), explained = times(slope, cov);
        Pair intercept = minus(mean_y, times(slope, mean_x));
        intercept = unless_noise(intercept, fabs(mean_y.high) + fabs(slope.high * mean_x.high) + sd_y);
        Pair unexplained = unless_noise(minus(var_y, explained), var_y.high);
        if (unexplained.high < 0 || t.high[ROWS] <= (job->point ? 1 : 2)) unexplained = (Pair){0, 0};

        double found[FIGURES];
        mean_x = over(mean_x, x_ticks), mean_y = over(mean_y, y_ticks), slope = times(slope, ticks);
        found[ROOT_WEIGHT] = sqrt(w.high);
        found[MEAN_X] = mean_x.high, found[MEAN_X_LOW] = mean_x.low;
        found[MEAN_Y] = mean_y.high, found[MEAN_Y_LOW] = mean_y.low;
        found[SD_X] = sd_x / job->x_ticks, found[SD_Y] = sd_y / job->y_ticks;
        found[SLOPE] = slope.high, found[SLOPE_LOW] = slope.low;
        found[INTERCEPT] = over(intercept, y_ticks).high;
        found[SCATTER] = sqrt(unexplained.high) / job->y_ticks;
        found[COST] = unexplained.high / job->y_ticks / job->y_ticks / 2;
        found[R_SQUARED] = LEAST(1.0, over(explained, var_y).high);
        for (int figure = 0; figure < FIGURES; figure++) job->figures[figure * job->lines + line] = found[figure];
    }
}
FOR_EACH_CPU(solve, Solving)

PyObject *call_solve(PyObject *module, PyObject *arguments) {
    PyObject *table, *figures, *point;
    Solving job = {.lines = -1};
    if (!PyArg_ParseTuple(arguments, "OOOdd", &table, &figures, &point, &job.x_ticks, &job.y_ticks)) return NULL;
    Loans loans = {0};
    Py_ssize_t two = 2;
    job.table = borrow(&loans, table, "d", FIELDS_OF(Totals), &job.lines, NEEDED);
    job.figures = borrow(&loans, figures, "d", FIGURES, &job.lines, WRITTEN);
    job.point = borrow(&loans, point, "d", FIELDS_OF(Pair), &two, OPTIONAL);
    RUN(loans, solve, job)
    return repay(&loans, 0);
}
