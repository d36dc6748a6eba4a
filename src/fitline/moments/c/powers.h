/* What sum_rows.c needs of powers.c. */
#include "kernel.h"

enum { TILE = 1024 };
enum { ONE, D, R, DD, DR, RR, DDD, DDR, DRR, RRR, DDDD, DDDR, DDRR, DRRR, RRRR, POWERS };
enum { PULLS = POWERS, STEP_RR = PULLS + 5, STEP_RD, STEP_RQ, STEP_DD, STEP_DQ, STEP_QQ, RISES, FALLS, TRAVEL, TERMS };

typedef struct { double x, y, slope; } Pilot;
typedef struct { double x, rows; } End;
/* The terms, with each row's weight counted 0, 1 and 2 times. Without weights, only the first are filled. */
typedef struct { double terms[3][TERMS]; End least, most; double w_max; } Powers;
typedef struct { double rows, w, w_d, w_r, w_dd, w_dr; } Strip;
typedef struct {
    Powers *powers;
    Strip *strips;
    Py_ssize_t strip_rows; /* a power of two */
    Pilot pilot;
    double last_x, last_y, last_w; /* NaN until a row has been */
} Carrier;

/* The `count` rows from row `start` on. Their usable x lie from x_min to x_max; `holes` says if any is not usable. */
typedef struct { const double *const *columns; Py_ssize_t start; int count, holes; double x_min, x_max; } Tile;

INLINE Py_ssize_t strips_for(const Carrier *carrier, Py_ssize_t rows) { return (rows + carrier->strip_rows - 1) / carrier->strip_rows; }
void start_carrying(Carrier *carrier, Py_ssize_t rows);
void carry_powers(Carrier *carrier, const Tile *tile);
