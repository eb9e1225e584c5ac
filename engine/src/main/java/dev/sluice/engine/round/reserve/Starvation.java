package dev.sluice.engine.round.reserve;

import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Deadlines;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Worker;
import dev.sluice.engine.rules.Need;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;

/** Sets nodes aside for jobs that have waited too long. */
public final class Starvation {
  /** Starving jobs may take this part of the pool at a time; the policy keeps the rest. */
  private static final int PART_OF_POOL = 8;

  /** How far down the longest waiting it looks past jobs that cannot be helped. */
  private static final int MOST_LOOKED_AT = 32;

  /** How many jobs have a reservation, and the GPUs of those and of the ones that run on one. */
  private record Helped(int reserving, long milli) {}

  private final Pool pool;
  private final Reservations reservations;

  public Starvation(Pool pool, Reservations reservations) {
    this.pool = pool;
    this.reservations = reservations;
  }

  public void reserve() {
    Iterator<Job> longest = pool.index().longestWaiting().iterator();
    if (!longest.hasNext() || !isStarving(pool, longest.next())) {
      return;
    }
    Helped helped = helped();
    for (Job job :
        pool.index().longestWaiting().stream()
            .limit(MOST_LOOKED_AT)
            .filter(other -> other.reservation() == null)
            .toList()) {
      if (!isStarving(pool, job) || isFullFor(job, helped)) {
        return;
      }
      for (Need need :
          reservations.isOpenTo(job) ? Reservations.options(pool.ledger(), job) : List.<Need>of()) {
        if (job.reservation() == null) {
          reservations.grantSoonest(
              need,
              Reservation.Reason.STARVATION,
              "has waited " + Spans.format(pool.nowMs() - job.waitingSinceMs()));
          helped = helped();
        }
      }
    }
  }

  static boolean stillApplies(Pool pool, Reservation reservation, List<Node> nodes) {
    return isStarving(pool, reservation.owner()) && !isTakenOver(pool, reservation, nodes);
  }

  static boolean isTakenOver(Pool pool, Reservation reservation, List<Node> nodes) {
    return nodes.stream()
        .flatMap(node -> node.workers().stream())
        .anyMatch(worker -> hasTakenOver(pool, worker, reservation));
  }

  private Helped helped() {
    List<Job> reserving = pool.index().reserving();
    return new Helped(
        reserving.size(),
        Stream.concat(reserving.stream(), pool.index().favoured().stream())
            .mapToLong(pool::askMilli)
            .sum());
  }

  private boolean isFullFor(Job job, Helped helped) {
    return helped.reserving >= pool.get(Settings.STARVATION_CLAIMS)
        || (helped.milli > 0
            && helped.milli + pool.askMilli(job) > pool.totalMilli() / PART_OF_POOL);
  }

  /**
   * Whether a job of higher priority has come since and may stay, so that other nodes may clear
   * first.
   */
  private static boolean hasTakenOver(Pool pool, Worker worker, Reservation reservation) {
    Job job = worker.job();
    return job.priority() > reservation.owner().priority()
        && worker.phase().isLive()
        && job.startedMs() >= reservation.fromMs()
        && pool.nowMs() > reservation.fromMs()
        && Deadlines.endsByMs(pool, job) > reservation.untilMs();
  }

  private static boolean isStarving(Pool pool, Job job) {
    return pool.nowMs() - job.waitingSinceMs() >= pool.get(Settings.STARVATION_WAIT_MS);
  }
}
