/* The quick loop: the moments of one line's rows, where those are ordinary. summing.py checks that they were. */
#include "powers.h"

typedef struct { double y_min, y_max, w_min; } Extremes;
typedef struct { Totals *totals; Extremes *seen; Column columns[3]; Py_ssize_t count; Carrier carrier; } Job;

typedef struct {
    ALIGNED double dx[TILE], dy[TILE], w[TILE];
    double bound[SUMS][LANES];
    double high[SUMS][LANES], low[SUMS][LANES];
    double rows[LANES], x_min[LANES], x_max[LANES], y_min[LANES], y_max[LANES], w_min[LANES];
    double tile_x_min, tile_x_max;
} Lanes;

/* A tile of a column as doubles. The last one is padded with missing values. */
INLINE const double *load_tile(Column column, Py_ssize_t start, Py_ssize_t count, double *buffer) {
    const double *doubles = (const double *)column.data;
    const float *floats = (const float *)column.data;
    if (column.width == sizeof(double) && count >= TILE) return doubles + start;
    if (count >= TILE)
        for (int i = 0; i < TILE; i++) buffer[i] = floats[start + i];
    else
        for (int i = 0; i < TILE; i++)
            buffer[i] = i >= count ? NAN : column.width == sizeof(double) ? doubles[start + i] : floats[start + i];
    return buffer;
}

/* Find a tile's extremes and a bound on each of its sums, and return how many rows it leaves out.
 * Blanking those rows in a shifted copy takes time: without it, this gives up with -1 if there are any. */
INLINE int survey_tile(Lanes *restrict lanes, const double *const *tile, const Totals *totals,
                       const uintptr_t *ahead, const int weighted, const int blanking) {
    const double *restrict x = tile[0], *restrict y = tile[1], *restrict w = tile[2];
    const double x_shift = totals->x_shift, y_shift = totals->y_shift;
    double rows[LANES] = {0}, sw[LANES] = {0}, sxx[LANES] = {0}, syy[LANES] = {0};
    double x_min[LANES], x_max[LANES], y_min[LANES], y_max[LANES], w_min[LANES];
    EACH_LANE {
        x_min[k] = y_min[k] = w_min[k] = INFINITY;
        x_max[k] = y_max[k] = -INFINITY;
    }
    for (int i = 0; i < TILE; i += LANES) {
        /* Half of the next x is fetched here and the rest while summing, so that memory never idles. */
        PREFETCH(ahead[0] + i / 2 * sizeof(double));
        EACH_LANE {
            double xi = x[i + k], yi = y[i + k], wi = weighted ? w[i + k] : 1.0;
            int used = (!blanking) | (!isunordered(xi, yi) & (wi > 0)); /* no branch, so that it vectorises */
            double dx = used ? xi - x_shift : 0.0, dy = used ? yi - y_shift : 0.0, x_used = used ? xi : NAN;
            if (blanking) {
                lanes->dx[i + k] = dx;
                lanes->dy[i + k] = dy;
            }
            x_min[k] = LEAST(x_used, x_min[k]);
            x_max[k] = MOST(x_used, x_max[k]);
            y_min[k] = LEAST(yi, y_min[k]);
            y_max[k] = MOST(yi, y_max[k]);
            if (blanking) rows[k] += used ? 1.0 : 0.0;
            if (weighted) {
                w_min[k] = LEAST(wi, w_min[k]);
                wi = used ? wi : 0.0;
                if (blanking) lanes->w[i + k] = wi;
                sw[k] += wi;
            }
            sxx[k] = fma(wi * dx, dx, sxx[k]);
            syy[k] = fma(wi * dy, dy, syy[k]);
        }
    }
    double used = 0;
    lanes->tile_x_min = INFINITY, lanes->tile_x_max = -INFINITY;
    for (int k = 0; k < LANES; k++) {
        lanes->tile_x_min = LEAST(x_min[k], lanes->tile_x_min), lanes->tile_x_max = MOST(x_max[k], lanes->tile_x_max);
        if (!blanking && (isunordered(sxx[k], syy[k]) || w_min[k] <= 0)) return -1;
        used += rows[k] = blanking ? rows[k] : TILE / LANES;
    }
    EACH_LANE { /* By Cauchy-Schwarz no partial sum passes a quarter of its bound. */
        double weight = weighted ? sw[k] : rows[k];
        lanes->bound[W][k] = 4 * weight;
        lanes->bound[X][k] = 4 * sqrt(weight) * sqrt(sxx[k]);
        lanes->bound[Y][k] = 4 * sqrt(weight) * sqrt(syy[k]);
        lanes->bound[XX][k] = 4 * sxx[k];
        lanes->bound[XY][k] = 4 * sqrt(sxx[k]) * sqrt(syy[k]);
        lanes->bound[YY][k] = 4 * syy[k];
        lanes->rows[k] += rows[k];
        lanes->x_min[k] = LEAST(x_min[k], lanes->x_min[k]);
        lanes->x_max[k] = MOST(x_max[k], lanes->x_max[k]);
        lanes->y_min[k] = LEAST(y_min[k], lanes->y_min[k]);
        lanes->y_max[k] = MOST(y_max[k], lanes->y_max[k]);
        lanes->w_min[k] = LEAST(w_min[k], lanes->w_min[k]);
    }
    return TILE - (int)used;
}

/* (high, low) += a * b, where high is far the larger: the step in high is then exact, and one more
 * FMA recovers what it missed. That is four operations, where TwoProduct and TwoSum take ten. */
INLINE void add_small_product(double *high, double *low, double a, double b) {
    double sum = fma(a, b, *high);
    *low += fma(a, b, *high - sum);
    *high = sum;
}

/* Sum a surveyed tile. Each sum starts at its bound, to stay far larger than its terms. */
INLINE void sum_tile(Lanes *lanes, const double *const *tile, double x_shift, double y_shift,
                     const uintptr_t *ahead, const int weighted) {
    double high[SUMS][LANES], low[SUMS][LANES] = {{0}};
    memcpy(high, lanes->bound, sizeof high);
    for (int i = 0; i < TILE; i += LANES) {
        PREFETCH(ahead[0] + (TILE + i) / 2 * sizeof(double));
        for (int column = 1; column < 2 + weighted; column++) PREFETCH(ahead[column] + i * sizeof(double));
        EACH_LANE {
            double dx = tile[0][i + k] - x_shift, dy = tile[1][i + k] - y_shift;
            double w = weighted ? tile[2][i + k] : 1.0, wx = w * dx, wy = w * dy;
            add_small_product(&high[X][k], &low[X][k], w, dx);
            add_small_product(&high[Y][k], &low[Y][k], w, dy);
            add_small_product(&high[XX][k], &low[XX][k], wx, dx);
            add_small_product(&high[XY][k], &low[XY][k], wx, dy);
            add_small_product(&high[YY][k], &low[YY][k], wy, dy);
            if (weighted) {
                double wx_low = fma(w, dx, -wx), wy_low = fma(w, dy, -wy);
                add_small_product(&high[W][k], &low[W][k], w, 1.0);
                low[XX][k] = fma(wx_low, dx, low[XX][k]);
                low[XY][k] = fma(wx_low, dy, low[XY][k]);
                low[YY][k] = fma(wy_low, dy, low[YY][k]);
            }
        }
    }
    for (int sum = 0; sum < SUMS; sum++)
        EACH_LANE add_pair(&lanes->high[sum][k], &lanes->low[sum][k], high[sum][k] - lanes->bound[sum][k], low[sum][k]);
}

/* Returns how many rows were left out. Where the last tile had holes, this one is likely to. */
INLINE int add_tile(Lanes *lanes, const double *const *tile, const Totals *totals, const uintptr_t *ahead,
                    int holes, const int weighted) {
    if (!holes && survey_tile(lanes, tile, totals, ahead, weighted, 0) == 0) {
        sum_tile(lanes, tile, totals->x_shift, totals->y_shift, ahead, weighted);
        return 0;
    }
    holes = survey_tile(lanes, tile, totals, ahead, weighted, 1);
    sum_tile(lanes, (const double *[]){lanes->dx, lanes->dy, lanes->w}, 0.0, 0.0, ahead, weighted);
    return holes;
}

/* Exact only if subtracting the shifts is: the caller checks that against the extremes. */
INLINE void sum_rows(Job *job) {
    Totals *totals = job->totals;
    const Column *columns = job->columns;
    const Py_ssize_t count = job->count;
    const int weighted = columns[2].data != NULL;
    double buffers[3][TILE];
    Lanes lanes = {0};
    int holes = 0;
    if (job->carrier.powers) start_carrying(&job->carrier, count);
    EACH_LANE {
        lanes.x_min[k] = lanes.y_min[k] = lanes.w_min[k] = INFINITY;
        lanes.x_max[k] = lanes.y_max[k] = -INFINITY;
    }
    for (Py_ssize_t start = 0; start < count; start += TILE) {
        const double *tile[3] = {NULL};
        uintptr_t ahead[3];
        for (int c = 0; c < 2 + weighted; c++) {
            tile[c] = load_tile(columns[c], start, count - start, buffers[c]);
            ahead[c] = (uintptr_t)columns[c].data + (start + TILE) * columns[c].width;
        }
        /* Constant arguments give each case a loop of its own. */
        if (weighted) holes = add_tile(&lanes, tile, totals, ahead, holes, 1);
        else holes = add_tile(&lanes, tile, totals, ahead, holes, 0);
        if (job->carrier.powers)
            carry_powers(&job->carrier, &(Tile){tile, start, (int)LEAST(count - start, TILE), holes, lanes.tile_x_min,
                                                lanes.tile_x_max});
    }
    Extremes seen = {INFINITY, -INFINITY, INFINITY};
    totals->x_min = INFINITY;
    totals->x_max = -INFINITY;
    for (int k = 0; k < LANES; k++) {
        for (int sum = 0; sum < SUMS; sum++)
            add_pair(&totals->high[sum], &totals->low[sum], lanes.high[sum][k], lanes.low[sum][k]);
        totals->high[ROWS] += lanes.rows[k];
        totals->x_min = LEAST(lanes.x_min[k], totals->x_min);
        totals->x_max = MOST(lanes.x_max[k], totals->x_max);
        seen.y_min = LEAST(lanes.y_min[k], seen.y_min);
        seen.y_max = MOST(lanes.y_max[k], seen.y_max);
        seen.w_min = LEAST(lanes.w_min[k], seen.w_min);
    }
    if (!weighted) totals->high[W] = totals->high[ROWS];
    totals->skipped = count - totals->high[ROWS];
    *job->seen = seen;
}
FOR_EACH_CPU(sum_rows, Job)

PyObject *call_sum_rows(PyObject *module, PyObject *arguments) {
    PyObject *table, *seen, *given[3], *powers = Py_None, *strips = Py_None;
    Job job = {.count = -1, .carrier = {.strip_rows = TILE}};
    Carrier *carrier = &job.carrier;
    if (!PyArg_ParseTuple(arguments, "OOOOO|OOn(ddd)", &table, &seen, given, given + 1, given + 2, &powers, &strips,
                          &carrier->strip_rows, &carrier->pilot.x, &carrier->pilot.y, &carrier->pilot.slope))
        return NULL;
    if (carrier->strip_rows < 1 || carrier->strip_rows & (carrier->strip_rows - 1))
        return PyErr_Format(PyExc_ValueError, "a strip's rows must be a power of two");
    Loans loans = {0};
    Py_ssize_t one = 1;
    job.totals = borrow(&loans, table, "d", FIELDS_OF(Totals), &one, WRITTEN);
    job.seen = borrow(&loans, seen, "d", FIELDS_OF(Extremes), &one, WRITTEN);
    borrow_columns(&loans, given, job.columns, &job.count);
    Py_ssize_t strip_count = strips_for(carrier, job.count);
    carrier->powers = borrow(&loans, powers, "d", FIELDS_OF(Powers), &one, WRITTEN | OPTIONAL);
    carrier->strips = borrow(&loans, strips, "d", FIELDS_OF(Strip), &strip_count, WRITTEN | (carrier->powers ? NEEDED : OPTIONAL));
    RUN(loans, sum_rows, job)
    return repay(&loans, 0);
}
