"""Adds up JUnit reports. Usage: count_tests.py RUNNER_EXIT_CODE REPORT.xml..."""
import sys
from collections import Counter
from xml.etree import ElementTree


def outcome(case: ElementTree.Element) -> str:
    tags = {child.tag for child in case}
    return "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"


def main() -> None:
    counts = Counter(outcome(case) for report in sys.argv[2:] for case in ElementTree.parse(report).iter("testcase"))
    if sys.argv[1] != "0":  # a test program that crashed has left no report
        counts["failed"] = max(1, counts["failed"])
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")


if __name__ == "__main__":
    main()
