package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.intake.Store;
import dev.sluice.schema.Schemas;
import dev.sluice.wire.SchemaTopic;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.FlinkRuntimeException;
import org.jspecify.annotations.Nullable;

/**
 * A keyed operator that works on the heap, and writes what has changed to keyed state at each
 * checkpoint, and between them so that it does not stall for long. A function could not: only an
 * operator can choose the key while it is snapshotted.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
abstract class WriteBehindOperator extends AbstractStreamOperator<Envelope>
    implements OneInputStreamOperator<Envelope, Envelope> {
  private static final long serialVersionUID = 1L;
  private static final long SAVE_EVERY_MS = 250;

  // A burst is when it emits more records than this, and a chore waits so long at most.
  private static final long BURST_PER_MS = 5;
  private static final long LONGEST_DELAY_MS = 2000;
  private static final long LOOK_AGAIN_MS = 100;

  final Deployment deployment;
  transient SchemaTopic schemas;
  private transient MapState<String, byte[]> records;
  private transient boolean savingOften;
  private transient long emitted;

  WriteBehindOperator(Deployment deployment) {
    this.deployment = deployment;
  }

  /** Writes what has changed, through {@link #store}. */
  abstract void save();

  @Override
  public void open() throws Exception {
    Schemas.trust();
    schemas = new SchemaTopic(deployment);
    records = getPartitionedState(StateLayout.records());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    super.snapshotState(context);
    save();
    // Not from the start: until its first checkpoint the job is recovering, and short of time.
    if (!savingOften) {
      savingOften = true;
      saveSoon();
    }
  }

  @Override
  public void close() throws Exception {
    if (schemas != null) {
      schemas.close();
    }
    super.close();
  }

  /** The pools whose records come to this subtask. */
  final List<String> ownPools() {
    return deployment.pools().stream().filter(this::owns).toList();
  }

  final boolean owns(String key) {
    var range = ((CheckpointableKeyedStateBackend<?>) getKeyedStateBackend()).getKeyGroupRange();
    int groups = getRuntimeContext().getTaskInfo().getMaxNumberOfParallelSubtasks();
    return range.contains(KeyGroupRangeAssignment.assignToKeyGroup(key, groups));
  }

  final List<String> savedKeys() {
    try (Stream<String> keys =
        this.<String>getKeyedStateBackend()
            .getKeys(StateLayout.records().getName(), VoidNamespace.INSTANCE)) {
      return keys.distinct().toList();
    }
  }

  final Map<String, byte[]> load(String key) throws Exception {
    setCurrentKey(key);
    Map<String, byte[]> saved = new LinkedHashMap<>();
    records.entries().forEach(record -> saved.put(record.getKey(), record.getValue()));
    return saved;
  }

  final Store store(String key) {
    return (name, value) -> {
      setCurrentKey(key);
      try {
        if (value == null) {
          records.remove(name);
        } else {
          records.put(name, value);
        }
      } catch (Exception e) {
        throw new FlinkRuntimeException("Cannot save " + name + " of " + key, e);
      }
    };
  }

  final void emit(String topic, int partition, String key, byte @Nullable [] value) {
    emitted++;
    output.collect(new StreamRecord<>(Envelope.of(topic, partition, key, value)));
  }

  final long nowMs() {
    return getProcessingTimeService().getCurrentProcessingTime();
  }

  private void saveSoon() {
    whenCalm(
        nowMs() + SAVE_EVERY_MS,
        () -> {
          save();
          saveSoon();
        });
  }

  /** As {@link #at}, but a burst goes first. What it changes many times is then written once. */
  final void whenCalm(long timeMs, Runnable chore) {
    whenCalm(timeMs, timeMs + LONGEST_DELAY_MS, chore);
  }

  private void whenCalm(long timeMs, long latestMs, Runnable chore) {
    long fromMs = nowMs();
    long before = emitted;
    at(
        timeMs,
        () -> {
          if (emitted - before > BURST_PER_MS * (nowMs() - fromMs) && nowMs() < latestMs) {
            whenCalm(nowMs() + LOOK_AGAIN_MS, latestMs, chore);
          } else {
            chore.run();
          }
        });
  }

  /** Runs the task on the operator's thread. Unlike a keyed timer, it is not part of the state. */
  @SuppressWarnings("FutureReturnValueIgnored") // Flink fails the job if the task throws.
  final void at(long timeMs, Runnable task) {
    getProcessingTimeService().registerTimer(timeMs, unused -> task.run());
  }
}
