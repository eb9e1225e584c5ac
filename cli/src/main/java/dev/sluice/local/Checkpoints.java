package dev.sluice.local;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The directory in which the runs of a local job keep their checkpoints, each under its job id. */
record Checkpoints(Path directory) {
  /** A restored job numbers its checkpoints on from the one that it started from. */
  Optional<Path> latest() throws IOException {
    if (!Files.isDirectory(directory)) {
      return Optional.empty();
    }
    try (Stream<Path> files = Files.walk(directory, 3)) {
      return files
          .filter(file -> file.endsWith("_metadata"))
          .map(file -> requireNonNull(file.getParent()))
          .filter(checkpoint -> checkpoint.getFileName().toString().matches("chk-\\d+"))
          .max(
              comparingLong(
                  checkpoint ->
                      Long.parseLong(
                          checkpoint.getFileName().toString().substring("chk-".length()))));
    }
  }

  static void delete(Path directory) throws IOException {
    if (Files.exists(directory)) {
      PathUtils.deleteDirectory(directory);
    }
  }
}
