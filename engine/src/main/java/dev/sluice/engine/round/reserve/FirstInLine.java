package dev.sluice.engine.round.reserve;

import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import dev.sluice.cluster.OnStop;
import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.engine.model.Bucket;
import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.Outlook;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.Reservation;
import dev.sluice.engine.model.Team;
import dev.sluice.engine.rules.Need;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Sets nodes aside for a job that others would overtake without end: a job whose priority or
 * guarantee goes before those which cannot be displaced, and a large job that has never run among
 * small ones.
 */
public final class FirstInLine {
  private static final String CANNOT_DISPLACE = "is overtaken by jobs that it could not displace";

  private final Pool pool;
  private final Reservations reservations;

  public FirstInLine(Pool pool, Reservations reservations) {
    this.pool = pool;
    this.reservations = reservations;
  }

  /**
   * Helps the first job that these, which are being admitted, overtake. Says whether it decided
   * anything.
   */
  public boolean reserveAgainst(List<Job> admitted, Outlook after) {
    if (admitted.isEmpty() || pool.index().waiting() == 0) {
      return false;
    }
    Set<Job> served = new HashSet<>(admitted);
    List<Job> staying =
        lowestOfEachTeam(
            admitted.stream()
                .filter(
                    job -> !pool.is(Settings.PREEMPTION) || job.spec().onStop() == OnStop.NEVER));
    int lowest = lowestPriority(staying);
    long smallestMilli = admitted.stream().mapToLong(pool::askMilli).min().orElseThrow();
    return (!staying.isEmpty()
            && reserve(
                bucket ->
                    (bucket.priority() > lowest || bucket.team().hasGuarantee())
                        && staying.stream()
                            .anyMatch(other -> goesBefore(bucket.first(), other, after)),
                served,
                CANNOT_DISPLACE))
        || (pool.get(Settings.STARVATION_WAIT_MS) < Spans.NEVER
            && reserve(
                bucket ->
                    pool.askMilli(bucket.first()) > smallestMilli
                        && isLargeAndOvertaken(bucket.first(), admitted),
                served,
                "is overtaken by smaller jobs"));
  }

  /**
   * The same against borrowers whose team has a guarantee. Each can be displaced now, but not once
   * the guarantee covers a part of it, so a stream of them never clears.
   */
  public void reserveAgainstBorrowers(List<Job> admitted) {
    List<Job> borrowers =
        lowestOfEachTeam(admitted.stream().filter(job -> job.team().hasGuarantee()));
    if (borrowers.isEmpty()) {
      return;
    }
    int lowest = lowestPriority(borrowers);
    Map<Team, Integer> lowestByTeam = new HashMap<>();
    Function<Team, Integer> lowestAgainst =
        team ->
            lowestPriority(
                borrowers.stream().filter(other -> borrowsAgainst(other.team(), team)).toList());
    reserve(
        bucket ->
            bucket.priority() > lowest
                && bucket.priority() > lowestByTeam.computeIfAbsent(bucket.team(), lowestAgainst),
        Set.of(),
        CANNOT_DISPLACE);
  }

  private boolean borrowsAgainst(Team admitted, Team waiting) {
    return admitted.levelsApartFrom(waiting).stream()
            .anyMatch(level -> level.quota().totalGuaranteeMilli() > 0)
        && !wasOwed(admitted, waiting, pool.ledger());
  }

  /** By priority. No other job overtakes anybody that these do not. */
  private static List<Job> lowestOfEachTeam(Stream<Job> jobs) {
    Map<Team, Job> lowest = new LinkedHashMap<>();
    jobs.forEach(
        job -> lowest.merge(job.team(), job, BinaryOperator.minBy(comparingInt(Job::priority))));
    return List.copyOf(lowest.values());
  }

  private static int lowestPriority(List<Job> jobs) {
    return jobs.stream().mapToInt(Job::priority).min().orElse(Integer.MAX_VALUE);
  }

  private static boolean goesBefore(Job waiting, Job admitted, Outlook after) {
    return (admitted.priority() < waiting.priority()
            || Need.isGuaranteedAgainst(after, waiting, admitted.team()))
        && !wasOwed(admitted.team(), waiting.team(), after);
  }

  /** One at a time for each priority, so that a pool is never all set aside. */
  private boolean reserve(Predicate<Bucket> overtaken, Set<Job> served, String why) {
    int helped =
        pool.index().reserving().stream()
            .filter(
                job ->
                    requireNonNull(job.reservation()).reason() == Reservation.Reason.FIRST_IN_LINE)
            .mapToInt(Job::priority)
            .max()
            .orElse(Integer.MIN_VALUE);
    for (Job job :
        reservations.candidates(
            bucket ->
                bucket.priority() > helped
                    && overtaken.test(bucket)
                    && !served.contains(bucket.first()))) {
      for (Need need : Reservations.options(pool.ledger(), job)) {
        reservations.grantSoonest(need, Reservation.Reason.FIRST_IN_LINE, why);
        if (job.reservation() != null) {
          return true;
        }
      }
    }
    return false;
  }

  private static boolean wasOwed(Team admitted, Team waiting, Outlook after) {
    return admitted.levelsApartFrom(waiting).stream()
        .map(after::use)
        .anyMatch(use -> use.totalMilli() > 0 && use.borrowedMilli() == 0);
  }

  private boolean isLargeAndOvertaken(Job job, List<Job> admitted) {
    return job.gang().attempt() == 0
        && pool.nowMs() - job.waitingSinceMs() >= pool.get(Settings.STARVATION_LARGE_WAIT_MS)
        && admitted.stream()
            .anyMatch(
                other ->
                    other.arrival() > job.arrival()
                        && other.priority() <= job.priority()
                        && pool.askMilli(other) < pool.askMilli(job))
        && pool.ledger().capacity().kinds().stream()
            .anyMatch(
                node -> node.fit(job.spec().shape()) > 0 && node.freeMilli() <= pool.askMilli(job));
  }
}
