"""The least that a node must do: python executor.py NODE GPUS

It runs any job's command as you, and forgets its workers when it ends. A real executor stores its
state and adopts them; see docs/integration.md.
"""

import contextlib
import os
import signal
import subprocess
import sys
import time

from sluice_wire import Reader, Writer

node, gpus = sys.argv[1], int(sys.argv[2])


class Worker:
    def __init__(self, identity):
        self.report = dict(zip(("job", "index", "attempt"), identity), state="STARTING")
        self.process, self.kill_at = None, None

    def start(self, task):
        launch = task["launch"]
        variables = {"PATH": os.environ["PATH"], **launch["environment"], "CUDA_VISIBLE_DEVICES": ",".join(task["devices"])}
        try:
            self.process = subprocess.Popen(launch["command"], env=variables, cwd=launch["directory"] or None, start_new_session=True)
            self.report.update(state="RUNNING", devices=task["devices"])
        except (OSError, ValueError, IndexError) as error:
            self.report.update(state="FAILED", exitCode=127, detail=str(error)[:200])

    def stop(self, grace_s):
        if self.report["state"] == "STARTING":
            self.report["state"] = "STOPPED"
        elif self.is_running():
            if self.kill_at is None:
                self.signal(signal.SIGTERM)
            self.kill_at = min(self.kill_at or float("inf"), time.monotonic() + grace_s)

    def watch(self):
        if self.is_running():
            code, told = self.process.poll(), self.kill_at is not None
            due = time.monotonic() >= self.kill_at if told else code is not None
            if not self.signal(signal.SIGKILL if due else 0) and code is not None:
                self.report.update(state="STOPPED" if told else "FAILED" if code else "SUCCEEDED", exitCode=code)

    def signal(self, number):
        """Whether any of its process group is left."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)
            return True
        return False

    def is_running(self):
        return self.report["state"] == "RUNNING"


def identify(worker):
    return worker["job"], worker["index"], worker["attempt"]


heartbeats, assignments = Writer("heartbeats", "Heartbeat"), Reader("assignments", "Assignment")
machine = {"node": node, "incarnation": time.time_ns() // 1_000_000, "devices": [{"uuid": f"{node}-{i}"} for i in range(gpus)]}
workers, named, seq = {}, set(), 0
counter, said, said_at = 0, None, 0
while True:
    for assignment in assignments.poll(f"default/{node}"):
        if assignment["incarnation"] != machine["incarnation"] or assignment["seq"] <= seq:
            continue
        seq, named = assignment["seq"], set(map(identify, assignment["tasks"] + assignment["stops"]))
        for task in assignment["tasks"]:
            if identify(task) not in workers:
                workers.setdefault(identify(task), Worker(identify(task))).start(task)
        for stop in assignment["stops"]:
            workers.setdefault(identify(stop), Worker(identify(stop))).stop(stop["graceMs"] / 1000)
    for identity, worker in list(workers.items()):
        worker.watch()
        if identity not in named:
            worker.stop(0)
            if not worker.is_running():
                del workers[identity]
    state = {"appliedSeq": seq, "workers": [dict(worker.report) for worker in workers.values()]}
    if state != said or time.monotonic() > said_at + 10:
        counter, said, said_at = counter + 1, state, time.monotonic()
        heartbeats.send(node, {**machine, **state, "counter": counter})
