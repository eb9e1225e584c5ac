package dev.sluice.history;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.config.Names;
import dev.sluice.schema.HistoryRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableFileInput;
import org.apache.avro.specific.SpecificDatumReader;
import org.jspecify.annotations.Nullable;

/** A file that {@link HistoryWriter} wrote. */
final class FileHistory implements History {
  private final Path file;
  private final long toMs;
  private final List<String> written;
  private final List<String> pools;
  private final Map<String, String> metadata = new TreeMap<>();

  FileHistory(Path file, @Nullable String pool, long toMs) throws IOException {
    this.file = file;
    this.toMs = toMs;
    Limits.check(Files.isRegularFile(file), file + ": no such file");

    try (var input = new SeekableFileInput(file.toFile());
        var reader = open(input)) {
      String names = reader.getMetaString(HistoryWriter.POOLS);
      Limits.check(names != null, file + ": is Avro, but not a history file");
      written = List.of(names.split(",", -1));
      for (String key : reader.getMetaKeys()) {
        if (key.startsWith(HistoryWriter.METADATA)) {
          metadata.put(key.substring(HistoryWriter.METADATA.length()), reader.getMetaString(key));
        }
      }
    }
    if (pool != null && !written.contains(pool)) {
      throw Names.unknown("pool", pool, written);
    }
    pools = pool == null ? written : List.of(pool);
  }

  @Override
  public History untimed() throws IOException {
    return new FileHistory(file, pools.size() == 1 ? pools.get(0) : null, END);
  }

  @Override
  public List<String> pools() {
    return pools;
  }

  @Override
  public Map<String, String> metadata() {
    return Collections.unmodifiableMap(metadata);
  }

  @Override
  public Summary read(Consumer<HistoryRecord> each) throws IOException {
    return read(each, true);
  }

  Summary read(Consumer<HistoryRecord> each, boolean showsProgress) throws IOException {
    long fileBytes = Files.size(file);
    try (var input = new SeekableFileInput(file.toFile());
        var reader = open(input);
        var reading = new Reading(each, fileBytes, showsProgress)) {
      Set<String> unfinished = new HashSet<>(pools);
      long position = 0;
      for (long count = 0; !unfinished.isEmpty(); count++) {
        HistoryRecord record = next(reader, fileBytes);
        if (record == null) {
          reading.problem(file + " is cut off or damaged after " + count + " records");
          break;
        }
        if (record.getPool().isEmpty()) {
          checkEnd(
              record,
              count,
              reader.previousSync() < fileBytes || next(reader, fileBytes) != null,
              reading);
          break;
        }
        if (record.getEntry() != null && record.getTimeMs() > toMs) {
          unfinished.remove(record.getPool());
          reading.untilMs.put(record.getPool(), toMs);
        }
        if (unfinished.contains(record.getPool())) {
          reading.pass(record);
        } else if (!written.contains(record.getPool())) {
          reading.problem(
              file + " has a record of " + record.getPool() + ", a pool that it does not list");
        }
        reading.step(reader.previousSync() - position);
        position = reader.previousSync();
      }
      return reading.summary();
    }
  }

  private void checkEnd(HistoryRecord closing, long count, boolean more, Reading reading) {
    if (closing.getJournalOffset() != count) {
      reading.problem(
          file + " has " + count + " records, but was written with " + closing.getJournalOffset());
    }
    if (more) {
      reading.problem(file + " goes on after its closing record");
    }
    if (closing.getEntry() != null) {
      new TreeMap<>(closing.getEntry().getSettings()).values().forEach(reading::problem);
    }
  }

  private DataFileReader<HistoryRecord> open(SeekableFileInput input) {
    try {
      return new DataFileReader<>(input, new SpecificDatumReader<>(HistoryRecord.class));
    } catch (IOException | RuntimeException | OutOfMemoryError e) {
      // Avro allocates whatever length the header claims, and a true header is small.
      throw new BadInputException(file + ": is not a history file; `sluice export` writes one", e);
    }
  }

  /** Null at the end, and where the bytes stop making sense. */
  private static @Nullable HistoryRecord next(
      DataFileReader<HistoryRecord> reader, long fileBytes) {
    try {
      return reader.hasNext() ? reader.next() : null;
    } catch (RuntimeException e) {
      return null;
    } catch (OutOfMemoryError e) {
      // A block that claims more than the file is damage. Otherwise the heap really is full.
      if (reader.getBlockSize() > fileBytes) {
        return null;
      }
      throw e;
    }
  }
}
