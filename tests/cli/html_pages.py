"""Made-up reports for the --html tests, and a reader for the pages that come of them."""
import re
from html.parser import HTMLParser

HOSTILE = "<script>alert(1)</script>\"' onload='x' </title></svg><img src=x> &amp; \x1b[31m"


def result(variant="tuned", seconds=1e-4, samples=None, **fields):
    on_gpu = not variant.startswith("cpu")
    size = fields.get("size", 2**26)
    return {
        "kernel": "sum",
        "variant": variant,
        "type": "i32",
        "size": size,
        "bytes": 4 * size,
        "status": "ok",
        "device": 0 if on_gpu else None,
        "memory": "device" if on_gpu else None,
        "cache": "cold" if on_gpu else None,
        "runs": [{"samples_s": samples or [seconds * 0.999, seconds, seconds * 1.001]}],
        **fields,
    }


def user_result(kernel, seconds=1e-4, **fields):
    return result("user", seconds, kernel=kernel, type=None, status="unchecked", **fields)


def report(results, label="node", gpu_name="Test GPU", **fields):
    gpu = {"index": 0, "name": gpu_name, "l2_bytes": 2**24, "peak_bytes_per_s": 3e12, "timer_floor_s": 3e-6}
    return {
        "format": "gpubench",
        "version": 1,
        "label": label,
        "complete": True,
        "command": ["sum"],
        "machine": {"host": label, "cpu": {"name": "Test CPU"}, "gpus": [gpu]},
        "results": results,
        **fields,
    }


def size_sweep(sizes=tuple(2**power for power in range(10, 27, 2))):
    """The GPU takes 10 µs to start and the CPU 1 ns an element, so they cross near 10,000 elements."""
    return [
        entry
        for size in sizes
        for entry in (result("tuned", 1e-5 + size * 2e-12, size=size), result("cpu-simd", size * 1e-9, size=size))
    ]


def block_sweep(blocks=(64, 128, 256, 512), grids=(None,)):
    """Fastest at a block of 256 and the largest grid."""
    return [
        result("tuned", 1e-4 * (1 + abs(block - 256) / 500 + 1 / (grid or 1)), block=block, blocks_per_sm=grid)
        for block in blocks
        for grid in grids
    ]


def hostile_report():
    results = [
        user_result(name, 1e-7 * size / block / grid, size=size, block=block, grid=grid, params={name: name})
        for name in (HOSTILE, "W" * 300, "計算核心🚀" * 20)
        for size in (1000, 9000)
        for block in (32, 64)
        for grid in (1, 2)
    ]
    results += [result(kernel=HOSTILE, status="wrong", reason=HOSTILE), result(HOSTILE), result()]
    return report(results, label=HOSTILE, gpu_name=HOSTILE, command=["run", HOSTILE, "x" * 300])


class Node:
    def __init__(self, tag, attributes=()):
        self.tag, self.attributes, self.children = tag, dict(attributes), []

    @property
    def text(self):
        return "".join(child if isinstance(child, str) else child.text for child in self.children).strip()

    def all(self, *tags):
        found = []
        for child in self.children:
            if isinstance(child, Node):
                found += ([child] if child.tag in tags or not tags else []) + child.all(*tags)
        return found

    def texts(self, tag):
        return [node.text for node in self.all(tag)]

    def classed(self, name):
        return [node for node in self.all() if name in node.attributes.get("class", "").split()]

    @property
    def legend(self):
        return self.classed("legend")[0].texts("li")

    @property
    def place(self):
        return [float(n) for n in re.match(r"translate\((\S+) (\S+)\)", self.attributes["transform"]).groups()]

    def marker(self, tooltip):
        """The x and y of the one marker whose tooltip starts so."""
        (found,) = (node for node in self.classed("marker") if node.text.startswith(tooltip))
        return found.place


class TreeBuilder(HTMLParser):
    def __init__(self, root):
        super().__init__()
        self.open = [root]

    def handle_starttag(self, tag, attrs):
        node = Node(tag, attrs)
        self.open[-1].children.append(node)
        if tag != "meta":
            self.open.append(node)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, data):
        self.open[-1].children.append(data)


class Page(Node):
    """Fails on a page whose tags do not nest."""

    def __init__(self, source):
        super().__init__("page")
        self.source = source
        builder = TreeBuilder(self)
        builder.feed(source)
        assert builder.open == [self]

    @property
    def findings(self):
        return self.classed("findings")[0].texts("li")

    @property
    def rows(self):
        """Of the tables that have a heading row."""
        return [row.texts("td") for table in self.all("table") if table.all("th") for row in table.all("tr")[1:]]

    def chart(self, title):
        (found,) = (figure for figure in self.all("figure") if figure.texts("figcaption") == [title])
        return found
