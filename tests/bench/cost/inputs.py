"""inputs.py DIR: writes the seeded inputs that DIR lacks."""

import array
import io
import itertools
import json
import math
import random
import sys
import wave
from pathlib import Path

WORDS = [
    word
    for word in Path("/usr/share/dict/american-english-huge").read_text("utf-8").split()
    if word.isascii() and word.isalpha()
]
random.seed(0)
# As in prose, the short words tend to be the common ones, and frequency follows Zipf's law.
WORDS.sort(key=lambda word: len(word) + random.uniform(0, 12))
WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


def words(count):
    return random.choices(WORDS, cum_weights=WEIGHTS, k=count)


def text(lines):
    return "".join(" ".join(words(random.randint(4, 20))) + ".\n" for _ in range(lines))


def markdown(blocks):
    forms = [
        "## {} {}\n",
        "- *{}* and `{}`\n",
        "> **{}** {}\n\n",
        "See [{}]({}.html).\n",
        "\n    {} = {}\n\n",
    ]
    return "".join(random.choice(forms).format(*words(2)) + text(2) + "\n" for _ in range(blocks))


def records(count):
    return [
        {
            "id": i,
            "name": " ".join(words(3)),
            "group": random.randrange(200),
            "active": random.random() < 0.7,
            "price": round(random.uniform(0, 1000), 2),
            "tags": words(random.randrange(6)),
        }
        for i in range(count)
    ]


def toml(count):
    return "".join(
        "[[record]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in record.items())
        for record in records(count)
    )


def xml(count):
    form = (
        '<record id="{id}" group="{group}"><name>{name}</name><price>{price}</price>{0}</record>\n'
    )
    rows = (
        form.format("".join(f"<tag>{tag}</tag>" for tag in row["tags"]), **row)
        for row in records(count)
    )
    return "<records>\n" + "".join(rows) + "</records>\n"


def picture(width, height):
    """Gradients, edges and grain, so that a codec meets what it does in a photograph."""
    pixels = bytearray(b"P6\n%d %d\n255\n" % (width, height))
    for y in range(height):
        for x in range(width):
            shade = math.sin(x / 61 + 2 * math.sin(y / 47))
            light = int(90 + 50 * shade + (14 if shade > 0.3 else 3) * random.random()) + 40 * (
                (x // 97 + y // 71) % 2
            )
            pixels.extend((light + 50 * x // width, light, light - 30 * y // height))
    return pixels


def sound(seconds):
    samples = array.array("h")
    for _ in range(4 * seconds):
        low, high = (0.03 * 2 ** (random.randrange(36) / 12) for _ in range(2))
        for i in range(11025):
            a, b = (7000 * math.exp(-i / 6000) * math.sin(i * pitch) for pitch in (low, high))
            samples.extend(
                (int(a + b / 2 + 200 * random.random()), int(a / 2 + b + 200 * random.random()))
            )
    file = io.BytesIO()
    with wave.open(file, "wb") as out:
        out.setparams((2, 2, 44100, 0, "NONE", ""))
        out.writeframes(samples.tobytes())
    return file.getvalue()


def edges(form, nodes, reach):
    return "".join(
        form.format(random.randrange(max(0, i - reach), i), i)
        for i in range(1, nodes)
        for _ in range(2)
    )


def linear_program(size):
    def terms(variables):
        return "\n + ".join(f"{random.randint(1, 20)} x{i}" for i in variables)

    rows = (
        f"{terms({i % size, *random.sample(range(size), 8)})} <= {random.randint(50, 500)}\n"
        for i in range(size)
    )
    return f"Maximize\n{terms(range(size))}\nSubject To\n{''.join(rows)}End\n"


INPUTS = {
    "small.txt": lambda: text(9000),
    "medium.txt": lambda: text(45000),
    "large.txt": lambda: text(150000),
    "text.md": lambda: markdown(60000),
    "records.json": lambda: json.dumps(records(30000)),
    "records.toml": lambda: toml(15000),
    "small.xml": lambda: xml(20000),
    "large.xml": lambda: xml(60000),
    "small.ppm": lambda: picture(800, 600),
    "large.ppm": lambda: picture(2000, 1400),
    "short.wav": lambda: sound(20),
    "long.wav": lambda: sound(80),
    "graph.dot": lambda: "digraph {\n" + edges("n{} -> n{}\n", 2600, 60) + "}\n",
    "edges.txt": lambda: edges("n{} n{}\n", 120000, 120000),
    "problem.lp": lambda: linear_program(1400),
}

for name, make in INPUTS.items():
    path = Path(sys.argv[1], name)
    if not path.exists():
        random.seed(name)
        data = make()
        path.write_bytes(data.encode() if isinstance(data, str) else data)
