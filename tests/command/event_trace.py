"""The rules of Chrome's trace-event format, for the kinds of event that `explain` writes."""

from collections import defaultdict

NEEDS = {"X": ("name", "dur"), "M": ("name", "args"), "C": ("name", "args"),
         "s": ("name", "cat", "id"), "f": ("name", "cat", "id")}


def check_nesting(slices):
    """On one thread, two slices are apart or one holds the other."""
    ends = []
    for start, end in sorted(slices, key=lambda times: (times[0], -times[1])):
        while ends and ends[-1] <= start:
            ends.pop()
        assert start <= end and (not ends or end <= ends[-1]), "slices overlap"
        ends.append(end)


def check_trace(document):
    """Returns the events by their phase."""
    by_phase, slices, arrows = defaultdict(list), defaultdict(list), defaultdict(dict)
    for event in document["traceEvents"]:
        assert all(key in event for key in NEEDS[event["ph"]]), "a field is missing"
        assert all(isinstance(event[key], int) for key in ("pid", "tid")) and event["ts"] >= 0
        by_phase[event["ph"]].append(event)
    for event in by_phase["M"]:
        assert event["name"] in ("process_name", "thread_name")
        assert isinstance(event["args"]["name"], str)
    for event in by_phase["C"]:
        assert all(isinstance(value, (int, float)) for value in event["args"].values())
    for event in by_phase["X"]:
        slices[event["pid"], event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
    for some in slices.values():
        check_nesting(some)
    for event in by_phase["s"] + by_phase["f"]:
        arrow = arrows[event["cat"], event["name"], event["id"]]
        assert arrow.setdefault(event["ph"], event) is event, "an id is used twice"
        assert any(start <= event["ts"] <= end
                   for start, end in slices[event["pid"], event["tid"]]), "no slice to bind to"
    for arrow in arrows.values():
        assert len(arrow) == 2 and arrow["s"]["ts"] <= arrow["f"]["ts"], "an arrow has no end"
        assert arrow["f"]["bp"] == "e"
    return by_phase
