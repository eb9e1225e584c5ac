package dev.sluice.engine.model;

import dev.sluice.cluster.Rank;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** The orders of jobs. */
public final class JobOrder {
  public static final Comparator<Job> ARRIVAL = (a, b) -> Long.compare(a.arrival(), b.arrival());

  /** Idle jobs last; then by priority, the policy's rank and arrival. */
  public static final Comparator<Job> LINE = (a, b) -> inLine(a, a.rank(), b, b.rank());

  /** The end of the line first, but jobs that would lose their work after those that would not. */
  public static final Comparator<Job> VICTIMS =
      (a, b) -> {
        int order = byLoss(a, b);
        return order != 0 ? order : LINE.compare(b, a);
      };

  // The same by the ranks that jobs were filed under, which stand still while others drift.
  static final Comparator<Job> FILED = (a, b) -> inLine(a, a.keys.rank, b, b.keys.rank);
  static final Comparator<Job> FILED_VICTIMS =
      (a, b) -> {
        int order = byLoss(a, b);
        return order != 0 ? order : FILED.compare(b, a);
      };

  private JobOrder() {}

  /** Sorts by {@link #LINE}, and works out each rank only once. */
  public static List<Job> inLine(Collection<Job> jobs) {
    record Ranked(Job job, Rank rank) {}
    return jobs.stream()
        .map(job -> new Ranked(job, job.rank()))
        .sorted((a, b) -> inLine(a.job, a.rank, b.job, b.rank))
        .map(Ranked::job)
        .toList();
  }

  private static int inLine(Job a, Rank aRank, Job b, Rank bRank) {
    int order = byStanding(a.keys, b.keys);
    order = order != 0 ? order : aRank.compareTo(bRank);
    return order != 0 ? order : Long.compare(a.arrival(), b.arrival());
  }

  private static int byLoss(Job a, Job b) {
    int order = byStanding(b.keys, a.keys);
    order = order != 0 ? order : Boolean.compare(b.resumes(), a.resumes());
    return order != 0 || a.resumes() ? order : Long.compare(b.keys.startedMs, a.keys.startedMs);
  }

  private static int byStanding(JobIndex.Keys a, JobIndex.Keys b) {
    return a.idle != b.idle
        ? Boolean.compare(a.idle, b.idle)
        : Integer.compare(b.priority, a.priority);
  }
}
