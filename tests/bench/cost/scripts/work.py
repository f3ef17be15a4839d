import sys


class Node:
    def __init__(self, depth):
        self.children = [Node(depth - 1), Node(depth - 1)] if depth else []

    def size(self):
        return 1 + sum(child.size() for child in self.children)


def objects(depth):
    return Node(int(depth)).size()


def words(path):
    counts = {}
    with open(path, encoding="ascii") as file:
        for line in file:
            for word in line.lower().split():
                counts[word] = counts.get(word, 0) + 1
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:10]


def floats(size):
    """The power method of the spectral-norm benchmark."""
    vector = [1.0] * int(size)
    for _ in range(20):
        vector = [
            sum(x / ((i + j) * (i + j + 1) // 2 + i + 1) for j, x in enumerate(vector))
            for i in range(len(vector))
        ]
    return vector[0]


print(globals()[sys.argv[1]](sys.argv[2]))
