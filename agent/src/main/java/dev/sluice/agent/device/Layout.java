package dev.sluice.agent.device;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The node's devices as the last survey left them.
 *
 * @param indexes by UUID, CUDA's number for each in the order of the bus; empty while in doubt
 */
public record Layout(List<Gpu> gpus, Map<String, Integer> indexes) {

  public Optional<Gpu> find(String uuid) {
    return gpus.stream().filter(gpu -> gpu.uuid().equals(uuid)).findAny();
  }

  /** False on a node whose devices are only declared, or which has none. */
  public boolean isReal() {
    return gpus.stream().anyMatch(gpu -> !Gpu.isDeclared(gpu.uuid()));
  }
}
