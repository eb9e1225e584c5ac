package dev.sluice.dispatch;

/** The ways to rank a bag's workers. They go by name, since functions cannot travel in events. */
public enum Calculator {
  /** The highest priority first. */
  PRIORITY,
  /** The emptiest first, in thousandths of capacity. */
  FREE_FRACTION,
  /** The one that would finish the batch first, by its measured pace. */
  EARLIEST_FINISH;

  double availability(Feed feed, long load, Pace pace) {
    return switch (this) {
      case PRIORITY -> feed.priority();
      case FREE_FRACTION ->
          (double) Math.floorDiv(1000 * (feed.capacity() - load), feed.capacity());
      case EARLIEST_FINISH -> (double) -pace.nanosFor(load + feed.batchSize());
    };
  }
}
