#!/usr/bin/env python3
"""Measures how many pods a second kube-scheduler binds. against-kube-scheduler runs this.

usage: kube_scheduler.py PORT CERTIFICATE TOKEN NODES GPUS SCHEDULER_COMMAND...

Every pod exists before the scheduler starts, and the time runs from the first binding to the last,
so neither admission nor start-up counts against it.
"""
import http.client
import json
import ssl
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

PATIENCE_S = 300
CONNECTIONS = 8


def node(number, gpus):
    room = {"cpu": str(128 * gpus), "memory": f"{gpus}Ti", "pods": "110", "nvidia.com/gpu": str(gpus)}
    return {
        "metadata": {"name": f"node-{number}"},
        "status": {"capacity": room, "allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
    }


def pod(number):
    limits = {"cpu": "1", "memory": "1Gi", "nvidia.com/gpu": "1"}
    return {
        "metadata": {"name": f"j{number}"},
        "spec": {"containers": [{"name": "worker", "image": "never-pulled", "resources": {"limits": limits}}]},
    }


def main(port, certificate, token, nodes, gpus, *scheduler):
    nodes, gpus = int(nodes), int(gpus)
    trust = ssl.create_default_context(cafile=certificate)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def connect():
        return http.client.HTTPSConnection("127.0.0.1", int(port), context=trust, timeout=PATIENCE_S)

    def create(path, objects):
        api = connect()
        for each in objects:
            api.request("POST", path, json.dumps(each), headers)
            answer = api.getresponse()
            body = answer.read()
            if answer.status != 201:
                raise SystemExit(f"{path}: {body.decode()}")

    pods = "/api/v1/namespaces/default/pods"
    for path, objects in (
        ("/api/v1/nodes", [node(i, gpus) for i in range(nodes)]),
        (pods, [pod(i) for i in range(nodes * gpus)]),
    ):
        with ThreadPoolExecutor(CONNECTIONS) as threads:
            list(threads.map(lambda i: create(path, objects[i::CONNECTIONS]), range(CONNECTIONS)))

    api = connect()
    api.request("GET", pods + "?watch=true&fieldSelector=spec.nodeName!%3D", headers=headers)
    bindings = api.getresponse()
    times = []
    with subprocess.Popen(scheduler, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while len(times) < nodes * gpus:
                event = bindings.readline()
                if not event:
                    raise SystemExit(f"the watch ended after {len(times)} bindings")
                if event.startswith(b'{"type":"ADDED"'):
                    times.append(time.monotonic())
        finally:
            process.kill()
    print(json.dumps({"placements_per_s": round((len(times) - 1) / (times[-1] - times[0]), 1)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
