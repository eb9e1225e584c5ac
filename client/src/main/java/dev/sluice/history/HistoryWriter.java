package dev.sluice.history;

import dev.sluice.config.Limits;
import dev.sluice.schema.EntryKind;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.JournalEntry;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificDatumWriter;

/**
 * Writes a history file: a compressed Avro container of {@link HistoryRecord}. Its last record has
 * no pool, and counts the others in {@code journalOffset}, so that a file that was cut off shows
 * it. The file gets its name only from {@link #finish}; closing without that leaves nothing behind.
 */
public final class HistoryWriter implements Consumer<HistoryRecord>, AutoCloseable {
  static final String POOLS = "sluice.pools";
  static final String METADATA = "sluice.meta.";

  private final Path file;
  private final Path partial;
  private final DataFileWriter<HistoryRecord> writer;
  private long records;

  /** The records of different pools may come in any order among each other. */
  public HistoryWriter(Path file, List<String> pools, Map<String, String> metadata)
      throws IOException {
    Limits.check(!Files.exists(file) || Files.isRegularFile(file), file + ": is not a plain file");
    Limits.check(
        Files.isDirectory(file.resolveSibling(".")), file + ": its directory does not exist");

    this.file = file;
    partial =
        file.resolveSibling(file.getFileName() + "." + ProcessHandle.current().pid() + ".partial");
    writer = new DataFileWriter<>(new SpecificDatumWriter<>(HistoryRecord.class));
    writer.setCodec(CodecFactory.zstandardCodec(3, true)).setSyncInterval(1 << 20);
    writer.setMeta(POOLS, String.join(",", pools));
    metadata.forEach((key, value) -> writer.setMeta(METADATA + key, value));
    writer.create(HistoryRecord.getClassSchema(), Files.newOutputStream(partial));
    partial.toFile().deleteOnExit();
  }

  @Override
  public void accept(HistoryRecord record) {
    try {
      writer.append(record);
      records++;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void finish() throws IOException {
    finish(List.of());
  }

  /**
   * What was wrong with the source is kept, as the settings of the closing record's entry, so that
   * a copy of a damaged history never passes for a whole one.
   */
  public void finish(List<String> problems) throws IOException {
    Map<String, String> numbered = new TreeMap<>();
    problems.forEach(
        problem -> numbered.put(String.format(Locale.ROOT, "%03d", numbered.size()), problem));
    JournalEntry notes =
        JournalEntry.newBuilder().setKind(EntryKind.UNKNOWN).setSettings(numbered).build();
    writer.append(new HistoryRecord("", records, 0L, problems.isEmpty() ? null : notes, null));
    writer.close();
    Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    try {
      writer.close();
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
