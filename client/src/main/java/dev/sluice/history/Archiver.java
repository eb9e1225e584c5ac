package dev.sluice.history;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.Segment;
import dev.sluice.schema.Snapshot;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Brings an archive up to a history's last decision. It reads the archive's last segment from the
 * history once more: that shows that the two are the same history, and lets a short segment grow,
 * so that frequent backups leave few files.
 */
public final class Archiver {
  private static final int SEGMENT_RECORDS = 250_000;

  /** A pool's part of the archive, and how many journal entries were new. */
  public record Pool(
      String name, long journalOffset, long seq, long timeMs, long newEntries, String seal) {}

  private final boolean acceptsLoss;
  private final int segmentRecords;
  private Archive archive;

  /** Unless it {@code acceptsLoss}, it refuses a history that is not whole. */
  public Archiver(Folder folder, boolean acceptsLoss) throws IOException {
    this(folder, acceptsLoss, SEGMENT_RECORDS);
  }

  /** Only tests need other segments. */
  public Archiver(Folder folder, boolean acceptsLoss, int segmentRecords) throws IOException {
    this.archive = new Archive(folder);
    this.acceptsLoss = acceptsLoss;
    this.segmentRecords = segmentRecords;
  }

  public Archive archive() {
    return archive;
  }

  /** Leaves out a pool that has decided nothing. */
  public List<Pool> add(History history) throws IOException {
    List<Pool> pools = new ArrayList<>();
    Path scratch = Files.createTempDirectory("sluice-archive");
    try {
      for (String pool : history.pools()) {
        Limits.check(pool.matches("[\\w-]+"), "'" + pool + "' is not the name of a pool");
        long before = archive.last(pool).map(last -> last.getEnd().getJournalOffset()).orElse(-1L);
        try (var extension = new Extension(pool, scratch)) {
          extension.run(history);
        }
        archive
            .last(pool)
            .map(Segment::getEnd)
            .map(
                end ->
                    new Pool(
                        pool,
                        end.getJournalOffset(),
                        end.getSeq(),
                        end.getTimeMs(),
                        end.getJournalOffset() - before,
                        Seal.of(end).toString()))
            .ifPresent(pools::add);
      }
    } finally {
      Utils.delete(scratch.toFile());
    }
    return pools;
  }

  /** One pool's new segments. Closing it before they are committed deletes them. */
  private final class Extension implements Closeable {
    private final String pool;
    private final Path scratch;
    private final List<Segment> old;
    private final List<Segment> added = new ArrayList<>();
    private final Optional<PoolImage> base;
    private final Snapshotter snapshotter;

    /** Records that no whole set of decisions follows yet. A segment never ends with them. */
    private final List<HistoryRecord> open = new ArrayList<>();

    private @Nullable HistoryWriter writer;
    private long records;
    private long entryOffset = -1;
    private long reachedOffset = -1;

    Extension(String pool, Path scratch) throws IOException {
      this.pool = pool;
      this.scratch = scratch;
      old = archive.segments(pool);
      base =
          old.size() < 2 ? Optional.empty() : Optional.of(archive.image(old.get(old.size() - 2)));
      snapshotter = new Snapshotter(pool, base);
    }

    void run(History history) throws IOException {
      long baseOffset = base.map(image -> image.snapshot().getJournalOffset()).orElse(-1L);
      History rest = history instanceof StoredHistory stored ? stored.only(pool, base) : history;
      List<String> problems =
          rest.read(
                  record -> {
                    if (record.getPool().equals(pool) && record.getJournalOffset() > baseOffset) {
                      take(record);
                    }
                  })
              .problems();
      Limits.check(
          problems.isEmpty() || acceptsLoss,
          "the history is not whole: "
              + problems.stream().findFirst().orElse("")
              + ". Set accept-data-loss=on to keep what there is");
      Limits.check(reachedOffset >= oldEnd(), anotherHistory());
      if (reachedOffset == oldEnd() && isSound(old)) {
        return;
      }
      endSegment(problems);
      List<Segment> all = new ArrayList<>(old.subList(0, Math.max(0, old.size() - 1)));
      all.addAll(added);
      verify(all);
      // From here on the manifest may list them.
      added.clear();
      archive = archive.commit(pool, all, scratch);
    }

    private void take(HistoryRecord record) {
      open.add(record);
      entryOffset = record.getEntry() == null ? entryOffset : record.getJournalOffset();
      if (record.getDecision() == null
          || !record.getDecision().getLast()
          || record.getJournalOffset() != entryOffset) {
        return;
      }
      try {
        if (records >= segmentRecords) {
          endSegment(List.of());
        }
        if (writer == null) {
          writer = new HistoryWriter(scratch.resolve("history"), List.of(pool), Map.of());
        }
        open.forEach(writer.andThen(snapshotter));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (RuntimeException e) {
        // A history is input: one that was tampered with may describe what no pool could be.
        throw new BadInputException(
            reachedOffset < oldEnd()
                ? anotherHistory()
                : "the history of pool " + pool + " cannot be followed; `sluice audit` says why",
            e);
      }
      records += open.size();
      open.clear();
      if (reachedOffset < oldEnd() && entryOffset >= oldEnd()) {
        Limits.check(
            snapshotter.link().equals(old.get(old.size() - 1).getEnd().getLink()),
            anotherHistory());
      }
      reachedOffset = entryOffset;
    }

    private void endSegment(List<String> problems) throws IOException {
      Objects.requireNonNull(writer).finish(problems);
      writer = null;
      records = 0;
      PoolImage image = snapshotter.take();
      String stem = String.format(Locale.ROOT, "%s-%012d", pool, reachedOffset);
      added.add(
          new Segment(
              image.snapshot(),
              archive.put(stem, "history", scratch.resolve("history")),
              archive.put(stem, "state", Files.write(scratch.resolve("state"), image.state()))));
    }

    /** Reads the new segments back from where they are now. */
    private void verify(List<Segment> all) throws IOException {
      Chain chain = base.map(image -> new Chain(image.snapshot().getLink())).orElseGet(Chain::new);
      for (Segment segment : all.subList(all.size() - added.size(), all.size())) {
        archive.read(segment, chain);
        Snapshot end = archive.image(segment).snapshot();
        Limits.check(
            chain.link().equals(end.getLink()),
            archive.path(segment.getHistoryFile()) + " does not read back as it was written");
      }
    }

    /** A last segment that is damaged is written again, even if nothing is new. */
    private boolean isSound(List<Segment> segments) throws IOException {
      try {
        if (!segments.isEmpty()) {
          archive.verify(segments.get(segments.size() - 1));
        }
        return true;
      } catch (BadInputException e) {
        return false;
      }
    }

    private long oldEnd() {
      return old.isEmpty() ? -1 : old.get(old.size() - 1).getEnd().getJournalOffset();
    }

    private String anotherHistory() {
      return archive.location()
          + " holds another history of pool "
          + pool
          + ", or a longer one. Restore from it, or name a new directory";
    }

    @Override
    public void close() throws IOException {
      if (writer != null) {
        writer.close();
      }
      archive.discard(added);
    }
  }
}
