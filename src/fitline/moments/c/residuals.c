/* The second pass: sums over each line's residuals, from which its errors are chosen and its checks made.
 * stats/residuals.py says what each sum is for. These need no more than a double's precision.
 */
#include "residuals.h"

enum { BATCH = 513, FEW = 32 }; /* a batch is one row and whole vectors; the terms of a few stay in the cache */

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

/* A few rows of any lines, while those of some `later` ones are fetched.
 * Each step is a loop of its own, so that the arithmetic is done on vectors of rows. */
INLINE void add_mixed(Job *job, const double *x, const double *y, const double *w, const int64_t *owner,
                      const int n, int later) {
    ALIGNED Line lines[FEW];
    ALIGNED Seen now[FEW], before[FEW];
    ALIGNED double terms[TERMS / LANES][FEW][LANES];
    Run *runs[FEW];
    const double level = job->level;
    Sums *sums = job->sums;
    for (int i = 0; i < n; i++) {
        lines[i] = job->lines[owner[i]];
        if (i < later) PREFETCH(job->lines + owner[i + n]), PREFETCH(&sums[owner[i + n]].last);
    }
    for (int i = 0; i < n; i++) now[i] = see(lines + i, x[i], y[i], w[i]);
    for (int i = 0; i < n; i++) {
        Sums *own = sums + owner[i];
        for (int part = 0; i < later && part < TERMS; part += LANES) PREFETCH(sums[owner[i + n]].terms + part);
        if (isnan(own->last.x)) own->last = job->firsts[owner[i]] = now[i]; /* so a first row takes no step */
        before[i] = own->last;
        own->last = now[i];
        runs[i] = &job->runs[owner[i]][run_of(own, own->seen++)];
        PREFETCH(runs[i]);
    }
    for (int i = 0; i < n; i++) {
        double row[TERMS];
        terms_of(row, 1, 0, lines + i, now[i], before[i], level, 1);
        UNROLLED for (int term = 0; term < TERMS; term++) terms[term / LANES][i][term % LANES] = row[term];
    }
    for (int i = 0; i < n; i++) {
        for (int part = 0; part < TERMS / LANES; part++) {
            double *own = sums[owner[i]].terms + part * LANES;
            EACH_LANE own[k] += terms[part][i][k];
        }
        add_to_run(runs[i], lines + i, now[i]);
    }
}

/* Rows 1 to n - 1 of one line, to the runs that they fall in. */
INLINE void add_to_runs(Job *job, const double *x, const double *y, const double *w, int64_t owner, int n,
                        const int weighted) {
    const Line line = job->lines[owner];
    Sums *sums = job->sums + owner;
    for (int start = 1, end; start < n; start = end) {
        const int run = run_of(sums, sums->seen);
        const double left = ceil((run + 1 - 1e-12) / sums->per_row - 0.5) - sums->seen;
        end = run == RUNS - 1 || left > n - start ? n : start + (int)MOST(left, 1);
        double v = 0, v_z = 0, v_z2 = 0, v_r = 0, v_z_r = 0;
        _Pragma("omp simd reduction(+:v, v_z, v_z2, v_r, v_z_r)")
        for (int i = start; i < end; i++) {
            const Seen now = see(&line, x[i], y[i], weighted ? w[i] : 1.0);
            const double z = (now.x - line.mean_x) * line.per_sd, tilt = now.v * z;
            v += now.v, v_z += tilt, v_z2 += tilt * z, v_r += now.v * now.r, v_z_r += tilt * now.r;
        }
        Run *own = &job->runs[owner][run];
        own->v += v, own->v_z += v_z, own->v_z2 += v_z2, own->v_r += v_r, own->v_z_r += v_z_r;
        sums->seen += end - start;
    }
}

/* Rows 1 to n - 1 of one line, where that is a multiple of LANES. */
INLINE void add_unmixed(Job *job, const double *x, const double *y, const double *w, int64_t owner, int n,
                        const uintptr_t *ahead, const int weighted) {
    ALIGNED double lanes[TERMS][LANES] = {{0}};
    const Line line = job->lines[owner];
    const double level = job->level;
    for (int i = 1; i < n; i += LANES) {
        for (int c = 0; c < 2 + weighted; c++) PREFETCH(ahead[c] + i * sizeof(double));
        EACH_LANE {
            const double own = weighted ? w[i + k] : 1.0, earlier = weighted ? w[i + k - 1] : 1.0;
            terms_of(&lanes[0][k], LANES, 1, &line, see(&line, x[i + k], y[i + k], own),
                     see(&line, x[i + k - 1], y[i + k - 1], earlier), level, weighted);
        }
    }
    for (int term = 0; term < TERMS; term++) {
        const double *sum = lanes[term];
        job->sums[owner].terms[term] += ((sum[0] + sum[4]) + (sum[1] + sum[5])) + ((sum[2] + sum[6]) + (sum[3] + sum[7]));
    }
    job->sums[owner].last = see(&line, x[n - 1], y[n - 1], w[n - 1]);
    add_to_runs(job, x, y, w, owner, n, weighted);
}

/* How many rows share the first one's code, as in a grid or sorted groups; 0 if too few for a batch of their own. */
INLINE int unmixed_rows(const int64_t *codes, int most) {
    int unmixed = 1;
    while (unmixed + FEW <= most && codes[unmixed + FEW - 1] == codes[0]) unmixed += FEW;
    while (unmixed < most && codes[unmixed] == codes[0]) unmixed++;
    int64_t mixed = 0;
    for (int i = 0; i < unmixed; i++) mixed |= codes[i] ^ codes[0];
    return unmixed < FEW || mixed ? 0 : unmixed;
}

INLINE void sum_residuals(Job *job) {
    const int weighted = job->columns[2].data != NULL;
    const uint64_t lines = job->line_count;
    ALIGNED double buffers[3][BATCH], closed[2][BATCH];
    int64_t owner[BATCH] = {0};
    double *w = buffers[2];
    for (int i = 0; i < BATCH; i++) w[i] = 1;
    for (Py_ssize_t start = 0, taken; start < job->count; start += taken) {
        const int most = (int)LEAST(job->count - start, BATCH), alike = job->codes ? unmixed_rows(job->codes + start, most) : 0;
        int n = taken = alike ? alike : most;
        const double *x = doubles(job->columns[0], start, n, buffers[0]), *y = doubles(job->columns[1], start, n, buffers[1]);
        int64_t unusable = 0, mixed = 0;
        for (int i = 0; i < n; i++) unusable |= isunordered(x[i], y[i]);
        if (weighted) {
            const double *given = doubles(job->columns[2], start, n, w);
            for (int i = 0; i < n; i++) w[i] = given[i], unusable |= !(w[i] > 0);
        }
        if (job->codes) {
            for (int i = 0; i < (alike ? 1 : n); i++) {
                uint64_t code = job->codes[start + i];
                owner[i] = code < (uint64_t)job->code_count ? job->line_of[code] : -1;
            }
            for (int i = 1; i < alike; i++) owner[i] = owner[0];
            for (int i = 0; i < n; i++) mixed |= owner[i] ^ owner[0], unusable |= (uint64_t)owner[i] >= lines;
        }
        if (unusable && !weighted && !mixed && (uint64_t)owner[0] < lines) { /* only x and y need to close up */
            int kept = 0;
            for (int i = 0; i < n; i++) closed[0][kept] = x[i], closed[1][kept] = y[i], kept += !isunordered(x[i], y[i]);
            x = closed[0], y = closed[1], n = kept;
        } else if (unusable) {
            int kept = 0;
            for (int i = 0; i < n; i++) {
                const int used = !isunordered(x[i], y[i]) & (w[i] > 0) & ((uint64_t)owner[i] < lines);
                buffers[0][kept] = x[i], buffers[1][kept] = y[i], w[kept] = w[i], owner[kept] = owner[i];
                kept += used;
            }
            x = buffers[0], y = buffers[1], n = kept;
        }
        uintptr_t ahead[4] = {[3] = (uintptr_t)job->codes + (start + BATCH) * sizeof(int64_t)};
        for (int c = 0; c < 3; c++) ahead[c] = (uintptr_t)job->columns[c].data + (start + BATCH) * job->columns[c].width;
        const int unmixed = mixed || n <= LANES ? 0 : (n - 1) / LANES * LANES, lead = n - unmixed;
        int i = 0;
        for (; i + FEW <= lead; i += FEW) {
            for (int c = 0; c < 4; c++)
                for (int row = i; row < i + FEW; row += LANES) PREFETCH(ahead[c] + row * sizeof(double));
            add_mixed(job, x + i, y + i, w + i, owner + i, FEW, lead - i - FEW);
        }
        add_mixed(job, x + i, y + i, w + i, owner + i, lead - i, 0);
        if (unmixed && weighted) add_unmixed(job, x + lead - 1, y + lead - 1, w + lead - 1, owner[0], unmixed + 1, ahead, 1);
        else if (unmixed) add_unmixed(job, x + lead - 1, y + lead - 1, w + lead - 1, owner[0], unmixed + 1, ahead, 0);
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
