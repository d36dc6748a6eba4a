/* Student's t for many lines at once. Loading SciPy for it would take longer than reading a million rows.
 *
 * With a = df/2 and u = ln(1 + t^2/df), the two tails hold A(u)/A(0), where A(u) is the integral of
 * exp(-a s)/sqrt(1 - exp(-s)) from s = u to infinity.
 */
#include "kernel.h"

static const double PI = 3.141592653589793, LARGE = 20; /* from this a, the series has all its digits up to u = 1 */
/* (sinh(s/2)/(s/2))^(-1/2), in powers of s^2 */
static const double SERIES[] = {
    1.0, -0.020833333333333332, 0.00039062499999999997, -7.879670965608464e-06, 1.6967665791721772e-07,
    -3.805064191721903e-09, 8.748377596315398e-11, -2.044523359411971e-12, 4.833351797967696e-14,
    -1.1524341017673834e-15, 2.7660520435993624e-17, -6.674281950891638e-19, 1.6174550771815743e-20,
    -3.9339779200913644e-22,
};

/* The integrand is exp(-(a - 1/4) s)/sqrt(s) times the series, whose terms integrate one from the last. */
static double area_for_large_a(double a, double u) {
    double rate = a - 0.25, per_rate = 1 / rate, power = 0.5, total = 0;
    double integral = sqrt(PI * per_rate) * erfc(sqrt(rate * u)), boundary = sqrt(u) * exp(-rate * u);
    for (int term = 0; term < FIELDS_OF(SERIES) && total + SERIES[term] * integral != total; term++) {
        total += SERIES[term] * integral;
        for (int twice = 0; twice < 2; twice++, boundary *= u, power++) integral = (power * integral + boundary) * per_rate;
    }
    return total;
}

/* Integrating by parts raises a by 1 and leaves a positive term, so nothing cancels. */
static double area(double a, double u) {
    if (a >= LARGE && u <= 1) return area_for_large_a(a, u);
    double total = 0, factor = 1, edge = exp(-a * u) * sqrt(-expm1(-u)), decay = exp(-u);
    for (; a < LARGE || u > 1; factor *= (a + 0.5) / a, edge *= decay, a++) {
        double term = factor * edge / a;
        if (u > 1 && term <= 1e-17 * total) return total;
        total += term;
    }
    return total + factor * area_for_large_a(a, u);
}

/* p, and how fast it falls with ln t. `whole` is A(0). */
static double tails(double t, double df, double whole, double *fall) {
    if (fall) *fall = 0;
    if (isinf(t)) return 0;
    if (isinf(df)) {
        if (fall) *fall = t * exp(-t * t / 2) * sqrt(2 / PI);
        return erfc(t / sqrt(2));
    }
    double u = t < 1e100 ? log1p(t * t / df) : 2 * log(t) - log(df);
    if (fall) *fall = 2 * exp(-df / 2 * u) * sqrt(-expm1(-u)) / whole;
    double p = area(df / 2, u) / whole;
    return LEAST(p, 1.0);
}

/* Newton's method on ln p against ln t, which is concave, and so converges. */
static double reach(double level, double df, double start) {
    double t = start, step = 1, fall, whole = isinf(df) ? 1 : area(df / 2, 0);
    for (int round = 0; round < 2000 && fabs(step) >= 1e-9; round++) {
        double p = tails(t, df, whole, &fall);
        if (!fall) break;
        step = log(p / (1 - level)) * p / fall;
        t *= exp(LEAST(step, 1.0));
    }
    return t;
}

/* Lines often share their degrees of freedom, so what depends on those alone is remembered. */
enum { REMEMBERED = 1024 };
typedef struct { double *found; const double *df, *t; double level; Py_ssize_t count; } Job;

static void each_line_fastest(Job *job) {
    struct { double df, value; } known[REMEMBERED];
    const int slots = (int)LEAST(job->count, REMEMBERED);
    const double z = job->t ? 0 : reach(job->level, INFINITY, 2); /* a start, with its first correction below */
    for (int slot = 0; slot < slots; slot++) known[slot].df = 0;
    for (Py_ssize_t i = 0; i < job->count; i++) {
        const double df = job->df[i];
        job->found[i] = NAN;
        if (!(df > 0) || (job->t && isnan(job->t[i]))) continue;
        const int slot = (int)LEAST(df, 1e9) % slots;
        if (known[slot].df != df) known[slot].value =
            !job->t ? reach(job->level, df, z + z * (z * z + 1) / (4 * MOST(df, 4))) : isinf(df) ? 1 : area(df / 2, 0);
        known[slot].df = df;
        job->found[i] = job->t ? tails(fabs(job->t[i]), df, known[slot].value, NULL) : known[slot].value;
    }
}

static PyObject *run(PyObject *found, PyObject *df, PyObject *t, double level) {
    Loans loans = {0};
    Job job = {.level = level, .count = -1};
    job.found = borrow(&loans, found, "d", 1, &job.count, WRITTEN);
    job.df = borrow(&loans, df, "d", 1, &job.count, NEEDED);
    job.t = t ? borrow(&loans, t, "d", 1, &job.count, NEEDED) : NULL;
    RUN(loans, each_line, job)
    return repay(&loans, 0);
}

PyObject *call_student_p(PyObject *module, PyObject *arguments) {
    PyObject *found, *df, *t;
    return PyArg_ParseTuple(arguments, "OOO", &found, &df, &t) ? run(found, df, t, 0) : NULL;
}

PyObject *call_student_reach(PyObject *module, PyObject *arguments) {
    PyObject *found, *df;
    double level;
    return PyArg_ParseTuple(arguments, "OOd", &found, &df, &level) ? run(found, df, NULL, level) : NULL;
}
