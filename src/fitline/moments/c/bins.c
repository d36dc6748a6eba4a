/* One long line's rows, gathered by x into equal bins: the sums of w, w dx and w dy in each. */
#include "kernel.h"

enum { BATCH = 256 };
typedef struct { double w, dx, dy, unused; } Bin;
typedef struct { Bin *bins; Column columns[3]; double x_min, x_max, y_origin; Py_ssize_t bin_count, count; } Job;

INLINE void sum_bins(Job *job) {
    const double x_min = job->x_min, y_origin = job->y_origin, last = (double)job->bin_count - 1;
    const double per_bin = last / (job->x_max - x_min);
    ALIGNED double buffers[3][BATCH], x[BATCH], y[BATCH], w[BATCH];
    int home[BATCH] = {0};
    for (int i = 0; i < BATCH; i++) buffers[2][i] = 1;
    for (Py_ssize_t start = 0; start < job->count; start += BATCH) {
        const int n = (int)LEAST(job->count - start, BATCH);
        const double *given[3] = {NULL, NULL, buffers[2]};
        for (int c = 0; c < 3 && job->columns[c].data; c++) given[c] = doubles(job->columns[c], start, n, buffers[c]);
        int mixed = 0;
        for (int i = 0; i < n; i++) {
            const double dx = given[0][i] - x_min, dy = given[1][i] - y_origin, weight = given[2][i];
            const int used = !isunordered(dx, dy) & (weight > 0);
            const double place = MOST(dx * per_bin + 0.5, 0.0);
            home[i] = (int)LEAST(place, last);
            x[i] = used ? weight * dx : 0.0;
            y[i] = used ? weight * dy : 0.0;
            w[i] = used ? weight : 0.0;
        }
        for (int i = 0; i < n; i++) mixed |= home[i] ^ home[0];
        int left = n;
        if (!mixed && n == BATCH) /* rows of one bin would wait for one another, so they are added by halves first */
            for (; left > LANES; left /= 2)
                for (int i = 0; i < left / 2; i++) x[i] += x[i + left / 2], y[i] += y[i + left / 2], w[i] += w[i + left / 2];
        for (int i = 0; i < left; i++) {
            for (int c = 0; c < 2 && i % LANES == 0; c++) PREFETCH((uintptr_t)given[c] + (i + BATCH) * sizeof(double));
            Bin *bin = job->bins + home[i];
            bin->w += w[i], bin->dx += x[i], bin->dy += y[i];
        }
    }
}
FOR_EACH_CPU(sum_bins, Job)

PyObject *call_sum_bins(PyObject *module, PyObject *arguments) {
    PyObject *bins, *given[3];
    Job job = {.bin_count = -1, .count = -1};
    if (!PyArg_ParseTuple(arguments, "OOOOddd", &bins, given, given + 1, given + 2, &job.x_min, &job.x_max, &job.y_origin))
        return NULL;
    Loans loans = {0};
    job.bins = borrow(&loans, bins, "d", FIELDS_OF(Bin), &job.bin_count, WRITTEN);
    borrow_columns(&loans, given, job.columns, &job.count);
    if (job.bin_count > 0) RUN(loans, sum_bins, job)
    return repay(&loans, 0);
}
