package dev.sluice.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.Device;
import dev.sluice.cluster.Gauge;
import dev.sluice.cluster.Heartbeat;
import dev.sluice.cluster.JobSpec;
import dev.sluice.cluster.Launch;
import dev.sluice.config.Limits;
import dev.sluice.config.Quota;
import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobBag;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.model.Worker;
import dev.sluice.message.Outcome;
import dev.sluice.message.Status;
import dev.sluice.message.Status.JobState;
import dev.sluice.message.Status.NodeState;
import dev.sluice.placement.fragmentation.Fragmentation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** A pool's present state as people see it. A view, to be read between steps. */
public final class Statuses {
  private static final int MOST_WORKERS = 512;

  private final Pool pool;
  private final Supplier<Status.LineStatus> line;

  Statuses(Pool pool, Supplier<Status.LineStatus> line) {
    this.pool = pool;
    this.line = line;
  }

  /** It costs about as much as a round that serves the whole line. */
  public Status line() {
    return now(null, null, null, null, line.get());
  }

  /** Empty once the job is forgotten. */
  public Optional<Status> job(String id) {
    return Optional.ofNullable(pool.findJob(id)).map(job -> now(of(job), null, null, null, null));
  }

  public Optional<Status> node(String name) {
    return Optional.ofNullable(pool.nodes().find(name))
        .map(node -> now(null, of(node), null, null, null));
  }

  /** The configured teams and, where there are any, the others that have jobs. */
  public List<Status> teams() {
    return pool.teams().known().stream()
        .map(team -> now(null, null, of(team), null, null))
        .toList();
  }

  public Status summary() {
    return now(
        null,
        null,
        null,
        new Status.PoolStatus(
            pool.engineVersion(),
            pool.position().seq(),
            pool.settings().text(),
            pool.nodes().size(),
            pool.ledger().capacity().totalMilli(),
            pool.ledger().capacity().freeMilli(),
            pool.unfinished(),
            pool.index().waiting(),
            pool.nodes().isMassSilence(),
            pool.nodes().ahead().size(),
            pool.index().admitted(),
            Math.max(Status.REFRESH_MS, pool.position().pauseMs()),
            pool.windows().all(),
            pool.index().gated()),
        null);
  }

  /** The free milli-GPU that typical workers could not use. It looks at every node. */
  public double fragmentedMilli() {
    return Fragmentation.ofAll(pool.ledger().capacity(), pool.demand());
  }

  private Status now(
      Status.@Nullable JobStatus job,
      Status.@Nullable NodeStatus node,
      Status.@Nullable TeamStatus team,
      Status.@Nullable PoolStatus summary,
      Status.@Nullable LineStatus waiting) {
    return new Status(
        pool.name(),
        pool.position().offset(),
        pool.position().timeMs(),
        job,
        node,
        team,
        summary,
        waiting);
  }

  private Status.JobStatus of(Job job) {
    JobSpec spec = job.spec();
    Reservation reservation = job.reservation();
    JobBag bag = job.bag();
    // A policy counts a worker without GPUs as a thousandth of one.
    boolean usesGpus = spec.shape().gpus() > 0 || bag != null;
    long expectedMs =
        reservation == null || reservation.untilMs() == 0
            ? 0
            : pool.position().timeMs() + reservation.untilMs() - pool.nowMs();
    String log =
        job.live().stream()
            .filter(worker -> worker.report() != null && !worker.report().log().isEmpty())
            .map(worker -> worker.node().name() + ":" + requireNonNull(worker.report()).log())
            .findFirst()
            .orElse(job.attempts().log());
    return new Status.JobStatus(
        job.id(),
        state(job),
        spec.team(),
        spec.user(),
        spec.group(),
        job.priority(),
        spec.shape(),
        spec.minWorkers(),
        spec.maxWorkers(),
        of(job.workers(worker -> true)),
        job.live().size(),
        job.acceptedMs(),
        job.arrival(),
        job.rank(),
        job.grade(),
        job.cause(),
        job.reason(),
        expectedMs,
        usesGpus ? job.usage().at(pool.nowMs()).totalServiceMilliMs() / 1e6 : 0,
        job.attempts().preemptions(),
        job.attempts().failures(),
        job.attempts().exitCode(),
        log,
        spec.bag() == null ? 0 : spec.bag().items(),
        bag == null ? 0 : bag.itemsDone(),
        usesGpus ? job.usage().heldMilli() : 0,
        job.checkpoints().lostMilliMs() / 1e6,
        job.isGated() ? 0 : job.submittedMs(),
        spec.service(),
        StringUtils.left(
            spec.launch().labels().getOrDefault(Launch.TITLE, ""), Limits.JOB_ID_CHARS),
        job.timeLimitMs(),
        job.describedMs(),
        job.dates().startedMs(),
        job.dates().endedMs(),
        job.isProtected(),
        spec.groupLimit(),
        spec.onStop());
  }

  private static JobState state(Job job) {
    Outcome outcome = job.outcome();
    if (outcome != null) {
      return JobState.valueOf(outcome.name());
    }
    if (!job.isStarted()) {
      return job.isAdmitted() ? JobState.RESERVED : JobState.WAITING;
    }
    return job.running() > 0 ? JobState.RUNNING : JobState.STARTING;
  }

  private Status.NodeStatus of(Node node) {
    Heartbeat heartbeat = node.heartbeat();
    Map<String, Gauge> gauges = new HashMap<>();
    node.report().gauges().forEach(gauge -> gauges.put(gauge.uuid(), gauge));
    List<Status.DeviceStatus> devices = new ArrayList<>();
    for (Device device : heartbeat.devices()) {
      Gauge gauge = gauges.get(device.uuid());
      devices.add(
          new Status.DeviceStatus(
              device.uuid(),
              device.model(),
              device.memoryMib(),
              node.free().freeMilli(devices.size()),
              gauge == null ? Gauge.Activity.UNKNOWN : gauge.activity(),
              gauge == null ? 0 : gauge.foreignMemoryMib(),
              StringUtils.abbreviate(node.problem(device), Limits.NAME_CHARS)));
    }
    String closed = whyClosed(node);
    List<String> warnings = new ArrayList<>(heartbeat.warnings());
    if (!node.report().rival().isEmpty()) {
      warnings.add(
          0, "another agent at " + node.report().rival() + " uses this name, and is ignored");
    }
    NodeState state =
        node.isLost()
            ? NodeState.LOST
            : node.report().silent()
                ? NodeState.SILENT
                : !closed.isEmpty() ? NodeState.DRAINED : NodeState.READY;
    return new Status.NodeStatus(
        node.name(),
        state,
        closed,
        node.flaps().isFlapping(pool.nowMs()),
        node.address(),
        heartbeat.rack(),
        heartbeat.labels(),
        heartbeat.cpuMilli(),
        node.free().freeCpuMilli(),
        heartbeat.memoryMib(),
        node.free().freeMemoryMib(),
        devices,
        of(node.workers()),
        warnings,
        heartbeat.taints(),
        node.free().counters().free(),
        heartbeat.ssh());
  }

  /** Why a node that is heard takes no work; empty if it does. */
  private String whyClosed(Node node) {
    if (pool.nodes().lead(node) > 0) {
      return "has obeyed seq "
          + node.heartbeat().appliedSeq()
          + ", which the pool has not reached"
          + (pool.nodes().lead(node) > pool.get(Settings.CATCH_UP)
              ? "; raise seq.catch-up, or reinstall its agent"
              : "; catching up");
    }
    return Objects.requireNonNullElse(node.drained(), node.heartbeat().problem());
  }

  private Status.TeamStatus of(Team team) {
    Quota quota = team.quota();

    return new Status.TeamStatus(
        team.name(),
        team.charge().totalMilli(),
        quota.totalGuaranteeMilli(),
        quota.limitMilli() == Quota.UNLIMITED ? null : quota.limitMilli(),
        quota.weight(),
        pool.teams().pastMilli(team),
        team.unfinished(),
        pool.teams().waiting(team),
        team.charge().borrowedMilli());
  }

  private static List<Status.WorkerStatus> of(List<Worker> workers) {
    return workers.stream()
        .limit(MOST_WORKERS)
        .map(
            worker ->
                new Status.WorkerStatus(
                    worker.job().id(),
                    worker.slot().index(),
                    worker.id().attempt(),
                    worker.phase(),
                    worker.node().name(),
                    worker.slot().devices(),
                    worker.slot().milli()))
        .toList();
  }
}
