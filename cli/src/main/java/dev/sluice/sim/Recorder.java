package dev.sluice.sim;

import dev.sluice.message.Entry;
import dev.sluice.message.Issued;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.wire.Wire;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/** Hands a simulation's history to its readers as Avro records, on a second thread. */
public final class Recorder implements Simulation.Witness, AutoCloseable {
  private static final int BATCH = 4096;
  private static final int BATCHES_AHEAD = 4;

  private record Journaled(long offset, long timeMs, Entry entry) {}

  private final Consumer<HistoryRecord> reader;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Deque<Future<?>> unread = new ArrayDeque<>();
  private List<Object> batch = new ArrayList<>(BATCH);

  public Recorder(Consumer<HistoryRecord> reader) {
    this.reader = reader;
  }

  public static HistoryRecord record(String pool, long offset, long timeMs, Entry entry) {
    return new HistoryRecord(pool, offset, timeMs, Wire.ENTRY.toAvro(entry), null);
  }

  public static HistoryRecord record(Issued issued) {
    return new HistoryRecord(
        issued.pool(), issued.journalOffset(), issued.timeMs(), null, Wire.toAvro(issued));
  }

  @Override
  public void entry(long offset, long timeMs, Entry entry) {
    add(new Journaled(offset, timeMs, entry));
  }

  @Override
  public void decided(Issued decision) {
    add(decision);
  }

  /** Returns once the reader has had every record. */
  @Override
  public void close() {
    try {
      handOver(0);
    } finally {
      thread.shutdownNow();
    }
  }

  private void add(Object item) {
    batch.add(item);
    if (batch.size() == BATCH) {
      handOver(BATCHES_AHEAD);
    }
  }

  private void handOver(int mayStayUnread) {
    List<Object> full = batch;
    batch = new ArrayList<>(BATCH);
    unread.add(
        thread.submit(
            () ->
                full.forEach(
                    item ->
                        reader.accept(
                            item instanceof Journaled j
                                ? record(Simulation.POOL, j.offset, j.timeMs, j.entry)
                                : record((Issued) item)))));
    try {
      while (unread.size() > mayStayUnread) {
        unread.remove().get();
      }
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
