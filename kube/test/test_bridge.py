"""The bridge on a real API server, etcd and controller manager, under the chart's RBAC.

.ci/kubernetes-bridge runs these. They share one cluster. Each has a namespace, and nodes that only its own pods select.
"""
from __future__ import annotations

import contextlib
import json
import os
import random
import signal
import subprocess
import unittest
from collections.abc import Callable
from pathlib import Path

import harness
from harness import GPU, WORK, Json, T, api, end, is_terminal, kubectl, path_of, pod_spec, until

QUICK_JAVA = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/sluice/leases/sluice"
JOB_ID = "sluice.dev/job"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"

kubelet = harness.Kubelet()
sluice: harness.Sluice
rights: str
bridge: subprocess.Popen[bytes]


def setUpModule() -> None:
    global sluice, rights, bridge
    unittest.addModuleCleanup(harness.kill_all)
    sluice = harness.Sluice("pools=default,shadow", "min-run-time=0", "node.loss-delay=1d",
                            "pool.shadow.advise-only=on", java_options=QUICK_JAVA)
    harness.start("controllers", "kube-controller-manager", "--kubeconfig", harness.kubeconfig(), "--secure-port=0",
                  "--leader-elect=false", "--kube-api-qps=200", "--kube-api-burst=200",
                  "--controllers=job,garbagecollector,podgc,disruption,serviceaccount,namespace")
    rights = harness.install_chart("sluice")
    for name, value in (("high", 1000), ("highest", 1_000_000_000)):
        api("POST", "/apis/scheduling.k8s.io/v1/priorityclasses", {"metadata": {"name": name}, "value": value})
    kubelet.start()
    sluice.await_up()
    bridge = sluice.bridge(rights)
    until("the bridge acts", lambda: "Scheduling pods" in (WORK / "sluice-kube.log").read_text())


def restart_bridge(*options: str) -> None:
    """After a crash. The Lease is deleted to spare the wait for it to expire."""
    global bridge
    harness.kill(bridge)
    api("DELETE", LEASE)
    bridge = sluice.bridge(rights, *options)


def install(group: str, kind: str, version: str = "v1") -> None:
    """A definition that takes any content, in place of an operator's."""
    plural = kind.lower() + "s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    api("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {"group": group, "scope": "Namespaced", "names": {"kind": kind, "plural": plural},
                 "versions": [{"name": version, "served": True, "storage": True, "schema": schema}]}})
    until(f"{plural} are served", lambda: api("GET", f"/apis/{group}/{version}/{plural}"))


def gang(name: str, size: int) -> Json:
    return {"annotations": {"sluice.dev/gang": name, "sluice.dev/gang-size": str(size)}}


def condition(pod: Json, kind: str = "PodScheduled") -> Json:
    return next((each for each in pod["status"].get("conditions", []) if each["type"] == kind), {})


def job_of(pod: Json) -> str:
    return str(pod["metadata"]["annotations"][JOB_ID])


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        self.name = f"t{random.randrange(10**6)}"
        self.pods_path = f"/api/v1/namespaces/{self.name}/pods"
        self.jobs_path = f"/apis/batch/v1/namespaces/{self.name}/jobs"
        api("POST", "/api/v1/namespaces", {"metadata": {"name": self.name}})
        until("there is an account", lambda: api("GET", f"/api/v1/namespaces/{self.name}/serviceaccounts/default"))

    def tearDown(self) -> None:
        self.assertEqual([], [pod["metadata"]["name"] for pod in kubelet.rejected], "nodes were overbooked")
        self.assertIsNone(bridge.poll(), (WORK / "sluice-kube.log").read_text())

    def nodes(self, *gpus: int, first: int = 0, **labels: str) -> list[str]:
        names = [f"{self.name}-n{first + i}" for i in range(len(gpus))]
        for name, count in zip(names, gpus, strict=True):
            kubelet.gpus_by_node[name] = count
            api("POST", "/api/v1/nodes", harness.node(name, count, {"test": self.name} | labels))
        return names

    def spec(self, gpus: int = 1, **fields: object) -> Json:
        return pod_spec(gpus, nodeSelector={"test": self.name}) | fields

    def pod(self, name: str, gpus: int = 1, meta: Json | None = None, **fields: object) -> Json:
        metadata = {"name": name} | (meta or {})
        return api("POST", self.pods_path, {"metadata": metadata, "spec": self.spec(gpus, **fields)})

    def job(self, name: str, pods: int, is_gang: bool = True, pod: Json | None = None, **fields: object) -> None:
        api("POST", self.jobs_path, {
            "metadata": {"name": name, "annotations": {"sluice.dev/gang": "true"} if is_gang else {}},
            "spec": {"parallelism": pods, "completions": pods, "completionMode": "Indexed",
                     "template": {"spec": pod or self.spec()}} | fields})

    def custom(self, version: str, kind: str, name: str, spec: Json) -> Json:
        """Returns the metadata of a pod that it owns."""
        made = api("POST", f"/apis/{version}/namespaces/{self.name}/{kind.lower()}s",
                   {"apiVersion": version, "kind": kind, "metadata": {"name": name}, "spec": spec})
        owner = {"apiVersion": version, "kind": kind, "name": name, "uid": made["metadata"]["uid"], "controller": True}
        return {"ownerReferences": [owner]}

    def live(self, prefix: str = "") -> list[Json]:
        return [pod for pod in api("GET", self.pods_path)["items"] if pod["metadata"]["name"].startswith(prefix)
                and not is_terminal(pod) and "deletionTimestamp" not in pod["metadata"]]

    def bound(self, prefix: str = "") -> list[Json]:
        return [pod for pod in self.live(prefix) if "nodeName" in pod["spec"]]

    def running(self, prefix: str, count: int, without: list[Json] | None = None) -> list[Json]:
        old = {pod["metadata"]["uid"] for pod in without or []}

        def look() -> list[Json] | None:
            pods = [pod for pod in self.live(prefix) if pod["status"]["phase"] == "Running"]
            return pods if len(pods) == count and not old & {pod["metadata"]["uid"] for pod in pods} else None

        return self.until(f"{count} of {prefix} run", look)

    def waiting(self, prefix: str, count: int, reason: str, words: str = "") -> list[Json]:
        def look() -> list[Json] | None:
            pods = [pod for pod in self.live(prefix)
                    if condition(pod).get("reason") == reason and words in condition(pod).get("message", "")]
            return pods if len(pods) == count else None

        return self.until(f"{count} of {prefix} wait as {reason}: {words}", look)

    def until(self, what: str, look: Callable[[], T | None]) -> T:
        try:
            return until(what, look)
        except AssertionError as e:
            pods = [(pod["metadata"]["name"], pod["spec"].get("nodeName"), pod["status"]["phase"], condition(pod))
                    for pod in api("GET", self.pods_path)["items"]]
            raise AssertionError("\n".join([str(e), *map(str, pods[:20])])) from None

    def event(self, reason: str, words: str = "") -> Json:
        return self.until(f"there is an event {reason}: {words}", lambda: next(
            (event for event in api("GET", f"/api/v1/namespaces/{self.name}/events")["items"]
             if event["reason"] == reason and words in event["message"]), None))

    def completes(self, name: str) -> Json:
        job = self.until(f"{name} is complete", lambda: next(
            (job for job in [api("GET", f"{self.jobs_path}/{name}")] if condition(job, "Complete")), None))
        return dict(job["status"])

    def status(self, job: str, state: str, pool: str = "default") -> Json:
        def look() -> Json | None:
            (shown,) = sluice.json("status", "--pool", pool, job)["jobs"]
            return shown if shown["state"] == state else None

        return self.until(f"{job} is {state}", look)


class A_Scheduling(Case):
    def test_a_pod_waits_with_a_reason_until_others_pods_leave_room(self) -> None:
        (name,) = self.nodes(2)
        theirs = self.pod("theirs", nodeName=name, schedulerName="default-scheduler")
        self.running("theirs", 1)
        self.pod("ours", 2)
        self.waiting("ours", 1, "Unschedulable", "1 lacks 2 idle GPUs")
        self.event("FailedScheduling", "1 lacks 2 idle GPUs")
        self.assertIn("1 lacks 2 idle GPUs", kubectl("describe", "pod", "ours", "--namespace", self.name))
        api("DELETE", path_of(theirs))
        (pod,) = self.running("ours", 1)
        self.assertEqual("gpu-0,gpu-1", pod["metadata"]["annotations"]["sluice.dev/devices"])
        self.event("Scheduled", name)
        end(pod)
        self.assertEqual(self.name, self.status(job_of(pod), "SUCCEEDED")["team"])

    def test_a_gang_is_bound_whole_and_the_pods_above_its_minimum_follow(self) -> None:
        self.nodes(2)
        self.pod("g0", meta=gang("g", 3))
        self.pod("g1", meta=gang("g", 3))
        self.waiting("g", 2, "WaitingForGang", "2 of 3 pods")
        self.pod("g2", meta=gang("g", 3))
        self.pod("g3", meta=gang("g", 3))
        self.waiting("g", 3, "Unschedulable", "room for 2 of 3 workers")
        self.assertEqual([], self.bound())
        self.nodes(2, first=1)
        self.assertEqual(2, len({job_of(pod) for pod in self.running("g", 4)}))

    def test_what_cannot_be_honoured_is_refused_with_its_whole_gang(self) -> None:
        self.nodes(4)
        term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {}}
        self.pod("g0", meta=gang("g", 2))
        self.pod("g1", meta=gang("g", 2), affinity={"podAntiAffinity": {REQUIRED: [term]}})
        self.waiting("g", 2, "Refused", f"spec.affinity.podAntiAffinity.{REQUIRED}")
        self.event("FailedScheduling", "podAntiAffinity")
        self.pod("prefers", affinity={"podAffinity": {
            "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "podAffinityTerm": term}]}})
        self.event("PreferenceIgnored", "podAffinity")
        self.running("prefers", 1)
        self.assertEqual([], self.bound("g"))

    def test_gates_and_claims_are_waited_for_and_a_volume_picks_the_node(self) -> None:
        self.nodes(4, zone="a")
        (far,) = self.nodes(4, first=1, zone="b")
        claims = f"/api/v1/namespaces/{self.name}/persistentvolumeclaims"
        disk = {"accessModes": ["ReadWriteOnce"]}
        api("POST", claims, {"metadata": {"name": "data"}, "spec": disk | {"resources": {"requests": {"storage": 1}}}})
        self.pod("g0", meta=gang("g", 2), volumes=[{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])
        gated = self.pod("g1", meta=gang("g", 2), schedulingGates=[{"name": "example.com/gate"}])
        self.waiting("g0", 1, "NotReady", "data is not bound yet")
        zone = {"nodeSelectorTerms": [{"matchExpressions": [{"key": "zone", "operator": "In", "values": ["b"]}]}]}
        api("POST", "/api/v1/persistentvolumes", {"metadata": {"name": self.name}, "spec": disk | {
            "capacity": {"storage": 1}, "local": {"path": "/data"}, "nodeAffinity": {"required": zone}}})
        api("PATCH", f"{claims}/data", {"spec": {"volumeName": self.name}})
        self.waiting("g0", 1, "WaitingForGang", "spec.schedulingGates")
        api("PATCH", path_of(gated), {"spec": {"schedulingGates": None}})
        self.assertEqual(far, self.running("g", 2)[0]["spec"]["nodeName"])

    def test_a_pytorch_job_with_a_master_of_another_shape_is_bound_together(self) -> None:
        install("kubeflow.org", "PyTorchJob")
        self.nodes(4)
        replicas = {"Master": {"replicas": 1}, "Worker": {"replicas": 2}}
        owned = self.custom("kubeflow.org/v1", "PyTorchJob", "torch", {"pytorchReplicaSpecs": replicas})
        for name, gpus in (("master-0", 1), ("worker-0", 2), ("worker-1", 2)):
            self.pod(f"torch-{name}", gpus, owned)
        self.waiting("torch", 3, "Unschedulable")
        self.nodes(1, first=1)
        (job,) = {job_of(pod) for pod in self.running("torch", 3)}
        api("PATCH", f"/apis/kubeflow.org/v1/namespaces/{self.name}/pytorchjobs/torch",
            {"status": {"conditions": [{"type": "Succeeded", "status": "True"}]}})
        self.status(job, "SUCCEEDED")

    def test_a_pod_group_is_waited_for_even_before_its_kind_is_installed(self) -> None:
        self.nodes(2)
        for name in ("g0", "g1"):
            self.pod(name, meta={"annotations": {"scheduling.k8s.io/group-name": "g"}})
        self.waiting("g", 2, "NotReady", "PodGroup g does not exist")
        install("scheduling.volcano.sh", "PodGroup", "v1beta1")
        self.custom("scheduling.volcano.sh/v1beta1", "PodGroup", "g", {"minMember": 2})
        self.assertEqual(1, len({job_of(pod) for pod in self.running("g", 2)}))

    def test_the_manual_s_job_waits_for_its_second_node(self) -> None:
        self.nodes(8)
        kubectl("apply", "--namespace", self.name, "--filename", str(harness.HOME / "examples/kubernetes/train.yaml"))
        self.waiting("train", 2, "Unschedulable", "room for 1 of 2 workers")
        self.nodes(8, first=1)
        self.running("train", 2)

    def test_a_plain_job_runs_as_room_allows(self) -> None:
        self.nodes(2)
        self.job("plain", 3, is_gang=False, completions=5, completionMode="NonIndexed")
        ids = set()
        for at_once in (2, 2, 1):
            for pod in self.running("plain", at_once):
                ids.add(job_of(pod))
                end(pod)
        self.assertEqual(5, self.completes("plain")["succeeded"])
        self.assertEqual(5, len(ids))


class B_Stopping(Case):
    def test_a_displaced_job_of_8_comes_back_with_its_service_and_completes(self) -> None:
        self.nodes(4, 4)
        self.job("train", 8, backoffLimit=0)
        before = self.running("train", 8)
        job = job_of(before[0])
        self.status(job, "RUNNING")
        self.pod("urgent", 4, priorityClassName="highest")
        (urgent,) = self.running("urgent", 1)
        self.waiting("train", 8, "Unschedulable", "room for 4 of 8 workers")
        self.event("Preempted", job)
        served = self.status(job, "WAITING")["service_gpu_seconds"]
        self.assertGreater(served, 0)
        end(urgent)
        after = self.running("train", 8, without=before)
        self.assertEqual({job}, {job_of(pod) for pod in after})
        self.status(job, "RUNNING")
        for pod in after:
            end(pod)
        self.assertNotIn("failed", self.completes("train"))
        ended = self.status(job, "SUCCEEDED")
        self.assertEqual(1, ended["preemptions"])
        self.assertGreater(ended["service_gpu_seconds"], served)

    def test_indexes_that_have_succeeded_are_not_run_again(self) -> None:
        self.nodes(3)
        self.job("train", 3, backoffLimit=0)
        before = self.running("train", 3)
        end(before[0])
        self.pod("urgent", 3, priorityClassName="high")
        end(self.running("urgent", 1)[0])
        after = self.running("train", 2, without=before)
        self.assertEqual([(job_of(before[0]), "1"), (job_of(before[0]), "2")],
                         [(job_of(pod), pod["metadata"]["annotations"]["sluice.dev/index"]) for pod in after])
        for pod in after:
            end(pod)
        self.assertNotIn("failed", self.completes("train"))

    def test_a_plain_job_does_not_fail_and_other_pods_are_marked_and_deleted(self) -> None:
        self.nodes(2)
        self.job("plain", 1, is_gang=False, backoffLimit=0)
        replicas = api("POST", f"/apis/apps/v1/namespaces/{self.name}/replicasets", {
            "metadata": {"name": "web"},
            "spec": {"selector": {"matchLabels": {"a": "b"}}, "template": {
                "metadata": {"labels": {"a": "b"}}, "spec": self.spec(restartPolicy="Always")}}})
        owner = {"apiVersion": "apps/v1", "kind": "ReplicaSet", "name": "web", "uid": replicas["metadata"]["uid"]}
        web = self.pod("web", meta={"ownerReferences": [owner]}, terminationGracePeriodSeconds=3600)
        before = self.running("", 2)
        self.pod("urgent", 2, priorityClassName="high")
        end(self.running("urgent", 1)[0])
        stopped = next(pod for pod in kubelet.terminated if pod["metadata"]["uid"] == web["metadata"]["uid"])
        self.assertEqual("PreemptionByScheduler", condition(stopped, "DisruptionTarget")["reason"])
        self.assertIn(stopped["metadata"]["deletionGracePeriodSeconds"], range(1, 121))
        (again,) = self.running("plain", 1, without=before)
        self.assertEqual(job_of(before[0]), job_of(again))
        end(again)
        self.assertNotIn("failed", self.completes("plain"))

    def test_bare_pods_and_those_under_a_budget_are_not_displaced(self) -> None:
        self.nodes(2)
        budgets = f"/apis/policy/v1/namespaces/{self.name}/poddisruptionbudgets"
        api("POST", budgets, {"metadata": {"name": "all"}, "spec": {
            "minAvailable": 1, "selector": {"matchLabels": {"job-name": "kept"}}}})
        self.pod("bare")
        self.job("kept", 1)
        bare, kept = self.running("", 2)
        self.until("it is protected", lambda: sluice.json("status", job_of(kept))["jobs"][0]["is_protected"])
        self.pod("urgent", priorityClassName="high")
        self.waiting("urgent", 1, "Unschedulable")
        api("DELETE", f"{budgets}/all")
        self.running("urgent", 1)
        self.assertEqual(bare["metadata"]["uid"], self.running("bare", 1)[0]["metadata"]["uid"])

    def test_a_cancelled_job_s_replacements_are_refused(self) -> None:
        self.nodes(2)
        self.job("train", 2)
        job = job_of(self.running("train", 2)[0])
        sluice.run("cancel", job)
        self.waiting("train", 2, "Refused", f"job {job} has ended: cancelled")
        self.assertEqual([], self.bound())


class C_Faults(Case):
    def test_a_gang_that_loses_a_pod_or_a_node_starts_again_whole(self) -> None:
        self.nodes(1, 1, 1)
        ignore = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}
        self.job("train", 2, podFailurePolicy={"rules": [ignore]})
        first = self.running("train", 2)
        api("DELETE", path_of(first[0]))
        second = self.running("train", 2, without=first)
        lost = second[0]["spec"]["nodeName"]
        api("DELETE", f"/api/v1/nodes/{lost}")
        third = self.running("train", 2, without=second)
        self.assertNotIn(lost, [pod["spec"]["nodeName"] for pod in third])
        self.assertEqual({job_of(first[0])}, {job_of(pod) for pod in second + third})
        api("DELETE", f"{self.jobs_path}/train", {"propagationPolicy": "Background"})
        self.status(job_of(first[0]), "CANCELLED")

    def test_a_bridge_that_is_killed_between_two_binds_of_a_gang_is_followed_by_one_that_goes_on(self) -> None:
        self.nodes(1, 4, 4)
        self.job("gone", 1)
        (gone,) = self.running("gone", 1)
        restart_bridge("--rate=1")
        self.job("train", 8)
        self.until("one is bound", lambda: self.bound("train"))
        harness.kill(bridge)
        early = self.bound("train")
        self.assertLess(len(early), 8)
        api("DELETE", f"{self.jobs_path}/gone", {"propagationPolicy": "Background"})
        restart_bridge()
        pods = self.running("train", 8)
        self.assertEqual(1, len({pod["metadata"]["annotations"]["sluice.dev/attempt"] for pod in pods + early}))
        self.status(job_of(gone), "CANCELLED")

    def test_a_gang_whose_room_another_scheduler_takes_is_not_bound_in_part(self) -> None:
        names = self.nodes(2, 2)
        sluice.run("pause")
        self.job("train", 4)
        self.waiting("train", 4, "Paused")
        # The pool places the gang on what it last heard, and the bridge wakes to both at once.
        bridge.send_signal(signal.SIGSTOP)
        theirs = self.pod("theirs", nodeName=names[1], schedulerName="default-scheduler")
        sluice.run("resume")
        bridge.send_signal(signal.SIGCONT)
        self.waiting("train", 4, "Unschedulable", "room for 3 of 4 workers")
        self.assertEqual([], self.bound("train"))
        end(theirs)
        self.running("train", 4)
        self.assertNotIn("failed", api("GET", f"{self.jobs_path}/train")["status"])

    def test_a_standby_takes_over_and_the_old_leader_exits(self) -> None:
        global bridge
        self.nodes(2)
        self.pod("first")
        before = self.running("first", 1)
        leader, bridge = bridge, sluice.bridge(rights)
        leader.send_signal(signal.SIGSTOP)
        self.pod("second")
        self.running("second", 1)
        leader.send_signal(signal.SIGCONT)
        self.assertEqual(1, leader.wait(harness.PATIENCE_S))
        self.assertEqual(before, self.running("first", 1))

    def test_running_pods_outlast_an_outage_of_the_api_server(self) -> None:
        self.nodes(3)
        self.job("train", 2)
        before = self.running("train", 2)
        server = int(os.environ["KUBE_API_PID"])
        command = Path(f"/proc/{server}/cmdline").read_text().split("\0")[:-1]
        log = WORK / "sluice-kube.log"
        outages = log.read_text().count("Out of touch")
        os.kill(server, signal.SIGKILL)
        until("the bridge stands still", lambda: log.read_text().count("Out of touch") > outages)
        harness.start("api-again", *command)
        until("the server is back", lambda: api("GET", "/readyz") == {})
        self.pod("later")
        self.running("later", 1)
        self.assertEqual(before, self.running("train", 2))


class D_BesideKubeScheduler(Case):
    CASES = 150
    SEED = 1

    @classmethod
    def setUpClass(cls) -> None:
        cls.addClassCleanup(harness.kill, harness.start_kube_scheduler(200))

    def test_a_shadow_records_its_pods_with_read_only_rights(self) -> None:
        self.nodes(2)
        read_only = harness.install_chart("shadow", "kube.shadow=true")
        rules = api("GET", "/apis/rbac.authorization.k8s.io/v1/clusterroles/sluice-kube-shadow")["rules"]
        self.assertEqual({"get", "list", "watch"}, {verb for rule in rules for verb in rule["verbs"]})
        shadow = sluice.bridge(read_only, "--shadow", "--pool=shadow", f"--selector=test={self.name}")
        self.addCleanup(harness.kill, shadow)
        self.job("train", 2, pod=self.spec(schedulerName="default-scheduler"))
        self.pod("no-gpu", 0, schedulerName="default-scheduler")
        pods = self.running("", 3)

        def jobs() -> list[Json]:
            return [job for job in sluice.json("status", "--pool=shadow", "--jobs")["jobs"] if job["team"] == self.name]

        (job,) = self.until("it is advised", lambda: [job for job in jobs() if job["state"] == "RUNNING"])
        self.assertEqual(2, job["size"])
        for pod in pods:
            end(pod)
        self.status(job["id"], "SUCCEEDED", "shadow")
        self.assertIn("fifo", sluice.run("whatif", "--pool=shadow", "--policy=fifo"))
        sluice.run("report", "--pool=shadow", f"--out={WORK}/report.html")
        self.assertIn(job["id"], (WORK / "report.html").read_text())

    def test_random_pods_fit_random_nodes_just_when_kube_scheduler_finds_that_they_do(self) -> None:
        draw = random.Random(self.SEED)
        cases = [random_case(draw) for _ in range(self.CASES)]
        sides = {"ours": "sluice", "theirs": "default-scheduler"}
        for number, (node, tenant, _) in enumerate(cases):
            for name in (f"{side}-{number}" for side in sides):
                meta = {"name": name, "labels": node["metadata"]["labels"] | {"case": name}}
                api("POST", "/api/v1/nodes", node | {"metadata": meta})
                bound = tenant | {"nodeName": name}
                api("POST", self.pods_path, {"metadata": {"name": f"tenant-{name}"}, "spec": bound})
        for number, (_, _, spec) in enumerate(cases):
            for side, scheduler in sides.items():
                own = {"schedulerName": scheduler, "nodeSelector": {"case": f"{side}-{number}"}}
                api("POST", self.pods_path, {"metadata": {"name": f"{side}-{number}"}, "spec": spec | own})

        def verdicts(side: str) -> list[str | None]:
            pods = {pod["metadata"]["name"]: pod for pod in self.live(side)}
            return ["fits" if "nodeName" in pod["spec"] else condition(pod).get("reason")
                    for pod in (pods[f"{side}-{number}"] for number in range(self.CASES))]

        until("both have judged every pod", lambda: None not in verdicts("ours") + verdicts("theirs"))
        # A verdict may be revised as the last nodes become known.
        with contextlib.suppress(AssertionError):
            until("they agree", lambda: verdicts("ours") == verdicts("theirs"), 20)
        pairs = zip(cases, verdicts("ours"), verdicts("theirs"), strict=True)
        self.assertEqual([], [(ours, theirs, json.dumps(case)) for case, ours, theirs in pairs if ours != theirs])
        fitting = verdicts("ours").count("fits")
        self.assertIn(fitting, range(self.CASES // 5, self.CASES * 4 // 5), "the cases are too one-sided")
        print(f"{fitting} of {self.CASES} fit, for both", end=" ", flush=True)


def random_case(draw: random.Random) -> tuple[Json, Json, Json]:
    """A node, the spec of a pod that is on it, and that of one which may or may not fit."""
    def some(chance: float, *options: object) -> list:
        return [option for option in options if draw.random() < chance]

    def container(name: str, **fields: object) -> Json:
        limits = {"cpu": f"{draw.randint(1, 20) * 100}m", "memory": f"{draw.randint(1, 8) * 256}Mi"} | dict(some(
            0.2, (GPU, "1"), ("example.com/rdma", "1"), ("ephemeral-storage", "3G"), ("nvidia.com/mig-1g.10gb", "1")))
        ports = [{"containerPort": 80, "hostPort": 80, "protocol": draw.choice(["TCP", "UDP"])}]
        wants_port = name == "main" and draw.random() < 0.4
        return {"name": name, "image": "never-pulled", "resources": {"limits": limits}, **fields,
                "ports": ports if wants_port else []}

    def requirement() -> Json:
        key, operator, values = draw.choice([
            ("zone", "In", ["a", "b"]), ("zone", "NotIn", ["a"]), ("ssd", "Exists", []), ("ssd", "DoesNotExist", []),
            ("gen", "Gt", ["2"]), ("gen", "Lt", ["4"]), ("zone", "Gt", ["0"])])
        return {"key": key, "operator": operator, "values": values}

    labels = dict(some(0.7, ("zone", draw.choice("abc")), ("ssd", ""), ("gen", str(draw.randint(1, 5)))))
    extras = dict(some(0.9, ("example.com/rdma", "2"), ("ephemeral-storage", "7G"), ("nvidia.com/mig-1g.10gb", "2")))
    node = harness.node("", draw.randint(1, 4), labels, cpu=str(draw.randint(3, 8)), memory=f"{draw.randint(3, 8)}Gi",
                        pods=draw.choice(["1"] + ["9"] * 15), **extras)
    effects = ["NoSchedule", "NoExecute", "PreferNoSchedule"]
    node["spec"] = {"unschedulable": draw.random() < 0.05,
                    "taints": some(0.3, {"key": "team", "value": draw.choice("xy"), "effect": draw.choice(effects)})}
    spec = {
        "containers": [container(name) for name in ["main", *some(0.3, "second")]],
        "initContainers": draw.sample(inits := some(0.3, container("init"), container("side", restartPolicy="Always")),
                                      len(inits)),
        "tolerations": some(0.2, {"operator": "Exists"}, {"key": "team", "value": "x"},
                            {"key": "team", "operator": "Exists", "effect": draw.choice(effects)}),
    }
    terms = [{"matchExpressions": [requirement() for _ in range(draw.randint(1, 2))]}
             for _ in range(draw.randint(0, 2))]
    if terms:
        spec["affinity"] = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": terms}}}
    return node, {"containers": [container("main")]}, spec


class E_Audit(Case):
    def test_the_history_of_all_this_is_clean(self) -> None:
        print(sluice.run("audit"))
        self.assertNotIn("forbidden", (WORK / "sluice-kube.log").read_text())
