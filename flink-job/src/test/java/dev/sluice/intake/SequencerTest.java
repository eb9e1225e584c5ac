package dev.sluice.intake;

import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.config.Deployment;
import dev.sluice.config.Settings;
import dev.sluice.message.Entry;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SequencerTest {
  private final List<Entry> journal = new ArrayList<>();
  private final Sequencer sequencer = new Sequencer(Map.of(), journal::add);

  @Test
  void startsWithThePoolsSettingsAndNoSecret() {
    var deployment =
        new Deployment(
            Map.of("pools", "a,b", "pool.b.policy", "fifo", "kafka.ssl.key.password", "secret"));
    sequencer.start("7", deployment.settings("b"), false, 0);
    assertThat(journal).containsExactly(new Entry.Start("7", Map.of("policy", "fifo")));
  }

  @Test
  void ticksSoonAfterAnEntryAndThenLeavesItToTheAlarm() {
    sequencer.start("1", Settings.DEFAULTS, false, 0);
    List<Long> ticks = new ArrayList<>();
    for (long nowMs = 0; nowMs < 2510; nowMs++) {
      if (nowMs == 2500 || nowMs == 2501) {
        sequencer.accept(request(0, nowMs), nowMs);
      }
      int before = journal.size();
      sequencer.advance(nowMs);
      if (journal.size() > before) {
        ticks.add(nowMs);
      }
    }
    assertThat(ticks).containsExactly(0L, 8L, 32L, 104L, 2500L, 2502L);
  }

  @Test
  void chainsEachPartitionsOffsetsAcrossARestore() {
    Stream.of(request(0, 3), request(1, 4), request(0, 8))
        .forEach(each -> sequencer.accept(each, 0));
    Map<String, byte[]> saved = new TreeMap<>();
    sequencer.save(Store.in(saved));
    Sequencer restored = new Sequencer(saved, journal::add);
    Stream.of(request(0, 8), request(0, 9), request(1, 5))
        .forEach(each -> restored.accept(each, 0));

    assertThat(journal)
        .map(entry -> (Entry.Request) entry)
        .map(entry -> entry.previousOffset() + " then " + entry.origin().offset())
        .containsExactly("-1 then 3", "-1 then 4", "3 then 8", "8 then 9", "4 then 5");
  }

  private static Entry.Request request(int partition, long offset) {
    return Samples.request(Samples.submit("j" + offset), partition, offset, -1);
  }
}
