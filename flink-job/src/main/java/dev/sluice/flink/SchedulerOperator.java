package dev.sluice.flink;

import dev.sluice.cluster.Assignment;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Deployment;
import dev.sluice.config.Topic;
import dev.sluice.intake.Alarm;
import dev.sluice.intake.Format;
import dev.sluice.intake.Scheduler;
import dev.sluice.intake.StopException;
import dev.sluice.intake.Validator;
import dev.sluice.message.Decision;
import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.message.Status;
import dev.sluice.schema.Rejected;
import dev.sluice.wire.Codec;
import dev.sluice.wire.Wire;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Scheduler} for each of its pools. Keyed by pool. Only statuses and its own ticks
 * wait for a timer.
 */
@SuppressWarnings("NullAway.Init") // Flink calls open first.
final class SchedulerOperator extends WriteBehindOperator {
  private static final long serialVersionUID = 1L;
  private static final long STATUS_DELAY_MS = 200;

  /** After a quiet spell, only long enough for the round that a request brings. */
  private static final long FIRST_STATUS_DELAY_MS = 25;

  private static final long SECOND_COPY_DELAY_MS = 300;

  private final String version;
  private final Peers.Factory peersOf;
  private transient Map<String, Pool> pools;
  private transient Format<Entry, ?> entries;
  private transient boolean flushPlanned;
  private transient long flushedMs;

  SchedulerOperator(Deployment deployment, String version, Peers.Factory peersOf) {
    super(deployment);
    this.version = version;
    this.peersOf = peersOf;
  }

  /** Fails the job for good, where a restart would only meet the same record. */
  static SuppressRestartsException stop(String message) {
    return new SuppressRestartsException(new StopException(message));
  }

  @Override
  public void open() throws Exception {
    super.open();
    entries = Format.ofEntries(schemas);
    pools = new LinkedHashMap<>();
    for (String pool : ownPools()) {
      try {
        Map<String, byte[]> saved = load(pool);
        if (saved.isEmpty()) {
          saved = ColdStart.state(deployment, pool, version);
          saved.forEach(store(pool)::put);
        }
        pools.put(pool, new Pool(pool, saved));
      } catch (StopException e) {
        throw new SuppressRestartsException(e);
      }
    }
  }

  @Override
  public void processElement(StreamRecord<Envelope> element) {
    Envelope record = element.getValue();
    Pool pool = pools.get(record.key);
    if (pool == null || pool.partition != record.partition) {
      throw stop(
          "Partition "
              + record.partition
              + " of the journal is of pool '"
              + record.key
              + "', but pools is "
              + deployment.pools()
              + ". Pools can only be appended.");
    }
    try {
      pool.accept(record);
    } catch (StopException e) {
      throw new SuppressRestartsException(e);
    }
    planFlush(pool);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    pools.values().forEach(Pool::flushStatus);
  }

  @Override
  void save() {
    pools.forEach((name, pool) -> pool.scheduler.save(store(name)));
  }

  @Override
  public void close() throws Exception {
    if (pools != null) {
      pools.values().forEach(Pool::close);
    }
    super.close();
  }

  private void planFlush(Pool pool) {
    if (!flushPlanned && pool.scheduler.hasStaleStatus()) {
      flushPlanned = true;
      whenCalm(
          Math.max(nowMs() + FIRST_STATUS_DELAY_MS, flushedMs + STATUS_DELAY_MS),
          this::flushStatus);
    }
  }

  private void flushStatus() {
    flushPlanned = false;
    flushedMs = nowMs();
    pools.values().forEach(Pool::flushStatus);
    pools.values().forEach(this::planFlush);
  }

  /** A pool's scheduler, and the way from it to the topics. */
  private final class Pool implements Scheduler.Output {
    private final String decisionTopic = deployment.topic(Topic.DECISIONS);
    private final String assignmentTopic = deployment.topic(Topic.ASSIGNMENTS);
    private final String statusTopic = deployment.topic(Topic.STATUS);
    private final Codec<dev.sluice.schema.Decision> decisions =
        new Codec<>(dev.sluice.schema.Decision.class, schemas);
    private final Codec<Rejected> rejections = new Codec<>(Rejected.class, schemas);
    private final Format<Assignment, ?> assignments =
        new Format<>(Wire.ASSIGNMENT, dev.sluice.schema.Assignment.class, schemas);
    private final Format<Status, ?> statuses =
        new Format<>(Wire.STATUS, dev.sluice.schema.Status.class, schemas);
    private final String name;
    private final int partition;
    private final WrittenDecisions written;
    private final Scheduler scheduler;
    private final PoolMetrics meters;
    private final Alarm alarm;
    private final Peers peers;
    private final SnapshotTaker snapshots;
    private long entryTimeMs;

    Pool(String name, Map<String, byte[]> saved) {
      this.name = name;
      partition = deployment.partition(name);
      written = new WrittenDecisions(deployment, name, schemas);
      scheduler =
          new Scheduler(
              name,
              version,
              deployment.get(Deployment.ACCEPT_DATA_LOSS),
              saved,
              schemas,
              written,
              this);
      peers = peersOf.of(deployment, name);
      snapshots = new SnapshotTaker(deployment, name);
      meters =
          new PoolMetrics(
              getMetricGroup().addGroup("sluice").addGroup("pool", name),
              scheduler.engine(),
              peers,
              snapshots);
      alarm =
          new Alarm(
              scheduler.engine(),
              deployment.get(Deployment.SECOND_COPY) ? SECOND_COPY_DELAY_MS : 0,
              nowMs());
      keepTime();
    }

    void accept(Envelope record) {
      if (scheduler.hasApplied(record.offset)) {
        return;
      }
      Entry entry;
      try {
        entry = entries.decode(record.value);
      } catch (BadInputException e) {
        scheduler.lost(
            "journal offset "
                + record.offset
                + " is unreadable ("
                + e.getMessage()
                + "). Run the version that wrote it");
        return;
      }
      meters.step(
          scheduler.engine(),
          record.timeMs,
          entry,
          () -> scheduler.accept(record.offset, record.timeMs, entry));
      entryTimeMs = record.timeMs;
      alarm.heard(entry, record.timeMs, nowMs());
      snapshots.reached(record.offset, scheduler.engine().seq());
    }

    /** A copy that lags would put old statuses after new ones, and compaction keeps the last. */
    void flushStatus() {
      if (peers.mayBeAhead(scheduler.engine().seq(), entryTimeMs)) {
        scheduler.holdStatus();
      } else {
        scheduler.flushStatus();
      }
    }

    void close() {
      written.close();
      peers.close();
      snapshots.close();
    }

    private void keepTime() {
      alarm
          .look(nowMs())
          .ifPresent(
              tick -> emit(deployment.topic(Topic.JOURNAL), partition, name, entries.encode(tick)));
      at(alarm.nextLookMs(nowMs()), this::keepTime);
    }

    @Override
    public void decided(Issued issued) {
      meters.count(issued.decision());
      emit(decisionTopic, partition, name, decisions.encode(Wire.toAvro(issued)));
      if (issued.decision() instanceof Decision.Reject reject) {
        emit(
            deployment.topic(Topic.REJECTED),
            Envelope.ANY_PARTITION,
            reject.job().isEmpty() ? name : reject.job(),
            rejections.encode(Validator.rejection(reject.origin(), reject.reason(), null)));
      }
    }

    @Override
    public void assigned(Assignment assignment) {
      emit(
          assignmentTopic,
          Envelope.ANY_PARTITION,
          assignment.key(),
          assignments.encode(assignment));
    }

    @Override
    public void retired(String node) {
      emit(assignmentTopic, Envelope.ANY_PARTITION, name + "/" + node, null);
    }

    @Override
    public void status(String key, @Nullable Status status) {
      if (status != null && status.summary() != null) {
        meters.show(status.summary());
      }
      emit(
          statusTopic,
          Envelope.ANY_PARTITION,
          key,
          status == null ? null : statuses.encode(status));
    }
  }
}
