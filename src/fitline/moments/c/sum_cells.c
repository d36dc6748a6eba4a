/* The cells of a grid that share one x, a vector of cells at a time. The arithmetic is that of sum_groups.c. */
#include "kernel.h"

enum { BATCH = 64 };

typedef struct {
    Totals *table;
    const double *x, *x_low;
    Column y; /* a row of cells for each x */
    Py_ssize_t cells, count;
    double unusual;
} Job;

typedef struct {
    double high[SUMS][LANES], low[SUMS][LANES];
    double x_shift[LANES], x_shift_low[LANES], y_shift[LANES], x_min[LANES], x_max[LANES], unusual[LANES];
} Lanes;

INLINE void add_product(Lanes *lanes, int sum, int k, double a, double a_low, double b, double b_low) {
    double term = a * b;
    add_pair(&lanes->high[sum][k], &lanes->low[sum][k], term, fma(a, b_low, fma(a_low, b, fma(a, b, -term))));
}

/* Each cell is shifted by its own first row. A missing value adds zeros, so that no lane branches. */
INLINE void add_row(Lanes *restrict lanes, double x, double x_low, const double *restrict y) {
    EACH_LANE {
        const double value = y[k], rows = lanes->high[W][k], x_used = value == value ? x : NAN;
        const double x_shift = lanes->x_shift[k] = rows == 0 ? x : lanes->x_shift[k];
        const double x_shift_low = lanes->x_shift_low[k] = rows == 0 ? x_low : lanes->x_shift_low[k];
        const double y_shift = lanes->y_shift[k] = rows == 0 ? value : lanes->y_shift[k];
        double lost, dx_low, dy_low, dx = two_sum(x, -x_shift, &lost), dy = two_sum(value, -y_shift, &dy_low);
        dx = two_sum(dx, lost + (x_low - x_shift_low), &dx_low);
        dx = value == value ? dx : 0.0, dx_low = value == value ? dx_low : 0.0;
        dy = value == value ? dy : 0.0, dy_low = value == value ? dy_low : 0.0;
        lanes->high[W][k] = rows + (value == value ? 1.0 : 0.0);
        lanes->x_min[k] = LEAST(x_used, lanes->x_min[k]);
        lanes->x_max[k] = MOST(x_used, lanes->x_max[k]);
        lanes->unusual[k] += (value == value) & !is_ordinary(value) ? 1.0 : 0.0;
        add_pair(&lanes->high[X][k], &lanes->low[X][k], dx, dx_low);
        add_pair(&lanes->high[Y][k], &lanes->low[Y][k], dy, dy_low);
        add_product(lanes, XX, k, dx, dx_low, dx, dx_low);
        add_product(lanes, XY, k, dx, dx_low, dy, dy_low);
        add_product(lanes, YY, k, dy, dy_low, dy, dy_low);
    }
}

INLINE void sum_cells(Job *job) {
    for (Py_ssize_t i = 0; i < job->count; i++) job->unusual += !isnan(job->x[i]) && !is_ordinary(job->x[i]);
    for (Py_ssize_t first = 0; first < job->cells; first += LANES) {
        const int width = (int)LEAST(job->cells - first, LANES);
        ALIGNED Lanes lanes = {0};
        ALIGNED double y[BATCH][LANES];
        EACH_LANE lanes.x_min[k] = INFINITY, lanes.x_max[k] = -INFINITY;
        for (Py_ssize_t start = 0; start < job->count; start += BATCH) {
            const int n = (int)LEAST(job->count - start, BATCH);
            for (int i = 0; i < n; i++) {
                const Py_ssize_t at = (start + i) * job->cells + first;
                const float *floats = (const float *)job->y.data + at;
                if (width == LANES && job->y.width == sizeof(float)) EACH_LANE y[i][k] = floats[k];
                else if (width == LANES) memcpy(y[i], (const double *)job->y.data + at, sizeof y[i]);
                else
                    for (int k = 0; k < LANES; k++) y[i][k] = k < width ? *doubles(job->y, at + k, 1, y[i] + k) : NAN;
            }
            for (int i = 0; i < n; i++)
                if (!isnan(job->x[start + i]))
                    add_row(&lanes, job->x[start + i], job->x_low ? job->x_low[start + i] : 0.0, y[i]);
        }
        for (int k = 0; k < width; k++) {
            Totals *totals = job->table + first + k;
            totals->skipped = job->count - lanes.high[W][k];
            job->unusual += lanes.unusual[k];
            if (!(totals->high[ROWS] = lanes.high[W][k])) continue;
            for (int sum = 0; sum < SUMS; sum++) totals->high[sum] = lanes.high[sum][k], totals->low[sum] = lanes.low[sum][k];
            totals->x_shift = lanes.x_shift[k], totals->x_shift_low = lanes.x_shift_low[k], totals->y_shift = lanes.y_shift[k];
            totals->x_min = lanes.x_min[k], totals->x_max = lanes.x_max[k];
        }
    }
}
FOR_EACH_CPU(sum_cells, Job)

PyObject *call_sum_cells(PyObject *module, PyObject *arguments) {
    PyObject *table, *x, *x_low, *y;
    if (!PyArg_ParseTuple(arguments, "OOOO", &table, &x, &x_low, &y)) return NULL;
    Loans loans = {0};
    Job job = {.cells = -1, .count = -1};
    job.table = borrow(&loans, table, "d", FIELDS_OF(Totals), &job.cells, WRITTEN);
    job.x = borrow(&loans, x, "d", 1, &job.count, NEEDED);
    job.x_low = borrow(&loans, x_low, "d", 1, &job.count, OPTIONAL);
    Py_ssize_t values = job.cells * job.count;
    if ((job.y.data = borrow(&loans, y, "df", 1, &values, NEEDED))) job.y.width = loans.views[loans.count - 1].itemsize;
    RUN(loans, sum_cells, job)
    return repay(&loans, job.unusual);
}
