/* The hot loops: sums of w, wx, wy, wxx, wxy and wyy, to about twice the precision of a double.
 *
 * sum_rows is the quick loop, for ordinary data. sum_groups is the careful one, for everything else.
 * sums.py chooses between them and checks what they return; twin.py is sum_groups in NumPy.
 * Every step relies on plain IEEE rounding: never build this with fast-math or contraction.
 */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__) && defined(__GLIBC__) && defined(__GNUC__)
#define PER_CPU(...) __attribute__((target_clones(__VA_ARGS__, "default")))
#else
#define PER_CPU(...)
#endif
#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define PREFETCH(address) __builtin_prefetch((const void *)(address))
#define EACH_LANE _Pragma("omp simd") for (int k = 0; k < LANES; k++)
#else
#define INLINE static inline
#define ALIGNED
#define PREFETCH(address)
#define EACH_LANE for (int k = 0; k < LANES; k++)
#endif
#define LEAST(a, b) ((a) < (b) ? (a) : (b)) /* b if a is NaN */
#define MOST(a, b) ((a) > (b) ? (a) : (b))

enum { W, X, Y, XX, XY, YY, SUMS };
enum { LANES = 8, TILE = 1024 };

/* One row of the table in twin.py, which names the same fields. */
typedef struct {
    double high[SUMS], low[SUMS];
    double x_shift, y_shift, x_shift_low, y_shift_low;
    double rows, x_min, x_max, skipped;
} Totals;

typedef struct { double y_min, y_max, w_min; } Extremes;
typedef struct { const char *data; Py_ssize_t width; } Column;

/* Returns a + b as rounded, and what the rounding lost (Knuth's TwoSum). */
INLINE double two_sum(double a, double b, double *lost) {
    double sum = a + b, b_part = sum - a;
    *lost = (a - (sum - b_part)) + (b - b_part);
    return sum;
}

/* (high, low) += (term, term_low), leaving low smaller than high's last digit. */
INLINE void add_pair(double *high, double *low, double term, double term_low) {
    double lost, sum = two_sum(*high, term, &lost);
    lost += *low + term_low;
    *high = sum + lost;
    *low = lost - (*high - sum);
}

/* ---- The quick loop ---- */

typedef struct {
    ALIGNED double dx[TILE], dy[TILE], w[TILE];
    double bound[SUMS][LANES];
    double high[SUMS][LANES], low[SUMS][LANES];
    double rows[LANES], x_min[LANES], x_max[LANES], y_min[LANES], y_max[LANES], w_min[LANES];
} Lanes;

/* A tile of a column as doubles. The last one is padded with missing values. */
INLINE const double *load_tile(Column column, Py_ssize_t start, Py_ssize_t count, double *buffer) {
    const double *doubles = (const double *)column.data;
    const float *floats = (const float *)column.data;
    if (column.width == sizeof(double) && count >= TILE) return doubles + start;
    if (count >= TILE)
        for (int i = 0; i < TILE; i++) buffer[i] = floats[start + i];
    else
        for (int i = 0; i < TILE; i++)
            buffer[i] = i >= count ? NAN : column.width == sizeof(double) ? doubles[start + i] : floats[start + i];
    return buffer;
}

/* Find a tile's extremes and a bound on each of its sums, and return how many rows it leaves out.
 * Blanking those rows in a shifted copy takes time: without it, this gives up with -1 if there are any. */
INLINE int survey_tile(Lanes *restrict lanes, const double *const *tile, const Totals *totals,
                       const uintptr_t *ahead, const int weighted, const int blanking) {
    const double *restrict x = tile[0], *restrict y = tile[1], *restrict w = tile[2];
    const double x_shift = totals->x_shift, y_shift = totals->y_shift;
    double rows[LANES] = {0}, sw[LANES] = {0}, sxx[LANES] = {0}, syy[LANES] = {0};
    double x_min[LANES], x_max[LANES], y_min[LANES], y_max[LANES], w_min[LANES];
    EACH_LANE {
        x_min[k] = y_min[k] = w_min[k] = INFINITY;
        x_max[k] = y_max[k] = -INFINITY;
    }
    for (int i = 0; i < TILE; i += LANES) {
        /* Half of the next x is fetched here and the rest while summing, so that memory never idles. */
        PREFETCH(ahead[0] + i / 2 * sizeof(double));
        EACH_LANE {
            double xi = x[i + k], yi = y[i + k], wi = weighted ? w[i + k] : 1.0;
            int used = (!blanking) | (!isunordered(xi, yi) & (wi > 0)); /* no branch, so that it vectorises */
            double dx = used ? xi - x_shift : 0.0, dy = used ? yi - y_shift : 0.0, x_used = used ? xi : NAN;
            if (blanking) {
                lanes->dx[i + k] = dx;
                lanes->dy[i + k] = dy;
            }
            x_min[k] = LEAST(x_used, x_min[k]);
            x_max[k] = MOST(x_used, x_max[k]);
            y_min[k] = LEAST(yi, y_min[k]);
            y_max[k] = MOST(yi, y_max[k]);
            if (blanking) rows[k] += used ? 1.0 : 0.0;
            if (weighted) {
                w_min[k] = LEAST(wi, w_min[k]);
                wi = used ? wi : 0.0;
                if (blanking) lanes->w[i + k] = wi;
                sw[k] += wi;
            }
            sxx[k] = fma(wi * dx, dx, sxx[k]);
            syy[k] = fma(wi * dy, dy, syy[k]);
        }
    }
    double used = 0;
    for (int k = 0; k < LANES; k++) {
        if (!blanking && (isunordered(sxx[k], syy[k]) || w_min[k] <= 0)) return -1;
        used += rows[k] = blanking ? rows[k] : TILE / LANES;
    }
    EACH_LANE { /* By Cauchy-Schwarz no partial sum passes a quarter of its bound. */
        double weight = weighted ? sw[k] : rows[k];
        lanes->bound[W][k] = 4 * weight;
        lanes->bound[X][k] = 4 * sqrt(weight) * sqrt(sxx[k]);
        lanes->bound[Y][k] = 4 * sqrt(weight) * sqrt(syy[k]);
        lanes->bound[XX][k] = 4 * sxx[k];
        lanes->bound[XY][k] = 4 * sqrt(sxx[k]) * sqrt(syy[k]);
        lanes->bound[YY][k] = 4 * syy[k];
        lanes->rows[k] += rows[k];
        lanes->x_min[k] = LEAST(x_min[k], lanes->x_min[k]);
        lanes->x_max[k] = MOST(x_max[k], lanes->x_max[k]);
        lanes->y_min[k] = LEAST(y_min[k], lanes->y_min[k]);
        lanes->y_max[k] = MOST(y_max[k], lanes->y_max[k]);
        lanes->w_min[k] = LEAST(w_min[k], lanes->w_min[k]);
    }
    return TILE - (int)used;
}

/* (high, low) += a * b, where high is far the larger: the step in high is then exact, and one more
 * FMA recovers what it missed. That is four operations, where TwoProduct and TwoSum take ten. */
INLINE void add_small_product(double *high, double *low, double a, double b) {
    double sum = fma(a, b, *high);
    *low += fma(a, b, *high - sum);
    *high = sum;
}

/* Sum a surveyed tile. Each sum starts at its bound, to stay far larger than its terms. */
INLINE void sum_tile(Lanes *lanes, const double *const *tile, double x_shift, double y_shift,
                     const uintptr_t *ahead, const int weighted) {
    double high[SUMS][LANES], low[SUMS][LANES] = {{0}};
    memcpy(high, lanes->bound, sizeof high);
    for (int i = 0; i < TILE; i += LANES) {
        PREFETCH(ahead[0] + (TILE + i) / 2 * sizeof(double));
        for (int column = 1; column < 2 + weighted; column++) PREFETCH(ahead[column] + i * sizeof(double));
        EACH_LANE {
            double dx = tile[0][i + k] - x_shift, dy = tile[1][i + k] - y_shift;
            double w = weighted ? tile[2][i + k] : 1.0, wx = w * dx, wy = w * dy;
            add_small_product(&high[X][k], &low[X][k], w, dx);
            add_small_product(&high[Y][k], &low[Y][k], w, dy);
            add_small_product(&high[XX][k], &low[XX][k], wx, dx);
            add_small_product(&high[XY][k], &low[XY][k], wx, dy);
            add_small_product(&high[YY][k], &low[YY][k], wy, dy);
            if (weighted) {
                double wx_low = fma(w, dx, -wx), wy_low = fma(w, dy, -wy);
                add_small_product(&high[W][k], &low[W][k], w, 1.0);
                low[XX][k] = fma(wx_low, dx, low[XX][k]);
                low[XY][k] = fma(wx_low, dy, low[XY][k]);
                low[YY][k] = fma(wy_low, dy, low[YY][k]);
            }
        }
    }
    for (int sum = 0; sum < SUMS; sum++)
        EACH_LANE add_pair(&lanes->high[sum][k], &lanes->low[sum][k], high[sum][k] - lanes->bound[sum][k], low[sum][k]);
}

/* Returns how many rows were left out. Where the last tile had holes, this one is likely to. */
INLINE int add_tile(Lanes *lanes, const double *const *tile, const Totals *totals, const uintptr_t *ahead,
                    int holes, const int weighted) {
    if (!holes && survey_tile(lanes, tile, totals, ahead, weighted, 0) == 0) {
        sum_tile(lanes, tile, totals->x_shift, totals->y_shift, ahead, weighted);
        return 0;
    }
    holes = survey_tile(lanes, tile, totals, ahead, weighted, 1);
    sum_tile(lanes, (const double *[]){lanes->dx, lanes->dy, lanes->w}, 0.0, 0.0, ahead, weighted);
    return holes;
}

/* Exact only if subtracting the shifts is: the caller checks that against the extremes. */
PER_CPU("avx512f", "fma") static Extremes sum_rows(Totals *totals, const Column *columns, Py_ssize_t count) {
    const int weighted = columns[2].data != NULL;
    double buffers[3][TILE];
    Lanes lanes = {0};
    int holes = 0;
    EACH_LANE {
        lanes.x_min[k] = lanes.y_min[k] = lanes.w_min[k] = INFINITY;
        lanes.x_max[k] = lanes.y_max[k] = -INFINITY;
    }
    for (Py_ssize_t start = 0; start < count; start += TILE) {
        const double *tile[3] = {NULL};
        uintptr_t ahead[3];
        for (int c = 0; c < 2 + weighted; c++) {
            tile[c] = load_tile(columns[c], start, count - start, buffers[c]);
            ahead[c] = (uintptr_t)columns[c].data + (start + TILE) * columns[c].width;
        }
        /* Constant arguments give each case a loop of its own. */
        if (weighted) holes = add_tile(&lanes, tile, totals, ahead, holes, 1);
        else holes = add_tile(&lanes, tile, totals, ahead, holes, 0);
    }
    Extremes seen = {INFINITY, -INFINITY, INFINITY};
    totals->x_min = INFINITY;
    totals->x_max = -INFINITY;
    for (int k = 0; k < LANES; k++) {
        for (int sum = 0; sum < SUMS; sum++)
            add_pair(&totals->high[sum], &totals->low[sum], lanes.high[sum][k], lanes.low[sum][k]);
        totals->rows += lanes.rows[k];
        totals->x_min = LEAST(lanes.x_min[k], totals->x_min);
        totals->x_max = MOST(lanes.x_max[k], totals->x_max);
        seen.y_min = LEAST(lanes.y_min[k], seen.y_min);
        seen.y_max = MOST(lanes.y_max[k], seen.y_max);
        seen.w_min = LEAST(lanes.w_min[k], seen.w_min);
    }
    if (!weighted) totals->high[W] = totals->rows;
    totals->skipped = count - totals->rows;
    return seen;
}

/* ---- The careful loop ---- */

enum { BATCH = 128 }; /* rows at a time: their terms all stay in the nearest cache */

typedef struct { const double *x, *y, *w, *x_low, *y_low; const int64_t *group; } Rows;
typedef struct { double high[BATCH], low[BATCH]; } Pairs;

/* Whether products of a few such values can neither overflow nor underflow. */
INLINE int is_ordinary(double value) {
    return (fabs(value) <= 0x1p200) & ((fabs(value) >= 0x1p-200) | (value == 0));
}

INLINE void multiply(Pairs *restrict product, const Pairs *a, const Pairs *b, int count) {
    for (int i = 0; i < count; i++) {
        double high = a->high[i] * b->high[i];
        product->high[i] = high;
        product->low[i] = fma(a->high[i], b->low[i], fma(a->low[i], b->high[i], fma(a->high[i], b->high[i], -high)));
    }
}

/* (value + value_low) - (shift + shift_low), where `shifted` comes holding the shifts. */
INLINE void subtract(Pairs *restrict shifted, const double *value, const double *value_low, int count) {
    for (int i = 0; i < count; i++) {
        double lost, high = two_sum(value[i], -shifted->high[i], &lost);
        lost += (value_low ? value_low[i] : 0.0) - shifted->low[i];
        shifted->high[i] = two_sum(high, lost, &shifted->low[i]);
    }
}

/* Add each row to its group's totals, shifted exactly by the group's first row unless a shift is set.
 * Rows with a value that is not ordinary are left to the caller, who is told how many there are. */
PER_CPU("fma") static Py_ssize_t sum_groups(Totals *table, Py_ssize_t groups, Rows rows, Py_ssize_t count) {
    Py_ssize_t awkward = 0;
    Totals nowhere = {0}, *home[BATCH];
    Pairs w, dx, dy, wx, wy, xx, xy, yy;
    for (Py_ssize_t start = 0; start < count; start += BATCH) {
        const int n = (int)LEAST(count - start, BATCH);
        const double *x = rows.x + start, *y = rows.y + start;
        double unusual = 0;
        for (int i = 0; i < n; i++) {
            w.high[i] = rows.w ? rows.w[start + i] : 1.0;
            w.low[i] = 0;
        }
        _Pragma("omp simd reduction(+:unusual)")
        for (int i = 0; i < n; i++)
            unusual += is_ordinary(x[i]) & is_ordinary(y[i]) & is_ordinary(w.high[i]) & (w.high[i] > 0) ? 0.0 : 1.0;
        for (int i = 0; i < n; i++) {
            int64_t group = rows.group ? rows.group[start + i] : 0;
            Totals *totals = (uint64_t)group < (uint64_t)groups ? table + group : &nowhere;
            if (unusual && totals != &nowhere) {
                if (isnan(x[i]) || isnan(y[i]) || isnan(w.high[i]) || w.high[i] == 0) {
                    totals->skipped++;
                    totals = &nowhere;
                } else if (!(is_ordinary(x[i]) && is_ordinary(y[i]) && is_ordinary(w.high[i]) && w.high[i] > 0)) {
                    awkward++;
                    totals = &nowhere;
                }
            }
            if (totals->rows++ == 0) {
                totals->x_min = totals->x_max = x[i];
                if (isnan(totals->x_shift)) {
                    totals->x_shift = x[i];
                    totals->y_shift = y[i];
                    totals->x_shift_low = rows.x_low ? rows.x_low[start + i] : 0.0;
                    totals->y_shift_low = rows.y_low ? rows.y_low[start + i] : 0.0;
                }
            }
            totals->x_min = LEAST(x[i], totals->x_min);
            totals->x_max = MOST(x[i], totals->x_max);
            dx.high[i] = totals->x_shift;
            dy.high[i] = totals->y_shift;
            dx.low[i] = totals->x_shift_low;
            dy.low[i] = totals->y_shift_low;
            home[i] = totals;
        }
        subtract(&dx, x, rows.x_low ? rows.x_low + start : NULL, n);
        subtract(&dy, y, rows.y_low ? rows.y_low + start : NULL, n);
        const Pairs *terms[SUMS] = {&w, rows.w ? &wx : &dx, rows.w ? &wy : &dy, &xx, &xy, &yy};
        if (rows.w) {
            multiply(&wx, &w, &dx, n);
            multiply(&wy, &w, &dy, n);
        }
        multiply(&xx, terms[X], &dx, n);
        multiply(&xy, terms[X], &dy, n);
        multiply(&yy, terms[Y], &dy, n);
        for (int i = 0; i < n; i++) {
            double high[SUMS], low[SUMS];
            for (int sum = 0; sum < SUMS; sum++) {
                high[sum] = terms[sum]->high[i];
                low[sum] = terms[sum]->low[i];
            }
            for (int sum = 0; sum < SUMS; sum++) add_pair(&home[i]->high[sum], &home[i]->low[sum], high[sum], low[sum]);
        }
    }
    return awkward;
}

/* ---- Python's side ---- */

enum { MOST_ARGUMENTS = 7 };

static void release(Py_buffer *views) {
    for (int i = 0; i < MOST_ARGUMENTS; i++) PyBuffer_Release(&views[i]);
}

/* Borrow a table and then columns of one length. `formats` lists the types that each may have;
 * None may stand for any column after x and y. Returns the length, or -1 with an error set. */
static Py_ssize_t borrow(PyObject *arguments, Py_buffer *views, const char *const *formats, int expected) {
    Py_ssize_t count = -1;
    int valid = PyTuple_Size(arguments) == expected;
    for (int i = 0; valid && i < expected; i++) {
        PyObject *argument = PyTuple_GetItem(arguments, i);
        Py_buffer *view = &views[i];
        if (i > 2 && argument == Py_None) continue;
        valid = PyObject_GetBuffer(argument, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (i ? 0 : PyBUF_WRITABLE)) == 0
                && strlen(view->format) == 1 && strchr(formats[i], view->format[0])
                && (view->itemsize == 8 || view->format[0] == 'f');
        if (valid && i == 1) count = view->len / view->itemsize;
        if (valid) valid = i ? view->len / view->itemsize == count : view->len >= (Py_ssize_t)sizeof(Totals);
    }
    if (valid) return count;
    release(views);
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_TypeError, "expected a table and native columns of one length");
    return -1;
}

static PyObject *call_sum_rows(PyObject *module, PyObject *arguments) {
    static const char *const formats[] = {"d", "df", "df", "df"};
    Py_buffer views[MOST_ARGUMENTS] = {{0}};
    Py_ssize_t count = borrow(arguments, views, formats, 4);
    if (count < 0) return NULL;
    Column columns[3];
    for (int c = 0; c < 3; c++) columns[c] = (Column){views[c + 1].buf, views[c + 1].itemsize};
    Extremes seen;
    Py_BEGIN_ALLOW_THREADS
    seen = sum_rows(views[0].buf, columns, count);
    Py_END_ALLOW_THREADS
    release(views);
    return Py_BuildValue("ddd", seen.y_min, seen.y_max, seen.w_min);
}

static PyObject *call_sum_groups(PyObject *module, PyObject *arguments) {
    static const char *const formats[] = {"d", "d", "d", "d", "d", "d", "lq"};
    Py_buffer views[MOST_ARGUMENTS] = {{0}};
    Py_ssize_t awkward, count = borrow(arguments, views, formats, 7);
    if (count < 0) return NULL;
    Rows rows = {views[1].buf, views[2].buf, views[3].buf, views[4].buf, views[5].buf, views[6].buf};
    Py_BEGIN_ALLOW_THREADS
    awkward = sum_groups(views[0].buf, views[0].len / sizeof(Totals), rows, count);
    Py_END_ALLOW_THREADS
    release(views);
    return PyLong_FromSsize_t(awkward);
}

static PyMethodDef methods[] = {
    {"sum_rows", call_sum_rows, METH_VARARGS, "sum_rows(table, x, y, w) -> (y_min, y_max, w_min)"},
    {"sum_groups", call_sum_groups, METH_VARARGS, "sum_groups(table, x, y, w, x_low, y_low, group) -> awkward rows"},
    {NULL},
};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
