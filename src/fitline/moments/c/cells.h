/* The cells of a grid that share one x. The loops take them in bundles, with a cell in each lane. */
#include "kernel.h"

enum { ROWS_AT_ONCE = 32 };
typedef double PerLane[LANES];
typedef union { double number; uint64_t bits; } Bits;

typedef struct {
    const double *x;
    Column y; /* a row of cells for each x */
    const int64_t *rows; /* that each cell has, if known: to find that it has none takes time */
    Py_ssize_t cells, count, row_stride, cell_stride; /* the strides are in bytes */
} Grid;

typedef struct {
    Py_ssize_t cell[LANES], first_row[LANES]; /* the first that is usable */
    Py_ssize_t next_cell;
    int width; /* lanes beyond it repeat the first */
} Bundle;

/* All ones if y is there, and all zeros if it is missing. */
INLINE uint64_t presence(double y) { return -(uint64_t)(y == y); }

/* `present ? a : b` by bits. Compilers make branches or masked stores of the plain form, and those are slow. */
INLINE double pick(uint64_t present, double a, double b) {
    return (Bits){.bits = ((Bits){a}.bits & present) | ((Bits){b}.bits & ~present)}.number;
}

INLINE double or_nan(uint64_t present, double a) { return (Bits){.bits = (Bits){a}.bits | ~present}.number; }

INLINE const char *address_of(const Grid *grid, Py_ssize_t row, Py_ssize_t cell) {
    return grid->y.data + row * grid->row_stride + cell * grid->cell_stride;
}

INLINE double value_at(const Grid *grid, Py_ssize_t row, Py_ssize_t cell) {
    const void *at = address_of(grid, row, cell);
    return grid->y.width == sizeof(float) ? *(const float *)at : *(const double *)at;
}

/* Move on to the next cells that have a usable row, and return how many there are. */
INLINE int next_bundle(const Grid *grid, Bundle *bundle) {
    for (bundle->width = 0; bundle->width < LANES && bundle->next_cell < grid->cells; bundle->next_cell++) {
        if (grid->rows && !grid->rows[bundle->next_cell]) continue;
        Py_ssize_t row = 0;
        while (row < grid->count && isunordered(grid->x[row], value_at(grid, row, bundle->next_cell))) row++;
        bundle->cell[bundle->width] = bundle->next_cell, bundle->first_row[bundle->width] = row;
        bundle->width += row < grid->count;
    }
    for (int k = bundle->width; k < LANES; k++) bundle->cell[k] = bundle->cell[0], bundle->first_row[k] = bundle->first_row[0];
    return bundle->width;
}

/* The bundle's y from row `start` on, and how many rows that is. Where x is missing, so is y. */
INLINE int load_rows(const Grid *grid, const Bundle *bundle, Py_ssize_t start, PerLane *restrict y) {
    const int n = (int)LEAST(grid->count - start, ROWS_AT_ONCE);
    for (int i = 0; i < n; i++) {
        PREFETCH(address_of(grid, start + i, LEAST(bundle->next_cell + 2 * LANES, grid->cells - 1))); /* for later bundles */
        if (isnan(grid->x[start + i])) EACH_LANE y[i][k] = NAN;
        else UNROLLED for (int k = 0; k < LANES; k++) y[i][k] = value_at(grid, start + i, bundle->cell[k]);
    }
    return n;
}

/* y may have any strides. The number of cells must be known by now. */
static inline void borrow_grid(Loans *loans, PyObject *x, PyObject *y, Grid *grid) {
    grid->x = borrow(loans, x, "d", 1, &grid->count, NEEDED);
    Py_buffer *view = &loans->views[loans->count];
    if (loans->failed || (loans->failed = PyObject_GetBuffer(y, view, PyBUF_RECORDS_RO))) return;
    loans->count++;
    const int is_native = !strcmp(view->format, "d") || !strcmp(view->format, "f"); /* and so aligned */
    if (is_native && view->ndim == 2 && view->shape[0] == grid->count && view->shape[1] == grid->cells) {
        grid->y = (Column){view->buf, view->itemsize};
        grid->row_stride = view->strides[0], grid->cell_stride = view->strides[1];
        return;
    }
    PyErr_SetString(PyExc_TypeError, "expected native floats, with a row for each x and a column for each line");
    loans->failed = 1;
}
