"""What a reader does on the page, and reads from it."""


def step(tab):
    return int(tab.input_value("#step"))


def theta(tab):
    return [float(tab.input_value(f"#theta-{j}")) for j in (0, 1)]


def enter(tab, field, text):
    tab.fill(field, text)
    tab.press(field, "Enter")


def number(text):
    plain = text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
    return float(plain.replace("×10", "e"))


def labels(tab, canvas):
    return tab.eval_on_selector(canvas, "canvas => [...canvas.labels.values()].map((label) => label.text)")
