package dev.sluice.agent.output;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.sluice.agent.host.Disk;
import dev.sluice.agent.launch.WorkerKey;
import dev.sluice.schema.JobEvent;
import dev.sluice.schema.JobEventKind;
import dev.sluice.schema.LogChunk;
import dev.sluice.schema.Progress;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.avro.specific.SpecificRecordBase;
import org.apache.commons.lang3.math.NumberUtils;

/**
 * The part of a worker's log that Kafka has yet to acknowledge, as log chunks and as the reports
 * that it holds. The log is the queue, so an outage or a restart repeats records and loses none.
 */
public final class Outbox {
  /** Records to send, and then to {@link #acknowledge}. */
  public record Parcel(List<SpecificRecordBase> records, long end, boolean full, boolean last) {}

  /** What all records of a node share. */
  public record Sender(String pool, String node, long logLimitBytes) {}

  private static final int BLOCK_BYTES = 128 * 1024;
  private static final int ENDING_BYTES = 64 * 1024;
  private static final int REPORT_BYTES = 128;

  /** Not tied to the start of a line, where a progress bar may stand. */
  private static final Pattern REPORT =
      Pattern.compile(
          "@sluice (?:(done|failed) (\\d{1,18})|progress (\\d{1,9}) (\\d{1,9}) (\\d{1,9}(?:\\.\\d{1,30})?)|(checkpoint))\r?\n");

  private final WorkerKey id;
  private final Log log;
  private final Path cursor;
  private final BatchFeed feed;
  private final CompletableFuture<Void> drained = new CompletableFuture<>();
  private volatile long sent;
  private volatile int rank;
  private volatile int worldSize;
  private volatile boolean sealed;

  public Outbox(WorkerKey id, Log log, Path cursor, BatchFeed feed) {
    this.id = id;
    this.log = log;
    this.cursor = cursor;
    this.feed = feed;
    this.sent = Math.max(0, NumberUtils.toLong(Disk.peek(cursor)));
  }

  public Path log() {
    return log.path();
  }

  public void rank(int newRank, int newWorldSize) {
    rank = newRank;
    worldSize = newWorldSize;
  }

  /** The worker will write no more. Completes once Kafka has it all. */
  public CompletableFuture<Void> seal() {
    sealed = true;
    return drained;
  }

  /** Whether its worker's end waits for it. */
  public boolean isOverdue() {
    return sealed && !isDrained();
  }

  public boolean isDrained() {
    return drained.isDone();
  }

  public Optional<Parcel> next(Sender sender) throws IOException {
    boolean complete = sealed;
    long size = log.size();
    if (isDrained() || (size == sent && !complete)) {
      return Optional.empty();
    }
    // Someone may have truncated the log to free the disk.
    long start = log.keptFrom(size < sent ? size - size % log.pieceBytes() : sent, size);
    long end = Math.min(Math.min(size, start + BLOCK_BYTES), log.endOfPiece(start));
    boolean last = complete && end == size;
    List<SpecificRecordBase> records = new ArrayList<>(reports(sender, start, end));
    long limit = sender.logLimitBytes();
    if (start < Math.min(end, limit)) {
      records.add(chunk(sender, start, Math.min(end, limit), end >= limit));
    }
    if (last && limit > 0 && size > limit) {
      records.add(chunk(sender, Math.max(limit, size - ENDING_BYTES), size, false));
    }
    return Optional.of(new Parcel(records, end, end < size, last));
  }

  public void acknowledge(Parcel parcel) throws IOException {
    try {
      if (sent != parcel.end()) {
        sent = parcel.end();
        keepCursor();
      }
    } finally {
      if (parcel.last()) {
        drained.complete(null);
      }
    }
  }

  /** Called before the worker starts too, so that the file has its room before the disk fills. */
  public synchronized void keepCursor() throws IOException {
    Disk.overwrite(cursor, Long.toString(sent).getBytes(ISO_8859_1), false);
  }

  /**
   * Those whose line ends in this block. Of progress and checkpoints only the latest, since all is
   * journaled.
   */
  private List<JobEvent> reports(Sender sender, long start, long end) throws IOException {
    long from = Math.max(0, start - REPORT_BYTES);
    Matcher report = REPORT.matcher(new String(log.slice(from, end), ISO_8859_1));
    List<JobEvent> events = new ArrayList<>();
    Progress progress = null;
    boolean checkpoint = false;
    while (report.find()) {
      if (from + report.end() <= start) {
        continue;
      }
      if (report.group(6) != null) {
        checkpoint = true;
      } else if (report.group(1) == null) {
        progress =
            new Progress(
                Integer.parseInt(report.group(3)),
                Integer.parseInt(report.group(4)),
                worldSize,
                Math.max(1, Math.round(1000 * Double.parseDouble(report.group(5)))));
      } else if (feed.hasFed(Long.parseLong(report.group(2)))) {
        boolean done = report.group(1).equals("done");
        events.add(
            event(sender, done ? JobEventKind.BATCH_DONE : JobEventKind.BATCH_FAILED)
                .setBatch(Long.parseLong(report.group(2)))
                .build());
      }
    }
    if (checkpoint) {
      events.add(event(sender, JobEventKind.CHECKPOINT).build());
    }
    if (progress != null && rank == 0) {
      events.add(event(sender, JobEventKind.PROGRESS).setProgress(progress).build());
    }
    return events;
  }

  private JobEvent.Builder event(Sender sender, JobEventKind kind) {
    return JobEvent.newBuilder()
        .setKind(kind)
        .setPool(sender.pool())
        .setJob(id.job())
        .setAttempt(id.attempt())
        .setSender(sender.node());
  }

  private LogChunk chunk(Sender sender, long from, long to, boolean capped) throws IOException {
    return new LogChunk(
        sender.pool(),
        id.job(),
        id.index(),
        id.attempt(),
        sender.node() + ":" + log.path(),
        from,
        ByteBuffer.wrap(log.slice(from, to)),
        capped);
  }
}
