/* A counting sort of rows by their group, so that the other loops meet each group's rows side by side. */
#include "kernel.h"

enum { MOST_COLUMNS = 5, BATCH = 512, AHEAD = 32 };

typedef struct {
    int64_t *next, *sorted_group; /* `next` has a place for each group, and a last for the rows that have none */
    const int64_t *group;
    Column columns[MOST_COLUMNS];
    double *sorted[MOST_COLUMNS];
    Py_ssize_t places, count, column_count, kept;
} Job;

/* Move each row to its group's next place, while those of a later row are fetched. */
INLINE void distribute(Job *job, const int columns) {
    const uint64_t none = job->places - 1, *group = (const uint64_t *)job->group;
    const Py_ssize_t last = job->count - 1;
    int64_t *next = job->next;
    double buffers[MOST_COLUMNS][BATCH], *sorted[MOST_COLUMNS];
    const double *values[MOST_COLUMNS];
    for (Py_ssize_t first = 0; first <= last; first += BATCH) {
        const Py_ssize_t n = LEAST(last + 1 - first, BATCH), ahead = first + n + AHEAD <= last ? AHEAD : 0;
        for (int c = 0; c < columns; c++) sorted[c] = job->sorted[c], values[c] = doubles(job->columns[c], first, (int)n, buffers[c]);
        for (Py_ssize_t i = 0; i < n; i++) {
            const uint64_t own = group[first + i], other = group[first + i + ahead];
            const int64_t later = next[LEAST(other, none)], home = next[LEAST(own, none)]++;
            if (home > last) return; /* another thread has changed the groups since they were counted */
            for (int c = 0; c < columns; c++) PREFETCH(sorted[c] + later), sorted[c][home] = values[c][i];
        }
    }
}

INLINE void sort_by_group(Job *job) {
    const uint64_t none = job->places - 1, *group = (const uint64_t *)job->group;
    const Py_ssize_t count = job->count;
    int64_t *next = job->next, *sorted_group = job->sorted_group, start = 0;
    memset(next, 0, job->places * sizeof *next);
    for (Py_ssize_t i = 0; i < count; i++) next[LEAST(group[i], none)]++;
    for (uint64_t own = 0; own <= none; own++) {
        const int64_t end = start + next[own];
        for (int64_t i = start; i < end; i++) sorted_group[i] = own;
        next[own] = start, start = end;
    }
    job->kept = next[none];
    if (job->column_count == 2) distribute(job, 2); /* the usual case gets a loop of its own */
    else distribute(job, (int)job->column_count);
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
