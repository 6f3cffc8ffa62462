"""Small results files with chosen times, for the commands that read them."""

HOSTILE = "<script>|=cmd()\"'\x1b[31m\n`x`"


def result(seconds=1e-3, kernel="sum", size=2**20, device=0, status="ok", **fields):
    """A list of times makes a run of each. With device=None, a CPU case."""
    runs = seconds if isinstance(seconds, list) else [seconds]
    where = {"variant": "cpu-simd"} if device is None else {"variant": "tuned", "memory": "device", "cache": "cold"}
    return {
        "kernel": kernel,
        "type": "i32",
        "size": size,
        "device": device,
        "status": status,
        "bytes": 4 * size,
        "runs": [{"samples_s": [time] * 3} for time in runs] if status == "ok" else [],
        **where,
        **fields,
    }


def report(*results, host="node", gpu=None, driver="580.1", cpu=None, **fields):
    """Its machine has each GPU that the results name."""
    indexes = sorted({row["device"] for row in results} - {None})
    gpus = [
        {
            "index": index,
            "name": "H100",
            "uuid": f"GPU-{host}-{index}",
            "peak_bytes_per_s": 1e10,
            "power_limit_watts": 700,
            "pcie_generation": 5,
            "pcie_width": 16,
            "sm_clock_hz": 1.98e9,
            **(gpu or {}),
        }
        for index in indexes
    ]
    machine = {"host": host, "driver": driver, "cpu": {"name": "Xeon", "threads": 16, **(cpu or {})}, "gpus": gpus}
    return {
        "format": "gpubench",
        "version": 1,
        "label": host,
        "complete": True,
        "machine": machine,
        "results": list(results),
        **fields,
    }


def widest_line(text):
    return max(map(len, text.splitlines()))
