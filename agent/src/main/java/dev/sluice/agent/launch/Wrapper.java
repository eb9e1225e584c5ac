package dev.sluice.agent.launch;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What runs workers in containers.
 *
 * @param words put before the job's command; empty to run it on the node itself
 * @param cleanup run when the wrapper has exited or been killed
 */
public record Wrapper(List<String> words, String cleanup, String defaultImage) {

  boolean isUsed() {
    return !words.isEmpty();
  }

  boolean takes(String placeholder) {
    return words.stream().anyMatch(word -> word.contains("{" + placeholder + "}"));
  }

  /** A container is no child of its client, so it keeps only the limits that it is told. */
  Optional<String> warning() {
    String missing =
        Stream.of("cpus", "memory_mib", "devices")
            .filter(placeholder -> !takes(placeholder))
            .map(placeholder -> "{" + placeholder + "}")
            .collect(joining(", "));
    return missing.isEmpty()
        ? Optional.empty()
        : Optional.of("some limits are not enforced: --wrapper has no " + missing);
  }
}
