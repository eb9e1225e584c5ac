package dev.sluice.policy;

import static java.util.Comparator.comparingLong;

import java.util.ArrayList;
import java.util.List;
import java.util.function.LongFunction;

/**
 * A count of spare milli-GPU, and the jobs that may have it. The engine then tries the result on
 * real nodes; if some of it does not fit, it asks again with those jobs capped.
 */
public final class Room {
  /** A job's part of the room. */
  public static final class Part {
    private final JobView job;
    private final int least;
    private final int most;
    private int workers;
    private boolean compacted;

    public Part(JobView job, int least, int workers, int most) {
      this.job = job;
      this.least = least;
      this.workers = workers;
      this.most = most;
    }

    public JobView job() {
      return job;
    }

    public int workers() {
      return workers;
    }

    public int least() {
      return least;
    }

    public boolean isCompacted() {
      return compacted;
    }

    long milli(int count) {
      return (long) count * job.spec().shape().leastMilli();
    }

    int most() {
      return most;
    }

    /** What one more worker would add to its speed. */
    double gain() {
      return job.speedup(workers + 1) - job.speedup(workers);
    }
  }

  private final List<Part> admitted;
  private final int waitingJobs;
  private final LongFunction<List<Part>> startable;
  private final List<Part> started = new ArrayList<>();
  private long spareMilli;

  /**
   * A room in which nothing has been handed out yet.
   *
   * @param admitted the elastic jobs that have workers, in line order; they are copied
   * @param startable the waiting jobs whose minimum is at most so many milli-GPU, in line order
   */
  public Room(
      long spareMilli, List<Part> admitted, int waitingJobs, LongFunction<List<Part>> startable) {
    this.spareMilli = spareMilli;
    this.admitted =
        admitted.stream()
            .map(part -> new Part(part.job, part.least, part.workers, part.most))
            .toList();
    this.waitingJobs = waitingJobs;
    this.startable = startable;
  }

  public List<Part> admitted() {
    return admitted;
  }

  /** The waiting jobs that were given room. */
  public List<Part> started() {
    return started;
  }

  int waitingJobs() {
    return waitingJobs;
  }

  List<Part> startable() {
    return spareMilli > 0 ? startable.apply(spareMilli) : List.of();
  }

  public long spareMilli() {
    return spareMilli;
  }

  /** Whether the job may have so many more, and the room has them. */
  boolean has(Part part, int workers) {
    return part.workers + workers <= part.most && part.milli(workers) <= spareMilli;
  }

  /** False, and no change, unless it {@link #has} them. */
  boolean add(Part part, int workers) {
    if (!has(part, workers)) {
      return false;
    }
    if (part.workers == 0) {
      started.add(part);
    }
    part.workers += workers;
    spareMilli -= part.milli(workers);
    return true;
  }

  void compact(Part part) {
    spareMilli += part.milli(part.workers - part.least);
    part.workers = part.least;
    part.compacted = true;
  }

  /** The admitted jobs that may grow, earliest submitted first. */
  List<Part> growableByArrival() {
    return admitted.stream()
        .filter(part -> part.workers < part.most)
        .sorted(comparingLong(part -> part.job.arrival()))
        .toList();
  }
}
