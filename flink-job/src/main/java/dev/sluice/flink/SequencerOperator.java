package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.intake.Format;
import dev.sluice.intake.Sequencer;
import dev.sluice.message.Entry;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs a {@link Sequencer} for each of its pools, on processing time. Keyed by pool. */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class SequencerOperator extends WriteBehindOperator {
  private static final long serialVersionUID = 1L;

  private final String version;
  private transient Map<String, Sequencer> sequencers;
  private transient Format<Entry, ?> entries;
  private transient String journal;
  private transient long alarmMs;

  SequencerOperator(Deployment deployment, String version) {
    super(deployment);
    this.version = version;
  }

  @Override
  public void open() throws Exception {
    super.open();
    entries = Format.ofEntries(schemas);
    sequencers = new LinkedHashMap<>();
    alarmMs = Long.MAX_VALUE;
    journal = deployment.topic(Topic.JOURNAL);
    for (String pool : ownPools()) {
      int partition = deployment.partition(pool);
      Sequencer sequencer =
          new Sequencer(load(pool), entry -> emit(journal, partition, pool, entries.encode(entry)));
      sequencers.put(pool, sequencer);
      sequencer.start(
          version, deployment.settings(pool), deployment.get(Deployment.SECOND_COPY), nowMs());
      setAlarm(sequencer.dueMs());
    }
  }

  @Override
  public void processElement(StreamRecord<Envelope> element) {
    Envelope record = element.getValue();
    Sequencer sequencer = sequencers.get(record.key);
    if (sequencer == null) {
      throw SchedulerOperator.stop(
          "Pool " + record.key + " has state, but is not in pools. Pools can only be appended.");
    }
    if (record.topic.equals(journal)) {
      emit(journal, deployment.partition(record.key), record.key, record.value);
      sequencer.wrote(nowMs());
    } else {
      sequencer.accept((Entry.Request) entries.decode(record.value), nowMs());
      // A timer would take another millisecond.
      sequencer.advance(nowMs());
    }
    setAlarm(sequencer.dueMs());
  }

  @Override
  void save() {
    sequencers.forEach((pool, sequencer) -> sequencer.save(store(pool)));
  }

  private void setAlarm(long dueMs) {
    if (dueMs < alarmMs) {
      alarmMs = dueMs;
      at(dueMs, () -> ring(dueMs));
    }
  }

  private void ring(long dueMs) {
    if (dueMs != alarmMs) {
      return; // An earlier alarm took its place.
    }
    alarmMs = Long.MAX_VALUE;
    for (Sequencer sequencer : sequencers.values()) {
      sequencer.advance(Math.max(dueMs, nowMs()));
      setAlarm(sequencer.dueMs());
    }
  }
}
