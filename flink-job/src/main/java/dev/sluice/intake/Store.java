package dev.sluice.intake;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes the records of state that have changed since they were last saved. */
@FunctionalInterface
public interface Store {
  /** A null value removes the record. */
  void put(String name, byte @Nullable [] value);

  static Store in(Map<String, byte[]> records) {
    return (name, value) -> records.compute(name, (unused, old) -> value);
  }
}
