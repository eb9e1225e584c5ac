package dev.sluice.placement;

import java.util.List;

/**
 * Chooses hosts and devices on one {@code Capacity}, which it leaves as it found it. An answer
 * depends on the request, the capacity and the demand alone, never on what was asked before.
 */
public interface Placer {
  /**
   * One fit for each worker, or none if they do not all fit. Workers that fit are always placed.
   */
  List<Fit> place(Request request);

  /** Whether {@link #placeTogether} can do better than placing one request after another. */
  default boolean solvesBatches() {
    return false;
  }

  /** An answer for each request, all of which fit at once. Earlier requests matter more. */
  List<List<Fit>> placeTogether(List<Request> batch);
}
