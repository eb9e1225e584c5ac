package dev.sluice.mangle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.ArrayUtils;

/** Damages input by a seed, for readers that run in a JVM with a small heap. */
public final class Mangler {
  private static final int PATIENCE_S = 180;

  /** Refuses its input with a {@link BadInputException}. */
  @FunctionalInterface
  public interface Reader {
    void read(byte[] bytes) throws IOException;
  }

  private Mangler() {}

  /** Runs a main method, which is given the directory and must print only what goes wrong. */
  public static void runInSmallHeap(Class<?> main, Path dir)
      throws IOException, InterruptedException {
    Path said = dir.resolve("said");
    Process small =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx96m",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                dir.toString())
            .redirectErrorStream(true)
            .redirectOutput(said.toFile())
            .start();
    try {
      assertThat(small.waitFor(PATIENCE_S, TimeUnit.SECONDS)).as("ended in time").isTrue();
      assertThat(new String(Files.readAllBytes(said), UTF_8)).isBlank();
      assertThat(small.exitValue()).isZero();
    } finally {
      small.destroyForcibly();
    }
  }

  /**
   * Gives a reader each sample, and then damaged copies. Prints the first one that it neither reads
   * nor refuses with a reason.
   */
  public static void feed(String name, List<byte[]> samples, int tries, Reader reader)
      throws IOException {
    assertThat(samples).as(name).isNotEmpty();
    for (byte[] sample : samples) {
      reader.read(sample);
    }
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < tries; i++) {
      byte[] bytes = mangle(samples.get(random.nextInt(samples.size())), random);
      try {
        reader.read(bytes);
      } catch (BadInputException refused) {
        assertThat(refused).as(name).message().isNotBlank();
      } catch (IOException | RuntimeException | VirtualMachineError crash) {
        System.out.println(name + " on " + HexFormat.of().formatHex(bytes));
        crash.printStackTrace(System.out);
        return;
      }
    }
  }

  public static void feed(String name, String sample, int tries, Reader reader) throws IOException {
    feed(name, List.of(sample.getBytes(UTF_8)), tries, reader);
  }

  public static byte[] mangle(byte[] valid, SplittableRandom random) {
    byte[] bytes = valid.clone();
    int at = random.nextInt(bytes.length);
    switch (random.nextInt(6)) {
      case 0 -> bytes = Arrays.copyOf(bytes, at);
      case 1 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
      case 2 -> bytes[at] = valid[random.nextInt(valid.length)];
      case 3 ->
          bytes =
              ArrayUtils.insert(
                  at, bytes, "99999999999".substring(random.nextInt(11)).getBytes(UTF_8));
      case 4 -> bytes = withHugeLength(bytes, at);
      default -> bytes[at] = (byte) random.nextInt(256);
    }
    return bytes;
  }

  /** Inserts what Avro reads as a length of a billion. */
  public static byte[] withHugeLength(byte[] valid, int at) {
    return ArrayUtils.insert(at, valid, HexFormat.of().parseHex("feffffff07"));
  }
}
