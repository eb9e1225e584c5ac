package dev.sluice.command;

import dev.sluice.config.BadInputException;
import dev.sluice.config.Limits;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/**
 * Lines as {@link BufferedReader} splits them, but a file without line ends cannot fill the heap.
 */
final class BoundedLines implements Closeable {
  /** Room for the largest record, however it is escaped. */
  static final int MOST_CHARS = 32 * Limits.RECORD_BYTES;

  private final Reader in;
  private final char[] buffer = new char[8192];
  private int at;
  private int end;
  private boolean afterReturn;

  BoundedLines(Reader in) {
    this.in = in;
  }

  /** Null at the end of the input. */
  @Nullable String next() throws IOException {
    StringBuilder line = new StringBuilder();
    while (hasMore()) {
      char c = buffer[at++];
      boolean endsLastLine = afterReturn && c == '\n';
      afterReturn = c == '\r';
      if (endsLastLine) {
        continue;
      }
      if (c == '\n' || c == '\r') {
        return line.toString();
      }
      if (line.length() == MOST_CHARS) {
        throw new BadInputException(
            "it has more than " + MOST_CHARS + " characters; write one record on each line");
      }
      line.append(c);
    }
    return line.isEmpty() ? null : line.toString();
  }

  private boolean hasMore() throws IOException {
    if (at == end) {
      at = 0;
      end = in.read(buffer);
    }
    return at < end;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
