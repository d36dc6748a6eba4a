/* Python's side of the kernel. _kernel.pyi describes each function, and twin.py does their work in NumPy. */
#include "kernel.h"

void *borrow(Loans *loans, PyObject *array, const char *formats, int fields, Py_ssize_t *length, int use) {
    if (loans->failed || (use & OPTIONAL && array == Py_None)) return NULL;
    Py_buffer *view = &loans->views[loans->count];
    if (PyObject_GetBuffer(array, view, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT | (use & WRITTEN ? PyBUF_WRITABLE : 0))) {
        loans->failed = 1;
        return NULL;
    }
    loans->count++;
    if (*length < 0) *length = view->len / view->itemsize / fields;
    if (strlen(view->format) == 1 && strchr(formats, view->format[0]) && (view->itemsize == 8 || view->format[0] == 'f')
        && view->len == *length * fields * view->itemsize)
        return view->buf;
    PyErr_SetString(PyExc_TypeError, "expected native arrays of matching lengths");
    loans->failed = 1;
    return NULL;
}

void borrow_columns(Loans *loans, PyObject **given, Column *columns, Py_ssize_t *length) {
    for (int c = 0; c < 3; c++)
        if ((columns[c].data = borrow(loans, given[c], "df", 1, length, c < 2 ? NEEDED : OPTIONAL)))
            columns[c].width = loans->views[loans->count - 1].itemsize;
}

PyObject *repay(Loans *loans, double number) {
    while (loans->count) PyBuffer_Release(&loans->views[--loans->count]);
    return loans->failed ? NULL : PyFloat_FromDouble(number);
}

#define FUNCTIONS(DO) DO(sum_rows) DO(sum_groups) DO(merge) DO(solve) DO(sum_residuals) DO(sum_bins) \
    DO(sum_cells) DO(student_p) DO(student_reach) DO(slide_windows) DO(count_slopes) DO(select_slopes)
#define DECLARE(name) PyObject *call_##name(PyObject *module, PyObject *arguments);
#define LIST(name) {#name, call_##name, METH_VARARGS, NULL},
FUNCTIONS(DECLARE)
static PyMethodDef methods[] = {FUNCTIONS(LIST){NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods};

PyMODINIT_FUNC PyInit__kernel(void) { return PyModuleDef_Init(&definition); }
