/* The moments of a grid's cells. Each is shifted by its own first row, and the arithmetic is that of sum_groups.c. */
#include "cells.h"

typedef struct { Totals *table; Grid grid; const double *x_low; double unusual; } Job;

typedef struct {
    PerLane y[ROWS_AT_ONCE], dx[ROWS_AT_ONCE], dx_low[ROWS_AT_ONCE], dy[ROWS_AT_ONCE], dy_low[ROWS_AT_ONCE];
    PerLane high[SUMS], low[SUMS], x_shift, x_shift_low, y_shift, x_min, x_max;
    int64_t unusual[LANES];
} Lanes;

/* Take the shifts from n rows. A missing value becomes zeros, so that no lane branches. */
INLINE void shift_rows(Lanes *restrict lanes, const double *x, const double *x_low, int n) {
    for (int i = 0; i < n; i++) {
        const double own_x = x[i], own_low = x_low ? x_low[i] : 0.0;
        EACH_LANE {
            const uint64_t used = presence(lanes->y[i][k]);
            const double x_used = or_nan(used, own_x);
            double lost, dx_low, dx = two_sum(own_x, -lanes->x_shift[k], &dx_low);
            if (x_low) lost = dx_low, dx = two_sum(dx, lost + (own_low - lanes->x_shift_low[k]), &dx_low);
            lanes->dx[i][k] = pick(used, dx, 0.0), lanes->dx_low[i][k] = pick(used, dx_low, 0.0);
            lanes->high[W][k] += pick(used, 1.0, 0.0);
            lanes->x_min[k] = LEAST(x_used, lanes->x_min[k]);
            lanes->x_max[k] = MOST(x_used, lanes->x_max[k]);
        }
    }
    for (int i = 0; i < n; i++) {
        EACH_LANE {
            const double given = lanes->y[i][k], y = pick(presence(given), given, lanes->y_shift[k]);
            double dy_low;
            lanes->dy[i][k] = two_sum(y, -lanes->y_shift[k], &dy_low), lanes->dy_low[i][k] = dy_low;
            lanes->unusual[k] += !is_ordinary(y);
        }
    }
}

INLINE void add_product(Lanes *lanes, int sum, int k, double a, double a_low, double b, double b_low) {
    double term = a * b;
    add_pair(&lanes->high[sum][k], &lanes->low[sum][k], term, fma(a, b_low, fma(a_low, b, fma(a, b, -term))));
}

INLINE void add_rows(Lanes *restrict lanes, int n) {
    for (int i = 0; i < n; i++) {
        EACH_LANE {
            const double dx = lanes->dx[i][k], dx_low = lanes->dx_low[i][k], dy = lanes->dy[i][k], dy_low = lanes->dy_low[i][k];
            add_pair(&lanes->high[X][k], &lanes->low[X][k], dx, dx_low);
            add_pair(&lanes->high[Y][k], &lanes->low[Y][k], dy, dy_low);
            add_product(lanes, XX, k, dx, dx_low, dx, dx_low);
            add_product(lanes, XY, k, dx, dx_low, dy, dy_low);
            add_product(lanes, YY, k, dy, dy_low, dy, dy_low);
        }
    }
}

INLINE void sum_cells(Job *job) {
    const Grid grid = job->grid;
    for (Py_ssize_t i = 0; i < grid.count; i++) job->unusual += !isnan(grid.x[i]) && !is_ordinary(grid.x[i]);
    for (Py_ssize_t cell = 0; cell < grid.cells; cell++) job->table[cell].skipped = grid.count;
    for (Bundle bundle = {0}; next_bundle(&grid, &bundle);) {
        ALIGNED Lanes lanes = {0};
        for (int k = 0; k < LANES; k++) {
            const Py_ssize_t row = bundle.first_row[k];
            lanes.x_shift[k] = lanes.x_min[k] = lanes.x_max[k] = grid.x[row];
            lanes.x_shift_low[k] = job->x_low ? job->x_low[row] : 0.0;
            lanes.y_shift[k] = value_at(&grid, row, bundle.cell[k]);
        }
        for (Py_ssize_t start = 0; start < grid.count; start += ROWS_AT_ONCE) {
            const int n = load_rows(&grid, &bundle, start, lanes.y);
            if (job->x_low) shift_rows(&lanes, grid.x + start, job->x_low + start, n);
            else shift_rows(&lanes, grid.x + start, NULL, n);
            add_rows(&lanes, n);
        }
        for (int k = 0; k < bundle.width; k++) {
            Totals *totals = job->table + bundle.cell[k];
            totals->skipped -= totals->high[ROWS] = lanes.high[W][k];
            job->unusual += lanes.unusual[k];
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
    Job job = {.grid = {.cells = -1, .count = -1}};
    job.table = borrow(&loans, table, "d", FIELDS_OF(Totals), &job.grid.cells, WRITTEN);
    borrow_grid(&loans, x, y, &job.grid);
    job.x_low = borrow(&loans, x_low, "d", 1, &job.grid.count, OPTIONAL);
    RUN(loans, sum_cells, job)
    return repay(&loans, job.unusual);
}
