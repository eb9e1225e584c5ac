package dev.sluice.history;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import dev.sluice.schema.HistoryRecord;
import dev.sluice.schema.Segment;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.DigestInputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.specific.SpecificDatumReader;
import org.apache.avro.specific.SpecificDatumWriter;

/**
 * Histories from their beginning, as segments in a folder. Each file is named after its checksum
 * and listed in the manifest, which is written last: a run that is cut off changes nothing.
 */
public final class Archive {
  private static final int CHECKSUM_BYTES = 16;
  private static final Pattern FILE = Pattern.compile("[\\w-]+-([0-9a-f]{32})\\.\\w+\\.avro");
  private static final Pattern MANIFEST =
      Pattern.compile("(\\d{9})-[0-9a-f]{32}\\.manifest\\.avro");

  private final Folder folder;
  private final String manifest;
  private final List<Segment> segments = new ArrayList<>();

  /** It is empty if the folder has no manifest. */
  public Archive(Folder folder) throws IOException {

    this.folder = folder;
    manifest = latestManifest();
    if (!manifest.isEmpty()) {
      var reader = new SpecificDatumReader<>(Segment.class);
      try (var listed = new DataFileStream<>(new ByteArrayInputStream(bytes(manifest)), reader)) {
        listed.forEach(segments::add);
      } catch (IOException | AvroRuntimeException | ClassCastException e) {
        throw new BadInputException(path(manifest) + " is not a manifest", e);
      }
    }
  }

  /** For reading, where an empty one is a mistake. */
  public static Archive at(String location, Map<String, String> flinkOptions) throws IOException {
    Archive archive = new Archive(Folder.at(location, flinkOptions));
    Limits.check(
        !archive.segments.isEmpty(),
        archive.location() + ": is not an archive or a backup: it has no *.manifest.avro");
    return archive;
  }

  public String location() {
    return folder.location();
  }

  public List<String> pools() {
    return segments.stream().map(segment -> segment.getEnd().getPool()).distinct().toList();
  }

  /** In order. */
  public List<Segment> segments(String pool) {
    return segments.stream().filter(segment -> segment.getEnd().getPool().equals(pool)).toList();
  }

  public Optional<Segment> last(String pool) {
    return segments(pool).stream().reduce((earlier, later) -> later);
  }

  public PoolImage image(Segment segment) throws IOException {
    return PoolImage.decode(segment.getEnd(), bytes(segment.getStateFile()));
  }

  /** Throws {@link BadInputException} with the name of a file that is not as it was written. */
  public void verify() throws IOException {
    for (Segment segment : segments) {
      verify(segment);
    }
  }

  public void verify(Segment segment) throws IOException {
    copy(segment.getHistoryFile(), OutputStream.nullOutputStream());
    copy(segment.getStateFile(), OutputStream.nullOutputStream());
  }

  /** Gives what is wrong with the segment. Nothing is passed on from a damaged one. */
  List<String> read(Segment segment, Consumer<HistoryRecord> each) throws IOException {
    Path copy = Files.createTempFile("sluice-segment", ".avro");
    try {
      try (OutputStream out = Files.newOutputStream(copy)) {
        copy(segment.getHistoryFile(), out);
      } catch (BadInputException e) {
        return List.of(Objects.requireNonNull(e.getMessage()));
      }
      return new FileHistory(copy, null, History.END).read(each, false).problems();
    } finally {
      Files.delete(copy);
    }
  }

  /** Stores a file that no manifest lists yet, and gives its name. */
  String put(String stem, String kind, Path file) throws IOException {
    String checksum;
    try (InputStream in = Files.newInputStream(file)) {
      checksum = checksum(in, OutputStream.nullOutputStream());
    }
    String name = stem + "-" + checksum + "." + kind + ".avro";
    folder.put(name, file);
    return name;
  }

  /**
   * Gives the archive in which a pool has these segments, and deletes those that it no longer has.
   */
  Archive commit(String pool, List<Segment> its, Path scratch) throws IOException {
    Limits.check(
        manifest.equals(latestManifest()),
        location() + " was changed meanwhile; run one at a time");
    Path file = scratch.resolve("manifest");
    try (var writer = new DataFileWriter<Segment>(new SpecificDatumWriter<>(Segment.class))) {
      writer.setCodec(CodecFactory.deflateCodec(6));
      writer.create(Segment.getClassSchema(), file.toFile());
      for (String each : Stream.concat(pools().stream(), Stream.of(pool)).distinct().toList()) {
        for (Segment segment : each.equals(pool) ? its : segments(each)) {
          writer.append(segment);
        }
      }
    }
    long number = manifest.isEmpty() ? 1 : Long.parseLong(manifest.substring(0, 9)) + 1;
    put(String.format(Locale.ROOT, "%09d", number), "manifest", file);
    Archive next = new Archive(folder);
    if (!manifest.isEmpty()) {
      folder.delete(manifest);
    }
    discard(segments(pool).stream().filter(segment -> !its.contains(segment)).toList());
    return next;
  }

  void discard(List<Segment> unlisted) throws IOException {
    for (Segment segment : unlisted) {
      folder.delete(segment.getHistoryFile());
      folder.delete(segment.getStateFile());
    }
  }

  String path(String name) {
    return location() + "/" + name;
  }

  private String latestManifest() throws IOException {
    return folder.list().stream()
        .filter(MANIFEST.asMatchPredicate())
        .max(Comparator.naturalOrder())
        .orElse("");
  }

  private byte[] bytes(String name) throws IOException {
    var bytes = new ByteArrayOutputStream();
    copy(name, bytes);
    return bytes.toByteArray();
  }

  private void copy(String name, OutputStream out) throws IOException {
    Matcher file = FILE.matcher(name);
    Limits.check(
        file.matches(), path(manifest) + " lists '" + name + "', which is no archive's file");
    try (InputStream in = folder.open(name)) {
      Limits.check(
          checksum(in, out).equals(file.group(1)), path(name) + " is cut short or damaged");
    } catch (NoSuchFileException | FileNotFoundException e) {
      throw new BadInputException(path(name) + " is missing", e);
    }
  }

  private static String checksum(InputStream in, OutputStream copy) throws IOException {
    MessageDigest digest = Canonical.sha256();
    new DigestInputStream(in, digest).transferTo(copy);
    return HexFormat.of().formatHex(digest.digest(), 0, CHECKSUM_BYTES);
  }
}
