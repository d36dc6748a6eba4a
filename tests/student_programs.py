"""Programs in the shapes that students' code has. Each has its mistake, or None."""

import math

import numpy as np

PROGRAMS = {}


def program(mistake=None, part="descent", arrays="flat"):
    """`arrays` is what the student passes: see handed_in, in api/test_student_code.py."""

    def enter(function):
        PROGRAMS[function.__name__] = mistake, arrays, {part: function}
        return function

    return enter


def exercise_cost(X, y, theta):
    return np.sum(np.square(X.dot(theta) - y)) / (2 * len(y))


def lab_cost(x, y, w, b):
    return sum((w * x[i] + b - y[i]) ** 2 for i in range(x.shape[0])) / (2 * x.shape[0])


def lab_gradient(x, y, w, b):
    dj_dw = dj_db = 0
    for i in range(x.shape[0]):
        miss = w * x[i] + b - y[i]
        dj_dw += miss * x[i]
        dj_db += miss
    return dj_dw / x.shape[0], dj_db / x.shape[0]


@program(arrays="column")
def exercise(X, y, theta, alpha, num_iters):
    J_history = np.zeros((num_iters, 1))
    for i in range(num_iters):
        theta = theta - alpha / len(y) * X.T.dot(X.dot(theta) - y)
        J_history[i] = exercise_cost(X, y, theta)
    return theta, J_history


@program(arrays="matrix")
def with_matrices(X, y, theta, alpha, iters):
    temp, cost = np.matrix(np.zeros(theta.shape)), np.zeros(iters)
    for i in range(iters):
        error = X * theta.T - y
        for j in range(theta.shape[1]):
            temp[0, j] = theta[0, j] - alpha / len(X) * np.sum(np.multiply(error, X[:, j]))
        theta = temp
        cost[i] = np.sum(np.power(X * theta.T - y, 2)) / (2 * len(X))
    return theta, cost


@program()
def lab(x, y, w_in, b_in, alpha, num_iters, cost_function, gradient_function):
    w, b, J_history, p_history = w_in, b_in, [], []
    for i in range(num_iters):
        dj_dw, dj_db = gradient_function(x, y, w, b)
        w, b = w - alpha * dj_dw, b - alpha * dj_db
        J_history.append(cost_function(x, y, w, b))
        p_history.append([w, b])
        if i % math.ceil(num_iters / 10) == 0:
            print(f"Iteration {i}: cost {J_history[-1]:.2e}")
    return w, b, J_history, p_history


@program()
def later_lab(x, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters):
    w, b, J_history, w_history = w_in, b_in, [], []
    for i in range(num_iters):
        dj_db, dj_dw = gradient_function(x, y, w, b)
        w, b = w - alpha * dj_dw, b - alpha * dj_db
        J_history.append(cost_function(x, y, w, b))
        if i % (num_iters // 10) == 0:
            w_history.append(w)
    return w, b, J_history, w_history


@program(part="step")
def over_points(b_current, m_current, points, learningRate):
    for_b = for_m = 0
    N = float(len(points))
    for i in range(len(points)):
        miss = points[i, 1] - (m_current * points[i, 0] + b_current)
        for_b += -2 / N * miss
        for_m += -2 / N * miss * points[i, 0]
    return [b_current - learningRate * for_b, m_current - learningRate * for_m]


@program(part="step", arrays="frame")
def over_a_frame(m_now, b_now, points, L):
    miss = points.score - (m_now * points.hours + b_now)
    return m_now + L * 2 * (miss * points.hours).mean(), b_now + L * 2 * miss.mean()


@program(part="gradient")
def intercept_first(x, y, w, b):
    return lab_gradient(x, y, w, b)[::-1]


class Regression:
    def __init__(self, lr=0.001, n_iters=1000):
        self.lr, self.n_iters, self.weights, self.bias = lr, n_iters, None, None

    def fit(self, X, y):
        rows, features = X.shape
        self.weights, self.bias = np.zeros(features), 0
        for _ in range(self.n_iters):
            miss = X @ self.weights + self.bias - y
            self.weights -= self.lr * X.T @ miss / rows
            self.bias -= self.lr * miss.sum() / rows


PROGRAMS["a_class"] = None, "upright", {"descent": Regression().fit}


@program("not_accumulated", "step")
def assigns(b, m, points, learning_rate):
    for x, y in points:
        for_b = -2 / len(points) * (y - m * x - b)
        for_m = -2 / len(points) * (y - m * x - b) * x
    return b - learning_rate * for_b, m - learning_rate * for_m


@program("early_return", "cost")
def returns_at_once(b, m, points):
    total = 0
    for i in range(len(points)):
        total += (points[i, 1] - m * points[i, 0] - b) ** 2
        return total / len(points)
    return None


@program("divided_in_loop", "gradient")
def divides_each_time(x, y, w, b):
    dj_dw = dj_db = 0
    for i in range(len(x)):
        dj_dw += (w * x[i] + b - y[i]) * x[i]
        dj_db += w * x[i] + b - y[i]
        dj_dw /= len(x)
        dj_db /= len(x)
    return dj_dw, dj_db


@program("not_reset")
def keeps_its_sums(x, y, theta0, theta1, alpha, iterations):
    sum0 = sum1 = 0
    for _ in range(iterations):
        for xi, yi in zip(x, y, strict=True):
            sum0 += theta0 + theta1 * xi - yi
            sum1 += (theta0 + theta1 * xi - yi) * xi
        theta0, theta1 = theta0 - alpha * sum0 / len(x), theta1 - alpha * sum1 / len(x)
    return theta0, theta1


@program("skipped_row", "cost", "ones")
def counts_from_one(X, y, theta):
    return sum((X[i] @ theta - y[i]) ** 2 for i in range(1, len(y))) / (2 * len(y))


@program("extra_x", "step")
def x_in_both(m, c, X, Y, L):
    miss = Y - (m * X + c)
    return m + L * 2 * np.mean(X * miss), c + L * 2 * np.mean(X * miss)


@program("square_of_sum", "cost", "column")
def squares_last(X, y, theta):
    return np.sum(X @ theta - y) ** 2 / (2 * len(y))


@program("not_simultaneous", arrays="ones")
def one_at_a_time(X, y, theta, alpha, num_iters):
    for _ in range(num_iters):
        for j in range(2):
            theta[j] -= alpha * np.mean((X @ theta - y) * X[:, j])
    return theta
