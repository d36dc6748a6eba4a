/* How the size of each line's residuals changes along x: SD = a + b z + c |z|, by reweighted least squares. */
#include "kernel.h"

typedef struct { double a, b, c, floor, bends, most_sds, squares; } Shape; /* _kernel.pyi describes these */
typedef struct {
    Shape *shapes;
    const int64_t *counts;
    const double *z, *sizes;
    Py_ssize_t lines, count, rounds;
} Job;

INLINE double sd_at(Shape shape, double z) {
    const double sd = shape.a + shape.b * z + shape.c * fabs(z);
    return MOST(shape.floor, sd);
}

INLINE Shape refitted(Shape shape, const double *z, const double *sizes, Py_ssize_t n) {
    double aa = 0, ab = 0, ac = 0, bb = 0, bc = 0, a = 0, b = 0, c = 0;
    _Pragma("omp simd reduction(+:aa, ab, ac, bb, bc, a, b, c)")
    for (Py_ssize_t i = 0; i < n; i++) {
        const double sd = sd_at(shape, z[i]), w = 1 / (sd * sd), seen = LEAST(shape.most_sds * sd, sizes[i]);
        const double w_z = w * z[i], w_far = fabs(w_z);
        aa += w, ab += w_z, ac += w_far, bb += w_z * z[i], bc += w_far * z[i];
        a += w * seen, b += w_z * seen, c += w_far * seen;
    }
    const double ridge = 1e-12 * aa; /* so that a term that adds nothing gets nothing */
    double cc = bb * shape.bends + ridge;
    aa += ridge, bb += ridge, ac *= shape.bends, bc *= shape.bends, c *= shape.bends;
    /* Gauss's elimination */
    bb -= ab * (ab / aa), bc -= ac * (ab / aa), b -= a * (ab / aa);
    cc -= ac * (ac / aa) + bc * (bc / bb), c -= a * (ac / aa) + b * (bc / bb);
    shape.c = c / cc;
    shape.b = (b - bc * shape.c) / bb;
    shape.a = (a - ab * shape.b - ac * shape.c) / aa;
    return shape;
}

INLINE void fit_spread(Job *job) {
    for (Py_ssize_t line = 0, start = 0; line < job->lines; line++) {
        const Py_ssize_t n = MOST(LEAST(job->counts[line], job->count - start), 0);
        const double *z = job->z + start, *sizes = job->sizes + start;
        Shape shape = job->shapes[line];
        for (int round = 0; round < job->rounds; round++) shape = refitted(shape, z, sizes, n);
        double squares = 0;
        _Pragma("omp simd reduction(+:squares)")
        for (Py_ssize_t i = 0; i < n; i++) {
            const double ratio = sizes[i] / sd_at(shape, z[i]);
            squares += ratio * ratio;
        }
        shape.squares = squares;
        job->shapes[line] = shape, start += n;
    }
}
FOR_EACH_CPU(fit_spread, Job)

PyObject *call_fit_spread(PyObject *module, PyObject *arguments) {
    PyObject *shapes, *counts, *z, *sizes;
    Job job = {.lines = -1, .count = -1};
    if (!PyArg_ParseTuple(arguments, "OOOOn", &shapes, &counts, &z, &sizes, &job.rounds)) return NULL;
    Loans loans = {0};
    job.shapes = borrow(&loans, shapes, "d", FIELDS_OF(Shape), &job.lines, WRITTEN);
    job.counts = borrow(&loans, counts, "lq", 1, &job.lines, NEEDED);
    job.z = borrow(&loans, z, "d", 1, &job.count, NEEDED);
    job.sizes = borrow(&loans, sizes, "d", 1, &job.count, NEEDED);
    RUN(loans, fit_spread, job)
    return repay(&loans, 0);
}
