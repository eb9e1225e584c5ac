package dev.sluice.engine.round.reserve;

import static java.util.Objects.requireNonNull;

import dev.sluice.config.Spans;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Node;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.round.draft.Words;
import dev.sluice.engine.round.preempt.Displacement;
import dev.sluice.engine.rules.BookedNode;
import dev.sluice.engine.rules.Need;
import dev.sluice.engine.rules.RoomCount;
import dev.sluice.engine.rules.Rules;
import dev.sluice.message.Cause;
import dev.sluice.message.Decision;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Grants reservations, whatever their reason, and ends those that no longer serve. */
public final class Reservations {
  /** How many kinds of waiting job a round tries to help, for each reason. */
  private static final int MOST_CANDIDATES = 3;

  private final Pool pool;
  private final Consumer<Decision> decide;

  public Reservations(Pool pool, Consumer<Decision> decide) {
    this.pool = pool;
    this.decide = decide;
  }

  /** Whether nodes could be set aside for the job: it waits, has none, and lacks only room. */
  public boolean isOpenTo(Job job) {
    return job.reservation() == null && lacksOnlyRoom(job);
  }

  /** The first few in line that head a bucket which passes the test, and could have one. */
  public List<Job> candidates(Predicate<Bucket> test) {
    List<Job> jobs = new ArrayList<>();
    for (Bucket bucket : pool.index().buckets()) {
      boolean early =
          jobs.size() < MOST_CANDIDATES
              || JobOrder.LINE.compare(bucket.first(), jobs.get(MOST_CANDIDATES - 1)) < 0;
      if (early && test.test(bucket) && isOpenTo(bucket.first())) {
        jobs.add(bucket.first());
        jobs.sort(JobOrder.LINE);
        jobs.subList(Math.min(MOST_CANDIDATES, jobs.size()), jobs.size()).clear();
      }
    }
    return jobs;
  }

  /** What the job may ask for, on nodes that are set aside for nobody. */
  public static List<Need> options(Outlook outlook, Job job) {
    return Need.options(outlook, job).stream()
        .filter(Need::isAllowed)
        .map(need -> need.only(node -> node.reservation() == null))
        .toList();
  }

  public void grant(
      Job owner, Reservation.Reason reason, List<Node> nodes, long untilMs, String words) {
    decide.accept(
        new Decision.Claim(
            owner.id(), nodes.stream().map(Node::name).toList(), untilMs, reason.cause(), words));
  }

  public void release(Job owner, String words) {
    decide.accept(new Decision.Claim(owner.id(), List.of(), 0, Cause.NONE, words));
  }

  public void releaseLapsed() {
    for (Job job : pool.index().reserving()) {
      Reservation reservation = requireNonNull(job.reservation());
      List<Node> nodes = reservation.nodes().stream().map(pool::node).toList();
      if (!stillHasReason(reservation, nodes) || !lacksOnlyRoom(job) || !couldHold(nodes, job)) {
        release(job, "the nodes that were set aside for it are open again");
      }
    }
  }

  /** Sets aside the nodes that will soonest have room for the need, if any will. */
  void grantSoonest(Need need, Reservation.Reason reason, String why) {
    Vacancy.next(need, job -> Displacement.yieldsToStarvingAtMs(need, job, job.live()))
        .ifPresent(
            vacancy -> {
              boolean known = vacancy.atMs() < Spans.NEVER;
              grant(
                  need.job(),
                  reason,
                  vacancy.nodes(),
                  known ? Math.max(1, vacancy.atMs()) : 0,
                  why
                      + ", so "
                      + setAside(vacancy.nodes())
                      + "; "
                      + (known
                          ? "it should start within " + Spans.format(vacancy.atMs() - pool.nowMs())
                          : "a job there has no time limit"));
            });
  }

  /** "n1 is set aside for it". */
  static String setAside(List<Node> nodes) {
    return Words.some(nodes.stream().map(Node::name).toList())
        + (nodes.size() == 1 ? " is" : " are")
        + " set aside for it";
  }

  private boolean stillHasReason(Reservation reservation, List<Node> nodes) {
    return switch (reservation.reason()) {
      case STARVATION -> Starvation.stillApplies(pool, reservation, nodes);
      case FIRST_IN_LINE -> !Starvation.isTakenOver(pool, reservation, nodes);
      case PRIORITY, GUARANTEE -> Overtaking.stillApplies(pool, nodes);
      case COMPACTION -> true; // The moves end it, when they can do no more.
    };
  }

  private boolean couldHold(List<Node> nodes, Job job) {
    return Need.options(pool.ledger(), job).stream()
        .anyMatch(
            need ->
                RoomCount.fitsWhenEmpty(
                    need,
                    nodes,
                    node -> node.takesWork() && BookedNode.against(pool, job, node).isEmpty()));
  }

  private boolean lacksOnlyRoom(Job job) {
    return job.isWaiting() && Rules.refusal(pool.ledger(), job).isEmpty();
  }
}
