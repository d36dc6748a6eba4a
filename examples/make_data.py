"""Generate the tables in this folder. None of them is real."""

from pathlib import Path

import numpy as np


def write(name, about, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    lines = [
        f"# Generated, not real: {about}. See examples/README.md.",
        *(",".join(map(str, row)) for row in rows),
    ]
    Path(__file__).with_name(name).write_text("\n".join(lines) + "\n")


random = np.random.default_rng(7)

size = np.round(random.uniform(700, 3400, 50), -1).astype(int)
price = np.round(60 + 0.14 * size + random.normal(0, 32, 50), 1)
write("houses.csv", "size in square feet, price in thousands", size=size, price=price)

months = np.arange("2010-01", "2025-01", dtype="M8[M]")
weather = [0.0]
for shock in random.normal(0, 0.25, len(months) - 1):
    weather.append(0.6 * weather[-1] + shock)
anomaly = np.round(0.04 * np.arange(len(months)) / 12 + weather, 2)
write("lake.csv", "degrees Celsius", month=months.astype("M8[D]"), anomaly=anomaly)


def signal(concentration):
    return np.round(0.02 + 0.05 * concentration * random.normal(1, 0.03, len(concentration)), 4)


known = np.repeat([1, 2, 5, 10, 20, 50, 100], 3)
write("standards.csv", "ng/mL", concentration=known, signal=signal(known))
sample, dilution = np.repeat(["A", "B", "C", "D"], 3), np.repeat([1, 1, 10, 1], 3)
faint = [0.0214, 0.0213, 0.0214]
write(
    "samples.csv",
    "unknowns",
    sample=sample,
    dilution=dilution,
    signal=[*signal(np.repeat([3, 18, 70], 3)), *faint],
)

light, day = np.repeat(["lamp", "shade", "sun"], 10), np.tile(np.arange(2, 22, 2), 3)
height = np.round(1 + np.repeat([0.55, 0.3, 0.6], 10) * day + random.normal(0, 0.5, 30), 1)
write("seedlings.csv", "height in cm", light=light, day=day, height=height)

years = np.arange(36) / 12
level = np.round(410 + 2.2 * years + 3 * np.sin(2 * np.pi * years) + random.normal(0, 0.3, 36), 2)
write("air.csv", "parts per million", month=months[-36:].astype("M8[D]"), level=level)

noise = np.random.default_rng(11).normal(0, 3, (8, 3))
forest = np.round(np.outer(np.arange(8), [-6, 4, 0.5]) + noise + np.array([820, 410, 655])).astype(int)
by_year = {str(2016 + step): area for step, area in enumerate(forest)}
write("forests.csv", "square kilometres", region=["East", "North", "West"], **by_year)

random = np.random.default_rng(8)

length = np.round(np.arange(0.2, 1.3, 0.2), 1)
periods = np.round(2 * np.pi * np.sqrt(length / 9.81) + random.normal(0, 0.01, (3, 6)), 2)
write("pendulum.csv", "metres and seconds", L=length, T1=periods[0], T2=periods[1], T3=periods[2])

seconds = np.arange(0, 50, 5)
volts = np.round(0.635 * (1 - np.exp(-seconds / 22)) + random.normal(0, 0.002, 10), 3)
write("charging.csv", "seconds and volts", t=seconds, V=volts)

added = np.arange(0, 60, 10)
absorbance = np.round(0.012 * (added + 14) + random.normal(0, 0.005, 6), 3)
write("addition.csv", "micrograms per litre added", added=added, absorbance=absorbance)

copies = np.repeat(10 ** np.arange(2, 8), 3)
cycles = np.round(38 - 3.42 * np.log10(copies) + random.normal(0, 0.12, 18), 2)
write("pcr.csv", "a dilution series", copies=copies, Cq=cycles)

random = np.random.default_rng(9)

strain = np.round(np.linspace(0, 0.02, 201), 4)
stretch = np.logaddexp(0, (strain - 0.001) / 0.0003) * 0.0003  # the grips take up some slack first
stress = 70_000 * stretch / (1 + (70_000 * stretch / 480) ** 12) ** (1 / 12) + 1500 * stretch**1.5
write(
    "tensile.csv",
    "load in newtons",
    strain=strain,
    load=np.round(20 * stress + random.normal(0, 25, 201)).astype(int),
)

hours, wells = np.arange(0, 24.1, 0.5), {}
for row, lag in zip("ABCD", (2, 3, 4, 5), strict=True):
    for column, rate in enumerate((0.8, 0.7, 0.6, 0.5, 0.4, 0.3), 1):
        grown = 0.01 * (1 + np.exp(2 * (hours - lag))) ** (rate / 2)
        wells[f"{row}{column}"] = np.round(grown / (1 + grown / 1.2) * random.normal(1, 0.02, len(hours)), 4)
write("plate.csv", "optical density", hours=hours, **wells)

random = np.random.default_rng(10)

year, weather = np.arange(1950, 2025), [0.0]
for shock in random.normal(0, 12, len(year) - 1):
    weather.append(0.4 * weather[-1] + shock)
length = 5200 - 2 * (year - 1950) - 11 * np.maximum(year - 1988, 0) + weather
write("glacier.csv", "length in metres", year=year, length=np.round(length).astype(int))
