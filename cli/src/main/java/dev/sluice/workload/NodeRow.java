package dev.sluice.workload;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/**
 * A node as a file describes it. An unstated model or rack is empty.
 *
 * @param gpuMemoryMib per device; 0 if unstated
 * @param labels in the order of their keys
 * @param speed how fast jobs run here, where 1 is as their durations say
 */
public record NodeRow(
    String name,
    int gpus,
    String model,
    int gpuMemoryMib,
    int cpuMilli,
    int memoryMib,
    String rack,
    Map<String, String> labels,
    double speed) {
  public NodeRow {
    labels = Collections.unmodifiableMap(new TreeMap<>(labels));
  }
}
