package dev.sluice.engine.round.lifecycle;

import dev.sluice.cluster.Gauge;
import dev.sluice.cluster.Phase;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.round.reserve.Reservations;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.List;
import java.util.function.Consumer;

/** Decides about nodes: which join, which are given up, and which devices are taken out. */
public final class NodeHealth {
  private final Pool pool;
  private final Consumer<Decision> decide;

  public NodeHealth(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  public void check() {
    for (Node node : pool.nodes().unchecked()) {
      if (node.heartbeat().leaving()) {
        retire(node, "its executor says that it is gone for good");
      } else {
        joinIfDue(node);
        node.report().gauges().forEach(gauge -> checkXid(node, gauge));
      }
    }
    // Those that were ahead of the pool may be level with it now.
    pool.nodes().unjoined().forEach(this::joinIfDue);
    for (Node node : pool.nodes().overdue()) {
      String span = Spans.format(pool.nowMs() - node.silentSinceMs());
      if (node.isLost()) {
        retire(node, "lost for " + span);
      } else {
        lose(node, "no heartbeat for " + span + " past the timeout");
      }
    }
  }

  /**
   * Takes an operator's or its executor's word, or a long silence, as evidence that all its workers
   * are gone.
   */
  void retire(Node node, String reason) {
    if (!node.isLost()) {
      lose(node, reason);
    }
    for (Job job : node.jobs()) {
      decide.accept(
          new Decision.Release(
              job.id(),
              Worker.ids(job.workers(worker -> worker.node() == node)),
              node.name() + " is retired"));
    }
    Reservation reservation = node.reservation();
    if (reservation != null) {
      new Reservations(pool, decide).release(reservation.owner(), node.name() + " is retired");
    }
    decide.accept(new Decision.Retire(node.name(), reason));
  }

  private void joinIfDue(Node node) {
    boolean joined = !node.isLost() && node.joinedIncarnation() == node.heartbeat().incarnation();
    if (!joined && !node.report().silent() && pool.nodes().lead(node) == 0) {
      decide.accept(
          new Decision.Join(
              node.name(),
              node.isLost()
                  ? "is back"
                  : node.joinedIncarnation() < 0
                      ? "has " + Words.devices(node)
                      : "its agent has restarted"));
    }
  }

  private void lose(Node node, String reason) {
    String lost = node.name() + " is lost";
    for (Job job : node.jobs()) {
      if (job.live().stream()
          .anyMatch(worker -> worker.node() == node && worker.phase() == Phase.PLANNED)) {
        decide.accept(new Decision.Unreserve(job.id(), lost));
      }
      List<Worker> there = job.workers(worker -> worker.node() == node && worker.phase().isLive());
      if (!there.isEmpty()) {
        decide.accept(WorkerEnds.without(job, there, Cause.NODE_LOST, lost));
      }
      job.workers(worker -> worker.node() == node)
          .forEach(worker -> new Batches(pool, decide).takeBack(worker, lost));
    }
    decide.accept(new Decision.Lose(node.name(), reason));
  }

  /**
   * Collectors repeat the last XID for days, so each is acted on once, when it first appears. Two
   * copies of the job may date it differently.
   */
  private void checkXid(Node node, Gauge gauge) {
    if (gauge.xid() == 0
        || !node.has(gauge.uuid())
        || gauge.xidAtMs() <= node.watch(gauge.uuid()).handledXidAtMs()) {
      return;
    }
    List<String> device = List.of(gauge.uuid());
    if (pool.get(Settings.APPLICATION_XIDS).contains(gauge.xid())) {
      String job =
          node.workers().stream()
              .filter(
                  worker ->
                      worker.phase() != Phase.PLANNED
                          && worker.slot().devices().contains(gauge.uuid()))
              .map(worker -> worker.job().id())
              .findFirst()
              .orElse("");
      decide.accept(
          new Decision.Advise(
              job,
              node.name(),
              device,
              Cause.WORKER_FAILED,
              "XID " + gauge.xid() + " is the application's fault; the device stays in service"));
    } else if (pool.get(Settings.IGNORED_XIDS).contains(gauge.xid())) {
      decide.accept(
          new Decision.Advise(
              "", node.name(), device, Cause.NONE, "XID " + gauge.xid() + " needs no action"));
    } else {
      decide.accept(
          new Decision.Drain(
              node.name(),
              device,
              Cause.DEVICE_FAULT,
              "XID " + gauge.xid() + "; undrain the device once it is repaired"));
    }
  }
}
