/* The second pass over a grid's cells: the sums of residuals.c, with a cell in each lane. */
#include "cells.h"
#include "residuals.h"

typedef struct { Sums *sums; Seen *firsts; Run (*runs)[RUNS]; const Line *lines; Grid grid; double level; } Job;

typedef struct {
    PerLane y[ROWS_AT_ONCE], terms[TERMS];
    struct { PerLane mean_x, height, slope, per_sd, per_scatter, per_root_weight, x_min, x_max; } line;
    struct { PerLane x, y, r; } last;
    struct { PerLane v, v_z, v_z2, v_r, v_z_r, end; } run; /* it ends when so many rows have been seen */
    PerLane seen;
} Lanes;

/* A missing value repeats the last one, and so takes no step. With no weight, z or ends, its other terms are 0 too. */
INLINE void add_value(Lanes *restrict lanes, const int k, double x, double y, double level) {
    const uint64_t used = presence(y);
    const Line line = {lanes->line.mean_x[k], lanes->line.height[k], lanes->line.slope[k], pick(used, lanes->line.per_sd[k], 0.0),
                       lanes->line.per_scatter[k], lanes->line.per_root_weight[k], or_nan(used, lanes->line.x_min[k]),
                       or_nan(used, lanes->line.x_max[k])};
    const Seen before = {lanes->last.x[k], lanes->last.y[k], lanes->last.r[k]};
    const Seen now = see(&line, pick(used, x, before.x), pick(used, y, before.y), pick(used, 1.0, 0.0));
    terms_of(&lanes->terms[0][k], LANES, &line, now, before, level, 0);
    lanes->last.x[k] = now.x, lanes->last.y[k] = now.y, lanes->last.r[k] = now.r;

    const double z = (now.x - line.mean_x) * line.per_sd, v_z = now.v * z;
    lanes->run.v[k] += now.v, lanes->run.v_z[k] += v_z, lanes->run.v_z2[k] += v_z * z;
    lanes->run.v_r[k] += now.v * now.r, lanes->run.v_z_r[k] += v_z * now.r;
    lanes->seen[k] += pick(used, 1.0, 0.0);
}

/* Take up the run that a cell's next row falls in. */
INLINE void open_run(Job *job, Py_ssize_t cell, Lanes *lanes, int k) {
    const Sums *sums = job->sums + cell;
    const int at = run_of(sums, sums->seen);
    const Run run = job->runs[cell][at];
    lanes->run.v[k] = run.v, lanes->run.v_z[k] = run.v_z, lanes->run.v_z2[k] = run.v_z2;
    lanes->run.v_r[k] = run.v_r, lanes->run.v_z_r[k] = run.v_z_r;
    lanes->seen[k] = sums->seen;
    lanes->run.end[k] = at == RUNS - 1 ? INFINITY : MOST(ceil((at + 1 - 1e-12) / sums->per_row - 0.5), sums->seen + 1);
}

INLINE void close_run(Job *job, Py_ssize_t cell, const Lanes *lanes, int k) {
    Sums *sums = job->sums + cell;
    job->runs[cell][run_of(sums, sums->seen)] =
        (Run){lanes->run.v[k], lanes->run.v_z[k], lanes->run.v_z2[k], lanes->run.v_r[k], lanes->run.v_z_r[k]};
    sums->seen = lanes->seen[k];
}

/* Move on from the runs that are full, and return how many rows can pass before another may be. */
INLINE int turn_runs(Job *job, const Bundle *bundle, Lanes *lanes) {
    double rows = ROWS_AT_ONCE;
    for (int k = 0; k < bundle->width; k++) {
        if (lanes->seen[k] >= lanes->run.end[k]) close_run(job, bundle->cell[k], lanes, k), open_run(job, bundle->cell[k], lanes, k);
        rows = LEAST(lanes->run.end[k] - lanes->seen[k], rows);
    }
    return (int)rows;
}

INLINE void open_cell(Job *job, Py_ssize_t cell, Py_ssize_t first_row, Lanes *lanes, int k) {
    const Line *line = job->lines + cell;
    Seen *last = &job->sums[cell].last;
    if (isnan(last->x)) /* so a first row takes no step */
        *last = job->firsts[cell] = see(line, job->grid.x[first_row], value_at(&job->grid, first_row, cell), 1.0);
    lanes->last.x[k] = last->x, lanes->last.y[k] = last->y, lanes->last.r[k] = last->r;
    lanes->line.mean_x[k] = line->mean_x, lanes->line.height[k] = line->height, lanes->line.slope[k] = line->slope;
    lanes->line.per_sd[k] = line->per_sd, lanes->line.per_scatter[k] = line->per_scatter;
    lanes->line.per_root_weight[k] = line->per_root_weight;
    lanes->line.x_min[k] = line->x_min, lanes->line.x_max[k] = line->x_max;
    open_run(job, cell, lanes, k);
}

INLINE void close_cell(Job *job, Py_ssize_t cell, const Lanes *lanes, int k) {
    Sums *sums = job->sums + cell;
    for (int term = 0; term < TERMS; term++) sums->terms[term] += lanes->terms[term][k];
    sums->last = see(job->lines + cell, lanes->last.x[k], lanes->last.y[k], 1.0);
    close_run(job, cell, lanes, k);
}

INLINE void sum_cell_residuals(Job *job) {
    const Grid grid = job->grid;
    const double level = job->level;
    for (Bundle bundle = {0}; next_bundle(&grid, &bundle);) {
        ALIGNED Lanes lanes = {0};
        int safe_rows = 1;
        for (int k = 0; k < bundle.width; k++) open_cell(job, bundle.cell[k], bundle.first_row[k], &lanes, k);
        for (Py_ssize_t start = 0; start < grid.count; start += ROWS_AT_ONCE) {
            const int n = load_rows(&grid, &bundle, start, lanes.y);
            for (int i = 0; i < n; i++) {
                const double x = grid.x[start + i];
                EACH_LANE add_value(&lanes, k, x, lanes.y[i][k], level);
                if (--safe_rows == 0) safe_rows = turn_runs(job, &bundle, &lanes);
            }
        }
        for (int k = 0; k < bundle.width; k++) close_cell(job, bundle.cell[k], &lanes, k);
    }
}
FOR_EACH_CPU(sum_cell_residuals, Job)

PyObject *call_sum_cell_residuals(PyObject *module, PyObject *arguments) {
    PyObject *sums, *firsts, *runs, *lines, *rows, *x, *y;
    Job job = {.grid = {.cells = -1, .count = -1}};
    if (!PyArg_ParseTuple(arguments, "OOOOOOOd", &sums, &firsts, &runs, &lines, &rows, &x, &y, &job.level)) return NULL;
    Loans loans = {0};
    job.sums = borrow(&loans, sums, "d", FIELDS_OF(Sums), &job.grid.cells, WRITTEN);
    job.firsts = borrow(&loans, firsts, "d", FIELDS_OF(Seen), &job.grid.cells, WRITTEN);
    job.runs = borrow(&loans, runs, "d", RUNS * FIELDS_OF(Run), &job.grid.cells, WRITTEN);
    job.lines = borrow(&loans, lines, "d", FIELDS_OF(Line), &job.grid.cells, NEEDED);
    job.grid.rows = borrow(&loans, rows, "lq", 1, &job.grid.cells, NEEDED);
    borrow_grid(&loans, x, y, &job.grid);
    RUN(loans, sum_cell_residuals, job)
    return repay(&loans, 0);
}
