package dev.sluice.history;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.options.Times;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JournalEntry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HistoryTest {
  @TempDir Path dir;

  @Test
  void readsBackWhatWasWritten() throws IOException {
    History history = History.of(write(List.of()), null, History.END);
    List<HistoryRecord> read = new ArrayList<>();
    assertThat(history.read(read::add))
        .isEqualTo(new History.Summary(200, 0, 0, List.of(), Map.of()));
    assertThat(read).isEqualTo(ticks());
    assertThat(history.pools()).containsExactly("a", "b");
    assertThat(history.metadata()).isEqualTo(Map.of("restart-cost", "60s"));
  }

  @Test
  void keepsToAPoolAndATime() throws IOException {
    List<HistoryRecord> read = new ArrayList<>();
    assertThat(History.of(write(List.of()), "b", 2000).read(read::add).problems()).isEmpty();
    assertThat(read).containsExactly(tick("b", 0), tick("b", 1), tick("b", 2));
    assertThatThrownBy(() -> History.of(write(List.of()), "c", 0))
        .hasMessageContaining("unknown pool 'c'");
  }

  @Test
  void neverPassesAFileThatIsCutOffOrPadded() throws IOException {
    Path file = write(List.of());
    byte[] whole = Files.readAllBytes(file);
    for (int change : new int[] {-1, -16, -17, -100, 1, 50}) {
      Files.write(file, Arrays.copyOf(whole, whole.length + change));
      assertThat(History.of(file, null, History.END).read(record -> {}).problems()).hasSize(1);
    }
    Files.write(file, Arrays.copyOf(whole, 10));
    assertThatThrownBy(() -> History.of(file, null, History.END))
        .hasMessageContaining("not a history file");
  }

  @Test
  void keepsTheProblemsOfItsSource() throws IOException {
    assertThat(
            History.of(write(List.of("seq 3 is missing")), null, History.END)
                .read(r -> {})
                .problems())
        .containsExactly("seq 3 is missing");
  }

  @Test
  void leavesNothingBehindUnlessFinished() throws IOException {
    try (var writer = new HistoryWriter(dir.resolve("h"), List.of("a"), Map.of())) {
      writer.accept(tick("a", 0));
    }
    assertThat(dir).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "1970-01-02, 86400000",
    "1970-01-01 00:01, 60000",
    "1970-01-01T01:00+01:00, 0",
    "1970-01-01T00:00:01Z, 1000",
    "2h, 7200000"
  })
  void readsTimes(String text, long ms) {
    assertThat(Times.parseMs(text, 0)).isEqualTo(ms);
  }

  private Path write(List<String> problems) throws IOException {
    Path file = dir.resolve("history.avro");
    try (var writer = new HistoryWriter(file, List.of("a", "b"), Map.of("restart-cost", "60s"))) {
      ticks().forEach(writer);
      writer.finish(problems);
    }
    return file;
  }

  private static List<HistoryRecord> ticks() {
    return IntStream.range(0, 200).mapToObj(i -> tick(i % 2 == 0 ? "a" : "b", i / 2)).toList();
  }

  private static HistoryRecord tick(String pool, long offset) {
    return new HistoryRecord(
        pool,
        offset,
        1000 * offset,
        JournalEntry.newBuilder().setKind(EntryKind.TICK).build(),
        null);
  }
}
