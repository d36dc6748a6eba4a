/* Python's side of the kernel. _kernel.pyi describes each function, and twin.py does their work in NumPy. */
#include "kernel.h"

Processor fitline_processor;

#if defined(__x86_64__) || defined(_M_X64)
#ifdef __GNUC__
#include <cpuid.h>
#define CPUID(leaf, into) __cpuid_count(leaf, 0, into[0], into[1], into[2], into[3])
static unsigned saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#else
#include <intrin.h>
#define CPUID(leaf, into) __cpuidex((int *)into, leaf, 0)
static unsigned saved_registers(void) { return (unsigned)_xgetbv(0); }
#endif

/* The processor must have the instructions, and the system must save their registers. */
static Processor this_processor(void) {
    enum { FMA_OSXSAVE_AVX = 1 << 12 | 1 << 27 | 1 << 28, HAS_AVX2 = 1 << 5, HAS_AVX512F = 1 << 16, YMM = 0x06, ZMM = 0xE6 };
    unsigned basic[4], extended[4];
    CPUID(1, basic);
    if ((basic[2] & FMA_OSXSAVE_AVX) != FMA_OSXSAVE_AVX) return TOO_OLD;
    CPUID(7, extended);
    const unsigned saved = saved_registers();
    if (!(extended[1] & HAS_AVX2) || (saved & YMM) != YMM) return TOO_OLD;
    return extended[1] & HAS_AVX512F && (saved & ZMM) == ZMM ? AVX512 : USABLE;
}
#else
static Processor this_processor(void) { return USABLE; }
#endif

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

#define FUNCTIONS(DO) DO(sum_rows) DO(sum_groups) DO(merge) DO(solve) DO(sum_residuals) \
    DO(sum_cells) DO(sum_cell_residuals) DO(sort_by_group) DO(join_levels) DO(fit_spread) \
    DO(student_p) DO(student_reach) DO(slide_windows) DO(count_slopes) DO(select_slopes) \
    DO(number_keys) DO(read_numbers)
#define DECLARE(name) PyObject *call_##name(PyObject *module, PyObject *arguments);
#define LIST(name) {#name, call_##name, METH_VARARGS, NULL},
FUNCTIONS(DECLARE)
static PyMethodDef methods[] = {FUNCTIONS(LIST){NULL}};
static PyModuleDef_Slot slots[] = {
#ifdef Py_GIL_DISABLED /* calls share nothing but fitline_processor, which is set on import */
    {Py_mod_gil, Py_MOD_GIL_NOT_USED},
#endif
    {0, NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernel", .m_methods = methods, .m_slots = slots};

PyMODINIT_FUNC PyInit__kernel(void) {
    if ((fitline_processor = this_processor()) != TOO_OLD) return PyModuleDef_Init(&definition);
    PyErr_SetString(PyExc_ImportError, "the kernel needs a processor with AVX2 and FMA");
    return NULL;
}
