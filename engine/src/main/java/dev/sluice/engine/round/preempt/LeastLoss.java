package dev.sluice.engine.round.preempt;

import dev.sluice.engine.model.Job;
import dev.sluice.engine.model.JobOrder;
import dev.sluice.engine.model.Pool;
import dev.sluice.engine.model.StopCost;
import dev.sluice.engine.model.Team;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One user's victims: idle jobs first, then low priorities, then by what a stop would undo. A
 * search seldom needs more than the first few, so they are sorted only as far as they are read.
 */
final class LeastLoss implements Iterable<Job> {
  private record Loss(Job job, boolean busy, int priority, double milliMs)
      implements Comparable<Loss> {
    static Loss of(Job job, long nowMs) {
      return new Loss(job, !job.grade().idle(), job.priority(), StopCost.milliMs(job, nowMs));
    }

    @Override
    public int compareTo(Loss other) {
      int order = Boolean.compare(busy, other.busy);
      order = order != 0 ? order : Integer.compare(priority, other.priority);
      order = order != 0 ? order : Double.compare(milliMs, other.milliMs);
      return order != 0 ? order : JobOrder.VICTIMS.compare(job, other.job);
    }
  }

  private final Collection<Job> jobs;
  private final Iterator<Job> lastInLineFirst;
  private final long nowMs;
  private final List<Job> sorted = new ArrayList<>();
  private @Nullable Queue<Loss> rest;

  LeastLoss(Pool pool, Team leaf) {
    jobs = leaf.displaceable();
    lastInLineFirst = pool.index().victims(leaf).iterator();
    nowMs = pool.nowMs();
  }

  /** Any jobs, in this order. */
  static List<Job> sort(List<Job> jobs, long nowMs) {
    return jobs.stream().map(job -> Loss.of(job, nowMs)).sorted().map(Loss::job).toList();
  }

  @Override
  public Iterator<Job> iterator() {
    return IntStream.range(0, jobs.size()).mapToObj(this::get).iterator();
  }

  private Job get(int place) {
    if (place == sorted.size()) {
      sorted.add(next());
    }
    return sorted.get(place);
  }

  private Job next() {
    if (rest == null) {
      // While the end of the line would lose nothing, the two orders agree.
      Job last = lastInLineFirst.next();
      if (StopCost.milliMs(last, nowMs) == 0) {
        return last;
      }
      Set<Job> taken = Set.copyOf(sorted);
      rest =
          new PriorityQueue<>(
              jobs.stream()
                  .filter(job -> !taken.contains(job))
                  .map(job -> Loss.of(job, nowMs))
                  .toList());
    }
    return rest.remove().job;
  }
}
