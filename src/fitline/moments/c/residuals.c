/* The second pass: sums over each line's residuals, from which its errors are chosen and its checks made.
 * stats/residuals.py says what each sum is for. These need no more than a double's precision.
 */
#include "residuals.h"

enum { BATCH = 513, FEW = 4 }; /* a batch is one row and whole vectors; sums are fetched a few rows ahead */

typedef struct {
    Sums *sums;
    Seen *firsts;
    Run (*runs)[RUNS];
    const Line *lines;
    Column columns[3];
    const int64_t *codes, *line_of;
    double level;
    Py_ssize_t line_count, code_count, count;
} Job;

INLINE void add_to_run(Run *run, const Line *line, Seen now) {
    const double z = (now.x - line->mean_x) * line->per_sd, v_z = now.v * z;
    run->v += now.v, run->v_z += v_z, run->v_z2 += v_z * z, run->v_r += now.v * now.r, run->v_z_r += v_z * now.r;
}

/* The first n rows of one line, one by one. */
INLINE void add_singly(Job *job, const double *x, const double *y, const double *w, int64_t owner, int n,
                       const int weighted) {
    const Line line = job->lines[owner];
    Sums *restrict own = job->sums + owner;
    for (int i = 0; i < n; i++) {
        const Seen now = see(&line, x[i], y[i], weighted ? w[i] : 1.0);
        if (isnan(own->last.x)) own->last = job->firsts[owner] = now; /* so a first row takes no step */
        terms_of(own->terms, 1, &line, now, own->last, job->level, weighted);
        own->last = now;
        add_to_run(&job->runs[owner][run_of(own, own->seen++)], &line, now);
    }
}

/* Consecutive rows of one line, with their r and v. The first has been added already. */
typedef struct { const double *x, *y, *r, *v; double same_v; int n; } Stretch;

INLINE Seen row_of(const Stretch *rows, Py_ssize_t i, const int weighted) {
    return (Seen){rows->x[i], rows->y[i], rows->r[i], weighted ? rows->v[i] : rows->same_v};
}

INLINE double total(const double *lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

INLINE void add_to_runs(Run *runs, Sums *sums, const Line *line, const Stretch *rows, const int weighted) {
    for (int start = 1, end, n = rows->n; start < n; start = end) {
        const int run = run_of(sums, sums->seen);
        const double left = ceil((run + 1 - 1e-12) / sums->per_row - 0.5) - sums->seen;
        end = run == RUNS - 1 || left > n - start ? n : start + (int)MOST(left, 1);
        ALIGNED double v[ACROSS] = {0}, v_z[ACROSS] = {0}, v_z2[ACROSS] = {0}, v_r[ACROSS] = {0}, v_z_r[ACROSS] = {0};
        Py_ssize_t i = start;
        for (; i + ACROSS <= end; i += ACROSS) {
            EACH_ACROSS {
                const double share = weighted ? rows->v[i + k] : rows->same_v, r = rows->r[i + k];
                const double z = (rows->x[i + k] - line->mean_x) * line->per_sd, tilt = share * z;
                v[k] += share, v_z[k] += tilt, v_z2[k] += tilt * z, v_r[k] += share * r, v_z_r[k] += tilt * r;
            }
        }
        Run own = runs[run];
        own.v += total(v), own.v_z += total(v_z), own.v_z2 += total(v_z2), own.v_r += total(v_r), own.v_z_r += total(v_z_r);
        for (; i < end; i++) add_to_run(&own, line, row_of(rows, i, weighted));
        runs[run] = own;
        sums->seen += end - start;
    }
}

INLINE void add_to_lane(double (*lanes)[ACROSS], Py_ssize_t k, const Line *line, Seen now, Seen before, double level,
                        const int from, const int to, const int weighted) {
    double terms[TERMS];
    UNROLLED for (int term = 0; term < TERMS; term++) terms[term] = from <= term && term < to ? lanes[term][k] : 0;
    terms_of(terms, 1, line, now, before, level, weighted);
    UNROLLED for (int term = from; term < to; term++) lanes[term][k] = terms[term];
}

/* Only the terms `from` to `to`: so few that their sums stay in registers. The compiler drops the others' work. */
INLINE void add_terms(Sums *sums, const Line *line, const Stretch *rows, double level, const int from, const int to,
                      const int weighted) {
    ALIGNED double lanes[TERMS][ACROSS];
    EACH_ACROSS UNROLLED for (int term = from; term < to; term++) lanes[term][k] = 0;
    for (Py_ssize_t i = 1; i < rows->n; i += ACROSS)
        EACH_ACROSS add_to_lane(lanes, k, line, row_of(rows, i + k, weighted), row_of(rows, i + k - 1, weighted), level, from, to, weighted);
    UNROLLED for (int term = from; term < to; term++) sums->terms[term] += total(lanes[term]);
}

/* Rows 1 to n - 1 of one line, where that is a multiple of ACROSS. */
INLINE void add_vectors(Job *job, const double *x, const double *y, const double *w, int64_t owner, int n,
                        const int weighted) {
    ALIGNED double r[BATCH], v[BATCH];
    const Line line = job->lines[owner];
    Sums *sums = job->sums + owner;
    r[0] = sums->last.r, v[0] = sums->last.v;
    for (Py_ssize_t i = 1; i < n; i += ACROSS) {
        EACH_ACROSS {
            r[i + k] = see(&line, x[i + k], y[i + k], 1).r;
            if (weighted) v[i + k] = see(&line, 0, 0, w[i + k]).v;
        }
    }
    const Stretch rows = {x, y, r, v, v[0], n};
    add_terms(sums, &line, &rows, job->level, Z1, U2, weighted);
    add_terms(sums, &line, &rows, job->level, U2, STEP_RR, weighted);
    add_terms(sums, &line, &rows, job->level, STEP_RR, X_RISES, weighted);
    add_terms(sums, &line, &rows, job->level, X_RISES, TERMS, weighted);
    add_to_runs(job->runs[owner], sums, &line, &rows, weighted);
    sums->last = row_of(&rows, n - 1, weighted);
}

/* The line of a row; beyond the last if it has none. */
INLINE uint64_t owner_of(const Job *job, Py_ssize_t row) {
    if (!job->codes) return 0;
    const uint64_t code = job->codes[row];
    return code < (uint64_t)job->code_count ? job->line_of[code] : -1;
}

/* Consecutive rows of one line. */
INLINE void add_rows(Job *job, Py_ssize_t start, int n, int64_t owner, const int weighted) {
    ALIGNED double buffers[3][BATCH];
    const double *x = doubles(job->columns[0], start, n, buffers[0]), *y = doubles(job->columns[1], start, n, buffers[1]);
    const double *w = weighted ? doubles(job->columns[2], start, n, buffers[2]) : buffers[2];
    int64_t unusable = 0;
    for (int i = 0; i < n; i++) unusable |= isunordered(x[i], y[i]) | (weighted && !(w[i] > 0));
    if (unusable) {
        int kept = 0;
        for (int i = 0; i < n; i++) {
            const int used = !isunordered(x[i], y[i]) & (!weighted || w[i] > 0);
            buffers[0][kept] = x[i], buffers[1][kept] = y[i];
            if (weighted) buffers[2][kept] = w[i];
            kept += used;
        }
        x = buffers[0], y = buffers[1], w = buffers[2], n = kept;
    }
    const int in_vectors = n ? (n - 1) / ACROSS * ACROSS : 0, lead = n - in_vectors;
    add_singly(job, x, y, w, owner, lead, weighted);
    if (in_vectors) add_vectors(job, x + lead - 1, y + lead - 1, w + lead - 1, owner, in_vectors + 1, weighted);
}

INLINE void sum_residuals(Job *job) {
    const uint64_t lines = job->line_count;
    for (Py_ssize_t start = 0, n; start < job->count; start += n) {
        const int most = (int)LEAST(job->count - start, BATCH);
        n = job->codes ? rows_alike(job->codes + start, most) : most;
        const uint64_t owner = owner_of(job, start), later = owner_of(job, LEAST(start + MOST(n, FEW), job->count - 1));
        if (later < lines) { /* its sums come from memory meanwhile */
            PREFETCH(job->lines + later), PREFETCH(job->firsts + later);
            for (int at = 0; at < FIELDS_OF(Sums); at += LANES) PREFETCH((double *)(job->sums + later) + at);
            for (int at = 0; at < RUNS * FIELDS_OF(Run); at += LANES) PREFETCH((double *)(job->runs + later) + at);
        }
        if (owner >= lines) continue;
        if (job->columns[2].data) add_rows(job, start, (int)n, owner, 1);
        else add_rows(job, start, (int)n, owner, 0);
    }
}
FOR_EACH_CPU(sum_residuals, Job)

PyObject *call_sum_residuals(PyObject *module, PyObject *arguments) {
    PyObject *sums, *firsts, *runs, *lines, *given[3], *codes, *line_of;
    Job job = {.line_count = -1, .code_count = -1, .count = -1};
    if (!PyArg_ParseTuple(arguments, "OOOOOOOOOd", &sums, &firsts, &runs, &lines, given, given + 1, given + 2, &codes,
                          &line_of, &job.level))
        return NULL;
    Loans loans = {0};
    job.sums = borrow(&loans, sums, "d", FIELDS_OF(Sums), &job.line_count, WRITTEN);
    job.firsts = borrow(&loans, firsts, "d", FIELDS_OF(Seen), &job.line_count, WRITTEN);
    job.runs = borrow(&loans, runs, "d", RUNS * FIELDS_OF(Run), &job.line_count, WRITTEN);
    job.lines = borrow(&loans, lines, "d", FIELDS_OF(Line), &job.line_count, NEEDED);
    borrow_columns(&loans, given, job.columns, &job.count);
    job.codes = borrow(&loans, codes, "lq", 1, &job.count, OPTIONAL);
    job.line_of = borrow(&loans, line_of, "lq", 1, &job.code_count, job.codes ? NEEDED : OPTIONAL);
    RUN(loans, sum_residuals, job)
    return repay(&loans, 0);
}
