package dev.sluice.agent.launch;

import dev.sluice.agent.device.Gpu;
import dev.sluice.agent.device.GpuProcess;
import dev.sluice.agent.device.Layout;
import dev.sluice.schema.Task;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * A worker's part of a device that others may use too.
 *
 * @param memoryMib 0 if unknown
 */
public record Share(String uuid, int milli, int memoryMib) {
  private static final int WHOLE = 1000;

  public static Optional<Share> of(Task task, Layout layout) {
    if (task.getDevices().size() != 1 || task.getMilli() <= 0 || task.getMilli() >= WHOLE) {
      return Optional.empty();
    }
    String uuid = task.getDevices().get(0);
    long deviceMib = layout.find(uuid).map(Gpu::memoryMib).orElse(0);
    int memoryMib =
        task.getGpuMemoryMib() > 0
            ? task.getGpuMemoryMib()
            : (int) (deviceMib * task.getMilli() / WHOLE);
    return Optional.of(new Share(uuid, task.getMilli(), memoryMib));
  }

  /** Says so if these processes together use more of its device's memory than it has. */
  public Optional<String> excess(List<GpuProcess> measured, Set<Long> pids) {
    long usedMib =
        measured.stream()
            .filter(each -> pids.contains(each.pid()) && each.uuid().equals(uuid))
            .mapToLong(GpuProcess::memoryMib)
            .sum();
    return usedMib <= memoryMib
        ? Optional.empty()
        : Optional.of(
            "used " + usedMib + " MiB of GPU memory, over its share of " + memoryMib + " MiB");
  }
}
