/* Sums of powers of d = x − pilot x and of r, the residual from a pilot line. powers.py says what they are for.
 * sum_rows.c hands over each tile while it is in the cache. These need no more than a double's precision.
 */
#include "powers.h"

enum { FEW = 4 }; /* lanes, short of AVX-512: with more, a loop's sums would not fit in the registers */
#ifdef __GNUC__
#define EACH_OF_FEW _Pragma("omp simd simdlen(4)") for (int k = 0; k < FEW; k++)
#else
#define EACH_OF_FEW for (int k = 0; k < FEW; k++)
#endif

typedef enum { LOW_POWERS, HIGH_POWERS, STEPS } Loop;
typedef struct { const double *x, *y, *w; int count; } Rows;
typedef struct { Carrier *carrier; const Tile *tile; } Job;

#define ADD(term, a) sum[term][k] += (a)
#define ADD_PRODUCT(term, a, b) sum[term][k] = fma(a, b, sum[term][k])

/* Row i's terms, to lane k. Its weight counts so many `times`; for steps, that says only whether it has one. */
INLINE void add_row(double sum[][LANES], const int k, const Loop loop, const int times, Pilot pilot, Rows rows,
                    Py_ssize_t i) {
    const double x = rows.x[i], y = rows.y[i], given = times ? rows.w[i] : 1.0, w = times == 2 ? given * given : given;
    const double d = x - pilot.x, r = fma(-pilot.slope, d, y - pilot.y), dd = d * d, dr = d * r, rr = r * r;
    if (loop == LOW_POWERS) {
        ADD(ONE, w), ADD(D, w * d), ADD(R, w * r), ADD(DD, w * dd), ADD(DR, w * dr), ADD(RR, w * rr);
        ADD_PRODUCT(DDD, w * dd, d), ADD_PRODUCT(DDR, w * dd, r), ADD_PRODUCT(DRR, w * rr, d), ADD_PRODUCT(RRR, w * rr, r);
    } else if (loop == HIGH_POWERS) {
        const double pull = w * rr, pull_d = pull * d, pull_dd = pull * dd;
        ADD_PRODUCT(DDDD, w * dd, dd), ADD_PRODUCT(DDDR, w * dd, dr), ADD(DDRR, pull_dd);
        ADD_PRODUCT(DRRR, pull_d, r), ADD_PRODUCT(RRRR, pull, rr);
        ADD_PRODUCT(PULLS, pull, pull);
        ADD_PRODUCT(PULLS + 1, pull, pull_d), ADD_PRODUCT(PULLS + 2, pull_d, pull_d);
        ADD_PRODUCT(PULLS + 3, pull_d, pull_dd), ADD_PRODUCT(PULLS + 4, pull_dd, pull_dd);
    } else {
        const double dx = x - rows.x[i - 1], dy = y - rows.y[i - 1];
        const double step_r = fma(-pilot.slope, dx, dy), step_q = dx * fma(2, d, -dx);
        const double v = times ? 2 * w * (rows.w[i - 1] / (w + rows.w[i - 1])) : 1.0;
        ADD_PRODUCT(STEP_RR, v * step_r, step_r), ADD_PRODUCT(STEP_RD, v * step_r, dx), ADD_PRODUCT(STEP_RQ, v * step_r, step_q);
        ADD_PRODUCT(STEP_DD, v * dx, dx), ADD_PRODUCT(STEP_DQ, v * dx, step_q), ADD_PRODUCT(STEP_QQ, v * step_q, step_q);
        ADD(RISES, dx > 0 ? 1.0 : 0.0), ADD(FALLS, dx < 0 ? 1.0 : 0.0), ADD(TRAVEL, fabs(dy));
    }
}

INLINE double of_few(const double *lanes) { return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]); }

/* Add the terms from `first` to before `end` to the totals. */
INLINE void add_rows(double *totals, const int first, const int end, const Loop loop, const int times, Pilot pilot,
                     Rows rows) {
    double all[TERMS][LANES], few[TERMS][LANES], one[TERMS][LANES];
    Py_ssize_t i = loop == STEPS;
    if (fitline_processor == AVX512 && rows.count > LANES) {
        UNROLLED for (int term = first; term < end; term++) EACH_LANE all[term][k] = 0;
        for (; i + LANES <= rows.count; i += LANES) EACH_LANE add_row(all, k, loop, times, pilot, rows, i + k);
        UNROLLED for (int term = first; term < end; term++) totals[term] += of_few(all[term]) + of_few(all[term] + FEW);
    } else {
        UNROLLED for (int term = first; term < end; term++) EACH_OF_FEW few[term][k] = 0;
        for (; i + FEW <= rows.count; i += FEW) EACH_OF_FEW add_row(few, k, loop, times, pilot, rows, i + k);
        UNROLLED for (int term = first; term < end; term++) totals[term] += of_few(few[term]);
    }
    UNROLLED for (int term = first; term < end; term++) one[term][0] = totals[term];
    for (; i < rows.count; i++) add_row(one, 0, loop, times, pilot, rows, i);
    UNROLLED for (int term = first; term < end; term++) totals[term] = one[term][0];
}

/* The usable rows, closed up in the buffers. */
INLINE Rows without_holes(Rows rows, double buffers[3][TILE], const int weighted) {
    int kept = 0;
    for (int i = 0; i < rows.count; i++) {
        buffers[0][kept] = rows.x[i], buffers[1][kept] = rows.y[i];
        if (weighted) buffers[2][kept] = rows.w[i];
        kept += !isunordered(rows.x[i], rows.y[i]) & (!weighted || rows.w[i] > 0);
    }
    return (Rows){buffers[0], buffers[1], buffers[2], kept};
}

/* Count the rows at x, if it is no less far out than the end so far. `outward` is −1 or 1. */
INLINE void count_at_end(End *end, double x, double outward, Rows rows, int is_strictly_sorted) {
    if (x * outward < end->x * outward) return;
    if (x != end->x) *end = (End){x, 0};
    int64_t found = 0;
    if (is_strictly_sorted) found = (rows.x[0] == x) | (rows.x[rows.count - 1] == x);
    else for (int i = 0; i < rows.count; i++) found += rows.x[i] == x;
    end->rows += found;
}

/* Some rows of one strip. */
INLINE void add_to_strip(Carrier *carrier, Strip *strip, Rows rows, const Tile *tile, const int weighted) {
    Powers *powers = carrier->powers;
    const Pilot pilot = carrier->pilot;
    double own[TERMS] = {0};
    add_rows(own, weighted ? ONE : D, DDDD, LOW_POWERS, weighted, pilot, rows);
    add_rows(own, DDDD, weighted ? PULLS : STEP_RR, HIGH_POWERS, weighted, pilot, rows);
    add_rows(own, STEP_RR, TERMS, STEPS, weighted, pilot, rows);
    const int is_strictly_sorted = MOST(own[RISES], own[FALLS]) == rows.count - 1;
    count_at_end(&powers->least, tile->x_min, -1, rows, is_strictly_sorted);
    count_at_end(&powers->most, tile->x_max, 1, rows, is_strictly_sorted);
    if (!isnan(carrier->last_x)) {
        const double x[] = {carrier->last_x, rows.x[0]}, y[] = {carrier->last_y, rows.y[0]};
        const double w[] = {carrier->last_w, weighted ? rows.w[0] : 1.0};
        add_rows(own, STEP_RR, TERMS, STEPS, weighted, pilot, (Rows){x, y, w, 2});
    }
    carrier->last_x = rows.x[rows.count - 1], carrier->last_y = rows.y[rows.count - 1];
    if (!weighted) own[ONE] = rows.count;
    for (int term = 0; term < TERMS; term++) powers->terms[weighted][term] += own[term];
    strip->rows += rows.count, strip->w += own[ONE], strip->w_d += own[D], strip->w_r += own[R];
    strip->w_dd += own[DD], strip->w_dr += own[DR];
    if (!weighted) return;

    carrier->last_w = rows.w[rows.count - 1];
    add_rows(powers->terms[0], ONE, DDR, LOW_POWERS, 0, pilot, rows);
    add_rows(powers->terms[0], DDDD, DDDR, HIGH_POWERS, 0, pilot, rows);
    add_rows(powers->terms[2], ONE, DDDD, LOW_POWERS, 2, pilot, rows);
    add_rows(powers->terms[2], DDDD, STEP_RR, HIGH_POWERS, 2, pilot, rows);
    int64_t heavier = 0; /* which is seldom so, and quicker to ask than to find the heaviest */
    for (int i = 0; i < rows.count; i++) heavier |= rows.w[i] > powers->w_max;
    for (int i = 0; heavier && i < rows.count; i++) powers->w_max = MOST(rows.w[i], powers->w_max);
}

INLINE void carry(Job *job) {
    const Tile *tile = job->tile;
    const double *x = tile->columns[0], *y = tile->columns[1], *w = tile->columns[2];
    const Py_ssize_t strip_rows = job->carrier->strip_rows;
    ALIGNED double buffers[3][TILE];
    for (Py_ssize_t i = 0; i < tile->count; i += strip_rows) {
        Strip *strip = job->carrier->strips + (tile->start + i) / strip_rows;
        Rows rows = {x + i, y + i, w ? w + i : NULL, (int)LEAST(strip_rows, tile->count - i)};
        if (tile->holes) rows = w ? without_holes(rows, buffers, 1) : without_holes(rows, buffers, 0);
        if (rows.count && w) add_to_strip(job->carrier, strip, rows, tile, 1);
        else if (rows.count) add_to_strip(job->carrier, strip, rows, tile, 0);
    }
}
FOR_EACH_CPU(carry, Job)

void start_carrying(Carrier *carrier, Py_ssize_t rows) {
    *carrier->powers = (Powers){.least.x = INFINITY, .most.x = -INFINITY};
    memset(carrier->strips, 0, strips_for(carrier, rows) * sizeof(Strip));
    carrier->last_x = NAN;
}

void carry_powers(Carrier *carrier, const Tile *tile) { carry_fastest(&(Job){carrier, tile}); }
