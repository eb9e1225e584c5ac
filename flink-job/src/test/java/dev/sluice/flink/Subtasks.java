package dev.sluice.flink;

import static dev.sluice.flink.StateLayout.MAX_PARALLELISM;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.state.rocksdb.EmbeddedRocksDBStateBackend;
import org.apache.flink.streaming.util.AbstractStreamOperatorTestHarness;
import org.apache.flink.streaming.util.KeyedOneInputStreamOperatorTestHarness;

/** All subtasks of one keyed operator, each in Flink's test harness, with its state in RocksDB. */
final class Subtasks implements AutoCloseable {
  /** The state of all subtasks, and how many they were. */
  record Snapshot(OperatorSubtaskState state, int parallelism) {}

  private final List<KeyedOneInputStreamOperatorTestHarness<String, Envelope, Envelope>> harnesses =
      new ArrayList<>();

  /** Starts without state if {@code from} is null. */
  Subtasks(Supplier<WriteBehindOperator> operator, int parallelism, Snapshot from)
      throws Exception {
    for (int index = 0; index < parallelism; index++) {
      var harness =
          new KeyedOneInputStreamOperatorTestHarness<String, Envelope, Envelope>(
              operator.get(),
              record -> record.key,
              Types.STRING,
              MAX_PARALLELISM,
              parallelism,
              index);
      harness.setStateBackend(new EmbeddedRocksDBStateBackend());
      if (from != null) {
        harness.initializeState(
            AbstractStreamOperatorTestHarness.repartitionOperatorState(
                from.state, MAX_PARALLELISM, from.parallelism, parallelism, index));
      }
      harness.open();
      harnesses.add(harness);
    }
  }

  void send(Envelope record) throws Exception {
    harnesses
        .get(
            KeyGroupRangeAssignment.assignKeyToParallelOperator(
                record.key, MAX_PARALLELISM, harnesses.size()))
        .processElement(record, record.timeMs);
  }

  void watermark(long timeMs) throws Exception {
    for (var harness : harnesses) {
      harness.processWatermark(timeMs);
    }
  }

  void time(long timeMs) throws Exception {
    for (var harness : harnesses) {
      harness.setProcessingTime(timeMs);
    }
  }

  /** What was emitted to this topic since the last call. The rest is dropped. */
  List<Envelope> take(String topic) {
    List<Envelope> taken = new ArrayList<>();
    for (var harness : harnesses) {
      taken.addAll(harness.extractOutputValues());
      harness.getOutput().clear();
    }
    taken.removeIf(record -> !record.topic.equals(topic));
    return taken;
  }

  Snapshot snapshot() throws Exception {
    var states = new OperatorSubtaskState[harnesses.size()];
    for (int index = 0; index < states.length; index++) {
      harnesses.get(index).prepareSnapshotPreBarrier(1);
      states[index] = harnesses.get(index).snapshot(1, 0);
    }
    return new Snapshot(AbstractStreamOperatorTestHarness.repackageState(states), states.length);
  }

  @Override
  public void close() throws Exception {
    for (var harness : harnesses) {
      harness.close();
    }
  }
}
