package dev.sluice.workload;

import java.util.List;

/**
 * How much faster a job runs with more workers.
 *
 * @param speedup from one worker, which is element 0, to the last measured count
 */
public record Curve(String name, List<Double> speedup) {
  public Curve {
    speedup = List.copyOf(speedup);
  }
}
