package dev.sluice.agent.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import java.io.ByteArrayOutputStream;
import java.io.CharConversionException;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.commons.io.IOUtils;

/** The agent's small files. */
public final class Disk {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.FIELD, Visibility.NON_PRIVATE)
          .setDefaultSetterInfo(JsonSetter.Value.construct(Nulls.FAIL, Nulls.FAIL))
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);

  private Disk() {}

  /**
   * After a crash or a power cut the file holds the old value or the new one. It changes places
   * with a spare, so that once it exists, saving it takes no room on a disk that may be full.
   */
  public static void save(Path file, Object value) throws IOException {
    Path spare = file.resolveSibling(file.getFileName() + ".next");
    Path old = file.resolveSibling(file.getFileName() + ".old");
    byte[] bytes = JSON.writeValueAsBytes(value);
    overwrite(spare, bytes, true);
    if (Files.exists(file)) {
      Files.deleteIfExists(old);
      Files.createLink(old, file);
      Files.move(spare, file, ATOMIC_MOVE);
      Files.move(old, spare, ATOMIC_MOVE);
    } else {
      Files.move(spare, file, ATOMIC_MOVE);
      overwrite(spare, bytes, false);
    }
    try (FileChannel directory = FileChannel.open(file.getParent())) {
      directory.force(true);
    }
  }

  /** In place, so that the file keeps the block that it has. */
  public static void overwrite(Path file, byte[] bytes, boolean durably) throws IOException {
    try (var out = new RandomAccessFile(file.toFile(), "rw")) {
      out.write(bytes);
      out.setLength(bytes.length);
      if (durably) {
        out.getFD().sync();
      }
    }
  }

  public static <T> Optional<T> load(Path file, Class<T> type) throws IOException {
    if (!Files.exists(file)) {
      return Optional.empty();
    }
    try {
      T value = JSON.readValue(file.toFile(), type);
      Limits.check(value != null, file + " is damaged: it holds no object");
      return Optional.of(value);
    } catch (JsonProcessingException | CharConversionException e) {
      String cause =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      throw new BadInputException(file + " is damaged: " + cause, e);
    }
  }

  /** Empty if it is not there: files of other processes come and go. */
  public static String peek(Path file) {
    // readAllBytes would take twice the system calls for a file of /proc, which tells no size.
    try (InputStream in = new FileInputStream(file.toFile())) {
      var bytes = new ByteArrayOutputStream(0);
      IOUtils.copyLarge(in, bytes, new byte[512]);
      return bytes.toString(ISO_8859_1);
    } catch (IOException e) {
      return "";
    }
  }
}
