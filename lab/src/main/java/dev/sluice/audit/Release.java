package dev.sluice.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.engine.Engine;
import dev.sluice.history.History;
import dev.sluice.history.HistoryWriter;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JournalEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;

/**
 * An earlier release's unpacked archive, whose own audit derives the decisions of its engine. It
 * would stop at the first kind of record that came after it, so it is given a copy of the history
 * that ends where it was last the scheduler. What its checker says is ignored: ours has looked.
 */
public final class Release {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setPropertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES);

  /** A stretch as every release tells of it. */
  private record Told(
      String pool, String engineVersion, long fromOffset, long toOffset, boolean derived) {}

  /** The part of {@code audit --json} that is used. */
  private record Report(List<Told> stretches, List<Derivation.Mismatch> firstMismatches) {
    /** Where its proof of a stretch that begins at this entry ends, exclusive. */
    long derivedUntil(String pool, long offset) {
      return stretches.stream()
          .filter(each -> each.derived() && each.pool().equals(pool))
          .filter(each -> each.fromOffset() <= offset && offset <= each.toOffset())
          .mapToLong(each -> each.toOffset() + 1)
          .findAny()
          .orElse(offset);
    }
  }

  private final Path directory;
  private final Path launcher;

  public Release(Path directory) {
    this.directory = directory;
    this.launcher = directory.resolve("bin/sluice").toAbsolutePath();
    Limits.check(
        Files.isRegularFile(launcher) && Files.isExecutable(launcher),
        directory
            + ": has no bin/sluice to run; unpack the release's archive, and name its top directory");
  }

  /** Gives back the stretches, with those of this release's engine derived where they can be. */
  List<Audit.Stretch> derive(
      History history, List<Audit.Stretch> stretches, Consumer<Derivation.Mismatch> mismatches)
      throws IOException {
    Path work = Files.createTempDirectory("sluice-audit");
    try {
      String version = engineVersion(work.resolve("probe.avro"));
      List<Audit.Stretch> its =
          stretches.stream()
              .filter(each -> !each.derived() && each.engineVersion().equals(version))
              .toList();
      if (its.isEmpty()) {
        return stretches;
      }
      Handovers handovers = Handovers.in(history, version);
      Map<String, Long> ends = new TreeMap<>();
      its.forEach(each -> ends.put(each.pool(), firstLeft(handovers, each)));
      Path file = work.resolve("history.avro");
      Map<Audit.Stretch, Long> lastDecided = copy(history, ends, its, file);
      Report report = audit(file);
      report.firstMismatches.stream()
          .filter(at -> its.stream().anyMatch(each -> has(each, at.pool(), at.journalOffset())))
          .forEach(mismatches);

      List<Audit.Stretch> result = new ArrayList<>();
      for (Audit.Stretch each : stretches) {
        if (!its.contains(each)) {
          append(result, each);
          continue;
        }
        long left = firstLeft(handovers, each);
        long derived = Math.min(left, report.derivedUntil(each.pool(), each.fromOffset()));
        append(result, each.part(each.fromOffset(), derived - 1, directory.toString()));
        append(result, each.part(derived, left - 1, null));
        // An heir runs no round on what it was left, so there only answers would need deriving.
        String heir = handovers.heir(each.pool(), left).orElse(version);
        boolean proved = heir.equals(Engine.VERSION) && lastDecided.getOrDefault(each, -1L) < left;
        append(
            result,
            new Audit.Stretch(
                each.pool(), heir, left, each.toOffset(), proved ? Audit.THIS_RELEASE : null));
      }
      return result;
    } finally {
      PathUtils.deleteDirectory(work);
    }
  }

  /** A release takes a journal with no start entry for its own engine's, and names that. */
  private String engineVersion(Path file) throws IOException {
    try (var writer = new HistoryWriter(file, List.of("probe"), Map.of())) {
      JournalEntry tick = JournalEntry.newBuilder().setKind(EntryKind.TICK).build();
      writer.accept(new HistoryRecord("probe", 0L, 0L, tick, null));
      writer.finish();
    }
    List<Told> stretches = audit(file).stretches;
    Limits.check(!stretches.isEmpty(), launcher + ": its audit names no engine version");
    return stretches.get(0).engineVersion();
  }

  /** Writes each pool up to its end, and notes the last entry with a decision in each stretch. */
  private static Map<Audit.Stretch, Long> copy(
      History history, Map<String, Long> ends, List<Audit.Stretch> stretches, Path file)
      throws IOException {
    Map<Audit.Stretch, Long> lastDecided = new HashMap<>();
    try (var writer = new HistoryWriter(file, List.copyOf(ends.keySet()), Map.of())) {
      history.read(
          record -> {
            long offset = record.getJournalOffset();
            if (offset < ends.getOrDefault(record.getPool(), 0L)) {
              writer.accept(record);
            }
            for (Audit.Stretch stretch : stretches) {
              if (record.getDecision() != null && has(stretch, record.getPool(), offset)) {
                lastDecided.merge(stretch, offset, Math::max);
              }
            }
          });
      writer.finish();
    }
    return lastDecided;
  }

  private Report audit(Path file) throws IOException {
    Path errors = file.resolveSibling("errors");
    ProcessBuilder command =
        new ProcessBuilder(launcher.toString(), "audit", "--json", file.toString())
            .redirectError(errors.toFile());
    // A checkout's launcher sets it, and it would have that release run this one's code.
    command.environment().remove("SLUICE_CLASSPATH");
    Process process = command.start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    int status = process.onExit().join().exitValue();
    try {
      return JSON.readValue(output, Report.class);
    } catch (JsonProcessingException e) {
      String said = new String(Files.readAllBytes(errors), UTF_8).lines().findFirst().orElse("");
      throw new BadInputException(
          "`%s audit --json` gave no report, and exited with %s. %s"
              .formatted(launcher, status, said)
              .strip(),
          e);
    }
  }

  private static long firstLeft(Handovers handovers, Audit.Stretch stretch) {
    return handovers.firstLeft(stretch.pool(), stretch.fromOffset(), stretch.toOffset());
  }

  private static boolean has(Audit.Stretch stretch, String pool, long offset) {
    return stretch.pool().equals(pool)
        && stretch.fromOffset() <= offset
        && offset <= stretch.toOffset();
  }

  /** Leaves out an empty stretch, and joins one to its like. */
  private static void append(List<Audit.Stretch> stretches, Audit.Stretch next) {
    if (next.fromOffset() > next.toOffset()) {
      return;
    }
    Audit.Stretch last = stretches.isEmpty() ? null : stretches.get(stretches.size() - 1);
    if (last != null
        && last.equals(next.part(last.fromOffset(), next.fromOffset() - 1, next.derivedBy()))) {
      stretches.set(
          stretches.size() - 1, next.part(last.fromOffset(), next.toOffset(), next.derivedBy()));
    } else {
      stretches.add(next);
    }
  }
}
