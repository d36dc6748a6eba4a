/* The least-squares line of the window that ends at each row, in a time that does not depend on its length.
 *
 * A window is a suffix of the rows up to a pivot, plus a prefix of those after it, so no row is ever subtracted.
 * Both parts are measured from the pivot, and serve only the windows that hold it.
 */
#include "kernel.h"

typedef struct { double rows, w, x, y, xx, xy, yy; } Part; /* the means, and the sums about them */
typedef struct { double x, x_low, y, y_low; } Point;
typedef struct {
    double *slopes, *intercepts, *rows;
    Part *suffixes;
    const double *x, *y, *w, *x_low, *y_low;
    const int64_t *floors;
    const Point *through;
    Py_ssize_t count, length, least, room;
} Job;

INLINE int is_usable(const Job *job, Py_ssize_t i, const int plain) {
    return !isunordered(job->x[i], job->y[i]) && (plain || !job->w || job->w[i] > 0);
}

INLINE Point point_at(const Job *job, Py_ssize_t i, const int plain) {
    return (Point){job->x[i], !plain && job->x_low ? job->x_low[i] : 0, job->y[i], !plain && job->y_low ? job->y_low[i] : 0};
}

/* Chan's rule for joining two parts. Weighted means move from the heavier one's, which keeps their digits. */
INLINE Part joined(Part a, Part b, const int plain) {
    double w = a.w + b.w, per_w = 1 / w, dx = b.x - a.x, dy = b.y - a.y, share = b.w * per_w, both = a.w * share;
    const int from_a = plain || a.w >= b.w;
    double step = from_a ? share : -a.w * per_w, pull = dx * both;
    return (Part){plain ? w : a.rows + b.rows, w, fma(dx, step, from_a ? a.x : b.x), fma(dy, step, from_a ? a.y : b.y),
                  fma(pull, dx, a.xx + b.xx), fma(pull, dy, a.xy + b.xy), plain ? 0 : fma(dy * both, dy, a.yy + b.yy)};
}

/* A row whose products could overflow or underflow makes the sums NaN. */
INLINE Part with_row(Part part, const Job *job, Py_ssize_t i, Point pivot, const int plain) {
    if (!is_usable(job, i, plain)) return part;
    Point row = point_at(job, i, plain);
    double x = row.x - pivot.x, y = row.y - pivot.y, w = !plain && job->w ? job->w[i] : 1;
    if (!plain) x += row.x_low - pivot.x_low, y += row.y_low - pivot.y_low;
    if (!plain && !(is_ordinary(x) && is_ordinary(y) && is_ordinary(w))) part.xx = NAN;
    return joined(part, (Part){1, w, x, y, -0.0, -0.0, -0.0}, plain); /* adding -0 compiles to nothing */
}

/* Rounding builds up over a very long run of rows. So each LEG of it is summed again alone, and joined to the
 * `settled` legs before it. Row i is the run's nth, and the run goes this way: 1 or -1. */
enum { LEG = 1024, LONG_WINDOW = 32 * LEG };
INLINE Part extended(Part run, Part *settled, const Job *job, Py_ssize_t i, size_t nth, int way, Point pivot,
                     const int plain) {
    if (nth % LEG || job->room <= LONG_WINDOW) return with_row(run, job, i, pivot, plain);
    Part leg = {0};
    for (int back = 0; back < LEG; back++) leg = with_row(leg, job, i - way * back, pivot, plain);
    if (nth == LEG) *settled = leg;
    else if (leg.rows) *settled = joined(*settled, leg, plain);
    return *settled;
}

INLINE void slide(Job *given, const int plain) {
    Job own = *given, *job = &own;
    Py_ssize_t pivot = -1, last_usable = -1;
    Part prefix = {0}, settled = {0};
    Point from = {0};
    for (Py_ssize_t i = 0; i < job->count; i++) {
        Py_ssize_t start = MOST(i - job->length + 1, job->floors ? job->floors[i] : 0);
        start = MOST(start, MOST(0, i - job->room + 1));
        if (is_usable(job, i, plain)) last_usable = i;
        if (start <= pivot) prefix = extended(prefix, &settled, job, i, i - pivot, 1, from, plain);
        else if (start <= last_usable) {
            Part suffix = prefix = (Part){0};
            from = point_at(job, pivot = last_usable, plain);
            for (Py_ssize_t j = pivot; j >= start; j--)
                job->suffixes[pivot - j] = suffix = extended(suffix, &settled, job, j, pivot - j + 1, -1, from, plain);
            settled = prefix;
        }
        Part all = start <= pivot ? joined(job->suffixes[pivot - start], prefix, plain) : (Part){0};
        /* The pivot was a poor origin if it lies far from the rows that carry the weight. */
        int sound = plain || ((all.w * all.x * all.x <= 0x1p20 * all.xx) & (all.w * all.y * all.y <= 0x1p20 * all.yy));
        double x = from.x + (from.x_low + all.x), y = from.y + (from.y_low + all.y);
        if (!plain && job->through) {
            Point fixed = *job->through;
            double dx = (from.x - fixed.x) + (from.x_low - fixed.x_low) + all.x;
            double dy = (from.y - fixed.y) + (from.y_low - fixed.y_low) + all.y;
            all.xx += all.w * dx * dx, all.xy += all.w * dx * dy, x = fixed.x, y = fixed.y;
            sound &= is_ordinary(dx) & is_ordinary(dy);
        }
        double slope = all.rows < job->least ? NAN : sound ? all.xy / all.xx : INFINITY;
        job->slopes[i] = slope;
        if (job->intercepts) job->intercepts[i] = y - slope * x;
        if (job->rows) job->rows[i] = all.rows;
    }
}

INLINE int is_extreme(double value) { return (fabs(value) > 0x1p140) | ((fabs(value) < 0x1p-140) & (value != 0)); }

/* Plain rows weigh the same, and are single floats whose differences are all ordinary. */
INLINE void slide_windows(Job *job) {
    int64_t extreme = 0;
    for (Py_ssize_t i = 0; i < job->count; i++) extreme |= is_extreme(job->x[i]) | is_extreme(job->y[i]);
    if (extreme || job->w || job->x_low || job->y_low || job->through) slide(job, 0);
    else slide(job, 1);
}
FOR_EACH_CPU(slide_windows, Job)

PyObject *call_slide_windows(PyObject *module, PyObject *arguments) {
    PyObject *slopes, *intercepts, *rows, *room, *x, *y, *w, *x_low, *y_low, *floors, *through;
    Job job = {.count = -1, .room = -1};
    if (!PyArg_ParseTuple(arguments, "OOOOOOOOOOOnn", &slopes, &intercepts, &rows, &room, &x, &y, &w, &x_low, &y_low,
                          &floors, &through, &job.length, &job.least))
        return NULL;
    Loans loans = {0};
    Py_ssize_t one = 1;
    job.slopes = borrow(&loans, slopes, "d", 1, &job.count, WRITTEN);
    job.intercepts = borrow(&loans, intercepts, "d", 1, &job.count, WRITTEN | OPTIONAL);
    job.rows = borrow(&loans, rows, "d", 1, &job.count, WRITTEN | OPTIONAL);
    job.suffixes = borrow(&loans, room, "d", FIELDS_OF(Part), &job.room, WRITTEN);
    job.x = borrow(&loans, x, "d", 1, &job.count, NEEDED);
    job.y = borrow(&loans, y, "d", 1, &job.count, NEEDED);
    job.w = borrow(&loans, w, "d", 1, &job.count, OPTIONAL);
    job.x_low = borrow(&loans, x_low, "d", 1, &job.count, OPTIONAL);
    job.y_low = borrow(&loans, y_low, "d", 1, &job.count, OPTIONAL);
    job.floors = borrow(&loans, floors, "lq", 1, &job.count, OPTIONAL);
    job.through = borrow(&loans, through, "d", FIELDS_OF(Point), &one, OPTIONAL);
    RUN(loans, slide_windows, job)
    return repay(&loans, 0);
}
