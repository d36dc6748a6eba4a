/* A counting sort of rows by their group, so that the other loops meet each group's rows side by side. */
#include "kernel.h"

enum { MOST_COLUMNS = 5, BATCH = 512, AHEAD = 16 };

typedef struct {
    int64_t *next, *sorted_group; /* `next` has a place for each group, and a last for the rows that have none */
    const int64_t *group;
    Column columns[MOST_COLUMNS];
    double *sorted[MOST_COLUMNS];
    Py_ssize_t places, count, column_count, kept;
} Job;

INLINE void sort_by_group(Job *job) {
    const uint64_t none = job->places - 1, *group = (const uint64_t *)job->group;
    const Py_ssize_t count = job->count;
    int64_t *restrict next = job->next, start = 0, homes[BATCH + AHEAD] = {0};
    memset(next, 0, job->places * sizeof *next);
    for (Py_ssize_t i = 0; i < count; i++) next[LEAST(group[i], none)]++;
    for (uint64_t own = 0; own <= none; own++) {
        const int64_t end = start + next[own];
        for (int64_t i = start; i < end; i++) job->sorted_group[i] = own;
        next[own] = start, start = end;
    }
    job->kept = next[none];
    for (Py_ssize_t first = 0; first < count; first += BATCH) {
        const int n = (int)LEAST(count - first, BATCH);
        for (int i = 0; i < n; i++) {
            const int64_t home = next[LEAST(group[first + i], none)]++;
            homes[i] = LEAST(home, count - 1); /* another thread may have changed the groups since the count */
        }
        for (int c = 0; c < job->column_count; c++) {
            double buffer[BATCH], *restrict sorted = job->sorted[c];
            const double *values = doubles(job->columns[c], first, n, buffer);
            for (int i = 0; i < n; i++) PREFETCH(sorted + homes[i + AHEAD] + 1), sorted[homes[i]] = values[i];
        }
    }
}
FOR_EACH_CPU(sort_by_group, Job)

PyObject *call_sort_by_group(PyObject *module, PyObject *arguments) {
    PyObject *next, *sorted_group, *group, *pairs[2 * MOST_COLUMNS], **p = pairs;
    if (!PyArg_ParseTuple(arguments, "OOO|OOOOOOOOOO", &next, &sorted_group, &group, p, p + 1, p + 2, p + 3, p + 4,
                          p + 5, p + 6, p + 7, p + 8, p + 9))
        return NULL;
    Loans loans = {0};
    Job job = {.places = -1, .count = -1, .column_count = (PyTuple_Size(arguments) - 3) / 2};
    job.next = borrow(&loans, next, "lq", 1, &job.places, WRITTEN);
    job.sorted_group = borrow(&loans, sorted_group, "lq", 1, &job.count, WRITTEN);
    job.group = borrow(&loans, group, "lq", 1, &job.count, NEEDED);
    for (int c = 0; c < job.column_count; c++) {
        job.sorted[c] = borrow(&loans, pairs[2 * c], "d", 1, &job.count, WRITTEN);
        job.columns[c].data = borrow(&loans, pairs[2 * c + 1], "df", 1, &job.count, NEEDED);
        if (!loans.failed) job.columns[c].width = loans.views[loans.count - 1].itemsize;
    }
    if (job.places > 0) RUN(loans, sort_by_group, job)
    return repay(&loans, (double)job.kept);
}
