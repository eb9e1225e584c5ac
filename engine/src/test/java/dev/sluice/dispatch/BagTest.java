package dev.sluice.dispatch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.config.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BagTest {
  private static Bag started(int maxAttempts) {
    Bag bag = ofThreeWorkers(Calculator.PRIORITY, maxAttempts);
    feed(bag, 0);
    return bag;
  }

  private static Bag ofThreeWorkers(Calculator calculator, int maxAttempts) {
    Bag bag = new Bag(new Bag.Spec(41, calculator, maxAttempts, 1000));
    bag.addWorker(0, new Feed(2, 2, 1));
    bag.addWorker(1, new Feed(8, 16, 5));
    bag.addWorker(2, new Feed(4, 10, 5));
    return bag;
  }

  @ParameterizedTest
  @CsvSource({
    "PRIORITY,        1:0-8 1:8-16 2:16-20 2:20-24 0:24-26",
    "FREE_FRACTION,   0:0-2 1:2-10 2:10-14 2:14-18 1:18-26",
    "EARLIEST_FINISH, 0:0-2 1:2-10 2:10-14"
  })
  void theCalculatorSaysWhoIsFedFirst(Calculator calculator, String batches) {
    assertThat(feed(ofThreeWorkers(calculator, 1), 0))
        .map(batch -> batch.workerId() + ":" + batch.range().start() + "-" + batch.range().end())
        .containsExactly(batches.split(" ", -1));
  }

  @ParameterizedTest
  @CsvSource({"0, does not fit", "9, unknown worker"})
  void aBatchForAFullOrUnknownWorkerChangesNothing(long worker, String message) {
    Bag bag = started(1);
    Bag.Snapshot before = bag.snapshot();
    assertThatThrownBy(() -> bag.dispatched(new Batch(6, worker, new Range(26, 28, 1)), 1))
        .hasMessageContaining(message);
    assertThat(bag.snapshot()).isEqualTo(before);
  }

  @Test
  void aLostWorkersItemsGoOutAgain() {
    Bag bag = started(1);
    bag.revoke(2);
    assertThat(bag.snapshot().pending())
        .containsExactly(new Range(16, 24, 1), new Range(26, 41, 1));
    assertThat(bag.completed(3, 1)).isFalse();
    bag.completed(5, 1);
    assertThat(feed(bag, 1)).containsExactly(new Batch(6, 0, new Range(16, 18, 1)));
    bag.completed(1, 2);
    assertThat(feed(bag, 2)).containsExactly(new Batch(7, 1, new Range(18, 24, 1)));
    assertThat(bag.snapshot().ignoredReports()).isEqualTo(1);
  }

  @Test
  void deadlinesUseUpAttempts() {
    Bag bag = started(2);
    assertThat(bag.nextDeadlineMs()).isEqualTo(1000);
    assertThat(bag.overdue(999)).isEmpty();
    bag.overdue(1000).forEach(batch -> bag.failed(batch.id()));
    assertThat(bag.snapshot().pending()).containsExactly(new Range(0, 26, 2), new Range(26, 41, 1));
    bag.failed(feed(bag, 1000).get(0).id());
    assertThat(bag.itemsFailed()).isEqualTo(8);
    assertThat(bag.next()).isEmpty();
  }

  @Test
  void aDrainingWorkerGetsNoMore() {
    Bag bag = started(1);
    bag.drain(0, 500);
    assertThat(bag.nextDeadlineMs()).isEqualTo(500);
    assertThat(bag.load(0)).isPositive();
    bag.completed(5, 1);
    assertThat(bag.next()).isEmpty();
    assertThat(bag.load(0)).isZero();
    assertThatThrownBy(() -> bag.addWorker(3, new Feed(1, 65, 1)))
        .isInstanceOf(BadInputException.class);
  }

  @ParameterizedTest
  @EnumSource(Calculator.class)
  void everyItemIsCreditedOnceWhateverGoesWrong(Calculator calculator) {
    for (int seed = 0; seed < 60; seed++) {
      Random random = new Random(seed);
      Bag bag = new Bag(new Bag.Spec(300, calculator, 1000, 40));
      int[] credits = new int[300];
      List<Batch> sent = new ArrayList<>();
      for (long now = 0; !bag.isDone() && now < 100_000; now++) {
        long worker = random.nextInt(5);
        int fate = random.nextInt(20);
        if (!bag.hasWorker(worker)) {
          bag.addWorker(worker, new Feed(1 + random.nextInt(6), 12, random.nextInt(3)));
        } else if (fate == 0) {
          bag.revoke(worker);
        } else if (fate == 1) {
          bag.drain(worker, now + 9);
        } else if (!sent.isEmpty()) {
          Batch batch = sent.get(sent.size() - 1 - random.nextInt(Math.min(20, sent.size())));
          if (fate == 2) {
            bag.failed(batch.id());
          } else if (bag.completed(batch.id(), now)) {
            LongStream.range(batch.range().start(), batch.range().end())
                .forEach(item -> credits[(int) item]++);
          }
        }
        for (Batch late : bag.overdue(now)) {
          bag.failed(late.id());
        }
        for (Bag.Worker each : bag.snapshot().workers()) {
          if (each.drainDeadlineMs() <= now) {
            bag.revoke(each.id());
          }
        }
        Bag restored = new Bag(bag.snapshot());
        List<Batch> batches = feed(bag, now);
        assertThat(feed(restored, now)).isEqualTo(batches);
        assertThat(restored.snapshot()).isEqualTo(bag.snapshot());
        sent.addAll(batches);
      }
      assertThat(credits).as("seed %d", seed).containsOnly(1);
    }
  }

  @Test
  void theTailDoesNotWaitForASlowWorker() {
    long idealMs = (long) (5000 / (1 + 1 / 2.0 + 1 / 25.0));
    assertThat(finishMs(Calculator.EARLIEST_FINISH, 5000, 1, 2, 25))
        .isBetween(idealMs, idealMs * 105 / 100);
    assertThat(finishMs(Calculator.PRIORITY, 5000, 1, 2, 25)).isGreaterThan(idealMs * 120 / 100);
  }

  /** Each worker takes its batches in turn. */
  private static long finishMs(Calculator calculator, long items, long... msPerItem) {
    Bag bag = new Bag(new Bag.Spec(items, calculator, 1, 0));
    LongStream.range(0, msPerItem.length).forEach(id -> bag.addWorker(id, new Feed(50, 100, 1)));
    long[] busyUntilMs = new long[msPerItem.length];
    TreeMap<Long, List<Batch>> finishes = new TreeMap<>();
    long now = 0;
    while (!bag.isDone()) {
      for (Batch batch : feed(bag, now)) {
        int id = (int) batch.workerId();
        busyUntilMs[id] = Math.max(now, busyUntilMs[id]) + batch.range().size() * msPerItem[id];
        finishes.computeIfAbsent(busyUntilMs[id], ms -> new ArrayList<>()).add(batch);
      }
      now = finishes.firstKey();
      for (Batch batch : finishes.remove(now)) {
        bag.completed(batch.id(), now);
      }
    }
    return now;
  }

  private static List<Batch> feed(Bag bag, long nowMs) {
    List<Batch> batches = new ArrayList<>();
    for (var next = bag.next(); next.isPresent(); next = bag.next()) {
      bag.dispatched(next.get(), nowMs);
      batches.add(next.get());
    }
    return batches;
  }
}
