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


@program(arrays="lists")
def plain_python(xs, ys, lr=0.01, epochs=1000, verbose=True):
    slope, intercept = 0, 0
    for epoch in range(epochs):
        misses = [slope * x + intercept - y for x, y in zip(xs, ys, strict=True)]
        slope -= lr * sum(e * x for e, x in zip(misses, xs, strict=True)) / len(xs)
        intercept -= lr * sum(misses) / len(xs)
        if verbose and epoch % 100 == 0:
            print(epoch, slope, intercept)
    return {"slope": slope, "intercept": intercept}


@program(arrays="column")
def from_a_random_start(X, y, learning_rate=0.01, iterations=100):
    theta = np.random.randn(2, 1)
    cost_history, theta_history = np.zeros(iterations), np.zeros((iterations, 2))
    for it in range(iterations):
        theta = theta - learning_rate / len(y) * X.T @ (X @ theta - y)
        theta_history[it] = theta.T
        cost_history[it] = exercise_cost(X, y, theta)
    return theta, cost_history, theta_history


@program(arrays="ones")
def with_a_row_count(x, y, theta, alpha, m, numIterations):
    for i in range(numIterations):
        loss = np.dot(x, theta) - y
        print(f"Iteration {i} | Cost: {np.sum(loss**2) / (2 * m)}")
        theta = theta - alpha * np.dot(x.transpose(), loss) / m
    return theta


@program()
def runner(points, starting_b, starting_m, learning_rate, num_iterations):
    b, m = starting_b, starting_m
    for _ in range(num_iterations):
        b, m = over_points(b, m, np.array(points), learning_rate)
    return [b, m]


@program(arrays="series")
def until_it_settles(alpha, x, y, ep=0.0001, max_iter=10000):
    t0, t1, before = np.random.random(), np.random.random(), math.inf
    for _ in range(max_iter):
        miss = t0 + t1 * x - y
        t0, t1 = t0 - alpha * miss.mean(), t1 - alpha * (miss * x).mean()
        now = (miss**2).sum()
        if abs(before - now) <= ep:
            break
        before = now
    return t0, t1


@program(part="step")
def by_other_names(radio, sales, weight, bias, learning_rate):
    for_weight = for_bias = 0
    for i in range(len(radio)):
        for_weight += -2 * radio[i] * (sales[i] - (weight * radio[i] + bias))
        for_bias += -2 * (sales[i] - (weight * radio[i] + bias))
    return weight - for_weight / len(radio) * learning_rate, bias - for_bias / len(radio) * learning_rate


@program("not_callable", "step")  # right, but θ in a dictionary is not a form that is tried
def in_a_dictionary(parameters, x, y, learning_rate):
    miss = parameters["w"] * x + parameters["b"] - y
    return {
        "w": parameters["w"] - learning_rate * np.mean(miss * x),
        "b": parameters["b"] - learning_rate * np.mean(miss),
    }


class Line:
    def __init__(self):
        self.m, self.c = 0.0, 0.0

    def update(self, X, Y, learning_rate):
        miss = self.m * X + self.c - Y
        self.m -= learning_rate * np.mean(miss * X)
        self.c -= learning_rate * np.mean(miss)


PROGRAMS["a_method_that_steps"] = None, "flat", {"step": Line().update}


@program(arrays="upright")
def adds_its_own_ones(features, target, n_iter=50, eta=0.1):
    design = np.c_[np.ones(len(features)), features]
    beta, losses = np.ones(2), []
    for _ in range(n_iter):
        miss = target - design @ beta
        losses.append(np.mean(miss**2))
        beta += eta * 2 * design.T @ miss / len(target)
    return losses, beta


@program("sum_not_mean", arrays="column")
def forgets_m(X, y, theta, alpha, iterations):
    history = []
    for _ in range(iterations):
        theta -= alpha * np.dot(X.T, np.dot(X, theta) - y)
        history.append(exercise_cost(X, y, theta))
    return theta, history


@program("wrong_sign")
def climbs(x, y, m_curr=0, b_curr=0, epochs=1000, learning_rate=0.0001):
    for _ in range(epochs):
        guess = m_curr * x + b_curr
        cost = np.mean((y - guess) ** 2)
        m_curr, b_curr = (
            m_curr - learning_rate * 2 * np.mean(x * (y - guess)),
            b_curr - learning_rate * 2 * np.mean(y - guess),
        )
    return m_curr, b_curr, cost


@program("early_return", arrays="ones")
def takes_one_step(X, y, theta, alpha, num_iters):
    J_history = []
    for _ in range(num_iters):
        theta = theta - alpha * (X @ theta - y) @ X / len(y)
        J_history.append(exercise_cost(X, y, theta))
        return theta, J_history
    return None


@program("stale_gradient", arrays="ones")
def predicts_once(X, y, theta, alpha, num_iters):
    predictions = X @ theta
    for _ in range(num_iters):
        theta = theta - alpha / len(y) * X.T @ (predictions - y)
    return theta


@program("never_moved")
def returns_its_start(x, y, w_in, b_in, cost_function, gradient_function, alpha, num_iters):
    w, b = w_in, b_in
    for _ in range(num_iters):
        dj_dw, dj_db = gradient_function(x, y, w, b)
        w, b = w - alpha * dj_dw, b - alpha * dj_db
    return w_in, b_in


@program("not_accumulated", "step", "frame")
def adds_after_the_loop(m_now, b_now, points, L):
    for_m = for_b = 0
    for i in range(len(points)):
        x, y = points.iloc[i].hours, points.iloc[i].score
    for_m += -2 / len(points) * x * (y - (m_now * x + b_now))
    for_b += -2 / len(points) * (y - (m_now * x + b_now))
    return m_now - for_m * L, b_now - for_b * L


@program("unknown", "step")
def steps_by_the_slope_itself(b_current, w_current, points, learningRate):
    miss = points[:, 1] - w_current * points[:, 0] - b_current
    return [b_current + learningRate * 2 * miss.mean(), w_current - learningRate * w_current]


@program("missing_x", arrays="series")
def one_derivative_for_both(X, Y, theta_0, theta_1, alpha, n_epochs):
    for _ in range(n_epochs):
        miss = (theta_0 + theta_1 * X - Y).mean()
        theta_0, theta_1 = theta_0 - alpha * miss, theta_1 - alpha * miss
    return theta_0, theta_1


@program("step_count", arrays="ones")
def counts_steps_from_one(X, y, theta, alpha, num_iters):
    for _ in range(1, num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
    return theta


@program("sum_not_mean", arrays="ones")
def records_the_wrong_cost(X, y, theta, alpha, num_iters):
    J_history = np.zeros(num_iters)
    for i in range(num_iters):
        theta = theta - alpha * X.T @ (X @ theta - y) / len(y)
        J_history[i] = 1 / 2 * len(y) * np.sum((X @ theta - y) ** 2)
    return theta, J_history
