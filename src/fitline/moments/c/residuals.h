/* The sums over a line's residuals, and what one row adds to them. */
#include "kernel.h"

enum { Z1, Z2, Z4, E2, E2_Z, E2_Z2, E4, U2, U2_Z, U2_Z2, COOK2, V_Z3, V_Z4, CURVE,
       STEP_RR, STEP_RZ, STEP_RQ, STEP_ZZ, STEP_ZQ, STEP_QQ, X_RISES, X_FALLS, Y_TRAVEL, AT_ENDS, TERMS };
enum { RUNS = 8 };

typedef struct { double mean_x, height, slope, per_sd, per_scatter, per_root_weight, x_min, x_max; } Line;
typedef struct { double x, y, r, v; } Seen; /* x is NaN until a row has been */
typedef struct { double terms[TERMS]; Seen last; double seen, per_row, unused[2]; } Sums;
typedef struct { double v, v_z, v_z2, v_r, v_z_r; } Run;

INLINE Seen see(const Line *line, double x, double y, double w) {
    const double r = ((y - line->height) - line->slope * (x - line->mean_x)) * line->per_scatter;
    return (Seen){x, y, r, w * line->per_root_weight * line->per_root_weight};
}

/* The run of a line's row, counted from 0. The small term keeps rounding from choosing at an edge. */
INLINE int run_of(const Sums *sums, double row) {
    const int run = (int)((row + 0.5) * sums->per_row + 1e-12);
    return LEAST(run, RUNS - 1);
}

/* Add one row's terms to their sums, which lie `stride` apart. */
INLINE void terms_of(double *terms, const int stride, const Line *line, Seen now, Seen before,
                     double level, const int weighted) {
    const double z = (now.x - line->mean_x) * line->per_sd, z2 = z * z, e2 = now.v * now.r * now.r, t2 = now.v * z2;
    const double h = level * now.v + t2, room = h < 1 - 1e-12 ? 1 - h : NAN, u2 = e2 / (room * room), cook = u2 * h;
    const double z_before = (before.x - line->mean_x) * line->per_sd;
    const double dr = now.r - before.r, dz = z - z_before, dq = dz * (z + z_before);
    const double v = weighted ? 2 * now.v * (before.v / (now.v + before.v)) : now.v, v_dr = v * dr, v_dz = v * dz;
#define PRODUCT(term, a, b) terms[term * stride] = fma(a, b, terms[term * stride])
#define TERM(term, a) terms[term * stride] += (a)
    TERM(Z1, z), TERM(Z2, z2), PRODUCT(Z4, z2, z2);
    TERM(E2, e2), PRODUCT(E2_Z, e2, z), PRODUCT(E2_Z2, e2, z2), PRODUCT(E4, e2, e2);
    PRODUCT(U2, u2, now.v), PRODUCT(U2_Z, u2 * now.v, z), PRODUCT(U2_Z2, u2, t2), PRODUCT(COOK2, cook, cook);
    PRODUCT(V_Z3, t2, z), PRODUCT(V_Z4, t2, z2), PRODUCT(CURVE, t2, now.r);
    PRODUCT(STEP_RR, v_dr, dr), PRODUCT(STEP_RZ, v_dr, dz), PRODUCT(STEP_RQ, v_dr, dq);
    PRODUCT(STEP_ZZ, v_dz, dz), PRODUCT(STEP_ZQ, v_dz, dq), PRODUCT(STEP_QQ, v * dq, dq);
    TERM(X_RISES, now.x > before.x ? 1.0 : 0.0), TERM(X_FALLS, now.x < before.x ? 1.0 : 0.0);
    TERM(Y_TRAVEL, fabs(now.y - before.y));
    TERM(AT_ENDS, (now.x <= line->x_min) | (now.x >= line->x_max) ? 1.0 : 0.0);
}
