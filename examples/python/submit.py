"""Submits a job and prints its decisions until it ends: python submit.py ID COMMAND..."""

import getpass
import sys

from sluice_wire import Reader, Writer

job, *command = sys.argv[1:]
user = getpass.getuser()
spec = {"user": user, "workers": 1, "shape": {"gpus": 1}, "launch": {"command": command}}
sent = Writer("jobs", "JobEvent").send(job, {"kind": "SUBMIT", "job": job, "sender": user, "spec": spec})


def is_ours(origin):
    return origin and (origin["topic"], origin["partition"], origin["offset"]) == sent


decisions, rejections = Reader("decisions", "Decision"), Reader("rejected", "Rejected")
last_seq, answered = 0, False
while True:
    for rejection in rejections.poll(job):
        if is_ours(rejection["origin"]):
            sys.exit(rejection["reason"])
    for decision in decisions.poll("default"):
        if decision["seq"] != last_seq + 1:
            continue  # A scheduler that recovers from a crash repeats itself.
        last_seq += 1
        answered = answered or is_ours(decision["origin"])
        if answered and decision["job"] == job and decision["kind"] != "UNKNOWN":
            print(decision["seq"], decision["kind"], decision["reason"])
            if decision["kind"] in ("FINISH", "REJECT", "IGNORE"):
                sys.exit(0 if decision["outcome"] == "SUCCEEDED" else 1)
