/* What the kernel's files share: sums and products that keep their rounding errors, and borrowing arrays.
 * Every step relies on plain IEEE rounding: never build this with fast-math or contraction.
 */
#ifndef FITLINE_KERNEL_H
#define FITLINE_KERNEL_H
#ifndef Py_GIL_DISABLED /* setup.py defines it for a free-threaded Python, which has no limited API */
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

#ifdef __GNUC__
#define INLINE static inline __attribute__((always_inline))
#define ALIGNED __attribute__((aligned(64)))
#define PREFETCH(address) __builtin_prefetch((const void *)(address))
#define UNROLLED _Pragma("GCC unroll 32")
#define SIMD _Pragma("omp simd")
#else /* MSVC */
#pragma fp_contract(off)
#undef isunordered /* its own is a call to the C library */
#define isunordered(a, b) (((a) != (a)) | ((b) != (b)))
#define INLINE static __forceinline
#define ALIGNED
#define PREFETCH(address)
#define UNROLLED
#define SIMD
#endif
#define EACH_LANE SIMD for (int k = 0; k < LANES; k++)
#define EACH_ACROSS SIMD for (Py_ssize_t k = 0; k < ACROSS; k++)
#define LEAST(a, b) ((a) < (b) ? (a) : (b)) /* b if a is NaN */
#define MOST(a, b) ((a) > (b) ? (a) : (b))

/* In software, fma is hundreds of times slower. So the kernel is neither built nor imported where the processor lacks it.
 * A function that calls fma must be INLINE in one that FOR_EACH_CPU is given, or be marked WITH_FMA.
 * FOR_EACH_CPU defines work_fastest(job), which runs the inline function `work` as compiled for this processor. */
typedef enum { TOO_OLD, USABLE, AVX512 } Processor;
extern Processor fitline_processor;
#if defined(__x86_64__) && defined(__GNUC__)
#define WITH_FMA __attribute__((target("avx2,fma")))
#define FOR_EACH_CPU(work, Job)                                                               \
    __attribute__((target("avx512f,fma"))) static void work##_avx512(Job *job) { work(job); } \
    WITH_FMA static void work##_avx2(Job *job) { work(job); }                                 \
    static void work##_fastest(Job *job) { (fitline_processor == AVX512 ? work##_avx512 : work##_avx2)(job); }
#else
#define WITH_FMA
#define FOR_EACH_CPU(work, Job) static void work##_fastest(Job *job) { work(job); }
#ifdef _M_X64 /* MSVC has no targets for single functions, but allows any instruction by name */
#include <immintrin.h>
#define fma(a, b, c) _mm_cvtsd_f64(_mm_fmadd_sd(_mm_set_sd(a), _mm_set_sd(b), _mm_set_sd(c)))
#elif !defined(__aarch64__) && !defined(_M_ARM64) && !defined(__FP_FAST_FMA)
#error "This processor has no fused multiply-add. The NumPy twin will be used."
#endif
#endif

enum { LANES = 8, ACROSS = 4 }; /* the narrower vectors are for a few rows of one group */
enum { W, X, Y, XX, XY, YY, SUMS, ROWS = SUMS };

/* One line's row of the table of moments; fields.py names the same fields. It fills three cache lines. */
typedef struct {
    double high[LANES], low[LANES]; /* the sums, of x and y less their shifts, and the count of rows */
    double x_shift, y_shift, x_shift_low, y_shift_low, x_min, x_max, skipped, unused;
} Totals;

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

/* Whether products of a few such values can neither overflow nor underflow. */
INLINE int is_ordinary(double value) {
    return (fabs(value) <= 0x1p200) & ((fabs(value) >= 0x1p-200) | (value == 0));
}

/* A column of doubles or of floats. */
typedef struct { const char *data; Py_ssize_t width; } Column;

/* Some of its values as doubles: where they lie, or else in the buffer. */
INLINE const double *doubles(Column column, Py_ssize_t start, int count, double *restrict buffer) {
    if (column.width == sizeof(double)) return (const double *)column.data + start;
    for (int i = 0; i < count; i++) buffer[i] = ((const float *)column.data)[start + i];
    return buffer;
}

/* How many rows from the first on are in its group, up to `most`. */
INLINE int rows_alike(const int64_t *group, int most) {
    enum { LEAP = 32 };
    int n = 1;
    while (n + LEAP <= most && group[n + LEAP - 1] == group[0] && !memcmp(group + n - 1, group + n, LEAP * sizeof *group))
        n += LEAP;
    while (n < most && group[n] == group[0]) n++;
    return n;
}

/* The arrays that one call has borrowed from Python. */
typedef struct { Py_buffer views[16]; int count, failed; } Loans;
enum { NEEDED = 0, OPTIONAL = 1, WRITTEN = 2 };

/* The data of a contiguous array of one of these formats; NULL for an optional None, or on failure.
 * It must hold *length records of `fields` items each; a length of -1 is set from it. */
void *borrow(Loans *loans, PyObject *array, const char *formats, int fields, Py_ssize_t *length, int use);
/* x, y and the weights, which may be None. */
void borrow_columns(Loans *loans, PyObject **given, Column *columns, Py_ssize_t *length);
/* Give the arrays back, and return the result of the call: `number`, or NULL if a loan failed. */
PyObject *repay(Loans *loans, double number);
#define FIELDS_OF(Record) ((int)(sizeof(Record) / sizeof(double)))
#define RUN(loans, work, job)     \
    if (!(loans).failed) {        \
        Py_BEGIN_ALLOW_THREADS    \
        work##_fastest(&(job));   \
        Py_END_ALLOW_THREADS      \
    }
#endif
