package dev.sluice.intake;

import dev.sluice.config.Settings;
import dev.sluice.config.Spans;
import dev.sluice.message.Entry;
import dev.sluice.message.Origin;
import dev.sluice.state.StoredPool;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Writes one pool's journal: a start entry, then its inputs, with ticks between them. The times
 * passed in only pace the ticks. An entry's own time is the broker's.
 */
public final class Sequencer {
  /** An entry's tick follows it at once, unless the last was more recent than this. */
  private static final long LEAST_GAP_MS = 2;

  /**
   * The pauses before further ticks. Rounds pace themselves by the pool's size, so in a large pool
   * the first tick may come too soon to run one. Later ones are the {@link Alarm}'s.
   */
  private static final long[] PAUSES_MS = {8, 24, 72};

  private final Consumer<Entry> journal;
  private final Map<String, Long> lastOffsets = new TreeMap<>();
  private int ticksSinceEntry;
  private long tickedMs = -Spans.NEVER;

  private long dueMs = Long.MAX_VALUE;

  public Sequencer(Map<String, byte[]> saved, Consumer<Entry> journal) {
    this.journal = journal;
    saved.forEach(
        (partition, offset) -> lastOffsets.put(partition, ByteBuffer.wrap(offset).getLong()));
  }

  /** Saves the state of a sequencer that has written just what this pool has taken. */
  public static void rebuild(StoredPool pool, Store store) {
    pool.taken().forEach(taken -> store.put(taken.partition(), bytes(taken.offset())));
  }

  /** Must come first, each time that the job starts or is restored. */
  public void start(String engineVersion, Settings settings, boolean secondCopy, long nowMs) {
    Entry.Start start = new Entry.Start(engineVersion, settings.text());
    append(secondCopy ? start.ofSecondCopy() : start, nowMs);
  }

  /** Writes a request, chained to the one before it. */
  public void accept(Entry.Request request, long nowMs) {
    Origin origin = request.origin();
    String partition = origin.partitionKey();
    long previous = lastOffsets.getOrDefault(partition, -1L);
    // After a rebuild the inputs are read from their beginning, and most are journaled already.
    if (origin.offset() > previous) {
      lastOffsets.put(partition, origin.offset());
      append(after(previous, request), nowMs);
    }
  }

  /** An entry has been written. A node's report is not changed here, so it may go by as bytes. */
  public void wrote(long nowMs) {
    ticksSinceEntry = 0;
    dueMs = Math.min(dueMs, Math.max(nowMs, tickedMs + LEAST_GAP_MS));
  }

  /** When {@link #advance} will next write a tick. */
  public long dueMs() {
    return dueMs;
  }

  public void advance(long nowMs) {
    if (nowMs >= dueMs) {
      journal.accept(new Entry.Tick());
      tickedMs = nowMs;
      dueMs =
          ticksSinceEntry < PAUSES_MS.length ? nowMs + PAUSES_MS[ticksSinceEntry] : Long.MAX_VALUE;
      ticksSinceEntry++;
    }
  }

  public void save(Store store) {
    lastOffsets.forEach((partition, offset) -> store.put(partition, bytes(offset)));
  }

  private void append(Entry entry, long nowMs) {
    journal.accept(entry);
    wrote(nowMs);
  }

  private static Entry after(long previous, Entry.Request request) {
    return request instanceof Entry.Job job
        ? new Entry.Job(job.origin(), previous, job.team(), job.event())
        : new Entry.Control(request.origin(), previous, ((Entry.Control) request).control());
  }

  private static byte[] bytes(long offset) {
    return ByteBuffer.allocate(Long.BYTES).putLong(offset).array();
  }
}
