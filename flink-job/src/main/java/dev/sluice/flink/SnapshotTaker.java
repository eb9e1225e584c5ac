package dev.sluice.flink;

import dev.sluice.config.Deployment;
import dev.sluice.history.Seal;
import dev.sluice.history.SnapshotTopic;
import dev.sluice.history.Snapshotter;
import dev.sluice.schema.Snapshot;
import java.io.IOException;
import java.util.Comparator;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one pool's snapshots on a thread of its own. It replays the topics from the last snapshot
 * and never looks at the running engine. So no round waits for it, and a snapshot holds nothing
 * that a crash could still take back.
 */
final class SnapshotTaker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotTaker.class);
  private static final long LOOK_EVERY_MS = 2000;
  private static final long LONGEST_RETRY_MS = 600_000;

  /** More decisions than this between two looks are a burst, which has first call on the cores. */
  private static final long BURST_DECISIONS = 2000;

  private static final long LONGEST_DELAY_MS = 120_000;

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "sluice-snapshots"));
  private final Deployment deployment;
  private final String pool;
  private volatile long offset;
  private volatile long seq;
  private final AtomicLong failures = new AtomicLong();
  private Snapshot latest;
  private long retryMs = LOOK_EVERY_MS;
  private long notBeforeMs;
  private boolean looked;
  private long seqAtLastLook;
  private long putOffMs;

  @SuppressWarnings("FutureReturnValueIgnored") // It runs until it is shut down.
  SnapshotTaker(Deployment deployment, String pool) {
    this.deployment = deployment;
    this.pool = pool;
    latest = Snapshot.newBuilder().setPool(pool).setTimeMs(System.currentTimeMillis()).build();
    // Of two copies the first takes them, and the second finds that it need not.
    long everyMs = deployment.get(Deployment.SECOND_COPY) ? 15 * LOOK_EVERY_MS : LOOK_EVERY_MS;
    thread.scheduleWithFixedDelay(this::look, everyMs, everyMs, TimeUnit.MILLISECONDS);
  }

  /** The running engine has got this far. */
  void reached(long journalOffset, long lastSeq) {
    offset = journalOffset;
    seq = lastSeq;
  }

  /** Attempts that have failed since the last that did not. */
  long failures() {
    return failures.get();
  }

  private void look() {
    boolean burst = seq - seqAtLastLook > BURST_DECISIONS;
    seqAtLastLook = seq;
    if (burst && putOffMs < LONGEST_DELAY_MS) {
      putOffMs += LOOK_EVERY_MS;
      return;
    }
    putOffMs = 0;
    if (seq == 0 || System.currentTimeMillis() < notBeforeMs || (looked && !isDue())) {
      return;
    }
    try {
      take();
      failures.set(0);
      retryMs = LOOK_EVERY_MS;
    } catch (IOException | RuntimeException e) {
      if (!thread.isShutdown()) {
        LOG.warn("Pool {} cannot take a snapshot: {}", pool, e.getMessage());
        failures.incrementAndGet();
        retryMs = Math.min(LONGEST_RETRY_MS, 4 * retryMs);
        notBeforeMs = System.currentTimeMillis() + retryMs;
      }
    }
  }

  private void take() throws IOException {
    SnapshotTopic topic = new SnapshotTopic(deployment);
    // An earlier run, another copy or an archive may have taken one.
    topic.index().stream()
        .filter(
            each ->
                each.getPool().equals(pool)
                    && each.getJournalOffset() <= offset
                    && each.getSeq() <= seq)
        .max(Comparator.comparingLong(Snapshot::getJournalOffset))
        .ifPresent(found -> latest = found);
    looked = true;
    if (!isDue()) {
      return;
    }
    topic.require();
    Snapshotter.takeLive(deployment, pool)
        .ifPresent(
            taken -> {
              latest = taken;
              LOG.info(
                  "Pool {} has a snapshot at seq {}, with the seal {}",
                  pool,
                  taken.getSeq(),
                  Seal.of(taken));
            });
  }

  /** A large state is taken less often, so that snapshots never outgrow the history. */
  private boolean isDue() {
    long records = offset - latest.getJournalOffset() + seq - latest.getSeq();
    return seq > latest.getSeq()
        && (records >= Math.max(deployment.get(Deployment.SNAPSHOT_RECORDS), latest.getRecords())
            || System.currentTimeMillis() - latest.getTimeMs()
                >= deployment.get(Deployment.SNAPSHOT_INTERVAL_MS));
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
