/* Columns of plain numbers out of delimited text. The pass that reads them also checks the length of each row. */
#include "kernel.h"
#include <stdlib.h>

enum { SKIPPED, DECIMAL, WHOLE }; /* how a field is read */
enum { MOST_PLACES = 22 };        /* a double holds these powers of ten exactly */
static const double TENS[MOST_PLACES + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                             1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

typedef struct {
    double *values;
    char *skipped;
    const int64_t *ways;
    const char *text, *end;
    Py_ssize_t rows, fields, written;
    char separator;
} Job;

/* Appends the digits at *at to *number, and returns their count. More than 19 may overflow. */
INLINE Py_ssize_t read_digits(const char **at, uint64_t *number) {
    const char *start = *at, *next = start;
    uint64_t total = *number;
    for (unsigned digit; (digit = (unsigned)(*next - '0')) < 10; next++) total = 10 * total + digit;
    *number = total, *at = next;
    return next - start;
}

/* digits / 10^places, correctly rounded; or NaN where that is not sure. */
INLINE double scaled(uint64_t digits, Py_ssize_t places) {
    if (places < -MOST_PLACES || places > MOST_PLACES) return NAN;
    if (digits >> 53 == 0) /* both are exact, so there is one rounding (Clinger) */
        return places < 0 ? (double)(int64_t)digits * TENS[-places] : (double)(int64_t)digits / TENS[places];
    if (places < 0) return NAN;
    const double high = (double)digits, low = (double)(int64_t)(digits - (uint64_t)high);
    const double quotient = high / TENS[places], rest = (fma(-quotient, TENS[places], high) + low) / TENS[places];
    return quotient + rest * (1 + 0x1p-40) == quotient + rest * (1 - 0x1p-40) ? quotient + rest : NAN;
}

/* Reads a number such as -12.5e-3, and returns where it ends; or NULL if it is none, or may have lost digits. */
INLINE const char *read_number(const char *start, int64_t way, double *value) {
    const int negative = *start == '-';
    const char *at = start + negative;
    uint64_t digits = 0, exponent = 0;
    Py_ssize_t count = read_digits(&at, &digits), places = 0;
    if (way == DECIMAL && *at == '.') {
        at++;
        count += places = read_digits(&at, &digits);
    }
    if (!count) return NULL;
    if (way == DECIMAL && (*at == 'e' || *at == 'E')) {
        const int sign = at[1] == '-' ? -1 : 1;
        at += 1 + (at[1] == '-' || at[1] == '+');
        const Py_ssize_t length = read_digits(&at, &exponent);
        if (length < 1 || length > 3) return NULL;
        places -= sign * (Py_ssize_t)exponent;
    }
    const double size = count > 19 ? NAN : scaled(digits, places);
    *value = negative ? -size : size;
    if (size != size) {
        char *end;
        *value = strtod(start, &end);
        if (end != at) return NULL; /* in a locale with a decimal comma */
    }
    return fabs(*value) < 0x1p53 ? at : NULL;
}

/* The text ends in a newline, at which every loop here stops. */
INLINE void read_numbers(Job *job) {
    const char *at = job->text, separator = job->separator;
    char *skipped = job->skipped;
    for (Py_ssize_t row = 0; row < job->rows; row++) {
        if (at == job->end) return;
        double *value = job->values + row;
        for (Py_ssize_t field = 0; field < job->fields; field++) {
            if (field && *at++ != separator) return;
            if (job->ways[field] == SKIPPED) {
                while (*at != separator && *at != '\n') *skipped++ = *at++;
                *skipped++ = '\n';
                continue;
            }
            if (*at == separator || *at == '\r' || *at == '\n') *value = NAN;
            else if (!(at = read_number(at, job->ways[field], value))) return;
            value += job->rows;
        }
        at += *at == '\r';
        if (*at++ != '\n') return;
    }
    if (at == job->end) job->written = skipped - job->skipped;
}
FOR_EACH_CPU(read_numbers, Job)

PyObject *call_read_numbers(PyObject *module, PyObject *arguments) {
    PyObject *values, *skipped, *ways, *bytes;
    Job job = {.rows = -1, .fields = -1, .written = -1};
    if (!PyArg_ParseTuple(arguments, "OOOSc", &values, &skipped, &ways, &bytes, &job.separator)) return NULL;
    job.text = PyBytes_AsString(bytes);
    job.end = job.text + PyBytes_Size(bytes);
    Loans loans = {0};
    int columns = 0;
    job.ways = borrow(&loans, ways, "lq", 1, &job.fields, NEEDED);
    for (Py_ssize_t field = 0; job.ways && field < job.fields; field++) columns += job.ways[field] != SKIPPED;
    if (columns && job.end > job.text && job.end[-1] == '\n') {
        job.values = borrow(&loans, values, "d", columns, &job.rows, WRITTEN);
        Py_ssize_t words = (job.end - job.text) / 8 + 1;
        job.skipped = borrow(&loans, skipped, "lq", 1, &words, WRITTEN);
        RUN(loans, read_numbers, job)
    }
    return repay(&loans, (double)job.written);
}
