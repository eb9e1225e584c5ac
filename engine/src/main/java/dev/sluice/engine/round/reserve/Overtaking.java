package dev.sluice.engine.round.reserve;

import dev.sluice.config.Settings;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.round.draft.Draft;
import dev.sluice.engine.round.draft.Drafts;
import dev.sluice.engine.round.preempt.Displacement;
import dev.sluice.engine.round.preempt.VictimSearchByNode;
import dev.sluice.engine.rules.Need;
import dev.sluice.message.Cause;
import java.util.List;

/**
 * Closes nodes to newcomers while a job with a priority or a guarantee waits out the minimum run
 * time of those there. Otherwise each gap would go to a short job, safe in its turn, for ever.
 */
public final class Overtaking {
  private final Pool pool;
  private final Drafts drafts;
  private final Reservations reservations;

  public Overtaking(Pool pool, Drafts drafts, Reservations reservations) {
    this.pool = pool;
    this.drafts = drafts;
    this.reservations = reservations;
  }

  /** Helps the jobs that these, which were admitted just now, have overtaken. */
  public void reserveFor(List<Job> admitted) {
    if (admitted.isEmpty()
        || pool.get(Settings.MIN_RUN_TIME_MS) == 0
        || !pool.is(Settings.PREEMPTION)) {
      return;
    }
    int lowest = admitted.stream().mapToInt(Job::priority).min().orElseThrow();
    boolean borrowed =
        pool.teams().areConfigured()
            && admitted.stream()
                .anyMatch(
                    job ->
                        job.team().levels().stream()
                            .skip(1)
                            .anyMatch(level -> pool.ledger().use(level).borrowedMilli() > 0));
    for (Job job :
        reservations.candidates(
            bucket ->
                bucket.priority() > lowest
                    || (borrowed
                        && bucket.team().hasGuarantee()
                        && Need.options(pool.ledger(), bucket.first()).get(0).isGuaranteed()))) {
      Draft draft = drafts.open();
      for (Need need : Reservations.options(draft, job)) {
        if (job.reservation() == null && draft.mightFitSoon(job)) {
          reserve(draft, need);
        }
      }
    }
  }

  static boolean stillApplies(Pool pool, List<Node> nodes) {
    long minimumMs = pool.get(Settings.MIN_RUN_TIME_MS);
    return pool.is(Settings.PREEMPTION)
        && nodes.stream()
            .flatMap(node -> node.jobs().stream())
            .anyMatch(
                job ->
                    mustYieldSoon(pool, job)
                        && (job.isPromised() || job.startedMs() + minimumMs > pool.nowMs()));
  }

  private void reserve(Draft draft, Need need) {
    boolean guaranteed = need.isGuaranteed();
    List<Node> nodes =
        new VictimSearchByNode(
                draft,
                need,
                (job, workers) -> {
                  Cause grounds = Displacement.grounds(need, job, workers);
                  boolean byRight = grounds != Cause.QUEUE_ORDER && grounds != Cause.FAIR_SHARE;
                  return byRight && mustYieldSoon(pool, job) ? grounds : Cause.NONE;
                })
            .runForGuarantee()
            .rehearse();
    if (stillApplies(pool, nodes)) {
      reservations.grant(
          need.job(),
          guaranteed ? Reservation.Reason.GUARANTEE : Reservation.Reason.PRIORITY,
          nodes,
          pool.nowMs() + pool.get(Settings.MIN_RUN_TIME_MS),
          Reservations.setAside(nodes) + " until the jobs there have had their minimum run time");
    }
  }

  private static boolean mustYieldSoon(Pool pool, Job job) {
    return job.isAdmitted() && pool.isStoppable(job) && job.favouredUntilMs() <= pool.nowMs();
  }
}
