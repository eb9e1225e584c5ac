package dev.sluice.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.sluice.account.GpuHours;
import dev.sluice.check.Checker;
import dev.sluice.history.History;
import dev.sluice.history.PoolImage;
import dev.sluice.history.Snapshotter;
import dev.sluice.report.Survey;
import dev.sluice.schema.Decision;
import dev.sluice.schema.DecisionKind;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.Snapshot;
import dev.sluice.sim.Trial;
import dev.sluice.whatif.Comparison;
import dev.sluice.whatif.Replay;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** What is read from a snapshot is what is read from the beginning. */
class SnapshotsTest {
  private static final String POOL = Recorded.POOL;

  @TempDir Path dir;

  static LongStream seeds() {
    return LongStream.range(0, Long.getLong("seeds", 3));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theAuditDerivesEverySnapshotAndCanStartAtAny(long seed) throws IOException {
    History whole = archived(seed);
    Audit all = Audit.of(whole, true);
    assertThat(all.findings()).isEmpty();
    assertThat(all.unproved()).isEmpty();
    assertThat(all.snapshots()).isEqualTo(whole.snapshots(POOL).size());

    for (Snapshot snapshot : some(whole)) {
      Audit part = Audit.of(whole.since(snapshot.getTimeMs() + 1), true);
      assertThat(part.findings()).isEmpty();
      assertThat(part.firstMismatches()).isEmpty();
      assertThat(part.entries()).isLessThan(all.entries());
      assertThat(part.unproved()).singleElement().asString().contains("taken on trust");
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void usageIsTheSame(long seed) throws IOException {
    History whole = archived(seed);
    for (Snapshot snapshot : some(whole)) {
      long fromMs = snapshot.getTimeMs() + 1;
      // Even from the nearest, what is held is exact. What a stop undoes takes the job's whole
      // life.
      assertThat(total(whole.since(fromMs), fromMs, GpuHours::held))
          .isCloseTo(total(whole, fromMs, GpuHours::held), within(1e-9));
      assertThat(total(whole.sinceJobsOpenAt(fromMs), fromMs, GpuHours::lost))
          .isCloseTo(total(whole, fromMs, GpuHours::lost), within(1e-9));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void whyTellsTheSameStory(long seed) throws IOException {
    History whole = archived(seed);
    for (String job : List.of("j0", "j3", "j7", "nobody")) {
      List<Biography.Event> all = Lookup.of(whole, job, Long.MIN_VALUE).life().events();
      List<Biography.Event> latest = Lookup.of(whole, job, History.END).life().events();
      assertThat(latest).isEqualTo(all.subList(all.size() - latest.size(), all.size()));
      assertThat(latest.stream().anyMatch(event -> event.text().startsWith("Submitted")))
          .isEqualTo(all.stream().anyMatch(event -> event.text().startsWith("Submitted")));
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void reportsAndWhatIfsCountTheSameJobs(long seed) throws IOException {
    History whole = archived(seed);
    long fromMs = whole.snapshots(POOL).get(0).getTimeMs() + 1;
    History part = whole.since(fromMs);
    var all =
        Survey.of(whole, fromMs, History.END, Audit.of(whole, false), "").stream()
            .map(run -> run.figures());
    var some =
        Survey.of(part, fromMs, History.END, Audit.of(part, false), "").stream()
            .map(run -> run.figures());
    assertThat(some.toList()).isEqualTo(all.toList());
    assertThat(arrivals(part, fromMs)).isEqualTo(arrivals(whole, fromMs));
  }

  @Test
  void theCheckerStillCatchesADeviceThatWasHeldBeforeTheSnapshot() throws IOException {
    // Not every history hands such a device on.
    boolean caught = false;
    for (long seed = 0; seed < 10 && !caught; seed++) {
      caught = findsOverbookingWithoutReleases(seed);
    }
    assertThat(caught).isTrue();
  }

  private boolean findsOverbookingWithoutReleases(long seed) throws IOException {
    Recorded recorded = Recorded.of(seed).first(2000);
    History whole =
        History.of(recorded.inArchive(dir.resolve("archive" + seed)), null, History.END);
    PoolImage image =
        whole.since(whole.snapshots(POOL).get(0).getTimeMs() + 1).start(POOL).orElseThrow();
    Checker checker = new Checker();
    checker.resume(image.pool(), image.nodes().toList(), image.jobs().toList());
    recorded.records().stream()
        .filter(record -> record.getJournalOffset() > image.snapshot().getJournalOffset())
        .map(record -> withoutReleasesBefore(image.snapshot().getSeq(), record))
        .forEach(checker);
    return checker.violations().first().stream()
        .anyMatch(found -> found.problem().contains("overbooked"));
  }

  @ParameterizedTest
  @CsvSource({"digest, is not the state", "link, seals another history"})
  void aForgedSnapshotIsAViolation(String field, String finding) {
    List<HistoryRecord> records = Recorded.of(0).records();
    Snapshotter snapshotter = new Snapshotter(POOL, Optional.empty());
    records.forEach(snapshotter);
    Snapshot forged = snapshotter.take().snapshot();
    forged.put(field, "0".repeat(64));

    SnapshotCheck check = new SnapshotCheck(POOL, Optional.empty(), List.of(forged));
    records.forEach(check);
    check.finish();
    assertThat(check.problems).singleElement().asString().contains(finding);
  }

  private static HistoryRecord withoutReleasesBefore(long seq, HistoryRecord record) {
    Decision decision = record.getDecision();
    if (decision != null && decision.getKind() == DecisionKind.RELEASE) {
      decision.setStopped(
          decision.getStopped().stream().filter(worker -> worker.getAttempt() > seq).toList());
    }
    return record;
  }

  private History archived(long seed) throws IOException {
    return History.of(
        Recorded.of(seed).first(2000).inArchive(dir.resolve("archive")), null, History.END);
  }

  /** The first few, which fall in the storm. */
  private static List<Snapshot> some(History history) throws IOException {
    return history.snapshots(POOL).stream().limit(3).toList();
  }

  private static double total(History history, long fromMs, ToDoubleFunction<GpuHours> figure)
      throws IOException {
    return GpuHours.byJob(history, fromMs).stream().mapToDouble(figure).sum();
  }

  private static int arrivals(History history, long fromMs) throws IOException {
    Replay replay = new Replay(history);
    Comparison comparison =
        replay.compare(Trial.of(replay.unchanged(), record -> {}), List.of(), fromMs);
    return comparison.compared() + comparison.neverEnded() + (int) comparison.unfinished();
  }
}
