package dev.sluice.local;

import dev.sluice.config.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Keeps other brokers out of a data directory. The system frees it if the process dies. */
final class DirectoryLock implements AutoCloseable {
  /** File locks belong to the process: a second try from this one would drop the first's lock. */
  private static final Set<Path> HELD = ConcurrentHashMap.newKeySet();

  private final Path directory;
  private final FileChannel channel;

  private DirectoryLock(Path directory, FileChannel channel) {
    this.directory = directory;
    this.channel = channel;
  }

  /** Creates the directory if need be, and locks it. */
  static synchronized DirectoryLock acquire(Path path) {
    try {
      Path directory = Files.createDirectories(path).toRealPath();
      if (!HELD.contains(directory)) {
        FileChannel channel =
            FileChannel.open(
                directory.resolve("broker.lock"),
                StandardOpenOption.CREATE,
                StandardOpenOption.WRITE);
        if (channel.tryLock() != null) {
          HELD.add(directory);
          return new DirectoryLock(directory, channel);
        }
        channel.close();
      }
    } catch (IOException e) {
      throw new BadInputException("Cannot keep data in " + path + ": " + e, e);
    }
    throw new BadInputException(
        "The directory "
            + path
            + " is in use by another broker; stop it, or choose another directory");
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      HELD.remove(directory);
    }
  }
}
